import { shardLabel, shardLease } from '../api/shards.ts';
import type { KubeObject } from '../kube/objects.ts';
import { webhookArgs, webhookPort } from './admission.ts';
import { installName } from './names.ts';
import { grant, leaseGroup, rule } from './rbac.ts';

/** What may differ between installations. The chart's values have the same names. */
export interface PodSettings {
  readonly namespace: string;
  readonly image: string;
  /** More flags for `heirloom run`. */
  readonly args: readonly string[];
  readonly replicas: unknown;
  readonly resources: unknown;
  readonly imagePullSecrets: unknown;
  readonly nodeSelector: unknown;
  readonly tolerations: unknown;
}

export const podDefaults = {
  args: [],
  replicas: 2,
  resources: { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '1Gi' } },
  imagePullSecrets: [],
  nodeSelector: {},
  tolerations: [],
} satisfies Omit<PodSettings, 'namespace' | 'image'>;

export const podLabels = { 'app.kubernetes.io/name': installName };
const metricsPort = { name: 'metrics', containerPort: 8080 };
const healthPort = { name: 'health', containerPort: 8081 };
/** The user of the image. */
const userId = 65532;

/** A pod that runs Heirloom's image under its account, at the `restricted` Pod Security level. */
export function podSpec(settings: PodSettings, container: object): object {
  const { image, resources, imagePullSecrets, nodeSelector, tolerations } = settings;
  return {
    serviceAccountName: installName,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: userId,
      runAsGroup: userId,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [
      {
        name: installName,
        image,
        ...container,
        resources,
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
        terminationMessagePolicy: 'FallbackToLogsOnError',
      },
    ],
    imagePullSecrets,
    nodeSelector,
    tolerations,
  };
}

interface Process {
  readonly name: string;
  readonly labels: Record<string, string>;
  readonly args: readonly string[];
  readonly ports: readonly object[];
}

function deployment(settings: PodSettings, { name, labels, args, ports }: Process): KubeObject {
  const { namespace, replicas } = settings;
  const selector = { matchLabels: labels };
  const container = {
    args: [
      'run',
      `--namespace=${namespace}`,
      '--leader-elect',
      `--health-address=:${healthPort.containerPort}`,
      `--metrics-address=:${metricsPort.containerPort}`,
      ...args,
      ...settings.args,
    ],
    ports: [metricsPort, healthPort, ...ports],
    // Health does not depend on the API server, so an outage there restarts no pod.
    livenessProbe: { httpGet: { path: '/healthz', port: healthPort.name }, timeoutSeconds: 5, failureThreshold: 6 },
    readinessProbe: { httpGet: { path: '/readyz', port: healthPort.name }, timeoutSeconds: 5, periodSeconds: 5 },
    // The Service goes on sending admission requests for a moment after a pod is told to stop.
    lifecycle: { preStop: { sleep: { seconds: 3 } } },
  };
  const spread = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: selector,
  }));
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name, namespace },
    spec: {
      replicas,
      selector,
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: {
        metadata: {
          labels,
          annotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': String(metricsPort.containerPort) },
        },
        spec: { ...podSpec(settings, container), topologySpreadConstraints: spread },
      },
    },
  };
}

export function workloadManifests(settings: PodSettings): KubeObject[] {
  return [
    deployment(settings, { name: installName, labels: podLabels, args: webhookArgs, ports: [webhookPort] }),
    {
      apiVersion: 'policy/v1',
      kind: 'PodDisruptionBudget',
      metadata: { name: installName, namespace: settings.namespace },
      spec: { selector: { matchLabels: podLabels }, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
    },
  ];
}

/** A shard answers no webhook, so its pods have another name than the one that the Service selects. */
export function shardManifests(settings: PodSettings, shard: string): KubeObject[] {
  const name = shardLease(shard);
  const labels = { 'app.kubernetes.io/name': `${installName}-shard`, [shardLabel]: shard };
  return [
    ...grant('Role', name, settings.namespace, [rule(leaseGroup, ['leases'], ['update'], [name])]),
    deployment(settings, { name, labels, args: [`--shard=${shard}`], ports: [] }),
  ];
}
