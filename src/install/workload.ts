// The main Deployment, and one for each shard.
import { shardLabel, shardLease } from '../api/shards.ts';
import { issuedSecret } from './cert-manager.ts';
import { inNamespace, ownLabels, podLabels } from './metadata.ts';
import { installName, nameLabel, shardName } from './names.ts';
import { podSpec } from './pod.ts';
import { portChecks, ports } from './ports.ts';
import { grant, leaseGroup, rule } from './rbac.ts';
import { resourceChecks } from './resources.ts';
import { type Expression, each, merged, optional, releaseNamespace, text, when } from './template.ts';
import { setting, value } from './values.ts';

interface Workload {
  readonly name: unknown;
  readonly labels: object;
  readonly rollingUpdate: unknown;
  readonly args: readonly unknown[];
  readonly container?: object;
  readonly pod?: object;
}

const scrape = { 'prometheus.io/scrape': 'true', 'prometheus.io/port': text`${ports.metrics.containerPort}` };
/** A Prometheus that follows both the annotations and the ServiceMonitor would count everything twice. */
const annotations = when(
  setting('serviceMonitor', 'enabled'),
  optional(value('podAnnotations')),
  merged(value('podAnnotations'), scrape),
);

function deployment({ name, labels, rollingUpdate, ...own }: Workload): object {
  const selector = { matchLabels: labels };
  const container = {
    args: [
      'run',
      text`--namespace=${releaseNamespace}`,
      '--leader-elect',
      text`--health-address=:${ports.health.containerPort}`,
      text`--metrics-address=:${ports.metrics.containerPort}`,
      ...own.args,
      each('arg', value('args')),
    ],
    ports: [ports.metrics, ports.health],
    // Health does not depend on the API server, so an outage there restarts no pod.
    livenessProbe: { httpGet: { path: '/healthz', port: ports.health.name }, timeoutSeconds: 5, failureThreshold: 6 },
    readinessProbe: { httpGet: { path: '/readyz', port: ports.health.name }, timeoutSeconds: 5, periodSeconds: 5 },
    // The Service goes on sending admission requests for a moment after a pod is told to stop.
    lifecycle: { preStop: { sleep: { seconds: 3 } } },
    ...own.container,
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: inNamespace(name),
    spec: {
      replicas: value('replicas'),
      selector,
      strategy: { type: 'RollingUpdate', rollingUpdate },
      template: {
        metadata: { labels: podLabels(labels), annotations },
        spec: { ...podSpec(container), topologySpreadConstraints: spread(selector), ...own.pod },
      },
    },
  };
}

/** A constraint with no selector would count no pod, so it gets that of the Deployment. */
function spread(labelSelector: object): unknown {
  const given = value('topologySpreadConstraints');
  const completed = (one: Expression) => when(one.field('labelSelector'), one, merged({ labelSelector }, one));
  const preferences = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector,
  }));
  return when(given, [each('constraint', given, completed)], preferences);
}

const surge = { maxUnavailable: 0, maxSurge: 1 };
const issued = setting('certManager', 'enabled');
const certificates = { name: 'webhook-certificates', mountPath: '/var/run/heirloom/certificates', readOnly: true };

/** The user's own list, after the certificates' entry if cert-manager issues them. */
function withCertificates(entry: object, extra: Expression): unknown {
  return when(issued, [entry, each('extra', extra)], optional(extra));
}

const main = deployment({
  name: installName,
  labels: ownLabels,
  // On the host's network a new pod cannot start beside an old one, and there may be no spare node.
  rollingUpdate: when(value('hostNetwork'), { maxUnavailable: 1, maxSurge: 0 }, surge),
  args: [
    text`--webhook-address=:${ports.webhook.containerPort}`,
    when(issued, `--webhook-cert-dir=${certificates.mountPath}`),
  ],
  container: {
    ports: Object.values(ports),
    volumeMounts: withCertificates(certificates, value('extraVolumeMounts')),
  },
  pod: {
    volumes: withCertificates({ name: certificates.name, secret: { secretName: issuedSecret } }, value('extraVolumes')),
    hostNetwork: optional(value('hostNetwork')),
    dnsPolicy: when(value('hostNetwork'), 'ClusterFirstWithHostNet'),
  },
});

const disruptionBudget = {
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: inNamespace(installName),
  spec: { selector: { matchLabels: ownLabels }, maxUnavailable: 1, unhealthyPodEvictionPolicy: 'AlwaysAllow' },
};

export const controller = [portChecks, resourceChecks, main, disruptionBudget];

/** A shard answers no webhook, so its pods have another name than the one that the webhooks' Service selects. */
export const shards = [
  each('shard', value('shards'), (shard) => {
    const name = text`${shardLease('')}${shard}`;
    const labels = { [nameLabel]: shardName, [shardLabel]: shard };
    return [
      grant('Role', name, [rule(leaseGroup, ['leases'], ['update'], [name])]),
      deployment({ name, labels, rollingUpdate: surge, args: [text`--shard=${shard}`] }),
    ];
  }),
];
