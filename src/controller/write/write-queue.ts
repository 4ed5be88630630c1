import type { ObjectHandle } from '../../engine/index.ts';
import { FairQueue } from '../../util/queue.ts';
import { Waiters } from '../../util/waiters.ts';

/** However slow the API server is, no more writes are in flight than this many times the concurrency. */
const mostInFlight = 4;

/** A webhook that hangs often does so for one namespace. Cluster-scoped objects are grouped by kind. */
function groupOf({ object }: ObjectHandle): string {
  return object.namespace || object.type.id;
}

/**
 * The objects of one cluster that need a write. It holds objects, not patches, so changes to one coalesce.
 * Namespaces take turns, so that a large one starves no other, and a child waits for its parent.
 */
export class WriteQueue {
  readonly #ready = new FairQueue<ObjectHandle>((handle) => handle.object.namespace);
  /** When each object was queued, until its write has ended. V8 stores whole numbers without an allocation. */
  readonly #since = new Map<ObjectHandle, number>();
  /** The objects of slow groups, which have write slots of their own. */
  readonly #readySlow = new FairQueue<ObjectHandle>(groupOf);
  /** Each object whose write is in flight, and whether it has a slow slot. */
  readonly #taken = new Map<ObjectHandle, boolean>();
  /** Each slow group's number of overdue writes. A group stops being slow when it has none, and a write ends in time. */
  readonly #slowGroups = new Map<string, number>();
  readonly #overdue = new Set<ObjectHandle>();
  readonly #concurrency: number;
  #slowInFlight = 0;
  /** The children that wait for each parent. */
  readonly #waiters = new Waiters<ObjectHandle, ObjectHandle>();

  constructor(concurrency: number) {
    this.#concurrency = concurrency;
  }

  get size(): number {
    return this.#since.size;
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
    this.#unqueue(handle);
  }

  /** The next object whose turn it is, if there is a slot for it. Either `take`, `push`, `hold` or `delete` it. */
  shift(): ObjectHandle | undefined {
    while (this.#taken.size < mostInFlight * this.#concurrency) {
      if (this.#slowInFlight < this.#concurrency && this.#readySlow.size > 0) return this.#readySlow.shift();
      const handle = this.#taken.size - this.#slowInFlight < this.#concurrency ? this.#ready.shift() : undefined;
      if (!handle || !this.#isSlow(handle)) return handle;
      this.#readySlow.push(handle);
    }
    return undefined;
  }

  take(handle: ObjectHandle): void {
    const slow = this.#isSlow(handle);
    this.#taken.set(handle, slow);
    this.#slowInFlight += Number(slow);
    this.#unqueue(handle);
  }

  /** Frees the slot of a write that takes too long, so that it holds up only the objects of its own group. */
  overdue(handle: ObjectHandle): void {
    this.#slowInFlight += Number(this.#taken.get(handle) === false);
    this.#taken.set(handle, true);
    this.#overdue.add(handle);
    this.#slowGroups.set(groupOf(handle), (this.#slowGroups.get(groupOf(handle)) ?? 0) + 1);
  }

  /** Removes an object that has been written or needs no write, and queues the children that waited for it. */
  delete(handle: ObjectHandle): void {
    if (!this.#since.delete(handle)) return;
    this.#slowInFlight -= Number(this.#taken.get(handle) === true);
    if (this.#taken.delete(handle) && this.#isSlow(handle)) this.#endedInSlowGroup(handle);
    if (this.#since.size === 0) this.#slowGroups.clear();
    this.#unqueue(handle);
    this.#waiters.forget(handle);
    for (const child of this.#waiters.release(handle))
      if (this.#since.has(child) && !this.#taken.has(child)) this.#ready.push(child);
  }

  waitsForAny(parents: readonly ObjectHandle[]): boolean {
    return parents.some((parent) => this.#since.has(parent));
  }

  #endedInSlowGroup(handle: ObjectHandle): void {
    const group = groupOf(handle);
    const overdue = this.#slowGroups.get(group) ?? 0;
    if (this.#overdue.delete(handle)) this.#slowGroups.set(group, overdue - 1);
    else if (overdue === 0 && this.#slowGroups.delete(group))
      for (const waiting of this.#readySlow.takeLane(group)) this.#ready.push(waiting);
  }

  #isSlow(handle: ObjectHandle): boolean {
    return this.#slowGroups.size > 0 && this.#slowGroups.has(groupOf(handle));
  }

  #unqueue(handle: ObjectHandle): void {
    this.#ready.delete(handle);
    if (this.#readySlow.size > 0) this.#readySlow.delete(handle);
  }
}
