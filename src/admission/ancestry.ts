// Reads the parents of an arriving object that the watches have not brought yet.

import { localCluster } from '../api/names.ts';
import type { AdmissionHost } from '../cluster/admission-host.ts';
import type { ServedKind } from '../cluster/served.ts';
import type { AdmissionRequest, Observed, ParentRef } from '../engine/index.ts';
import type { GetOptions } from '../kube/client.ts';
import { unlessStatus } from '../kube/errors.ts';
import type { KubeObject, ObjectName, ResourceAddress } from '../kube/objects.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { objectId, objectType } from '../model/type.ts';
import { abortable } from '../util/waiting.ts';
import { timeoutSeconds } from './webhooks.ts';

/** The most objects that are read for one request, however many owners it names. */
const mostReads = 32;

type Located = ParentRef & ServedKind & { readonly id: string };

/** A request's object, and for an update the old one. */
export type Objects = Omit<AdmissionRequest, 'parents'>;

export interface Fetched {
  readonly parents: readonly Observed[];
  /** Whether all of the object's ancestors could be read. */
  readonly complete: boolean;
}

type OnFailure = (resource: ResourceAddress, error: unknown) => void;

export class Ancestry {
  readonly #host: AdmissionHost;
  readonly #onFailure: OnFailure;
  /** The pods of a new ReplicaSet arrive together, and share one read of it. */
  readonly #reading = new Map<string, Promise<Observed | undefined>>();

  constructor(host: AdmissionHost, onFailure: OnFailure) {
    this.#host = host;
    this.#onFailure = onFailure;
  }

  /** Reads the ancestors that the engine lacks, until the deadline. With `afresh`, it rereads known namespaces too. */
  async fetch(objects: Objects, deadline: AbortSignal, afresh: boolean): Promise<Fetched> {
    const asked = new Set<string>();
    const parents: Observed[] = [];
    let complete = true;
    for (;;) {
      const missing = this.#host.engine.missingParents({ ...objects, parents }, afresh);
      const wanted = new Map(missing.flatMap((parent) => this.#locate(parent) ?? []).map((each) => [each.id, each]));
      const unasked = [...wanted.values()].filter(({ id }) => !asked.has(id));
      const next = deadline.aborted ? [] : unasked.slice(0, mostReads - asked.size);
      if (next.length === 0) return { parents, complete: complete && unasked.every(({ known }) => known) };
      const reads = next.map(async (each) => {
        asked.add(each.id);
        const reading = this.#reading.get(each.id) ?? this.#read(each).finally(() => this.#reading.delete(each.id));
        this.#reading.set(each.id, reading);
        const parent = await abortable(reading, deadline);
        if (parent) parents.push(parent);
      });
      const results = await Promise.allSettled(reads);
      if (results.some(({ status }) => status === 'rejected')) complete = false;
    }
  }

  /** Reads one object for a request that is waiting, and so tries only once. Undefined if it does not exist. */
  async get(resource: ResourceAddress, name: ObjectName, options: GetOptions): Promise<KubeObject | undefined> {
    try {
      const hurried = { ...options, retry: false, unthrottled: true };
      return await this.#host.hub.client.get(resource, name, hurried).catch(unlessStatus(404));
    } catch (error) {
      this.#onFailure(resource, error);
      throw error;
    }
  }

  /** Returns the object, unless it does not exist or the engine has it by now. */
  async #read({ id, type, resource, namespace, name }: Located): Promise<Observed | undefined> {
    const { engine, hub } = this.#host;
    const metadataOnly = !engine.scope.reads(type).full;
    const object = await this.get(resource, { namespace, name }, { metadataOnly, timeoutMs: timeoutSeconds * 1000 });
    const known = engine.get(id);
    if (object && known) hub.informer(type, namespaceOf(known.object))?.accept(known, object, false);
    return object && !known ? engine.project(object, type) : undefined;
  }

  /** Undefined if there can be no such object. */
  #locate(parent: ParentRef): Located | undefined {
    const { group, kind, name } = parent;
    const resource = this.#host.hub.discovery.find(group, kind);
    if (!resource?.verbs.includes('watch') || !isPathSegment(name) || (resource.namespaced && !parent.namespace))
      return undefined;
    const type = objectType(localCluster, group, kind);
    const namespace = resource.namespaced ? parent.namespace : '';
    return { ...parent, id: objectId(type, namespace, name), type, resource, namespace };
  }
}

export function isPathSegment(name: string): boolean {
  return name !== '' && name !== '.' && name !== '..' && name.length <= 253 && !/[/%]/.test(name);
}
