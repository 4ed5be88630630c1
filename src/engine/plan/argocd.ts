import { fields, type Slot, slotOf } from '../../model/key.ts';
import { protections, trackingKeys } from '../data/argocd.ts';
import type { Change, Changes, Place } from './change.ts';

export const trackingSlots: readonly Slot[] = trackingKeys.flatMap((key) => fields.map((field) => slotOf(field, key)));
export const protectionSlots: ReadonlyMap<Slot, readonly string[]> = new Map(
  [...protections].map(([key, options]) => [slotOf('annotations', key), options]),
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

/** Wherever these changes leave a tracking key of Heirloom's, makes them leave the protections too. */
export function withProtections(place: Place, changes: readonly Change[], planner: Changes): readonly Change[] {
  const tracking = trackingSlots
    .map((slot) => {
      const change = changes.find((each) => each.slot === slot);
      return change ? change.entry : place.holdings.account.mine.get(slot);
    })
    .find((entry) => entry?.value !== undefined);
  if (!tracking) return changes;

  const protective = [...protectionSlots].flatMap(([slot, options]) => {
    const goal = planner.goal(slot);
    const value = mergeOptions(goal.value, options);
    return (
      planner.toward(
        slot,
        value === goal.value ? goal : { value, entry: planner.entry(slot, value, tracking.policy) },
      ) ?? []
    );
  });
  return [...changes.filter(({ slot }) => !protectionSlots.has(slot)), ...protective];
}

/** The changes that take back Heirloom's tracking keys, if the object lacks a protection. */
export function exposedTracking({ holdings }: Place, planner: Changes): Change[] {
  const lacks = ([slot, options]: [Slot, readonly string[]]): boolean =>
    mergeOptions(holdings.present(slot), options) !== holdings.present(slot);
  if (![...protectionSlots].some(lacks)) return [];
  return trackingSlots
    .filter((slot) => holdings.account.mine.get(slot)?.value !== undefined)
    .flatMap((slot) => planner.toward(slot, { value: holdings.get(slot) }) ?? []);
}
