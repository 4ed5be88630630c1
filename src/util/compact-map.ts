/**
 * A read-only map whose keys and their positions are shared with all others that have the same keys. Most objects
 * have the same few keys, so each pays only for an array of its values: a third of what a Map takes.
 */
export class CompactMap<K, V> implements ReadonlyMap<K, V> {
  readonly #positions: ReadonlyMap<K, number>;
  readonly #values: readonly V[];

  /** `positions` must count from 0 in its own order. */
  constructor(positions: ReadonlyMap<K, number>, values: readonly V[]) {
    this.#positions = positions;
    this.#values = values;
  }

  get size(): number {
    return this.#values.length;
  }

  get(key: K): V | undefined {
    const position = this.#positions.get(key);
    return position === undefined ? undefined : this.#values[position];
  }

  has(key: K): boolean {
    return this.#positions.has(key);
  }

  keys(): MapIterator<K> {
    return this.#positions.keys();
  }

  values(): MapIterator<V> {
    return this.#values.values();
  }

  entries(): MapIterator<[K, V]> {
    const entries: [K, V][] = [];
    for (const key of this.#positions.keys()) entries.push([key, this.#values[entries.length] as V]);
    return entries.values();
  }

  [Symbol.iterator](): MapIterator<[K, V]> {
    return this.entries();
  }

  forEach(visit: (value: V, key: K, map: ReadonlyMap<K, V>) => void): void {
    for (const [key, value] of this) visit(value, key, this);
  }
}
