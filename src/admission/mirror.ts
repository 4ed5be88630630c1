import type { Client } from '../kube/client.ts';
import type { KubeObject, ObjectName, ResourceAddress } from '../kube/objects.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import type { Logger } from '../util/log.ts';

export interface MirrorOptions {
  readonly client: Client;
  readonly log: Logger;
  readonly signal: AbortSignal;
  onChange(): void;
}

/** Follows one object, which may not exist. */
export function mirror(resource: ResourceAddress, { namespace, name }: ObjectName, options: MirrorOptions): Mirror {
  const { client, log, signal, onChange } = options;
  return new WatchCache(client, resource, {
    signal,
    namespace,
    fieldSelector: `metadata.name=${name}`,
    maxBackOffMs: 5000,
    read: (object) => object,
    onChange,
    onError: ({ message }) => log.warn({ kind: resource.kind, name, error: message }, 'cannot read'),
  });
}

export type Mirror = WatchCache<KubeObject>;
