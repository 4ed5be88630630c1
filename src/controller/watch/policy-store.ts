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
import type { PolicyPatch } from '../../cluster/written-kinds.ts';
import type { Client } from '../../kube/client.ts';
import { hasStatus } from '../../kube/errors.ts';
import type { KubeObject, ResourceAddress } from '../../kube/objects.ts';
import type { WatchOptions } from '../../kube/watch.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import type { Logger } from '../../util/log.ts';
import { asSeenBy } from '../policy/shard-status.ts';

/**
 * The installed policies and links. While they cannot be listed, those that were last seen stay in force. A policy's
 * `status` is as this shard sees it.
 */
export class PolicyStore {
  readonly #client: Client;
  readonly #caches: ReadonlyMap<ResourceAddress, WatchCache<Installed>>;
  #synced = false;

  constructor(client: Client, log: Logger, shard: string, options: WatchOptions & { onChange(): void }) {
    const read = (object: KubeObject): Installed => {
      const item = readResource(object);
      return item.kind === 'policy' ? asSeenBy(shard, item) : item;
    };
    const cacheOf = (resource: ResourceAddress): WatchCache<Installed> => {
      const onError = ({ message }: Error): void => log.warn({ kind: resource.kind, error: message }, 'cannot list');
      return new WatchCache(client, resource, { ...options, read, onError });
    };
    this.#client = client;
    this.#caches = new Map([clusterPolicies, namespacedPolicies, metadataLinks].map((each) => [each, cacheOf(each)]));
  }

  /**
   * Whether the first lists are in. MetadataPolicies and links may be forbidden or not installed, since the entries
   * that depend on them are then left alone or held.
   */
  get synced(): boolean {
    this.#synced ||= [...this.#caches.values()].every(
      ({ resource, synced, error }) => synced || (resource !== clusterPolicies && hasStatus(error, 403, 404)),
    );
    return this.#synced;
  }

  get policies(): InstalledPolicy[] {
    return this.#items.filter((item) => item.kind === 'policy');
  }

  get links(): InstalledLink[] {
    return this.#items.filter((item) => item.kind === 'link');
  }

  get #items(): Installed[] {
    return [...this.#caches.values()].flatMap((cache) => cache.values());
  }

  policy(id: string): InstalledPolicy | undefined {
    const slash = id.indexOf('/');
    const name = { namespace: id.slice(0, Math.max(0, slash)), name: id.slice(slash + 1) };
    const item = this.#caches.get(slash < 0 ? clusterPolicies : namespacedPolicies)?.get(name);
    return item?.kind === 'policy' ? item : undefined;
  }

  /** Patches a policy or link, or its status. If `conditional`, this fails when it has changed since it was seen. */
  async patch(item: Installed, patch: PolicyPatch, conditional: boolean, signal: AbortSignal): Promise<void> {
    const { uid, resourceVersion } = item.object.metadata;
    const metadata = { ...patch.metadata, uid, resourceVersion: conditional ? resourceVersion : undefined };
    const options = { fieldManager, subresource: patch.status && 'status', signal, unthrottled: true };
    const object = await this.#client.mergePatch(item.resource, item.object.metadata, { ...patch, metadata }, options);
    const cache = this.#caches.get(item.resource);
    // The answer must not bring back a policy that the watch has seen go.
    if (cache?.get(object.metadata)?.object.metadata.uid === uid) cache?.accept(object);
  }
}
