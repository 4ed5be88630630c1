import type { Client } from './client.ts';
import type { KubeObject, ObjectName, ResourceAddress } from './objects.ts';
import { isOlder } from './versions.ts';
import { listAndWatch, type WatchOptions } from './watch.ts';

export interface CacheOptions<T> extends WatchOptions {
  /** What to keep of an object. */
  read(object: KubeObject): T;
  /** Called when the objects or the error have changed, but never during a list, where objects would seem gone. */
  onChange(): void;
  /** Called before `onChange` when a list or watch fails, unless the last failure had the same message. */
  onError(error: Error): void;
}

type Items<T> = Map<string, { readonly version: string | undefined; readonly item: T }>;

function keyOf({ namespace = '', name }: ObjectName): string {
  return `${namespace}/${name}`;
}

/** Keeps the objects of one kind. While they cannot be listed, those that were last seen stay. */
export class WatchCache<T> {
  readonly resource: ResourceAddress;
  readonly done: Promise<void>;
  /** Whether a list has ever ended. */
  synced = false;
  /** Why the kind cannot be listed now. */
  error: Error | undefined;
  readonly #options: CacheOptions<T>;
  #items: Items<T> = new Map();
  /** A list replaces all that was known, so it has the last word even after etcd was restored to an earlier version. */
  #listing: Items<T> | undefined;
  /** The answers to writes that came during the present list, which may show older versions of them. */
  #accepted: KubeObject[] = [];

  constructor(client: Client, resource: ResourceAddress, options: CacheOptions<T>) {
    this.resource = resource;
    this.#options = options;
    this.done = listAndWatch(client, resource, options, {
      listStarted: () => {
        this.#listing = new Map();
        this.#accepted = [];
      },
      upsert: (object) => this.#put(this.#listing ?? this.#items, object),
      remove: ({ metadata }) => {
        this.#items.delete(keyOf(metadata));
        options.onChange();
      },
      listed: () => {
        const items = this.#listing ?? this.#items;
        // An object that the list lacks may have been deleted since the write, and no event would ever say so.
        for (const object of this.#accepted.splice(0)) if (items.has(keyOf(object.metadata))) this.#put(items, object);
        this.#items = items;
        this.#listing = this.error = undefined;
        this.synced = true;
        options.onChange();
      },
      failed: (error) => {
        if (error.message === this.error?.message) return;
        this.error = error;
        options.onError(error);
        options.onChange();
      },
    }).done;
  }

  get(name: ObjectName): T | undefined {
    return this.#items.get(keyOf(name))?.item;
  }

  values(): T[] {
    return [...this.#items.values()].map(({ item }) => item);
  }

  /** Takes in the answer to a write, unless the watch has already brought a newer version. */
  accept(object: KubeObject): void {
    if (this.#listing) this.#accepted.push(object);
    this.#put(this.#items, object);
  }

  #put(items: Items<T>, object: KubeObject): void {
    const [key, version] = [keyOf(object.metadata), object.metadata.resourceVersion];
    if (isOlder(version, items.get(key)?.version)) return;
    items.set(key, { version, item: this.#options.read(object) });
    if (items === this.#items) this.#options.onChange();
  }
}
