// The one description of what `heirloom install` applies and of what the Helm chart holds.
import { customResourceDefinitions } from '../api/crds.ts';
import { defaultNamespace } from '../api/names.ts';
import type { KubeObject, ResourceAddress } from '../kube/objects.ts';
import { webhooks } from './admission.ts';
import { certManager } from './cert-manager.ts';
import { objectLabels } from './metadata.ts';
import { monitoring } from './monitoring.ts';
import { installName, nameLabel } from './names.ts';
import { networkPolicy } from './network-policy.ts';
import { parentGuard } from './parent-guard.ts';
import { rbac } from './rbac.ts';
import { evaluate } from './template.ts';
import { tenantRoles } from './tenant-roles.ts';
import type { Values } from './values.ts';
import { warnings } from './warnings.ts';
import { controller, shards } from './workload.ts';

export interface InstallSettings {
  readonly namespace: string;
  readonly values: Values;
}

/** Every manifest but the CRDs and the namespace, in the order in which they are applied. */
export const description = {
  rbac,
  admission: [parentGuard(), tenantRoles, webhooks, certManager],
  controller: [networkPolicy, controller],
  shards,
  monitoring,
};

export function manifests(settings: InstallSettings, part: unknown[] = Object.values(description)): KubeObject[] {
  return evaluate(part, settings) as KubeObject[];
}

export function warningsFor(settings: InstallSettings): string[] {
  return evaluate(warnings, settings) as string[];
}

export function labelsFor(values: Values): Record<string, string> {
  return evaluate(objectLabels(), { namespace: '', values }) as Record<string, string>;
}

export function crdManifests(values: Values = {}): KubeObject[] {
  const labels = labelsFor(values);
  return customResourceDefinitions().map((crd) => ({ ...crd, metadata: { ...crd.metadata, labels } }));
}

export const securityLevel = 'pod-security.kubernetes.io/enforce';

/** The chart leaves this to Helm. Any but the default may be shared, so it gets no label and is never deleted. */
export function namespaceManifest({ namespace: name, values }: InstallSettings): KubeObject {
  const level = { [securityLevel]: values.hostNetwork ? 'privileged' : 'restricted' };
  const metadata = name === defaultNamespace ? { name, labels: { ...labelsFor(values), ...level } } : { name };
  return { apiVersion: 'v1', kind: 'Namespace', metadata };
}

export function isOurs({ metadata }: KubeObject): boolean {
  return metadata.labels?.[nameLabel] === installName;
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
