import { localCluster } from '../api/names.ts';

/** A kind in one cluster. */
export interface ObjectType {
  readonly id: string;
  readonly cluster: string;
  readonly group: string;
  readonly kind: string;
}

/** One kind, one group or a whole cluster. An omitted field matches anything. */
export interface TypePattern {
  readonly cluster: string;
  readonly group?: string;
  readonly kind?: string;
}

export interface GroupKind {
  readonly group: string;
  readonly kind: string;
}

export interface Named {
  readonly type: ObjectType;
  readonly namespace: string;
  readonly name: string;
}

export function objectType(cluster: string, group: string, kind: string): ObjectType {
  return { id: `${cluster}/${group}/${kind}`, cluster, group, kind };
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

export function objectId(type: ObjectType, namespace: string, name: string): string {
  // V8 stores the result of `join` as a flat string. A template literal would be a tree of parts, which is larger.
  return [type.id, namespace, name].join('/');
}

/** Whether the pattern covers the kind. */
export function isKind(type: Omit<TypePattern, 'cluster'>, { group, kind }: GroupKind): boolean {
  return (type.kind ?? kind) === kind && (type.group ?? group) === group;
}

/** The kinds to which the engine's own rules refer. */
export const kinds = {
  namespace: { group: '', kind: 'Namespace' },
  pod: { group: '', kind: 'Pod' },
  secret: { group: '', kind: 'Secret' },
  claim: { group: '', kind: 'PersistentVolumeClaim' },
  replicationController: { group: '', kind: 'ReplicationController' },
  deployment: { group: 'apps', kind: 'Deployment' },
  replicaSet: { group: 'apps', kind: 'ReplicaSet' },
  statefulSet: { group: 'apps', kind: 'StatefulSet' },
  job: { group: 'batch', kind: 'Job' },
} as const satisfies Record<string, GroupKind>;

function inCluster(text: string, cluster: string): string {
  return cluster === localCluster ? text : `${text} in ${cluster}`;
}

/** As in `Deployment.apps in edge-1`. */
export function describeType({ cluster, group, kind }: TypePattern): string {
  if (kind === undefined) return inCluster(group === undefined ? 'every kind' : `API group ${group}`, cluster);
  return inCluster(group ? `${kind}.${group}` : kind, cluster);
}

/** As in `Deployment shop/web`. */
export function describeObject({ type, namespace, name }: Named): string {
  return inCluster(`${type.kind} ${namespace ? `${namespace}/` : ''}${name}`, type.cluster);
}
