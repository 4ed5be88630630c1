// A stand-in for the klusterlet operator: one label, no owner references, and CRDs that are only listed in status.
import type { Client } from '../../support/client.ts';
import { crd } from '../../support/objects.ts';
import { core, refOf, workload } from './objects.ts';

export const klusterletCrd = crd('Klusterlet.operator.open-cluster-management.io/v1', { scope: 'Cluster' });
const manager = 'klusterlet-operator';

export function klusterletObjects({ metadata: { name }, spec: { namespace } }) {
  const labels = { 'open-cluster-management.io/created-by-klusterlet': name };
  const rbac = (kind, metadata, rest = {}) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind,
    metadata: { ...metadata, labels },
    ...rest,
  });
  const role = `open-cluster-management:${name}-work`;
  const binds = (kind) => ({
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind, name: role },
    subjects: [{ kind: 'ServiceAccount', namespace, name: `${name}-work-sa` }],
  });
  return [
    core('Namespace', { name: namespace, labels }),
    core('ServiceAccount', { namespace, name: `${name}-work-sa`, labels }),
    rbac('ClusterRole', { name: role }),
    rbac('ClusterRoleBinding', { name: role }, binds('ClusterRole')),
    rbac('Role', { namespace: 'kube-system', name: role }),
    rbac('RoleBinding', { namespace: 'kube-system', name: role }, binds('Role')),
    workload('Deployment', { namespace, name: `${name}-agent`, labels }, { app: 'klusterlet-agent' }),
  ];
}

/** One pass. It keeps foreign top-level labels, and puts its own pod template back. */
export async function reconcileKlusterlet(cluster: Client, ref: string, crds: object[] = []) {
  for (const object of [...crds, ...klusterletObjects(await cluster.get(ref))]) {
    if (!(await cluster.exists(refOf(object)))) await cluster.create(object, { manager });
    else if (object.kind === 'Deployment') {
      const revert = [{ op: 'replace', path: '/spec/template', value: object.spec.template }];
      await cluster.patch(refOf(object), revert, { manager });
    }
  }
  const relatedResources = crds.map(({ metadata: { name } }) => ({
    group: 'apiextensions.k8s.io',
    version: 'v1',
    resource: 'customresourcedefinitions',
    namespace: '',
    name,
  }));
  await cluster.patch(ref, { status: { relatedResources } }, { manager });
}
