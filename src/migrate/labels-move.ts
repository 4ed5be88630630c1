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
  /** The labels that go. */
  readonly removed: readonly string[];
  readonly annotations: ReadonlyMap<string, string>;
  readonly problems: readonly MoveProblem[];
}

/** Any entry counts, whoever wrote it: a hub's and `sync`'s policies cannot be seen from here. */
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

/** Plans from the object's present state alone, which is what makes a run resumable. `removable` labels may go. */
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
      // The annotation is there only while a policy hands it down. Recorded as the own value beneath, it stays.
      entries.set(annotation, { ...entry, displaced: value });
      const record = splitsEntries(object.type) ? entryKey(annotation, value) : ledgerKey(object.type);
      annotations.set(nameOfKey(record), encode(object.type, { entries, ids }).get(record) ?? '');
      copied.push(key);
    }
    if (removable.has(key)) removed.push(key);
  }
  return { copied, removed, annotations, problems };
}

/** Refused if the object has changed, or been replaced, since it was read. */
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
