// Key globs. A glob covers labels and annotations alike.

/** No rule writes these keys, because Kubernetes or another controller acts on them. */
export const neverWritten: readonly string[] = [
  'heirloom.dev/*',
  '*.heirloom.dev/*',
  'kubectl.kubernetes.io/last-applied-configuration',
  'kubernetes.io/metadata.name',
  // Template hashes and revisions
  'pod-template-hash',
  'pod-template-generation',
  'controller-revision-hash',
  'controller.kubernetes.io/hash',
  'rollouts-pod-template-hash',
  'deployment.kubernetes.io/*',
  'deprecated.daemonset.template.generation',
  'rollout.argoproj.io/revision',
  // Job and StatefulSet identity
  'controller-uid',
  'job-name',
  'batch.kubernetes.io/*',
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  // Volume binding
  'pv.kubernetes.io/*',
  'volume.kubernetes.io/*',
  'volume.beta.kubernetes.io/*',
  'volume.alpha.kubernetes.io/*',
  'volumes.kubernetes.io/*',
  // A token Secret's service account. With another value, the Secret is deleted.
  'kubernetes.io/service-account.name',
  'kubernetes.io/service-account.uid',
  'kubernetes.io/legacy-token-*',
  // Endpoints and static pods
  'kubernetes.io/service-name',
  'endpointslice.kubernetes.io/managed-by',
  'endpoints.kubernetes.io/*',
  'service.kubernetes.io/headless',
  'kubernetes.io/config.*',
  // HNC's tree
  '*.tree.hnc.x-k8s.io/depth',
  'hnc.x-k8s.io/subnamespace-of',
  'hnc.x-k8s.io/inherited-from',
];

/** The keys in `neverWritten` that a rule may still read and write under another name. */
export const renamable: readonly string[] = ['kubernetes.io/metadata.name'];

/** Copied only by a rule that names the key exactly: each says who manages an object, what it is, or where. */
export const exactOnly: readonly string[] = [
  // Tracking keys. A copy gets an object pruned.
  'argocd.argoproj.io/*',
  '*.toolkit.fluxcd.io/*',
  'meta.helm.sh/*',
  'helm.sh/*',
  'applyset.kubernetes.io/*',
  'applyset.k8s.io/*',
  'tanka.dev/*',
  'app.kubernetes.io/name',
  'app.kubernetes.io/instance',
  'app.kubernetes.io/component',
  'app.kubernetes.io/managed-by',
  // Topology
  'topology.kubernetes.io/*',
  'failure-domain.beta.kubernetes.io/*',
  'kubernetes.io/hostname',
  // RBAC aggregation. A copy grants permissions.
  '*/aggregate-to-*',
  // Other systems' markers
  'karmada.io/*',
  '*.karmada.io/*',
  'open-cluster-management.io/*',
  '*.open-cluster-management.io/*',
  'accurate.cybozu.com/*',
  'capsule.clastix.io/*',
  'projectcapsule.dev/*',
  'cattle.io/*',
  '*.cattle.io/*',
  'hnc.x-k8s.io/*',
];

/** Keys under these domains match only a glob that spells out their prefix. */
export const kubernetesDomains: readonly string[] = ['kubernetes.io', 'k8s.io'];
