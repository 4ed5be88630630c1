import {
  type Custodian,
  encode,
  entryKey,
  LedgerReader,
  ledgerKey,
  type Observed,
  splitsEntries,
} from '../engine/index.ts';
import { keyIn, nameOfKey } from '../model/key.ts';

export interface MoveProblem {
  readonly key: string;
  readonly reason: 'Conflict' | 'HandedDown' | 'Reverted' | 'Refused';
  /** The cause and the remedy. It quotes no annotation's value. */
  readonly message: string;
}

/** What the migration does to one object, in one patch. */
export interface Move {
  /** The keys whose values become the object's own annotations. */
  readonly copied: readonly string[];
  readonly removed: readonly string[];
  readonly annotations: ReadonlyMap<string, string>;
  readonly problems: readonly MoveProblem[];
}

/** Treats every ledger entry as Heirloom's, because the policies of a hub or of `sync` cannot be read from here. */
const anyHeirloom: Custodian = {
  custody: () => 'mine',
  isLocked: () => false,
  witnessed: () => ({ policy: '' }),
  removable: new Map(),
  tidiesAll: false,
};
const ledgers = new LedgerReader(anyHeirloom);

function handedDown(key: string, what: string, policy: string): MoveProblem {
  const remedy = 'change the rule (see inherit.into), or make the value its own with "heirloom withdraw --retain"';
  const by = policy ? `the policy ${policy}` : 'Heirloom';
  return { key, reason: 'HandedDown', message: `${by} hands this ${what} down; ${remedy}` };
}

/** Plans from the object's present state alone, so a run can be resumed. Only `removable` labels are removed. */
export function planMove(object: Observed, keys: readonly string[], removable: ReadonlySet<string>): Move {
  const ownership = ledgers.of(object.metadata);
  const { mine, ids, unreadable } = ownership.ledger;
  const entries = new Map(mine);
  const copied: string[] = [];
  const removed: string[] = [];
  const annotations = new Map<string, string>();
  const problems: MoveProblem[] = [];

  for (const key of keys) {
    const value = ownership.present(key);
    if (value === undefined) continue;
    const annotation = keyIn('annotations', key);
    const [labelEntry, entry] = [mine.get(key), mine.get(annotation)];
    if (labelEntry || unreadable === 'newer') {
      problems.push(handedDown(key, 'label', labelEntry?.policy ?? ''));
      continue;
    }
    const annotated = [ownership.present(annotation), ownership.get(annotation)];
    if (annotated.some((other) => other !== undefined && other !== value)) {
      const message = 'the annotation of this key has another value; make the two equal, or remove one';
      problems.push({ key, reason: 'Conflict', message });
      continue;
    }
    if (entry && !entry.policy) {
      problems.push(handedDown(key, 'annotation', ''));
      continue;
    }

    if (ownership.present(annotation) === undefined) {
      annotations.set(key, value);
      copied.push(key);
    } else if (entry && entry.displaced === undefined) {
      // The annotation would go when its policy is withdrawn. Recording the value as displaced makes it stay.
      entries.set(annotation, { ...entry, displaced: value });
      const record = splitsEntries(object.type) ? entryKey(annotation, value) : ledgerKey(object.type);
      annotations.set(nameOfKey(record), encode(object.type, { entries, ids }).get(record) ?? '');
      copied.push(key);
    }
    if (removable.has(key)) removed.push(key);
  }
  return { copied, removed, annotations, problems };
}

/** The API server refuses this patch if the object has changed, or been replaced, since it was read. */
export function patchFor({ annotations, removed }: Move, { uid, resourceVersion }: Observed): object {
  return {
    metadata: {
      uid,
      resourceVersion,
      annotations: annotations.size > 0 ? Object.fromEntries(annotations) : undefined,
      labels: removed.length > 0 ? Object.fromEntries(removed.map((key) => [key, null])) : undefined,
    },
  };
}
