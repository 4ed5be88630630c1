import type { StatusProblem } from '../../api/status.ts';
import { accountOf, revisionOf } from '../../cluster/resources.ts';
import { isStale, sendWrite } from '../../cluster/send.ts';
import type { Node } from '../../engine/links/graph.ts';
import type { Observed } from '../../engine/objects/observed.ts';
import type { Plan } from '../../engine/plan/plan.ts';
import type { Write } from '../../engine/plan/write.ts';
import { hasStatus } from '../../kube/errors.ts';
import { describeKey } from '../../model/key.ts';
import { describeObject } from '../../model/type.ts';
import { StatusCounts } from '../policy/status-counts.ts';
import type { WrittenKinds } from '../policy/written-kinds.ts';
import type { Shared } from '../shared.ts';
import type { ClusterView } from '../watch/cluster-view.ts';
import type { KindInformer } from '../watch/kind-informer.ts';
import type { ReactionDetector } from './reactions.ts';
import { RevertTracker } from './revert-tracker.ts';
import { WriteBackoff } from './write-backoff.ts';
import { WriteQueue } from './write-queue.ts';

/** A missing parent is usually a moment behind on another watch. Waiting this long for it saves a second write. */
const graceMs = 500;

/** Plans affected objects, and writes those that need it. Each cluster has its own queue and its own writes in flight. */
export class Writer {
  readonly counts = new StatusCounts();
  readonly reverts: RevertTracker;
  readonly #shared: Shared;
  readonly #writtenKinds: WrittenKinds;
  readonly #reactions: ReactionDetector;
  readonly #concurrency: number;
  readonly #backoff: WriteBackoff;
  readonly #queues = new Map<string, WriteQueue>();
  /** Objects with a missing parent: true while they wait for it, false once they have. */
  readonly #grace = new Map<Node, boolean>();
  /** Objects whose policy has not recorded their kind yet. */
  readonly #unrecorded = new Set<Node>();
  readonly #tooEarly = new Set<Node>();
  /** Each with its cluster. */
  readonly #inFlight = new Map<Promise<void>, string>();

  constructor(shared: Shared, writtenKinds: WrittenKinds, reactions: ReactionDetector, concurrency: number) {
    const { clock, store } = shared;
    this.#shared = shared;
    this.#writtenKinds = writtenKinds;
    this.#reactions = reactions;
    this.#concurrency = concurrency;
    this.#backoff = new WriteBackoff(clock, this.#retry);
    this.reverts = new RevertTracker({
      clock,
      retry: this.#retry,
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

  /** Plans an affected object, counts it, and queues it if it needs a write. */
  triage(node: Node): void {
    const queue = this.#queueOf(node);
    // It is planned again when its write has ended.
    if (queue.isTaken(node)) return;
    const due = this.#assess(node, queue);
    if (due) queue.push(node, due.parents, this.#shared.clock.now());
  }

  /**
   * Makes use of the wait for the first lists. An object that needs nothing is counted, and is planned again if
   * something that bears on it is still to come. Nothing is concluded about any other until `listed`.
   */
  triageEarly(node: Node): void {
    const { engine } = this.#shared;
    const plan = engine.plan(node);
    this.#writtenKinds.noteCopies(node);
    const atRest = plan.writes.length + plan.problems.length === 0 && !this.reverts.isDisturbed(node);
    if (atRest) this.counts.record(plan, engine.config, { pending: [], failed: [] });
    else this.#tooEarly.add(node);
  }

  /** Every kind is in view. */
  listed(): void {
    this.#revisit(this.#tooEarly);
  }

  /** Starts one write in each cluster that has room for one. Returns whether there was anything to do. */
  dispatch(views: readonly ClusterView[]): boolean {
    let worked = false;
    for (const view of views) {
      const queue = this.#queues.get(view.name);
      const node = queue && queue.inFlight < this.#concurrency ? queue.shift() : undefined;
      if (!queue || !node) continue;
      worked = true;
      this.#start(node, queue, view);
    }
    return worked;
  }

  /** Whether Heirloom has been refused a write to an object. A standby knows that only from the policy's status. */
  wasRefused(object: Observed, policy: string): boolean {
    const { engine, store } = this.#shared;
    const node = engine.get(object.id);
    const reported = ({ reason, object: name }: StatusProblem): boolean =>
      reason === 'WriteRefused' && name === describeObject(object);
    return (node && this.#backoff.isRefused(node)) || (store.policy(policy)?.status.problems?.some(reported) ?? false);
  }

  /** Some policy's record has changed. */
  writtenKindsChanged(): void {
    this.#revisit(this.#unrecorded);
  }

  forget(node: Node): void {
    const queue = this.#queueOf(node);
    if (!queue.isTaken(node)) queue.delete(node);
    this.counts.forget(node);
    this.reverts.forget(node);
    this.#backoff.clear(node);
    this.#grace.delete(node);
    this.#unrecorded.delete(node);
  }

  readonly #retry = (node: Node): void => {
    this.#shared.engine.revisit(node);
    this.#shared.wake();
  };

  #revisit(nodes: Set<Node>): void {
    for (const node of nodes) this.#shared.engine.revisit(node);
    nodes.clear();
  }

  #queueOf({ object: { type } }: Node): WriteQueue {
    const queue = this.#queues.get(type.cluster) ?? new WriteQueue();
    this.#queues.set(type.cluster, queue);
    return queue;
  }

  #informerOf({ object: { type } }: Node): KindInformer | undefined {
    return this.#shared.clusters.view(type.cluster)?.informer(type);
  }

  /** Plans an object. Returns the write that may be sent now; if there is none, the object loses its turn. */
  #assess(node: Node, queue: WriteQueue): { write: Write; parents: readonly Node[] } | undefined {
    const { engine, clock } = this.#shared;
    const plan = engine.plan(node, { contested: this.reverts.contested(node) });
    if (plan.writes.length === 0) {
      this.#backoff.clear(node);
      if (plan.withheld.length === 0) this.reverts.atPeace(node);
    }
    this.#writtenKinds.noteCopies(node);
    if (!plan.waiting) this.#grace.delete(node);

    // What is last known of a kind that is out of sight is not acted on; nor is a ledger tidied during a contest.
    const writes = plan.writes.filter(
      (write) => this.#informerOf(node)?.state !== 'failed' && !(tidies(write) && this.reverts.isPaused(node)),
    );
    const failed = writes.flatMap((write) => {
      const problem = this.#backoff.problem(node, write);
      return problem ? [{ write, problem }] : [];
    });
    const pending = writes.filter((write) => !failed.some((each) => each.write === write));
    this.counts.record(plan, engine.config, { pending, failed });

    const write = writes.find((each) => !this.#backoff.isPaused(node, each));
    if (!write) queue.delete(node);
    else if (this.#waitsForParent(plan) || !this.#isRecorded(node, write)) queue.hold(node, clock.now());
    else return { write, parents: engine.parentsOf(plan) };
    return undefined;
  }

  #waitsForParent({ waiting, decision: { node } }: Plan): boolean {
    if (!waiting) return false;
    if (!this.#grace.has(node)) {
      this.#grace.set(node, true);
      this.#shared.clock.after(graceMs, () => {
        if (this.#grace.has(node)) this.#grace.set(node, false);
        this.#retry(node);
      });
    }
    return this.#grace.get(node) === true;
  }

  #isRecorded(node: Node, write: Write): boolean {
    const recorded = write.changes
      .map((change) => this.#writtenKinds.ensureRecorded(change, node.object.type))
      .every(Boolean);
    if (!recorded) this.#unrecorded.add(node);
    return recorded;
  }

  #start(node: Node, queue: WriteQueue, view: ClusterView): void {
    const due = this.#assess(node, queue);
    const informer = this.#informerOf(node);
    if (!due) return;
    for (const parent of due.parents) if (this.#shared.engine.takeIfAffected(parent)) this.triage(parent);
    if (!informer) {
      queue.delete(node);
    } else if (queue.waitsForAny(due.parents)) {
      queue.push(node, due.parents, this.#shared.clock.now());
    } else {
      queue.take(node);
      const sending = this.#send(node, due.write, view, informer, queue.queuedAt(node) ?? 0).finally(() => {
        this.#inFlight.delete(sending);
        queue.delete(node);
        this.#retry(node);
      });
      this.#inFlight.set(sending, view.name);
    }
  }

  async #send(
    node: Node,
    write: Write,
    { client, discovery }: ClusterView,
    informer: KindInformer,
    queuedAt: number,
  ): Promise<void> {
    const { engine, store, metrics, log, clock } = this.#shared;
    const { object } = node;
    const { resource, reads } = informer;
    const signal = this.#shared.leaderSignal();
    const repairing = this.reverts.isDisturbed(node);
    const tenant = write.tenant === undefined ? undefined : store.policy(write.tenant);
    if (write.tenant !== undefined && !tenant) return;
    this.#reactions.writing(node, write);
    try {
      const as = tenant && accountOf(tenant).user;
      const written = await sendWrite(write, object, { client, discovery, resource, full: reads.full, as, signal });
      metrics.wrote('written', (clock.now() - queuedAt) / 1000);
      log.debug(
        {
          object: describeObject(object),
          changes: write.changes.map(({ action, key }) => `${action} ${describeKey(key)}`),
        },
        'wrote',
      );
      if (!engine.has(node)) return;
      this.reverts.wrote(node, write, repairing);
      informer.accept(node, written, true);
      if (node.object.resourceVersion === written.metadata.resourceVersion && !tookEffect(node, write))
        this.reverts.undone(node);
    } catch (error) {
      if (signal.aborted || !engine.has(node)) return;
      metrics.wrote(isStale(error) || hasStatus(error, 404) ? 'stale' : 'failed');
      const problem = this.#backoff.add(node, write, error);
      if (problem) log.warn({ object: problem.object, reason: problem.reason, error: problem.message }, 'cannot write');
      if (!isStale(error) || node.object.resourceVersion !== object.resourceVersion) return;
      // The watch is behind. Reading the object is quicker than waiting, and works if the watch has gone silent.
      const fresh = await client.get(resource, object, { metadataOnly: !reads.full, signal }).catch(() => undefined);
      if (fresh) informer.accept(node, fresh, false);
    }
  }
}

function tidies(write: Write): boolean {
  return write.changes.length === 0 && write.edits.length > 0;
}

function tookEffect(node: Node, { edits }: Write): boolean {
  return edits.every(({ location, key, value }) => {
    const template = node.object.templates.find((each) => each.location.join() === location.join());
    return (template ?? node.object).metadata.values.get(key) === value;
  });
}
