import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { type Layout, layout, mergedFields, mergeKey, scalarLayout } from './layout.ts';
import { plainValue } from './scalars.ts';
import { InputError, limits, lineOf, type Source } from './source.ts';

/** Turns the library's trees of one source into layouts, with values as kubectl would read them. */
export class LayoutReader {
  /** Whether the last document had an alias. */
  hasAliases = false;
  readonly #source: Source;
  readonly #anchors = new Map<string, { layout: Layout; size: number; height: number }>();
  #size = 0;
  #deepest = 0;
  #aliased = 0;

  constructor(source: Source) {
    this.#source = source;
  }

  read(root: ParsedNode): Layout {
    this.#anchors.clear();
    this.hasAliases = false;
    return this.#node(root, 0, 0);
  }

  #fail(offset: number, cause: string): never {
    throw new InputError({ source: this.#source, offset }, cause);
  }

  #node(node: ParsedNode | null, at: number, depth: number): Layout {
    if (node === null) return scalarLayout(null, at, at);
    const [start, end] = node.range;
    if (isAlias(node)) return this.#alias(node.source, start, end, depth);
    const { anchor } = node;
    const [sizeBefore, deepestBefore] = [this.#size++, this.#deepest];
    this.#deepest = depth;
    if (anchor) this.#anchors.delete(anchor);
    const marked = Boolean(anchor || node.tag);
    let result: Layout;
    if (isScalar(node)) result = scalarLayout(scalarValue(node), start, end, marked);
    else if (isMap(node)) result = this.#map(node, marked, depth);
    else {
      const items = node.items.map((item) => this.#node(item, start, depth + 1));
      const values = items.map((item) => item.value);
      const flow = node.flow === true;
      result = layout('list', values, start, flow ? end : (items.at(-1)?.end ?? end), flow, marked, items);
    }
    if (anchor && !this.#anchors.has(anchor)) {
      this.#anchors.set(anchor, { layout: result, size: this.#size - sizeBefore, height: this.#deepest - depth });
    }
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return result;
  }

  #alias(name: string, start: number, end: number, depth: number): Layout {
    const target = this.#anchors.get(name);
    if (!target) this.#fail(start, `the alias *${name} has no complete anchor &${name} before it in this document`);
    this.hasAliases = true;
    this.#size += target.size;
    this.#aliased += target.size;
    this.#deepest = Math.max(this.#deepest, depth + target.height);
    if (this.#aliased > limits.aliasedValues) {
      this.#fail(start, `aliases expand to more than the limit of ${limits.aliasedValues} values in one file`);
    }
    if (this.#deepest > limits.depth) this.#fail(start, `nesting is deeper than the limit of ${limits.depth}`);
    return layout('alias', target.layout.value, start, end, false, false, [target.layout]);
  }

  #map(node: YAMLMap.Parsed, marked: boolean, depth: number): Layout {
    let fields: Record<string, unknown> = {};
    let merged: Layout | undefined;
    const entries = node.items.map((pair, index) => {
      const [keyStart, keyEnd] = pair.key.range;
      const key = this.#key(pair.key, depth);
      if (key === mergeKey ? merged : Object.hasOwn(fields, key)) this.#duplicate(node, index, key);
      const entry = this.#node(pair.value, keyEnd, depth + 1);
      entry.key = key;
      entry.keyStart = keyStart;
      entry.keyEnd = keyEnd;
      if (key === mergeKey) merged = entry;
      else if (key === '__proto__') fields = { ...fields, [key]: entry.value };
      else fields[key] = entry.value;
      return entry;
    });
    if (merged) {
      const inherited = mergedFields(merged.value);
      if (!inherited) this.#fail(merged.keyStart, 'the value of << must be a map or a list of maps');
      fields = { ...inherited, ...fields };
    }
    const [start, end] = node.range;
    const flow = node.flow === true;
    return layout('map', fields, start, flow ? end : (entries.at(-1)?.end ?? end), flow, marked, entries);
  }

  #key(node: ParsedNode, depth: number): string | typeof mergeKey {
    if (isScalar(node)) {
      if (node.anchor) this.#node(node, 0, depth);
      if (node.source === '<<' && node.type === 'PLAIN') return mergeKey;
      // Joining files with `cat` leaves each one's byte-order mark before its first key.
      return node.source.charCodeAt(0) === 0xfeff ? node.source.slice(1) : node.source;
    }
    const { value } = this.#node(node, 0, depth);
    if (typeof value !== 'object') return String(value);
    return this.#fail(node.range[0], 'a key must be a string; if this is a template, render it first');
  }

  #duplicate(map: YAMLMap.Parsed, index: number, key: string | typeof mergeKey): never {
    const name = key === mergeKey ? '<<' : key;
    const first = map.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
    const line = lineOf({ source: this.#source, offset: (first?.key ?? map).range[0] });
    const remedy = name === 'apiVersion' ? 'is a --- line missing between two objects?' : 'remove one of them';
    return this.#fail(map.items[index]?.key.range[0] ?? 0, `duplicate key "${name}", first on line ${line}; ${remedy}`);
  }
}

function scalarValue(node: Scalar.Parsed): unknown {
  const typed = node.tag ? /:(?:int|float|bool|null)$/.test(node.tag) : node.type === 'PLAIN';
  return typed ? plainValue(node.source) : node.source;
}
