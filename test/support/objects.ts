// Small Kubernetes objects for cluster tests. A ref is `NAMESPACE/NAME`.

function metadata(ref: string, labels = {}, more = {}) {
  const [name, namespace] = ref.split('/').reverse();
  return { name, namespace, labels, ...more };
}

export function namespace(name: string, labels = {}, parent?: string) {
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: metadata(name, { ...labels, 'heirloom.dev/parent': parent }),
  };
}

export function configMap(ref: string, labels = {}, more = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: metadata(ref, labels, more) };
}

export function secret(ref: string, labels = {}, stringData = {}) {
  return { apiVersion: 'v1', kind: 'Secret', metadata: metadata(ref, labels), stringData };
}

export function service(ref: string, selector: object, spec = {}) {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: metadata(ref),
    spec: { selector, ports: [{ port: 80 }], ...spec },
  };
}

const containers = [{ name: 'main', image: 'example.com/app:1' }];

/** Its pods have the label `app: NAME`. */
export function deployment(ref: string, labels = {}, more = {}) {
  const app = { app: ref.split('/').at(-1) };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata(ref, labels, more),
    spec: { selector: { matchLabels: app }, template: { metadata: { labels: app }, spec: { containers } } },
  };
}

export function pod(ref: string, labels = {}) {
  return { apiVersion: 'v1', kind: 'Pod', metadata: metadata(ref, labels), spec: { containers } };
}

export function job(ref: string, podLabels = {}) {
  const template = { metadata: { labels: podLabels }, spec: { containers, restartPolicy: 'Never' } };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: metadata(ref), spec: { template } };
}

/** A ClusterMetadataPolicy, or for `NAMESPACE/NAME` a MetadataPolicy. */
export function policy(ref: string, spec: object) {
  const kind = ref.includes('/') ? 'MetadataPolicy' : 'ClusterMetadataPolicy';
  return { apiVersion: 'heirloom.dev/v1alpha1', kind, metadata: metadata(ref), spec };
}

/** A policy named after a namespace, for all that hangs below it and the namespaces whose names start alike. */
export function treePolicy(root: string, rules: object[], spec = {}) {
  const from = [{ kind: 'Namespace', name: `${root}*` }];
  return policy(root, { from, through: ['namespace-tree', 'namespace', 'owner'], rules, ...spec });
}

/**
 * A custom kind that takes any fields. `type` is `Kind.group/version`, or just `Kind` for example.com/v1. Of several
 * `versions` the last is stored, unless they say otherwise.
 */
export function crd(type: string, options: { scope?: string; versions?: object[] } = {}) {
  const [, kind, group = 'example.com', name = 'v1'] = /^(\w+)(?:\.(.+)\/(\w+))?$/.exec(type);
  const { scope = 'Namespaced', versions = [{ name }] } = options;
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((version, index) => ({
        served: true,
        storage: index === versions.length - 1,
        schema,
        ...version,
      })),
    },
  };
}

/**
 * A ValidatingAdmissionPolicy and its binding, both of this name. `rule` is laid over "every update", and `validation`
 * over "refuse it". The API server takes a moment to heed them: poll.
 */
export function refusingPolicy(name: string, rule: object, validation: object = {}) {
  const common = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  const resourceRules = [{ apiGroups: ['*'], apiVersions: ['*'], operations: ['UPDATE'], ...rule }];
  return [
    {
      ...common,
      kind: 'ValidatingAdmissionPolicy',
      spec: { matchConstraints: { resourceRules }, validations: [{ expression: 'false', ...validation }] },
    },
    { ...common, kind: 'ValidatingAdmissionPolicyBinding', spec: { policyName: name, validationActions: ['Deny'] } },
  ];
}

export function ownedBy({ apiVersion, kind, metadata: { name, uid } }) {
  return { ownerReferences: [{ apiVersion, kind, name, uid, controller: true }] };
}

/** The service account `labeller` in a namespace, with a Role of these rules. */
export function labeller(name: string, rules: object[]) {
  const metadata = { name: 'labeller', namespace: name };
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata },
    { apiVersion, kind: 'Role', metadata, rules },
    {
      apiVersion,
      kind: 'RoleBinding',
      metadata,
      roleRef: { kind: 'Role', name: 'labeller' },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    },
  ];
}
