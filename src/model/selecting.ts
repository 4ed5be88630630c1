import { type GroupKind, kinds } from './type.ts';
import { workloads } from './workloads.ts';

/** A place where a kind has a label selector. Paths are dotted, with `[*]` over lists. */
export interface Selecting extends GroupKind {
  readonly path: string;
  /** A plain map of labels, a LabelSelector, or Cilium's form of that, whose keys may name a source or a namespace. */
  readonly form: 'map' | 'selector' | 'endpoints';
  readonly selects: readonly GroupKind[];
  /** On a cluster, a write that would change this selection is withheld. The other rows only cause warnings. */
  readonly guarded?: boolean;
  /** It looks in every namespace. */
  readonly clusterWide?: boolean;
  /** The fields beside the selector that say where it looks. If none is set, it looks in its own namespace. */
  readonly namespaces?: {
    /** A list of names. */
    readonly names?: string;
    /** A LabelSelector of namespaces. */
    readonly selector?: string;
    /** A boolean that stands for every namespace. */
    readonly any?: string;
  };
}

type Place = Omit<Selecting, keyof GroupKind>;

const { pod, replicaSet, namespace } = kinds;
const revision = { group: 'apps', kind: 'ControllerRevision' };
const map = { path: 'spec.selector', form: 'map', guarded: true } as const;
const selector = { path: 'spec.selector', form: 'selector', guarded: true } as const;
const monitoring = (kind: string): GroupKind => ({ group: 'monitoring.coreos.com', kind });
const admission = (kind: string): GroupKind => ({ group: 'admissionregistration.k8s.io', kind });
const clusterRole = { group: 'rbac.authorization.k8s.io', kind: 'ClusterRole' };
const monitored = { names: 'namespaceSelector.matchNames', any: 'namespaceSelector.any' };

function rows(types: readonly GroupKind[], ...places: Place[]): Selecting[] {
  return types.flatMap(({ group, kind }) => places.map((place) => ({ group, kind, ...place })));
}

function at(path: string, selected: GroupKind, namespaces?: Selecting['namespaces']): Place {
  return { path, form: 'selector', selects: [selected], ...(namespaces && { namespaces }) };
}

/** A selector of objects, and the selector of their namespaces that stands beside it. */
function paired(parent: string, field: string, selected: GroupKind, selector: string, names?: string): Place[] {
  return [
    at(`${parent}.${field}`, selected, { selector, ...(names && { names }) }),
    at(`${parent}.${selector}`, namespace),
  ];
}

/** The selectors in a pod's spec. */
function scheduling(spec: string): Place[] {
  const terms = ['podAffinity', 'podAntiAffinity'].flatMap((affinity) => [
    `${spec}.affinity.${affinity}.requiredDuringSchedulingIgnoredDuringExecution[*]`,
    `${spec}.affinity.${affinity}.preferredDuringSchedulingIgnoredDuringExecution[*].podAffinityTerm`,
  ]);
  return [
    ...terms.flatMap((term) => paired(term, 'labelSelector', pod, 'namespaceSelector', 'namespaces')),
    at(`${spec}.topologySpreadConstraints[*].labelSelector`, pod),
  ];
}

/** How a Prometheus, an Alertmanager or a ThanosRuler finds its configuration. */
function configuredBy(field: string, kind: string): Place[] {
  return paired('spec', `${field}Selector`, monitoring(kind), `${field}NamespaceSelector`);
}

const istio = (area: string, ...names: string[]): GroupKind[] =>
  names.map((kind) => ({ group: `${area}.istio.io`, kind }));

/** A Cilium policy has one rule, a list of them, or both. */
const endpoints = ['spec', 'specs[*]'].flatMap((rule) =>
  [
    'endpointSelector',
    'ingress[*].fromEndpoints[*]',
    'ingressDeny[*].fromEndpoints[*]',
    'egress[*].toEndpoints[*]',
    'egressDeny[*].toEndpoints[*]',
  ].map((field): Place => ({ path: `${rule}.${field}`, form: 'endpoints', selects: [pod] })),
);

/** Every selector that Heirloom knows. docs/reference/render.md names them. */
export const selectorTable: readonly Selecting[] = [
  { group: '', kind: 'Service', ...map, selects: [pod] },
  { group: '', kind: 'ReplicationController', ...map, selects: [pod] },
  { group: 'apps', kind: 'Deployment', ...selector, selects: [replicaSet, pod] },
  { group: 'apps', kind: 'ReplicaSet', ...selector, selects: [pod] },
  { group: 'apps', kind: 'StatefulSet', ...selector, selects: [pod, revision] },
  { group: 'apps', kind: 'DaemonSet', ...selector, selects: [pod, revision] },
  { group: 'batch', kind: 'Job', ...selector, selects: [pod] },
  { group: 'policy', kind: 'PodDisruptionBudget', ...selector, selects: [pod] },
  { group: 'argoproj.io', kind: 'Rollout', ...selector, selects: [replicaSet, pod] },
  { group: 'apps.kruise.io', kind: 'CloneSet', ...selector, selects: [pod] },
  { group: 'apps.kruise.io', kind: 'StatefulSet', ...selector, selects: [pod] },
  { group: 'apps.kruise.io', kind: 'DaemonSet', ...selector, selects: [pod] },

  ...rows(
    [{ group: 'networking.k8s.io', kind: 'NetworkPolicy' }],
    at('spec.podSelector', pod),
    ...paired('spec.ingress[*].from[*]', 'podSelector', pod, 'namespaceSelector'),
    ...paired('spec.egress[*].to[*]', 'podSelector', pod, 'namespaceSelector'),
  ),
  ...rows([{ group: 'cilium.io', kind: 'CiliumNetworkPolicy' }], ...endpoints),
  ...rows(
    [{ group: 'cilium.io', kind: 'CiliumClusterwideNetworkPolicy' }],
    ...endpoints.map((place) => ({ ...place, clusterWide: true })),
  ),
  ...rows(
    [
      ...istio('security', 'AuthorizationPolicy', 'PeerAuthentication', 'RequestAuthentication'),
      ...istio('telemetry', 'Telemetry'),
      ...istio('extensions', 'WasmPlugin'),
    ],
    at('spec.selector', pod),
  ),
  ...rows(istio('networking', 'DestinationRule'), at('spec.workloadSelector', pod)),
  ...rows(istio('networking', 'Sidecar', 'EnvoyFilter'), {
    path: 'spec.workloadSelector.labels',
    form: 'map',
    selects: [pod],
  }),
  ...rows([pod], ...scheduling('spec')),
  // A template has its pod's spec beside its metadata. The Prometheus kinds have those fields in their own spec.
  ...workloads.flatMap((workload) =>
    workload.podTemplates.flatMap((path) =>
      rows([workload], ...scheduling(path.replace(/\.metadata$/, '.spec').replace(/\.podMetadata$/, ''))),
    ),
  ),

  ...rows([monitoring('ServiceMonitor')], at('spec.selector', { group: '', kind: 'Service' }, monitored)),
  ...rows([monitoring('PodMonitor')], at('spec.selector', pod, monitored)),
  ...rows(
    [monitoring('Probe')],
    at('spec.targets.ingress.selector', { group: 'networking.k8s.io', kind: 'Ingress' }, monitored),
  ),
  ...rows(
    [monitoring('Prometheus'), monitoring('PrometheusAgent')],
    ...configuredBy('serviceMonitor', 'ServiceMonitor'),
    ...configuredBy('podMonitor', 'PodMonitor'),
    ...configuredBy('probe', 'Probe'),
    ...configuredBy('scrapeConfig', 'ScrapeConfig'),
  ),
  ...rows([monitoring('Prometheus'), monitoring('ThanosRuler')], ...configuredBy('rule', 'PrometheusRule')),
  ...rows([monitoring('Alertmanager')], ...configuredBy('alertmanagerConfig', 'AlertmanagerConfig')),

  ...rows(
    [admission('MutatingWebhookConfiguration'), admission('ValidatingWebhookConfiguration')],
    at('webhooks[*].namespaceSelector', namespace),
  ),
  ...rows(
    [admission('MutatingAdmissionPolicy'), admission('ValidatingAdmissionPolicy')],
    at('spec.matchConstraints.namespaceSelector', namespace),
  ),
  ...rows(
    [admission('MutatingAdmissionPolicyBinding'), admission('ValidatingAdmissionPolicyBinding')],
    at('spec.matchResources.namespaceSelector', namespace),
  ),
  ...rows(
    [{ group: 'gateway.networking.k8s.io', kind: 'Gateway' }],
    at('spec.listeners[*].allowedRoutes.namespaces.selector', namespace),
  ),
  ...rows([clusterRole], at('aggregationRule.clusterRoleSelectors[*]', clusterRole)),
  ...rows([kinds.claim], at('spec.selector', { group: '', kind: 'PersistentVolume' })),
];

/** The kinds whose selection Heirloom must not change on a cluster. Each has one row, with no list in its path. */
export const selecting: readonly Selecting[] = selectorTable.filter(({ guarded }) => guarded);
