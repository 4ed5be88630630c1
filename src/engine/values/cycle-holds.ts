import type { Slot } from '../../model/key.ts';
import type { Entry } from '../ledger/format.ts';
import type { Node } from '../links/graph.ts';
import { Choice, first } from './placeholder.ts';
import { type Candidate, type Contest, type Hold, type Ranking, winnerOf } from './ranking.ts';

type Rankings = ReadonlyMap<Slot, Ranking>;

/**
 * Says which held values count in a cycle.
 *
 * While a parent is missing, whatever Heirloom writes is held from then on. If every held value counted, it could go
 * round the cycle and change the decision that wrote it. So the cycle is first decided as if nothing were held. Where
 * that leaves a held key without an offer, the held value counts, and the cycle is decided again.
 *
 * On a key that has once been left without an offer, Heirloom neither replaces a held value nor writes a new one.
 * The held values that count are therefore the same before, during and after its writes, and so is the decision.
 */
export class CycleHolds {
  /** The members' rankings from each time that the cycle has been decided. */
  readonly #earlier: ReadonlyMap<Node, Rankings>[] = [];
  /** The held values that the latest decision left out. */
  #ignored: { readonly node: Node; readonly slot: Slot; readonly entry: Entry }[] = [];

  /** Ranks a member's keys, with only the held values that count. */
  rank(node: Node, contest: Contest, holdOf: (slot: Slot, entry: Entry) => Hold | undefined): Map<Slot, Ranking> {
    const held = new Set<Slot>();
    const rankings = contest.rank((slot, entry) => {
      const hold = holdOf(slot, entry);
      if (!hold) return undefined;
      if (!this.#hadNoOffer(node, slot, entry.fallback)) {
        this.#ignored.push({ node, slot, entry });
        return undefined;
      }
      held.add(slot);
      return hold;
    });
    if (this.#earlier.length === 0) return rankings;

    for (const [slot, ranking] of rankings) {
      const competes = (candidate: Candidate): boolean => {
        if (candidate.kind !== 'offer' || !(candidate.cell instanceof Choice)) return true;
        if (held.has(slot)) return false;
        return !candidate.standing.uncertain || !this.#hadNoOffer(node, slot, candidate.rule.spec.fallback);
      };
      const candidates = ranking.candidates.filter(competes);
      const fallbacks = ranking.fallbacks.filter(competes);
      rankings.set(slot, { ...ranking, candidates, fallbacks, effective: first(candidates.map(({ cell }) => cell)) });
    }
    return rankings;
  }

  /** Takes note of the members' settled decisions. Returns whether more held values count now than they were given. */
  admitsMore(decisions: readonly { readonly node: Node; readonly rankings: Rankings }[]): boolean {
    const ignored = this.#ignored;
    if (ignored.length === 0) return false;
    this.#ignored = [];
    this.#earlier.push(new Map(decisions.map(({ node, rankings }) => [node, rankings])));
    return ignored.some(({ node, slot, entry }) => this.#hadNoOffer(node, slot, entry.fallback));
  }

  /** A fallback offer replaces only a fallback, so it counts as an offer only if `forFallback` is set. */
  #hadNoOffer(node: Node, slot: Slot, forFallback: boolean | undefined): boolean {
    return this.#earlier.some((members) => {
      const ranking = members.get(node)?.get(slot);
      const winner = ranking && winnerOf(ranking);
      return winner?.kind !== 'offer' || (winner.rule.spec.fallback && !forFallback);
    });
  }
}
