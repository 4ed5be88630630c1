// Finds the objects that an installation has only with some values. The values themselves are not stored.
import type { Client } from '../kube/client.ts';
import { unlessStatus } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { child } from '../util/json.ts';
import { addressOf } from './manifests.ts';
import { installManager, installName, nameLabel, rbacGroup } from './names.ts';

const kinds = {
  Deployment: 'apps/v1',
  Service: 'v1',
  ConfigMap: 'v1',
  NetworkPolicy: 'networking.k8s.io/v1',
  ServiceMonitor: 'monitoring.coreos.com/v1',
  PrometheusRule: 'monitoring.coreos.com/v1',
  Certificate: 'cert-manager.io/v1',
  Issuer: 'cert-manager.io/v1',
  RoleBinding: `${rbacGroup}/v1`,
  Role: `${rbacGroup}/v1`,
};

/** Empty if the cluster does not serve the kind. */
export async function listIn(
  client: Client,
  namespace: string,
  apiVersion: string,
  kind: string,
  labelSelector: string,
) {
  const resource = addressOf({ apiVersion, kind, metadata: { name: '', namespace } });
  const objects: KubeObject[] = [];
  const read = async (): Promise<void> => {
    for await (const { items } of client.list(resource, { namespace, labelSelector, metadataOnly: kind !== 'Pod' }))
      objects.push(...items);
  };
  await read().catch(unlessStatus(404));
  return objects;
}

/** The objects of those kinds that `install` has applied. A user's own object may well have the same label. */
export async function appliedIn(client: Client, namespace: string): Promise<KubeObject[]> {
  const lists = await Promise.all(
    Object.entries(kinds).map(([kind, apiVersion]) =>
      listIn(client, namespace, apiVersion, kind, `${nameLabel}=${installName}`),
    ),
  );
  return lists
    .flat()
    .filter(({ metadata }) => metadata.managedFields?.some((entry) => child(entry, 'manager') === installManager));
}
