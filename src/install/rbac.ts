// The rights of Heirloom's own service account.
import { apiGroup } from '../api/names.ts';
import { reportApi } from '../api/reports.ts';
import {
  configurationName,
  mutatingConfigurations,
  secretName,
  validatingConfigurations,
} from '../cluster/webhook-names.ts';
import { selecting } from '../model/selecting.ts';
import { listedKinds, lists } from './kinds.ts';
import { clusterWide, inNamespace } from './metadata.ts';
import { installName, leaseName, rbacGroup } from './names.ts';
import { each, optional, or, releaseNamespace, unless, when } from './template.ts';
import { setting, value } from './values.ts';

const apiVersion = `${rbacGroup}/v1`;
export const leaseGroup = 'coordination.k8s.io';
export const read = ['get', 'list', 'watch'];

export function rule(group: unknown, resources: unknown[], verbs: string[], resourceNames?: unknown[]): object {
  return { apiGroups: [group], resources, ...(resourceNames && { resourceNames }), verbs };
}

export function clusterRole(name: string, rules: unknown[], labels?: object): object {
  return { apiVersion, kind: 'ClusterRole', metadata: clusterWide(name, labels), rules };
}

/** A role and its binding to Heirloom's service account: in its namespace, or across the cluster. */
export function grant(kind: 'Role' | 'ClusterRole', name: unknown, rules: unknown[]) {
  const metadata = kind === 'Role' ? inNamespace(name) : clusterWide(name);
  return [
    { apiVersion, kind, metadata, rules },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: rbacGroup, kind, name },
      subjects: [{ kind: 'ServiceAccount', name: installName, namespace: releaseNamespace }],
    },
  ];
}

/** The selector guard must see everything that selects, whatever may be written. */
function guardRules(): object[] {
  const groups = [...new Set(selecting.map(({ group }) => group))];
  const pluralsIn = (group: string): string[] =>
    selecting.filter((each) => each.group === group).map(({ kind }) => `${kind.toLowerCase()}s`);
  return groups.map((group) => rule(group, pluralsIn(group), read));
}

const impersonate = rule('', ['serviceaccounts'], ['get', 'impersonate']);

/**
 * A patch of a role or binding that grants more than Heirloom holds is refused, even of a label, unless Heirloom may
 * `escalate` that role or `bind` the role that the binding names.
 */
const onAllKinds = [
  rule('*', ['*'], [...read, 'patch']),
  impersonate,
  rule(rbacGroup, ['clusterroles', 'roles'], ['escalate', 'bind']),
];

/** Impersonation would amount to every right, so a namespace must allow it by binding `heirloom-impersonate`. */
const onListedKinds = [
  each('kind', listedKinds, (kind) => rule(kind.field('group'), [kind.field('plural')], [...read, 'patch'])),
  rule('', ['namespaces'], read),
  guardRules(),
  ['roles', 'clusterroles'].map((plural) => when(lists(rbacGroup, plural), rule(rbacGroup, [plural], ['escalate']))),
  when(lists(rbacGroup, 'rolebindings'), rule(rbacGroup, ['roles'], ['bind'])),
  when(
    or(lists(rbacGroup, 'rolebindings'), lists(rbacGroup, 'clusterrolebindings')),
    rule(rbacGroup, ['clusterroles'], ['bind']),
  ),
];

const ours = ['clustermetadatapolicies', 'metadatapolicies', 'metadatalinks'];
const statuses = ours.map((plural) => `${plural}/status`);
const webhooks = [mutatingConfigurations.plural, validatingConfigurations.plural];

const inCluster = [
  when(value('kinds'), onListedKinds, onAllKinds),
  rule(apiGroup, ours, [...read, 'patch']),
  rule(apiGroup, statuses, ['patch']),
  rule('apiextensions.k8s.io', ['customresourcedefinitions'], read),
  rule('', ['events'], ['create']),
  rule(reportApi.group, ['reports', 'clusterreports'], [...read, 'create', 'update', 'patch', 'delete']),
  rule(mutatingConfigurations.group, webhooks, [...read, 'patch'], [configurationName]),
];

const inOwnNamespace = [
  // The shards' Leases say which of them are running.
  rule(leaseGroup, ['leases'], [...read, 'create']),
  rule(leaseGroup, ['leases'], ['update'], [leaseName]),
  // The members' kubeconfigs.
  rule('', ['secrets'], read),
  // The certificates that Heirloom makes for its webhooks.
  unless(setting('certManager', 'enabled'), [
    rule('', ['secrets'], ['create']),
    rule('', ['secrets'], ['patch'], [secretName]),
  ]),
];

export const rbac = [
  {
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { ...inNamespace(installName), annotations: optional(setting('serviceAccount', 'annotations')) },
  },
  grant('ClusterRole', installName, inCluster),
  grant('Role', installName, inOwnNamespace),
  clusterRole(`${installName}-impersonate`, [impersonate]),
];
