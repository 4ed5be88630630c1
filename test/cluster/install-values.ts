const labelSelector = { matchLabels: { team: 'platform' } };
const zones = { topologyKey: 'topology.kubernetes.io/zone', maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' };

/** Each of the chart's values, set to something other than its default. */
export const everyValue = {
  image: 'images.example.com/heirloom:1',
  imagePullSecrets: [{ name: 'registry' }],
  replicas: 3,
  resources: { requests: { memory: '512Mi' }, limits: { cpu: 2 } },
  args: ['--qps=5'],
  kinds: ['configmaps', 'statefulsets', 'deployments.apps', 'roles', 'clusterrolebindings', '*.cert-manager.io'],
  shards: ['one', 'two'],
  onUninstall: 'Retain',
  commonLabels: { team: 'other', 'example.com/unit': 'infrastructure' },
  serviceAccount: { annotations: { 'example.com/role': 'heirloom' } },
  podLabels: { team: 'platform', audited: 'yes' },
  podAnnotations: { 'example.com/note': 'a: "b"\n{{ .Release.Name }} # <c> & 1e3' },
  priorityClassName: 'high',
  nodeSelector: { pool: 'system' },
  tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' }],
  affinity: {
    podAntiAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 10, podAffinityTerm: { topologyKey: 'kubernetes.io/hostname', labelSelector } },
      ],
    },
  },
  topologySpreadConstraints: [zones, { ...zones, topologyKey: 'kubernetes.io/hostname', labelSelector }],
  extraEnv: [{ name: 'SSL_CERT_FILE', value: '/etc/company/ca.crt' }],
  extraVolumes: [{ name: 'company', configMap: { name: 'company-ca' } }],
  extraVolumeMounts: [{ name: 'company', mountPath: '/etc/company' }],
  openshift: true,
  hostNetwork: true,
  webhook: { port: 10260 },
  metrics: { port: 10261 },
  health: { port: 10262 },
  networkPolicy: {
    enabled: true,
    webhookFrom: [{ ipBlock: { cidr: '192.0.2.0/28' } }],
    metricsFrom: [{ namespaceSelector: labelSelector }],
    egress: [{ ports: [{ port: 6443 }] }],
  },
  certManager: { enabled: true, issuerRef: { kind: 'ClusterIssuer', name: 'company' } },
  serviceMonitor: { enabled: true, labels: { release: 'monitoring' }, interval: '15s' },
  prometheusRule: { enabled: true, labels: { release: 'monitoring' } },
  dashboard: { enabled: true, labels: { folder: 'platform' } },
};
