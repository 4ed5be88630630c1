/**
 * Where a kind keeps the metadata of the things it makes. Paths are dotted, with `[*]` over lists.
 *
 * A template path names the map that holds `labels` and `annotations`. A template exists when the
 * parent of that path does, so the map itself may be added and a template never is.
 */
interface Workload {
  group: string;
  kind: string;
  /** Metadata of pods. */
  podTemplates: readonly string[];
  /** Metadata of other things, such as a CronJob's Jobs. */
  otherTemplates?: readonly string[];
  /** Metadata of PersistentVolumeClaims. */
  claimTemplates?: readonly string[];
  /** Label maps with which the workload selects its own pods. Kubernetes writes a Job's, so none is listed. */
  selectors?: readonly string[];
}

const podTemplates = ['spec.template.metadata'];
const selectors = ['spec.selector.matchLabels'];
const jobTemplate = {
  podTemplates: ['spec.jobTemplate.spec.template.metadata'],
  otherTemplates: ['spec.jobTemplate.metadata'],
};
const monitoring = { group: 'monitoring.coreos.com', podTemplates: ['spec.podMetadata'] };
const monitoringStorage = ['spec.storage.volumeClaimTemplate.metadata'];
const claimTemplates = ['spec.volumeClaimTemplates[*].metadata'];

export const workloads: readonly Workload[] = [
  { group: '', kind: 'ReplicationController', podTemplates, selectors: ['spec.selector'] },
  { group: '', kind: 'PodTemplate', podTemplates: ['template.metadata'] },
  { group: 'apps', kind: 'Deployment', podTemplates, selectors },
  { group: 'apps', kind: 'ReplicaSet', podTemplates, selectors },
  { group: 'apps', kind: 'DaemonSet', podTemplates, selectors },
  { group: 'apps', kind: 'StatefulSet', podTemplates, selectors, claimTemplates },
  { group: 'batch', kind: 'Job', podTemplates },
  { group: 'batch', kind: 'CronJob', ...jobTemplate },

  { group: 'argoproj.io', kind: 'Rollout', podTemplates, selectors },
  { group: 'serving.knative.dev', kind: 'Service', podTemplates },
  { group: 'serving.knative.dev', kind: 'Configuration', podTemplates },
  { ...monitoring, kind: 'Prometheus', claimTemplates: monitoringStorage },
  { ...monitoring, kind: 'PrometheusAgent', claimTemplates: monitoringStorage },
  { ...monitoring, kind: 'Alertmanager', claimTemplates: monitoringStorage },
  { ...monitoring, kind: 'ThanosRuler', claimTemplates: monitoringStorage },
  { group: 'keda.sh', kind: 'ScaledJob', podTemplates: ['spec.jobTargetRef.template.metadata'] },
  { group: 'apps.kruise.io', kind: 'CloneSet', podTemplates, selectors, claimTemplates },
  { group: 'apps.kruise.io', kind: 'StatefulSet', podTemplates, selectors, claimTemplates },
  { group: 'apps.kruise.io', kind: 'DaemonSet', podTemplates, selectors },
  { group: 'apps.openshift.io', kind: 'DeploymentConfig', podTemplates, selectors: ['spec.selector'] },
];
