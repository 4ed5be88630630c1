import type { Metrics } from '../cluster/metrics.ts';
import type { Engine } from '../engine/index.ts';
import { hasStatus } from '../kube/errors.ts';
import type { Clock } from '../util/clock.ts';
import { type Logger, messageOf } from '../util/log.ts';
import { Jobs } from '../util/retry.ts';
import type { Clusters } from './watch/clusters.ts';
import type { PolicyStore } from './watch/policy-store.ts';

/** What the parts of the controller have in common. */
export interface Shared {
  readonly engine: Engine;
  readonly store: PolicyStore;
  readonly clusters: Clusters;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  /** Aborts when this replica may no longer write. Every write carries it. */
  leaderSignal(): AbortSignal;
  /** Has the controller look at everything again soon. */
  wake(): void;
}

/** Jobs that are named after a policy or link. A failure is logged, unless that has only changed or gone. */
export function jobsFor({ clock, log, leaderSignal, wake }: Shared, failure: string, firstMs = 50): Jobs {
  const onError = (name: string, error: unknown): void => {
    if (!hasStatus(error, 404, 409) && !leaderSignal().aborted)
      log.warn({ policy: name, error: messageOf(error) }, failure);
  };
  return new Jobs({ clock, firstMs, mostMs: 30_000, onError, onFree: wake });
}
