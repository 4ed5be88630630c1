// The gate behind `safety.maxChanges`. It holds each counted change back until the whole cause has been planned, and
// then lets all of them through, or none.
import { describeObject } from '../../model/type.ts';
import { emptyList, setOrDelete } from '../../util/collections.ts';
import type { Change, Engine, Gate, Interim, ObjectHandle, Plan, PlanOptions } from '../interface.ts';
import { ownershipIn } from '../match/read.ts';
import type { Configuration } from '../policies/configuration.ts';
import type { Policy } from '../policies/policy.ts';
import { brakedBy, limitOf, sourceOf, undoneBefore } from './counted.ts';
import { fills, type IsNew, interimFor } from './interim.ts';
import { type Group, PolicyBrake, type Signature } from './policy-brake.ts';

/**
 * A host plans through the brake, tells it of each write, and calls `review` whenever every object has been planned.
 * Like the engine, it does no I/O and is given the time.
 */
export class Brake {
  readonly #engine: Engine;
  readonly #brakes = new Map<string, PolicyBrake>();
  readonly #groupsOf = new Map<ObjectHandle, readonly Group[]>();
  #limited: { readonly config: Configuration; readonly policies: readonly Policy[] } | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The policies that have a limit. */
  get policies(): readonly Policy[] {
    const { config } = this.#engine;
    if (this.#limited?.config !== config) {
      this.#limited = { config, policies: config.policies.filter((policy) => limitOf(policy) !== undefined) };
      for (const id of this.#brakes.keys()) if (limitOf(config.policy(id)) === undefined) this.#brakes.delete(id);
    }
    return this.#limited.policies;
  }

  /** Undefined for a policy with no limit. */
  of(id: string): PolicyBrake | undefined {
    if (limitOf(this.#engine.config.policy(id)) === undefined) return undefined;
    const brake = this.#brakes.get(id) ?? new PolicyBrake(id, (handle) => this.#engine.revisit(handle));
    this.#brakes.set(id, brake);
    return brake;
  }

  /** Plans an object, counts its changes, and leaves out those that may not be written yet. */
  plan(handle: ObjectHandle, options: PlanOptions = {}, isNew: IsNew = () => false): Plan {
    const free = this.#engine.plan(handle, options);
    if (this.policies.length + this.#groupsOf.size === 0) return free;
    const groups = free.changes.flatMap(
      (change) => this.#brakeOf(handle, change)?.add(this.#signatureOf(handle, change), handle) ?? [],
    );
    this.#setGroups(handle, groups);
    const isReleased = (change: Change): boolean => {
      const group = this.#groupOf(handle, change);
      return group !== undefined && (group.cleared.has(handle) || group.approved.has(handle));
    };
    const interim = this.interim(free, isNew, isReleased);
    if (!interim && !groups.some(({ held }) => held.has(handle))) return free;
    const defer: Gate = (change) => {
      const brake = this.#brakeOf(handle, change);
      if (!brake || isReleased(change)) return options.defer?.(change);
      return options.defer?.(change) ?? { reason: 'AwaitingApproval', detail: brake.policy };
    };
    return this.#engine.plan(handle, { ...options, defer, interim });
  }

  /** What an object gets while changes wait, in place of the values that its plan would fill in. */
  interim(plan: Plan, isNew: IsNew, isReleased: (change: Change) => boolean = () => false): Interim | undefined {
    const brakes = [...this.#brakes.values()].filter(({ waiting }) => waiting);
    if (brakes.length === 0) return undefined;
    const filling = plan.changes.filter((change) => fills(plan.handle, change, isNew) && !isReleased(change));
    if (!isNew(plan.handle) && filling.length === 0) return undefined;
    const groups = brakes.flatMap((brake) => [...brake.groups()]);
    const waiting = groups.filter((group) => group.held.size > 0 && !group.brake.approves(group, plan.handle));
    return interimFor(this.#engine, plan, filling, waiting, isNew);
  }

  /**
   * Whether a webhook must leave a change to a stored object to the controller, which alone can count it. What the
   * request itself does to the key is no change of Heirloom's, so the change is judged from the `stored` value.
   */
  defers(stored: ObjectHandle, requested: Change, locked: boolean): boolean {
    const from = ownershipIn(stored, requested.place.template)?.present(requested.key);
    const change = { ...requested, from };
    const brake = from === change.to ? undefined : this.#brakeOf(stored, change);
    // A namespace that moves under a lock must get its value in the same request.
    if (!brake || (locked && !brake.waiting)) return false;
    const group = brake.find(this.#signatureOf(stored, change));
    return !group || !brake.approves(group, stored);
  }

  /** The number of the approval that released a change, counted from 1. Undefined if none did. */
  approvalOf(handle: ObjectHandle, change: Change): number | undefined {
    const group = this.#groupOf(handle, change);
    return group?.brake.approvalOf(group, handle);
  }

  /** Counts changes that were written without approval. `before` is the object as it was. */
  wrote(before: ObjectHandle, changes: readonly Change[], now: number): void {
    for (const change of changes) this.#brakeOf(before, change)?.wroteUnapproved(before, now);
  }

  forget(handle: ObjectHandle): void {
    this.#setGroups(handle, emptyList);
  }

  /** Has the objects whose changes it releases or stops planned again. A policy that is not `inView` stays as it is. */
  review(now: number, timestamp: () => string, inView: (policy: Policy) => boolean = () => true): void {
    for (const policy of this.policies)
      if (inView(policy)) this.of(policy.id)?.review(limitOf(policy) ?? 0, now, timestamp);
  }

  #brakeOf(handle: ObjectHandle, change: Change): PolicyBrake | undefined {
    const policy = this.policies.length > 0 ? brakedBy(this.#engine.config, handle, change) : undefined;
    return policy && this.of(policy.id);
  }

  #groupOf(handle: ObjectHandle, change: Change): Group | undefined {
    return this.#brakeOf(handle, change)?.find(this.#signatureOf(handle, change));
  }

  #signatureOf(handle: ObjectHandle, change: Change): Signature {
    const { key, tags, action } = change;
    const source = sourceOf(this.#engine.config, change);
    // The rest of an annotation with tags differs from object to object, and is no part of the change.
    const side = (name: 'from' | 'to'): string | undefined =>
      tags ? JSON.stringify(tags.map((tag) => [tag.name, tag[name]])) : change[name];
    // An applier that sets its own value again must not make a new sort of change, which would need a new approval.
    const undone = tags ? undefined : undoneBefore(handle, change);
    return {
      key,
      from: undone?.value ?? side('from'),
      to: side('to'),
      source: source && describeObject(source.object),
      tags,
      takesBack: action === 'withdraw',
    };
  }

  #setGroups(handle: ObjectHandle, groups: readonly Group[]): void {
    for (const group of this.#groupsOf.get(handle) ?? emptyList)
      if (!groups.includes(group)) group.brake.remove(group, handle);
    setOrDelete(this.#groupsOf, handle, groups.length > 0 ? groups : undefined);
  }
}
