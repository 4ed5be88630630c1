// Runs `heirloom uninstall` before Helm removes anything. The rights to delete exist only while it runs.
import { apiGroup, defaultNamespace } from '../api/names.ts';
import { admissionLeavings } from './admission.ts';
import { crdManifests } from './manifests.ts';
import { inNamespace, podLabels } from './metadata.ts';
import { hookName, installName, nameLabel, rbacGroup } from './names.ts';
import { podSpec } from './pod.ts';
import { grant, rule } from './rbac.ts';
import { isOneOf, optional, when } from './template.ts';
import { value } from './values.ts';

const remove = ['get', 'delete'];
const webhooks = admissionLeavings(defaultNamespace).filter((leaving) => !leaving.namespace);
const crds = crdManifests().map(({ metadata }) => metadata.name);

const rights = grant('ClusterRole', hookName, [
  ...webhooks.map(({ resource, name }) => rule(resource.group, [resource.plural], remove, [name])),
  rule(apiGroup, ['clustermetadatapolicies', 'metadatapolicies'], remove),
  rule('apiextensions.k8s.io', ['customresourcedefinitions'], remove, crds),
  rule(rbacGroup, ['clusterrolebindings'], ['get'], [installName]),
]);

const args = ['uninstall', when(isOneOf(value('onUninstall'), 'Retain'), '--retain')];
const template = {
  metadata: {
    labels: podLabels({ [nameLabel]: hookName }),
    annotations: optional(value('podAnnotations')),
  },
  spec: { ...podSpec({ args }), restartPolicy: 'Never' },
};
const job = {
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: inNamespace(hookName),
  spec: { backoffLimit: 2, template },
};

export const uninstallHook = [...rights, job].map((object, index) => {
  const annotations = {
    'helm.sh/hook': 'pre-delete',
    'helm.sh/hook-weight': String(index),
    'helm.sh/hook-delete-policy': 'before-hook-creation,hook-succeeded',
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
});
