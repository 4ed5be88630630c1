import { isDeepStrictEqual } from 'node:util';
import type { PolicyResource } from '../../api/parse.ts';
import { formatPath } from '../../api/path.ts';
import {
  inputsFrom,
  isFinding,
  linkWarnings,
  type ManifestPlan,
  type ManifestPlans,
  planManifests,
  policyId,
  policyWarnings,
  type RawObject,
} from '../../engine/index.ts';
import { describeKey, type Field, fields, keyIn } from '../../model/key.ts';
import { kinds } from '../../model/type.ts';
import { isRecord } from '../../util/json.ts';
import { printable } from '../../util/printable.ts';
import { located } from '../yaml/source.ts';
import type { Draft } from './draft.ts';
import { withHandedOn } from './handed-on.ts';
import type { HandDown, Include, Labelling } from './label.ts';
import type { PolicySet } from './policies.ts';

/** Writes what the engine plans for Heirloom's policies, except for the keys that the user named. */
export const handDown: HandDown = (drafts, context, labelling, include) => {
  const { policies: set, named, namespace, report } = labelling;
  if (!set) return;
  const input = { objects: drafts.map(rawObject), context: context.map(rawObject), links: set.links, namespace };
  const planned = planManifests({ ...input, policies: set.policies });
  refuseInvalid(set, planned.invalid);
  const { plans, problems, reached } = labelling.includeTemplates
    ? withHandedOn(planned, { ...input, policies: set.policies })
    : planned;

  const namedKeys = new Set(
    fields.flatMap((field) => [...named[field].keys()].map((key) => describeKey(keyIn(field, key)))),
  );
  for (const { index, key = '', policy, reason, message, remedy } of problems) {
    const draft = drafts[index];
    if (!draft || namedKeys.has(key.replace(/ in .*/, ''))) continue;
    const text = `${key || 'the object'}, from the policy ${policy}: ${message}. ${remedy}`;
    if (reason === 'InvalidValue') throw draft.error(['metadata'], text);
    report({ ...draft.warning(['metadata'], text), isFinding: isFinding({ reason }) });
  }
  for (const [index, draft] of drafts.entries()) {
    const plan = plans[index];
    if (plan) write(draft, plan, labelling, include);
  }
  const unplaced = !namespace && drafts.every(({ manifest }) => !manifest.namespace);
  const hint = unplaced ? '. No object names a namespace: give theirs with -n' : '';
  const active = new Set(problems.map(({ policy }) => policy));
  for (const { given, changes } of plans) for (const { policy } of [...given, ...changes]) active.add(policy);
  for (const resource of [...set.links, ...set.policies]) {
    const slips = resource.kind === 'MetadataLink' ? linkWarnings(resource.spec) : policyWarnings(resource.spec);
    for (const { path, message } of slips)
      report({ severity: 'warning', message: `${formatPath(path)}: ${message}`, position: set.locate(resource, path) });
  }
  for (const policy of set.policies) {
    const [input] = inputsFrom([policy], namespace).policies;
    const id = input ? policyId(input) : '';
    const why = idleness(policy, { reached: reached.get(id), active: active.has(id) }, plans, hint);
    const message = `the policy ${policy.metadata.name} ${why}`;
    if (why)
      report({
        severity: 'warning',
        message,
        position: set.locate(policy, []),
        isFinding: isUnchecked(policy, reached.get(id)),
      });
  }
};

/** Requirements that start at namespaces check nothing if the input has none, and `--check` must not pass on that. */
function isUnchecked({ spec }: PolicyResource, reached: number | undefined): boolean {
  const fromAnyNamespace = spec.from.some((matcher) => isDeepStrictEqual(matcher, { kind: kinds.namespace.kind }));
  return !reached && spec.mode === 'Enforce' && fromAnyNamespace && spec.rules.some(({ require }) => require);
}

function rawObject({ object, manifest: { apiVersion, kind, name, namespace } }: Draft): RawObject {
  const value = isRecord(object) ? object : {};
  return {
    ...value,
    apiVersion,
    kind,
    metadata: { ...(isRecord(value.metadata) && value.metadata), name, ...(namespace && { namespace }) },
  };
}

function write(draft: Draft, { changes, given }: ManifestPlan, { named }: Labelling, include: Include): void {
  for (const field of fields) {
    const free = (change: { field: Field; key: string }) => change.field === field && !named[field].has(change.key);
    const onTop = new Map<string, string | null>(given.filter(free).map(({ key, value }) => [key, value]));
    for (const { path, key, value } of changes.filter(free)) {
      draft.write([...path, field], new Map([[key, value]]));
      if (path.length === 1 && path[0] === 'metadata') onTop.set(key, value);
    }
    include(draft, field, onTop);
  }
}

function refuseInvalid(set: PolicySet, invalid: ManifestPlans['invalid']): void {
  const lines = invalid.flatMap(({ resource, issues }) =>
    issues.map(({ path, message }) =>
      printable(located(set.locate(resource, path), `${formatPath(path)}: ${message}`)),
    ),
  );
  if (lines.length > 0) throw new Error(lines.join('\n'));
}

/** Why a policy does less than its author will expect, if it does. */
function idleness(
  policy: PolicyResource,
  { reached, active }: { reached: number | undefined; active: boolean },
  plans: readonly ManifestPlan[],
  hint: string,
): string | undefined {
  if (policy.spec.mode === 'DryRun') return 'is in DryRun mode, and writes nothing';
  if (!reached) return `reaches nothing in the input; check "from", or give its sources with --with${hint}`;
  const unissued = policy.spec.rules
    .flatMap(({ identify }) => (identify ? [identify.label ?? `${identify.prefix}/id`] : []))
    .find((label) => !plans.some(({ given }) => given.some(({ key }) => key === label)));
  if (unissued) return `hands down no ID: render issues none, so give each source the label ${unissued}`;
  if (active || !policy.spec.rules.every(({ to, require }) => to && !require)) return undefined;
  const toPods = policy.spec.rules.some(({ to }) => to?.some(({ kind }) => kind === kinds.pod.kind));
  const remedy = toPods
    ? 'a pod template follows its workload, so add the workloads\' kinds to "to"'
    : 'check "to", and that its sources have the keys';
  return `gives nothing to any object in the input; ${remedy}`;
}
