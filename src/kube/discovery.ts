import { Alarm, pause } from '../util/waiting.ts';
import type { Client } from './client.ts';
import { type DiscoveryDocument, readDiscovery } from './discovery-documents.ts';
import { ApiError, asError, hasStatus } from './errors.ts';
import { qualifiedName, type Resource, type ResourceAddress } from './objects.ts';
import { resolveResource } from './resolve.ts';
import { listAndWatch } from './watch.ts';

export type { Resource } from './objects.ts';

export interface Discovered {
  /** One for each group and kind, at the best version that serves it. An unchanged one stays the same object. */
  readonly resources: readonly Resource[];
  /** Groups with a version whose server is not answering. Their kinds are unknown, not absent. */
  readonly staleGroups: ReadonlySet<string>;
  readonly changed: boolean;
}

export interface FollowOptions {
  /** Default 30 s. */
  readonly pollMs?: number;
  /** A refresh failed. What was known stays, and it is tried again. */
  readonly onError?: (error: Error) => void;
}

const customResourceDefinitions: ResourceAddress = {
  group: 'apiextensions.k8s.io',
  version: 'v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
  namespaced: false,
};

const apiServices: ResourceAddress = {
  group: 'apiregistration.k8s.io',
  version: 'v1',
  kind: 'APIService',
  plural: 'apiservices',
  namespaced: false,
};

/** Kubernetes' own groups, which convert between versions without loss. Other `k8s.io` groups are CRDs. */
const builtInGroup =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|(flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io)$/;

/** Discovery lags behind a CRD or an APIService, so each change is followed by refreshes at these intervals. */
const settleMs = [100, 400, 1500, 5000];

/** What the cluster serves. Empty until the first `refresh`. */
export class Discovery {
  readonly #client: Client;
  #documents: readonly DiscoveryDocument[] = [];
  /** By `kind.group`: each version that serves the kind, best first. */
  #kinds = new Map<string, Resource[]>();
  #resources: readonly Resource[] = [];
  #staleGroups: ReadonlySet<string> = new Set();
  #fingerprint = '';
  #changes = 0;
  #lastRefresh: Promise<unknown> = Promise.resolve();
  /** By CRD name. */
  readonly #storageVersions = new Map<string, Promise<string | undefined>>();

  constructor(client: Client) {
    this.#client = client;
  }

  get resources(): readonly Resource[] {
    return this.#resources;
  }

  get staleGroups(): ReadonlySet<string> {
    return this.#staleGroups;
  }

  /** Refreshes run in turn, so an older answer never replaces a newer one. A failure keeps what was known. */
  refresh(signal?: AbortSignal): Promise<Discovered> {
    const refresh = this.#lastRefresh.then(() => this.#read(signal));
    this.#lastRefresh = refresh.catch(() => {});
    return refresh;
  }

  find(group: string, kind: string): Resource | undefined {
    return this.#kinds.get(kindKey({ group, kind }))?.[0];
  }

  /** `deploy`, `deployments.apps` or `Deployment`. Throws, with a suggestion, if there is no such type. */
  resolve(name: string): Resource {
    return resolveResource([...this.#kinds.values()].flat(), this.#staleGroups, name);
  }

  /**
   * The version to write through: a patch through any other version of a custom resource can erase the fields that
   * only the storage version has. A kind served in one version leaves no choice, so its CRD is not read.
   */
  async storageResource(resource: Resource): Promise<Resource> {
    const served = this.#kinds.get(kindKey(resource));
    if (builtInGroup.test(resource.group)) return resource;
    if (served?.length === 1 && !this.#staleGroups.has(resource.group)) return served[0] ?? resource;
    const name = qualifiedName(resource);
    let pending = this.#storageVersions.get(name);
    if (!pending) {
      pending = this.#readStorageVersion(name);
      this.#storageVersions.set(name, pending);
      pending.catch(() => this.#storageVersions.delete(name));
    }
    const version = await pending;
    if (!version || version === resource.version) return resource;
    return served?.find((candidate) => candidate.version === version) ?? { ...resource, version };
  }

  /**
   * Calls `onChange` whenever kinds have come, gone or changed since this call, until the signal aborts. Watches of
   * CRDs and APIServices make it prompt; the poll is enough where they are forbidden.
   */
  async follow(onChange: (found: Discovered) => void, signal: AbortSignal, options: FollowOptions = {}): Promise<void> {
    const alarm = new Alarm();
    const touched = (name?: string) => {
      if (name) this.#storageVersions.delete(name);
      else this.#storageVersions.clear();
      alarm.ring();
    };
    const watches = [customResourceDefinitions, apiServices].map((resource) =>
      listAndWatch(
        this.#client,
        resource,
        { metadataOnly: true, signal },
        {
          listStarted() {},
          upsert: (object) => touched(object.metadata.name),
          remove: (object) => touched(object.metadata.name),
          listed: () => touched(),
          failed() {},
        },
      ),
    );

    const stopped = () => signal.aborted || this.#client.closed.aborted;
    let reported = this.#changes;
    let step = 0;
    while (!stopped()) {
      const polling = step >= settleMs.length;
      const delayMs = Math.min(settleMs[step++] ?? Number.POSITIVE_INFINITY, options.pollMs ?? 30_000);
      if (await alarm.sleep(delayMs, signal, this.#client.closed)) {
        step = 0;
        // A chart installs its CRDs in a burst.
        await pause(50, signal);
      }
      // Without the watch, nothing else tells us that a CRD has changed its storage version.
      if (polling) this.#storageVersions.clear();
      try {
        await this.refresh(signal);
      } catch (error) {
        if (!stopped()) options.onError?.(asError(error));
        step = Math.min(step, settleMs.length - 1);
      }
      // Compare counts, not contents: another caller's refresh may have seen a change that has since been undone.
      if (stopped() || reported === this.#changes) continue;
      reported = this.#changes;
      onChange({ resources: this.#resources, staleGroups: this.#staleGroups, changed: true });
    }
    await Promise.all(watches.map((watch) => watch.done));
  }

  async #read(signal: AbortSignal | undefined): Promise<Discovered> {
    const before = this.#fingerprint;
    const previous = this.#documents;
    const paths = ['/api', '/apis'] as const;
    this.#documents = await Promise.all(paths.map((path, i) => readDiscovery(this.#client, path, previous[i], signal)));
    if (this.#documents.some((document, i) => document !== previous[i])) this.#index();
    return { resources: this.#resources, staleGroups: this.#staleGroups, changed: before !== this.#fingerprint };
  }

  #index(): void {
    const kinds = new Map<string, Resource[]>();
    const staleGroups = new Set<string>();
    for (const { group, resources } of this.#documents.flatMap((document) => document.versions)) {
      if (!resources) staleGroups.add(group);
      for (const resource of resources ?? []) {
        // These are the core group's Events over again.
        if (group === 'events.k8s.io' && resource.kind === 'Event') continue;
        const key = kindKey(resource);
        const known = this.#kinds.get(key)?.find((old) => JSON.stringify(old) === JSON.stringify(resource));
        kinds.set(key, [...(kinds.get(key) ?? []), known ?? resource]);
      }
    }
    const described = [...kinds.values()].map((versions) => JSON.stringify(versions));
    const fingerprint = [...described, ...staleGroups].sort().join('\n');
    if (fingerprint === this.#fingerprint) return;
    this.#fingerprint = fingerprint;
    this.#changes++;
    this.#kinds = kinds;
    this.#resources = [...kinds.values()].flatMap((versions) => versions.slice(0, 1));
    this.#staleGroups = staleGroups;
    this.#storageVersions.clear();
  }

  /** Undefined if the kind has no CRD, or its storage version is not served. */
  async #readStorageVersion(name: string): Promise<string | undefined> {
    try {
      const { spec } = await this.#client.get(customResourceDefinitions, { name });
      const { versions } = spec as { versions: { name: string; served: boolean; storage: boolean }[] };
      return versions.find((version) => version.storage && version.served)?.name;
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      if (!hasStatus(error, 403)) throw error;
      const message =
        `${name} is served in several versions, and writing through the wrong one can erase fields; ` +
        'grant "get" on customresourcedefinitions.apiextensions.k8s.io, so that the storage version can be read';
      throw new ApiError(403, { reason: 'Forbidden', message });
    }
  }
}

function kindKey({ group, kind }: { group: string; kind: string }): string {
  return `${kind}.${group}`;
}
