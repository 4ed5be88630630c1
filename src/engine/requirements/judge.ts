// Judges an object's effective values against the `require` rules that cover it.
import { isLabel, type MetadataKey } from '../../model/key.ts';
import { emptyList } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';
import { quoted } from '../../util/printable.ts';
import type { Verdict } from '../interface.ts';
import type { Change } from '../plan/change.ts';
import type { Problem } from '../plan/problems.ts';
import { type Decision, plannedValue } from '../values/decide.ts';
import type { EvaluationContext } from '../values/policy-match.ts';
import { whyUnwritten } from '../values/targets.ts';
import { whereToCorrect, whereToSet } from './remedies.ts';
import type { Requirement } from './requirement.ts';

/** A key whose change is `withheld` is judged by the value that stays. */
export function judge(decision: Decision, withheld: readonly Change[], context: EvaluationContext): readonly Verdict[] {
  const { node, matches } = decision;
  let verdicts: Verdict[] | undefined;
  for (const match of node.object.deleting ? emptyList : matches) {
    for (const rule of match.reached ? match.policy.requiring : emptyList) {
      // What no rule would write is not judged either, or it could never pass.
      if (whyUnwritten(rule, node, match, context)) continue;
      verdicts ??= [];
      for (const requirement of rule.requirements) verdicts.push(verdictOn(decision, requirement, withheld, context));
    }
  }
  return verdicts ?? emptyList;
}

function verdictOn(
  decision: Decision,
  requirement: Requirement,
  withheld: readonly Change[],
  context: EvaluationContext,
): Verdict {
  const { rule, demand, choices } = requirement;
  const key = requirement.key as MetadataKey;
  const stopped = withheld.find((change) => change.key === key && change.place.template === undefined);
  const value = stopped ? stopped.from : plannedValue(decision, key);
  if (value !== undefined && requirement.allows(value)) return { requirement, value, finding: undefined };

  const about = { policy: rule.policy.id, key };
  const blocked = stopped && 'Heirloom has a value for it, but cannot write that: see the other problem with this key.';
  const finding: Problem = value
    ? {
        ...about,
        reason: 'NotAllowed',
        // A problem never holds an annotation's value.
        detail: isLabel(key) ? `it ${demand}, not ${quoted(value)}${didYouMean(value, choices)}` : `it ${demand}`,
        remedy: blocked ?? whereToCorrect(decision, key),
      }
    : {
        ...about,
        reason: 'Missing',
        detail: demand || (value === '' ? 'must not be empty' : ''),
        remedy: blocked ?? (value === '' ? whereToCorrect(decision, key) : whereToSet(decision, key, context)),
      };
  return { requirement, value, finding };
}
