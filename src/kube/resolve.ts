import { nearest } from '../util/nearest.ts';
import { printable } from '../util/printable.ts';
import { qualifiedName, type Resource } from './objects.ts';

/**
 * Reads a resource name as kubectl does: a plural, singular, kind or short name in any case, optionally followed by
 * `.group` or `.version.group`. `served` holds every version, best first, and the first match wins.
 */
export function resolveResource(served: readonly Resource[], staleGroups: ReadonlySet<string>, text: string): Resource {
  const [name = '', ...rest] = text.toLowerCase().split('.');
  const qualifier = rest.join('.');
  const named = [
    ...served.filter((resource) => longNames(resource).includes(name)),
    ...served.filter((resource) => resource.shortNames.includes(name)),
  ];
  const found =
    rest.length === 0
      ? named[0]
      : (named.find(({ group }) => group === qualifier) ??
        named.find(({ group, version }) => `${version}.${group}` === qualifier) ??
        named.find(({ group }) => group.startsWith(qualifier)));
  if (found) return found;

  const meant = nearest(name, served.flatMap(allNames)) ?? '';
  const near = named[0] ?? served.find((resource) => allNames(resource).includes(meant));
  const stale = staleGroups.size > 0 ? ` (these API groups are not answering: ${[...staleGroups].join(', ')})` : '';
  const remedy = near ? `did you mean "${qualifiedName(near)}"?` : 'see "kubectl api-resources"';
  throw new Error(printable(`the cluster has no resource type "${text}"${stale}; ${remedy}`));
}

function longNames(resource: Resource): string[] {
  return [resource.plural, resource.singular, resource.kind.toLowerCase()];
}

function allNames(resource: Resource): string[] {
  return [...longNames(resource), ...resource.shortNames];
}
