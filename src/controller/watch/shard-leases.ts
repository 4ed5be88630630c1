import { shardLease } from '../../api/shards.ts';
import type { Client } from '../../kube/client.ts';
import { leases, specOf } from '../../kube/lease.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import type { Clock } from '../../util/clock.ts';
import type { Logger } from '../../util/log.ts';

export interface ShardLeaseOptions {
  readonly client: Client;
  readonly namespace: string;
  readonly clock: Clock;
  readonly log: Logger;
  readonly signal: AbortSignal;
  onChange(): void;
}

interface Renewal {
  readonly renewTime: string | undefined;
  readonly endsAt: number;
  running: boolean;
}

/** Tells from their Leases which shards are running. Nothing is watched until it is first asked. */
export class ShardLeases {
  readonly #options: ShardLeaseOptions;
  readonly #renewals = new Map<string, Renewal>();
  #cache: WatchCache<KubeObject> | undefined;
  #answered = false;

  constructor(options: ShardLeaseOptions) {
    this.#options = options;
  }

  /** Whether the first list has ended or failed. */
  get answered(): boolean {
    const { client, namespace, log, signal } = this.#options;
    this.#cache ??= new WatchCache(client, leases, {
      namespace,
      signal,
      read: (lease) => lease,
      onChange: () => this.#update(),
      onError: ({ message }) => log.warn({ namespace, error: message }, "cannot list the shards' Leases"),
    });
    return this.#answered;
  }

  isRunning(shard: string): boolean {
    return this.#renewals.get(shardLease(shard))?.running ?? false;
  }

  #update(): void {
    const { clock, onChange } = this.#options;
    for (const lease of this.#cache?.values() ?? []) {
      const { name } = lease.metadata;
      const { renewTime, leaseDurationSeconds = 0 } = specOf(lease);
      const before = this.#renewals.get(name);
      if (!name.startsWith(shardLease('')) || (before && before.renewTime === renewTime)) continue;
      // Clocks differ, so the holder's counts only for a Lease that has not been seen to change yet.
      const ageMs = before ? 0 : Math.max(0, Date.parse(clock.timestamp()) - Date.parse(renewTime ?? ''));
      const leftMs = leaseDurationSeconds * 1000 - ageMs || 0;
      this.#renewals.set(name, { renewTime, endsAt: clock.now() + leftMs, running: before?.running ?? false });
      // A timer can fire a little early.
      if (leftMs > 0) clock.after(leftMs + 10, () => this.#update());
    }
    let changed = !this.#answered;
    this.#answered = true;
    for (const renewal of this.#renewals.values()) {
      const running = clock.now() < renewal.endsAt;
      changed ||= running !== renewal.running;
      renewal.running = running;
    }
    if (changed) onChange();
  }
}
