import type { Node } from '../../engine/links/graph.ts';
import { MultiMap } from '../../util/multimap.ts';
import { FairQueue } from '../../util/queue.ts';

/**
 * The objects of one cluster that need a write. It holds objects, not patches, so changes to one coalesce.
 * Namespaces take turns, so that a large one starves no other, and a child waits for its parent.
 */
export class WriteQueue {
  readonly #ready = new FairQueue<Node>((node) => node.object.namespace);
  /** When each object was queued, in whole milliseconds, which take no memory of their own. It stays here until its write has ended. */
  readonly #since = new Map<Node, number>();
  readonly #taken = new Set<Node>();
  /** By parent. A child stays listed even if it stops waiting: an extra turn does no harm. */
  readonly #waiters = new MultiMap<Node, Node>();

  get size(): number {
    return this.#since.size;
  }

  get inFlight(): number {
    return this.#taken.size;
  }

  isTaken(node: Node): boolean {
    return this.#taken.has(node);
  }

  queuedAt(node: Node): number | undefined {
    return this.#since.get(node);
  }

  /** Queues an object, behind the first of its parents that is queued too. */
  push(node: Node, parents: readonly Node[], now: number): void {
    this.hold(node, now);
    const parent = parents.find((each) => this.#since.has(each));
    if (parent) this.#waiters.add(parent, node);
    else this.#ready.push(node);
  }

  /** Keeps an object that cannot be written just yet, so that its children wait for it. `push` it when it can. */
  hold(node: Node, now: number): void {
    if (!this.#since.has(node)) this.#since.set(node, Math.floor(now));
    this.#ready.delete(node);
  }

  /** The next object whose turn it is. Either `take`, `push`, `hold` or `delete` it. */
  shift(): Node | undefined {
    return this.#ready.shift();
  }

  take(node: Node): void {
    this.#taken.add(node);
    this.#ready.delete(node);
  }

  /** Ends an object's write, or its need of one, and lets its children go. */
  delete(node: Node): void {
    if (!this.#since.delete(node)) return;
    this.#taken.delete(node);
    this.#ready.delete(node);
    for (const child of this.#waiters.take(node))
      if (this.#since.has(child) && !this.#taken.has(child)) this.#ready.push(child);
  }

  waitsForAny(parents: readonly Node[]): boolean {
    return parents.some((parent) => this.#since.has(parent));
  }
}
