import type { StatusProblem } from '../../api/status.ts';
import {
  type Configuration,
  describeProblem,
  isFinding,
  type ObjectHandle,
  type Plan,
  type Problem,
  type Write,
} from '../../engine/index.ts';
import { describeKey } from '../../model/key.ts';
import { emptyList, flatMap, sameList } from '../../util/collections.ts';
import { Pool } from '../../util/pool.ts';
import { Failures } from '../reports/failures.ts';

/**
 * What objects are counted by. A `pending` one needs a write that has not failed. For `owed` and `stays`, see `Plan`.
 */
const allCounters = ['sources', 'reached', 'written', 'held', 'pending', 'owed', 'stays'] as const;
export type Counter = (typeof allCounters)[number];

const passed = 'Passed';

/** The counters that one object adds to. Objects with the same counters share one array. */
type Counters = readonly string[];

/** A problem from the engine or from a failed write. The former is put into words only if a status lists it. */
type Finding = Problem | (StatusProblem & { readonly policy: string });

interface OutstandingWrites {
  readonly pending: readonly Write[];
  readonly failed: readonly { readonly write: Write; readonly problem: StatusProblem }[];
}

type Marks = Readonly<Record<Counter, string>>;

const marksByPolicy = new Pool<Marks>();

/** The names under which a policy's counts are kept. Making them anew for each plan would be most of the work. */
function marksOf(policy: string): Marks {
  return marksByPolicy.get(
    policy,
    () => Object.fromEntries(allCounters.map((counter) => [counter, `${counter} ${policy}`])) as Marks,
  );
}

function authorsOf({ changes }: Write, plan: Plan): readonly string[] {
  return changes.length > 0 ? changes.map(({ policy }) => policy) : plan.counts.owed;
}

function countersOf(plan: Plan, pending: readonly Write[], covers: (policy: string) => boolean): Counters {
  const { matches, counts, verdicts } = plan;
  const counters = new Set<string>();
  const mark = (counter: Counter, policies: readonly string[]): void => {
    for (const policy of policies) if (covers(policy)) counters.add(marksOf(policy)[counter]);
  };
  for (const { policy, source, reached } of matches) {
    if (source) counters.add(marksOf(policy.id).sources);
    if (reached) counters.add(marksOf(policy.id).reached);
  }
  mark('written', counts.written);
  mark('held', counts.held);
  mark('owed', counts.owed);
  mark('stays', counts.stays);
  for (const write of pending) {
    // A deleted policy, and so its watches, must stay while Heirloom still has a claim in managedFields to give up.
    if (write.settlesClaims) mark('pending', ['']);
    mark('pending', authorsOf(write, plan));
  }
  for (const { requirement, finding } of verdicts)
    if (requirement.key !== undefined) counters.add(`${finding?.reason ?? passed} ${requirement.key}`);
  return [...counters];
}

/** The first `count` objects in the order of their ids, so that the same state always gives the same status. */
export function firstById(handles: Iterable<ObjectHandle>, count: number): ObjectHandle[] {
  const first: ObjectHandle[] = [];
  for (const handle of handles) {
    const last = first[count - 1];
    if (last && last.object.id < handle.object.id) continue;
    const at = first.findIndex((other) => other.object.id > handle.object.id);
    first.splice(at < 0 ? first.length : at, 0, handle);
    first.length = Math.min(first.length, count);
  }
  return first;
}

/** Keeps each policy's counts and problems up to date, one plan at a time. */
export class StatusCounts {
  readonly failures = new Failures();
  readonly #counters = new Map<ObjectHandle, Counters>();
  readonly #shared = new Pool<Counters>();
  #last: Counters = emptyList;
  readonly #counts = new Map<string, number>();
  readonly #findings = new Map<ObjectHandle, readonly Finding[]>();
  /** Grows whenever a count or a problem may have changed. */
  version = 0;

  count(policy: string, counter: Counter): number {
    return this.#counts.get(`${counter} ${policy}`) ?? 0;
  }

  /** The objects that count for a policy, summed over all policies. */
  total(counter: Counter): number {
    return [...this.#counts].reduce((sum, [mark, count]) => sum + (mark.startsWith(`${counter} `) ? count : 0), 0);
  }

  /** The objects that requirements cover, by key and by result: `Passed`, `Missing` or `NotAllowed`. */
  coverage(): Map<string[], number> {
    return new Map(
      [...this.#counts].flatMap(([mark, count]) => {
        const [result = '', key = ''] = mark.split(' ');
        return result === passed || isFinding({ reason: result }) ? [[[describeKey(key), result], count]] : [];
      }),
    );
  }

  record(
    plan: Plan,
    config: Configuration,
    { pending, failed }: OutstandingWrites = { pending: [], failed: [] },
  ): void {
    const { handle } = plan;
    // A tenant's status must name, and count, no object outside its namespace.
    const covers = (policy: string): boolean => config.policy(policy)?.covers(handle.object) ?? policy === '';
    this.#setCounters(handle, this.#share(countersOf(plan, pending, covers)));
    this.failures.record(handle, plan.verdicts);
    const refused = flatMap(failed, ({ write, problem }) =>
      [...new Set(authorsOf(write, plan))].map((policy) => ({ ...problem, policy })),
    );
    this.#setFindings(
      handle,
      [...plan.problems, ...refused].filter(({ policy }) => covers(policy)),
    );
  }

  forget(handle: ObjectHandle): void {
    this.#setCounters(handle, undefined);
    this.#setFindings(handle, []);
    this.failures.record(handle, emptyList);
  }

  /** How many problems each policy has with single objects, and the first few. */
  problems(most: number): Map<string, { count: number; listed: StatusProblem[] }> {
    const byPolicy = new Map<string, { count: number; handles: Set<ObjectHandle> }>();
    for (const [handle, findings] of this.#findings) {
      for (const { policy } of findings) {
        const group = byPolicy.get(policy) ?? { count: 0, handles: new Set() };
        byPolicy.set(policy, group);
        group.count++;
        group.handles.add(handle);
      }
    }
    return new Map(
      [...byPolicy].map(([policy, { count, handles }]) => [
        policy,
        { count, listed: this.#list(policy, handles, most) },
      ]),
    );
  }

  problemsByReason(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const findings of this.#findings.values())
      for (const { reason } of findings) counts.set(reason, (counts.get(reason) ?? 0) + 1);
    return counts;
  }

  /** Failed requirements, waiting changes and conflicts can be many, so they come last and leave room for what stops Heirloom. */
  #list(policy: string, handles: ReadonlySet<ObjectHandle>, most: number): StatusProblem[] {
    const placeOf = (finding: Finding): number =>
      finding.reason === 'Conflict' ? 2 : Number(isFinding(finding) || finding.reason === 'AwaitingApproval');
    const pick = (place: number): StatusProblem[] => {
      const of = (handle: ObjectHandle): Finding[] =>
        (this.#findings.get(handle) ?? []).filter((each) => each.policy === policy && placeOf(each) === place);
      const first = firstById(
        [...handles].filter((handle) => of(handle).length > 0),
        most,
      );
      return first.flatMap((handle) => of(handle).map((finding) => inWords(handle, finding)));
    };
    return [0, 1, 2].flatMap(pick).slice(0, most);
  }

  /** Siblings are planned together, so the last list is mostly the one. */
  #share(counters: Counters): Counters | undefined {
    if (!sameList(counters, this.#last)) this.#last = this.#shared.get(counters.join(), () => counters);
    return counters.length === 0 ? undefined : this.#last;
  }

  #setCounters(handle: ObjectHandle, counters: Counters | undefined): void {
    const before = this.#counters.get(handle);
    if (before === counters) return;
    for (const mark of before ?? []) {
      const count = (this.#counts.get(mark) ?? 0) - 1;
      if (count === 0) this.#counts.delete(mark);
      else this.#counts.set(mark, count);
    }
    for (const mark of counters ?? []) this.#counts.set(mark, (this.#counts.get(mark) ?? 0) + 1);
    if (counters) this.#counters.set(handle, counters);
    else this.#counters.delete(handle);
    this.version++;
  }

  #setFindings(handle: ObjectHandle, findings: readonly Finding[]): void {
    if (findings.length > 0) this.#findings.set(handle, findings);
    else if (!this.#findings.delete(handle)) return;
    this.version++;
  }
}

function inWords(handle: ObjectHandle, finding: Finding): StatusProblem {
  if (!('message' in finding)) return describeProblem(handle.object, finding);
  const { policy: _, ...problem } = finding;
  return problem;
}
