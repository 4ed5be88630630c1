import { MultiMap } from './multimap.ts';

/** Remembers what each waiter waits for, in both directions, so that a waiter that has gone can be forgotten. */
export class Waiters<K extends object | string, V extends object> {
  readonly #byKey = new MultiMap<K, V>();
  readonly #keys = new MultiMap<V, K>();

  add(key: K, waiter: V): void {
    this.#byKey.add(key, waiter);
    this.#keys.add(waiter, key);
  }

  /** Returns those that waited for this key. They no longer wait for anything. */
  release(key: K): V[] {
    const waiters = [...this.#byKey.get(key)];
    for (const waiter of waiters) this.forget(waiter);
    return waiters;
  }

  forget(waiter: V): void {
    for (const key of this.#keys.take(waiter)) this.#byKey.delete(key, waiter);
  }
}
