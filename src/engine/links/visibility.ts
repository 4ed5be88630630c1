import { isKind, type ObjectType, type TypePattern } from '../../model/type.ts';
import type { Join } from './join.ts';

/** What the host cannot show the engine. What is out of sight is unknown, not absent. */
export interface Sight {
  /** Kinds, groups or clusters that cannot be listed, or not in full. */
  readonly unseen: readonly TypePattern[];
  /** Kinds that a policy or link names and that are not installed. */
  readonly uninstalled: readonly TypePattern[];
  /** Kinds, as a policy or link spells them, that none of the policy's clusters serves. */
  readonly unserved?: readonly { readonly group?: string | undefined; readonly kind: string }[];
}

export const fullSight: Sight = { unseen: [], uninstalled: [] };

/** Whether a child of this type may have a parent, by a join in which it names none, that cannot be seen. */
export function hidesParents(sight: Sight, join: Join, child: ObjectType): boolean {
  const hides = (type: TypePattern): boolean =>
    (join.crosses || type.cluster === child.cluster) && join.parentType(type, child);
  return sight.unseen.some(hides) || (join.naming === 'listed' && !join.listsAnything && sight.uninstalled.some(hides));
}

export function isUnseen(sight: Sight, type: Omit<ObjectType, 'id'>): boolean {
  return sight.unseen.some((pattern) => pattern.cluster === type.cluster && isKind(pattern, type));
}
