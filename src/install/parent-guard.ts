// The ValidatingAdmissionPolicy that guards `heirloom.dev/parent`. It needs no webhook.
import { parentLabel } from '../api/names.ts';
import { clusterWide } from './metadata.ts';

const registration = 'admissionregistration.k8s.io';
const guardName = 'heirloom-parent-guard';

function parentOf(object: string): string {
  const labels = `${object}.metadata.labels`;
  return `${object} != null && has(${labels}) && '${parentLabel}' in ${labels} ? ${labels}['${parentLabel}'] : ''`;
}

/** A RoleBinding counts for a Namespace only if the check names it as the namespace too. */
function mayAttach(name: string): string {
  return `authorizer.group('').resource('namespaces').namespace(${name}).name(${name}).check('attach').allowed()`;
}

export function parentGuard(): object[] {
  const [before, after] = ['variables.before', 'variables.after'];
  const needsAttach = (what: string, name: string): string =>
    `'${what} ' + ${name} + ' needs the verb "attach" on that namespace: ask one of its admins to do it, ` +
    `or to bind you to the role heirloom-attach there'`;
  return [
    {
      apiVersion: `${registration}/v1`,
      kind: 'ValidatingAdmissionPolicy',
      metadata: clusterWide(guardName),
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
      metadata: clusterWide(guardName),
      spec: { policyName: guardName, validationActions: ['Deny'] },
    },
  ];
}
