import type { MatcherSpec } from '../../api/matcher.ts';
import type { Slot } from '../../model/key.ts';
import { bundledLinkNames } from '../links/catalogue.ts';
import type { Policy } from '../policies/policy.ts';
import type { Surroundings, Visit } from './policy-match.ts';
import { whyUnwritten } from './targets.ts';

/**
 * Whether an object may have dropped out of a policy only because the policy, or a MetadataLink that it follows,
 * names a kind that is not served, as after a typing error. An object that is still reached and written is judged as
 * usual, so that a policy may name a kind that only some clusters have.
 */
export function mayHaveDroppedOut(visit: Visit, policy: Policy, slot: Slot, around: Surroundings): boolean {
  const { unserved = [] } = around.sight;
  if (unserved.length === 0) return false;
  const isUnserved = (spec: MatcherSpec | undefined): boolean =>
    unserved.some(({ group, kind }) => kind === spec?.kind && group === spec.group);

  const standing = visit.standings.find((each) => each.policy === policy && each.reached);
  if (!standing) {
    const declared = policy.through.filter((link) => !bundledLinkNames.includes(link));
    return (
      policy.from.some(({ spec }) => isUnserved(spec)) ||
      declared.some((link) =>
        around.config.links.joins(link).some((join) => [join.parent, join.child].some(isUnserved)),
      )
    );
  }
  return policy.rules.some(
    (rule) =>
      rule.writes(slot) &&
      rule.to?.some(({ spec }) => isUnserved(spec)) &&
      whyUnwritten(rule, visit.node, standing, around) === 'not-in-to',
  );
}
