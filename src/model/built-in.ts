// The groups are listed because custom resources, such as the Gateway API's, have groups under k8s.io too.
const kubernetesGroups = [
  'admissionregistration',
  'apiextensions',
  'apiregistration',
  'authentication',
  'authorization',
  'certificates',
  'coordination',
  'discovery',
  'events',
  'flowcontrol.apiserver',
  'internal.apiserver',
  'networking',
  'node',
  'rbac.authorization',
  'resource',
  'scheduling',
  'storage',
  'storagemigration',
];

const builtInGroups: ReadonlySet<string> = new Set([
  '',
  'apps',
  'autoscaling',
  'batch',
  'extensions',
  'policy',
  ...kubernetesGroups.map((name) => `${name}.k8s.io`),
]);

/** Whether Kubernetes itself serves this API group. */
export function isBuiltIn(group: string): boolean {
  return builtInGroups.has(group);
}
