import { hostname } from 'node:os';
import { shardLease } from '../../api/shards.ts';
import { leaseName } from '../../install/names.ts';
import { hasStatus } from '../../kube/errors.ts';
import { runElection } from '../../kube/lease.ts';
import type { RunPart } from './part.ts';

/**
 * Lets the controller write: at once, or with `--leader-elect`, while it holds the Lease. A shard always needs its
 * Lease, since that shows the main process that it is running.
 */
export const leadership: RunPart = async (flags, { controller, client, log }) => {
  const { leaderElect, shard, namespace, leaseSeconds = 15 } = flags;
  if (!leaderElect && !shard) {
    controller.lead();
    return undefined;
  }
  // As in client-go, a UUID is added so that a restarted container does not pass for its predecessor.
  const identity = `${hostname()}_${crypto.randomUUID()}`;
  const name = shard ? shardLease(shard) : leaseName;
  const leaseMs = leaseSeconds * 1000;
  const resign = new AbortController();
  let lastFailure = '';

  log.info({ identity, lease: `${namespace}/${name}` }, 'standing for election');
  const election = runElection({
    client,
    namespace,
    name,
    identity,
    durations: { leaseMs, renewDeadlineMs: (leaseMs * 2) / 3, retryMs: (leaseMs * 2) / 15 },
    signal: resign.signal,
    onChange(leading) {
      lastFailure = '';
      if (leading) controller.lead(() => election.isLeader());
      else controller.standBy();
      log.info({ identity }, leading ? 'leading' : 'standing by');
    },
    onError(error) {
      if (error.message === lastFailure) return;
      lastFailure = error.message;
      const remedy = hasStatus(error, 404) ? `create the namespace ${namespace}, or name another with -n` : undefined;
      log.warn({ error: error.message, remedy }, 'cannot take or renew the Lease');
    },
  });
  return {
    async stop() {
      resign.abort();
      await election.done;
    },
  };
};
