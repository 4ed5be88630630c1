import type { Engine } from '../engine/engine.ts';
import { refTo } from '../engine/explain/explanation.ts';
import type { Node } from '../engine/links/graph.ts';
import type { Observed } from '../engine/objects/observed.ts';
import type { Change } from '../engine/plan/change.ts';
import type { Plan, PlanOptions } from '../engine/plan/plan.ts';
import { afterWrite } from '../engine/plan/simulate.ts';
import type { Write } from '../engine/plan/write.ts';
import { winnerOf } from '../engine/values/ranking.ts';
import { knownSensitivity, sensitivityOf } from '../engine/values/sensitivity.ts';
import { asError, ConnectionError, hasStatus } from '../kube/errors.ts';
import { append, compareText } from '../util/collections.ts';
import { components } from '../util/components.ts';
import { inParallel } from '../util/parallel.ts';
import type { Snapshot } from './load.ts';
import {
  type Failure,
  keyChange,
  type ObjectProblem,
  type Outcome,
  problemsOf,
  type SensitiveObject,
  type Written,
} from './outcome.ts';
import { PolicyRecords } from './records.ts';
import { isOutdated, readAgain, type SendOptions, send } from './write.ts';

export interface ApplyOptions extends SendOptions {
  /** Send nothing: the same steps are taken on the snapshot alone. That is how a plan is made. */
  readonly dryRun?: boolean | undefined;
  /** Only record the own values that equal this policy's offers. */
  readonly adopt?: string | undefined;
  /** Take keys back from sensitive objects too. */
  readonly allowDisruption?: boolean | undefined;
  /** Stops it. Each write is whole, so the next run carries on from wherever this one got to. */
  readonly signal?: AbortSignal | undefined;
  /** In objects. The total can grow. */
  readonly progress?: ((done: number, total: number) => void) | undefined;
}

const writesAtOnce = 16;
/** An object needs two writes for each account at most. More than this is a fight. */
const mostWrites = 6;
const mostConflicts = 12;

/** Brings the objects that a snapshot covers into line, parents first. The snapshot follows the writes. */
export function applyOnce(snapshot: Snapshot, options: ApplyOptions = {}): Promise<Outcome> {
  return new SyncRun(snapshot, options).run();
}

interface Attempts {
  writes: number;
  conflicts: number;
  /** The accounts that could not write the object. Heirloom's own is `undefined`. */
  readonly refused: Set<string | undefined>;
}

class SyncRun {
  readonly #snapshot: Snapshot;
  readonly #engine: Engine;
  readonly #options: ApplyOptions;
  readonly #planOptions: PlanOptions;
  readonly #records: PolicyRecords;
  readonly #written = new Map<Node, Written>();
  readonly #problems = new Map<Node, ObjectProblem[]>();
  readonly #held = new Set<Node>();
  readonly #leftAlone = new Map<Node, SensitiveObject>();
  readonly #failures = new Map<Node, Failure>();
  readonly #attempts = new Map<Node, Attempts>();
  /** Why each lost cluster is. */
  readonly #lost = new Map<string, string>();

  constructor(snapshot: Snapshot, options: ApplyOptions) {
    this.#snapshot = snapshot;
    this.#engine = snapshot.engine;
    this.#options = options;
    this.#records = new PolicyRecords(snapshot, options.signal);
    const { adopt, allowDisruption } = options;
    // To adopt, every other change is put off, as if contested.
    const contested = ({ action, policy }: Change) => (action === 'record' && policy === adopt ? undefined : '');
    this.#planOptions = adopt ? { adopt, contested } : { allowDisruption };
  }

  async run(): Promise<Outcome> {
    const { signal, progress } = this.#options;
    let [done, total] = [0, 0];
    for (const node of this.#engine.nodes()) this.#engine.revisit(node);
    // A write can make work for others: a ReplicaSet's copy can go only once its Deployment has lost the original.
    for (let due = this.#due(); due.size > 0 && !signal?.aborted; due = this.#due()) {
      total += due.size;
      progress?.(done, total);
      for (const generation of this.#generations(due)) {
        await inParallel(generation, writesAtOnce, async (node) => {
          await this.#settle(node);
          progress?.(++done, total);
        });
      }
    }
    const inOrder = <T>(map: Map<Node, T>): T[] =>
      [...map].sort(([a], [b]) => compareText(a.object.id, b.object.id)).map(([, value]) => value);
    return {
      written: inOrder(this.#written),
      problems: inOrder(this.#problems).flat(),
      held: this.#held.size,
      leftAlone: inOrder(this.#leftAlone),
      failures: inOrder(this.#failures),
      stopped: signal?.aborted ? 'interrupted' : [...this.#lost.values()][0],
    };
  }

  /** The affected objects that need a write, each with its parents. */
  #due(): Map<Node, readonly Node[]> {
    const due = new Map<Node, readonly Node[]>();
    for (const node of this.#engine.drain()) {
      const next = this.#snapshot.covers(node) && this.#next(node);
      if (next) due.set(node, this.#engine.parentsOf(next.plan));
    }
    return due;
  }

  /** Each object comes in a later generation than all that it hangs below. */
  #generations(due: ReadonlyMap<Node, readonly Node[]>): Node[][] {
    const parents = new Map(due);
    const parentsOf = (node: Node): readonly Node[] => {
      const above = parents.get(node) ?? this.#engine.parentsOf(this.#engine.plan(node));
      parents.set(node, above);
      return above;
    };
    const depths = new Map<Node, number>();
    for (const node of components(due.keys(), parentsOf).flat()) {
      const deepest = (parents.get(node) ?? []).reduce((most, parent) => Math.max(most, depths.get(parent) ?? 0), 0);
      depths.set(node, deepest + 1);
    }
    const generations = new Map<number, Node[]>();
    for (const node of due.keys()) append(generations, depths.get(node) ?? 0, node);
    return [...generations].sort(([a], [b]) => a - b).map(([, nodes]) => nodes);
  }

  /** Plans an object as it is now, and notes what the plan reports. */
  #next(node: Node): { plan: Plan; write: Write } | undefined {
    if (!this.#engine.has(node) || this.#lost.has(node.object.type.cluster)) return undefined;
    const plan = this.#engine.plan(node, this.#planOptions);
    this.#note(node, plan);
    const refused = this.#attempts.get(node)?.refused;
    const write = plan.writes.find(
      ({ tenant, changes }) => !refused?.has(tenant) && (!this.#options.adopt || changes.length > 0),
    );
    return write && { plan, write };
  }

  #note(node: Node, plan: Plan): void {
    const problems = problemsOf(plan).filter(({ reason }) => reason !== 'Contested');
    if (problems.length > 0) this.#problems.set(node, problems);
    else this.#problems.delete(node);
    const held = [...plan.decision.rankings.values()].some((ranking) => {
      const winner = winnerOf(ranking);
      return winner?.kind === 'held' && winner.cause !== 'template';
    });
    if (held) this.#held.add(node);
    else this.#held.delete(node);
    // A reaction that was learned is reported as a problem.
    const known = plan.decision.spared.length > 0 && knownSensitivity(node);
    if (known) this.#leftAlone.set(node, { object: refTo(node.object), effect: known.effect, setting: known.setting });
  }

  async #settle(node: Node): Promise<void> {
    const { signal } = this.#options;
    const attempts = this.#attempts.get(node) ?? { writes: 0, conflicts: 0, refused: new Set() };
    this.#attempts.set(node, attempts);
    while (!signal?.aborted) {
      const next = this.#next(node);
      if (!next) return;
      const { plan, write } = next;
      try {
        if (attempts.writes === mostWrites) throw new Error('another writer or a webhook keeps undoing the change');
        const sent = await this.#write(node, write, attempts.conflicts < mostConflicts);
        attempts[sent ? 'writes' : 'conflicts']++;
        // The next round sees whether that was really all.
        if (sent && write.changes.length === plan.changes.length) return this.#engine.revisit(node);
      } catch (error) {
        if (signal?.aborted) return;
        const { message } = asError(error);
        if (error instanceof ConnectionError || hasStatus(error, 401))
          this.#lost.set(node.object.type.cluster, message);
        else this.#failures.set(node, { object: refTo(node.object), message });
        attempts.refused.add(write.tenant);
      }
    }
  }

  /** Returns false if the object had changed or gone; the engine then has it as it is. */
  async #write(node: Node, write: Write, mayRetry: boolean): Promise<boolean> {
    const { dryRun, signal } = this.#options;
    const before = node.object;
    const disruption = write.changes
      .map(({ policy, key }) => [sensitivityOf(node, this.#engine.config.policy(policy)), key] as const)
      .find(([found, key]) => found && !found.reservedLabels?.includes(key))?.[0]?.effect;
    let after: Observed;
    if (dryRun) after = afterWrite(before, write);
    else {
      await this.#records.beforeWrite(before.type, write);
      try {
        after = await send(this.#snapshot, before, write, this.#options);
      } catch (error) {
        if (!mayRetry || !isOutdated(error)) throw error;
        const present = await readAgain(this.#snapshot, before, signal);
        if (present?.resourceVersion === before.resourceVersion) throw error;
        if (present) this.#engine.put(present);
        else this.#forget(node);
        return false;
      }
    }
    const written = this.#written.get(node) ?? { before, after, changes: [], disruption };
    written.after = after;
    written.changes.push(...write.changes.map(keyChange));
    this.#written.set(node, written);
    this.#engine.put(after);
    return true;
  }

  #forget(node: Node): void {
    this.#engine.remove(node);
    this.#problems.delete(node);
    this.#held.delete(node);
  }
}
