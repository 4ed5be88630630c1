import { formatPath } from '../../api/path.ts';
import type { Field } from '../../model/key.ts';
import { selectorFromMap } from '../../model/selectors.ts';
import { isRecord, type Location } from '../../util/json.ts';
import type { Report } from '../yaml/source.ts';
import { child, valueAt } from '../yaml/values.ts';
import type { Draft, Pairs } from './draft.ts';
import type { Manifest } from './objects.ts';
import type { LabelIndex } from './selectable.ts';

/** A place in kustomize's terms. An empty or missing group, version or kind matches any. */
export interface FieldSpec {
  readonly group?: string | undefined;
  readonly version?: string | undefined;
  readonly kind?: string | undefined;
  /** Steps divided by `/`, with `\/` for a slash and `[]` after a list that is never created. */
  readonly path: string;
  readonly create?: boolean | undefined;
  /** Marks a place that kustomize writes by default, but that Heirloom writes only sometimes or never. */
  readonly caution?: 'otherPods' | 'unaskedClaims';
}

const workloadKinds = [
  { version: 'v1', kind: 'ReplicationController' },
  { kind: 'Deployment' },
  { kind: 'ReplicaSet' },
  { kind: 'DaemonSet' },
  { group: 'apps', kind: 'StatefulSet' },
];
const job = { group: 'batch', kind: 'Job' };
const cronJob = { group: 'batch', kind: 'CronJob' };

export function topLevel(field: Field): FieldSpec[] {
  return [{ path: `metadata/${field}`, create: true }];
}

export function templates(field: Field): FieldSpec[] {
  return [
    ...[...workloadKinds, job].map((type) => ({ ...type, path: `spec/template/metadata/${field}`, create: true })),
    { ...cronJob, path: `spec/jobTemplate/metadata/${field}`, create: true },
    { ...cronJob, path: `spec/jobTemplate/spec/template/metadata/${field}`, create: true },
  ];
}

export const claimTemplates: FieldSpec = {
  group: 'apps',
  kind: 'StatefulSet',
  path: 'spec/volumeClaimTemplates[]/metadata/labels',
  create: true,
};

const schedulingTerms = ['podAffinity', 'podAntiAffinity']
  .flatMap((affinity) => [
    `affinity/${affinity}/preferredDuringSchedulingIgnoredDuringExecution/podAffinityTerm`,
    `affinity/${affinity}/requiredDuringSchedulingIgnoredDuringExecution`,
  ])
  .concat('topologySpreadConstraints');

const podSelectors = [
  ...['Deployment', 'StatefulSet'].flatMap((kind) =>
    schedulingTerms.map((term) => ({ group: 'apps', kind, path: `spec/template/spec/${term}/labelSelector` })),
  ),
  { group: 'policy', kind: 'PodDisruptionBudget', path: 'spec/selector' },
  ...['spec', 'spec/ingress/from', 'spec/egress/to'].map((parent) => ({
    group: 'networking.k8s.io',
    kind: 'NetworkPolicy',
    path: `${parent}/podSelector`,
  })),
];

export const selectors: FieldSpec[] = [
  { version: 'v1', kind: 'Service', path: 'spec/selector', create: true },
  ...workloadKinds.map((type) => ({
    ...type,
    path: type.version ? 'spec/selector' : 'spec/selector/matchLabels',
    create: true,
  })),
  { ...job, path: 'spec/selector/matchLabels' },
  { ...cronJob, path: 'spec/jobTemplate/spec/selector/matchLabels' },
  ...podSelectors.map((spec): FieldSpec => ({ ...spec, path: `${spec.path}/matchLabels`, caution: 'otherPods' })),
];

function applies(spec: FieldSpec, { apiVersion, group, kind }: Manifest): boolean {
  if (spec.kind && spec.kind !== kind) return false;
  if (spec.group && spec.group !== group) return false;
  return !spec.version || spec.version === apiVersion.slice(apiVersion.indexOf('/') + 1);
}

/** The maps that a field spec names in an object. A list anywhere on the way stands for each of its items. */
function* targets(value: unknown, steps: readonly string[], create: boolean, path: Location): Generator<Location> {
  const [step, ...rest] = steps;
  if (step === undefined) yield path;
  else if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      if (item !== null) yield* targets(item, steps, create, [...path, index]);
  } else if (value == null || isRecord(value)) {
    const name = step.replace(/\[\]$/, '');
    const next = child(value, name);
    if (next != null || (create && name === step)) yield* targets(next, rest, create, [...path, name]);
  }
}

/** Why a map that kustomize would write is left alone, if it is. */
function objection(draft: Draft, spec: FieldSpec, path: Location, pods: () => LabelIndex): string | undefined {
  const { kind, object } = draft.manifest;
  if (spec.caution === 'unaskedClaims') return 'claim templates are immutable; ask with includeVolumeClaimTemplates';
  const selector = spec.caution === 'otherPods' && selectorFromMap(draft.before(path));
  if (selector && (selector.length === 0 || pods().matching(selector).size === 0)) {
    return 'it selects pods that are not in the input, and they may not get the label';
  }
  for (const [depth, step] of path.entries()) {
    const part = path.slice(0, depth + 1);
    const isOptional = step === 'selector' && ['Service', 'Job', 'CronJob'].includes(kind);
    if (isOptional && Object.keys(draft.before(part)).length === 0)
      return `this ${kind} has no selector, and none is created`;
    if (/^(?:template|jobTemplate|volumeClaimTemplates?)$/.test(String(step)) && valueAt(object, part) == null) {
      return `there is no ${formatPath(part)}, and none is created`;
    }
  }
  return undefined;
}

/**
 * Writes where kustomize would, and warns of each place that it leaves alone. `pods` holds the input's pods as they
 * were read. Returns whether the specs include the object's top-level metadata.
 */
export function writeFieldSpecs(
  draft: Draft,
  specs: readonly FieldSpec[],
  pairs: Pairs,
  pods: () => LabelIndex,
  report: Report,
): boolean {
  let onTop = false;
  const refused: [Location, string][] = [];
  for (const spec of specs) {
    if (!applies(spec, draft.manifest)) continue;
    const steps = spec.path
      .replace(/^\//, '')
      .split(/(?<!\\)\//)
      .map((step) => step.replaceAll('\\/', '/'));
    for (const path of targets(draft.object, steps, spec.create === true, [])) {
      const reason = objection(draft, spec, path, pods);
      if (reason) refused.push([path, reason]);
      else draft.write(path, pairs);
      onTop ||= path[0] === 'metadata';
    }
  }
  for (const [path, reason] of refused) {
    if (draft.differs(path, pairs))
      report(draft.warning(path, `kustomize would write ${formatPath(path)}, which is left alone: ${reason}`));
  }
  return onTop;
}
