import type { Connection } from '../../kube/connection.ts';
import { hasStatus } from '../../kube/errors.ts';
import { asMember, memberOptions } from '../member-flags.ts';
import type { RunHost, RunPart } from './part.ts';

interface MemberFlags {
  /** Contexts, by member name. */
  readonly member?: ReadonlyMap<string, string>;
}

export function addMemberGauge(metrics: RunHost['metrics'], clusters: RunHost['controller']['clusters']): void {
  metrics.gauge(
    'heirloom_member_up',
    'Whether a member cluster is in reach and in sync: 1 or 0.',
    () => new Map(clusters.members.map(({ name, state }) => [name, Number(state === 'Ready')])),
    'member',
  );
}

export const members: RunPart<MemberFlags> = {
  addFlags(command) {
    for (const option of memberOptions()) command.addOption(option);
  },

  async start(flags, { context, controller: { clusters }, client, log, metrics }) {
    clusters.complete = false;
    const [{ loadConnection }, { Roster }, { watchMemberSecrets }] = await Promise.all([
      import('../../kube/connection.ts'),
      import('../../cluster/members/roster.ts'),
      import('../../cluster/members/watch.ts'),
    ]);
    const { env } = context;
    const { kubeconfig, requestTimeout, namespace, qps } = flags;
    const flagged = new Map<string, Connection>();
    for (const [name, memberContext] of flags.member ?? []) {
      const loaded = loadConnection({ kubeconfig, requestTimeout, context: memberContext }, env);
      flagged.set(name, await asMember(name, loaded));
    }
    const roster = new Roster({ sink: clusters, flagged, env, client: { qps } });
    roster.update([]);
    addMemberGauge(metrics, clusters);

    const stop = new AbortController();
    let failure = '';
    // Nothing is written until the first list has ended, one way or the other.
    await new Promise<void>((answered) => {
      const watch = watchMemberSecrets(
        client,
        { namespace, signal: AbortSignal.any([stop.signal, context.stopSignal()]) },
        {
          changed(found) {
            roster.update(found);
            failure = '';
            clusters.complete = true;
            answered();
          },
          failed(error) {
            const { message } = error;
            clusters.membersForbidden = hasStatus(error, 403);
            if (message !== failure) log.warn({ namespace, error: message }, 'cannot list the member Secrets');
            failure = message;
            clusters.complete = false;
            answered();
          },
        },
      );
      void watch.done.then(answered);
    });
    return { stop: async () => stop.abort() };
  },
};
