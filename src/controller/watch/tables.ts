import { isDeepStrictEqual } from 'node:util';
import { accountOf, type InstalledPolicy } from '../../cluster/resources.ts';
import { contentOf, noSuchConfigMap, whyUnread } from '../../cluster/tables.ts';
import {
  notReadYet,
  type PolicyInput,
  type Supplied,
  type TableSource,
  tableSources,
  withTables,
} from '../../engine/index.ts';
import type { Client } from '../../kube/client.ts';
import { configMaps } from '../../kube/core.ts';
import { hasStatus } from '../../kube/errors.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import type { Clock } from '../../util/clock.ts';
import type { Logger } from '../../util/log.ts';

interface Watch {
  readonly stop: AbortController;
  supplied: Supplied;
  /** When the table last changed, not counting its first reading. */
  editedAt?: number;
}

function readerOf(policy: InstalledPolicy): string | undefined {
  return policy.input.namespace ? accountOf(policy).user : undefined;
}

function keyOf(policy: InstalledPolicy, { namespace, name }: TableSource): string {
  return `${readerOf(policy) ?? ''} ${namespace}/${name}`;
}

/** Watches the ConfigMaps that hold tables. A MetadataPolicy's are watched as its service account. */
export class TableWatches {
  /** Grows whenever a table may have changed. */
  version = 0;
  readonly #client: Client;
  readonly #clock: Clock;
  readonly #log: Logger;
  readonly #signal: AbortSignal;
  readonly #onChange: () => void;
  readonly #watches = new Map<string, Watch>();

  constructor(client: Client, clock: Clock, log: Logger, signal: AbortSignal, onChange: () => void) {
    this.#client = client;
    this.#clock = clock;
    this.#log = log;
    this.#signal = signal;
    this.#onChange = onChange;
  }

  follow(policies: readonly InstalledPolicy[]): void {
    const wanted = new Set<string>();
    for (const policy of policies) {
      for (const source of tableSources(policy.input).values()) {
        const key = keyOf(policy, source);
        wanted.add(key);
        if (!this.#watches.has(key)) this.#watches.set(key, this.#watch(source, readerOf(policy)));
      }
    }
    for (const [key, { stop }] of this.#watches) if (!wanted.has(key) && this.#watches.delete(key)) stop.abort();
  }

  /** The policy's input, with its tables. */
  supply(policy: InstalledPolicy): PolicyInput {
    return withTables(policy.input, (source) => this.#watches.get(keyOf(policy, source))?.supplied ?? notReadYet);
  }

  /** One of a policy's tables that has changed after this time. */
  editedSince(policy: InstalledPolicy, since: number): TableSource | undefined {
    const editedAt = (source: TableSource): number => this.#watches.get(keyOf(policy, source))?.editedAt ?? -Infinity;
    return [...tableSources(policy.input).values()].find((source) => editedAt(source) > since);
  }

  /** Whether the first answer about one of a policy's tables is still to come. */
  awaits(policy: InstalledPolicy | undefined): boolean {
    return (
      policy?.input.spec?.tables !== undefined && [...(this.supply(policy).tables?.values() ?? [])].includes(notReadYet)
    );
  }

  #watch({ namespace, name }: TableSource, reader: string | undefined): Watch {
    const watch: Watch = { stop: new AbortController(), supplied: notReadYet };
    const cache: WatchCache<Supplied> = new WatchCache(
      reader ? this.#client.impersonate(reader) : this.#client,
      configMaps,
      {
        signal: AbortSignal.any([this.#signal, watch.stop.signal]),
        namespace,
        fieldSelector: `metadata.name=${name}`,
        maxBackOffMs: 5000,
        read: contentOf,
        onError: (error) =>
          this.#log.warn({ table: `${namespace}/${name}`, error: error.message }, 'cannot watch a table'),
        onChange: () => {
          // Through an outage the last table stays in force. A right that is taken away ends it.
          const isLost = cache.error && (!cache.synced || hasStatus(cache.error, 403));
          const supplied = isLost
            ? whyUnread(cache.error, reader ?? 'Heirloom')
            : (cache.values()[0] ?? noSuchConfigMap);
          if (isDeepStrictEqual(supplied, watch.supplied)) return;
          if (watch.supplied !== notReadYet) watch.editedAt = this.#clock.now();
          watch.supplied = supplied;
          this.version++;
          this.#onChange();
        },
      },
    );
    return watch;
  }
}
