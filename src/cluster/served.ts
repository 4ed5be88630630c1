import type { Discovery } from '../kube/discovery.ts';
import type { Resource } from '../kube/objects.ts';
import { type ObjectType, objectType } from '../model/type.ts';

/** A kind of stored objects that a cluster serves. */
export interface ServedKind {
  readonly type: ObjectType;
  readonly resource: Resource;
}

/** Kinds such as metrics and reviews can be listed or created, but are not stored, and so are left out. */
export function servedKinds(cluster: string, { resources }: Discovery): ServedKind[] {
  return resources
    .filter(({ verbs }) => verbs.includes('list') && verbs.includes('watch'))
    .map((resource) => ({ type: objectType(cluster, resource.group, resource.kind), resource }));
}
