import { MultiMap } from './multimap.ts';

/** Remembers what each waiter waits for, in both directions, so that a waiter that has gone can be forgotten. */
export class Waiters<K, V extends object> {
  readonly #byKey = new MultiMap<K, V>();
  /** A waiter seldom has more than one key, and there can be very many waiters, so these are lists and not sets. */
  readonly #keys = new Map<V, readonly K[]>();

  add(key: K, waiter: V): void {
    this.#byKey.add(key, waiter);
    const keys = this.#keys.get(waiter);
    if (!keys?.includes(key)) this.#keys.set(waiter, keys ? keys.concat([key]) : [key]);
  }

  /** Returns those that waited for this key. They no longer wait for anything. */
  release(key: K): V[] {
    const waiters = [...this.#byKey.get(key)];
    for (const waiter of waiters) this.forget(waiter);
    return waiters;
  }

  forget(waiter: V): void {
    for (const key of this.#keys.get(waiter) ?? []) this.#byKey.delete(key, waiter);
    this.#keys.delete(waiter);
  }
}
