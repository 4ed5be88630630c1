import { localCluster } from '../../api/names.ts';
import { mainShard } from '../../api/shards.ts';
import { type ClusterFacts, type Configuration, isServed, type NamedKind } from '../../engine/index.ts';
import type { Client } from '../../kube/client.ts';
import type { GroupKind } from '../../model/type.ts';
import { append, compareText } from '../../util/collections.ts';
import { ClusterView, type ViewOptions } from './cluster-view.ts';

export interface MemberState {
  readonly name: string;
  readonly state: 'Syncing' | 'Ready' | 'Unreachable' | 'Invalid';
  readonly message?: string | undefined;
}

const states = { syncing: 'Syncing', ready: 'Ready', unreachable: 'Unreachable' } as const;

/** Whether a cluster is known not to serve a kind. An API group that is not answering may still have it. */
function lacksKind({ discovered, discovery }: ClusterView, named: NamedKind): boolean {
  const stale = named.group === undefined ? discovery.staleGroups.size > 0 : discovery.staleGroups.has(named.group);
  return discovered && !stale && !isServed(named, discovery.resources);
}

/** The hub and its members. Every shard reads the hub, but connects only to its own members. */
export class Clusters {
  readonly hub: ClusterView;
  /** The shard that this process is. */
  readonly shard: string;
  /** The members that other processes serve, each with its shard. */
  readonly elsewhere = new Map<string, string>();
  /** The kinds that those members are known to have. */
  servedElsewhere: readonly (GroupKind & { readonly cluster: string })[] = [];
  readonly #options: ViewOptions;
  /** For a member whose Secret is invalid, this holds the reason instead of a view. */
  readonly #members = new Map<string, ClusterView | string>();
  #complete = true;
  /** Set if Heirloom may not list the member Secrets. It then cannot have written to the members that they add. */
  membersForbidden = false;

  constructor(client: Client, options: ViewOptions, shard: string) {
    this.shard = shard;
    this.#options = options;
    this.hub = new ClusterView(localCluster, client, options);
  }

  get views(): ClusterView[] {
    return [this.hub, ...[...this.#members.values()].filter((member) => member instanceof ClusterView)];
  }

  view(name: string): ClusterView | undefined {
    const member = name === localCluster ? this.hub : this.#members.get(name);
    return member instanceof ClusterView ? member : undefined;
  }

  /** Whether it falls to this process to write a cluster. One that is no member falls to the main process. */
  serves(cluster: string): boolean {
    return this.shard === mainShard ? !this.elsewhere.has(cluster) : this.#members.has(cluster);
  }

  /** Whether neither these clusters nor another shard's members serve a kind. */
  lack(views: readonly ClusterView[], named: NamedKind): boolean {
    return views.every((view) => lacksKind(view, named)) && !isServed(named, this.servedElsewhere);
  }

  /** The members that this process serves. */
  get members(): MemberState[] {
    return [...this.#members]
      .sort(([a], [b]) => compareText(a, b))
      .map(([name, member]) =>
        member instanceof ClusterView
          ? { name, state: states[member.state], message: member.failure || undefined }
          : { name, state: 'Invalid', message: member },
      );
  }

  /** False until all members are known. Meanwhile a policy that may have written to one keeps its finalizer. */
  get complete(): boolean {
    return this.#complete;
  }

  set complete(complete: boolean) {
    if (complete === this.#complete) return;
    this.#complete = complete;
    this.#options.onChange();
  }

  /** Adds or replaces a member. Pass its client, which is closed with the member, or the reason that it has none. */
  setMember(name: string, member: Client | string): void {
    const { log } = this.#options;
    if (typeof member === 'string') log.warn({ cluster: name, error: member }, 'member refused');
    else log.info({ cluster: name, server: member.connection.server }, 'member set');
    this.#forget(name);
    this.#members.set(name, typeof member === 'string' ? member : new ClusterView(name, member, this.#options));
  }

  /** Leaves a member to another shard. What came from there is held, as if it were out of reach. */
  setElsewhere(name: string, shard: string): void {
    if (this.elsewhere.get(name) !== shard) this.#options.log.info({ cluster: name, shard }, 'member of another shard');
    this.#forget(name);
    this.elsewhere.set(name, shard);
  }

  /** Forgets a member, and leaves whatever was written there. */
  removeMember(name: string): void {
    this.#options.log.info({ cluster: name }, 'member removed');
    this.#forget(name);
  }

  #forget(name: string): void {
    const view = this.view(name);
    view?.close();
    void view?.client.close();
    this.#members.delete(name);
    this.elsewhere.delete(name);
    this.#options.onChange();
  }

  /** What the clusters serve, and what cannot be listed. A syncing hub does not count, as nothing is written then. */
  facts(config: Configuration): ClusterFacts {
    const invalid = this.members.filter(({ state }) => state === 'Invalid').map(({ name }) => name);
    const unread = [...invalid, ...[...this.elsewhere.keys()].sort()].map((cluster) => ({ cluster }));
    const answered = this.views.filter(({ discovered, state }) => discovered && state !== 'unreachable');
    const reported = new Map<string, GroupKind[]>();
    for (const kind of this.servedElsewhere) append(reported, kind.cluster, kind);
    const served = new Map<string, readonly GroupKind[]>(reported);
    for (const { name, discovery } of answered) served.set(name, discovery.resources);
    // A member that is not known yet may hold parents. A glob matches its own text, so it can serve as the name.
    const unknown = (this.#complete ? [] : config.enforced)
      .flatMap(({ joins }) => joins.flatMap(({ parent }) => parent?.cluster ?? []))
      .filter((cluster) => !this.view(cluster))
      .map((cluster) => ({ cluster }));
    const tenants = new Set(config.policies.flatMap(({ input }) => input.namespace ?? []));
    const awaiting = [...tenants].filter((namespace) => this.hub.awaitsList(namespace, true));
    const unlistable = this.views.flatMap((view) => view.unlistable(view !== this.hub));
    return { unlistable: [...unlistable, ...unread, ...unknown], served, awaiting };
  }

  async close(): Promise<void> {
    await Promise.all(this.views.map((view) => view.stop()));
  }
}
