import { isLabel, keyIn, type MetadataKey } from '../../model/key.ts';
import { hnc } from '../../model/tenancy.ts';
import { isKind, kinds } from '../../model/type.ts';
import { type Join, keyFrom } from './join.ts';

export function isExternalToHnc(marks: ReadonlyMap<MetadataKey, string>): boolean {
  return (marks.get(keyIn('annotations', hnc.managedBy)) || hnc.group) !== hnc.group;
}

/**
 * The parent that a namespace's labels and annotations name. As in HNC, a subnamespace's annotation wins. It is also
 * set at creation, while the tree labels come later. Only forged labels name more than one parent.
 */
export function hncParents(marks: ReadonlyMap<MetadataKey, string>): string[] {
  if (isExternalToHnc(marks)) return [];
  const anchored = marks.get(keyIn('annotations', hnc.subnamespaceOf));
  if (anchored) return [anchored];
  return [...marks]
    .filter(([key, depth]) => depth === '1' && isLabel(key) && key.endsWith(hnc.depthSuffix))
    .map(([key]) => key.slice(0, -hnc.depthSuffix.length));
}

/** HNC puts the parent's name in a label's key, which no path can read. */
export const hncTree: Join = {
  naming: 'named',
  parent: kinds.namespace,
  child: kinds.namespace,
  parentType: (type) => isKind(type, kinds.namespace),
  childType: (type) => isKind(type, kinds.namespace),
  reads: (type) =>
    isKind(type, kinds.namespace)
      ? [hnc.subnamespaceOf, hnc.managedBy].map((key) => ['metadata', 'annotations', key])
      : [],
  // In HNC an ancestor's value beats an anchor's.
  leads: () => true,
  parentKeys: ({ object }) => [keyFrom(object.type.cluster, object.name)],
  childKeys: ({ object, ownership }) =>
    hncParents(ownership.ownValues()).map((parent) => keyFrom(object.type.cluster, parent)),
};
