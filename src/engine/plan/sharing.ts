import { describeObject } from '../../model/type.ts';
import { emptyList } from '../../util/collections.ts';
import type { Decision } from '../values/decide.ts';
import type { Dispute, EvaluationContext } from '../values/policy-match.ts';
import { skips, whyUnwritten } from '../values/targets.ts';
import type { Problem } from './problems.ts';

export function describeDispute({ between, link }: Dispute): string {
  const [a, b] = between.map(({ object }) => describeObject(object));
  return `${a} and ${b} share the object by the link ${link}, and their values differ, so it gets neither`;
}

/** An own value settles a dispute, unless the rule removes it. */
export function sharingProblems({ node, matches }: Decision, context: EvaluationContext): readonly Problem[] {
  if (!matches.some(({ disputes }) => disputes)) return emptyList;
  return matches.flatMap((match) =>
    (match.disputes ?? []).flatMap((dispute): Problem[] => {
      const { rule, key } = dispute;
      const isSettled = !rule.exclusive && node.ownership.get(key) !== undefined;
      if (isSettled || skips(node, rule, key) || whyUnwritten(rule, node, match, context)) return [];
      return [{ reason: 'Shared', policy: rule.policy.id, key, detail: describeDispute(dispute) }];
    }),
  );
}
