// What can be told of a policy's edit from a glance at the objects, without planning them.

import { isExact } from '../../model/glob.ts';
import { describeKey, fields, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { addCount } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';
import type { Subject } from '../match/read.ts';
import type { Observed } from '../objects/observed.ts';
import type { Policy } from './policy.ts';

/** By key: the objects that have it from this policy, and to whose kind none of its rules gives it any longer. */
export function droppedKeys(policy: Policy, objects: Iterable<Subject>): Map<MetadataKey, number> {
  const dropped = new Map<MetadataKey, number>();
  const known = new Map<string, boolean>();
  for (const { object, ownership } of objects) {
    for (const [key, entry] of ownership.ledger.mine) {
      if (entry.policy !== policy.id || entry.value === undefined || entry.template || !policy.covers(object)) continue;
      const name = `${object.type.id} ${key}`;
      const stays =
        known.get(name) ??
        policy.rules.some(
          (rule) => rule.writes(key) && (rule.to?.some((each) => each.matchesType(object.type)) ?? true),
        );
      known.set(name, stays);
      if (!stays) addCount(dropped, key, 1);
    }
  }
  return dropped;
}

/** Describes each key that `inherit` names in full, that none of these sources has, and that no other rule gives them. */
export function unknownKeys({ rules }: Policy, sources: readonly Observed[]): string[] {
  const present = new Set(sources.flatMap(({ metadata }) => [...metadata.values.keys()]));
  const inheriting = rules.filter(({ content, storedAt }) => content.kind === 'inherit' && !storedAt);
  const named = inheriting.flatMap(({ keySpec }) =>
    fields.flatMap((field) => (keySpec?.[field] ?? []).filter(isExact).map((key) => keyIn(field, key))),
  );
  const isGiven = (key: MetadataKey): boolean =>
    rules.some((rule) => rule.content.kind !== 'inherit' && rule.writes(key));
  const names = [...present].map(nameOfKey);
  return [...new Set(sources.length > 0 ? named : [])]
    .filter((key) => !present.has(key) && !isGiven(key))
    .map((key) => `no source has the ${describeKey(key)}${didYouMean(nameOfKey(key), names)}`);
}
