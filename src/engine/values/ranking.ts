import { keyProblem, labelValueProblem } from '../../api/keys.ts';
import { isLabel, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { append, emptyList } from '../../util/collections.ts';
import { Pool } from '../../util/pool.ts';
import type { Entry } from '../ledger/format.ts';
import type { Ownership } from '../ledger/ownership.ts';
import type { Node } from '../links/graph.ts';
import type { Problem } from '../plan/problems.ts';
import type { Configuration } from '../policies/configuration.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { CyclePlaceholder, first, type MaybeValue, valueIn } from './placeholder.ts';
import type { PolicyMatch } from './policy-match.ts';
import type { TagRanking } from './tags.ts';
import { valueOn } from './value.ts';

export interface Offer {
  readonly kind: 'offer';
  readonly maybe: MaybeValue;
  readonly rule: Rule;
  readonly match: PolicyMatch;
}

/** Why a value is held. `holding` in explain.ts puts each cause into words. */
export type HoldCause = 'paused' | 'out-of-sight' | 'unserved' | 'template' | 'table' | 'expression';

export interface Hold {
  readonly policy: Policy;
  readonly cause: HoldCause;
}

export type HoldOf = (key: MetadataKey, entry: Entry) => Hold | undefined;

/** A rule that leaves no own value. While it is `uncertain` of its offer, it removes none. */
export interface Exclusion {
  readonly rule: Rule;
  readonly uncertain: boolean;
}

export type Candidate =
  | Offer
  | { readonly kind: 'own'; readonly maybe: MaybeValue }
  | ({ readonly kind: 'held'; readonly maybe: MaybeValue } & Hold);

/** Why an offer does not compete. */
export type Bar = 'own' | 'foreign' | 'exclusive' | 'locked' | 'invalid';

/** Everything that could be one key's value in one place, best first. */
export interface Ranking {
  /** Competing offers, then a held value, then the own one. */
  readonly candidates: Candidate[];
  /** They count only if no candidate has a value, and are never handed on. */
  readonly fallbacks: Candidate[];
  readonly barred: { readonly offer: Offer; readonly why: Bar }[];
  /** The first of `candidates` that has a value. */
  effective: MaybeValue | undefined;
  /** The own value, unless a lock keeps it displaced. */
  readonly own: string | undefined;
  /** The policy that keeps the own value displaced even if nothing is handed down. */
  clearedBy: Policy | undefined;
  readonly lock: Rule | undefined;
  readonly hold?: Hold | undefined;
  /** Set while the key's formulas wait for a cycle to be settled. */
  readonly postponed?: true;
  /** These two are set for an annotation in which rules keep tags. */
  readonly tags?: TagRanking;
  readonly problems?: readonly Pick<Problem, 'reason' | 'policy' | 'detail'>[];
}

export function isOffer(candidate: Candidate): candidate is Offer {
  return candidate.kind === 'offer';
}

function byRank(a: { readonly rule: Rule }, b: { readonly rule: Rule }): number {
  return Number(b.rule.outranks(a.rule)) - Number(a.rule.outranks(b.rule));
}

/** A derived value depends on what a tenant can set, so it never counts for a locked key. */
function countsUnderLock({ policy, content }: Rule): boolean {
  return policy.mayOfferLocked && content.kind !== 'derive';
}

const keyProblems = new Pool<string>();
const problemOfKey = (key: MetadataKey): string => keyProblem(nameOfKey(key)) ?? '';

export function invalidity(key: MetadataKey, value: string): string | undefined {
  return keyProblems.get(key, problemOfKey) || (isLabel(key) ? labelValueProblem(value) : undefined);
}

/** Every candidate for a key, including the fallbacks and the barred offers. */
export function allCandidates({ candidates, fallbacks, barred }: Ranking): Candidate[] {
  return [...candidates, ...fallbacks, ...barred.map(({ offer }) => offer)];
}

export function winnerOf(ranking: Ranking | undefined): Candidate | undefined {
  if (!ranking) return undefined;
  const { candidates, fallbacks, effective } = ranking;
  if (!valueIn(effective)) return fallbacks.find(({ maybe }) => valueIn(maybe));
  const chosen = effective instanceof CyclePlaceholder && candidates.length > 1 ? effective.chosen : effective;
  return candidates.find(({ maybe }) => maybe === chosen);
}

/** The policy whose value wins, if it is not the object's own. */
export function writerOf(ranking: Ranking | undefined): Policy | undefined {
  const winner = winnerOf(ranking);
  if (winner?.kind === 'offer') return winner.rule.policy;
  return winner?.kind === 'held' ? winner.policy : undefined;
}

/**
 * Whether to drop an offer so that a mistyped source changes nothing. A policy that lacks its source offers only held
 * and locked values, and a value that it holds still beats the offers that it beat before.
 */
function awaitsSource({ rule, maybe }: Offer, entry: Entry | undefined, hold: Hold | undefined): boolean {
  if (rule.policy.lacksSource && !rule.spec.locked && !(maybe instanceof CyclePlaceholder) && maybe.origin !== 'held')
    return true;
  return (
    hold?.policy.lacksSource === true &&
    rule.policy.rank >= hold.policy.rank &&
    (rule.spec.fallback || !entry?.fallback)
  );
}

/** Gathers what the rules want of one place, an object's top level or a pod template, and ranks it key by key. */
export class Ranker {
  /** The locked rules for which the object is a source or a target. */
  readonly locks: Rule[] = [];
  readonly node: Node;
  readonly ownership: Ownership;
  readonly config: Configuration;
  readonly #offers = new Map<MetadataKey, Offer[]>();
  readonly #exclusives: Exclusion[] = [];
  /** Kept from the start, because a write can replace the node's ownership while a large cycle is being decided. */
  readonly #isTemplate: boolean;

  constructor(node: Node, ownership: Ownership, config: Configuration) {
    this.node = node;
    this.ownership = ownership;
    this.config = config;
    this.#isTemplate = ownership !== node.ownership;
  }

  /** Call with the best rule first. */
  offer(key: MetadataKey, maybe: MaybeValue, rule: Rule, match: PolicyMatch): void {
    append(this.#offers, key, { kind: 'offer', maybe, rule, match });
  }

  /** Call with the best rule first. */
  exclude(rule: Rule, { uncertain }: PolicyMatch): void {
    this.#exclusives.push({ rule, uncertain });
  }

  rank(holdOf: HoldOf): Map<MetadataKey, Ranking> {
    const rankings = new Map<MetadataKey, Ranking>();
    const add = (key: MetadataKey): void => {
      if (rankings.has(key)) return;
      const entry = this.ownership.ledger.mine.get(key);
      rankings.set(
        key,
        this.#rank(key, this.#offers.get(key) ?? emptyList, entry && holdOf(key, entry), this.#exclusives),
      );
    };
    for (const key of this.#offers.keys()) add(key);
    for (const key of this.ownership.ledger.mine.keys()) add(key);
    if (this.#exclusives.length > 0) {
      for (const key of this.ownership.ownValues().keys())
        if (this.#exclusives.some(({ rule }) => rule.writes(key))) add(key);
    }
    return rankings;
  }

  /** Ranks one key with other offers, in any order, and more exclusions. */
  rankAgain(
    key: MetadataKey,
    offers: readonly Offer[],
    hold: Hold | undefined,
    more: readonly Exclusion[] = emptyList,
  ): Ranking {
    const exclusives = more.length === 0 ? this.#exclusives : [...this.#exclusives, ...more].sort(byRank);
    return this.#rank(key, offers.length > 1 ? offers.toSorted(byRank) : offers, hold, exclusives);
  }

  #rank(key: MetadataKey, offers: readonly Offer[], hold: Hold | undefined, exclusives: readonly Exclusion[]): Ranking {
    const entry = this.ownership.ledger.mine.get(key);
    const lock = this.locks.find((rule) => rule.writes(key));
    const other = this.ownership.ledger.others.get(key);
    const foreign = other !== undefined && this.config.custody(other, this.node.object.type.cluster) === 'foreign';
    const exclusive = exclusives.find(
      ({ rule }) => rule.writes(key) && (!foreign || rule.spec.locked) && (!lock || countsUnderLock(rule)),
    );
    // A locked key never gets its displaced value back, or leaving a tree would restore what the tree forbade.
    const staysDisplaced = lock !== undefined && entry !== undefined;
    const own = staysDisplaced ? undefined : this.ownership.get(key);
    const ranking: Ranking = {
      candidates: [],
      fallbacks: [],
      barred: [],
      effective: undefined,
      own,
      clearedBy: undefined,
      lock,
      hold,
    };

    for (const offer of offers) {
      if (awaitsSource(offer, entry, hold)) continue;
      const why = this.#bar(offer, key, ranking, foreign, exclusive?.rule);
      if (why) ranking.barred.push({ offer, why });
      else (offer.rule.spec.fallback ? ranking.fallbacks : ranking.candidates).push(offer);
    }

    if (hold && entry?.value !== undefined) {
      // A namespaceSelector reads no held value, but must go on reading this one, or a broken table would remove keys.
      const origin = hold.cause === 'table' || hold.cause === 'expression' ? 'derived' : 'held';
      const held = { kind: 'held', maybe: valueOn(this.node, key, entry.value, origin), ...hold } as const;
      (entry.fallback ? ranking.fallbacks : ranking.candidates).push(held);
    }
    if (hold && (entry?.value === undefined || entry.fallback)) ranking.clearedBy = hold.policy;
    else if (exclusive && !exclusive.uncertain) ranking.clearedBy = exclusive.rule.policy;
    else if (staysDisplaced) ranking.clearedBy = lock.policy;
    else if (own !== undefined) ranking.candidates.push({ kind: 'own', maybe: valueOn(this.node, key, own, 'own') });

    ranking.effective = first(ranking.candidates.map(({ maybe }) => maybe));
    return ranking;
  }

  #bar(offer: Offer, key: MetadataKey, { own, lock }: Ranking, foreign: boolean, exclusive?: Rule): Bar | undefined {
    const { rule, maybe } = offer;
    const { fallback, locked } = rule.spec;
    const needsCheck = !(maybe instanceof CyclePlaceholder) && (rule.mayBeInvalid || maybe.origin === 'stored');
    if (needsCheck && invalidity(key, maybe.value)) return 'invalid';
    if (lock && !countsUnderLock(rule)) return 'locked';
    if (exclusive && (fallback || exclusive.outranks(rule))) return 'exclusive';
    if (foreign) return locked && !fallback ? undefined : 'foreign';
    // A value that a lock keeps displaced still decides who competes, or displacing it would change the winner.
    const rival = fallback ? own : this.ownership.get(key);
    return rival === undefined || this.#displaces(offer, key, rival) ? undefined : 'own';
  }

  #displaces({ rule, match }: Offer, key: MetadataKey, own: string): boolean {
    if (rule.spec.fallback) return false;
    if (own === '' && rule.idLabel === key) return true;
    switch (rule.spec.onConflict) {
      case 'Keep':
        return false;
      case 'KeepSources':
        return this.#isTemplate || !match.source;
      case 'Overwrite':
        return true;
      case 'Exclusive':
        return this.#isTemplate || rule.content.kind !== 'inherit' || !match.topmost;
    }
  }
}
