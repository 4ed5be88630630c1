// The place for the webhooks: their Service, and the configurations that the controller fills.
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
import type { ResourceAddress } from '../kube/objects.ts';
import { clusterWide, inNamespace, ownLabels } from './metadata.ts';
import { ports } from './ports.ts';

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

const service = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: inNamespace(serviceName),
  spec: { selector: ownLabels, ports: [{ name: 'https', port: servicePort, targetPort: ports.webhook.name }] },
};

/**
 * The configurations have no `webhooks` field. The controller fills it from the policies, and Helm, Flux and Argo CD
 * leave alone a field that the manifest does not have. Behind its Service the controller never creates them, so
 * deleting them is final even while it runs.
 */
const configurations = [mutatingConfigurations, validatingConfigurations].map(({ group, version, kind }) => ({
  apiVersion: `${group}/${version}`,
  kind,
  metadata: { ...clusterWide(configurationName), annotations: configurationAnnotations },
}));

export const webhooks = [service, ...configurations];
