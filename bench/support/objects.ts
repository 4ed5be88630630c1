// Objects of the size and shape that real clusters have.

export function namespace(name: string, labels: Record<string, string> = {}) {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

/** The 1,110 namespaces below `tree-0`, ten to a parent. Each names its parent in these labels. */
export function namespaceTree(parentLabels = ['heirloom.dev/parent']) {
  return Array.from({ length: 1110 }, (_, index) =>
    namespace(
      `tree-${index + 1}`,
      Object.fromEntries(parentLabels.map((key) => [key, `tree-${Math.floor(index / 10)}`])),
    ),
  );
}

export function configMap(namespace: string, name: string) {
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, namespace, labels: { app: name } },
    data: { LOG_LEVEL: 'info' },
  };
}

export function appLabels(app: string): Record<string, string> {
  return {
    app,
    'app.kubernetes.io/name': app,
    'app.kubernetes.io/part-of': 'shop',
    'app.kubernetes.io/version': '1.4.2',
  };
}

export function ownedBy({
  apiVersion,
  kind,
  metadata,
}: {
  apiVersion: string;
  kind: string;
  metadata: { name: string; uid?: string };
}) {
  return [{ apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true }];
}

function podSpec(app: string) {
  const probe = { httpGet: { path: '/healthz', port: 8080 }, periodSeconds: 10 };
  const resources = { requests: { cpu: '100m', memory: '128Mi' }, limits: { memory: '256Mi' } };
  const env = ['LOG_LEVEL', 'UPSTREAM', 'REGION', 'POOL_SIZE', 'TRACING'].map((name) => ({
    name,
    value: `${name}-of-${app}`,
  }));
  const volumeMounts = [{ name: 'config', mountPath: '/etc/app' }];
  return {
    containers: [
      {
        name: 'app',
        image: `example.com/${app}:1.4.2`,
        ports: [{ containerPort: 8080 }],
        env,
        resources,
        volumeMounts,
        readinessProbe: probe,
        livenessProbe: probe,
      },
      { name: 'proxy', image: 'example.com/proxy:2', resources },
    ],
    volumes: [{ name: 'config', configMap: { name: app } }],
  };
}

const podAnnotations = {
  'prometheus.io/scrape': 'true',
  'prometheus.io/port': '8080',
  'example.com/checksum': 'f'.repeat(64),
};

export function workload(
  kind: 'Deployment' | 'ReplicaSet',
  namespace: string,
  app: string,
  ownerReferences?: object[],
) {
  const hash = kind === 'ReplicaSet' ? { 'pod-template-hash': '7d9c6b5f4' } : {};
  const labels = { ...appLabels(app), ...hash };
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name: kind === 'ReplicaSet' ? `${app}-7d9c6b5f4` : app, namespace, labels, ownerReferences },
    spec: {
      selector: { matchLabels: { app, ...hash } },
      template: { metadata: { labels, annotations: podAnnotations }, spec: podSpec(app) },
    },
  };
}

export function pod(namespace: string, app: string, index: number, ownerReferences: object[]) {
  const labels = { ...appLabels(app), 'pod-template-hash': '7d9c6b5f4' };
  const metadata = {
    name: `${app}-7d9c6b5f4-${index}`,
    namespace,
    labels,
    annotations: podAnnotations,
    ownerReferences,
  };
  return { apiVersion: 'v1', kind: 'Pod', metadata, spec: podSpec(app) };
}

export function service(namespace: string, app: string, selector: object = { app }) {
  const spec = { selector, clusterIP: 'None', ports: [{ port: 80 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { name: app, namespace, labels: appLabels(app) }, spec };
}

export function policy(name: string, spec: object) {
  return { apiVersion: 'heirloom.dev/v1alpha1', kind: 'ClusterMetadataPolicy', metadata: { name }, spec };
}
