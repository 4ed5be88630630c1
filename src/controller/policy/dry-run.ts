import type { PolicyStatus } from '../../api/status.ts';
import { Engine } from '../../engine/engine.ts';
import type { Node } from '../../engine/links/graph.ts';
import type { Change } from '../../engine/plan/change.ts';
import type { Inputs } from '../../engine/policies/configuration.ts';
import { policyId } from '../../engine/policies/policy.ts';
import { describeKey, isLabel } from '../../model/key.ts';
import { describeObject } from '../../model/type.ts';
import { firstById, StatusCounts } from './status-counts.ts';

function isDryRun({ spec, deleting }: Inputs['policies'][number]): boolean {
  return spec?.mode === 'DryRun' && !deleting;
}

/**
 * A second engine, over the same projections, in which the policies in DryRun are enforced. Its plans are
 * only counted. It exists only while there is such a policy.
 */
export class DryRunEvaluator {
  readonly engine: Engine;
  readonly counts = new StatusCounts();
  readonly #changing = new Map<string, Set<Node>>();
  /** The real engine's objects are copied a few at a time, so that nothing else has to wait. */
  #unloaded: Iterator<Node> | undefined;

  static isNeeded(inputs: Inputs): boolean {
    return inputs.policies.some(isDryRun);
  }

  constructor(real: Engine) {
    this.engine = new Engine(real.config.settings);
    this.engine.setVisibility(real.visibility);
    this.#unloaded = real.nodes()[Symbol.iterator]();
  }

  configure({ policies, links }: Inputs): void {
    this.#changing.clear();
    for (const policy of policies.filter(isDryRun)) this.#changing.set(policyId(policy), new Set());
    this.engine.configure({
      links,
      policies: policies.map((policy) =>
        policy.spec && isDryRun(policy) ? { ...policy, spec: { ...policy.spec, mode: 'Enforce' } } : policy,
      ),
    });
  }

  has(policy: string): boolean {
    return this.#changing.has(policy);
  }

  get busy(): boolean {
    return this.#unloaded !== undefined || this.engine.busy || this.engine.affectedCount > 0;
  }

  step(): void {
    const next = this.#unloaded?.next();
    if (next && !next.done) {
      this.engine.put(next.value.object);
      return;
    }
    this.#unloaded = undefined;
    if (this.engine.busy) {
      this.engine.step();
      return;
    }
    const node = this.engine.takeAffected();
    if (this.engine.affectedCount === 0) this.engine.rest();
    if (!node) return;
    const plan = this.engine.plan(node);
    this.counts.record(plan, this.engine.config, { pending: [], failed: [] });
    this.counts.version++;
    for (const [policy, nodes] of this.#changing) {
      if (changesOf(policy, plan.changes).length > 0) nodes.add(node);
      else nodes.delete(node);
    }
  }

  remove(id: string): void {
    const node = this.engine.get(id);
    if (!node) return;
    this.engine.remove(node);
    this.counts.forget(node);
    for (const nodes of this.#changing.values()) nodes.delete(node);
  }

  /** How many objects a policy would change, and the first few changes. */
  outcome(policy: string, most: number): { count: number; changes: NonNullable<PolicyStatus['changes']> } {
    const covered = [...(this.#changing.get(policy) ?? [])].filter(({ object }) =>
      this.engine.config.policy(policy)?.covers(object),
    );
    const changes = firstById(covered, most).flatMap((node) =>
      changesOf(policy, this.engine.plan(node).changes).map(({ place, key, action, to }) => ({
        object: describeObject(node.object),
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
