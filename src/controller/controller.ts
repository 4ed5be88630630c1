import { isDeepStrictEqual } from 'node:util';
import { mainShard } from '../api/shards.ts';
import { mayList } from '../cluster/access.ts';
import type { AdmissionHost } from '../cluster/admission-host.ts';
import type { Metrics } from '../cluster/metrics.ts';
import type { ReadyReason } from '../cluster/ready-reason.ts';
import { revisionOf } from '../cluster/resources.ts';
import {
  Brake,
  createEngine,
  type Engine,
  type Inputs,
  isDryRun,
  lacksParsers,
  loadParsers,
  type ObjectHandle,
  type Observed,
  type Policy,
  type Scope,
  type Settings,
} from '../engine/index.ts';
import type { Client } from '../kube/client.ts';
import type { WatchOptions } from '../kube/watch.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { objectId } from '../model/type.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/log.ts';
import { History } from './history/history.ts';
import { Approvals } from './policy/approvals.ts';
import { DisruptiveKinds } from './policy/disruptive-kinds.ts';
import { DryRunEvaluator } from './policy/dry-run.ts';
import { Shards } from './policy/shards.ts';
import { WrittenKinds } from './policy/written-kinds.ts';
import { Reporter } from './reporter.ts';
import type { Shared } from './shared.ts';
import type { ClusterView } from './watch/cluster-view.ts';
import { Clusters } from './watch/clusters.ts';
import type { Sink } from './watch/kind-informer.ts';
import { lingerMs } from './watch/kind-watch.ts';
import { PolicyStore } from './watch/policy-store.ts';
import { ShardLeases } from './watch/shard-leases.ts';
import { TableWatches } from './watch/tables.ts';
import { Tenants } from './watch/tenants.ts';
import { ReactionDetector } from './write/reactions.ts';
import { Writer } from './write/writer.ts';

export interface ControllerOptions {
  /** The hub's client. It is closed when the controller stops. */
  readonly client: Client;
  readonly settings: Partial<Settings>;
  /** Set to serve only the members of this shard, and only read the hub. */
  readonly shard?: string | undefined;
  /** Writes in flight, in each cluster. */
  readonly concurrency: number;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly watch?: Omit<WatchOptions, 'signal'>;
}

/** How long the controller plans or writes before it yields to health checks, the Lease and admission. */
const sliceMs = 2;
/** A member of a cycle costs up to 0.2 ms for each policy, and no real cycle comes near this size. */
export const mostInOneStep = 100;

function noWebhook(policy: Policy): ReadyReason | undefined {
  if (policy.state !== 'enforce' || !policy.rules.some((rule) => rule.spec.locked)) return undefined;
  return {
    reason: 'NeedsWebhook',
    message: 'Only admission can lock a key: run the controller with --webhook-address.',
  };
}

/**
 * Feeds the watches into the engine, and sends the patches that it plans. An event only updates state and wakes one
 * loop. That loop configures the engine, aligns the watches, plans the affected objects, writes, and reports.
 */
export class Controller implements AdmissionHost {
  readonly engine: Engine;
  readonly brake: Brake;
  readonly store: PolicyStore;
  readonly clusters: Clusters;
  readonly shards: Shards;
  readonly writtenKinds: WrittenKinds;
  readonly writer: Writer;
  admissionProblem: (policy: Policy) => ReadyReason | undefined = noWebhook;

  readonly #shared: Shared;
  readonly #approvals: Approvals;
  readonly #history: History;
  readonly #tenants: Tenants;
  readonly #disruptive: DisruptiveKinds;
  readonly #reactions: ReactionDetector;
  readonly #reporter: Reporter;
  readonly #stop = new AbortController();
  readonly #listeners: (() => void)[] = [];
  #dryRun: DryRunEvaluator | undefined;
  #dryRunPlanned = true;
  #cancelDryRunEnd: (() => void) | undefined;
  #leaderSignal = new AbortController();
  #isLeader: () => boolean = () => false;

  #scheduled = false;
  /** Set when policies, links, rights, kinds or clusters may have changed. */
  #outdated = true;
  #configured = '';
  /** The scope that the watches were last aligned with. */
  #scope: Scope | undefined;
  #wasReady = false;

  constructor(options: ControllerOptions) {
    const { client, clock, log, metrics, watch = {}, shard = mainShard } = options;
    const { signal } = this.#stop;
    this.#leaderSignal.abort();
    this.engine = createEngine({ ...options.settings, mostInOneStep });
    this.brake = new Brake(this.engine);
    this.store = new PolicyStore(client, log, shard, { ...watch, signal, onChange: this.wake });
    this.clusters = new Clusters(client, { sink: this.#sink(), clock, log, watch, onChange: this.wake }, shard);
    this.#shared = {
      engine: this.engine,
      brake: this.brake,
      store: this.store,
      tables: new TableWatches(client, clock, log, signal, this.wake),
      clusters: this.clusters,
      clock,
      log,
      metrics,
      leaderSignal: () => this.#leaderSignal.signal,
      servesWebhooks: () => this.admissionProblem !== noWebhook,
      wake: this.#schedule,
    };
    this.#approvals = new Approvals(this.#shared);
    this.#history = new History(this.#shared);
    this.#tenants = new Tenants({
      client,
      clock,
      log,
      signal,
      resources: () => this.clusters.hub.discovery.resources,
      onChange: this.wake,
    });
    const { namespace } = this.engine.config.settings;
    this.shards = new Shards(
      this.#shared,
      new ShardLeases({ client, namespace, clock, log, signal, onChange: this.wake }),
    );
    this.writtenKinds = new WrittenKinds({ ...this.#shared, wake: this.wake });
    this.#disruptive = new DisruptiveKinds({ ...this.#shared, wake: this.wake });
    this.#reactions = new ReactionDetector(this.engine, clock, this.#disruptive.learn);
    this.writer = new Writer(this.#shared, this.writtenKinds, this.#reactions, this.#history, options.concurrency);
    this.#reporter = new Reporter({
      shared: this.#shared,
      wake: this.wake,
      writer: this.writer,
      history: this.#history,
      writtenKinds: this.writtenKinds,
      shards: this.shards,
      tenants: this.#tenants,
      disruptive: this.#disruptive,
      admissionProblem: (policy) => this.admissionProblem(policy),
    });
  }

  get hub(): ClusterView {
    return this.clusters.hub;
  }

  wasRefused(object: Observed, policy: string): boolean {
    return this.writer.wasRefused(object, policy);
  }

  get ready(): boolean {
    return this.#wasReady;
  }

  get inSync(): boolean {
    return this.#configured !== '' && this.clusters.hub.state === 'ready';
  }

  get leading(): boolean {
    return !this.#leaderSignal.signal.aborted && this.#isLeader();
  }

  /** Starts writing. `isLeader` is checked before each write. Until this is called, the replica is a warm standby. */
  lead(isLeader: () => boolean = () => true): void {
    this.#isLeader = isLeader;
    if (this.#leaderSignal.signal.aborted) {
      this.#leaderSignal = new AbortController();
      this.writtenKinds.forget();
    }
    this.wake();
  }

  /** Stops writing at once, abandoning the writes in flight. */
  standBy(): void {
    this.#leaderSignal.abort();
  }

  onChange(listener: () => void): void {
    this.#listeners.push(listener);
  }

  readonly wake = (): void => {
    this.#outdated = true;
    this.#schedule();
  };

  /** Starts no more writes, and gives those in flight a few seconds to end. */
  async drain(): Promise<void> {
    this.#stop.abort();
    this.#reporter.follow(false);
    const cancel = this.#shared.clock.after(5000, () => this.standBy());
    await this.writer.drained();
    cancel();
    this.standBy();
  }

  /** Ends every watch and connection. */
  async close(): Promise<void> {
    await this.drain();
    await this.clusters.close();
  }

  /** A shard reads the hub's objects only as parents. It does not plan, count or write them. */
  readonly #isServed = ({ object }: ObjectHandle): boolean => this.clusters.serves(object.type.cluster);

  #sink(): Sink {
    const { engine } = this;
    return {
      find: ({ metadata }, type) => engine.get(objectId(type, metadata.namespace ?? '', metadata.name)),
      put: (raw, type, reads, ours) => {
        const object = engine.project(raw, type, reads);
        const known = engine.get(object.id);
        const before = known && { object: known.object, ownership: known.ownership, templates: known.templates };
        const handle = engine.upsert(object);
        this.#dryRun?.engine.upsert(handle.object);
        this.#schedule();
        if (!this.#isServed(handle)) return handle;
        if (before && before.object.uid !== object.uid) this.writer.forget(handle);
        else if (before && !ours && (before.ownership !== handle.ownership || before.templates !== handle.templates)) {
          this.writer.reverts.changedByOthers(handle, raw);
          this.#history.causes.edited(handle, before.ownership, raw, this.#shared.clock.now());
        }
        if (ours || this.clusters.view(type.cluster)?.informer(type, namespaceOf(object))?.state !== 'synced')
          return handle;
        if (before?.object.uid !== object.uid) this.writer.arrived(handle);
        if (this.leading) this.#reactions.seen(handle, before);
        return handle;
      },
      remove: (handle) => {
        engine.remove(handle);
        this.#reactions.gone(handle);
        this.#dryRun?.remove(handle.object.id);
        this.writer.forget(handle);
        this.#schedule();
      },
    };
  }

  readonly #schedule = (): void => {
    if (this.#scheduled || this.#stop.signal.aborted) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (!this.#stop.signal.aborted) this.#turn();
    });
  };

  #turn(): void {
    const { engine, clusters } = this;
    const { clock, log } = this.#shared;
    if (!this.store.synced || !clusters.hub.discovered) return;
    const inputs = this.#outdated ? this.store.policies.map(({ input }) => input) : [];
    if (lacksParsers(inputs)) return void loadParsers(inputs).then(this.wake);
    if (this.#outdated || this.#scope !== engine.scope) this.#realign();

    const within = (ms: number): (() => boolean) => {
      const deadline = clock.now() + ms;
      return () => clock.now() < deadline;
    };
    if (clusters.hub.state === 'syncing') {
      if (!this.#wasReady && !this.#evaluate(within(sliceMs), (handle) => this.writer.triageEarly(handle)))
        this.#schedule();
      return;
    }
    if (!this.#wasReady) this.writer.listed();
    const evaluated = this.#evaluate(within(sliceMs), (handle) => this.writer.triage(handle));
    if (evaluated && !this.#wasReady)
      log.info({ objects: engine.size, policies: engine.config.policies.length }, 'ready');
    this.#wasReady ||= evaluated;
    if (evaluated && this.leading) this.#approvals.review();

    // Writing starts while a large change is still being planned.
    const inTime = within(sliceMs);
    const settled = engine.state === 'planning' || engine.state === 'idle';
    const writable = clusters.views.filter(({ state }) => settled && state === 'ready');
    let writing = true;
    while (writing && inTime()) writing = this.leading && this.writer.dispatch(writable);
    this.#dryRunPlanned = this.#dryRun?.advance(inTime) ?? true;

    // A standby's queue empties as the leader's writes come in.
    if (this.leading ? !writing && !this.writer.sending : this.writer.queued === 0) engine.writesFinished();
    const planned = engine.state === 'idle';
    const lagging = engine.lagging || this.#dryRun?.engine.lagging;
    if (writing || !planned || !this.#dryRunPlanned || lagging) this.#schedule();
    if (planned && this.leading) this.#reporter.advance(this.#dryRun, this.#dryRunPlanned);
  }

  /** Plans affected objects while there is time. Returns whether none is left. */
  #evaluate(inTime: () => boolean, triage: (handle: ObjectHandle) => void): boolean {
    const { engine } = this;
    let planned = 0;
    for (const handle of engine.changed(inTime)) {
      if (this.#isServed(handle)) triage(handle);
      planned++;
    }
    if (planned > 0) this.#shared.metrics.evaluated(planned);
    return engine.state === 'idle';
  }

  #realign(): void {
    const { engine, clusters, store, writtenKinds } = this;
    const { policies, links } = store;
    this.#outdated = false;
    const { tables } = this.#shared;
    this.#tenants.follow(policies);
    tables.follow(policies);

    // A write adds to `status.kinds` only a kind that is already watched, so that is no reason to reconfigure.
    const revisions = [...policies, ...links].map(revisionOf).sort();
    const access = policies.map((policy) => policy.input.namespace && this.#tenants.accessOf(policy));
    this.#disruptive.prune();
    const learned = policies.map((policy) => this.#disruptive.of(policy).map(({ evidence }) => evidence));
    // A member that comes from another shard brings the kinds that were written there.
    const members = clusters.members.map(({ name }) => name);
    const configuration = JSON.stringify([revisions, access, learned, writtenKinds.version, tables.version, members]);
    // `lastFrom` changes after every edit of `from`, but matters only to a policy that lacks its source.
    const recorded = policies.some(({ id, input }) => {
      const policy = engine.config.policy(id);
      return policy?.lacksSource && !isDeepStrictEqual(policy.input.lastFrom, input.lastFrom);
    });
    if (configuration !== this.#configured || recorded) {
      this.#configured = configuration;
      this.#configure({
        links: links.map(({ input }) => input),
        policies: policies.map((policy) => ({
          ...tables.supply(policy),
          written: writtenKinds.kindsOf(policy),
          disruptive: this.#disruptive.of(policy),
          mayList: policy.input.namespace ? mayList(this.#tenants.accessOf(policy)) : undefined,
        })),
      });
    }

    this.#approvals.follow(this.leading);
    this.#history.follow(this.leading);
    this.#reporter.follow(this.leading);
    this.#scope = engine.scope;
    for (const view of clusters.views) view.align(engine.scope);
    clusters.servedElsewhere = this.shards.servedElsewhere;
    const facts = clusters.facts(engine.config);
    engine.setVisibility(facts);
    this.#dryRun?.engine.setVisibility(facts);
    this.writer.retryBlocked();
    if (this.leading) writtenKinds.advance();
    for (const listener of this.#listeners) listener();
  }

  #configure(inputs: Inputs): void {
    this.engine.configure(inputs);
    this.#cancelDryRunEnd?.();
    // It outlasts the last policy in DryRun, so that switching modes back and forth does not load every object again.
    if (inputs.policies.some(isDryRun)) this.#dryRun ??= new DryRunEvaluator(this.engine, this.#isServed);
    else
      this.#cancelDryRunEnd = this.#shared.clock.after(lingerMs, () => {
        this.#dryRun = undefined;
      });
    this.#dryRun?.configure(inputs);
  }
}
