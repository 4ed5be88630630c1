import type { PolicyStatus } from '../../api/status.ts';
import {
  type Change,
  createEngine,
  type Engine,
  enforced,
  type Inputs,
  isDryRun,
  type ObjectHandle,
  policyId,
} from '../../engine/index.ts';
import { describeKey, isLabel } from '../../model/key.ts';
import { describeObject } from '../../model/type.ts';
import { firstById, StatusCounts } from './status-counts.ts';

/**
 * A second engine over the same objects, in which the policies in DryRun are enforced. Its plans are counted and never
 * written. It exists only while there is such a policy, and for a few minutes more.
 */
export class DryRunEvaluator {
  readonly engine: Engine;
  readonly counts = new StatusCounts();
  /**
   * The objects that each policy would change. Enforced policies are counted too: switching one to DryRun changes
   * nothing in this engine, so its objects would not be planned again.
   */
  readonly #changing = new Map<string, Set<ObjectHandle>>();
  #inDryRun = new Set<string>();
  /** The real engine's objects are copied a few at a time, so that nothing else has to wait. */
  #unloaded: Iterator<ObjectHandle> | undefined;
  readonly #isServed: (handle: ObjectHandle) => boolean;

  /** Only the objects for which `isServed` is true are counted. */
  constructor(real: Engine, isServed: (handle: ObjectHandle) => boolean) {
    this.#isServed = isServed;
    this.engine = createEngine(real.config.settings);
    this.#unloaded = real.objects()[Symbol.iterator]();
  }

  configure({ policies, links }: Inputs): void {
    const ids = policies.map(policyId);
    for (const id of this.#changing.keys()) if (!ids.includes(id)) this.#changing.delete(id);
    for (const id of ids) if (!this.#changing.has(id)) this.#changing.set(id, new Set());
    this.#inDryRun = new Set(policies.filter(isDryRun).map(policyId));
    this.engine.configure({ links, policies: policies.map(enforced) });
  }

  has(policy: string): boolean {
    return this.#inDryRun.has(policy);
  }

  /** Works for as long as there is time. Returns whether every object has been planned. */
  advance(hasTime: () => boolean): boolean {
    while (this.#unloaded && hasTime()) {
      const next = this.#unloaded.next();
      if (next.done) this.#unloaded = undefined;
      else this.engine.upsert(next.value.object);
    }
    this.engine.writesFinished();
    for (const handle of this.engine.changed(hasTime)) if (this.#isServed(handle)) this.#count(handle);
    return !this.#unloaded && this.engine.state === 'idle';
  }

  #count(handle: ObjectHandle): void {
    const plan = this.engine.plan(handle);
    this.counts.record(plan, this.engine.config);
    this.counts.version++;
    for (const [policy, handles] of this.#changing) {
      if (changesOf(policy, plan.changes).length > 0) handles.add(handle);
      else handles.delete(handle);
    }
  }

  remove(id: string): void {
    const handle = this.engine.get(id);
    if (!handle) return;
    this.engine.remove(handle);
    this.counts.forget(handle);
    for (const handles of this.#changing.values()) handles.delete(handle);
  }

  /** How many objects a policy would change, and the first few changes. */
  outcome(policy: string, most: number): { count: number; changes: NonNullable<PolicyStatus['changes']> } {
    const covered = [...(this.#changing.get(policy) ?? [])].filter(({ object }) =>
      this.engine.config.policy(policy)?.covers(object),
    );
    const changes = firstById(covered, most).flatMap((handle) =>
      changesOf(policy, this.engine.plan(handle).changes).map(({ place, key, action, to }) => ({
        object: describeObject(handle.object),
        key: describeKey(key) + (place.template ? ` in ${place.template}` : ''),
        action,
        value: isLabel(key) ? to : undefined,
      })),
    );
    return { count: covered.length, changes: changes.slice(0, most) };
  }
}

function changesOf(policy: string, changes: readonly Change[]): Change[] {
  return changes.filter((change) => change.policy === policy && change.from !== change.to);
}
