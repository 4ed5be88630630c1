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
  readonly #perTurn: number;
  /** The lane whose turn it is, and how many more items it may give. */
  #turn = '';
  #left = 0;
  #size = 0;

  /** Items of one lane tend to lie together in memory, so taking several `perTurn` is much quicker. */
  constructor(laneOf: (item: T) => string, perTurn = 1) {
    this.#laneOf = laneOf;
    this.#perTurn = perTurn;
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
    if (lane.size === 0) this.#close(name);
    this.#size--;
    return true;
  }

  /** Takes out all the items of one lane, in their order. */
  *takeLane(name: string): Iterable<T> {
    const lane = this.#lanes.get(name);
    this.#close(name);
    this.#size -= lane?.size ?? 0;
    for (let item = lane?.shift(); item !== undefined; item = lane?.shift()) yield item;
  }

  shift(): T | undefined {
    if (this.#size === 0) return undefined;
    if (this.#left-- === 0 || !this.#lanes.has(this.#turn)) {
      this.#turn = this.#turns.shift() as string;
      this.#turns.push(this.#turn);
      this.#left = this.#perTurn - 1;
    }
    const lane = this.#lanes.get(this.#turn) as UniqueQueue<T>;
    const item = lane.shift();
    this.#size--;
    if (lane.size === 0) this.#close(this.#turn);
    return item;
  }

  #close(name: string): void {
    this.#lanes.delete(name);
    this.#turns.delete(name);
  }
}
