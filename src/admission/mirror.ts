import type { Client } from '../kube/client.ts';
import type { KubeObject, ObjectName, ResourceAddress } from '../kube/objects.ts';
import { isOlder } from '../kube/versions.ts';
import { listAndWatch } from '../kube/watch.ts';
import type { Logger } from '../util/log.ts';

export interface MirrorOptions {
  readonly client: Client;
  readonly log: Logger;
  readonly signal: AbortSignal;
  onChange(): void;
}

/** Follows one object, which may not exist. */
export class Mirror {
  readonly resource: ResourceAddress;
  object: KubeObject | undefined;
  /** Whether it has been read. It stays true while the API server is away. */
  synced = false;
  failure = '';

  constructor(resource: ResourceAddress, { namespace, name }: ObjectName, options: MirrorOptions) {
    const { client, log, signal, onChange } = options;
    this.resource = resource;
    let seen = false;
    listAndWatch(
      client,
      resource,
      { signal, namespace, fieldSelector: `metadata.name=${name}`, maxBackOffMs: 5000 },
      {
        listStarted: () => {
          seen = false;
        },
        upsert: (object) => {
          // A list has the last word, even after etcd was restored to an earlier version.
          if (seen) this.accept(object);
          else this.object = object;
          seen = true;
          onChange();
        },
        remove: () => {
          this.object = undefined;
          onChange();
        },
        listed: () => {
          if (!seen) this.object = undefined;
          this.synced = true;
          this.failure = '';
          onChange();
        },
        failed: ({ message }) => {
          if (message !== this.failure) log.warn({ kind: resource.kind, name, error: message }, 'cannot read');
          this.failure = message;
          onChange();
        },
      },
    );
  }

  /** Takes in the answer to a write, unless the watch has already brought something newer. */
  accept(object: KubeObject): void {
    if (!isOlder(object.metadata.resourceVersion, this.object?.metadata.resourceVersion)) this.object = object;
  }
}
