import { isDeepStrictEqual } from 'node:util';
import { append } from '../../util/collections.ts';
import { type Layout, layout, mergedFields, mergeKey, scalarLayout } from './layout.ts';
import { Packer } from './packed.ts';
import { InputError, limits, lineOf, type Remark, type Source } from './source.ts';
import { child } from './values.ts';

/** One YAML document or JSON value. Empty and comment-only documents have none: their text is never touched. */
export interface ParsedDocument {
  readonly source: Source;
  readonly root: Layout;
  readonly hasAliases: boolean;
  /** About keys that a map has twice. */
  readonly warnings: readonly Remark[];
}

/** `layout` is missing until the value is complete. */
interface Anchor {
  readonly offset: number;
  layout?: Layout;
}

interface Extent {
  readonly values: number;
  readonly height: number;
}

const leaf: Extent = { values: 1, height: 0 };
const none: readonly Remark[] = [];

/**
 * Gives maps and aliases their meaning, for both readers of one source. A text may be read twice, when the quick reader
 * gives up on it, so everything here goes by offset.
 */
export class LayoutBuilder {
  readonly source: Source;
  readonly #anchors = new Map<string, Anchor[]>();
  readonly #extents = new Map<object, Extent>();
  readonly #warnings = new Map<number, Remark>();
  #hasAliases = false;
  #aliased = 0;
  #lastAlias = -1;
  #packer: Packer | undefined;
  readonly #expected: Iterator<unknown> | undefined;

  /** `expected` is the value of an edited document that is read only to check it. It may have grown past the limit. */
  constructor(source: Source, expected?: unknown) {
    this.source = source;
    if (expected !== undefined) this.#expected = [child(expected, 'items') ?? expected].flat().values();
  }

  /** Makes a document or a list's item take less memory. One that is as expected is not kept a second time. */
  shrink(node: Layout): Layout {
    if (this.#expected) {
      const { value } = this.#expected.next();
      return isDeepStrictEqual(node.value, value) ? scalarLayout(value, node.start, node.end) : node;
    }
    this.#packer ??= new Packer();
    return this.#packer.pack(node);
  }

  fail(offset: number, cause: string): never {
    throw new InputError({ source: this.source, offset }, cause);
  }

  /** Ends a document. */
  document(root: Layout): ParsedDocument {
    const warnings = this.#warnings.size > 0 ? [...this.#warnings.values()] : none;
    const document = { source: this.source, root, hasAliases: this.#hasAliases, warnings };
    this.forget();
    return document;
  }

  /** Forgets the present document, whose anchors mean nothing in the next. */
  forget(): void {
    for (const known of [this.#anchors, this.#extents, this.#warnings]) if (known.size > 0) known.clear();
    this.#hasAliases = false;
  }

  /** Reads a value that has an anchor. */
  anchored(name: string, offset: number, read: () => Layout): Layout {
    const anchor: Anchor = { offset };
    append(this.#anchors, name, anchor);
    anchor.layout = read();
    anchor.layout.marked = true;
    return anchor.layout;
  }

  alias(name: string, start: number, end: number, depth: number): Layout {
    const target = this.#anchors.get(name)?.findLast(({ offset }) => offset < start)?.layout;
    if (!target) this.fail(start, `the alias *${name} has no complete anchor &${name} before it in this document`);
    const { values, height } = this.#extent(target.value);
    this.#hasAliases = true;
    if (start > this.#lastAlias) [this.#aliased, this.#lastAlias] = [this.#aliased + values, start];
    if (this.#aliased > limits.aliasedValues)
      this.fail(start, `aliases expand to more than the limit of ${limits.aliasedValues} values in one file`);
    this.checkDepth(start, depth + height);
    return layout('alias', target.value, start, end, false, false, [target]);
  }

  checkDepth(offset: number, depth: number): void {
    if (depth > limits.depth) this.fail(offset, `nesting is deeper than the limit of ${limits.depth}`);
  }

  /** Refuses the document at `start` if it has come too far. */
  checkLength(start: number, offset: number): void {
    if (offset - start > limits.documentCharacters && !this.#expected)
      this.fail(start, `the document is larger than the limit of ${limits.documentCharacters / 2 ** 20} MiB; split it`);
  }

  #extent(value: unknown): Extent {
    if (typeof value !== 'object' || value === null) return leaf;
    const known = this.#extents.get(value);
    if (known) return known;
    const extent = { ...leaf };
    for (const part of Object.values(value)) {
      const { values, height } = this.#extent(part);
      extent.values += values;
      extent.height = Math.max(extent.height, height + 1);
    }
    this.#extents.set(value, extent);
    return extent;
  }

  /** `flowEnd` is where a list in brackets ends. */
  list(items: readonly Layout[], start: number, flowEnd?: number): Layout {
    const values = items.map((item) => item.value);
    return layout('list', values, start, flowEnd ?? items.at(-1)?.end ?? start, flowEnd !== undefined, false, items);
  }

  /** `flowEnd` is where a map in braces ends. */
  map(entries: readonly Layout[], start: number, flowEnd?: number): Layout {
    let fields: Record<string, unknown> = {};
    let inherited: Record<string, unknown> | undefined;
    for (const entry of entries) {
      const { key, value } = entry;
      if (key === mergeKey) inherited = { ...inherited, ...this.#merged(entry, fields) };
      else if (Object.hasOwn(fields, key)) this.#repeated(entry, key, fields[key], entries);
      else if (key === '__proto__') fields = { ...fields, [key]: value };
      else fields[key] = value;
    }
    if (inherited) fields = { ...inherited, ...fields };
    return layout('map', fields, start, flowEnd ?? entries.at(-1)?.end ?? start, flowEnd !== undefined, false, entries);
  }

  #merged({ value, keyStart }: Layout, earlier: Record<string, unknown>): Record<string, unknown> {
    const brought = mergedFields(value) ?? this.fail(keyStart, 'the value of << must be a map or a list of maps');
    const key = Object.keys(brought).find(
      (each) => Object.hasOwn(earlier, each) && !isDeepStrictEqual(earlier[each], brought[each]),
    );
    if (key !== undefined)
      this.#warn(keyStart, `kubectl lets this << override "${key}" above it, and other tools do not; put the << first`);
    return brought;
  }

  #repeated({ value, keyStart }: Layout, key: string, earlier: unknown, entries: readonly Layout[]): void {
    const line = lineOf({ source: this.source, offset: entries.find((entry) => entry.key === key)?.keyStart ?? 0 });
    const fault = `duplicate key "${key}", first on line ${line}`;
    if (key === 'apiVersion' && entries.filter((entry) => entry.key === 'metadata').length > 1)
      this.fail(keyStart, `${fault}; is a --- line missing between two objects?`);
    if (!isDeepStrictEqual(earlier, value)) this.fail(keyStart, `${fault}; remove one of them`);
    this.#warn(keyStart, `${fault}, with the same value; remove one of them`);
  }

  #warn(offset: number, message: string): void {
    this.#warnings.set(offset, { severity: 'warning', message, position: { source: this.source, offset } });
  }
}
