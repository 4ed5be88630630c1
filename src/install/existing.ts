import type { Client } from '../kube/client.ts';
import { unlessStatus } from '../kube/errors.ts';
import type { KubeObject, ObjectName, ResourceAddress } from '../kube/objects.ts';
import { child } from '../util/json.ts';
import { installName, rbacGroup } from './names.ts';

interface Installation {
  readonly namespace: string;
  /** The Helm release that it belongs to, if any. */
  readonly release: string | undefined;
}

const bindings: ResourceAddress = {
  group: rbacGroup,
  version: 'v1',
  kind: 'ClusterRoleBinding',
  plural: 'clusterrolebindings',
  namespaced: false,
};

export function find(client: Client, resource: ResourceAddress, name: ObjectName): Promise<KubeObject | undefined> {
  return client.get(resource, name).catch(unlessStatus(404));
}

const roles = { ...bindings, kind: 'ClusterRole', plural: 'clusterroles' };

/** Whether Heirloom is installed with rights on some kinds only. */
export async function isNarrowed(client: Client): Promise<boolean> {
  const rules = (await find(client, roles, { name: installName }))?.rules as { apiGroups?: string[] }[] | undefined;
  return rules?.every(({ apiGroups }) => !apiGroups?.includes('*')) ?? false;
}

/** A cluster has at most one installation, and the subject of its ClusterRoleBinding gives the namespace. */
export async function findInstallation(client: Client): Promise<Installation | undefined> {
  const binding = await find(client, bindings, { name: installName });
  const namespace = Array.isArray(binding?.subjects) ? child(binding.subjects[0], 'namespace') : undefined;
  if (typeof namespace !== 'string') return undefined;
  return { namespace, release: binding?.metadata.annotations?.['meta.helm.sh/release-name'] };
}
