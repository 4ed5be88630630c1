import type { MetadataKey } from '../../model/key.ts';
import { emptyMap, emptySet, sameList, sameMap, sameSet } from '../../util/collections.ts';
import type { Policy } from '../policies/policy.ts';
import { type MaybeValue, valueIn } from './placeholder.ts';
import { sameValue } from './value.ts';

/** What one policy passes from an object to its children. */
export interface Reach {
  /** Whether the object is a source, or is below one. */
  readonly reached: boolean;
  /** Whether the policy may write here. In a system namespace it may only if `from` names that namespace. */
  readonly open: boolean;
  /** Whether something above the object is missing or cannot be listed, so that entries are held. */
  readonly uncertain: boolean;
  /** What it hands on, for each of the policy's rules. */
  readonly handed: readonly ReadonlyMap<MetadataKey, MaybeValue>[];
}

/** Everything that an object's children depend on. If a change leaves it the same, they are not evaluated again. */
export interface Flow {
  readonly reach: ReadonlyMap<Policy, Reach>;
  /** The `templateMark`s of the keys that its pod templates, or its owners', are given. */
  readonly templated: ReadonlySet<string>;
  /** For a Namespace: the labels that a `namespaceSelector` reads. */
  readonly labels: ReadonlyMap<MetadataKey, string>;
}

export const emptyFlow: Flow = { reach: emptyMap, templated: emptySet, labels: emptyMap };

export function templateMark(policy: Policy, key: MetadataKey): string {
  return `${policy.id} ${key}`;
}

function sameMaybeValue(a: MaybeValue, b: MaybeValue): boolean {
  const [x, y] = [valueIn(a), valueIn(b)];
  return x !== undefined && y !== undefined && sameValue(x, y);
}

export function sameReach(a: Reach, b: Reach): boolean {
  return (
    a === b ||
    (a.reached === b.reached &&
      a.open === b.open &&
      a.uncertain === b.uncertain &&
      sameList(a.handed, b.handed, (x, y) => sameMap(x, y, sameMaybeValue)))
  );
}

export function sameFlow(a: Flow, b: Flow): boolean {
  return (
    a === b ||
    (sameMap(a.reach, b.reach, sameReach) && sameSet(a.templated, b.templated) && sameMap(a.labels, b.labels))
  );
}
