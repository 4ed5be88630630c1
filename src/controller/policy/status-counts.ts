import type { StatusProblem } from '../../api/status.ts';
import type { Node } from '../../engine/links/graph.ts';
import { isUnsettled } from '../../engine/plan/claims.ts';
import type { Plan } from '../../engine/plan/plan.ts';
import { describeProblem, type Problem } from '../../engine/plan/problems.ts';
import type { Write } from '../../engine/plan/write.ts';
import type { Configuration } from '../../engine/policies/configuration.ts';
import { winnerOf } from '../../engine/values/ranking.ts';
import { Pool } from '../../util/pool.ts';

/** Numbers of objects. `pending` ones have a write ahead that has not failed. `owed` and `stays` are as in a plan. */
export type Counter = 'sources' | 'reached' | 'written' | 'held' | 'pending' | 'owed' | 'stays';

/** The counters that one object adds to. Like objects share one. */
type Marks = readonly string[];

/** A problem of the engine's, which is put into words only if it is listed, or of a write's. */
type Finding = Problem | (StatusProblem & { readonly policy: string });

/** What the host knows of an object's writes. */
export interface Outlook {
  readonly pending: readonly Write[];
  readonly failed: readonly { readonly write: Write; readonly problem: StatusProblem }[];
}

/** The first few of many, by name, so that the same state always gives the same status. */
export function firstById(nodes: Iterable<Node>, count: number): Node[] {
  const first: Node[] = [];
  for (const node of nodes) {
    const last = first[count - 1];
    if (last && last.object.id < node.object.id) continue;
    const at = first.findIndex((other) => other.object.id > node.object.id);
    first.splice(at < 0 ? first.length : at, 0, node);
    first.length = Math.min(first.length, count);
  }
  return first;
}

/** Keeps each policy's counts and problems up to date, one plan at a time. */
export class StatusCounts {
  readonly #marks = new Map<Node, Marks>();
  readonly #shared = new Pool<Marks>();
  readonly #counts = new Map<string, number>();
  readonly #findings = new Map<Node, readonly Finding[]>();
  /** Grows whenever a count or a problem may have changed. */
  version = 0;

  count(policy: string, counter: Counter): number {
    return this.#counts.get(`${counter} ${policy}`) ?? 0;
  }

  record(plan: Plan, config: Configuration, { pending, failed }: Outlook): void {
    const { node, matches } = plan.decision;
    // A tenant's status must name, and count, no object outside its namespace.
    const covers = (policy: string): boolean => config.policy(policy)?.covers(node.object) ?? policy === '';
    const mentioned = node.object.deleting ? [] : plan.places.flatMap(({ ownership }) => ownership.ledger.mentions);
    const authors = (write: Write): readonly string[] =>
      write.changes.length > 0 ? write.changes.map(({ policy }) => policy) : plan.owed;

    const marks = new Set<string>();
    const mark = (counter: Counter, policy: string): unknown => covers(policy) && marks.add(`${counter} ${policy}`);
    for (const { policy, source, reached } of matches) {
      if (source) marks.add(`sources ${policy.id}`);
      if (reached) marks.add(`reached ${policy.id}`);
    }
    for (const policy of mentioned) mark('written', policy);
    for (const policy of plan.owed) mark('owed', policy);
    for (const policy of plan.stays) mark('stays', policy);
    // No policy may go, and take its watches with it, while a claim is still to be given up.
    if (pending.some(({ places }) => places.some(isUnsettled))) mark('pending', '');
    for (const write of pending) for (const policy of authors(write)) mark('pending', policy);
    for (const { rankings } of plan.places) {
      for (const ranking of rankings.values()) {
        const winner = winnerOf(ranking);
        if (winner?.kind === 'held' && winner.cause !== 'template') mark('held', winner.policy.id);
      }
    }
    const list = [...marks];
    this.#setMarks(node, list.length === 0 ? undefined : this.#shared.get(list.join(), () => list));

    const refused = failed.flatMap(({ write, problem }) =>
      [...new Set(authors(write))].map((policy) => ({ ...problem, policy })),
    );
    this.#setFindings(
      node,
      [...plan.problems, ...refused].filter(({ policy }) => covers(policy)),
    );
  }

  forget(node: Node): void {
    this.#setMarks(node, undefined);
    this.#setFindings(node, []);
  }

  /** How many problems each policy has with single objects, and the first few. */
  problems(most: number): Map<string, { count: number; listed: StatusProblem[] }> {
    const byPolicy = new Map<string, { count: number; nodes: Set<Node> }>();
    for (const [node, findings] of this.#findings) {
      for (const { policy } of findings) {
        const group = byPolicy.get(policy) ?? { count: 0, nodes: new Set() };
        byPolicy.set(policy, group);
        group.count++;
        group.nodes.add(node);
      }
    }
    return new Map(
      [...byPolicy].map(([policy, { count, nodes }]) => [policy, { count, listed: this.#list(policy, nodes, most) }]),
    );
  }

  problemsByReason(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const findings of this.#findings.values())
      for (const { reason } of findings) counts.set(reason, (counts.get(reason) ?? 0) + 1);
    return counts;
  }

  /** Conflicts are common and harmless, so they come last, and crowd out nothing that needs mending. */
  #list(policy: string, nodes: ReadonlySet<Node>, most: number): StatusProblem[] {
    const pick = (conflicts: boolean): StatusProblem[] => {
      const of = (node: Node): Finding[] =>
        (this.#findings.get(node) ?? []).filter(
          (each) => each.policy === policy && (each.reason === 'Conflict') === conflicts,
        );
      const first = firstById(
        [...nodes].filter((node) => of(node).length > 0),
        most,
      );
      return first.flatMap((node) => of(node).map((finding) => inWords(node, finding)));
    };
    return [...pick(false), ...pick(true)].slice(0, most);
  }

  #setMarks(node: Node, marks: Marks | undefined): void {
    const before = this.#marks.get(node);
    if (before === marks) return;
    for (const mark of before ?? []) {
      const count = (this.#counts.get(mark) ?? 0) - 1;
      if (count === 0) this.#counts.delete(mark);
      else this.#counts.set(mark, count);
    }
    for (const mark of marks ?? []) this.#counts.set(mark, (this.#counts.get(mark) ?? 0) + 1);
    if (marks) this.#marks.set(node, marks);
    else this.#marks.delete(node);
    this.version++;
  }

  #setFindings(node: Node, findings: readonly Finding[]): void {
    if (findings.length > 0) this.#findings.set(node, findings);
    else if (!this.#findings.delete(node)) return;
    this.version++;
  }
}

function inWords(node: Node, finding: Finding): StatusProblem {
  if (!('remedy' in finding)) return describeProblem(node.object, finding);
  const { policy: _, ...problem } = finding;
  return problem;
}
