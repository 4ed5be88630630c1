import type { PolicyResource } from '../../api/parse.ts';
import { type ManifestPlan, type ManifestPlans, planManifests } from '../../engine/index.ts';
import { describeKey, keyIn } from '../../model/key.ts';

type Input = Parameters<typeof planManifests>[0];
type Change = ManifestPlan['changes'][number];

/**
 * A workload that is a source hands its pods keys that it is not given itself, such as renamed ones. This adds those to
 * the plans of its pod templates. The engine decides them, as if each rule that reaches pods had `podTemplates`.
 */
export function withHandedOn(planned: ManifestPlans, input: Input): ManifestPlans {
  const policies = input.policies.map(reachingTemplates);
  if (policies.every((policy, index) => policy === input.policies[index])) return planned;
  const wider = planManifests({ ...input, policies });
  const nameOf = ({ field, key }: Pick<Change, 'field' | 'key'>) => describeKey(keyIn(field, key));
  const settled = planned.plans.map(({ changes, given }) => new Set([...changes, ...given].map(nameOf)));
  const reported = new Set(planned.problems.map(({ index, key }) => `${index} ${key}`));
  const plans = planned.plans.map((plan, index) => {
    const more = wider.plans[index]?.changes.filter((change) => !settled[index]?.has(nameOf(change))) ?? [];
    return { ...plan, changes: [...plan.changes, ...more] };
  });
  const problems = wider.problems.filter(
    ({ index, key }) => !reported.has(`${index} ${key}`) && !settled[index]?.has(key?.replace(/ in .*/, '') ?? ''),
  );
  return { ...planned, plans, problems: [...planned.problems, ...problems] };
}

function reachingTemplates<Policy extends PolicyResource>(policy: Policy): Policy {
  const { through, rules } = policy.spec;
  if (!through?.includes('owner') || rules.every(({ inherit, podTemplates }) => !inherit || podTemplates))
    return policy;
  const wider = rules.map((rule) => (rule.inherit ? { ...rule, podTemplates: true } : rule));
  return { ...policy, spec: { ...policy.spec, rules: wider } };
}
