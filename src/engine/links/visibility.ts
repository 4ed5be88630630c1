import type { MatcherSpec } from '../../api/matcher.ts';
import { isKind, type ObjectType, type TypePattern } from '../../model/type.ts';
import type { NamedKind } from '../scope.ts';
import type { Join } from './join.ts';

/** What the host cannot show the engine. The engine takes such objects to be unknown, and not absent. */
export interface Visibility {
  /** Kinds, groups or clusters that cannot be listed, or not in full. */
  readonly unlistable: readonly TypePattern[];
  /** Kinds that a policy or link names and that are not installed. */
  readonly uninstalled: readonly TypePattern[];
  /** Kinds, as a policy or link spells them, that none of the policy's clusters serves. */
  readonly unserved: readonly NamedKind[];
  /** The namespaces whose MetadataPolicies still wait for a list. They hold what they wrote. */
  readonly awaiting: ReadonlySet<string>;
}

export const fullVisibility: Visibility = { unlistable: [], uninstalled: [], unserved: [], awaiting: new Set() };

/** Whether a child of this type may have a parent that cannot be seen, by a join in which children name no parent. */
export function hidesParents(visibility: Visibility, join: Join, child: ObjectType): boolean {
  const hides = (type: TypePattern): boolean =>
    (join.crosses || type.cluster === child.cluster) && join.parentType(type, child);
  return (
    visibility.unlistable.some(hides) ||
    (join.naming === 'listed' && !join.listsAnything && visibility.uninstalled.some(hides))
  );
}

export function isUnlistable(visibility: Visibility, type: Omit<ObjectType, 'id'>): boolean {
  return visibility.unlistable.some((pattern) => pattern.cluster === type.cluster && isKind(pattern, type));
}

/** Whether a matcher, or a kind that one names, is among those that no cluster serves. */
export function isUnserved(
  { unserved }: Visibility,
  named: Pick<MatcherSpec, 'group' | 'kind' | 'builtIn'> | undefined,
): boolean {
  return unserved.some(
    ({ group, kind, builtIn }) => kind === named?.kind && group === named.group && builtIn === named.builtIn,
  );
}
