/**
 * Interns values, so that objects with equal values share one copy. The pool is emptied when it is full, which avoids
 * reference counts. Little is lost by that, since similar objects arrive together.
 */
export class Pool<T> {
  readonly #items = new Map<string, T>();
  readonly #capacity: number;

  constructor(capacity = 4096) {
    this.#capacity = capacity;
  }

  get(key: string, make: (key: string) => T): T {
    const known = this.#items.get(key);
    if (known !== undefined) return known;
    if (this.#items.size >= this.#capacity) this.#items.clear();
    const made = make(key);
    this.#items.set(key, made);
    return made;
  }
}
