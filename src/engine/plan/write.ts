import { fieldOf, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { sameList, setOrDelete } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import type { Write as PublicWrite } from '../interface.ts';
import { type Entry, encode, keysOf } from '../ledger/format.ts';
import { isLedger } from '../ledger/names.ts';
import { FieldOwnership, settled, valuesAt } from '../objects/field-ownership.ts';
import type { Claim, ManagedFieldsEntry } from '../objects/managed-fields.ts';
import type { Observed } from '../objects/observed.ts';
import type { RawObject } from '../objects/project.ts';
import type { Change, Place } from './change.ts';
import { isAddressable, isUnsettled, managedFieldsFor, needsManagedFields } from './claims.ts';
import { afterWrite } from './simulate.ts';

/** One label or annotation to set, or with no value, to delete. */
export interface Edit {
  readonly location: Location;
  readonly key: MetadataKey;
  readonly value: string | undefined;
}

export class Write implements PublicWrite {
  readonly manager: string;
  readonly tenant: string | undefined;
  readonly changes: readonly Change[];
  /** The places whose `managedFields` it settles, whether or not it changes them. */
  readonly places: readonly Place[];
  #edits: readonly Edit[] | (() => readonly Edit[]);

  constructor(
    manager: string,
    tenant: string | undefined,
    changes: readonly Change[],
    edits: () => readonly Edit[],
    places: readonly Place[],
  ) {
    this.places = places;
    this.manager = manager;
    this.tenant = tenant;
    this.changes = changes;
    this.#edits = edits;
  }

  /** The edits are lazy, because most plans are only counted and encoding the ledger is their most costly part. */
  get edits(): readonly Edit[] {
    if (typeof this.#edits === 'function') this.#edits = this.#edits();
    return this.#edits;
  }

  /**
   * The claims to drop from `managedFields` where a value stays but changes owner. A released key loses Heirloom's
   * claim. An adopted key loses its appliers' claims, or it would never be withdrawn.
   */
  get disowned(): Claim[] {
    return this.changes.flatMap(({ action, place: { location, ownership }, key, entry }): Claim[] => {
      if (action === 'release' && ownership.metadata.claims.has(key)) return [{ location, key, of: 'heirloom' }];
      return action === 'record' && entry && !ownership.ledger.mine.has(key) ? [{ location, key, of: 'appliers' }] : [];
    });
  }

  get isEmpty(): boolean {
    if (this.changes.some(({ from, to }) => from !== to) || this.settlesClaims) return false;
    return this.edits.length + this.disowned.length === 0;
  }

  get settlesClaims(): boolean {
    return this.places.some(isUnsettled);
  }

  get needsManagedFields(): boolean {
    return needsManagedFields(this);
  }

  simulate(object: Observed): Observed {
    return afterWrite(object, this);
  }

  mergePatch(object: Observed, live?: RawObject): object {
    const { uid, resourceVersion } = object;
    const managed = live?.metadata?.managedFields;
    const change = managed && replacing(managed, managedFieldsFor(this, managed));
    return patchOf({ uid, resourceVersion, ...change }, [...(live ? this.#pruning(live) : []), ...this.edits]);
  }

  settlingPatch(written: RawObject): object | undefined {
    const { uid, resourceVersion, managedFields = [] } = written.metadata ?? {};
    const after = settled(managedFields, this.#locations, (location) => valuesAt(written, location));
    const change = replacing(managedFields, after);
    return change && patchOf({ uid, resourceVersion, ...change }, this.#pruning(written));
  }

  get #locations(): Location[] {
    return this.places.map(({ location }) => location).filter(isAddressable);
  }

  /** Finishes the work of an apply that came between a restoring write and its settling. */
  #pruning(object: RawObject): Edit[] {
    return this.#locations.flatMap((location) => {
      const owners = new FieldOwnership(object.metadata?.managedFields ?? [], location, valuesAt(object, location));
      return owners.unpruned.map((key) => ({ location, key, value: undefined }));
    });
  }
}

function patchOf(metadata: Patch, edits: readonly Edit[]): Patch {
  const patch: Patch = { metadata };
  for (const { location, key, value } of edits) {
    let map = patch;
    for (const step of [...location, fieldOf(key)]) {
      if (!Object.hasOwn(map, step)) Object.defineProperty(map, step, { value: {}, enumerable: true });
      map = map[step] as Patch;
    }
    map[nameOfKey(key)] = value ?? null;
  }
  return patch;
}

/** The edits that make these changes in one place, and update its ledger. `frozen` keys are not touched. */
export function editsFor(place: Place, changes: readonly Change[], frozen?: (key: MetadataKey) => boolean): Edit[] {
  const { location, ownership } = place;
  const { mine, others, ids, staleLedgerKeys, unreadable } = ownership.ledger;
  const { type } = ownership.metadata;
  const ledger = { entries: new Map(others), ids: new Map(ids) };
  for (const [key, entry] of mine) ledger.entries.set(key, entry);
  const changed = new Map<MetadataKey, Entry>();
  for (const { key } of changes) setOrDelete(changed, key, ledger.entries.get(key));
  const values = new Map<MetadataKey, string | undefined>();
  for (const key of staleLedgerKeys) values.set(key, undefined);
  for (const key of keysOf(type, { entries: changed, ids })) values.set(key, undefined);

  for (const { key, to, entry, issued } of changes) {
    values.set(key, to);
    setOrDelete(ledger.entries, key, entry);
    setOrDelete(ledger.ids, key, issued);
  }
  for (const [key, value] of encode(type, ledger)) values.set(key, value);

  // A lock is enforced even under a newer ledger, but that ledger may hold displaced values, so it stays.
  const kept = (key: MetadataKey): boolean => frozen?.(key) || (unreadable === 'newer' && isLedger(key));
  const edits: Edit[] = [];
  for (const [key, value] of values)
    if (value !== ownership.present(key) && !kept(key)) edits.push({ location, key, value });
  return edits;
}

type Patch = { [key: string]: Patch | unknown };

function replacing(before: readonly ManagedFieldsEntry[], after: readonly ManagedFieldsEntry[]): object | undefined {
  // One empty entry is how Kubernetes is told to clear the list.
  return sameList(before, after) ? undefined : { managedFields: after.length === 0 ? [{}] : after };
}
