import { memberLabel } from '../../api/names.ts';
import { Roster } from '../../cluster/members/roster.ts';
import { memberSecret } from '../../cluster/members/secrets.ts';
import { type Connection, loadConnection } from '../../kube/connection.ts';
import { secrets } from '../../kube/core.ts';
import { hasStatus } from '../../kube/errors.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { asMember } from '../member-flags.ts';
import type { RunHost, RunPart } from './part.ts';

export function addMemberGauge(metrics: RunHost['metrics'], { clusters, shards }: RunHost['controller']): void {
  metrics.gauge(
    'heirloom_member_up',
    'Whether a member cluster is in reach and in sync: 1 or 0.',
    () =>
      new Map([
        ...clusters.members.map(({ name, state }) => [name, Number(state === 'Ready')] as const),
        ...shards.unserved.map((name) => [name, 0] as const),
      ]),
    'member',
  );
}

/** Keeps the member clusters in step with `--member` and the member Secrets. */
export const members: RunPart = async (flags, { context, controller, client, log, metrics }) => {
  const { clusters } = controller;
  clusters.complete = false;
  const { env } = context;
  const { kubeconfig, requestTimeout, namespace, qps } = flags;
  const flagged = new Map<string, Connection>();
  for (const [name, memberContext] of flags.member ?? []) {
    const loaded = loadConnection({ kubeconfig, requestTimeout, context: memberContext }, env);
    flagged.set(name, await asMember(name, loaded));
  }
  const roster = new Roster({ sink: clusters, flagged, env, client: { qps } });
  roster.update([]);
  addMemberGauge(metrics, controller);

  const stop = new AbortController();
  // Nothing is written until the first list of the Secrets has succeeded or failed.
  await new Promise<void>((answered) => {
    const cache = new WatchCache(client, secrets, {
      namespace,
      labelSelector: memberLabel,
      signal: AbortSignal.any([stop.signal, context.stopSignal()]),
      read: memberSecret,
      onError: ({ message }) => log.warn({ namespace, error: message }, 'cannot list the member Secrets'),
      onChange() {
        if (!cache.error) roster.update(cache.values());
        clusters.membersForbidden = hasStatus(cache.error, 403);
        clusters.complete = !cache.error;
        answered();
      },
    });
    void cache.done.then(answered);
  });
  return { stop: async () => stop.abort() };
};
