import type { ObjectHandle } from '../../engine/index.ts';
import { FairQueue } from '../../util/queue.ts';
import { Waiters } from '../../util/waiters.ts';

/**
 * The objects of one cluster that need a write. It holds objects, not patches, so changes to one coalesce.
 * Namespaces take turns, so that a large one starves no other, and a child waits for its parent.
 */
export class WriteQueue {
  readonly #ready = new FairQueue<ObjectHandle>((handle) => handle.object.namespace);
  /** When each object was queued, until its write has ended. V8 stores whole numbers without an allocation. */
  readonly #since = new Map<ObjectHandle, number>();
  readonly #taken = new Set<ObjectHandle>();
  /** The children that wait for each parent. */
  readonly #waiters = new Waiters<ObjectHandle, ObjectHandle>();

  get size(): number {
    return this.#since.size;
  }

  get inFlight(): number {
    return this.#taken.size;
  }

  isTaken(handle: ObjectHandle): boolean {
    return this.#taken.has(handle);
  }

  queuedAt(handle: ObjectHandle): number | undefined {
    return this.#since.get(handle);
  }

  /** Queues an object, behind the first of its parents that is queued too. */
  push(handle: ObjectHandle, parents: readonly ObjectHandle[], now: number): void {
    this.hold(handle, now);
    const parent = parents.find((each) => this.#since.has(each));
    if (parent) this.#waiters.add(parent, handle);
    else this.#ready.push(handle);
  }

  /** Keeps an object that cannot be written yet, so that its children wait for it. Call `push` once it can be. */
  hold(handle: ObjectHandle, now: number): void {
    if (!this.#since.has(handle)) this.#since.set(handle, Math.floor(now));
    this.#ready.delete(handle);
  }

  /** The next object whose turn it is. Either `take`, `push`, `hold` or `delete` it. */
  shift(): ObjectHandle | undefined {
    return this.#ready.shift();
  }

  take(handle: ObjectHandle): void {
    this.#taken.add(handle);
    this.#ready.delete(handle);
  }

  /** Removes an object that has been written or needs no write, and queues the children that waited for it. */
  delete(handle: ObjectHandle): void {
    if (!this.#since.delete(handle)) return;
    this.#taken.delete(handle);
    this.#ready.delete(handle);
    this.#waiters.forget(handle);
    for (const child of this.#waiters.release(handle))
      if (this.#since.has(child) && !this.#taken.has(child)) this.#ready.push(child);
  }

  waitsForAny(parents: readonly ObjectHandle[]): boolean {
    return parents.some((parent) => this.#since.has(parent));
  }
}
