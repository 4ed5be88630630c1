import { localCluster } from '../../api/names.ts';
import { mainShard, shardLabel } from '../../api/shards.ts';
import type { Condition, PolicyStatus, Report, ShardReport, StatusProblem } from '../../api/status.ts';
import { type InstalledPolicy, isReady, readyCondition } from '../../cluster/resources.ts';
import { entersCluster, isServed, type Policy } from '../../engine/index.ts';
import { compareText } from '../../util/collections.ts';
import type { Shared } from '../shared.ts';
import type { ShardLeases } from '../watch/shard-leases.ts';
import { asStored, combine, reportOf } from './shard-status.ts';

type Member = NonNullable<Report['members']>[number];
type NotReady = Pick<Condition, 'reason' | 'message'>;

function notRunning({ name, shard }: Member): StatusProblem {
  return {
    object: `member ${name}`,
    reason: 'ShardNotRunning',
    message: `its shard ${shard} is not running`,
    remedy: `Start "heirloom run --shard ${shard}", or change the label ${shardLabel} on the member's Secret. Nothing is written there meanwhile.`,
  };
}

/** What this process knows of the other shards, and how its report on a policy is stored beside theirs. */
export class Shards {
  readonly #shared: Pick<Shared, 'engine' | 'store' | 'clusters' | 'clock'>;
  readonly #leases: Pick<ShardLeases, 'answered' | 'isRunning'>;

  constructor(
    shared: Pick<Shared, 'engine' | 'store' | 'clusters' | 'clock'>,
    leases: Pick<ShardLeases, 'answered' | 'isRunning'>,
  ) {
    this.#shared = shared;
    this.#leases = leases;
  }

  /** The members that nobody serves. Only the main process looks. */
  get unserved(): string[] {
    const theirs = this.#theirs();
    if (theirs.length === 0 || !this.#leases.answered) return [];
    return theirs.filter(([, shard]) => !this.#leases.isRunning(shard)).map(([name]) => name);
  }

  /** The kinds that the policies name, and that the other shards have found in their members. */
  get servedElsewhere(): NonNullable<ShardReport['served']> {
    const { store, clusters } = this.#shared;
    return store.policies
      .flatMap(({ status }) => Object.values(status.shards ?? {}))
      .flatMap(({ served }) => served ?? [])
      .filter(({ cluster }) => clusters.elsewhere.has(cluster));
  }

  /** For the main process: the other shards' members that a policy involves, as those shards report them. */
  membersOf({ status }: InstalledPolicy, policy: Policy): Member[] {
    const recorded = [...(status.kinds ?? []), ...(status.unswept ?? [])];
    return this.#theirs()
      .filter(([name]) => entersCluster(policy, name) || recorded.some(({ cluster }) => cluster === name))
      .map(([name, shard]) => {
        if (this.#leases.answered && !this.#leases.isRunning(shard)) return { name, shard, state: 'ShardNotRunning' };
        const reported = reportOf(status, shard)?.members?.find((member) => member.name === name);
        return { name, state: 'Syncing', ...reported, shard };
      });
  }

  /** Describes a member of another shard that may still carry a deleted policy's entries. */
  obstacle(installed: InstalledPolicy, policy: Policy): string | undefined {
    const { status } = installed;
    const isIn = (list: readonly { cluster?: string | undefined }[] | undefined, name: string): boolean =>
      list?.some(({ cluster }) => cluster === name) ?? false;
    const left = this.membersOf(installed, policy).filter(
      ({ name, shard = '' }) =>
        isIn(status.unswept, name) ||
        (isIn(status.kinds, name) && !reportOf(status, shard)?.withdrawn?.members.includes(name)),
    );
    const { name, shard, state } = left.find(({ state }) => state === 'ShardNotRunning') ?? left[0] ?? {};
    if (shard === undefined) return undefined;
    if (state === 'ShardNotRunning')
      return `Waiting for the member ${name}, whose shard ${shard} is not running. Start the shard, or move the member. To give up and leave its entries there, remove the member.`;
    const ready = reportOf(status, shard)?.conditions?.[0];
    return ready?.reason === 'Withdrawing' ? `Shard ${shard}: ${ready.message}` : `Waiting for the shard ${shard}.`;
  }

  /**
   * Puts this process's status of a policy in its place. Returns the policy as it is stored, and the whole status that
   * it should have, or nothing if that cannot be said yet.
   */
  place(
    installed: InstalledPolicy,
    policy: Policy,
    own: ShardReport & PolicyStatus,
  ): [InstalledPolicy, PolicyStatus][] {
    const { shard } = this.#shared.clusters;
    const stored = asStored(installed);
    const { kinds: _, unswept: __, ...before } = stored.status;
    const { lastFrom, disruptive, ...rest } = own;
    const report = { ...rest, served: this.#served(policy) };
    if (shard !== mainShard) {
      const { [shard]: _, ...others } = before.shards ?? {};
      if (!report.members && !reportOf(before, shard)) return [];
      const shards = report.members ? { ...others, [shard]: report } : others;
      return [[stored, { ...before, ...(report.members && { lastFrom, disruptive }), shards }]];
    }

    const members = this.membersOf(installed, policy);
    if (members.length === 0 && !before.shards) return [[installed, own]];
    if (!this.#leases.answered) return [];
    // A shard that runs removes its own report when the policy no longer involves it.
    const involves = (name: string): boolean => members.some((member) => member.shard === name);
    const kept = Object.entries(before.shards ?? {}).filter(
      ([name]) => name !== mainShard && (involves(name) || this.#leases.isRunning(name)),
    );
    const shards = Object.fromEntries(members.length > 0 ? [...kept, [mainShard, report]] : kept);
    if (members.length === 0) return [[stored, { ...own, shards: kept.length > 0 ? shards : undefined }]];

    // A report that has a member which has since moved away would count that member's objects twice.
    const counted = kept.filter(([name, theirs]) =>
      theirs.members?.every((member) => members.some((each) => each.name === member.name && each.shard === name)),
    );
    const problems = members.filter(({ state }) => state === 'ShardNotRunning').map(notRunning);
    const all = [{ problems, counts: { problems: problems.length } }, report, ...counted.map(([, each]) => each)];
    const whole = {
      ...own,
      ...combine(all),
      conditions: own.conditions?.map((ready) => this.#ready(stored, policy, ready, members)),
      members: [...(own.members ?? []), ...members].sort((a, b) => compareText(a.name, b.name)),
      shards,
    };
    return [[stored, whole]];
  }

  #theirs(): [member: string, shard: string][] {
    const { shard, elsewhere } = this.#shared.clusters;
    return shard === mainShard ? [...elsewhere].sort(([a], [b]) => compareText(a, b)) : [];
  }

  /** The kinds that a policy names, that the hub lacks, and that a member of this process has. */
  #served(policy: Policy): ShardReport['served'] {
    const { engine, clusters } = this.#shared;
    if (clusters.elsewhere.size === 0 && clusters.shard === mainShard) return undefined;
    const lacking = engine.scope.namedKinds(policy).filter((kind) => !isServed(kind, clusters.hub.discovery.resources));
    const served = clusters.views
      .filter(({ name }) => name !== localCluster && entersCluster(policy, name))
      .sort((a, b) => compareText(a.name, b.name))
      .flatMap(({ name: cluster, discovery }) =>
        discovery.resources
          .filter((resource) => lacking.some((named) => isServed(named, [resource])))
          .map(({ group, kind }) => ({ cluster, group, kind })),
      );
    return served.length > 0 ? served : undefined;
  }

  #ready(stored: InstalledPolicy, policy: Policy, own: Condition, members: readonly Member[]): Condition {
    const notReady = this.#notReady(stored, policy, own, members);
    const before = readyCondition(stored);
    const status = notReady ? 'False' : 'True';
    const lastTransitionTime = before?.status === status ? before.lastTransitionTime : this.#shared.clock.timestamp();
    const { reason, message } = notReady ?? own;
    return { ...own, status, reason, message, lastTransitionTime };
  }

  /** As with a member that is out of reach, a policy can be Ready without a shard that is not running. */
  #notReady(stored: InstalledPolicy, policy: Policy, own: Condition, members: readonly Member[]): NotReady | undefined {
    let applying: NotReady | undefined;
    let stopped: NotReady | undefined;
    for (const { shard = '', state } of members) {
      const reported = reportOf(stored.status, shard)?.conditions?.[0];
      const ready = reported?.observedGeneration === own.observedGeneration ? reported : undefined;
      const notReady = ready?.status === 'False' && {
        reason: ready.reason,
        message: `Shard ${shard}: ${ready.message}`,
      };
      // A shard that cannot see a source learns from `lastFrom`, a moment later, that another has found it.
      const passing = ready?.reason === 'Applying' || (ready?.reason === 'SourceNotFound' && !policy.lacksSource);
      if (notReady && !passing) stopped ??= notReady;
      else if (state !== 'ShardNotRunning' && (!ready || passing || state === 'Syncing'))
        applying ??= { reason: 'Applying', message: notReady ? notReady.message : `Waiting for the shard ${shard}.` };
    }
    if (own.status === 'False') return own.reason === 'SourceNotFound' ? (applying ?? own) : own;
    // A generation that was Ready stays Ready, even while a member moves.
    return stopped ?? (isReady(stored) ? undefined : applying);
  }
}
