import { Option } from 'commander';
import { wholeNumber } from '../arguments.ts';
import type { RunPart } from './part.ts';

export interface LeadershipFlags {
  readonly leaderElect?: boolean;
  readonly leaseSeconds?: number;
}

export const leadership: RunPart<LeadershipFlags> = {
  addFlags(command) {
    command
      .option('--leader-elect', 'write only while holding the Lease "heirloom" in its namespace; for several replicas')
      .addOption(new Option('--lease-seconds <n>').argParser(wholeNumber(2, 600)).hideHelp());
  },

  async start({ leaderElect, namespace, leaseSeconds = 15 }, { controller, client, log }) {
    if (!leaderElect) {
      controller.lead();
      return undefined;
    }
    const [{ runElection }, { hasStatus }, { leaseName }, { hostname }] = await Promise.all([
      import('../../kube/lease.ts'),
      import('../../kube/errors.ts'),
      import('../../install/names.ts'),
      import('node:os'),
    ]);
    // As in client-go. The host name alone would let a restarted container pass for its predecessor.
    const identity = `${hostname()}_${crypto.randomUUID()}`;
    const leaseMs = leaseSeconds * 1000;
    const resign = new AbortController();
    let lastFailure = '';

    log.info({ identity, lease: `${namespace}/${leaseName}` }, 'standing for election');
    const election = runElection({
      client,
      namespace,
      name: leaseName,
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
  },
};
