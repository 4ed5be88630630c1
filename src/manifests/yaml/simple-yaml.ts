// Most manifests use little of YAML: block maps and lists, `|` scalars, and other values that fit on one line.
// Reading those straight into a layout is several times as quick as the library's lexer, parser and composer.
// Anything else, and every fault, is left to the library, and a property test holds the two to the same result.
import { type Layout, layout, scalarLayout } from './layout.ts';
import { plainValue } from './scalars.ts';

/** These are far below the full reader's limits, and below what a regular expression can backtrack over. */
const most = { characters: 2 ** 20, depth: 50, keyCharacters: 1000 };

const documentStart = /---(?: +#.*| *)(?:\r?\n|$)/y;
const blankLines = /(?: *(?:#.*)?(?:\r?\n|$))*/y;
const restOfLine = /(?: +#.*| *)(?:\r?\n|$)/y;
const spaces = / */y;
const dash = /-(?: +|(?=\r?\n|$))/y;
const colon = /:(?: +|(?=\r?\n|$))/y;
const comma = /, */y;
const noValue = /(?:#.*)?(?:\r?\n|$)/y;
const quoted = /"(?:[^"\\\t\r\n]|\\["\\nrt])*"|'(?:[^'\r\n]|'')*'/y;
const blockPlain = /(?!---|\.\.\.)(?:[^\s?:,[\]{}#&*!|>'"%@`-]|-(?=\S))(?: *[^\s:#]+| *:(?=\S)|#)*/y;
const flowPlain = /(?:[^\s?:,[\]{}#&*!|>'"%@`-]|-(?=\w))(?: *[^\s:#,[\]{}]+|:(?=[\w/]))*/y;
const literalHeader = /\|-? *\r?\n/y;
const literalLine = /(?:\r?\n)* *\S.*\r?\n/y;
const afterLiteral = /(?:\r?\n)*(?: *[^\s#]| *#.*\r?\n|$)/y;

const notSimple = new Error('the document is left to the library');

/** The layout of the one document from `start` to `end`: null if it is empty, and undefined if it is not simple. */
export function readSimple(text: string, start: number, end: number): Layout | null | undefined {
  if (end - start > most.characters) return undefined;
  try {
    return new SimpleReader(text.slice(0, end), start).document();
  } catch (error) {
    if (error === notSimple) return undefined;
    throw error;
  }
}

class SimpleReader {
  readonly #text: string;
  #at: number;
  /** Where the line of `#at` starts. */
  #line = 0;

  constructor(text: string, start: number) {
    this.#text = text;
    this.#at = start;
  }

  document(): Layout | null {
    this.#take(documentStart);
    this.#toContent();
    const root = this.#column() < 0 ? null : this.#blockMap(0);
    if (this.#column() >= 0) throw notSimple;
    return root;
  }

  /** Moves past the pattern, if it is next. */
  #take(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    const found = pattern.test(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }

  #expect(pattern: RegExp): void {
    if (!this.#take(pattern)) throw notSimple;
  }

  /** Moves from the start of a line to the next thing that is not a comment. */
  #toContent(): void {
    this.#take(blankLines);
    this.#line = this.#at;
    this.#take(spaces);
  }

  /** The present column, or -1 at the end of the document. */
  #column(): number {
    return this.#at < this.#text.length ? this.#at - this.#line : -1;
  }

  #isNext(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text);
  }

  #isKeyNext(): boolean {
    const start = this.#at;
    const found = (this.#take(blockPlain) || this.#take(quoted)) && this.#take(colon);
    this.#at = start;
    return found;
  }

  #blockMap(depth: number): Layout {
    const start = this.#at;
    const column = this.#column();
    const fields = {};
    const entries: Layout[] = [];
    do entries.push(this.#entry(fields, column, depth));
    while (this.#column() === column);
    return layout('map', fields, start, entries.at(-1)?.end ?? start, false, false, entries);
  }

  #blockList(depth: number): Layout {
    const start = this.#at;
    const column = this.#column();
    const items: Layout[] = [];
    while (this.#column() === column && this.#take(dash)) {
      items.push(this.#isKeyNext() ? this.#blockMap(depth + 1) : this.#valueOnLine(column, depth + 1));
    }
    const values = items.map((item) => item.value);
    return layout('list', values, start, items.at(-1)?.end ?? start, false, false, items);
  }

  /** Reads `key: value` into the fields of a block map at a column, or else of a flow map. */
  #entry(fields: Record<string, unknown>, column: number | undefined, depth: number): Layout {
    const keyStart = this.#at;
    const plain = this.#take(column === undefined ? flowPlain : blockPlain);
    const key = plain ? this.#text.slice(keyStart, this.#at) : this.#quoted();
    const keyEnd = this.#at;
    const special = key === '<<' || key === '__proto__' || key[0] === '\ufeff' || Object.hasOwn(fields, key);
    if (special || keyEnd - keyStart > most.keyCharacters || depth > most.depth) throw notSimple;
    this.#expect(colon);
    const entry = column === undefined ? this.#inline(flowPlain, depth + 1) : this.#blockValue(column, depth + 1);
    entry.key = key;
    entry.keyStart = keyStart;
    entry.keyEnd = keyEnd;
    fields[key] = entry.value;
    return entry;
  }

  /** What follows a key at a column: on its line, below it, or nothing. */
  #blockValue(column: number, depth: number): Layout {
    const start = this.#at;
    if (!this.#take(noValue)) return this.#valueOnLine(column, depth);
    this.#toContent();
    if (this.#column() >= column && this.#isNext(dash)) return this.#blockList(depth);
    return this.#column() > column ? this.#blockMap(depth) : scalarLayout(null, start, start);
  }

  #valueOnLine(column: number, depth: number): Layout {
    const isLiteral = this.#text[this.#at] === '|';
    const value = isLiteral ? this.#literal(column) : this.#inline(blockPlain, depth);
    if (!isLiteral) this.#expect(restOfLine);
    this.#toContent();
    return value;
  }

  /** A `|` or `|-` scalar with no line that is only spaces. */
  #literal(column: number): Layout {
    const start = this.#at;
    this.#expect(literalHeader);
    const first = this.#at;
    this.#take(spaces);
    const indent = this.#text.slice(first, this.#at);
    this.#at = first;
    let end = first;
    while (this.#take(literalLine) && this.#text.startsWith(indent, this.#text.lastIndexOf('\n', this.#at - 2) + 1)) {
      end = this.#at;
    }
    this.#at = end;
    if (indent.length <= column || end === first || !this.#isNext(afterLiteral)) throw notSimple;
    const lines = this.#text.slice(first + indent.length, end).replaceAll('\r\n', '\n');
    const value = lines.replaceAll(`\n${indent}`, '\n');
    return scalarLayout(this.#text[start + 1] === '-' ? value.slice(0, -1) : value, start, end);
  }

  #inline(plain: RegExp, depth: number): Layout {
    const start = this.#at;
    if (this.#take(plain)) return scalarLayout(plainValue(this.#text.slice(start, this.#at)), start, this.#at);
    const opening = this.#text[start];
    if (opening === '{' || opening === '[') return this.#flow(opening === '{', depth);
    return scalarLayout(this.#quoted(), start, this.#at);
  }

  #quoted(): string {
    const start = this.#at;
    this.#expect(quoted);
    const written = this.#text.slice(start, this.#at);
    return written[0] === '"' ? JSON.parse(written) : written.slice(1, -1).replaceAll("''", "'");
  }

  #flow(isMap: boolean, depth: number): Layout {
    if (depth > most.depth) throw notSimple;
    const start = this.#at++;
    const fields = {};
    const children: Layout[] = [];
    this.#take(spaces);
    while (this.#text[this.#at] !== (isMap ? '}' : ']')) {
      if (children.length > 0) this.#expect(comma);
      children.push(isMap ? this.#entry(fields, undefined, depth) : this.#inline(flowPlain, depth + 1));
      this.#take(spaces);
    }
    const value = isMap ? fields : children.map((item) => item.value);
    return layout(isMap ? 'map' : 'list', value, start, ++this.#at, true, false, children);
  }
}
