/**
 * Interns values, so that objects with equal values share one copy. The pool is emptied when it is full, which avoids
 * reference counts. Little is lost by that, since similar objects arrive together.
 */
export class Pool<T, Key = string> {
  readonly #items = new Map<Key, T>();
  readonly #capacity: number;

  constructor(capacity = 4096) {
    this.#capacity = capacity;
  }

  get(key: Key, make: (key: Key) => T): T {
    const known = this.#items.get(key);
    if (known !== undefined) return known;
    if (this.#items.size >= this.#capacity) this.#items.clear();
    const made = make(key);
    this.#items.set(key, made);
    return made;
  }
}
