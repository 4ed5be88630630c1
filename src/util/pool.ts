/**
 * Shares equal things between objects. It forgets everything when full, so it needs no reference counts;
 * like objects arrive together, so little is lost.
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
