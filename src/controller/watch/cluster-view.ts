import { type ServedKind, servedKinds } from '../../cluster/served.ts';
import type { Scope } from '../../engine/index.ts';
import type { Client } from '../../kube/client.ts';
import { Discovery } from '../../kube/discovery.ts';
import { describeType, type ObjectType, type TypePattern } from '../../model/type.ts';
import type { Logger } from '../../util/log.ts';
import { messageOf } from '../../util/message.ts';
import { backOff } from '../../util/retry.ts';
import type { InformerOptions, KindInformer } from './kind-informer.ts';
import { KindWatch } from './kind-watch.ts';

export interface ViewOptions extends Pick<InformerOptions, 'sink' | 'clock' | 'watch' | 'onChange'> {
  readonly log: Logger;
}

/** A cluster that is silent for this long counts as unreachable, so that policies can become Ready without it. */
const patienceMs = 10_000;

/** One cluster's discovery, and an informer for each kind that the engine needs. */
export class ClusterView {
  readonly name: string;
  readonly client: Client;
  readonly discovery: Discovery;
  readonly #options: ViewOptions;
  readonly #kinds = new Map<string, KindWatch>();
  #informers: readonly KindInformer[] = [];
  /** Those that only tenants were waiting for when the informers were last aligned. */
  #awaited: readonly KindInformer[] = [];
  readonly #stop = new AbortController();
  #discovered = false;
  #checking = false;
  /** Why the cluster as a whole cannot be reached; empty if it can, or has not been tried yet. */
  #failure = '';

  constructor(name: string, client: Client, options: ViewOptions) {
    this.name = name;
    this.client = client;
    this.discovery = new Discovery(client);
    this.#options = options;
    this.#check();
  }

  get informers(): readonly KindInformer[] {
    return this.#informers;
  }

  /** The informers whose objects a policy can cover. `namespace` is that of a MetadataPolicy. */
  informersFor(namespace: string | undefined): KindInformer[] {
    return this.#informers.filter((each) => !namespace || (each.namespace ?? namespace) === namespace);
  }

  /** Whether the policies of a namespace lack a list that only tenants wait for. With `orFailed`, a failed one counts. */
  awaitsList(namespace: string, orFailed = false): boolean {
    return this.#awaited.some(
      (each) => (each.namespace ?? namespace) === namespace && (orFailed || each.state !== 'failed'),
    );
  }

  /** The state is `syncing` until every list that cluster policies need has ended or failed. Nothing may be written here before that. */
  get state(): 'syncing' | 'ready' | 'unreachable' {
    if (!this.#discovered) return this.#failure ? 'unreachable' : 'syncing';
    let failed = 0;
    for (const informer of this.#informers) {
      if (informer.state === 'syncing' && informer.blocking) return 'syncing';
      if (informer.state === 'failed') failed++;
    }
    return this.#failure && failed === this.#informers.length ? 'unreachable' : 'ready';
  }

  get failure(): string {
    return this.state === 'unreachable' ? this.#failure : '';
  }

  get discovered(): boolean {
    return this.#discovered;
  }

  informer(type: ObjectType, namespace = ''): KindInformer | undefined {
    return this.#kinds.get(type.id)?.informer(namespace);
  }

  types(): ServedKind[] {
    return servedKinds(this.name, this.discovery);
  }

  /** The kinds and groups that cannot be listed. With `whileSyncing`, also those that have not been yet. */
  unlistable(whileSyncing: boolean): TypePattern[] {
    const cluster = this.name;
    if (!this.#discovered || this.state === 'unreachable' || (whileSyncing && this.state === 'syncing'))
      return [{ cluster }];
    return [
      ...[...this.discovery.staleGroups].sort().map((group) => ({ cluster, group })),
      ...this.informers
        .filter(({ state, namespace }) => state === 'failed' && !namespace)
        .map(({ type: { group, kind } }) => ({ cluster, group, kind })),
    ];
  }

  /** Starts, replaces and stops informers, so that they match the scope. */
  align(scope: Scope): void {
    const served = this.types();
    const watches = scope.watches(served.map(({ type }) => type));
    const unneeded = new Map(this.#kinds);
    const onChange = (informer: KindInformer): void => this.#informerChanged(informer);
    const options = { ...this.#options, client: this.client, onChange, wake: this.#options.onChange };
    for (const { type, resource } of served) {
      const watch = watches.get(type);
      const kind = this.#kinds.get(type.id) ?? (watch && new KindWatch({ ...options, type }));
      if (!kind?.align(resource, watch)) continue;
      this.#kinds.set(type.id, kind);
      unneeded.delete(type.id);
    }
    for (const [id, kind] of unneeded) {
      kind.close();
      this.#kinds.delete(id);
    }
    this.#informers = [...this.#kinds.values()].flatMap(({ informers }) => informers);
    this.#awaited = this.#informers.filter(({ state, blocking, namespace }) =>
      state === 'syncing' ? !blocking : state === 'failed' && namespace,
    );
  }

  /** Ends every watch and request when the process exits. The objects stay in the engine. */
  async stop(): Promise<void> {
    this.#stop.abort();
    await this.client.close();
  }

  /** Takes the cluster's objects out of the engine. */
  close(): void {
    this.#stop.abort();
    for (const kind of this.#kinds.values()) kind.close();
    this.#kinds.clear();
    this.#informers = [];
  }

  #informerChanged(informer: KindInformer): void {
    const { log, onChange } = this.#options;
    if (informer.state === 'failed') {
      if (!this.#failure) log.warn({ kind: describeType(informer.type), error: informer.failure }, 'cannot list');
      // Discovery shows whether the whole cluster is down, or only this kind is gone or forbidden.
      this.#check();
    } else {
      log.debug({ kind: describeType(informer.type), objects: informer.size }, 'listed');
      this.#setFailure('');
    }
    onChange();
  }

  #setFailure(failure: string): void {
    if (failure === this.#failure || this.#stop.signal.aborted) return;
    this.#failure = failure;
    const { log, onChange } = this.#options;
    if (failure) log.warn({ cluster: this.name, error: failure }, 'cannot reach the cluster');
    else log.info({ cluster: this.name }, 'the cluster is in reach again');
    onChange();
  }

  /** Retries discovery until the cluster answers. Only one such loop runs, however many informers fail. */
  #check(): void {
    if (this.#checking) return;
    this.#checking = true;
    void this.#discover(1);
  }

  async #discover(attempt: number): Promise<void> {
    const { signal } = this.#stop;
    const { clock, onChange } = this.#options;
    const cancel = clock.after(patienceMs, () =>
      this.#setFailure(this.#failure || `${this.client.connection.server} has not answered yet`),
    );
    try {
      await this.discovery.refresh(signal);
    } catch (error) {
      this.#setFailure(messageOf(error));
      if (!signal.aborted) clock.after(backOff(attempt, 250, 5000), () => void this.#discover(attempt + 1));
      return;
    } finally {
      cancel();
    }
    this.#checking = false;
    if (!this.#discovered) void this.discovery.follow(onChange, signal, { onError: () => this.#check() });
    this.#discovered = true;
    // After an outage, the informers list again at once instead of waiting for their back-off.
    const failed = this.#failure ? this.informers.filter(({ state }) => state === 'failed') : [];
    await Promise.allSettled(failed.map((informer) => informer.relist()));
    if (!this.#checking) this.#setFailure('');
    onChange();
  }
}
