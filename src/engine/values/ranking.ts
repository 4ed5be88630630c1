import { keyProblem, labelValueProblem } from '../../api/keys.ts';
import { isLabel, keyOf, type Slot } from '../../model/key.ts';
import { append } from '../../util/collections.ts';
import type { Entry } from '../ledger/format.ts';
import type { Holdings } from '../ledger/ownership.ts';
import type { Node } from '../links/graph.ts';
import type { Configuration } from '../policies/configuration.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type Cell, Choice, first, valueIn } from './placeholder.ts';
import type { Standing } from './policy-match.ts';
import { valueOn } from './value.ts';

export interface Offer {
  readonly kind: 'offer';
  readonly cell: Cell;
  readonly rule: Rule;
  readonly standing: Standing;
}

/** `paused`: its policy is in DryRun or invalid. `template`: it was born from a template that still has the key. */
export type HoldCause = 'paused' | 'out-of-sight' | 'unserved' | 'template';

export interface Hold {
  readonly policy: Policy;
  readonly cause: HoldCause;
}

export type Candidate =
  Offer | { readonly kind: 'own'; readonly cell: Cell } | ({ readonly kind: 'held'; readonly cell: Cell } & Hold);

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
  effective: Cell | undefined;
  /** The own value, unless a lock keeps it displaced. */
  readonly own: string | undefined;
  /** The policy that keeps the own value away even if nothing is handed down. */
  clearedBy: Policy | undefined;
  readonly lock: Rule | undefined;
}

export function invalidity(slot: Slot, value: string): string | undefined {
  return keyProblem(keyOf(slot)) ?? (isLabel(slot) ? labelValueProblem(value) : undefined);
}

export function winnerOf({ candidates, fallbacks, effective }: Ranking): Candidate | undefined {
  if (!valueIn(effective)) return fallbacks.find(({ cell }) => valueIn(cell));
  const chosen = effective instanceof Choice && candidates.length > 1 ? effective.chosen : effective;
  return candidates.find(({ cell }) => cell === chosen);
}

/**
 * A mistyped source must change nothing. Its policy offers only held values and locked ones, and what it holds still
 * beats the offers that it beat before.
 */
function awaitsSource({ rule, cell }: Offer, entry: Entry | undefined, hold: Hold | undefined): boolean {
  if (rule.policy.lacksSource && !rule.spec.locked && !(cell instanceof Choice) && cell.origin !== 'held') return true;
  return (
    hold?.policy.lacksSource === true &&
    rule.policy.rank >= hold.policy.rank &&
    (rule.spec.fallback || !entry?.fallback)
  );
}

/** Gathers what the rules want of one place, an object's top level or a pod template, and ranks it key by key. */
export class Contest {
  /** The locked rules of which this is a source or a target. */
  readonly locks: Rule[] = [];
  readonly #node: Node;
  readonly #holdings: Holdings;
  readonly #config: Configuration;
  readonly #offers = new Map<Slot, Offer[]>();
  readonly #exclusives: { readonly rule: Rule; readonly uncertain: boolean }[] = [];

  constructor(node: Node, holdings: Holdings, config: Configuration) {
    this.#node = node;
    this.#holdings = holdings;
    this.#config = config;
  }

  /** Call with the best rule first. */
  offer(slot: Slot, cell: Cell, rule: Rule, standing: Standing): void {
    append(this.#offers, slot, { kind: 'offer', cell, rule, standing });
  }

  /** Call with the best rule first. */
  exclude(rule: Rule, { uncertain }: Standing): void {
    this.#exclusives.push({ rule, uncertain });
  }

  rank(holdOf: (slot: Slot, entry: Entry) => Hold | undefined): Map<Slot, Ranking> {
    const rankings = new Map<Slot, Ranking>();
    const add = (slot: Slot): void => {
      if (rankings.has(slot)) return;
      const entry = this.#holdings.account.mine.get(slot);
      rankings.set(slot, this.#rank(slot, entry, entry && holdOf(slot, entry)));
    };
    for (const slot of this.#offers.keys()) add(slot);
    for (const slot of this.#holdings.account.mine.keys()) add(slot);
    if (this.#exclusives.length > 0) {
      for (const slot of this.#holdings.ownValues().keys())
        if (this.#exclusives.some(({ rule }) => rule.writes(slot))) add(slot);
    }
    return rankings;
  }

  #rank(slot: Slot, entry: Entry | undefined, hold: Hold | undefined): Ranking {
    const lock = this.locks.find((rule) => rule.writes(slot));
    const other = this.#holdings.account.others.get(slot);
    const foreign = other !== undefined && this.#config.custody(other, this.#node.object.type.cluster) === 'foreign';
    const exclusive = this.#exclusives.find(
      ({ rule }) => rule.writes(slot) && (!foreign || rule.spec.locked) && (!lock || rule.policy.mayOfferLocked),
    );
    // A displaced value never returns to a locked key: leaving a tree must not bring back what the tree forbade.
    const buried = lock !== undefined && entry !== undefined;
    const own = buried ? undefined : this.#holdings.get(slot);
    const ranking: Ranking = {
      candidates: [],
      fallbacks: [],
      barred: [],
      effective: undefined,
      own,
      clearedBy: undefined,
      lock,
    };

    for (const offer of this.#offers.get(slot) ?? []) {
      if (awaitsSource(offer, entry, hold)) continue;
      const why = this.#bar(offer, slot, ranking, { foreign, exclusive: exclusive?.rule });
      if (why) ranking.barred.push({ offer, why });
      else (offer.rule.spec.fallback ? ranking.fallbacks : ranking.candidates).push(offer);
    }

    if (hold && entry?.value !== undefined) {
      const held = { kind: 'held', cell: valueOn(this.#node, slot, entry.value, 'held'), ...hold } as const;
      (entry.fallback ? ranking.fallbacks : ranking.candidates).push(held);
    }
    if (hold && (entry?.value === undefined || entry.fallback)) ranking.clearedBy = hold.policy;
    else if (exclusive && !exclusive.uncertain) ranking.clearedBy = exclusive.rule.policy;
    else if (buried) ranking.clearedBy = lock.policy;
    else if (own !== undefined) ranking.candidates.push({ kind: 'own', cell: valueOn(this.#node, slot, own, 'own') });

    ranking.effective = first(ranking.candidates.map(({ cell }) => cell));
    return ranking;
  }

  #bar(
    offer: Offer,
    slot: Slot,
    { own, lock }: Ranking,
    key: { foreign: boolean; exclusive: Rule | undefined },
  ): Bar | undefined {
    const { rule, cell } = offer;
    const { fallback, locked } = rule.spec;
    if (!(cell instanceof Choice) && (rule.mayBeInvalid || cell.origin === 'stored') && invalidity(slot, cell.value))
      return 'invalid';
    if (lock && !rule.policy.mayOfferLocked) return 'locked';
    if (key.exclusive && (fallback || key.exclusive.outranks(rule))) return 'exclusive';
    if (key.foreign) return locked && !fallback ? undefined : 'foreign';
    // A value that a lock keeps displaced still decides who competes, or displacing it would change the winner.
    const rival = fallback ? own : this.#holdings.get(slot);
    return rival === undefined || this.#displaces(offer, slot, rival) ? undefined : 'own';
  }

  #displaces({ rule, standing }: Offer, slot: Slot, own: string): boolean {
    if (rule.spec.fallback) return false;
    if (own === '' && rule.identity?.id === slot) return true;
    const isTemplate = this.#holdings !== this.#node.holdings;
    switch (rule.spec.onConflict) {
      case 'Keep':
        return false;
      case 'KeepSources':
        return isTemplate || !standing.source;
      case 'Overwrite':
        return true;
      case 'Exclusive':
        return isTemplate || !rule.inherited || !standing.topmost;
    }
  }
}
