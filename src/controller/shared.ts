import type { Metrics } from '../cluster/metrics.ts';
import type { Engine } from '../engine/index.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/log.ts';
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
