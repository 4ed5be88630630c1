import { apiGroup } from '../api/names.ts';
import type { GroupKind } from './type.ts';

/** What is known of a kind without a cluster to ask. */
export interface KnownKind extends GroupKind {
  readonly namespaced: boolean;
  readonly shortNames: readonly string[];
}

/** By group: the kinds that are in a namespace, and those that are in none. kubectl's short name follows a colon. */
const byGroup: Readonly<Record<string, { namespaced?: string; clusterScoped?: string }>> = {
  '': {
    namespaced:
      'ConfigMap:cm Endpoints:ep Event:ev LimitRange:limits PersistentVolumeClaim:pvc Pod:po PodTemplate ' +
      'ReplicationController:rc ResourceQuota:quota Secret Service:svc ServiceAccount:sa',
    clusterScoped: 'Namespace:ns Node:no PersistentVolume:pv',
  },
  apps: { namespaced: 'ControllerRevision DaemonSet:ds Deployment:deploy ReplicaSet:rs StatefulSet:sts' },
  autoscaling: { namespaced: 'HorizontalPodAutoscaler:hpa' },
  batch: { namespaced: 'CronJob:cj Job' },
  policy: { namespaced: 'PodDisruptionBudget:pdb' },
  'admissionregistration.k8s.io': {
    clusterScoped:
      'MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration ' +
      'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  },
  'apiextensions.k8s.io': { clusterScoped: 'CustomResourceDefinition:crd' },
  'apiregistration.k8s.io': { clusterScoped: 'APIService' },
  'certificates.k8s.io': { clusterScoped: 'CertificateSigningRequest:csr ClusterTrustBundle' },
  'coordination.k8s.io': { namespaced: 'Lease' },
  'discovery.k8s.io': { namespaced: 'EndpointSlice' },
  'flowcontrol.apiserver.k8s.io': { clusterScoped: 'FlowSchema PriorityLevelConfiguration' },
  'networking.k8s.io': {
    namespaced: 'Ingress:ing NetworkPolicy:netpol',
    clusterScoped: 'IngressClass IPAddress:ip ServiceCIDR',
  },
  'node.k8s.io': { clusterScoped: 'RuntimeClass' },
  'rbac.authorization.k8s.io': { namespaced: 'Role RoleBinding', clusterScoped: 'ClusterRole ClusterRoleBinding' },
  'resource.k8s.io': { namespaced: 'ResourceClaim ResourceClaimTemplate', clusterScoped: 'DeviceClass ResourceSlice' },
  'scheduling.k8s.io': { clusterScoped: 'PriorityClass:pc' },
  'storage.k8s.io': {
    namespaced: 'CSIStorageCapacity',
    clusterScoped: 'CSIDriver CSINode StorageClass:sc VolumeAttachment VolumeAttributesClass:vac',
  },
  [apiGroup]: { namespaced: 'MetadataPolicy:mp', clusterScoped: 'ClusterMetadataPolicy:cmp MetadataLink:mlink' },
};

function listed(group: string, names: string | undefined, namespaced: boolean): KnownKind[] {
  return (names?.split(' ') ?? []).map((name) => {
    const [kind = '', ...shortNames] = name.split(':');
    return { group, kind, namespaced, shortNames };
  });
}

/** The kinds that Kubernetes stores, and Heirloom's own. */
export const builtInKinds: readonly KnownKind[] = Object.entries(byGroup).flatMap(([group, kinds]) => [
  ...listed(group, kinds.namespaced, true),
  ...listed(group, kinds.clusterScoped, false),
]);

/** The usual plural, as in `NetworkPolicies`. */
export function pluralOf(kind: string): string {
  const stem = kind
    .replace(/([^aeiou])y$/, '$1ie')
    .replace(/(ss|x|ch|sh)$/, '$1e')
    .replace(/s$/, '');
  return `${stem}s`;
}
