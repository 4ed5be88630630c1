import { isKind, type ObjectType } from '../../model/type.ts';
import { karmadaOperator } from '../data/operators.ts';
import { type Join, keyFrom } from './join.ts';

const { resource, managerLabel, manager, instanceLabel, suffixes } = karmadaOperator;

function suffixesOf(type: ObjectType): readonly string[] {
  return suffixes.find((kind) => isKind(type, kind))?.suffixes ?? [];
}

/** How the operator starts the names of an instance's objects. */
function stemOf(instance: string): string {
  return instance.includes('karmada') ? instance : `${instance}-karmada`;
}

/**
 * Finds the operator's objects that have no instance label by their whole names. A `separator` would not do: it gives
 * `karmada-a-cert` to `karmada` once `karmada-a` is deleted, and `karmada-admin-config` to a `karmada-admin`.
 */
export const karmadaOperatorNames: Join = {
  naming: 'named',
  parent: resource,
  parentType: (type) => isKind(type, resource),
  childType: (type) => suffixesOf(type).length > 0,
  parentKeys: ({ object: { type, namespace, name } }) => [keyFrom(type.cluster, namespace, stemOf(name))],
  childKeys({ object: { type, namespace, name }, ownership }) {
    if (ownership.get(managerLabel) !== manager || ownership.get(instanceLabel)) return [];
    return suffixesOf(type)
      .filter((suffix) => name.endsWith(`-${suffix}`))
      .map((suffix) => keyFrom(type.cluster, namespace, name.slice(0, -suffix.length - 1)));
  },
  // `karmada-etcd-cert` matches two suffixes, but belongs to one instance. The longer suffix is the likelier.
  closeness: (key) => -key.length,
};
