import { localCluster } from '../api/names.ts';
import { karmadaOperator, klusterletOperator } from '../engine/data/operators.ts';
import { selecting } from '../engine/data/selecting.ts';
import { accurate } from '../engine/data/tenancy.ts';
import { karmadaIdLabels } from '../engine/links/karmada.ts';
import { anyGlob } from '../engine/match/glob.ts';
import { describeObject, isKind, objectType } from '../engine/objects/type.ts';
import type { Policy } from '../engine/policies/policy.ts';
import type { KubeObject, Resource } from '../kube/objects.ts';
import type { Mention, MentionFinder } from './labels-mentions.ts';

/** Something in the cluster that names a label which is to go. */
export interface Use extends Mention {
  readonly object: string;
}

/** The labels that bundled links read, and for which they take no annotation. Reserved keys are never moved. */
const readByLink = new Map(
  Object.entries({
    accurate: [accurate.parentLabel, accurate.templateLabel],
    argocd: ['argocd.argoproj.io/instance', 'app.kubernetes.io/instance'],
    flux: ['*.toolkit.fluxcd.io/name', '*.toolkit.fluxcd.io/namespace'],
    karmada: karmadaIdLabels,
    'karmada-operator': [karmadaOperator.managerLabel, karmadaOperator.instanceLabel],
    klusterlet: klusterletOperator.labels,
  }).map(([link, globs]) => [link, anyGlob(globs)]),
);

/** Where a policy's rules and bundled links read or write these labels. Its matchers are found like any selector. */
export function usesByPolicy(policy: Policy, keys: readonly string[]): Use[] {
  const object = `${policy.input.namespace ? 'MetadataPolicy' : 'ClusterMetadataPolicy'} ${policy.id}`;
  return keys.flatMap((key) => {
    const rules = policy.rules.filter((rule) => rule.writes(key) || (!rule.at && rule.inherited?.written(key)));
    const links = policy.through.filter((link) => readByLink.get(link)?.(key));
    const paths = [
      ...rules.map(({ index }) => `spec.rules[${index}]`),
      ...links.map((link) => `spec.through (the link ${link})`),
    ];
    return paths.map((path) => ({ key, object, path, role: 'reader' as const }));
  });
}

/** Kinds that hold data or history, and select nothing. A Secret is never read beyond its metadata. */
const inert = [
  { group: '', kind: 'Secret' },
  { group: '', kind: 'ConfigMap' },
  { group: '', kind: 'Event' },
  { group: 'events.k8s.io', kind: 'Event' },
  { group: 'apps', kind: 'ControllerRevision' },
  { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' },
];

export function mayUseLabels(resource: Resource): boolean {
  return !inert.some((kind) => isKind(resource, kind));
}

/** With `namespace`, what can only concern another namespace is left out. */
export function usesByObject(
  object: KubeObject,
  resource: Resource,
  finder: MentionFinder,
  namespace: string | undefined,
): Use[] {
  const elsewhere = namespace !== undefined && resource.namespaced && object.metadata.namespace !== namespace;
  const own = selecting.find((kind) => isKind(resource, kind))?.path;
  const isLocal = ({ role, path }: Mention): boolean =>
    role === 'template' || (own !== undefined && path.startsWith(own));
  const { namespace: home = '', name } = object.metadata;
  const described = describeObject({
    type: objectType(localCluster, resource.group, resource.kind),
    namespace: home,
    name,
  });
  return finder
    .in(object)
    .filter((mention) => !(elsewhere && isLocal(mention)))
    .map((mention) => ({ ...mention, object: described }));
}
