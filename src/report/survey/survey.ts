// What keys a cluster has: their spellings, their values, and how many objects of each kind have them.
import { isBookkeeping, knownSensitivity, type ObjectHandle } from '../../engine/index.ts';
import { describeKey, type Field, keyIn, type MetadataKey, splitKey } from '../../model/key.ts';
import { type ObjectRef, refTo } from '../../model/object-ref.ts';
import { kinds as coreKinds, type GroupKind, isKind, type ObjectType } from '../../model/type.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import { addCount, compareText } from '../../util/collections.ts';
import { isBlank, isCounted, type Selection, selectedObjects } from '../coverage.ts';
import { grouped } from '../words.ts';
import { mayBeSameKey, mayBeSameWord, plainWord, stemOf } from './spellings.ts';
import { isToolKey } from './tool-keys.ts';

export interface KindCount extends GroupKind {
  readonly objects: number;
}

export interface ValueCount {
  readonly value: string;
  readonly objects: number;
}

/** One key, as it is spelled. Its lists have the commonest first. */
export interface KeyUse {
  readonly field: Field;
  readonly key: string;
  /** The objects on which it is there and not empty. */
  readonly objects: number;
  readonly kinds: readonly KindCount[];
  readonly values: readonly ValueCount[];
}

/** A key with all its spellings. */
export interface Topic {
  /** The commonest spelling in lower case, or else the commonest. */
  readonly key: string;
  readonly field: Field;
  readonly spellings: readonly KeyUse[];
  /** Other keys that may mean the same. */
  readonly doubtfulKeys: readonly string[];
  /** Groups of values that differ only in letter case or separators. */
  readonly sameValues: readonly (readonly string[])[];
  /** Pairs of values that may mean the same. */
  readonly doubtfulValues: readonly (readonly string[])[];
  /** The objects that have several of the spellings, with values that are not the same. */
  readonly disagreeing: readonly ObjectRef[];
}

export interface Survey {
  readonly objects: number;
  readonly kinds: readonly KindCount[];
  readonly keys: readonly Topic[];
  /** The keys that Kubernetes and tools set for themselves. */
  readonly toolKeys: readonly KeyUse[];
  readonly sensitive: readonly { readonly effect: string; readonly objects: readonly ObjectRef[] }[];
}

/** Doubtful pairs are looked for among this many of the commonest keys, or of one key's values. */
const mostCompared = 100;

const kindCounts = (tally: Map<ObjectType, number>): KindCount[] =>
  grouped(tally, ([{ group, kind }]) => `${kind}.${group}`)
    .map((alike) => ({ group: alike[0][0].group, kind: alike[0][0].kind, objects: sum(alike.map(([, n]) => n)) }))
    .sort((a, b) => b.objects - a.objects || compareText(a.kind, b.kind));

/** Ties stay in the order of their text, so that two runs agree. */
const valueCounts = (tally: Map<string, number>): ValueCount[] =>
  [...tally]
    .map(([value, objects]) => ({ value, objects }))
    .sort((a, b) => b.objects - a.objects || compareText(a.value, b.value));

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

/** The values of several spellings together. */
export function valuesOf(spellings: readonly KeyUse[]): ValueCount[] {
  const tally = new Map<string, number>();
  for (const { values } of spellings) for (const { value, objects } of values) addCount(tally, value, objects);
  return valueCounts(tally);
}

function usesOn(handles: readonly ObjectHandle[]): KeyUse[] {
  const tallies = new Map<MetadataKey, { kinds: Map<ObjectType, number>; values: Map<string, number> }>();
  for (const { object } of handles) {
    for (const [key, value] of object.metadata.values) {
      if (isBlank(value) || isBookkeeping(key)) continue;
      const tally = tallies.get(key) ?? { kinds: new Map(), values: new Map() };
      tallies.set(key, tally);
      addCount(tally.kinds, object.type, 1);
      addCount(tally.values, value, 1);
    }
  }
  return [...tallies]
    .map(([key, { kinds, values }]) => ({
      ...splitKey(key),
      objects: sum([...kinds.values()]),
      kinds: kindCounts(kinds),
      values: valueCounts(values),
    }))
    .sort((a, b) => b.objects - a.objects || compareText(a.key, b.key));
}

/** What `uses` hold of one key, which need not be among them. */
function topicOf(field: Field, key: string, uses: readonly KeyUse[], topics: readonly Topic[]): Topic {
  const isSpelling = (use: KeyUse): boolean => use.field === field && stemOf(use.key) === stemOf(key);
  const disagreeing = topics.find(({ spellings }) => spellings.some(isSpelling))?.disagreeing ?? [];
  return { ...topic(field, key, uses.filter(isSpelling), uses), disagreeing };
}

function topic(
  field: Field,
  key: string,
  spellings: readonly KeyUse[],
  others: readonly KeyUse[],
): Omit<Topic, 'disagreeing'> {
  const words = grouped(
    valuesOf(spellings).map(({ value }) => value),
    plainWord,
  );
  const common = field === 'labels' ? words.slice(0, mostCompared).map(([value]) => value) : [];
  return {
    key,
    field,
    spellings,
    doubtfulKeys: others
      .filter((other) => !spellings.includes(other) && mayBeSameKey(key, other.key))
      .map((other) => (other.field === field ? other.key : describeKey(keyIn(other.field, other.key)))),
    sameValues: words.filter((alike) => alike.length > 1),
    doubtfulValues: common.flatMap((value, index) =>
      common
        .slice(index + 1)
        .filter((rarer) => mayBeSameWord(plainWord(value), plainWord(rarer)))
        .map((rarer) => [value, rarer]),
    ),
  };
}

function disagreeingOn(handles: readonly ObjectHandle[], spellings: readonly KeyUse[]): ObjectRef[] {
  const keys = spellings.map(({ field, key }) => keyIn(field, key));
  const disagrees = ({ ownership }: ObjectHandle): boolean => {
    const values = keys.map((key) => ownership.present(key) ?? '').filter(Boolean);
    return values.length > 1 && new Set(values.map(plainWord)).size > 1;
  };
  return keys.length > 1 ? handles.filter(disagrees).map(({ object }) => refTo(object)) : [];
}

/** Keys on namespaces come first, since they are the ones to hand down. */
function topicsOf(uses: readonly KeyUse[], handles: readonly ObjectHandle[]): Topic[] {
  return grouped(uses, ({ field, key }) => `${field} ${stemOf(key)}`)
    .map((spellings) => ({
      spellings,
      onNamespaces: spellings.some(({ kinds }) => kinds.some((kind) => isKind(kind, coreKinds.namespace))),
      objects: sum(spellings.map(({ objects }) => objects)),
    }))
    .sort((a, b) => Number(b.onNamespaces) - Number(a.onNamespaces) || b.objects - a.objects)
    .map(({ spellings }, rank) => {
      const { field, key } = spellings.find((use) => use.key === use.key.toLowerCase()) ?? spellings[0];
      const isCompared = rank < mostCompared;
      const disagreeing = disagreeingOn(isCompared ? handles : [], spellings);
      return { ...topic(field, key, spellings, isCompared ? uses : []), disagreeing };
    });
}

export function survey(snapshot: Snapshot, selection: Selection): Survey {
  const selected = selectedObjects(snapshot, selection);
  const counted = selected.filter((handle) => isCounted(snapshot, handle, selection));
  const kinds = new Map<ObjectType, number>();
  for (const { object } of counted) addCount(kinds, object.type, 1);
  const uses = usesOn(counted);
  const chosen = uses.filter(({ key }) => !isToolKey(key));
  const sensitive = selected.flatMap((handle) => {
    const effect = knownSensitivity(handle)?.effect;
    return effect ? { effect, object: refTo(handle.object) } : [];
  });
  return {
    objects: counted.length,
    kinds: kindCounts(kinds),
    keys: topicsOf(chosen, counted),
    toolKeys: uses.filter(({ key }) => isToolKey(key)),
    sensitive: grouped(sensitive, ({ effect }) => effect).map((alike) => ({
      effect: alike[0].effect,
      objects: alike.map(({ object }) => object),
    })),
  };
}

/** The one key that a user asks about. It is a label, unless only annotations have it. */
export function topicNamed({ keys, toolKeys }: Survey, key: string): Topic {
  const uses = [...keys.flatMap(({ spellings }) => spellings), ...toolKeys.filter((use) => use.key === key)];
  const [label, annotation] = [topicOf('labels', key, uses, keys), topicOf('annotations', key, uses, keys)];
  return label.spellings.length === 0 && annotation.spellings.length > 0 ? annotation : label;
}
