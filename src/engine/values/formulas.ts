import type { MetadataKey } from '../../model/key.ts';
import { append, emptyList } from '../../util/collections.ts';
import { type Computation, Computer } from '../computed/computer.ts';
import type { Formula } from '../computed/formulas.ts';
import type { Entry } from '../ledger/format.ts';
import type { Ownership } from '../ledger/ownership.ts';
import type { Node } from '../links/graph.ts';
import { isTenant, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import type { CycleHolds } from './cycle-holds.ts';
import { CyclePlaceholder, valueIn } from './placeholder.ts';
import type { PolicyMatch } from './policy-match.ts';
import {
  allCandidates,
  type Candidate,
  type Exclusion,
  type Hold,
  type HoldOf,
  isOffer,
  type Offer,
  type Ranker,
  type Ranking,
  winnerOf,
  writerOf,
} from './ranking.ts';
import { rankTags } from './tags.ts';
import { skips } from './targets.ts';
import { type Value, valueOn } from './value.ts';

interface Wanted {
  readonly formula: Formula;
  readonly rule: Rule;
  readonly match: PolicyMatch;
}

/** One formula, evaluated on one object. It has an offer if it gave a value, and a hold if it could not be evaluated. */
export interface Computed extends Wanted {
  readonly computation: Computation;
  readonly offer: Offer | undefined;
  readonly hold: Hold | undefined;
}

/** A pod template gives its workload's `top` level, and the top level of a cycle's member gives the `cycle`. */
export interface Setting {
  readonly top?: FormulaRanker | undefined;
  readonly cycle?: CycleHolds | undefined;
}

const isPlaceholder = ({ maybe }: Candidate): boolean => maybe instanceof CyclePlaceholder;

function awaitsCycle(ranking: Ranking | undefined): boolean {
  if (!ranking) return false;
  const { candidates, fallbacks, barred } = ranking;
  return (
    candidates.some(isPlaceholder) || fallbacks.some(isPlaceholder) || barred.some(({ offer }) => isPlaceholder(offer))
  );
}

/** The candidates above the winner. They had no value yet when members that waited for each other had to choose. */
function passedOver(ranking: Ranking | undefined): readonly Candidate[] {
  const position = ranking?.candidates.indexOf(winnerOf(ranking) as Candidate) ?? -1;
  return ranking && position > 0 ? ranking.candidates.slice(0, position) : emptyList;
}

function mayHaveWritten(rule: Rule, entry: Entry | undefined): boolean {
  if (!entry || entry.tags) return false;
  return (entry.policy === '' || entry.policy === rule.policy.id) && !entry.fallback === !rule.spec.fallback;
}

/**
 * Adds `derive` and `tags` rules to the rankings that the other rules have made of one place. A key is ranked after
 * the keys that it reads. The policies have no loop, or they would not be valid.
 */
export class FormulaRanker {
  readonly computed: Computed[] = [];
  /** The keys that read a value which is still going round a cycle of objects. They get no offer until `resume`. */
  readonly postponed: Set<MetadataKey>;
  readonly #node: Node;
  readonly #ownership: Ownership;
  readonly #ranker: Ranker;
  readonly #rankings: Map<MetadataKey, Ranking>;
  readonly #holdOf: HoldOf;
  readonly #computer: Computer;
  /** A pod template evaluates nothing itself. It is given its workload's results. */
  readonly #top: FormulaRanker | undefined;
  readonly #wanted = new Map<MetadataKey, Wanted[]>();
  readonly #due = new Set<MetadataKey>();
  /** The formulas that would read a held value of their own key, which may be their own earlier result. */
  readonly #skipped = new Set<Formula>();
  #settled = false;

  constructor(ranker: Ranker, rankings: Map<MetadataKey, Ranking>, holdOf: HoldOf, { top, cycle }: Setting) {
    this.#node = ranker.node;
    this.#ownership = ranker.ownership;
    this.#ranker = ranker;
    this.#rankings = rankings;
    this.#holdOf = holdOf;
    this.#computer = new Computer(ranker.node, ranker.config);
    this.#top = top;
    this.postponed = cycle?.postponedOn(ranker.node) ?? new Set();
  }

  /** The marks of the tables and rows that were read. */
  get rows(): readonly string[] {
    return this.#computer.rows;
  }

  /** Give the rules best first. The keys for which `isFixed` is true keep the rankings that they have. */
  rank(rules: readonly Omit<Wanted, 'formula'>[], isFixed: (key: MetadataKey) => boolean): this {
    for (const { rule, match } of rules) {
      for (const formula of rule.formulas) {
        if (!isFixed(formula.key) && !skips(this.#node, rule, formula.key))
          append(this.#wanted, formula.key, { formula, rule, match });
      }
    }
    for (const key of this.#wanted.keys()) this.#due.add(key);
    for (const [key, { tags }] of this.#ownership.ledger.mine) if (tags) this.#due.add(key);
    for (const key of this.#due) this.#rankingOf(key);
    return this;
  }

  /** Ranks the postponed keys, once the cycle's placeholders are settled. */
  resume(): void {
    this.#settled = true;
    for (const key of this.postponed) this.#due.add(key);
    for (const key of this.#due) this.#rankingOf(key);
  }

  #rankingOf(key: MetadataKey): Ranking | undefined {
    if (this.#due.delete(key)) this.#rankings.set(key, this.#rank(key));
    return this.#rankings.get(key);
  }

  #rank(key: MetadataKey): Ranking {
    const wanted = this.#wanted.get(key) ?? emptyList;
    const before = this.#rankings.get(key);
    const entry = this.#ownership.ledger.mine.get(key);
    const hasTags = entry?.tags !== undefined || wanted.some(({ rule }) => rule.content.kind === 'tags');
    let offers = before ? allCandidates(before).filter(isOffer) : [];
    if (this.#mustWait(key, wanted, hasTags)) {
      this.postponed.add(key);
      return { ...this.#ranker.rankAgain(key, offers, undefined), postponed: true };
    }
    let hold = before?.hold;
    if (this.#settled) {
      const lost = passedOver(before);
      offers = offers.flatMap((offer) =>
        valueIn(offer.maybe) && !lost.includes(offer) ? { ...offer, maybe: valueIn(offer.maybe) as Value } : [],
      );
      hold = entry && this.#holdOf(key, entry);
    }
    // Tags are held one by one.
    if (entry?.tags) hold = undefined;
    const plain = (): Ranking => this.#ranker.rankAgain(key, offers, hold);
    const all = [...offers];
    const tags: Computed[] = [];
    const exclusions: Exclusion[] = [];
    let failed: Pick<Computed, 'rule' | 'hold'> | undefined;
    for (const each of wanted) {
      const result = this.#compute(each, plain);
      if ((this.#top ?? this).#skipped.has(each.formula) && !each.rule.tagFormat && mayHaveWritten(each.rule, entry))
        failed ??= { rule: each.rule, hold };
      if (!result) continue;
      const { rule, match, offer } = result;
      this.computed.push(result);
      if (rule.content.kind === 'tags') {
        tags.push(result);
        continue;
      }
      if (offer) all.push(offer);
      if (rule.exclusive) exclusions.push({ rule, uncertain: match.uncertain || result.hold !== undefined });
      if (result.hold && mayHaveWritten(rule, entry)) failed ??= result;
    }
    // What a failed or skipped rule wrote keeps that rule's rank.
    const above = failed?.rule;
    const unbeaten = above
      ? all.filter(({ rule }) => !above.outranks(rule) || rule.spec.fallback !== above.spec.fallback)
      : all;
    const whole = this.#ranker.rankAgain(key, unbeaten, failed?.hold ?? hold, exclusions);
    return hasTags ? rankTags(this.#ranker, key, whole, tags, this.#holdOf) : whole;
  }

  #mustWait(key: MetadataKey, wanted: readonly Wanted[], hasTags: boolean): boolean {
    if (this.#settled) return false;
    if ((this.#top ?? this).postponed.has(key) || (hasTags && awaitsCycle(this.#rankings.get(key)))) return true;
    if (this.#top) return false;
    const waits = (read: MetadataKey): boolean => awaitsCycle(this.#rankingOf(read)) || this.postponed.has(read);
    return wanted.some(({ formula }) => formula.expression.keys.some(waits));
  }

  #compute(wanted: Wanted, plain: () => Ranking): Computed | undefined {
    const { formula, rule, match } = wanted;
    if (this.#top) return this.#top.computed.find((each) => each.formula === formula);
    const { key, expression } = formula;
    const inputs = new Map<MetadataKey, string | undefined>();
    let source: Node | undefined;
    for (const read of expression.keys) {
      const ranking = read === key ? plain() : this.#rankingOf(read);
      if (read === key && winnerOf(ranking)?.kind === 'held') return void this.#skipped.add(formula);
      const value = ranking ? this.#read(read, ranking, match, read === key) : undefined;
      inputs.set(read, ranking ? value?.value : this.#ownership.get(read));
      // An own value has a ranking only while something else wants its key, so it must not decide the source.
      if (value?.source !== this.#node) source ??= value?.source;
    }
    const computation = this.#computer.compute(rule.policy, expression, inputs);
    const { outcome } = computation;
    const on = this.#node;
    const maybe: Value | undefined =
      outcome.kind === 'value'
        ? { value: outcome.value, origin: 'derived', key, source: source ?? on, rule, on }
        : undefined;
    const cause = outcome.kind === 'failed' ? 'expression' : outcome.kind === 'no-table' ? 'table' : undefined;
    if (cause) match.readsWritten = true;
    return {
      formula,
      rule,
      match,
      computation,
      offer: maybe && { kind: 'offer', maybe, rule, match },
      hold: cause && { policy: rule.policy, cause },
    };
  }

  /**
   * A key's final value. Another policy reads a tenant's only once the tenant's account has written it, and never under
   * the key that is being computed, where each write would undo the other.
   */
  #read(key: MetadataKey, ranking: Ranking, match: PolicyMatch, isSameKey: boolean): Value | undefined {
    const unproven = (policy: Policy | undefined): boolean =>
      policy !== match.policy && Boolean(policy?.input.namespace);
    const winner = winnerOf(ranking);
    if (!unproven(winner ? writerOf(ranking) : ranking.clearedBy)) return valueIn(winner?.maybe);
    match.readsWritten = true;
    const stored = (value: string | undefined): Value | undefined =>
      value === undefined ? undefined : valueOn(this.#node, key, value, 'own');
    if (!isSameKey && isTenant(this.#ownership.ledger.mine.get(key)?.policy ?? ''))
      return stored(this.#ownership.present(key));
    const counts = (each: Candidate): boolean => isOffer(each) && !unproven(each.rule.policy) && !!valueIn(each.maybe);
    const best = (list: Candidate[]): Value | undefined => valueIn(list.find(counts)?.maybe);
    // A tenant's Exclusive rule bars every fallback, and that does not count here either.
    const barred = ranking.barred.flatMap(({ offer, why }) =>
      why === 'exclusive' && offer.rule.spec.fallback ? offer : [],
    );
    return best(ranking.candidates) ?? stored(ranking.own) ?? best([...ranking.fallbacks, ...barred]);
  }
}
