import type { Metrics } from '../cluster/metrics.ts';
import { readyCondition } from '../cluster/resources.ts';
import { version } from '../version.ts';
import type { Controller } from './controller.ts';
import { asStored } from './policy/shard-status.ts';

/** Every state has a series, at 0 if need be, so that an alert can compare it. */
function countBy<State extends string>(states: readonly State[], found: readonly State[]): Map<string, number> {
  return new Map(states.map((state) => [state, found.filter((each) => each === state).length]));
}

/** The controller's state, read when scraped. No label names an object, a kind or a policy. */
export function addGauges(metrics: Metrics, controller: Controller): void {
  const { engine, brake, writer, clusters, store } = controller;
  const policies = (): Map<string, number> =>
    countBy(
      ['true', 'false'],
      store.policies.map((policy) => String(readyCondition(asStored(policy))?.status === 'True')),
    );
  const kinds = (): Map<string, number> =>
    countBy(
      ['syncing', 'synced', 'failed'],
      clusters.views.flatMap(({ informers }) => informers.map(({ state }) => state)),
    );

  metrics.gauge('heirloom_build_info', 'Always 1.', () => new Map([[version, 1]]), 'version');
  metrics.gauge('heirloom_leader', '1 on the replica that may write.', () => Number(controller.leading));
  metrics.gauge('heirloom_objects', 'Objects in view.', () => engine.size);
  metrics.gauge('heirloom_queue_depth', 'Objects that wait for a write, or have one in flight.', () => writer.queued);
  metrics.gauge('heirloom_objects_waiting', 'Objects whose changes wait for approval.', () =>
    brake.policies.reduce((sum, { id }) => sum + (brake.of(id)?.pending?.objects ?? 0), 0),
  );
  metrics.gauge('heirloom_objects_held', 'Objects on which a value is held.', () => writer.counts.total('held'));
  metrics.gauge(
    'heirloom_required_objects',
    'Objects that a requirement covers.',
    () => writer.counts.coverage(),
    'key',
    'result',
  );
  metrics.gauge('heirloom_problems', 'Problems with single objects.', () => writer.counts.problemsByReason(), 'reason');
  metrics.gauge('heirloom_policies', 'Policies, by their Ready condition.', policies, 'ready');
  metrics.gauge('heirloom_kinds', 'Kinds that are watched, over all clusters.', kinds, 'state');
}
