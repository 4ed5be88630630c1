import type { Node } from '../../engine/links/graph.ts';
import type { Reads } from '../../engine/objects/project.ts';
import type { Client } from '../../kube/client.ts';
import type { KubeObject, Resource } from '../../kube/objects.ts';
import { isOlder } from '../../kube/versions.ts';
import { listAndWatch, type Watch, type WatchOptions } from '../../kube/watch.ts';
import type { ObjectType } from '../../model/type.ts';
import type { Clock } from '../../util/clock.ts';

/** Where a feed's objects go. */
export interface Sink {
  /** `ours` is set for the answer to Heirloom's own write. */
  put(object: KubeObject, type: ObjectType, reads: Reads, ours: boolean): Node;
  find(object: KubeObject, type: ObjectType): Node | undefined;
  remove(node: Node): void;
}

export interface InformerOptions {
  readonly client: Client;
  readonly resource: Resource;
  readonly type: ObjectType;
  readonly reads: Reads;
  readonly sink: Sink;
  readonly clock: Clock;
  readonly watch: Omit<WatchOptions, 'signal'>;
  /** The feed has synced or failed. */
  onChange(): void;
}

/** A first list that gives nothing for this long stops holding up the other kinds. */
const patienceMs = 15_000;

/** Keeps the engine's objects of one kind in step with the cluster. */
export class KindInformer {
  readonly type: ObjectType;
  readonly resource: Resource;
  readonly reads: Reads;
  /** While it is `failed`, the objects last seen stay, and are not written. */
  state: 'syncing' | 'synced' | 'failed' = 'syncing';
  failure = '';
  readonly #options: InformerOptions;
  readonly #stop = new AbortController();
  readonly #watch: Watch;
  readonly #nodes: Set<Node>;
  /** During a list: the objects that it has not shown yet. */
  #unconfirmed: Set<Node>;
  /** The versions that reads and writes of our own returned, until the watch has caught up with them. */
  readonly #ahead = new Map<Node, string>();
  #listedOnce = false;
  #received = 0;

  /** It takes over the objects of `predecessor`, a feed of the same kind that read other paths. */
  constructor(options: InformerOptions, predecessor?: KindInformer) {
    this.type = options.type;
    this.resource = options.resource;
    this.reads = options.reads;
    this.#options = options;
    if (predecessor) predecessor.#stop.abort();
    this.#nodes = predecessor ? predecessor.#nodes : new Set();
    this.#unconfirmed = new Set(this.#nodes);
    const watchOptions = { ...options.watch, metadataOnly: !this.reads.full, signal: this.#stop.signal };
    this.#watch = listAndWatch(options.client, this.resource, watchOptions, {
      listStarted: () => {
        this.#unconfirmed = new Set(this.#nodes);
        this.#ahead.clear();
      },
      upsert: (object) => this.#upsert(object),
      remove: (object) => {
        const node = options.sink.find(object, this.type);
        if (node && !isOlder(object.metadata.resourceVersion, this.#ahead.get(node))) this.#remove(node);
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
    return this.#nodes.size;
  }

  /** Resolves once the kind has been read afresh. */
  relist(): Promise<void> {
    return this.#watch.relist();
  }

  /** Takes in an object that a request of our own returned, unless the watch has already brought a newer one. */
  accept(node: Node, object: KubeObject, ours: boolean): void {
    const version = object.metadata.resourceVersion ?? '';
    const known = node.object.resourceVersion;
    if (this.#stop.signal.aborted || !this.#nodes.has(node) || known === version || isOlder(version, known)) return;
    this.#ahead.set(node, version);
    this.#options.sink.put(object, this.type, this.reads, ours);
  }

  /** Stops, and takes the kind's objects out of the engine. */
  close(): void {
    this.#stop.abort();
    for (const node of this.#nodes) this.#remove(node);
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
    const node = sink.put(object, this.type, this.reads, false);
    this.#nodes.add(node);
    this.#unconfirmed.delete(node);
  }

  #remove(node: Node): void {
    this.#nodes.delete(node);
    this.#ahead.delete(node);
    this.#options.sink.remove(node);
  }

  #dropUnconfirmed(): void {
    for (const node of this.#unconfirmed) this.#remove(node);
    this.#unconfirmed = new Set();
  }

  #fail(message: string): void {
    // What a predecessor left lacks the paths that are read now.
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
