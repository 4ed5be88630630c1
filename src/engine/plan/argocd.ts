import { fields, keyIn, type MetadataKey } from '../../model/key.ts';
import { protections, trackingKeys } from '../data/argocd.ts';
import type { Change, Changes, Place } from './change.ts';

export const trackingMetadataKeys: readonly MetadataKey[] = trackingKeys.flatMap((key) =>
  fields.map((field) => keyIn(field, key)),
);
export const protectionKeys: ReadonlyMap<MetadataKey, readonly string[]> = new Map(
  [...protections].map(([key, options]) => [keyIn('annotations', key), options]),
);

function mergeOptions(present: string | undefined, needed: readonly string[]): string {
  const options = (present ?? '')
    .split(',')
    .map((option) => option.trim())
    .filter(Boolean);
  const name = (option: string): string | undefined => option.split('=')[0];
  const kept = options.filter(
    (option) => needed.includes(option) || !needed.some((each) => name(each) === name(option)),
  );
  const lacking = needed.filter((option) => !kept.includes(option));
  return present !== undefined && lacking.length === 0 && kept.length === options.length
    ? present
    : [...kept, ...lacking].join(',');
}

/** Adds Argo CD's protections to these changes, if the object will have a tracking key that Heirloom wrote. */
export function withProtections(place: Place, changes: readonly Change[], planner: Changes): readonly Change[] {
  const tracking = trackingMetadataKeys
    .map((key) => {
      const change = changes.find((each) => each.key === key);
      return change ? change.entry : place.ownership.ledger.mine.get(key);
    })
    .find((entry) => entry?.value !== undefined);
  if (!tracking) return changes;

  const protective = [...protectionKeys].flatMap(([key, options]) => {
    const goal = planner.goal(key);
    const value = mergeOptions(goal.value, options);
    return (
      planner.toward(key, value === goal.value ? goal : { value, entry: planner.entry(key, value, tracking.policy) }) ??
      []
    );
  });
  return [...changes.filter(({ key }) => !protectionKeys.has(key)), ...protective];
}

/** The changes that take back Heirloom's tracking keys, if the object lacks a protection. */
export function exposedTracking({ ownership }: Place, planner: Changes): Change[] {
  const lacks = ([key, options]: [MetadataKey, readonly string[]]): boolean =>
    mergeOptions(ownership.present(key), options) !== ownership.present(key);
  if (![...protectionKeys].some(lacks)) return [];
  return trackingMetadataKeys
    .filter((key) => ownership.ledger.mine.get(key)?.value !== undefined)
    .flatMap((key) => planner.toward(key, { value: ownership.get(key) }) ?? []);
}
