import { apiGroup } from '../api/names.ts';
import {
  configurationName,
  mutatingConfigurations,
  secretName,
  validatingConfigurations,
} from '../cluster/webhook-names.ts';
import type { KubeObject } from '../kube/objects.ts';
import { selecting } from '../model/selecting.ts';
import { installName, leaseName } from './names.ts';

/** A kind as RBAC names it. Either part may be `*`. */
export interface RbacKind {
  readonly group: string;
  readonly plural: string;
}

export const rbacGroup = 'rbac.authorization.k8s.io';
const apiVersion = `${rbacGroup}/v1`;
export const read = ['get', 'list', 'watch'];

export function rule(group: string, resources: string[], verbs: string[], resourceNames?: string[]): object {
  return { apiGroups: [group], resources, ...(resourceNames && { resourceNames }), verbs };
}

/** Reads `deployments.apps`, `pods` or `*.example.com`, and adds what the listed kinds cannot do without. */
export function parseKinds(texts: readonly string[]): RbacKind[] {
  // Kubernetes copies a Deployment's annotations to its ReplicaSets, from which they must be taken back too.
  const all = texts.includes('deployments.apps') ? [...texts, 'replicasets.apps'] : texts;
  return [...new Set(all)].map((text) => {
    if (!kindPattern.test(text)) throw new Error(`--kind ${text}: ${kindAdvice}`);
    const [plural = '', ...group] = text.split('.');
    return { plural, group: group.join('.') };
  });
}

export const leaseGroup = 'coordination.k8s.io';

export const kindPattern = /^([a-z][-a-z0-9]*|[*])([.][a-z0-9][-a-z0-9]*)*$/;
export const kindAdvice = 'give the plural and the API group in lower case, such as deployments.apps or pods';

/** The selector guard must see everything that selects, whatever may be written. */
function guardRules(): object[] {
  const groups = [...new Set(selecting.map(({ group }) => group))];
  const pluralsIn = (group: string): string[] =>
    selecting.filter((each) => each.group === group).map(({ kind }) => `${kind.toLowerCase()}s`);
  return groups.map((group) => rule(group, pluralsIn(group), read));
}

/** A role and its binding to Heirloom's service account: in its namespace, or across the cluster. */
export function grant(kind: 'Role' | 'ClusterRole', name: string, namespace: string, rules: object[]): KubeObject[] {
  const metadata = kind === 'Role' ? { name, namespace } : { name };
  return [
    { apiVersion, kind, metadata, rules },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: rbacGroup, kind, name },
      subjects: [{ kind: 'ServiceAccount', name: installName, namespace }],
    },
  ];
}

/**
 * With no `kinds`, Heirloom may read and patch everything, and impersonate any service account. With `kinds` it may do
 * neither, since either would amount to every right. A namespace then allows impersonation by binding
 * `heirloom-impersonate`.
 */
export function rbacManifests(namespace: string, kinds: readonly RbacKind[]): KubeObject[] {
  const ours = ['clustermetadatapolicies', 'metadatapolicies', 'metadatalinks'];
  const statuses = ours.map((plural) => `${plural}/status`);
  const webhooks = [mutatingConfigurations.plural, validatingConfigurations.plural];
  const impersonate = rule('', ['serviceaccounts'], ['get', 'impersonate']);
  const objects =
    kinds.length === 0
      ? [rule('*', ['*'], [...read, 'patch']), impersonate]
      : [
          ...kinds.map(({ group, plural }) => rule(group, [plural], [...read, 'patch'])),
          rule('', ['namespaces'], read),
          ...guardRules(),
        ];
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: installName, namespace } },
    ...grant('ClusterRole', installName, namespace, [
      ...objects,
      // Without these, a patch of a role or binding that grants more than Heirloom holds is refused, even of a label.
      rule(rbacGroup, ['clusterroles', 'roles'], ['escalate', 'bind']),
      rule(apiGroup, ours, [...read, 'patch']),
      rule(apiGroup, statuses, ['patch']),
      rule('apiextensions.k8s.io', ['customresourcedefinitions'], read),
      rule('', ['events'], ['create']),
      rule(mutatingConfigurations.group, webhooks, [...read, 'patch'], [configurationName]),
    ]),
    ...grant('Role', installName, namespace, [
      // The shards' Leases say which of them are running.
      rule(leaseGroup, ['leases'], [...read, 'create']),
      rule(leaseGroup, ['leases'], ['update'], [leaseName]),
      // The members' kubeconfigs.
      rule('', ['secrets'], read),
      // The webhooks' certificates.
      rule('', ['secrets'], ['create']),
      rule('', ['secrets'], [...read, 'patch'], [secretName]),
    ]),
    { apiVersion, kind: 'ClusterRole', metadata: { name: `${installName}-impersonate` }, rules: [impersonate] },
  ];
}
