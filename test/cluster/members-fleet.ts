// Builders for the tests of member clusters, and a stand-in for the objects that Karmada would make.
import { readFileSync } from 'node:fs';
import { stringify } from 'yaml';
import type { Client } from '../support/cluster.ts';
import { crd, deployment, namespace } from '../support/objects.ts';

export const recipe = (name: string) =>
  readFileSync(new URL(`../../examples/recipes/${name}.yaml`, import.meta.url), 'utf8');

/** A kubeconfig with nothing but inline data. */
export function kubeconfigOf({ plane }: Client, user: object = { token: plane.token }, server = plane.url): string {
  return stringify({
    clusters: [{ name: 'c', cluster: { server, 'certificate-authority-data': btoa(plane.ca) } }],
    users: [{ name: 'u', user }],
    contexts: [{ name: 'member', context: { cluster: 'c', user: 'u' } }],
    'current-context': 'member',
  });
}

export const memberSecret = (member: string, kubeconfig: string, { name = member, key = 'kubeconfig' } = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { namespace: 'heirloom-system', name, labels: { 'heirloom.dev/member': member } },
  data: { [key]: btoa(kubeconfig) },
});

export const karmadaCrds = [
  crd('PropagationPolicy.policy.karmada.io/v1alpha1'),
  crd('ClusterPropagationPolicy.policy.karmada.io/v1alpha1', { scope: 'Cluster' }),
  crd('ResourceBinding.work.karmada.io/v1alpha2'),
  crd('ClusterResourceBinding.work.karmada.io/v1alpha2', { scope: 'Cluster' }),
  crd('Work.work.karmada.io/v1alpha1'),
  crd('Cluster.cluster.karmada.io/v1alpha1', { scope: 'Cluster' }),
  crd('Karmada.operator.karmada.io/v1alpha1'),
];

export const idLabel = (step: string) => `${step}.karmada.io/permanent-id`;

/**
 * Makes a policy, a Deployment, its binding, and for each member a Work and a copy, marked as Karmada marks them:
 * today with IDs in labels and names in annotations, and in older releases with names in labels.
 */
export async function propagate(hub: Client, members: Record<string, Client>, name: string, release: 'today' | 'old') {
  const stem = `${release}-web`;
  const id = (step: string, suffix = '') => (release === 'today' ? { [idLabel(step)]: `${step}-id${suffix}` } : {});
  const names = (step: string, namespace: string) => ({
    [`${step}.karmada.io/namespace`]: namespace,
    [`${step}.karmada.io/name`]: stem,
  });
  const marks = (ids: object, named: object) =>
    release === 'today' ? { labels: ids, annotations: named } : { labels: named };
  const make = (apiVersion: string, kind: string, namespace: string, metadata: object, spec = {}) =>
    hub.create({ apiVersion, kind, metadata: { namespace, name: stem, ...metadata }, spec });

  const workload = (metadata: object) => deployment('shop/web', {}, { name, ...metadata });

  const [policyId, bindingId] = [id('propagationpolicy'), id('resourcebinding')];
  const [policyNames, bindingNames] = [names('propagationpolicy', 'shop'), names('resourcebinding', 'shop')];
  await make('policy.karmada.io/v1alpha1', 'PropagationPolicy', 'shop', { labels: policyId });
  await hub.create(workload(marks(policyId, policyNames)));
  await make('work.karmada.io/v1alpha2', 'ResourceBinding', 'shop', marks({ ...policyId, ...bindingId }, policyNames), {
    resource: { apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name },
  });
  for (const [cluster, member] of Object.entries(members)) {
    const space = `karmada-es-${cluster}`;
    const ids = { ...bindingId, ...id('work', `-${cluster}`) };
    await hub.apply(namespace(space));
    await make('work.karmada.io/v1alpha1', 'Work', space, marks(ids, bindingNames));
    const all = marks({ ...policyId, ...ids }, { ...policyNames, ...bindingNames, ...names('work', space) });
    await member.create(workload(all));
  }
}
