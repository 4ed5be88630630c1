import { keyed, type Layout, layout, mergeKey } from './layout.ts';
import { child } from './values.ts';

const types = ['scalar', 'map', 'list'] as const;

/**
 * An object's layout takes several times the memory of its value. This keeps layouts as six numbers for each node,
 * outside the heap, and makes them again when they are asked for.
 */
export class Packer {
  #cells = new Int32Array(1024);
  #length = 0;
  readonly #keys: string[] = [];
  readonly #keyNumbers = new Map<string, number>();
  /** Anchors, aliases and merges stay as they are: they are known by identity, or their value is not their parent's. */
  readonly #kept: Layout[] = [];
  /** Objects are edited one after another, so only the last one to be opened stays open. */
  #open = { at: -1, children: [] as Layout[] };

  pack(node: Layout): Layout {
    if (node.marked || node.type !== 'map') return node;
    const map = new PackedMap(node, this, this.#length);
    this.#writeAll(node.children);
    return map;
  }

  childrenAt(at: number, value: unknown): Layout[] {
    if (this.#open.at !== at) this.#open = { at, children: this.#read(at, value) };
    return this.#open.children;
  }

  #write(cell: number): void {
    if (this.#length === this.#cells.length) {
      const larger = new Int32Array(this.#length * 2);
      larger.set(this.#cells);
      this.#cells = larger;
    }
    this.#cells[this.#length++] = cell;
  }

  #writeAll(nodes: readonly Layout[]): void {
    this.#write(nodes.length);
    for (const node of nodes) {
      const { type, key } = node;
      if (node.marked || type === 'alias' || key === mergeKey) {
        this.#write(-this.#kept.push(node));
        continue;
      }
      if (!this.#keyNumbers.has(key)) this.#keyNumbers.set(key, this.#keys.push(key) - 1);
      this.#write(types.indexOf(type) * 2 + Number(node.flow));
      this.#write(this.#keyNumbers.get(key) ?? 0);
      this.#write(node.keyStart);
      this.#write(node.keyEnd);
      this.#write(node.start);
      this.#write(node.end);
      if (type !== 'scalar') this.#writeAll(node.children);
    }
  }

  #read(from: number, root: unknown): Layout[] {
    let at = from;
    const next = () => this.#cells[at++] ?? 0;
    const readOne = (parent: unknown, index: number): Layout => {
      const form = next();
      if (form < 0) return this.#kept[-form - 1] as Layout;
      const type = types[form >> 1] ?? 'scalar';
      const key = this.#keys[next()] ?? '';
      const [keyStart, keyEnd, start, end] = [next(), next(), next(), next()];
      const value = child(parent, Array.isArray(parent) ? index : key);
      const children = type === 'scalar' ? [] : readAll(value);
      return keyed(layout(type, value, start, end, form % 2 === 1, false, children), key, keyStart, keyEnd);
    };
    const readAll = (parent: unknown): Layout[] => {
      const nodes: Layout[] = [];
      for (const count = next(); nodes.length < count; ) nodes.push(readOne(parent, nodes.length));
      return nodes;
    };
    return readAll(root);
  }
}

class PackedMap implements Layout {
  readonly value: unknown;
  readonly start: number;
  readonly end: number;
  readonly flow: boolean;
  marked = false;
  key: Layout['key'] = '';
  keyStart: number;
  keyEnd: number;
  readonly #packer: Packer;
  readonly #at: number;

  constructor({ value, start, end, flow }: Layout, packer: Packer, at: number) {
    this.value = value;
    this.start = this.keyStart = this.keyEnd = start;
    this.end = end;
    this.flow = flow;
    this.#packer = packer;
    this.#at = at;
  }

  get type(): 'map' {
    return 'map';
  }

  get children(): readonly Layout[] {
    return this.#packer.childrenAt(this.#at, this.value);
  }
}
