import type { Metrics } from '../cluster/metrics.ts';
import type { Brake, Engine } from '../engine/index.ts';
import { ApiError, hasStatus } from '../kube/errors.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/log.ts';
import { messageOf } from '../util/message.ts';
import { Jobs } from '../util/retry.ts';
import type { Clusters } from './watch/clusters.ts';
import type { PolicyStore } from './watch/policy-store.ts';
import type { TableWatches } from './watch/tables.ts';

/** What the parts of the controller have in common. */
export interface Shared {
  readonly engine: Engine;
  readonly brake: Brake;
  readonly store: PolicyStore;
  readonly tables: TableWatches;
  readonly clusters: Clusters;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Aborts when this replica may no longer write. Every write carries it. */
  leaderSignal(): AbortSignal;
  /** Whether the webhooks are served, by this process or, for a shard, perhaps by the main one. */
  servesWebhooks(): boolean;
  /** Has the controller look at everything again soon. */
  wake(): void;
}

/** Jobs that are named after a policy or link. A failure is logged, unless it is only a 404 or a 409. */
export function jobsFor({ clock, log, leaderSignal, wake }: Shared, failure: string, firstMs = 50): Jobs {
  const onError = (name: string, error: unknown): void => {
    if (!hasStatus(error, 404, 409) && !leaderSignal().aborted)
      log.warn({ policy: name, error: messageOf(error) }, failure);
  };
  return new Jobs({ clock, firstMs, mostMs: 30_000, onError, onFree: wake });
}

/** Why the API server refused a policy's last job, for its status. A policy that has changed or gone is no refusal. */
export function refusalOf(jobs: Jobs, policy: string): string | undefined {
  const error = jobs.lastError(policy);
  return error instanceof ApiError && ![404, 409].includes(error.status) ? error.message.slice(0, 500) : undefined;
}
