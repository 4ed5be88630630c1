import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import type { LayoutBuilder } from './builder.ts';
import { keyed, type Layout, mergeKey, scalarLayout } from './layout.ts';
import { plainValue, quotedValue } from './scalars.ts';

/** Turns the library's trees into layouts, with values as kubectl would read them. */
export class LayoutReader {
  readonly #builder: LayoutBuilder;

  constructor(builder: LayoutBuilder) {
    this.#builder = builder;
  }

  read(node: ParsedNode, depth: number): Layout {
    const [start, end] = node.range;
    if (isAlias(node)) return this.#builder.alias(node.source, start, end, depth);
    const read = () => {
      if (isScalar(node)) return scalarLayout(this.#scalar(node), start, end);
      const flowEnd = node.flow ? end : undefined;
      if (isMap(node)) return this.#builder.map(this.#entries(node, depth), start, flowEnd);
      const items = node.items.map((item) => this.read(item, depth + 1));
      return this.#builder.list(items, start, flowEnd);
    };
    const result = node.anchor ? this.#builder.anchored(node.anchor, start, read) : read();
    if (node.tag) result.marked = true;
    return result;
  }

  #entries({ items }: YAMLMap.Parsed, depth: number): Layout[] {
    return items.map((pair) => {
      const [keyStart, keyEnd] = pair.key.range;
      const key = this.#key(pair.key, depth);
      const entry = pair.value ? this.read(pair.value, depth + 1) : scalarLayout(null, keyEnd, keyEnd);
      return keyed(entry, key, keyStart, keyEnd);
    });
  }

  #key(node: ParsedNode, depth: number): string | typeof mergeKey {
    if (isScalar(node)) {
      if (node.anchor) this.read(node, depth);
      if (node.source === '<<' && node.type === 'PLAIN') return mergeKey;
      // Joining files with `cat` leaves each one's byte-order mark before its first key.
      return this.#text(node).replace(/^\ufeff/, '');
    }
    const { value } = this.read(node, depth);
    if (typeof value !== 'object') return String(value);
    return this.#builder.fail(node.range[0], 'a key must be a string; if this is a template, render it first');
  }

  #scalar(node: Scalar.Parsed): unknown {
    const typed = node.tag ? /:(?:int|float|bool|null)$/.test(node.tag) : node.type === 'PLAIN';
    return typed ? plainValue(node.source) : this.#text(node);
  }

  #text({ type, source, range }: Scalar.Parsed): string {
    const written = type === 'QUOTE_DOUBLE' && this.#builder.source.text.slice(range[0], range[1]);
    return (written ? quotedValue(written) : undefined) ?? source;
  }
}
