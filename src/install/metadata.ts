import { installName, nameLabel } from './names.ts';
import { type Expression, merged, releaseNamespace } from './template.ts';
import { value } from './values.ts';

export const ownLabels = { [nameLabel]: installName };

export function objectLabels(labels?: object): Expression {
  return merged(ownLabels, ...(labels ? [labels] : []), value('commonLabels'));
}

export function podLabels(selected: object): Expression {
  return merged(selected, value('podLabels'), value('commonLabels'));
}

/** The metadata of an installed object that has no namespace. */
export function clusterWide(name: unknown, labels?: object): object {
  return { name, labels: objectLabels(labels) };
}

/** The metadata of an installed object in Heirloom's namespace. */
export function inNamespace(name: unknown, labels?: object): object {
  return { name, namespace: releaseNamespace, ...clusterWide(name, labels) };
}
