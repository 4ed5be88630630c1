import type { Pending } from '../api/brake.ts';
import type { StatusProblem } from '../api/status.ts';
import {
  type Action,
  type Change,
  describeProblem,
  type Observed,
  type Plan,
  type Sides,
  type TagChange,
} from '../engine/index.ts';
import { type Field, fieldOf, nameOfKey } from '../model/key.ts';
import { type ObjectRef, refTo } from '../model/object-ref.ts';

/** One change to one key, as plain data. */
export interface KeyChange {
  readonly action: Action;
  readonly field: Field;
  readonly key: string;
  /** The path of the pod template, if it is not the object's top level. */
  readonly template?: string | undefined;
  readonly from?: string | undefined;
  readonly to?: string | undefined;
  /** Empty if only `managedFields` says that the key is Heirloom's. */
  readonly policy: string;
  /** The index in the policy's `rules` of the rule whose offer won. */
  readonly rule?: number | undefined;
  /** The object on which the value was read. */
  readonly source?: ObjectRef | undefined;
  /** Set if the annotation holds tags: those that this change is about. */
  readonly tags?: readonly TagChange[] | undefined;
}

/** When an object is written. Both are set if only some of its changes are past a limit. */
export interface Timing {
  now: boolean;
  onceApproved: boolean;
}

/** How many objects are written at each time. Undefined if none needs an approval. */
export function countByTiming(timings: readonly Timing[]): Record<keyof Timing, number> | undefined {
  const onceApproved = timings.filter((each) => each.onceApproved).length;
  return onceApproved > 0 ? { now: timings.filter(({ now }) => now).length, onceApproved } : undefined;
}

export interface Written extends Timing {
  readonly before: Observed;
  after: Observed;
  /** Empty if only the ledger was tidied. */
  readonly changes: KeyChange[];
  /** What the write sets off, if the object is sensitive. */
  readonly disruption?: string | undefined;
}

/** An object whose controller reacts to a write. */
export interface SensitiveObject {
  readonly object: ObjectRef;
  readonly effect: string;
  /** The other project's own way to avoid the reaction. */
  readonly setting?: string | undefined;
}

/** A problem that withholds a change has its sides in that change. */
export interface ObjectProblem extends Omit<StatusProblem, 'object'>, Sides {
  readonly object: ObjectRef;
  readonly policy: string;
  /** The change that a safety rule stops, if that is the problem. */
  readonly withheld?: KeyChange | undefined;
}

export interface Failure {
  readonly object: ObjectRef;
  readonly message: string;
}

/** A policy's changes that are past its limit. The id is known only if the controller has stopped the same ones. */
export interface Waiting extends Omit<Pending, 'id'> {
  readonly policy: string;
  readonly id: string | undefined;
  readonly maxChanges: number;
  /** Whether the cause is that the policy is being deleted. */
  readonly deleting: boolean;
}

/** What was done, or in a dry run would be. Each list is in the order of the objects' ids. */
export interface Outcome {
  readonly written: readonly Written[];
  readonly problems: readonly ObjectProblem[];
  /** How many objects keep a value because something is missing, cannot be listed or is paused. */
  readonly held: number;
  /** The sensitive objects that a rule would otherwise write. */
  readonly leftAlone: readonly SensitiveObject[];
  readonly failures: readonly Failure[];
  readonly waiting: readonly Waiting[];
  /** Why it ended early, if it did. */
  readonly stopped?: string | undefined;
}

export function keyChange({ action, key, place, from, to, policy, rule, source, tags }: Change): KeyChange {
  return {
    action,
    field: fieldOf(key),
    key: nameOfKey(key),
    template: place.template,
    from,
    to,
    policy,
    rule,
    source: source && refTo(source.object),
    tags,
  };
}

export function problemsOf(plan: Plan): ObjectProblem[] {
  const { handle, problems, withheld } = plan;
  const { object } = handle;
  return problems.map((problem) => {
    const change =
      problem.reason === 'Conflict'
        ? undefined
        : withheld.find(({ key, place }) => key === problem.key && place.template === problem.template);
    return {
      ...describeProblem(object, problem),
      object: refTo(object),
      policy: problem.policy,
      ...(!change && plan.sidesOf(problem)),
      withheld: change && keyChange(change),
    };
  });
}
