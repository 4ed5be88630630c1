// Brings the parents of an arriving object into view, where the watches are a moment behind.
import type { Controller } from '../controller/controller.ts';
import type { Node } from '../engine/links/graph.ts';
import { parentsOf } from '../engine/links/parents.ts';
import type { Observed } from '../engine/objects/observed.ts';
import { hasStatus } from '../kube/errors.ts';
import type { KubeObject, Resource } from '../kube/objects.ts';
import { type GroupKind, isKind, kinds, type ObjectType, objectId, objectType } from '../model/type.ts';
import { abortable } from '../util/waiting.ts';
import { timeoutSeconds } from './webhooks.ts';

/** For one request, however many owners it names. */
const mostReads = 32;

interface Wanted {
  readonly id: string;
  readonly type: ObjectType;
  readonly resource: Resource;
  readonly namespace: string;
  readonly name: string;
}

interface Fetched extends Wanted {
  readonly object: KubeObject;
}

export class Ancestry {
  readonly #controller: Controller;
  /** The pods of a new ReplicaSet arrive together, and share one read of it. */
  readonly #reading = new Map<string, Promise<KubeObject | undefined>>();

  constructor(controller: Controller) {
    this.#controller = controller;
  }

  /**
   * Calls `work` with all that lies above `objects` in the engine, as far as it could be read by the deadline;
   * `complete` says whether all could. With `afresh`, the namespaces above are read even if they are known.
   *
   * A parent that the watch has not brought is in the engine only during `work`, which must not wait. So the
   * controller never plans with it, and one that is deleted a moment later cannot be left behind.
   */
  async with<T>(
    objects: readonly Observed[],
    { deadline, afresh }: { deadline: AbortSignal; afresh: boolean },
    work: (complete: boolean) => T,
  ): Promise<T> {
    const asked = new Set<string>();
    const fetched: Fetched[] = [];
    let complete = true;
    for (;;) {
      const takeBack = this.#lend(fetched);
      let wanted: Wanted[];
      try {
        const lacking = new Map(this.#lacking(objects, afresh).map((each) => [each.id, each]));
        const unasked = [...lacking.values()].filter(({ id }) => !asked.has(id));
        wanted = deadline.aborted ? [] : unasked.slice(0, mostReads - asked.size);
        const known = ({ id }: Wanted): boolean => this.#controller.engine.get(id) !== undefined;
        if (wanted.length === 0) return work(complete && unasked.every(known));
      } finally {
        takeBack();
      }
      const reads = wanted.map(async (each) => {
        asked.add(each.id);
        const object = await abortable(this.#read(each), deadline);
        if (object) fetched.push({ ...each, object });
      });
      complete &&= (await Promise.allSettled(reads)).every(({ status }) => status === 'fulfilled');
    }
  }

  #read({ id, type, resource, namespace, name }: Wanted): Promise<KubeObject | undefined> {
    const { engine, clusters } = this.#controller;
    const options = {
      metadataOnly: !engine.scope.reads(type).full,
      timeoutMs: timeoutSeconds * 1000,
      retry: false,
      unthrottled: true,
    };
    const reading =
      this.#reading.get(id) ??
      clusters.hub.client
        .get(resource, { namespace, name }, options)
        .catch((error) => (hasStatus(error, 404) ? undefined : Promise.reject(error)))
        .finally(() => this.#reading.delete(id));
    this.#reading.set(id, reading);
    return reading;
  }

  /** Returns the function that takes the lent objects out again. */
  #lend(fetched: readonly Fetched[]): () => void {
    const { engine, clusters } = this.#controller;
    const lent: Node[] = [];
    for (const { id, type, object } of fetched) {
      const known = engine.get(id);
      if (known) clusters.hub.informer(type)?.accept(known, object, false);
      else lent.push(engine.put(engine.project(object, type)));
    }
    return () => {
      for (const node of lent) engine.remove(node);
    };
  }

  #lacking(objects: readonly Observed[], afresh: boolean): Wanted[] {
    const { engine } = this.#controller;
    const { cluster } = objects[0]?.type ?? { cluster: '' };
    const wanted: (Wanted | undefined)[] = [];
    const namespace = (name: string): Wanted | undefined => this.#wanted(cluster, kinds.namespace, '', name);
    const nodes = new Set(objects.map((object) => engine.visitor(object)));
    for (const node of nodes) {
      const { object, indexEntries } = node;
      const { found: parents, missing } = parentsOf(node, engine.visibility);
      for (const parent of parents) {
        nodes.add(parent.node);
        if (afresh && isKind(parent.node.object.type, kinds.namespace)) wanted.push(namespace(parent.node.object.name));
      }
      const home = namespace(object.namespace);
      if (home && !engine.get(home.id)) wanted.push(home);

      for (const { group, kind, name, uid } of missing.some(({ link }) => link === 'owner') ? object.owners : []) {
        const owner = this.#wanted(cluster, { group, kind }, object.namespace, name);
        if (owner && engine.get(owner.id)?.object.uid !== uid) wanted.push(owner);
      }
      // A key by which a child names a namespace ends in that name.
      for (const { index, side, key } of indexEntries) {
        if (side === 'children' && missing.includes(index.use) && index.use.join.parent?.kind === kinds.namespace.kind)
          wanted.push(namespace(key.slice(key.lastIndexOf('\0') + 1)));
      }
    }
    return wanted.filter((each) => each !== undefined);
  }

  /** Undefined if there can be no such object. */
  #wanted(cluster: string, { group, kind }: GroupKind, home: string, name: string): Wanted | undefined {
    const resource = this.#controller.clusters.hub.discovery.find(group, kind);
    if (!resource?.verbs.includes('watch') || !isPathSegment(name) || (resource.namespaced && !home)) return undefined;
    const type = objectType(cluster, group, kind);
    const namespace = resource.namespaced ? home : '';
    return { id: objectId(type, namespace, name), type, resource, namespace, name };
  }
}

export function isPathSegment(name: string): boolean {
  return name !== '' && name !== '.' && name !== '..' && name.length <= 253 && !/[/%]/.test(name);
}
