import { localCluster } from '../api/names.ts';
import { type Join, karmadaIdLabels, type LinkCatalogue, type Policy } from '../engine/index.ts';
import type { KubeObject, Resource } from '../kube/objects.ts';
import { describeRef } from '../model/object-ref.ts';
import { selecting } from '../model/selecting.ts';
import { isKind, objectType } from '../model/type.ts';
import type { Mention, MentionFinder } from './labels-mentions.ts';

/** Something in the cluster that names a label which is to go. */
export interface Use extends Mention {
  readonly object: string;
}

/** The labels that a join in the MetadataLink form matches or selects by. */
function labelsReadBy(join: Join): string[] {
  return [join.parent, join.child].flatMap(({ group = '', kind = '', selector } = {}) => [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
    ...(join.reads?.(objectType(localCluster, group, kind)) ?? []).flatMap(([top, field, key]) =>
      top === 'metadata' && field === 'labels' && typeof key === 'string' ? key : [],
    ),
  ]);
}

/** The labels that links written in code read. An annotation cannot stand in for these. */
const readByCode = new Map<string, readonly string[]>([
  ['argocd', ['argocd.argoproj.io/instance', 'app.kubernetes.io/instance']],
  ['karmada', karmadaIdLabels],
  ['crossplane', ['crossplane.io/composite']],
]);

function readByBundled(link: string, catalogue: LinkCatalogue): string[] {
  if (!catalogue.isBundled(link)) return [];
  return [...catalogue.joins(link).flatMap(labelsReadBy), ...(readByCode.get(link) ?? [])];
}

/** Finds the rules and bundled links of a policy that use these labels. Its matchers are found like any selector. */
export function usesByPolicy(policy: Policy, keys: readonly string[], catalogue: LinkCatalogue): Use[] {
  const object = `${policy.input.namespace ? 'MetadataPolicy' : 'ClusterMetadataPolicy'} ${policy.id}`;
  return keys.flatMap((key) => {
    const rules = policy.rules.filter((rule) => rule.writes(key) || rule.handsOnAs(key));
    const links = policy.through.filter((link) => readByBundled(link, catalogue).includes(key));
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

/** Finds where an object uses the labels. With `namespace`, uses that can only affect another one are left out. */
export function usesByObject(
  object: KubeObject,
  resource: Resource,
  finder: MentionFinder,
  namespace: string | undefined,
): Use[] {
  const elsewhere = namespace !== undefined && resource.namespaced && object.metadata.namespace !== namespace;
  const own = selecting.find((each) => isKind(resource, each))?.path;
  const isLocal = ({ role, path }: Mention): boolean =>
    role === 'template' || (own !== undefined && path.startsWith(own));
  const { group, kind } = resource;
  const { namespace: home = '', name } = object.metadata;
  const described = describeRef({ cluster: localCluster, group, kind, namespace: home, name });
  return finder
    .in(object)
    .filter((mention) => !(elsewhere && isLocal(mention)))
    .map((mention) => ({ ...mention, object: described }));
}
