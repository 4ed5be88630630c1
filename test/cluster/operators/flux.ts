// A stand-in for Flux's controllers: server-side apply, two labels, and commonMetadata at the top level only.
import type { Client } from '../../support/client.ts';
import { crd } from '../../support/objects.ts';

export const fluxCrds = [
  crd('Kustomization.kustomize.toolkit.fluxcd.io/v1'),
  crd('HelmRelease.helm.toolkit.fluxcd.io/v2'),
];

export function kustomization(namespace: string, name: string, commonMetadata: object = {}) {
  const apiVersion = 'kustomize.toolkit.fluxcd.io/v1';
  return { apiVersion, kind: 'Kustomization', metadata: { namespace, name }, spec: { commonMetadata } };
}

export function helmRelease(namespace: string, name: string) {
  return { apiVersion: 'helm.toolkit.fluxcd.io/v2', kind: 'HelmRelease', metadata: { namespace, name }, spec: {} };
}

/** The objects as a Kustomization or HelmRelease would apply them. */
export function markedBy({ apiVersion, metadata: { namespace, name }, spec: { commonMetadata = {} } }, objects) {
  const [group] = apiVersion.split('/');
  const origin = { [`${group}/namespace`]: namespace, [`${group}/name`]: name };
  return objects.map(({ metadata, ...rest }) => ({
    ...rest,
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, ...commonMetadata.labels, ...origin },
      annotations: { ...metadata.annotations, ...commonMetadata.annotations },
    },
  }));
}

export function applyAs(cluster: Client, parent, objects: object[]) {
  const manager = parent.kind === 'HelmRelease' ? 'helm-controller' : 'kustomize-controller';
  return cluster.apply(markedBy(parent, objects), { manager });
}
