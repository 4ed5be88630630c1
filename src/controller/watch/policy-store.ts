import { fieldManager } from '../../api/names.ts';
import {
  clusterPolicies,
  type Installed,
  type InstalledLink,
  type InstalledPolicy,
  metadataLinks,
  namespacedPolicies,
  readResource,
} from '../../cluster/resources.ts';
import type { Client } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import type { KubeObject, ResourceAddress } from '../../kube/objects.ts';
import { isOlder } from '../../kube/versions.ts';
import { listAndWatch, type WatchOptions } from '../../kube/watch.ts';
import { type Logger, messageOf } from '../../util/log.ts';

function keyOf({ kind, metadata }: KubeObject): string {
  return `${kind}/${metadata.namespace ?? ''}/${metadata.name}`;
}

/** The installed policies and links. While they are out of sight, those last seen stay in force. */
export class PolicyStore {
  readonly #client: Client;
  readonly #log: Logger;
  readonly #onChange: () => void;
  readonly #items = new Map<string, Installed>();
  /** The versions that our own patches returned, until the watch has caught up with them. */
  readonly #ahead = new Map<string, string>();
  readonly #awaited = new Set([clusterPolicies, namespacedPolicies, metadataLinks]);

  constructor(client: Client, log: Logger, onChange: () => void) {
    this.#client = client;
    this.#log = log;
    this.#onChange = onChange;
  }

  get synced(): boolean {
    return this.#awaited.size === 0;
  }

  get policies(): InstalledPolicy[] {
    return [...this.#items.values()].filter((item) => item.kind === 'policy');
  }

  get links(): InstalledLink[] {
    return [...this.#items.values()].filter((item) => item.kind === 'link');
  }

  policy(id: string): InstalledPolicy | undefined {
    const key = id.includes('/') ? `${namespacedPolicies.kind}/${id}` : `${clusterPolicies.kind}//${id}`;
    return this.#items.get(key) as InstalledPolicy | undefined;
  }

  watch(options: WatchOptions): void {
    for (const resource of this.#awaited) this.#watch(resource, options);
  }

  /** Patches a policy or link, or its status. If `conditional`, only as it was last seen. */
  async patch(
    item: Installed,
    patch: { metadata?: object; status?: object },
    conditional: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { uid, resourceVersion } = item.object.metadata;
    const metadata = { ...patch.metadata, uid, resourceVersion: conditional ? resourceVersion : undefined };
    const options = { fieldManager, subresource: patch.status && 'status', signal, unthrottled: true };
    const object = await this.#client.mergePatch(item.resource, item.object.metadata, { ...patch, metadata }, options);
    const key = keyOf(object);
    const known = this.#items.get(key)?.object.metadata;
    if (known?.uid !== uid || !isOlder(known?.resourceVersion, object.metadata.resourceVersion)) return;
    this.#ahead.set(key, object.metadata.resourceVersion ?? '');
    this.#put(key, object);
  }

  #put(key: string, object: KubeObject): void {
    this.#items.set(key, readResource(object));
    this.#onChange();
  }

  #delete(key: string): void {
    this.#items.delete(key);
    this.#ahead.delete(key);
    this.#onChange();
  }

  #watch(resource: ResourceAddress, options: WatchOptions): void {
    let unconfirmed = new Set<string>();
    let lastFailure = '';
    listAndWatch(this.#client, resource, options, {
      listStarted: () => {
        unconfirmed = new Set([...this.#items].filter(([, item]) => item.resource === resource).map(([key]) => key));
        for (const key of unconfirmed) this.#ahead.delete(key);
      },
      upsert: (object) => {
        const key = keyOf(object);
        unconfirmed.delete(key);
        if (isOlder(object.metadata.resourceVersion, this.#ahead.get(key))) return;
        this.#ahead.delete(key);
        this.#put(key, object);
      },
      remove: (object) => this.#delete(keyOf(object)),
      listed: () => {
        for (const key of unconfirmed) this.#delete(key);
        lastFailure = '';
        this.#awaited.delete(resource);
        this.#onChange();
      },
      failed: (error) => {
        if (lastFailure !== error.message)
          this.#log.warn({ kind: resource.kind, error: messageOf(error) }, 'cannot list');
        lastFailure = error.message;
        // Without tenants' policies or links the rest can go on: their entries are left alone or held.
        if (resource !== clusterPolicies && hasStatus(error, 403, 404) && this.#awaited.delete(resource))
          this.#onChange();
      },
    });
  }
}
