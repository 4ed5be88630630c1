import type { MetadataKey } from '../../model/key.ts';
import { append, setOrDelete } from '../../util/collections.ts';
import { findComponents } from '../../util/components.ts';
import type { Steps } from '../../util/steps.ts';
import type { Value } from './value.ts';

/** A value that is not known yet because it depends on a cycle: the first of its candidates that has one. */
export class CyclePlaceholder {
  candidates: readonly MaybeValue[];
  /** Whether the candidates are what an object's parents hand on. */
  readonly receiving: boolean;
  /** The candidate that was taken, once settled. Undefined if no candidate leads to a value. */
  chosen: MaybeValue | undefined;
  value: Value | undefined;

  constructor(candidates: readonly MaybeValue[], receiving = false) {
    this.candidates = candidates;
    this.receiving = receiving;
  }
}

export type MaybeValue = Value | CyclePlaceholder;

/** The first candidate that has a value. Outside a cycle all are values, and that is simply the first. */
export function first(candidates: readonly MaybeValue[], receiving = false): MaybeValue | undefined {
  const [head] = candidates;
  return head instanceof CyclePlaceholder && candidates.length > 1 ? new CyclePlaceholder(candidates, receiving) : head;
}

export function valueIn(maybe: MaybeValue | undefined): Value | undefined {
  return maybe instanceof CyclePlaceholder ? maybe.value : maybe;
}

/** The keys that have a value, once their placeholders are settled. */
export function settledValues(handed: ReadonlyMap<MetadataKey, MaybeValue>): Map<MetadataKey, Value> {
  const values = new Map<MetadataKey, Value>();
  for (const [key, maybe] of handed) setOrDelete(values, key, valueIn(maybe));
  return values;
}

function isPlaceholder(maybe: MaybeValue | undefined): maybe is CyclePlaceholder {
  return maybe instanceof CyclePlaceholder;
}

/** Settles these placeholders and all that they depend on, in time linear in their candidates. */
export function* settle(roots: readonly (MaybeValue | undefined)[]): Steps {
  const needs = (placeholder: CyclePlaceholder): CyclePlaceholder[] => placeholder.candidates.filter(isPlaceholder);
  const readers = new Map<CyclePlaceholder, CyclePlaceholder[]>();
  // Only a placeholder that leads to a real value counts. So a value disappears from a cycle when its source drops it.
  const live = new Set<CyclePlaceholder>();
  for (const component of findComponents(roots.filter(isPlaceholder), needs)) {
    yield;
    for (const placeholder of component ?? []) {
      for (const need of needs(placeholder)) append(readers, need, placeholder);
      if (!placeholder.candidates.every(isPlaceholder)) live.add(placeholder);
      yield;
    }
  }
  for (const placeholder of live) {
    for (const reader of readers.get(placeholder) ?? []) live.add(reader);
    yield;
  }
  for (const placeholder of live) {
    placeholder.candidates = placeholder.candidates.filter((maybe) => !isPlaceholder(maybe) || live.has(maybe));
    yield;
  }

  for (const component of findComponents(live, needs)) {
    if (component) yield* settleComponent(component, readers);
    else yield;
  }
}

function* settleComponent(
  component: readonly CyclePlaceholder[],
  readers: ReadonlyMap<CyclePlaceholder, CyclePlaceholder[]>,
): Steps {
  const waiting = new Set(component);
  const toCheck = [...component];
  // These two sets hold the waiting placeholders that have a settled candidate other than their first.
  const receivers = new Set<CyclePlaceholder>();
  const others = new Set<CyclePlaceholder>();

  const take = (placeholder: CyclePlaceholder, maybe: MaybeValue | undefined): void => {
    placeholder.chosen = maybe;
    placeholder.value = valueIn(maybe);
    for (const set of [waiting, receivers, others]) set.delete(placeholder);
    for (const reader of readers.get(placeholder) ?? []) if (waiting.has(reader)) toCheck.push(reader);
  };

  do {
    for (let placeholder = toCheck.pop(); placeholder; placeholder = toCheck.pop()) {
      yield;
      if (!waiting.has(placeholder)) continue;
      if (valueIn(placeholder.candidates[0])) take(placeholder, placeholder.candidates[0]);
      else if (placeholder.candidates.some(valueIn)) (placeholder.receiving ? receivers : others).add(placeholder);
    }
    // The rest wait on each other in a loop. They choose all at once, so that their order does not matter.
    const stuck = [...(receivers.size > 0 ? receivers : others)];
    for (const [placeholder, maybe] of stuck.map((each) => [each, each.candidates.find(valueIn)] as const))
      take(placeholder, maybe);
  } while (toCheck.length > 0);
}
