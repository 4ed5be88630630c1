import { localCluster } from '../api/names.ts';
import type { ObjectHandle } from '../engine/index.ts';
import { namespaces } from '../kube/core.ts';
import { hasStatus } from '../kube/errors.ts';
import type { Resource } from '../kube/objects.ts';
import { describeObject, type ObjectType, objectId, objectType } from '../model/type.ts';
import { didYouMean, nearest } from '../util/nearest.ts';
import type { Cluster } from './cluster.ts';
import type { Clusters } from './clusters.ts';
import type { Snapshot } from './load.ts';

/** An object as a user names it. */
export interface Named {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  /** The member that it is in. */
  readonly cluster: string | undefined;
}

export interface Target {
  readonly cluster: Cluster;
  readonly resource: Resource;
  readonly type: ObjectType;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
}

/** Reads `deploy/web`, or `deploy` and `web`. */
export function splitName(first: string, second: string | undefined): Pick<Named, 'kind' | 'name'> {
  const [kind, name, ...rest] = [...first.split('/'), ...(second === undefined ? [] : second.split('/'))];
  if (kind && name && rest.length === 0) return { kind, name };
  const remedy = rest.length > 0 ? 'give the namespace with -n' : 'as in deploy/web or namespace/shop';
  throw new Error(`"${[first, second].join(' ').trim()}" is not KIND/NAME; ${remedy}`);
}

export function resolveTarget({ all, gaps }: Clusters, named: Named): Target {
  const { cluster: clusterName = localCluster, name } = named;
  const cluster = all.get(clusterName);
  if (!cluster) {
    const cause = gaps.find((gap) => gap.cluster === clusterName)?.message;
    if (cause) throw new Error(`the member ${clusterName} cannot be read: ${cause}`);
    const remedy = didYouMean(clusterName, all.keys()) || `; add --member ${clusterName}=CONTEXT`;
    throw new Error(`there is no member ${clusterName}${remedy}`);
  }
  const resource = cluster.discovery.resolve(named.kind);
  const namespace = resource.namespaced ? (named.namespace ?? cluster.client.connection.namespace) : '';
  return { cluster, resource, type: objectType(clusterName, resource.group, resource.kind), namespace, name };
}

/** Throws, with a suggestion, if there is no such object. */
export async function findTarget({ engine }: Snapshot, target: Target): Promise<ObjectHandle> {
  const { cluster, resource, type, namespace, name } = target;
  const listed = engine.get(objectId(type, namespace, name));
  if (listed) return listed;
  try {
    // A user may be allowed to get what they may not list.
    const metadataOnly = !engine.scope.reads(type).full;
    return engine.upsert(engine.project(await cluster.client.get(resource, target, { metadataOnly }), type));
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    throw new Error(`there is no ${describeObject(target)}${await suggestion(target)}`);
  }
}

async function suggestion({ cluster, resource, namespace, name }: Target): Promise<string> {
  const { items } = await cluster.read(resource, {
    metadataOnly: true,
    keep: ({ metadata }) => ({ name: metadata.name, namespace: metadata.namespace ?? '' }),
  });
  const namesakes = items
    .filter((item) => item.name === name && item.namespace !== namespace)
    .map((item) => item.namespace);
  if (namesakes.length > 0)
    return `; did you mean -n ${nearest(namespace, namesakes) ?? namesakes.slice(0, 3).join(', or -n ')}?`;
  return didYouMean(
    name,
    items.filter((item) => item.namespace === namespace).map((item) => item.name),
  );
}

/** Throws if the namespace does not exist. Otherwise a typo would give an empty report, which looks like success. */
export async function checkNamespace(snapshot: Snapshot, name: string): Promise<void> {
  for (const handle of snapshot.engine.objects()) if (snapshot.covers(handle)) return;
  const names: string[] = [];
  for (const cluster of snapshot.clusters.all.values()) {
    const { items, refusal } = await cluster.read(namespaces, {
      metadataOnly: true,
      keep: ({ metadata }) => metadata.name,
    });
    if (refusal || items.includes(name)) return;
    for (const item of items) names.push(item);
  }
  throw new Error(`there is no namespace ${name}${didYouMean(name, names)}`);
}
