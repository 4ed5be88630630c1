import type { StatusProblem } from '../../api/status.ts';
import { prunedField } from '../../cluster/pruned.ts';
import { accountOf, revisionOf } from '../../cluster/resources.ts';
import { isOutdated, isStale, sendWrite } from '../../cluster/send.ts';
import { type Gate, isTenant, type ObjectHandle, type Observed, type Plan, type Write } from '../../engine/index.ts';
import { describeKey } from '../../model/key.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { describeObject } from '../../model/type.ts';
import { flatMap } from '../../util/collections.ts';
import type { History } from '../history/history.ts';
import { StatusCounts } from '../policy/status-counts.ts';
import type { WrittenKinds } from '../policy/written-kinds.ts';
import type { Shared } from '../shared.ts';
import type { ClusterView } from '../watch/cluster-view.ts';
import type { KindInformer } from '../watch/kind-informer.ts';
import type { ReactionDetector } from './reactions.ts';
import { contestRemedy } from './remedies.ts';
import { RevertTracker } from './revert-tracker.ts';
import { WriteBackoff } from './write-backoff.ts';
import { WriteQueue } from './write-queue.ts';

/** A missing parent is usually a moment behind on another watch. Waiting this long for it saves a second write. */
const graceMs = 500;
/** A write that takes this long is probably waiting for somebody's webhook. */
const slowMs = 1000;

/** Plans affected objects, and writes those that need it. Each cluster has its own queue and its own writes in flight. */
export class Writer {
  readonly counts = new StatusCounts();
  readonly reverts: RevertTracker;
  readonly #shared: Shared;
  readonly #writtenKinds: WrittenKinds;
  readonly #reactions: ReactionDetector;
  readonly #history: History;
  readonly #concurrency: number;
  readonly #backoff: WriteBackoff;
  readonly #queues = new Map<string, WriteQueue>();
  /** The objects with a missing parent. The value is true while they wait for it, and false afterwards. */
  readonly #grace = new Map<ObjectHandle, boolean>();
  /** Objects that wait for a list, or for their policy to record their kind. */
  readonly #blocked = new Set<ObjectHandle>();
  readonly #tooEarly = new Set<ObjectHandle>();
  /** The objects that were made while Heirloom was watching, until they have all their keys. */
  readonly #new = new WeakSet<ObjectHandle>();
  /** The writes in flight, each with the name of its cluster. */
  readonly #inFlight = new Map<Promise<void>, string>();

  constructor(
    shared: Shared,
    writtenKinds: WrittenKinds,
    reactions: ReactionDetector,
    history: History,
    concurrency: number,
  ) {
    const { clock, store } = shared;
    this.#shared = shared;
    this.#writtenKinds = writtenKinds;
    this.#reactions = reactions;
    this.#history = history;
    this.#concurrency = concurrency;
    this.#backoff = new WriteBackoff(clock, this.#retry);
    this.reverts = new RevertTracker({
      clock,
      retry: this.#retry,
      remedy: (handle, change, byWebhook) => contestRemedy(shared, handle, change, byWebhook),
      revisionOf(id) {
        const policy = store.policy(id);
        return policy && revisionOf(policy);
      },
      reported(id) {
        const policy = store.policy(id);
        const current = policy && policy.status.observedGeneration === policy.object.metadata.generation;
        return (current && policy.status.problems) || [];
      },
    });
  }

  get queued(): number {
    return [...this.#queues.values()].reduce((sum, queue) => sum + queue.size, 0);
  }

  get sending(): boolean {
    return this.#inFlight.size > 0;
  }

  /** Resolves when the writes that are in flight now have ended: all, or those to some clusters. */
  async drained(clusters?: ReadonlySet<string>): Promise<void> {
    const writes = [...this.#inFlight].filter(([, cluster]) => clusters?.has(cluster) ?? true);
    await Promise.all(writes.map(([sending]) => sending));
  }

  arrived(handle: ObjectHandle): void {
    this.#new.add(handle);
  }

  /** Plans an affected object, counts it, and queues it if it needs a write. */
  triage(handle: ObjectHandle): void {
    const queue = this.#queueOf(handle);
    // It is planned again when its write has ended.
    if (queue.isTaken(handle)) return;
    const due = this.#assess(handle, queue);
    if (due) queue.push(handle, due.parents, this.#shared.clock.now());
  }

  /**
   * Plans an object while the first lists are still loading. One that needs nothing is counted now, and is planned
   * again if a later object affects it. Any other object waits until `listed` is called.
   */
  triageEarly(handle: ObjectHandle): void {
    const { engine, brake } = this.#shared;
    const plan = brake.plan(handle);
    this.#writtenKinds.noteCopies(handle);
    const upToDate = plan.writes.length + plan.problems.length === 0 && !this.reverts.wasChangedByOthers(handle);
    if (upToDate) this.counts.record(plan, engine.config);
    else this.#tooEarly.add(handle);
  }

  /** Call when the first list of every kind has ended. */
  listed(): void {
    this.#revisit(this.#tooEarly);
  }

  /** Starts one write in each cluster that has room for one. Returns whether there was anything to do. */
  dispatch(views: readonly ClusterView[]): boolean {
    let worked = false;
    for (const view of views) {
      const queue = this.#queues.get(view.name);
      const handle = queue?.shift();
      if (!queue || !handle) continue;
      worked = true;
      this.#start(handle, queue, view);
    }
    return worked;
  }

  /** Whether Heirloom has been refused a write to an object. A standby knows that only from the policy's status. */
  wasRefused(object: Observed, policy: string): boolean {
    const { engine, store } = this.#shared;
    const handle = engine.get(object.id);
    const reported = ({ reason, object: name }: StatusProblem): boolean =>
      reason === 'WriteRefused' && name === describeObject(object);
    return (
      (handle && this.#backoff.isRefused(handle)) || (store.policy(policy)?.status.problems?.some(reported) ?? false)
    );
  }

  /** Call when an informer's state, or a policy's finalizer or `status.kinds`, may have changed. */
  retryBlocked(): void {
    this.#revisit(this.#blocked);
  }

  forget(handle: ObjectHandle): void {
    const queue = this.#queueOf(handle);
    if (!queue.isTaken(handle)) queue.delete(handle);
    this.#shared.brake.forget(handle);
    this.counts.forget(handle);
    this.reverts.forget(handle);
    this.#backoff.clear(handle);
    this.#grace.delete(handle);
    this.#blocked.delete(handle);
  }

  readonly #retry = (handle: ObjectHandle): void => {
    this.#shared.engine.revisit(handle);
    this.#shared.wake();
  };

  #revisit(handles: Set<ObjectHandle>): void {
    for (const handle of handles) this.#shared.engine.revisit(handle);
    handles.clear();
  }

  #queueOf({ object: { type } }: ObjectHandle): WriteQueue {
    const queue = this.#queues.get(type.cluster) ?? new WriteQueue(this.#concurrency);
    this.#queues.set(type.cluster, queue);
    return queue;
  }

  #informerOf({ object }: ObjectHandle): KindInformer | undefined {
    return this.#shared.clusters.view(object.type.cluster)?.informer(object.type, namespaceOf(object));
  }

  /** Puts off what another writer keeps reverting, and what concerns a policy whose lists or tables have not come yet. */
  #gate(handle: ObjectHandle): Gate {
    const contested = this.reverts.gate(handle);
    return (change) => {
      const { object, ownership } = handle;
      const concernsTenant = change.tenant || isTenant(ownership.ledger.mine.get(change.key)?.policy ?? '');
      const { clusters, tables, store } = this.#shared;
      const isEarly =
        (concernsTenant && clusters.hub.awaitsList(object.namespace, true)) ||
        tables.awaits(store.policy(change.policy));
      if (!isEarly) return contested?.(change);
      this.#blocked.add(handle);
      return {};
    };
  }

  /** Plans an object. Returns the write that may be sent now; if there is none, the object loses its turn. */
  #assess(handle: ObjectHandle, queue: WriteQueue): { write: Write; parents: readonly ObjectHandle[] } | undefined {
    const { engine, brake, clock } = this.#shared;
    const plan = brake.plan(handle, { defer: this.#gate(handle) }, (each) => this.#new.has(each));
    if (plan.writes.length === 0) {
      if (!plan.waiting) this.#new.delete(handle);
      this.#backoff.clear(handle);
      if (plan.withheld.length === 0) this.reverts.upToDate(handle);
    }
    this.#writtenKinds.noteCopies(handle);
    if (!plan.waiting) this.#grace.delete(handle);

    // Do not write a kind whose watch has failed, and do not tidy a ledger while backing off from another writer.
    const writes = plan.writes.filter(
      (write) => this.#informerOf(handle)?.state !== 'failed' && !(tidies(write) && this.reverts.isPaused(handle)),
    );
    if (writes.length < plan.writes.length) this.#blocked.add(handle);
    const failed = flatMap(writes, (write) => {
      const problem = this.#backoff.problem(handle, write);
      return problem ? [{ write, problem }] : [];
    });
    const pending = writes.filter((write) => !failed.some((each) => each.write === write));
    this.counts.record(plan, engine.config, { pending, failed });

    const write = writes.find((each) => !this.#backoff.isPaused(handle, each));
    if (!write) queue.delete(handle);
    else if (this.#waitsForParent(plan) || !this.#isRecorded(handle, write)) queue.hold(handle, clock.now());
    else return { write, parents: plan.writeAfter };
    return undefined;
  }

  #waitsForParent({ waiting, handle }: Plan): boolean {
    if (!waiting) return false;
    if (!this.#grace.has(handle)) {
      this.#grace.set(handle, true);
      this.#shared.clock.after(graceMs, () => {
        if (this.#grace.has(handle)) this.#grace.set(handle, false);
        this.#retry(handle);
      });
    }
    return this.#grace.get(handle) === true;
  }

  #isRecorded(handle: ObjectHandle, write: Write): boolean {
    const recorded = write.changes
      .map((change) => this.#writtenKinds.ensureRecorded(change, handle.object.type))
      .every(Boolean);
    if (!recorded) this.#blocked.add(handle);
    return recorded;
  }

  #start(handle: ObjectHandle, queue: WriteQueue, view: ClusterView): void {
    const due = this.#assess(handle, queue);
    const informer = this.#informerOf(handle);
    if (!due) return;
    for (const parent of due.parents) if (this.#shared.engine.takeChanged(parent)) this.triage(parent);
    if (!informer) {
      queue.delete(handle);
    } else if (queue.waitsForAny(due.parents)) {
      queue.push(handle, due.parents, this.#shared.clock.now());
    } else {
      queue.take(handle);
      const cancel = this.#shared.clock.after(slowMs, () => {
        queue.overdue(handle);
        this.#shared.wake();
      });
      const sending = this.#send(handle, due.write, view, informer, queue.queuedAt(handle) ?? 0).finally(() => {
        cancel();
        this.#inFlight.delete(sending);
        queue.delete(handle);
        this.#retry(handle);
      });
      this.#inFlight.set(sending, view.name);
    }
  }

  async #send(
    handle: ObjectHandle,
    write: Write,
    { client, discovery }: ClusterView,
    informer: KindInformer,
    queuedAt: number,
  ): Promise<void> {
    const { engine, brake, store, metrics, log, clock } = this.#shared;
    const { object } = handle;
    const { resource, reads } = informer;
    const signal = this.#shared.leaderSignal();
    const repairing = this.reverts.wasChangedByOthers(handle);
    const tenant = write.tenant === undefined ? undefined : store.policy(write.tenant);
    if (write.tenant !== undefined && !tenant) return;
    this.#reactions.writing(handle, write);
    // The watch may bring the written object before the answer does.
    const before = { object, ownership: handle.ownership, templates: handle.templates };
    const approvals = write.changes.map((change) => brake.approvalOf(handle, change));
    try {
      const as = tenant && accountOf(tenant).user;
      const destination = { client, discovery, resource, full: reads.full, as, signal };
      const { written, overtaken } = await sendWrite(write, object, destination);
      metrics.wrote('written', (clock.now() - queuedAt) / 1000);
      log.debug(
        {
          object: describeObject(object),
          changes: write.changes.map(({ action, key }) => `${action} ${describeKey(key)}`),
        },
        'wrote',
      );
      const unapproved = write.changes.filter((_, index) => !approvals[index]);
      brake.wrote(before, unapproved, clock.now());
      this.#history.wrote({ handle, before, changes: write.changes, approvals, isNew: this.#new.has(handle) });
      if (!engine.has(handle)) return;
      this.reverts.wrote(handle, write, repairing);
      // Only what is missing from the write's own answer was undone by the API server, and not by another writer.
      const answer = overtaken ?? written;
      informer.accept(handle, answer, true);
      const undone = handle.object.resourceVersion === answer.metadata.resourceVersion && !tookEffect(handle, write);
      if (overtaken) informer.accept(handle, written, false);
      if (!undone) return;
      const pruned = await prunedField(write, handle.object, destination);
      if (engine.has(handle)) this.reverts.undone(handle, write, pruned);
    } catch (error) {
      if (signal.aborted || !engine.has(handle)) return;
      metrics.wrote(isOutdated(error) ? 'stale' : 'failed');
      const problem = this.#backoff.add(handle, write, error);
      if (problem) log.warn({ object: problem.object, reason: problem.reason, error: problem.message }, 'cannot write');
      if (!isStale(error) || handle.object.resourceVersion !== object.resourceVersion) return;
      // The watch is behind. Reading the object is quicker than waiting, and works if the watch has gone silent.
      const fresh = await client.get(resource, object, { metadataOnly: !reads.full, signal }).catch(() => undefined);
      if (fresh) informer.accept(handle, fresh, false);
    }
  }
}

function tidies(write: Write): boolean {
  return write.changes.length === 0 && write.edits.length > 0;
}

function tookEffect(handle: ObjectHandle, { edits }: Write): boolean {
  return edits.every(({ location, key, value }) => {
    const template = handle.object.templates.find((each) => each.location.join() === location.join());
    return (template ?? handle.object).metadata.values.get(key) === value;
  });
}
