import { emptyList, flatMap } from '../../util/collections.ts';
import type { PolicyCounts, Plan as PublicPlan, Sides, Verdict } from '../interface.ts';
import type { Node } from '../links/graph.ts';
import type { Decision } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import { winnerOf } from '../values/ranking.ts';
import { knownSensitivity } from '../values/sensitivity.ts';
import type { Change, Place } from './change.ts';
import type { Problem } from './problems.ts';
import type { Write } from './write.ts';

export type Remains = Pick<PolicyCounts, 'owed' | 'stays'>;

type Parts = Pick<
  Plan,
  'decision' | 'places' | 'changes' | 'withheld' | 'deferred' | 'problems' | 'verdicts' | 'writes' | 'waiting'
>;

/** A plan, with the rankings behind it, which only the engine sees. The parts that few hosts need are getters. */
export class Plan implements PublicPlan {
  readonly decision: Decision;
  /** The top level, and then each pod template that may be written. */
  readonly places: readonly Place[];
  readonly changes: readonly Change[];
  readonly withheld: readonly Change[];
  readonly deferred: readonly Change[];
  readonly problems: readonly Problem[];
  readonly verdicts: readonly Verdict[];
  readonly writes: readonly Write[];
  readonly waiting: boolean;
  private readonly remains: Remains;
  private readonly inOneCycle: (a: Node, b: Node) => boolean;

  constructor(parts: Parts & { remains: Remains; inOneCycle(a: Node, b: Node): boolean }) {
    this.decision = parts.decision;
    this.places = parts.places;
    this.changes = parts.changes;
    this.withheld = parts.withheld;
    this.deferred = parts.deferred;
    this.problems = parts.problems;
    this.verdicts = parts.verdicts;
    this.writes = parts.writes;
    this.waiting = parts.waiting;
    this.remains = parts.remains;
    this.inOneCycle = parts.inOneCycle;
  }

  get handle(): Node {
    return this.decision.node;
  }

  get matches(): PublicPlan['matches'] {
    return this.decision.matches;
  }

  get writeAfter(): readonly Node[] {
    const { found } = this.decision.parents;
    if (found.length === 0) return emptyList;
    return found.map(({ node }) => node).filter((parent) => !this.inOneCycle(parent, this.handle));
  }

  get counts(): PolicyCounts {
    const held: string[] = [];
    for (const { rankings } of this.places) {
      for (const ranking of rankings.values()) {
        const winner = winnerOf(ranking);
        if (winner?.kind === 'held' && winner.cause !== 'template') held.push(winner.policy.id);
      }
    }
    const places = this.handle.object.deleting ? [] : this.places;
    const { owed, stays } = this.remains;
    return { written: flatMap(places, ({ ownership }) => ownership.ledger.mentions), held, owed, stays };
  }

  get leftAlone(): PublicPlan['leftAlone'] {
    return this.decision.spared.length > 0 ? knownSensitivity(this.handle) : undefined;
  }

  sidesOf(problem: Problem): Sides {
    const { key, template, policy } = problem;
    const verdict = this.verdicts.find(({ finding }) => finding === problem);
    if (verdict) return { value: verdict.value };
    const place = this.places.find((each) => each.template === template);
    if (key === undefined || !place) return {};
    const barred = place.rankings
      .get(key)
      ?.barred.find(({ offer }) => offer.rule.policy.id === policy && !offer.rule.spec.fallback);
    const change = this.withheld.find((each) => each.key === key && each.place === place);
    return { value: place.ownership.present(key), offered: change ? change.to : valueIn(barred?.offer.maybe)?.value };
  }
}
