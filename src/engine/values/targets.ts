import { skipAnnotation } from '../../api/names.ts';
import { anyGlob, compileGlob } from '../../model/glob.ts';
import { keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { leftAloneKinds } from '../../model/left-alone.ts';
import { type GroupKind, isKind, kinds } from '../../model/type.ts';
import { workloads } from '../../model/workloads.ts';
import type { Node } from '../links/graph.ts';
import { matchesAny } from '../match/matcher.ts';
import type { Observed } from '../objects/observed.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type EvaluationContext, lacksNamespace, type PolicyMatch } from './policy-match.ts';
import { overrides, type Sensitivity, sensitivityOf } from './sensitivity.ts';

/** Why a rule does not write an object that its policy reaches. Values still pass through. */
export type Unwritten =
  | 'system-namespace'
  | 'left-alone-kind'
  | 'not-the-tenants'
  | 'too-costly'
  | 'namespace-unknown'
  | 'excluded'
  | 'not-in-to'
  | 'pod-not-named'
  | 'sensitive';

export function isLeftAloneKind(type: GroupKind): boolean {
  return leftAloneKinds.some((kind) => isKind(type, kind));
}

export function whyUnwritten(
  rule: Rule,
  node: Node,
  match: PolicyMatch,
  context: EvaluationContext,
): Unwritten | undefined {
  const { type } = node.object;
  const { policy } = rule;
  if (!match.open) return 'system-namespace';
  if (!context.config.settings.files && isLeftAloneKind(type) && !policy.namesKind(type.kind, rule))
    return 'left-alone-kind';
  if (policy.input.namespace && (!node.object.namespace || !policy.mayRead(type))) return 'not-the-tenants';
  if (policy.input.namespace && !policy.mayMatch(node.object)) return 'too-costly';
  if (rule.usesNamespaceSelector && lacksNamespace(node, context)) return 'namespace-unknown';
  if (matchesAny(rule.exclude, node, context.namespaceLabels)) return 'excluded';
  if (rule.to && !matchesAny(rule.to, node, context.namespaceLabels)) return 'not-in-to';
  const unnamedPod = rule.idLabel && isKind(type, kinds.pod) && !rule.to?.some(({ spec }) => spec.kind === 'Pod');
  if (unnamedPod) return 'pod-not-named';
  return sparedBy(rule, node, context) && 'sensitive';
}

/** The reaction for which a rule leaves an object alone, if there is one. */
export function sparedBy(rule: Rule, node: Node, { config }: EvaluationContext): Sensitivity | undefined {
  const found = config.settings.files ? undefined : sensitivityOf(node, rule.policy);
  return found && !overrides(rule, node.object.type, found) ? found : undefined;
}

const skipKey = keyIn('annotations', skipAnnotation);

/** Whether the object has opted out of this rule for this key. */
export function skips(node: Node, rule: Rule, key: MetadataKey): boolean {
  return rule.spec.onConflict === 'Keep' && !rule.spec.locked && asksToSkip(node, key);
}

export function asksToSkip(node: Node, key: MetadataKey): boolean {
  const globs = node.ownership.present(skipKey);
  return globs !== undefined && anyGlob(globs.split(',').map((glob) => glob.trim()))(nameOfKey(key));
}

/** A Job's template is immutable, and an owned ReplicaSet's tells its Deployment which revision it is. */
export function hasWritableTemplates({ type, owners }: Observed): boolean {
  return !isKind(type, kinds.job) && !(isKind(type, kinds.replicaSet) && owners.length > 0);
}

export function bundledTemplatePaths(type: GroupKind): readonly string[] {
  return workloads.find((workload) => isKind(type, workload))?.podTemplates ?? [];
}

/** Where a kind keeps pod metadata, as far as a policy knows. */
export function templatePathsOf(policy: Policy, type: GroupKind): string[] {
  const added = (policy.input.spec?.templatePaths ?? []).filter(
    ({ group = '*', kind }) => compileGlob(group)(type.group) && compileGlob(kind)(type.kind),
  );
  return [...bundledTemplatePaths(type), ...added.map(({ path }) => path)];
}
