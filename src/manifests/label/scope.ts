import { apiGroup } from '../../api/names.ts';
import { child, fieldsAt, text } from '../yaml/values.ts';
import type { Manifest } from './objects.ts';

/** Kubernetes' own kinds that are in no namespace, by group. */
const builtIn: Readonly<Record<string, string>> = {
  '': 'Namespace Node PersistentVolume',
  'admissionregistration.k8s.io':
    'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ' +
    'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'apiextensions.k8s.io': 'CustomResourceDefinition',
  'apiregistration.k8s.io': 'APIService',
  'certificates.k8s.io': 'CertificateSigningRequest ClusterTrustBundle',
  'flowcontrol.apiserver.k8s.io': 'FlowSchema PriorityLevelConfiguration',
  [apiGroup]: 'ClusterMetadataPolicy MetadataLink',
  'networking.k8s.io': 'IngressClass IPAddress ServiceCIDR',
  'node.k8s.io': 'RuntimeClass',
  'rbac.authorization.k8s.io': 'ClusterRole ClusterRoleBinding',
  'resource.k8s.io': 'DeviceClass ResourceSlice',
  'scheduling.k8s.io': 'PriorityClass',
  'storage.k8s.io': 'CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass',
};

/**
 * Takes the objects that name no namespace to be in this one, as `kubectl apply -n` and `helm install -n` do.
 * Their text does not change. A custom kind counts as namespaced, unless its CRD is in `all` and says otherwise.
 */
export function placerFor(namespace: string | undefined, all: readonly Manifest[]): (manifest: Manifest) => Manifest {
  if (!namespace) return (manifest) => manifest;
  const clusterScoped = new Set(
    Object.entries(builtIn).flatMap(([group, kinds]) => kinds.split(' ').map((kind) => `${group}/${kind}`)),
  );
  for (const { group, kind, object } of all) {
    if (group !== 'apiextensions.k8s.io' || kind !== 'CustomResourceDefinition') continue;
    const spec = fieldsAt(object, ['spec']);
    if (spec.scope === 'Cluster') clusterScoped.add(`${text(spec.group)}/${text(child(spec.names, 'kind'))}`);
  }
  return (each) => (each.namespace || clusterScoped.has(`${each.group}/${each.kind}`) ? each : { ...each, namespace });
}
