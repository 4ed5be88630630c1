// With shards, each process stores its report on a policy under its own name in `status.shards`. The main process
// combines the reports into the top level of the status.
import { mostHistory, type Pending } from '../../api/brake.ts';
import { mainShard } from '../../api/shards.ts';
import type { PolicyStatus, Report, ShardReport } from '../../api/status.ts';
import type { InstalledPolicy } from '../../cluster/resources.ts';
import { compareText } from '../../util/collections.ts';

/** The most problems, and the most changes, that a status lists. */
export const mostListed = 20;

export function reportOf({ shards }: PolicyStatus, shard: string): ShardReport | undefined {
  return shards && Object.hasOwn(shards, shard) ? shards[shard] : undefined;
}

/** A policy as one process sees it: its status is that process's report, and the fields that all shards have in common. */
export function asSeenBy(shard: string, policy: InstalledPolicy): InstalledPolicy {
  const report = reportOf(policy.status, shard);
  if (!report && shard === mainShard) return policy;
  const { kinds, unswept, lastFrom, disruptive, shards } = policy.status;
  return { ...policy, status: { ...report, kinds, unswept, lastFrom, disruptive, shards } };
}

/** Undoes `asSeenBy`. */
export function asStored(policy: InstalledPolicy): InstalledPolicy {
  return { ...policy, status: policy.object.status ?? {} };
}

/** Every field must be named, so that a new one cannot be forgotten. */
type Combined<T> = { [Field in keyof Required<T>]: T[Field] };

/** What several reports say together. `Shards` decides the Ready condition and the members' states, and each shard keeps its own `brake`. */
export function combine(
  reports: readonly Report[],
): Combined<Omit<Report, 'observedGeneration' | 'conditions' | 'members' | 'brake'>> {
  const sum = (counter: keyof NonNullable<Report['counts']>): number | undefined => {
    const counts = reports.flatMap(({ counts }) => counts?.[counter] ?? []);
    return counts.length > 0 ? counts.reduce((a, b) => a + b) : undefined;
  };
  // Every shard reads the hub and the policy, so each reports what is wrong with those.
  const listed = reports.flatMap(({ problems }) => problems ?? []);
  const problems = [
    ...new Map(listed.map((each) => [[each.object, each.key, each.reason, each.message].join(), each])).values(),
  ];
  const counts: Combined<NonNullable<Report['counts']>> = {
    sources: sum('sources'),
    reached: sum('reached'),
    written: sum('written'),
    held: sum('held'),
    wouldChange: sum('wouldChange'),
    problems: (sum('problems') ?? 0) - (listed.length - problems.length),
  };
  const history = reports.flatMap((each) => each.history ?? []).sort((a, b) => compareText(b.time, a.time));
  return {
    counts,
    pending: combinePending(reports.flatMap(({ pending }) => pending ?? [])),
    history: history.length > 0 ? history.slice(0, mostHistory) : undefined,
    problems: firstFew(problems.sort((a, b) => Number(a.reason === 'Conflict') - Number(b.reason === 'Conflict'))),
    changes: firstFew(reports.flatMap(({ changes }) => changes ?? []).sort((a, b) => compareText(a.object, b.object))),
  };
}

/** Each shard counts for itself, and looks for its own id among those that are approved. */
function combinePending(all: readonly Pending[]): Pending | undefined {
  if (all.length === 0) return undefined;
  const changes = all.flatMap((each) => each.changes).sort((a, b) => b.objects - a.objects);
  const omitted = all.reduce((sum, each) => sum + (each.omitted ?? 0), Math.max(0, changes.length - mostListed));
  return {
    id: all
      .map(({ id }) => id)
      .sort()
      .join('.'),
    objects: all.reduce((sum, { objects }) => sum + objects, 0),
    changes: changes.slice(0, mostListed),
    omitted: omitted || undefined,
  };
}

function firstFew<T>(items: readonly T[]): T[] | undefined {
  return items.length > 0 ? items.slice(0, mostListed) : undefined;
}
