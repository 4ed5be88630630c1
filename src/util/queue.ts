/** First in, first out, each item once. Taking from the front of a large Set, by contrast, is quadratic. */
export class UniqueQueue<T> {
  readonly #members = new Set<T>();
  #incoming: T[] = [];
  #outgoing: T[] = [];

  get size(): number {
    return this.#members.size;
  }

  has(item: T): boolean {
    return this.#members.has(item);
  }

  push(item: T): void {
    if (this.#members.has(item)) return;
    this.#members.add(item);
    this.#incoming.push(item);
  }

  delete(item: T): boolean {
    const deleted = this.#members.delete(item);
    // A deleted item stays in the arrays until its turn, which never comes in a queue that nobody takes from.
    if (deleted && this.#incoming.length + this.#outgoing.length > 2 * this.#members.size)
      [this.#incoming, this.#outgoing] = [[...this.#members], []];
    return deleted;
  }

  shift(): T | undefined {
    while (this.#members.size > 0) {
      if (this.#outgoing.length === 0) [this.#outgoing, this.#incoming] = [this.#incoming.reverse(), []];
      const item = this.#outgoing.pop() as T;
      if (this.#members.delete(item)) return item;
    }
    this.#incoming.length = this.#outgoing.length = 0;
    return undefined;
  }
}

/** Takes items from each lane in turn, so that none starves. A queued item must not change its lane. */
export class FairQueue<T> {
  readonly #laneOf: (item: T) => string;
  readonly #lanes = new Map<string, UniqueQueue<T>>();
  readonly #turns = new UniqueQueue<string>();
  #size = 0;

  constructor(laneOf: (item: T) => string) {
    this.#laneOf = laneOf;
  }

  get size(): number {
    return this.#size;
  }

  has(item: T): boolean {
    return this.#lanes.get(this.#laneOf(item))?.has(item) === true;
  }

  push(item: T): void {
    const name = this.#laneOf(item);
    let lane = this.#lanes.get(name);
    if (!lane) {
      lane = new UniqueQueue();
      this.#lanes.set(name, lane);
      this.#turns.push(name);
    }
    if (lane.has(item)) return;
    lane.push(item);
    this.#size++;
  }

  delete(item: T): boolean {
    const name = this.#laneOf(item);
    const lane = this.#lanes.get(name);
    if (!lane?.delete(item)) return false;
    if (lane.size === 0 && this.#lanes.delete(name)) this.#turns.delete(name);
    this.#size--;
    return true;
  }

  /** Takes out all the items of one lane, in their order. */
  *takeLane(name: string): Iterable<T> {
    const lane = this.#lanes.get(name);
    this.#lanes.delete(name);
    this.#turns.delete(name);
    this.#size -= lane?.size ?? 0;
    for (let item = lane?.shift(); item !== undefined; item = lane?.shift()) yield item;
  }

  shift(): T | undefined {
    for (let name = this.#turns.shift(); name !== undefined; name = this.#turns.shift()) {
      const lane = this.#lanes.get(name);
      const item = lane?.shift();
      if (lane?.size) this.#turns.push(name);
      else this.#lanes.delete(name);
      if (item === undefined) continue;
      this.#size--;
      return item;
    }
    return undefined;
  }
}
