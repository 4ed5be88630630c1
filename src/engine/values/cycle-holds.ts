import type { MetadataKey } from '../../model/key.ts';
import type { Entry } from '../ledger/format.ts';
import type { Node } from '../links/graph.ts';
import type { Rankings } from './decide.ts';
import { CyclePlaceholder, first } from './placeholder.ts';
import { type Candidate, type HoldOf, type Ranker, type Ranking, winnerOf } from './ranking.ts';

/**
 * Says which held values count in a cycle.
 *
 * While a parent is missing, whatever Heirloom writes is held from then on. If every held value counted, it could go
 * round the cycle and change the decision that wrote it. So the cycle is first decided as if nothing were held. Where
 * that leaves a held key without an offer, the held value counts, and the cycle is decided again.
 *
 * On a key that has once been left without an offer, Heirloom neither replaces a held value nor writes a new one.
 * The held values that count are therefore the same before, during and after its writes, and so is the decision.
 *
 * A key that is derived from what comes round the cycle is decided after it, so its held value never counts here.
 */
export class CycleHolds {
  /** The members' rankings from each time that the cycle has been decided. */
  readonly #earlier: ReadonlyMap<Node, Rankings>[] = [];
  readonly #postponed = new Map<Node, Set<MetadataKey>>();
  /** The held values that the latest decision left out. */
  #ignored: { readonly node: Node; readonly key: MetadataKey; readonly entry: Entry }[] = [];

  /** A member's keys that wait until the cycle is settled. Once a key is among them, it stays. */
  postponedOn(node: Node): Set<MetadataKey> {
    const keys = this.#postponed.get(node) ?? new Set();
    this.#postponed.set(node, keys);
    return keys;
  }

  /** Ranks a member's keys, with only the held values that count. */
  rank(node: Node, ranker: Ranker, holdOf: HoldOf): Map<MetadataKey, Ranking> {
    const held = new Set<MetadataKey>();
    const rankings = ranker.rank((key, entry) => {
      const hold = holdOf(key, entry);
      if (!hold) return undefined;
      if (!this.#hadNoOffer(node, key, entry.fallback)) {
        this.#ignored.push({ node, key, entry });
        return undefined;
      }
      held.add(key);
      return hold;
    });
    if (this.#earlier.length === 0) return rankings;

    for (const [key, ranking] of rankings) {
      const competes = (candidate: Candidate): boolean => {
        if (candidate.kind !== 'offer' || !(candidate.maybe instanceof CyclePlaceholder)) return true;
        if (held.has(key)) return false;
        return !candidate.match.uncertain || !this.#hadNoOffer(node, key, candidate.rule.spec.fallback);
      };
      const candidates = ranking.candidates.filter(competes);
      const fallbacks = ranking.fallbacks.filter(competes);
      rankings.set(key, { ...ranking, candidates, fallbacks, effective: first(candidates.map(({ maybe }) => maybe)) });
    }
    return rankings;
  }

  /**
   * Records the members' settled decisions. Returns whether more held values now count, so that another round is due.
   */
  admitsMore(decisions: readonly { readonly node: Node; readonly rankings: Rankings }[]): boolean {
    const ignored = this.#ignored;
    if (ignored.length === 0) return false;
    this.#ignored = [];
    this.#earlier.push(new Map(decisions.map(({ node, rankings }) => [node, rankings])));
    return ignored.some(({ node, key, entry }) => this.#hadNoOffer(node, key, entry.fallback));
  }

  /** A fallback offer replaces only a fallback, so it counts as an offer only if `forFallback` is set. */
  #hadNoOffer(node: Node, key: MetadataKey, forFallback: boolean | undefined): boolean {
    if (this.#postponed.get(node)?.has(key)) return false;
    return this.#earlier.some((members) => {
      const winner = winnerOf(members.get(node)?.get(key));
      return winner?.kind !== 'offer' || (winner.rule.spec.fallback && !forFallback);
    });
  }
}
