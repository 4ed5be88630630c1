const nothing: readonly never[] = [];

/** Maps each key to a set of values. A key with one value, which is the usual case, allocates no set. */
export class MultiMap<K, V extends object | string> {
  readonly #items = new Map<K, V | Set<V>>();

  add(key: K, value: V): void {
    const known = this.#items.get(key);
    if (known === undefined) this.#items.set(key, value);
    else if (known instanceof Set) known.add(value);
    else if (known !== value) this.#items.set(key, new Set([known, value]));
  }

  delete(key: K, value: V): void {
    const known = this.#items.get(key);
    if (known instanceof Set) known.delete(value);
    if (known === value || (known instanceof Set && known.size === 0)) this.#items.delete(key);
  }

  /** Removes a key, and returns the values it had. */
  take(key: K): Iterable<V> {
    const values = this.get(key);
    this.#items.delete(key);
    return values;
  }

  get(key: K): Iterable<V> {
    const known = this.#items.get(key);
    if (known === undefined) return nothing;
    return known instanceof Set ? known : [known];
  }

  count(key: K): number {
    const known = this.#items.get(key);
    if (known === undefined) return 0;
    return known instanceof Set ? known.size : 1;
  }
}
