// What admission needs on a cluster: the parent guard, the tenants' roles, and a place for the webhooks.

import { apiGroup, parentLabel } from '../api/names.ts';
import {
  configurationAnnotations,
  configurationName,
  mutatingConfigurations,
  secretName,
  serviceName,
  servicePort,
  validatingConfigurations,
} from '../cluster/webhook-names.ts';
import { secrets } from '../kube/core.ts';
import type { KubeObject, ResourceAddress } from '../kube/objects.ts';
import { rbacGroup, read, rule } from './rbac.ts';

export const webhookPort = { name: 'webhook', containerPort: 9443 } as const;
export const webhookArgs = [`--webhook-address=:${webhookPort.containerPort}`];

const registration = 'admissionregistration.k8s.io';
const guardName = 'heirloom-parent-guard';

/**
 * The objects that the controller fills in or creates. Delete the webhook configurations first, because a lock whose
 * webhook has gone refuses every request.
 */
export function admissionLeavings(
  namespace: string,
): { resource: ResourceAddress; name: string; namespace?: string }[] {
  return [
    { resource: validatingConfigurations, name: configurationName },
    { resource: mutatingConfigurations, name: configurationName },
    { resource: secrets, name: secretName, namespace },
  ];
}

function parentOf(object: string): string {
  const labels = `${object}.metadata.labels`;
  return `${object} != null && has(${labels}) && '${parentLabel}' in ${labels} ? ${labels}['${parentLabel}'] : ''`;
}

/** A RoleBinding counts for a Namespace only if the check names it as the namespace too. */
function mayAttach(name: string): string {
  return `authorizer.group('').resource('namespaces').namespace(${name}).name(${name}).check('attach').allowed()`;
}

function parentGuard(): KubeObject[] {
  const [before, after] = ['variables.before', 'variables.after'];
  const needsAttach = (what: string, name: string): string =>
    `'${what} ' + ${name} + ' needs the verb "attach" on that namespace: ask one of its admins to do it, ` +
    `or to bind you to the role heirloom-attach there'`;
  return [
    {
      apiVersion: `${registration}/v1`,
      kind: 'ValidatingAdmissionPolicy',
      metadata: { name: guardName },
      spec: {
        failurePolicy: 'Fail',
        matchConstraints: {
          resourceRules: [
            {
              apiGroups: [''],
              apiVersions: ['v1'],
              operations: ['CREATE', 'UPDATE'],
              resources: ['namespaces', 'namespaces/status', 'namespaces/finalize'],
            },
          ],
        },
        matchConditions: [
          { name: 'parent-changes', expression: `(${parentOf('oldObject')}) != (${parentOf('object')})` },
        ],
        variables: [
          { name: 'before', expression: parentOf('oldObject') },
          { name: 'after', expression: parentOf('object') },
        ],
        validations: [
          {
            expression: `${after} == '' || ${mayAttach(after)}`,
            messageExpression: needsAttach('putting a namespace under', after),
            reason: 'Forbidden',
          },
          {
            expression: `${before} == '' || ${after} == '' || ${mayAttach(before)}`,
            messageExpression: needsAttach('moving a namespace away from', before),
            reason: 'Forbidden',
          },
          {
            expression: `${after} != '' || authorizer.group('').resource('namespaces').check('attach').allowed()`,
            message: `removing ${parentLabel} needs the verb "attach" on all namespaces: keep the label, or ask a cluster administrator`,
            reason: 'Forbidden',
          },
        ],
      },
    },
    {
      apiVersion: `${registration}/v1`,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata: { name: guardName },
      spec: { policyName: guardName, validationActions: ['Deny'] },
    },
  ];
}

/** Roles for tenants, which Kubernetes aggregates into its own admin, edit and view. */
function tenantRoles(): KubeObject[] {
  const role = (name: string, into: string, only: object): KubeObject => ({
    apiVersion: `${rbacGroup}/v1`,
    kind: 'ClusterRole',
    metadata: { name, labels: { [`${rbacGroup}/aggregate-to-${into}`]: 'true' } },
    rules: [only],
  });
  const write = ['create', 'update', 'patch', 'delete', 'deletecollection'];
  return [
    role('heirloom-attach', 'admin', rule('', ['namespaces'], ['attach'])),
    role('heirloom-edit', 'edit', rule(apiGroup, ['metadatapolicies'], [...read, ...write])),
    role('heirloom-view', 'view', rule(apiGroup, ['metadatapolicies'], read)),
  ];
}

/**
 * The configurations have no `webhooks` field. The controller fills it from the policies, and Helm, Flux and Argo CD
 * leave alone a field that the manifest does not have. Behind its Service the controller never creates them, so
 * deleting them is final even while it runs.
 */
export function admissionManifests(namespace: string, selector: Readonly<Record<string, string>>): KubeObject[] {
  return [
    ...parentGuard(),
    ...tenantRoles(),
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: serviceName, namespace },
      spec: { selector, ports: [{ name: 'https', port: servicePort, targetPort: webhookPort.name }] },
    },
    ...[mutatingConfigurations, validatingConfigurations].map(({ kind }) => ({
      apiVersion: `${registration}/v1`,
      kind,
      metadata: { name: configurationName, annotations: { ...configurationAnnotations } },
    })),
  ];
}
