import type { MetadataKey } from '../../model/key.ts';
import { isUnserved } from '../links/visibility.ts';
import type { Policy } from '../policies/policy.ts';
import type { EvaluationContext, Visit } from './policy-match.ts';
import { whyUnwritten } from './targets.ts';

/**
 * Whether an object may have dropped out of a policy only because the policy, or a MetadataLink that it follows,
 * names a kind that is not served, as after a typing error. An object that is still reached and written is judged as
 * usual, so that a policy may name a kind that only some clusters have.
 */
export function mayHaveDroppedOut(visit: Visit, policy: Policy, key: MetadataKey, context: EvaluationContext): boolean {
  const { visibility } = context;
  if (visibility.unserved.length === 0) return false;

  const match = visit.matches.find((each) => each.policy === policy && each.reached);
  if (!match) {
    const declared = policy.through.filter((link) => !context.config.links.isBundled(link));
    return (
      policy.from.some(({ spec }) => isUnserved(visibility, spec)) ||
      declared.some((link) =>
        context.config.links
          .joins(link)
          .some((join) => [join.parent, join.child].some((spec) => isUnserved(visibility, spec))),
      )
    );
  }
  return policy.rules.some(
    (rule) =>
      rule.writes(key) &&
      rule.to?.some(({ spec }) => isUnserved(visibility, spec)) &&
      whyUnwritten(rule, visit.node, match, context) === 'not-in-to',
  );
}
