import { isDeepStrictEqual } from 'node:util';
import { describeRefusal, isOutdated } from '../cluster/send.ts';
import {
  type Brake,
  type Engine,
  type Gate,
  type ObjectHandle,
  type Observed,
  type Plan,
  type PlanOptions,
  sensitivityOf,
  type Write,
} from '../engine/index.ts';
import { ConnectionError, hasStatus } from '../kube/errors.ts';
import { refTo } from '../model/object-ref.ts';
import { append, compareText, setOrDelete } from '../util/collections.ts';
import { components } from '../util/components.ts';
import { inParallel } from '../util/parallel.ts';
import { brakeFor, review } from './brake.ts';
import type { Snapshot } from './load.ts';
import {
  type Failure,
  type KeyChange,
  keyChange,
  type ObjectProblem,
  type Outcome,
  problemsOf,
  type SensitiveObject,
  type Waiting,
  type Written,
} from './outcome.ts';
import { PolicyRecords } from './records.ts';
import { readAgain, type SendOptions, send, whyPruned } from './write.ts';

export interface ApplyOptions extends SendOptions {
  /** Send nothing: the same steps are taken on the snapshot alone. That is how a plan is made. */
  readonly dryRun?: boolean | undefined;
  /** Only record the own values that equal this policy's offers. */
  readonly adopt?: string | undefined;
  /** Take keys back from sensitive objects too. */
  readonly allowDisruption?: boolean | undefined;
  /** What becomes of changes past a policy's `safety.maxChanges`. By default they are not counted. */
  readonly pastLimit?: 'wait' | 'approve' | undefined;
  /** Stops it. Each write is whole, so the next run carries on from wherever this one got to. */
  readonly signal?: AbortSignal | undefined;
  /** In objects. The total can grow. */
  readonly progress?: ((done: number, total: number) => void) | undefined;
}

const writesAtOnce = 16;
/** An object needs two writes for each account at most. More than this means that someone is undoing them. */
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
  readonly #brake: Brake | undefined;
  /** By policy. With `approve`, it has what would have waited. */
  readonly #waiting = new Map<string, Waiting>();
  /** The objects that those waits stop. */
  readonly #stopped = new Set<ObjectHandle>();
  readonly #written = new Map<ObjectHandle, Written>();
  readonly #problems = new Map<ObjectHandle, ObjectProblem[]>();
  readonly #held = new Set<ObjectHandle>();
  readonly #leftAlone = new Map<ObjectHandle, SensitiveObject>();
  readonly #failures = new Map<ObjectHandle, Failure>();
  readonly #attempts = new Map<ObjectHandle, Attempts>();
  /** The clusters that became unreachable, each with the reason. */
  readonly #lost = new Map<string, string>();

  constructor(snapshot: Snapshot, options: ApplyOptions) {
    this.#snapshot = snapshot;
    this.#engine = snapshot.engine;
    this.#options = options;
    this.#records = new PolicyRecords(snapshot, options.signal);
    this.#brake = options.pastLimit && brakeFor(snapshot);
    const { adopt, allowDisruption } = options;
    // To adopt, every other change is put off.
    const defer: Gate = ({ action, policy }) => (action === 'record' && policy === adopt ? undefined : {});
    this.#planOptions = adopt ? { adopt, defer } : { allowDisruption };
  }

  async run(): Promise<Outcome> {
    const { signal, progress } = this.#options;
    let [done, total] = [0, 0];
    for (const handle of this.#engine.objects()) this.#engine.revisit(handle);
    // A write can make work for others: a ReplicaSet's copy can go only once its Deployment has lost the original.
    for (let due = this.#due(); due.size > 0 && !signal?.aborted; due = this.#due()) {
      total += due.size;
      progress?.(done, total);
      for (const generation of this.#generations(due)) {
        await inParallel(generation, writesAtOnce, async (handle) => {
          await this.#settle(handle);
          progress?.(++done, total);
        });
      }
    }
    const inOrder = <T>(map: Map<ObjectHandle, T>): T[] =>
      [...map].sort(([a], [b]) => compareText(a.object.id, b.object.id)).map(([, value]) => value);
    return {
      written: inOrder(this.#written),
      problems: inOrder(this.#problems).flat(),
      held: this.#held.size,
      leftAlone: inOrder(this.#leftAlone),
      failures: inOrder(this.#failures),
      waiting: [...this.#waiting.values()],
      stopped: signal?.aborted ? 'interrupted' : [...this.#lost.values()][0],
    };
  }

  /** The affected objects that need a write, each with its parents. */
  #due(): Map<ObjectHandle, readonly ObjectHandle[]> {
    const due = new Map<ObjectHandle, readonly ObjectHandle[]>();
    do {
      for (const handle of this.#engine.changed()) {
        const covered = this.#snapshot.covers(handle);
        const next = covered && this.#next(handle);
        if (next) due.set(handle, next.plan.writeAfter);
        if (!covered && this.#snapshot.countsAll) this.#brake?.plan(handle, this.#planOptions);
      }
      this.#review();
      if (due.size === 0 && this.#engine.state === 'idle') this.#engine.writesFinished();
    } while (this.#engine.state !== 'idle');
    return due;
  }

  #review(): void {
    if (!this.#brake) return;
    const approve = this.#options.pastLimit === 'approve';
    if (!approve) this.#waiting.clear();
    for (const { waiting, stopped } of review(this.#brake, this.#snapshot, approve)) {
      if (!this.#waiting.has(waiting.policy)) this.#waiting.set(waiting.policy, waiting);
      for (const handle of stopped) this.#stopped.add(handle);
    }
  }

  /** Groups the objects by depth, so that each is written after all of its ancestors. */
  #generations(due: ReadonlyMap<ObjectHandle, readonly ObjectHandle[]>): ObjectHandle[][] {
    const parents = new Map(due);
    const parentsOf = (handle: ObjectHandle): readonly ObjectHandle[] => {
      const above = parents.get(handle) ?? this.#engine.plan(handle).writeAfter;
      parents.set(handle, above);
      return above;
    };
    const depths = new Map<ObjectHandle, number>();
    for (const handle of components(due.keys(), parentsOf).flat()) {
      const deepest = (parents.get(handle) ?? []).reduce((most, parent) => Math.max(most, depths.get(parent) ?? 0), 0);
      depths.set(handle, deepest + 1);
    }
    const generations = new Map<number, ObjectHandle[]>();
    for (const handle of due.keys()) append(generations, depths.get(handle) ?? 0, handle);
    return [...generations].sort(([a], [b]) => a - b).map(([, handles]) => handles);
  }

  /** Plans an object as it is now, and notes what the plan reports. */
  #next(handle: ObjectHandle): { plan: Plan; write: Write } | undefined {
    if (!this.#engine.has(handle) || this.#lost.has(handle.object.type.cluster)) return undefined;
    const plan = (this.#brake ?? this.#engine).plan(handle, this.#planOptions);
    this.#note(handle, plan);
    const refused = this.#attempts.get(handle)?.refused;
    const write = plan.writes.find(
      ({ tenant, changes }) => !refused?.has(tenant) && (!this.#options.adopt || changes.length > 0),
    );
    return write && { plan, write };
  }

  #note(handle: ObjectHandle, plan: Plan): void {
    const problems = problemsOf(plan);
    if (problems.length > 0) this.#problems.set(handle, problems);
    else this.#problems.delete(handle);
    if (plan.counts.held.length > 0) this.#held.add(handle);
    else this.#held.delete(handle);
    const known = plan.leftAlone;
    if (known)
      this.#leftAlone.set(handle, { object: refTo(handle.object), effect: known.effect, setting: known.setting });
  }

  async #settle(handle: ObjectHandle): Promise<void> {
    const { signal } = this.#options;
    const attempts = this.#attempts.get(handle) ?? { writes: 0, conflicts: 0, refused: new Set() };
    this.#attempts.set(handle, attempts);
    while (!signal?.aborted) {
      const next = this.#next(handle);
      if (!next) return;
      const { plan, write } = next;
      try {
        if (attempts.writes === mostWrites) {
          this.#discount(handle, write);
          const pruned =
            !this.#options.dryRun && (await whyPruned(this.#snapshot, handle.object, write, this.#options));
          throw new Error(pruned || 'another writer or a webhook keeps undoing the change');
        }
        const sent = await this.#write(handle, write, attempts.conflicts < mostConflicts);
        attempts[sent ? 'writes' : 'conflicts']++;
        // The next round sees whether that was really all.
        if (sent && write.changes.length === plan.changes.length) return this.#engine.revisit(handle);
      } catch (error) {
        if (signal?.aborted) return;
        if (error instanceof ConnectionError || hasStatus(error, 401))
          this.#lost.set(handle.object.type.cluster, error.message);
        else this.#failures.set(handle, { object: refTo(handle.object), message: describeRefusal(error, write) });
        attempts.refused.add(write.tenant);
      }
    }
  }

  /** Returns false if the object had changed or gone; the engine then has it as it is. */
  async #write(handle: ObjectHandle, write: Write, mayRetry: boolean): Promise<boolean> {
    const { dryRun, signal } = this.#options;
    const before = handle.object;
    const disruption = write.changes
      .map(({ policy, key }) => [sensitivityOf(handle, this.#engine.config.policy(policy)), key] as const)
      .find(([found, key]) => found && !found.reservedLabels?.includes(key))?.[0]?.effect;
    let after: Observed;
    if (dryRun) after = write.simulate(before);
    else {
      await this.#records.beforeWrite(before.type, write);
      try {
        after = await send(this.#snapshot, before, write, this.#options);
      } catch (error) {
        if (!mayRetry || !isOutdated(error)) throw error;
        const present = await readAgain(this.#snapshot, before, signal);
        if (present?.resourceVersion === before.resourceVersion) throw error;
        if (present) this.#engine.upsert(present);
        else this.#forget(handle);
        return false;
      }
    }
    const written = this.#written.get(handle) ?? {
      before,
      after,
      changes: [],
      disruption,
      now: false,
      onceApproved: false,
    };
    written.after = after;
    written.changes.push(...without(write.changes.map(keyChange), written.changes));
    this.#written.set(handle, written);
    const unapproved = write.changes.filter((change) => !this.#brake?.approvalOf(handle, change));
    const waited = this.#stopped.has(handle) && unapproved.length < write.changes.length;
    written.onceApproved ||= waited;
    written.now ||= unapproved.length > 0 || !written.onceApproved;
    this.#brake?.wrote(handle, unapproved, 0);
    this.#engine.upsert(after);
    return true;
  }

  /** Changes that were sent, but are due again, are not reported as made. */
  #discount(handle: ObjectHandle, write: Write): void {
    const written = this.#written.get(handle);
    const changes = without(written?.changes ?? [], write.changes.map(keyChange));
    setOrDelete(this.#written, handle, written && changes.length > 0 ? { ...written, changes } : undefined);
  }

  #forget(handle: ObjectHandle): void {
    this.#engine.remove(handle);
    this.#brake?.forget(handle);
    this.#problems.delete(handle);
    this.#held.delete(handle);
  }
}

function without(changes: readonly KeyChange[], others: readonly KeyChange[]): KeyChange[] {
  return changes.filter((change) => !others.some((other) => isDeepStrictEqual(other, change)));
}
