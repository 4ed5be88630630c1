import type { WatchedKind } from '../../cluster/admission-host.ts';
import type { ObjectHandle, Reads } from '../../engine/index.ts';
import type { Client } from '../../kube/client.ts';
import type { KubeObject, Resource } from '../../kube/objects.ts';
import { isOlder } from '../../kube/versions.ts';
import { listAndWatch, type Watch, type WatchOptions } from '../../kube/watch.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import type { ObjectType } from '../../model/type.ts';
import type { Clock } from '../../util/clock.ts';

/** Receives an informer's objects. */
export interface Sink {
  /** `ours` is set for the answer to Heirloom's own write. */
  put(object: KubeObject, type: ObjectType, reads: Reads, ours: boolean): ObjectHandle;
  find(object: KubeObject, type: ObjectType): ObjectHandle | undefined;
  remove(handle: ObjectHandle): void;
}

export interface InformerOptions {
  readonly client: Client;
  readonly resource: Resource;
  readonly type: ObjectType;
  readonly reads: Reads;
  /** Set to watch only the objects in this namespace, or the Namespace itself. */
  readonly namespace: string | undefined;
  /** Whether another informer looks after the objects of a namespace. */
  skips(namespace: string): boolean;
  readonly sink: Sink;
  readonly clock: Clock;
  readonly watch: Omit<WatchOptions, 'signal'>;
  /** Called when the informer has synced or failed. */
  onChange(): void;
}

/** A first list that makes no progress for this long counts as failed, so that it does not block other kinds. */
const patienceMs = 15_000;

/** Keeps the engine's objects of one kind in step with the cluster. */
export class KindInformer implements WatchedKind {
  readonly type: ObjectType;
  readonly resource: Resource;
  readonly reads: Reads;
  readonly namespace: string | undefined;
  blocking = true;
  /** While it is `failed`, the objects last seen stay, and are not written. */
  state: WatchedKind['state'] = 'syncing';
  failure = '';
  readonly #options: InformerOptions;
  readonly #stop = new AbortController();
  readonly #watch: Watch;
  readonly #handles: Set<ObjectHandle>;
  /** During a list: the objects that it has not shown yet. */
  #unconfirmed: Set<ObjectHandle>;
  /** The resourceVersions that our own requests returned, kept until the watch has caught up with them. */
  readonly #ahead = new Map<ObjectHandle, string>();
  #listedOnce = false;
  readonly #firstList: Promise<void>;
  #successor: KindInformer | undefined;
  #received = 0;

  /** Takes over the objects of `predecessor`, an informer for the same kind that read other fields. */
  constructor(options: InformerOptions, predecessor?: KindInformer) {
    this.type = options.type;
    this.resource = options.resource;
    this.reads = options.reads;
    this.namespace = options.namespace;
    this.#options = options;
    if (predecessor) {
      predecessor.#successor = this;
      predecessor.#stop.abort();
    }
    this.#handles = predecessor ? predecessor.#handles : new Set();
    this.#unconfirmed = new Set(this.#handles);
    const { namespace } = options;
    const where = this.resource.namespaced
      ? { namespace }
      : { fieldSelector: namespace && `metadata.name=${namespace}` };
    const watchOptions = { ...options.watch, ...where, metadataOnly: !this.reads.full, signal: this.#stop.signal };
    this.#watch = listAndWatch(options.client, this.resource, watchOptions, {
      listStarted: () => {
        this.#unconfirmed = new Set(this.#handles);
        this.#ahead.clear();
      },
      upsert: (object) => this.#upsert(object),
      remove: (object) => {
        const handle = options.sink.find(object, this.type);
        if (!handle || !this.#handles.has(handle)) return;
        if (!isOlder(object.metadata.resourceVersion, this.#ahead.get(handle))) this.#remove(handle);
      },
      listed: () => {
        this.#dropUnconfirmed();
        this.#listedOnce = true;
        this.#become('synced', '');
      },
      failed: (error) => this.#fail(error.message),
    });
    this.#firstList = this.#watch.relist();
    // A failure is reported through the state.
    this.#firstList.catch(() => {});
    this.#expectProgress();
  }

  get size(): number {
    return this.#handles.size;
  }

  /** Resolves once the kind has been read afresh, by this informer or by the one that replaces it. */
  relist(): Promise<void> {
    return this.#watch
      .relist()
      .catch((error) => (this.#successor ? this.#successor.#firstList : Promise.reject(error)));
  }

  accept(handle: ObjectHandle, object: KubeObject, ours: boolean): void {
    const version = object.metadata.resourceVersion ?? '';
    const known = handle.object.resourceVersion;
    if (this.#stop.signal.aborted || !this.#handles.has(handle) || known === version || isOlder(version, known)) return;
    this.#ahead.set(handle, version);
    this.#options.sink.put(object, this.type, this.reads, ours);
  }

  /** Takes over the objects of one namespace from another informer of the same kind. */
  takeOver(other: KindInformer, namespace: string): void {
    for (const handle of other.#handles) {
      if (namespaceOf(handle.object) !== namespace) continue;
      for (const held of [other.#handles, other.#unconfirmed, other.#ahead]) held.delete(handle);
      this.#handles.add(handle);
    }
  }

  /** Stops, and takes the kind's objects out of the engine. */
  close(): void {
    this.#stop.abort();
    for (const handle of this.#handles) this.#remove(handle);
  }

  #upsert(object: KubeObject): void {
    const { sink, skips } = this.#options;
    const { namespace, name } = object.metadata;
    this.#received++;
    if (skips(namespace ?? name)) return;
    const known = this.#ahead.size > 0 ? sink.find(object, this.type) : undefined;
    const ahead = known && this.#ahead.get(known);
    if (known && ahead) {
      const version = object.metadata.resourceVersion;
      this.#unconfirmed.delete(known);
      if (isOlder(version, ahead)) return;
      this.#ahead.delete(known);
      if (version === ahead) return;
    }
    const handle = sink.put(object, this.type, this.reads, false);
    this.#handles.add(handle);
    this.#unconfirmed.delete(handle);
  }

  #remove(handle: ObjectHandle): void {
    this.#handles.delete(handle);
    this.#ahead.delete(handle);
    this.#options.sink.remove(handle);
  }

  #dropUnconfirmed(): void {
    for (const handle of this.#unconfirmed) this.#remove(handle);
    this.#unconfirmed = new Set();
  }

  #fail(message: string): void {
    // The objects from a predecessor lack the fields that are read now, so they cannot be kept.
    if (!this.#listedOnce && this.blocking) this.#dropUnconfirmed();
    this.#become('failed', message);
  }

  #become(state: KindInformer['state'], failure: string): void {
    if (this.#stop.signal.aborted || (state === this.state && failure === this.failure)) return;
    this.state = state;
    this.failure = failure;
    this.#options.onChange();
  }

  #expectProgress(): void {
    const received = this.#received;
    this.#options.clock.after(patienceMs, () => {
      if (this.state !== 'syncing' || this.#stop.signal.aborted) return;
      if (received === this.#received) this.#fail('the API server has not answered the list yet');
      else this.#expectProgress();
    });
  }
}
