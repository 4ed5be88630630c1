// What may differ between installations: the chart's values, which `heirloom install --values` takes too.
import * as z from 'zod';
import { mainShard, shardNamePattern, shardNameRule } from '../api/shards.ts';
import { isRecord } from '../util/json.ts';
import { version } from '../version.ts';
import * as shapes from './shapes.ts';
import { allValues, type Expression, entryOf, isTrue, withDefault } from './template.ts';

const flag = z.boolean();
/** The API server checks what is inside. */
const { object } = shapes;
const list = z.array(object);
const texts = z.record(z.string(), z.string());
const port = z.int().min(1024, 'must be 1024 or more, since the pod does not run as root').max(65535);
const section = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();

const shard = z
  .string()
  .regex(shardNamePattern, `must be ${shardNameRule}`)
  .refine((name) => name !== mainShard, `must be ${shardNameRule}`)
  .meta({ not: { const: mainShard } });
const shards = z
  .array(shard)
  .refine((names) => new Set(names).size === names.length, 'names a shard twice')
  .meta({ uniqueItems: true });

export const valuesSchema = section({
  image: z.string().min(1).describe('No image is published: build one from the Dockerfile, push it, and name it here.'),
  imagePullSecrets: z.array(shapes.pullSecret).describe('As in a pod: [{name: registry}].'),
  replicas: z.int().min(0).describe('One leads, and all serve the webhooks.'),
  resources: shapes.resources.describe('As in a container.'),
  args: z.array(z.string()).describe('More flags for "heirloom run", as in [--qps=50].'),
  kinds: z
    .array(z.string())
    .describe('The only kinds that Heirloom may write, as in [namespaces, deployments.apps]. Empty for all.'),
  shards: shards.describe(
    'A further Deployment for each name, for the members whose Secret has that heirloom.dev/shard label.',
  ),
  onUninstall: z
    .enum(['Withdraw', 'Retain', 'Leave'])
    .describe('What "helm uninstall" does with the values handed down: Withdraw, Retain or Leave.'),

  commonLabels: texts.describe('More labels for every object and pod. No selector uses them.'),
  serviceAccount: section({ annotations: texts }).describe("For a cloud's workload identity, for example."),
  podLabels: texts.describe('More labels for the pods.'),
  podAnnotations: texts.describe('More annotations for the pods.'),
  priorityClassName: z.string().describe('These four are as in a pod.'),
  nodeSelector: shapes.selectedLabels,
  tolerations: z.array(shapes.toleration),
  affinity: object,
  topologySpreadConstraints: list.describe(
    'If empty, the pods prefer different nodes and zones. labelSelector may be left out.',
  ),
  extraEnv: z.array(shapes.envVar).describe("These three are added to the pod's env, volumes and volumeMounts."),
  extraVolumes: list,
  extraVolumeMounts: list,
  openshift: flag.describe('Leaves the user and group IDs for OpenShift to choose.'),

  hostNetwork: flag.describe('For an API server that cannot reach pods. The three ports must be free on the nodes.'),
  webhook: section({ port }).describe('A private GKE control plane reaches port 10250.'),
  metrics: section({ port }),
  health: section({ port }),
  networkPolicy: section({
    enabled: flag,
    webhookFrom: shapes.peers,
    metricsFrom: shapes.peers,
    egress: z.array(shapes.egressRule),
  }).describe('Who may call the two ports (empty for anyone), and where the pods may connect: to DNS and API servers.'),
  certManager: section({ enabled: flag, issuerRef: shapes.issuerRef }).describe(
    "Has cert-manager issue the webhooks' certificate: by issuerRef, or else from an authority of Heirloom's own.",
  ),

  serviceMonitor: section({ enabled: flag, labels: texts, interval: shapes.duration }).describe(
    'For the Prometheus operator, whose selectors may ask for labels.',
  ),
  prometheusRule: section({ enabled: flag, labels: texts }).describe('The alerts, for the Prometheus operator.'),
  dashboard: section({ enabled: flag, labels: texts }).describe("The dashboard, in a ConfigMap for Grafana's sidecar."),

  // For use as a subchart.
  global: object,
  enabled: flag,
});

export type Values = z.output<typeof valuesSchema>;

const ports = (protocol: string, ...numbers: number[]): object[] => numbers.map((port) => ({ protocol, port }));

export const defaultValues = {
  image: `heirloom:${version}`,
  imagePullSecrets: [],
  replicas: 2,
  resources: { requests: { cpu: '100m', memory: '256Mi' }, limits: { memory: '1Gi' } },
  args: [],
  kinds: [],
  shards: [],
  onUninstall: 'Withdraw',
  commonLabels: {},
  serviceAccount: { annotations: {} },
  podLabels: {},
  podAnnotations: {},
  priorityClassName: '',
  nodeSelector: {},
  tolerations: [],
  affinity: {},
  topologySpreadConstraints: [],
  extraEnv: [],
  extraVolumes: [],
  extraVolumeMounts: [],
  openshift: false,
  hostNetwork: false,
  webhook: { port: 9443 },
  metrics: { port: 8080 },
  health: { port: 8081 },
  networkPolicy: {
    enabled: false,
    webhookFrom: [],
    metricsFrom: [],
    // OpenShift's DNS pods listen on 5353.
    egress: [{ ports: [...ports('UDP', 53, 5353), ...ports('TCP', 53, 5353, 443, 6443, 8443)] }],
  },
  certManager: { enabled: false, issuerRef: {} },
  serviceMonitor: { enabled: false, labels: {}, interval: '' },
  prometheusRule: { enabled: false, labels: {} },
  dashboard: { enabled: false, labels: { grafana_dashboard: '1' } },
} satisfies Values;

type Defaults = typeof defaultValues;

/** A blank value removes its default. A single number or text then gets it back, since nothing works without one. */
export function value(name: keyof Defaults): Expression {
  const fallback = defaultValues[name];
  const given = allValues.field(name);
  return typeof fallback !== 'object' && isTrue(fallback) ? withDefault(given, fallback) : given;
}

/** A value in a section. It carries its default, since `helm upgrade --reuse-values` hides a newer chart's defaults. */
export function setting<Section extends keyof Defaults>(
  section: Section,
  name: keyof Defaults[Section] & string,
): Expression {
  const fallback = defaultValues[section][name];
  return isTrue(fallback) ? entryOf(value(section), name, fallback) : value(section).field(name);
}

/** As Helm does it: maps are merged, anything else is replaced, and null removes. */
export function overlay(base: unknown, given: unknown): unknown {
  if (!isRecord(given)) return given;
  const entries = new Map(Object.entries(isRecord(base) ? base : {}));
  for (const [key, inner] of Object.entries(given)) {
    if (inner === null) entries.delete(key);
    else if (inner !== undefined) entries.set(key, overlay(entries.get(key), inner));
  }
  return Object.fromEntries(entries);
}
