import { localCluster, parentLabel } from '../api/names.ts';
import type { Client, KubeObject, ResourceAddress } from '../kube/client.ts';
import { namespaces } from '../kube/core.ts';
import { Discovery } from '../kube/discovery.ts';
import { ApiError, unlessStatus } from '../kube/errors.ts';
import { type MayList, reviewRules } from '../kube/rules-review.ts';
import { inParallel } from '../util/parallel.ts';

/** With more namespaces than this, asking what may be listed in each is cheaper than trying every kind. */
const mostNamespacesUnreviewed = 10;
const deepestTree = 100;

export interface ReadOptions<T> {
  readonly metadataOnly?: boolean | undefined;
  /** For a namespaced kind: the only namespace to read. */
  readonly namespace?: string | undefined;
  /** Called for each object as its page arrives, so that only what it returns is kept. */
  readonly keep: (object: KubeObject) => T;
}

export interface Listing<T> {
  readonly items: T[];
  /** Set if the kind could not be listed in full. */
  readonly refusal?: ApiError | undefined;
  /** After a refusal: the namespaces in which it could be listed. */
  readonly seenIn?: readonly string[] | undefined;
}

/** One cluster, read as far as the user's rights go. */
export class Cluster {
  readonly name: string;
  readonly client: Client;
  readonly discovery: Discovery;
  readonly #home: string;
  readonly #signal: AbortSignal | undefined;
  readonly #rules = new Map<string, Promise<MayList | undefined>>();
  #namespaceNames: Promise<readonly string[]> | undefined;

  /** `home` is where to look if the user may not list namespaces; by default, the context's namespace. */
  constructor(name: string, client: Client, home: string | undefined, signal: AbortSignal | undefined) {
    this.name = name;
    this.client = client;
    this.discovery = new Discovery(client);
    this.#home = home ?? client.connection.namespace;
    this.#signal = signal;
  }

  get isHub(): boolean {
    return this.name === localCluster;
  }

  /** Lists a kind, or as much of it as the user may. Throws if the cluster cannot be reached or rejects the user. */
  async read<T>(resource: ResourceAddress, options: ReadOptions<T>): Promise<Listing<T>> {
    const namespace = resource.namespaced ? options.namespace : undefined;
    const whole = await this.#list(resource, { ...options, namespace });
    if (whole.refusal?.status !== 403 || namespace) return whole;
    if (resource.group === '' && resource.kind === namespaces.kind)
      return { ...whole, items: (await this.#homeAndAbove()).map(options.keep) };
    if (!resource.namespaced) return whole;

    const names = await this.#knownNamespaces();
    const parts = new Map<string, T[]>();
    await inParallel(names, 4, async (name) => {
      if (names.length > mostNamespacesUnreviewed && !(await this.#mayList(resource, name))) return;
      const { items, refusal } = await this.#list(resource, { ...options, namespace: name });
      if (!refusal) parts.set(name, items);
    });
    return { items: [...parts.values()].flat(), refusal: whole.refusal, seenIn: [...parts.keys()].sort() };
  }

  async #list<T>(resource: ResourceAddress, { keep, ...options }: ReadOptions<T>): Promise<Listing<T>> {
    for (let attempt = 1; ; attempt++) {
      const items: T[] = [];
      try {
        for await (const page of this.client.list(resource, { ...options, signal: this.#signal }))
          for (const object of page.items) items.push(keep(object));
        return { items };
      } catch (error) {
        if (!(error instanceof ApiError) || error.status === 401) throw error;
        // A 410 means that the list's resourceVersion expired between pages, so the list starts again.
        if (error.status !== 410 || attempt === 3) return { items: [], refusal: error };
      }
    }
  }

  #knownNamespaces(): Promise<readonly string[]> {
    this.#namespaceNames ??= this.read(namespaces, { metadataOnly: true, keep: ({ metadata }) => metadata.name }).then(
      ({ items, refusal }) => (refusal ? [...new Set([this.#home, ...items])] : items),
    );
    return this.#namespaceNames;
  }

  /** A user who may not list namespaces can often get their own, and perhaps its parents. */
  async #homeAndAbove(): Promise<KubeObject[]> {
    const found = new Map<string, KubeObject>();
    let name: string | undefined = this.#home;
    while (name && !found.has(name) && found.size < deepestTree) {
      const reading = this.client.get(namespaces, { name }, { signal: this.#signal });
      const namespace: KubeObject | undefined = await reading.catch(unlessStatus(403, 404));
      if (namespace) found.set(name, namespace);
      name = namespace?.metadata.labels?.[parentLabel];
    }
    return [...found.values()];
  }

  /** True also if the API server cannot tell. */
  async #mayList(resource: ResourceAddress, namespace: string): Promise<boolean> {
    const unlessAnswered = (error: unknown) => (error instanceof ApiError ? undefined : Promise.reject(error));
    const review =
      this.#rules.get(namespace) ?? reviewRules(this.client, namespace, this.#signal).catch(unlessAnswered);
    this.#rules.set(namespace, review);
    return (await review)?.(resource) ?? true;
  }
}
