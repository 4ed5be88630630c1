// The value `kinds`: each entry as RBAC names it, and the rights on roles that labelling it takes.
import { rbacGroup } from './names.ts';
import { Expression, operandOf } from './template.ts';
import { value } from './values.ts';

/** Either part may be `*`. */
export interface RbacKind {
  readonly group: string;
  readonly plural: string;
}

/** The kinds that may be given without their group. An installation is rendered with no cluster to ask. */
const builtIn: Readonly<Record<string, string>> = {
  '': `* configmaps endpoints events limitranges namespaces nodes persistentvolumeclaims persistentvolumes pods
    podtemplates replicationcontrollers resourcequotas secrets serviceaccounts services`,
  apps: 'controllerrevisions daemonsets deployments replicasets statefulsets',
  autoscaling: 'horizontalpodautoscalers',
  batch: 'cronjobs jobs',
  policy: 'poddisruptionbudgets',
  'coordination.k8s.io': 'leases',
  'discovery.k8s.io': 'endpointslices',
  'networking.k8s.io': 'ingressclasses ingresses networkpolicies',
  'scheduling.k8s.io': 'priorityclasses',
  'storage.k8s.io': 'storageclasses',
  [rbacGroup]: 'clusterrolebindings clusterroles rolebindings roles',
};
export const groups = new Map(
  Object.entries(builtIn).flatMap(([group, plurals]) => plurals.split(/\s+/).map((plural) => [plural, group])),
);

/** A custom resource's group has a dot in it. The groups with none are all in the table, and so are their kinds. */
const withGroup = '^([a-z][-a-z0-9]*|[*])([.][a-z0-9][-a-z0-9]*){2,}$|^[*][.](apps|autoscaling|batch|policy)$';
/** kubectl's PLURAL.VERSION.GROUP. The version is dropped only for a built-in kind, since a group may start like one. */
export const versionPattern = 'v[0-9]+((alpha|beta)[0-9]+)?[.]';
const versioned = `^([a-z*]+[.])${versionPattern}`;
const advice = 'give the plural and the API group in lower case, such as deployments.apps or pods';

export function kindName({ group, plural }: RbacKind): string {
  return group ? `${plural}.${group}` : plural;
}

function resolve(given: string): RbacKind {
  const [plural = '', ...rest] = given.split('.');
  const group = groups.get(plural);
  const bare = given.replace(new RegExp(versioned), '$1');
  if (group !== undefined && [plural, kindName({ group, plural })].includes(bare)) return { group, plural };
  if (new RegExp(withGroup).test(given)) return { group: rest.join('.'), plural };
  throw new Error(`the kind ${given} is unknown: ${advice}`);
}

/** Kubernetes copies a Deployment's annotations to its ReplicaSets, from which they must be taken back too. */
export function resolveKinds(given: readonly string[]): RbacKind[] {
  const named = given.map(resolve);
  const all = named.some((kind) => kindName(kind) === 'deployments.apps') ? [...named, resolve('replicasets')] : named;
  return [...new Map(all.map((kind) => [kindName(kind), kind])).values()];
}

/** `resolveKinds`, for Helm. */
export const kindsHelper = `{{- define "heirloom.kinds" }}
{{- $groups := ${operandOf(Object.fromEntries(groups))} }}
{{- $kinds := list }}
{{- range $given := .Values.kinds }}
  {{- $plural := splitList "." $given | first }}
  {{- $group := ternary (splitList "." $given | rest | join ".") (get $groups $plural) (contains "." $given) }}
  {{- if and (get $groups $plural) (eq (regexReplaceAll "${versioned}" $given "") (get $groups $plural)) }}
    {{- $group = get $groups $plural }}
  {{- end }}
  {{- $known := and (hasKey $groups $plural) (eq (get $groups $plural) $group) (not (hasSuffix "." $given)) }}
  {{- if not (or $known (regexMatch "${withGroup}" $given)) }}
    {{- fail (printf "the kind %s is unknown: ${advice}" $given) }}
  {{- end }}
  {{- $kinds = append $kinds (dict "group" $group "plural" $plural) }}
{{- end }}
{{- if has (dict "group" "apps" "plural" "deployments") $kinds }}
  {{- $kinds = append $kinds (dict "group" "apps" "plural" "replicasets") }}
{{- end }}
{{- uniq $kinds | toJson }}
{{- end }}
`;

const resolved = (scope: Parameters<Expression['evaluate']>[0]): RbacKind[] =>
  resolveKinds((value('kinds').evaluate(scope) ?? []) as string[]);

export const listedKinds = new Expression('(include "heirloom.kinds" $ | fromJsonArray)', resolved);

/** Whether the list covers this kind, by name or by its group's `*`. */
export function lists(group: string, plural: string): Expression {
  const has = (name: string): string => `(has ${operandOf({ group, plural: name })} ${listedKinds.helm})`;
  return new Expression(`(or ${has(plural)} ${has('*')})`, (scope) =>
    resolved(scope).some((kind) => kind.group === group && [plural, '*'].includes(kind.plural)),
  );
}
