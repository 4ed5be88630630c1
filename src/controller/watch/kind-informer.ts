import type { WatchedKind } from '../../cluster/admission-host.ts';
import type { ObjectHandle, Reads } from '../../engine/index.ts';
import type { Client } from '../../kube/client.ts';
import type { KubeObject, Resource } from '../../kube/objects.ts';
import { isOlder } from '../../kube/versions.ts';
import { listAndWatch, type Watch, type WatchOptions } from '../../kube/watch.ts';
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
  #received = 0;

  /** Takes over the objects of `predecessor`, an informer for the same kind that read other fields. */
  constructor(options: InformerOptions, predecessor?: KindInformer) {
    this.type = options.type;
    this.resource = options.resource;
    this.reads = options.reads;
    this.#options = options;
    if (predecessor) predecessor.#stop.abort();
    this.#handles = predecessor ? predecessor.#handles : new Set();
    this.#unconfirmed = new Set(this.#handles);
    const watchOptions = { ...options.watch, metadataOnly: !this.reads.full, signal: this.#stop.signal };
    this.#watch = listAndWatch(options.client, this.resource, watchOptions, {
      listStarted: () => {
        this.#unconfirmed = new Set(this.#handles);
        this.#ahead.clear();
      },
      upsert: (object) => this.#upsert(object),
      remove: (object) => {
        const handle = options.sink.find(object, this.type);
        if (handle && !isOlder(object.metadata.resourceVersion, this.#ahead.get(handle))) this.#remove(handle);
      },
      listed: () => {
        this.#dropUnconfirmed();
        this.#listedOnce = true;
        this.#become('synced', '');
      },
      failed: (error) => this.#fail(error.message),
    });
    this.#expectProgress();
  }

  get size(): number {
    return this.#handles.size;
  }

  /** Resolves once the kind has been read afresh. */
  relist(): Promise<void> {
    return this.#watch.relist();
  }

  accept(handle: ObjectHandle, object: KubeObject, ours: boolean): void {
    const version = object.metadata.resourceVersion ?? '';
    const known = handle.object.resourceVersion;
    if (this.#stop.signal.aborted || !this.#handles.has(handle) || known === version || isOlder(version, known)) return;
    this.#ahead.set(handle, version);
    this.#options.sink.put(object, this.type, this.reads, ours);
  }

  /** Stops, and takes the kind's objects out of the engine. */
  close(): void {
    this.#stop.abort();
    for (const handle of this.#handles) this.#remove(handle);
  }

  #upsert(object: KubeObject): void {
    const { sink } = this.#options;
    this.#received++;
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
    if (!this.#listedOnce) this.#dropUnconfirmed();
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
