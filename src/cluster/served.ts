import type { Discovery } from '../kube/discovery.ts';
import type { Resource } from '../kube/objects.ts';
import { isKind, type ObjectType, objectType } from '../model/type.ts';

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

/** Whether a search for a policy's entries lists a kind. Events are many, and expire by themselves. */
export function isSweepable({ type, resource }: ServedKind): boolean {
  return resource.verbs.includes('patch') && !isKind(type, { group: '', kind: 'Event' });
}
