import type { Pending } from '../../api/brake.ts';
import { formatPath } from '../../api/path.ts';
import type { LinkStatus, PolicyStatus, ShardReport, StatusProblem } from '../../api/status.ts';
import { countOfObjects, describeGroup, waysOut } from '../../cluster/change-words.ts';
import type { ReadyReason } from '../../cluster/ready-reason.ts';
import {
  accountOf,
  describeIssue,
  type Installed,
  type InstalledLink,
  type InstalledPolicy,
  isReady,
  readyCondition,
} from '../../cluster/resources.ts';
import { unsweptProblems } from '../../cluster/unswept.ts';
import { describeMissingSource, entersCluster, limitOf, linkWarnings, type Policy } from '../../engine/index.ts';
import { isExact } from '../../model/glob.ts';
import type { History } from '../history/history.ts';
import type { Shared } from '../shared.ts';
import type { Tenants } from '../watch/tenants.ts';
import type { DisruptiveKinds } from './disruptive-kinds.ts';
import type { DryRunEvaluator } from './dry-run.ts';
import type { Finalizer } from './finalizer.ts';
import { kindProblems, notInstalled, unservedNote } from './kind-problems.ts';
import { appliedMessage } from './member-notes.ts';
import { crossingProblems } from './shard-crossings.ts';
import { mostListed } from './shard-status.ts';
import type { Shards } from './shards.ts';
import type { StatusCounts } from './status-counts.ts';
import type { WrittenKinds } from './written-kinds.ts';

export interface StatusSources {
  readonly shared: Shared;
  readonly counts: StatusCounts;
  readonly history: History;
  readonly dryRun: DryRunEvaluator | undefined;
  readonly writtenKinds: WrittenKinds;
  readonly finalizer: Finalizer;
  readonly shards: Shards;
  readonly tenants: Tenants;
  readonly disruptive: DisruptiveKinds;
  /** Why admission cannot do its part for a policy yet, if it cannot. */
  admissionProblem(policy: Policy): ReadyReason | undefined;
}

function invalid(
  item: Installed,
  more: Policy['issues'] = [],
): { readyReason: ReadyReason | undefined; problems: StatusProblem[] } {
  const messages = [...item.issues, ...more].map(describeIssue);
  const [reason, remedy] =
    item.kind === 'policy'
      ? (['InvalidPolicy', 'Correct the field. What the policy wrote before is held meanwhile.'] as const)
      : ([
          'InvalidLink',
          'Correct the field. The policies that follow this link hold their entries meanwhile.',
        ] as const);
  const [first] = messages;
  return {
    readyReason: first ? { reason, message: first } : undefined,
    problems: messages.map((message) => ({ reason, message, remedy })),
  };
}

function awaitingApproval(policy: Policy, { objects, changes: [first, ...more], omitted = 0 }: Pending): ReadyReason {
  const others = more.length + omitted > 0 ? `, and ${more.length + omitted} more` : '';
  const what = `Changes to ${countOfObjects(objects)} wait for approval (${first && describeGroup(first)}${others})`;
  return {
    reason: 'AwaitingApproval',
    message: `${what}: safety.maxChanges is ${limitOf(policy)}. ${waysOut(`heirloom approve ${policy.id}`, Boolean(policy.deleting))}`,
  };
}

/** A note for a Ready policy whose `Warn` or `Deny` cannot act. */
function onlyReports({ requiring, input }: Policy, shared: Shared): string {
  if (requiring.every(({ spec }) => spec.require?.action === 'Report')) return '';
  if (input.namespace) return ' Its requirements only report, because Warn and Deny need a cluster policy.';
  return shared.servesWebhooks() ? '' : ' Its requirements only report, because Warn and Deny need the webhooks.';
}

/** Builds the statuses. Make a new one for each report, at a moment when every object has been planned. */
export class Statuses {
  readonly #sources: StatusSources;
  readonly #problems = new Map<StatusCounts, ReturnType<StatusCounts['problems']>>();

  constructor(sources: StatusSources) {
    this.#sources = sources;
  }

  /** This process's part of a policy's status, except for `kinds` and `unswept`, which `WrittenKinds` writes. */
  ofPolicy(installed: InstalledPolicy, policy: Policy): PolicyStatus & ShardReport {
    const { shared, counts, dryRun } = this.#sources;
    const { id } = policy;
    const evaluator = dryRun?.has(id) ? dryRun : undefined;
    const counted = evaluator?.counts ?? counts;
    const outcome = evaluator?.outcome(id, mostListed);
    const validity = invalid(installed, policy.issues);
    // Until its account has been checked, a tenant's policy may read nothing, which is no problem of the tenant's.
    const unchecked = policy.input.namespace && !this.#sources.tenants.accessOf(installed);
    const ofKinds = unchecked ? [] : kindProblems(policy, shared.engine, shared.clusters);
    const { writtenKinds } = this.#sources;
    // What the main process has left to a shard is no problem until the shard has tried to list it.
    const unswept = unsweptProblems(writtenKinds.unswept(installed)).filter(
      ({ object }) =>
        writtenKinds.hasMissed(installed) || installed.status.problems?.some((each) => each.object === object),
    );
    const more = unswept.filter(({ object }) => !ofKinds.some((known) => known.object === object));
    const general = [...validity.problems, ...ofKinds, ...more];
    const single = this.#problemsIn(counted).get(id);
    const problems = [...general, ...(single?.listed ?? [])].slice(0, mostListed);
    const members = shared.clusters.members.filter(
      ({ name }) => entersCluster(policy, name) || policy.input.written?.some(({ cluster }) => cluster === name),
    );
    const involved = [...members, ...this.#sources.shards.membersOf(installed, policy)];
    const known = [...shared.clusters.members.map(({ name }) => name), ...shared.clusters.elsewhere.keys()];

    const brake = shared.brake.of(id);
    const pending = brake?.pending;
    const notReady = pending
      ? awaitingApproval(policy, pending)
      : this.#notReady(installed, policy, validity.readyReason);
    const applied = policy.lacksSource
      ? `The policy is waiting for its source: ${describeMissingSource(policy)}.`
      : appliedMessage(policy.input.spec, involved, known);
    const done: ReadyReason = outcome
      ? { reason: 'DryRun', message: `Nothing is written. Objects that enforcing it would change: ${outcome.count}.` }
      : { reason: 'Applied', message: applied + unservedNote(policy, shared.engine) + onlyReports(policy, shared) };
    return {
      ...this.#ready(installed, notReady, done),
      counts: {
        sources: policy.lacksSource ? 0 : counted.count(id, 'sources'),
        reached: counted.count(id, 'reached'),
        written: counts.count(id, 'written'),
        held: counts.count(id, 'held'),
        wouldChange: outcome?.count,
        problems: general.length + (single?.count ?? 0),
      },
      lastFrom: this.#lastFrom(installed, policy),
      problems: problems.length > 0 ? problems : undefined,
      disruptive: this.#sources.disruptive.toStore(installed),
      changes: outcome?.changes.length ? outcome.changes : undefined,
      members: members.length > 0 ? members : undefined,
      pending,
      brake: brake?.record,
      history: this.#sources.history.entriesOf(id),
      withdrawn: this.#sources.finalizer.withdrawn(installed),
    };
  }

  ofLink(installed: InstalledLink): LinkStatus {
    const { clusters, store } = this.#sources.shared;
    const { name, spec } = installed.input;
    const validity = invalid(installed);
    const named = (spec?.joins ?? [])
      .flatMap(({ parent, child }) => [parent, child])
      .flatMap(({ group, kind }) =>
        kind !== undefined && isExact(kind + (group ?? '')) ? [{ group, kind, link: name }] : [],
      );
    const lacking = named.filter((kind) => clusters.lack(clusters.views, kind)).map(notInstalled);
    const slips = (spec ? linkWarnings(spec) : []).map(({ path, message }) => ({
      object: formatPath(path),
      reason: 'JoinOnMap',
      message,
      remedy: 'Correct that pair. Until then, its join links nothing.',
    }));
    const caveat = slips[0] ? ` But ${slips[0].object} leads to a map, so its join links nothing: see problems.` : '';
    const problems = [
      ...validity.problems,
      ...new Map(lacking.map((problem) => [problem.object, problem])).values(),
      ...slips,
      ...crossingProblems(spec, clusters),
    ];
    const [absent] = lacking;
    const notReady: ReadyReason | undefined =
      validity.readyReason ??
      (absent && {
        reason: 'KindNotInstalled',
        message: `The cluster does not serve ${absent.object}. ${absent.remedy}`,
      });
    const policies = store.policies
      .filter(({ input }) => !input.namespace && input.spec?.through?.includes(name))
      .map(({ id }) => id);
    return {
      ...this.#ready(installed, notReady, { reason: 'Valid', message: `Policies can follow this link.${caveat}` }),
      problems: problems.length > 0 ? problems.slice(0, mostListed) : undefined,
      policies: policies.length > 0 ? policies.sort() : undefined,
    };
  }

  #problemsIn(counts: StatusCounts): ReturnType<StatusCounts['problems']> {
    const problems = this.#problems.get(counts) ?? counts.problems(mostListed);
    this.#problems.set(counts, problems);
    return problems;
  }

  /** Why a policy is not Ready, if it is not. */
  #notReady(installed: InstalledPolicy, policy: Policy, invalidity: ReadyReason | undefined): ReadyReason | undefined {
    const { shared, counts, writtenKinds, finalizer, admissionProblem } = this.#sources;
    if (policy.deleting) {
      const refusal = finalizer.refusal(policy);
      const checking = refusal
        ? `Heirloom cannot remove its finalizer: ${refusal}`
        : 'Checking that none of its entries is left.';
      return { reason: 'Withdrawing', message: finalizer.obstacle(policy) ?? checking };
    }
    const notReady =
      invalidity ??
      this.#accountProblem(installed, policy) ??
      this.#tableProblem(policy) ??
      this.#sourceProblem(policy) ??
      admissionProblem(policy);
    if (notReady) return notReady;

    // A generation that was Ready stays Ready, even while new objects are waiting for their writes.
    if (isReady(installed)) return undefined;
    const syncing = shared.clusters.members.some(
      ({ name, state }) => state === 'Syncing' && entersCluster(policy, name),
    );
    const applied = !syncing && counts.count(policy.id, 'pending') === 0 && writtenKinds.isComplete(installed, false);
    if (applied) return undefined;
    const refusal = writtenKinds.refusal(installed);
    const message = refusal ? `Heirloom cannot update the policy: ${refusal}` : 'The policy is being applied.';
    return { reason: 'Applying', message };
  }

  #tableProblem(policy: Policy): ReadyReason | undefined {
    const cause = this.#sources.shared.engine.config.tableProblem(policy);
    return cause === undefined
      ? undefined
      : { reason: 'TableUnreadable', message: `Cannot read ${cause}. What came from it is held.` };
  }

  /** A missing source is no error for a new policy, which has written nothing that it could lose. */
  #sourceProblem(policy: Policy): ReadyReason | undefined {
    const isNew = policy.input.lastFrom === 'unknown' && this.#sources.counts.count(policy.id, 'written') === 0;
    if (!policy.lacksSource || isNew) return undefined;
    const remedy = 'What the policy wrote is held. Correct the name, or create the object.';
    return { reason: 'SourceNotFound', message: `${describeMissingSource(policy)}. ${remedy}` };
  }

  #lastFrom(installed: InstalledPolicy, policy: Policy): PolicyStatus['lastFrom'] {
    const { input } = installed;
    // A policy that looks new here may have written to another shard's members, where its entries must stay held.
    const doubtful = policy.lacksSource && this.#sources.writtenKinds.mayBeElsewhere(installed);
    const inForce = policy.state === 'enforce' && !this.#sourceProblem(policy) && !doubtful;
    if (inForce) return policy.input.spec?.from;
    return typeof input.lastFrom === 'object' ? [...input.lastFrom] : undefined;
  }

  #accountProblem(installed: InstalledPolicy, policy: Policy): ReadyReason | undefined {
    if (!policy.input.namespace) return undefined;
    const { shared, tenants } = this.#sources;
    const access = tenants.accessOf(installed);
    if (!access) return { reason: 'Applying', message: "Checking what the policy's service account may do." };
    if (access.problem) return access.problem;
    const targets = (rule: Policy['rules'][number]): boolean =>
      access.listable.some(
        (kind) =>
          rule.to?.some((matcher) => matcher.matchesType({ cluster: shared.clusters.hub.name, ...kind })) ?? true,
      );
    if (policy.rules.some(targets)) return undefined;
    const message = `The service account ${accountOf(installed).name} may list none of the kinds that the rules write: bind it to a Role with list and patch on them.`;
    return { reason: 'ServiceAccountPowerless', message };
  }

  #ready(
    installed: Installed,
    notReady: ReadyReason | undefined,
    otherwise: ReadyReason,
  ): Pick<PolicyStatus, 'observedGeneration' | 'conditions'> {
    const observedGeneration = installed.object.metadata.generation;
    const before = readyCondition(installed);
    const status = notReady ? 'False' : 'True';
    const lastTransitionTime =
      before?.status === status ? before.lastTransitionTime : this.#sources.shared.clock.timestamp();
    const { reason, message } = notReady ?? otherwise;
    return {
      observedGeneration,
      conditions: [{ type: 'Ready', status, reason, message, observedGeneration, lastTransitionTime }],
    };
  }
}
