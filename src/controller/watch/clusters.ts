import { localCluster } from '../../api/names.ts';
import { type ClusterFacts, type Configuration, isServed, type NamedKind } from '../../engine/index.ts';
import type { Client } from '../../kube/client.ts';
import { compareText } from '../../util/collections.ts';
import { ClusterView, type ViewOptions } from './cluster-view.ts';

export interface MemberState {
  readonly name: string;
  readonly state: 'Syncing' | 'Ready' | 'Unreachable' | 'Invalid';
  readonly message?: string | undefined;
}

const states = { syncing: 'Syncing', ready: 'Ready', unreachable: 'Unreachable' } as const;

/** Whether a cluster is known not to serve a kind. An API group that is not answering may still have it. */
export function lacksKind({ discovered, discovery }: ClusterView, named: NamedKind): boolean {
  const stale = named.group === undefined ? discovery.staleGroups.size > 0 : discovery.staleGroups.has(named.group);
  return discovered && !stale && !isServed(named, discovery.resources);
}

/** The hub and its members. */
export class Clusters {
  readonly hub: ClusterView;
  readonly #options: ViewOptions;
  /** For a member whose Secret is invalid, this holds the reason instead of a view. */
  readonly #members = new Map<string, ClusterView | string>();
  #complete = true;
  /** Set if Heirloom may not list the member Secrets. It then cannot have written to the members that they add. */
  membersForbidden = false;

  constructor(client: Client, options: ViewOptions) {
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
    this.#options.onChange();
  }

  /** What the clusters serve, and what cannot be listed. A syncing hub does not count, as nothing is written then. */
  facts(config: Configuration): ClusterFacts {
    const invalid = this.members.filter(({ state }) => state === 'Invalid').map(({ name }) => ({ cluster: name }));
    const answered = this.views.filter(({ discovered, state }) => discovered && state !== 'unreachable');
    const served = new Map(answered.map(({ name, discovery }) => [name, discovery.resources]));
    // A member that is not known yet may hold parents. A glob matches its own text, so it can serve as the name.
    const unknown = (this.#complete ? [] : config.enforced)
      .flatMap(({ joins }) => joins.flatMap(({ parent }) => parent?.cluster ?? []))
      .filter((cluster) => !this.view(cluster))
      .map((cluster) => ({ cluster }));
    const tenants = new Set(config.policies.flatMap(({ input }) => input.namespace ?? []));
    const awaiting = [...tenants].filter((namespace) => this.hub.awaitsList(namespace, true));
    const unlistable = this.views.flatMap((view) => view.unlistable(view !== this.hub));
    return { unlistable: [...unlistable, ...invalid, ...unknown], served, awaiting };
  }

  async close(): Promise<void> {
    await Promise.all(this.views.map((view) => view.stop()));
  }
}
