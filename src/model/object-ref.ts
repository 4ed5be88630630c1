import { describeObject, isKind, kinds, type Named, objectId, objectType } from './type.ts';

/** Names an object in the JSON outputs. */
export interface ObjectRef {
  readonly cluster: string;
  readonly group: string;
  readonly kind: string;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
}

export function refTo({ type: { cluster, group, kind }, namespace, name }: Named): ObjectRef {
  return { cluster, group, kind, namespace, name };
}

export function describeRef({ cluster, group, kind, namespace, name }: ObjectRef): string {
  return describeObject({ type: objectType(cluster, group, kind), namespace, name });
}

export function idOfRef({ cluster, group, kind, namespace, name }: ObjectRef): string {
  return objectId(objectType(cluster, group, kind), namespace, name);
}

/** The namespace that an object is in, or is. */
export function namespaceOf(object: Named): string {
  return isKind(object.type, kinds.namespace) ? object.name : object.namespace;
}
