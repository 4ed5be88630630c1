// The one source of what `heirloom install` applies and of what the Helm chart holds.
import { customResourceDefinitions } from '../api/crds.ts';
import { defaultNamespace } from '../api/names.ts';
import type { KubeObject, ResourceAddress } from '../kube/objects.ts';
import { version } from '../version.ts';
import { admissionManifests } from './admission.ts';
import { installName } from './names.ts';
import { type RbacKind, rbacManifests } from './rbac.ts';
import { type PodSettings, podDefaults, podLabels, workloadManifests } from './workload.ts';

export interface InstallSettings extends PodSettings {
  /** The only kinds that may be written. Empty for all. */
  readonly kinds: readonly RbacKind[];
}

export const defaultSettings: InstallSettings = {
  ...podDefaults,
  namespace: defaultNamespace,
  image: `heirloom:${version}`,
  kinds: [],
};

export function labelled(object: KubeObject): KubeObject {
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...podLabels } } };
}

export function crdManifests(): KubeObject[] {
  return customResourceDefinitions().map((crd) => labelled({ ...crd }));
}

/** The chart leaves this to Helm. Any but the default may be shared, so it gets no label and is never deleted. */
export function namespaceManifest(name: string): KubeObject {
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
  if (name !== defaultNamespace) return namespace;
  return labelled({ ...namespace, metadata: { name, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } });
}

export function isOurs({ metadata }: KubeObject): boolean {
  return metadata.labels?.['app.kubernetes.io/name'] === installName;
}

/** Every manifest but the CRDs and the namespace, in the order in which they are applied. */
export function manifestGroups(settings: InstallSettings): Record<'rbac' | 'admission' | 'controller', KubeObject[]> {
  const { namespace, kinds } = settings;
  return {
    rbac: rbacManifests(namespace, kinds).map(labelled),
    admission: admissionManifests(namespace, podLabels).map(labelled),
    controller: workloadManifests(settings).map(labelled),
  };
}

export function allManifests(settings: InstallSettings): KubeObject[] {
  return [...crdManifests(), namespaceManifest(settings.namespace), ...Object.values(manifestGroups(settings)).flat()];
}

/** Guesses the plural, which works because all the installed kinds have regular ones. */
export function addressOf({ apiVersion, kind, metadata }: KubeObject): ResourceAddress {
  const [version = '', group = ''] = apiVersion.split('/').reverse();
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return { group, version, kind, plural, namespaced: metadata.namespace !== undefined };
}

export function refOf({ kind, metadata }: Pick<KubeObject, 'kind' | 'metadata'>): string {
  return `${kind.toLowerCase()}/${metadata.name}`;
}
