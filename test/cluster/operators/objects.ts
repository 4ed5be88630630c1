// What the stand-in operators are built from, and how tests look at what they made.
import type { Client } from '../../support/client.ts';

export function core(kind: string, metadata: object, rest: object = {}) {
  return { apiVersion: 'v1', kind, metadata, ...rest };
}

export function podTemplate(labels: object, spec: object = {}) {
  return { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'none' }], ...spec } };
}

/** A Deployment or StatefulSet that selects its pods by `selector`. */
export function workload(kind: string, metadata: object, selector: object, spec: object = {}) {
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata,
    spec: { selector: { matchLabels: selector }, template: podTemplate(selector), ...spec },
  };
}

const storage = { accessModes: ['ReadWriteOnce'] };

export function claimTemplate(name: string) {
  return { metadata: { name }, spec: { ...storage, resources: { requests: { storage: '1Gi' } } } };
}

/** A volume that is reserved for one claim. */
export function volumeFor(namespace: string, claim: string) {
  const spec = { ...storage, capacity: { storage: '1Gi' }, hostPath: { path: '/none' } };
  return core('PersistentVolume', { name: claim }, { spec: { ...spec, claimRef: { namespace, name: claim } } });
}

export function refOf({ kind, metadata: { namespace, name } }) {
  return [namespace, kind, name].filter(Boolean).join('/');
}

/** All objects of these kinds. Each is as for `Client.list`. */
export async function listAll(cluster: Client, lists: string[]) {
  return (await Promise.all(lists.map((list) => cluster.list(list)))).flat();
}

/** The refs of the objects, sorted, under each value that they have for a key; `none` for those without it. */
export function byValue(objects, key: string, field = 'labels'): Record<string, string[]> {
  const groups = {};
  for (const object of objects) {
    const value = object.metadata[field]?.[key] ?? 'none';
    groups[value] = [...(groups[value] ?? []), refOf(object)].sort();
  }
  return groups;
}

/** The refs of the objects in which anything of Heirloom's bookkeeping is left, templates included. */
export function withLedger(objects): string[] {
  const kept = ({ metadata: { labels, annotations }, spec }) => JSON.stringify([labels, annotations, spec]);
  return objects.filter((object) => /(ledger|displaced)\.heirloom\.dev/.test(kept(object))).map(refOf);
}

/** Changes whenever a pod is replaced. */
export async function podUids(cluster: Client, namespace: string): Promise<string[]> {
  return (await cluster.list(`${namespace}/pods`)).map((pod) => pod.metadata.uid).sort();
}
