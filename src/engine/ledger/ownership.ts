import type { Labels, MetadataKey } from '../../model/key.ts';
import { emptyList, emptyMap } from '../../util/collections.ts';
import type { Metadata } from '../objects/observed.ts';
import type { Author, Entry, IssuedId, StoredEntry, Unreadable } from './format.ts';
import { isBookkeeping } from './names.ts';

/**
 * Who is responsible for an entry.
 * - `mine`: this Heirloom is. It hands the key down, or must take it back.
 * - `retained`: its policy is being deleted and leaves the value behind.
 * - `orphan`: its policy is unknown.
 * - `foreign`: another Heirloom is.
 */
export type Custody = 'mine' | 'retained' | 'orphan' | 'foreign';

/** Another kind's ledger, which some controller has copied here. */
export interface LedgerCopy {
  readonly key: MetadataKey;
  /** The known policies that it names. */
  readonly policies: readonly string[];
}

/** What the ledger of one object or template says. Objects with the same ledger mostly share one. */
export interface LedgerState {
  /** The keys that are Heirloom's. Every other value is read as the object's own. */
  readonly mine: ReadonlyMap<MetadataKey, Entry>;
  /** The entries that still count, but are not `mine`. */
  readonly others: ReadonlyMap<MetadataKey, Entry>;
  readonly ids: ReadonlyMap<MetadataKey, IssuedId>;
  /** The ledger's labels and annotations that are out of date. They are a reason to write the object. */
  readonly staleLedgerKeys: readonly MetadataKey[];
  /** What Heirloom wrote, and someone else has changed since. */
  readonly undone: readonly (readonly [MetadataKey, StoredEntry])[];
  readonly copies: readonly LedgerCopy[];
  /** The known policies that the ledger names, even in stale entries. `copies` do not count. */
  readonly mentions: readonly string[];
  readonly unreadable: Unreadable | undefined;
  /** Every policy that the bookkeeping names, known or not. The ledger must be read again if one of them changes. */
  readonly authors: readonly string[];
  /** Whether the reading depended on the rules of all policies, so that any change to one may change it. */
  readonly readsRules: boolean;
}

export const emptyLedgerState: LedgerState = {
  mine: emptyMap,
  others: emptyMap,
  ids: emptyMap,
  staleLedgerKeys: emptyList,
  undone: emptyList,
  copies: emptyList,
  mentions: emptyList,
  unreadable: undefined,
  authors: emptyList,
  readsRules: false,
};

/** What reading a ledger needs to know of the policies. */
export interface Custodian {
  custody(author: Author, cluster: string): Custody;
  /** Anyone can edit `managedFields`, so it is not trusted for a key that some rule locks. */
  isLocked(key: MetadataKey): boolean;
  /**
   * The author of a key that has no entry but that `managedFields` gives to Heirloom. Undefined if it counts as own.
   */
  witnessed(key: MetadataKey, metadata: Metadata, doubtful: boolean): Author | undefined;
  /** The labels that some `Exclusive` rule names exactly, with that rule's policy. */
  readonly removable: ReadonlyMap<MetadataKey, string>;
  /** Whether this Heirloom may also remove ledger keys that name no known policy. */
  readonly tidiesAll: boolean;
}

/** Tells an object's or template's own values from Heirloom's. `get` gives the own value, `present` the stored one. */
export class Ownership implements Labels {
  readonly metadata: Metadata;
  readonly ledger: LedgerState;

  constructor(metadata: Metadata, ledger: LedgerState) {
    this.metadata = metadata;
    this.ledger = ledger;
  }

  get(key: MetadataKey): string | undefined {
    const entry = this.ledger.mine.get(key);
    return entry ? entry.displaced : this.metadata.values.get(key);
  }

  present(key: MetadataKey): string | undefined {
    return this.metadata.values.get(key);
  }

  ownValues(): Map<MetadataKey, string> {
    const own = new Map<MetadataKey, string>();
    for (const [key, value] of this.metadata.values) {
      if (!this.ledger.mine.has(key) && !isBookkeeping(key)) own.set(key, value);
    }
    for (const [key, { displaced }] of this.ledger.mine) if (displaced !== undefined) own.set(key, displaced);
    return own;
  }
}
