import { installName, nameLabel } from './names.ts';
import { Expression, merged, releaseNamespace } from './template.ts';

export const ownLabels = { [nameLabel]: installName };

/** The metadata of an installed object that has no namespace. */
export function clusterWide(name: unknown, labels: object = {}): object {
  return { name, labels: labels instanceof Expression ? merged(ownLabels, labels) : { ...labels, ...ownLabels } };
}

/** The metadata of an installed object in Heirloom's namespace. */
export function inNamespace(name: unknown, labels: object = {}): object {
  return { name, namespace: releaseNamespace, ...clusterWide(name, labels) };
}
