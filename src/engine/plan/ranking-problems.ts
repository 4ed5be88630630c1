import { emptyList } from '../../util/collections.ts';
import type { Decision } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import { invalidity, winnerOf } from '../values/ranking.ts';
import type { Place } from './change.ts';
import type { Problem } from './problems.ts';

/** The offers in one place that lost to an own value or were not valid, and a ledger there that is corrupt. */
export function rankingProblems({ rankings, ownership, template }: Place, { matches }: Decision): Problem[] {
  const problems: Problem[] = [];
  if (ownership.ledger.unreadable === 'corrupt') {
    for (const { policy } of matches) problems.push({ reason: 'CorruptLedger', policy: policy.id, template });
  }
  for (const [key, ranking] of rankings) {
    for (const problem of ranking.problems ?? emptyList) problems.push({ ...problem, key, template });
    let ownWins = ranking.barred.length > 0 && winnerOf(ranking)?.kind === 'own';
    for (const { offer, why } of ranking.barred) {
      const value = valueIn(offer.maybe)?.value;
      const { spec, policy } = offer.rule;
      if (value === undefined) continue;
      if (why === 'invalid') {
        const detail = invalidity(key, value);
        problems.push({ reason: 'InvalidValue', policy: policy.id, key, template, detail });
      } else if (ownWins && !spec.fallback && (why === 'foreign' || (why === 'own' && spec.onConflict === 'Keep'))) {
        ownWins = false;
        const detail = why === 'own' ? "the object's own value" : 'a value that another policy or Heirloom wrote';
        if (value !== ranking.own) problems.push({ reason: 'Conflict', policy: policy.id, key, template, detail });
      }
    }
  }
  return problems;
}
