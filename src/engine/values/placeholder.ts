import { append } from '../../util/collections.ts';
import { components } from '../../util/components.ts';
import type { Value } from './value.ts';

/** A value that is not known yet because it depends on a cycle: the first of its candidates that has one. */
export class Choice {
  candidates: readonly Cell[];
  /** Whether the candidates are what an object's parents hand on. */
  readonly receiving: boolean;
  /** Once settled, the candidate taken. A choice that traces back to no value takes none. */
  chosen: Cell | undefined;
  value: Value | undefined;

  constructor(candidates: readonly Cell[], receiving = false) {
    this.candidates = candidates;
    this.receiving = receiving;
  }
}

export type Cell = Value | Choice;

/** The first candidate that has a value. Outside a cycle all are values, and that is simply the first. */
export function first(candidates: readonly Cell[], receiving = false): Cell | undefined {
  const [head] = candidates;
  return head instanceof Choice && candidates.length > 1 ? new Choice(candidates, receiving) : head;
}

export function valueIn(cell: Cell | undefined): Value | undefined {
  return cell instanceof Choice ? cell.value : cell;
}

function isChoice(cell: Cell | undefined): cell is Choice {
  return cell instanceof Choice;
}

/** Settles these choices and all that they depend on, in time linear in their candidates. */
export function settle(roots: readonly (Cell | undefined)[]): void {
  const needs = (choice: Choice): Choice[] => choice.candidates.filter(isChoice);
  const all = components(roots.filter(isChoice), needs).flat();
  const readers = new Map<Choice, Choice[]>();
  for (const choice of all) for (const need of needs(choice)) append(readers, need, choice);

  // Only what traces back to a value counts, so no value keeps itself alive.
  const live = new Set(all.filter((choice) => !choice.candidates.every(isChoice)));
  for (const choice of live) for (const reader of readers.get(choice) ?? []) live.add(reader);
  for (const choice of live) choice.candidates = choice.candidates.filter((cell) => !isChoice(cell) || live.has(cell));

  for (const component of components(live, needs)) settleComponent(component, readers);
}

function settleComponent(component: readonly Choice[], readers: ReadonlyMap<Choice, Choice[]>): void {
  const waiting = new Set(component);
  const toCheck = [...component];
  // Waiting choices that have a settled candidate, though not their first.
  const receivers = new Set<Choice>();
  const others = new Set<Choice>();

  const take = (choice: Choice, cell: Cell | undefined): void => {
    choice.chosen = cell;
    choice.value = valueIn(cell);
    for (const set of [waiting, receivers, others]) set.delete(choice);
    for (const reader of readers.get(choice) ?? []) if (waiting.has(reader)) toCheck.push(reader);
  };

  do {
    for (let choice = toCheck.pop(); choice; choice = toCheck.pop()) {
      if (!waiting.has(choice)) continue;
      if (valueIn(choice.candidates[0])) take(choice, choice.candidates[0]);
      else if (choice.candidates.some(valueIn)) (choice.receiving ? receivers : others).add(choice);
    }
    // The rest wait on each other in a loop. They choose all at once, so that their order does not matter.
    const stuck = [...(receivers.size > 0 ? receivers : others)];
    for (const [choice, cell] of stuck.map((each) => [each, each.candidates.find(valueIn)] as const))
      take(choice, cell);
  } while (toCheck.length > 0);
}
