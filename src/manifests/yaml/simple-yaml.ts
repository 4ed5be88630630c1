// Most manifests use little of YAML: maps and lists, anchors, quoted and `|` scalars, and plain ones that fit on a line.
// Reading those straight into a layout is several times as quick as the library's lexer, parser and composer.
// The library reads any other entry, alone, and a property test holds the two to the same result.
import type { LayoutBuilder, ParsedDocument } from './builder.ts';
import type { FullReader, IsEnd } from './full-yaml.ts';
import { keyed, type Layout, mergeKey, scalarLayout } from './layout.ts';
import { plainValue, quotedValue } from './scalars.ts';
import { isLarge, lineStart } from './source.ts';

/** These are far below the full reader's limits. */
const most = { depth: 50, keyCharacters: 1000 };

const documentStart = /---(?: +#.*| *)(?:\r?\n|$)/y;
const documentEnd = /\.\.\.(?:[ \t]+#.*|[ \t]*)(?:\r?\n|$)/y;
const blankLines = /(?: *(?:#.*)?(?:\r?\n|$))*/y;
const restOfLine = /(?: +#.*| *)(?:\r?\n|$)/y;
const flowGap = /[ \t\r\n]*(?:(?<=\s)#.*\r?\n[ \t\r\n]*)*/y;
/** Such a line may belong to the entry above it, or to another document. */
const oddLine = /[\t#:%\ufeff]|---\s/y;
const spaces = / */y;
const dash = /-(?: +|(?=\r?\n|$))/y;
const colon = /:(?: +|(?=\r?\n|$))/y;
const jsonColon = / *:/y;
const noValue = /(?:#.*)?(?:\r?\n|$)/y;
const anchor = /&[\w-]+(?: +|(?=\r?\n))/y;
const alias = /\*[\w-]+(?=[\s,\]}]|$)/y;
const quoted = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^']*(?:''[^']*)*'(?!')/y;
const blockPlain = /(?!---|\.\.\.)(?:[^\s?:,[\]{}#&*!|>'"%@`-]|-(?=\S))(?: *[^\s:#]+| *:(?=\S)|#)*/y;
const flowPlain = /(?!\.\.\.)(?:[^\s?:,[\]{}#&*!|>'"%@`-]|-(?=-?\w))(?: *[^\s:#,[\]{}]+|:(?=[\w/]))*/y;
const literalHeader = /\|-? *\r?\n/y;
const literalLine = /(?:\r?\n)* *\S.*\r?\n/y;
const afterLiteral = /(?:\r?\n)*(?: *[^\s#]| *#.*\r?\n|$)/y;
const contentLine = /\n( *)(?=[^\s#])(-\s|:\s)?/g;

const notSimple = new Error('this part is left to the library');

/** A regular expression throws a RangeError when a text is too long for it. */
const isGivingUp = (error: unknown): boolean => error === notSimple || error instanceof RangeError;

/** The documents from `start` to `end`, or undefined if the library must read it all. Throws an InputError. */
export function readSimple(
  builder: LayoutBuilder,
  library: FullReader,
  start: number,
  end: number,
): ParsedDocument[] | undefined {
  try {
    return new SimpleReader(builder, library, start, end).documents();
  } catch (error) {
    if (isGivingUp(error)) return undefined;
    throw error;
  }
}

class SimpleReader {
  readonly #builder: LayoutBuilder;
  readonly #library: FullReader;
  readonly #text: string;
  /** Whether this cut of the text is large. Each item of its lists is then shrunk as soon as it is read. */
  readonly #isLarge: boolean;
  #at: number;
  /** Where the line of `#at` starts. */
  #line = 0;
  /** Where the document starts. */
  #start: number;

  constructor(builder: LayoutBuilder, library: FullReader, start: number, end: number) {
    const { text } = builder.source;
    this.#builder = builder;
    this.#library = library;
    this.#text = text.slice(0, end);
    this.#isLarge = isLarge(end - start);
    this.#at = this.#start = start;
  }

  documents(): ParsedDocument[] {
    const documents: ParsedDocument[] = [];
    const add = (root: Layout) => {
      this.#builder.checkLength(this.#start, root.end);
      const isOneOfMany = isLarge(this.#builder.source.text.length) && !isLarge(root.end - root.start);
      documents.push(this.#builder.document(isOneOfMany ? this.#builder.shrink(root) : root));
    };
    this.#take(documentStart);
    this.#toContent();
    if (this.#isNext(/[[{]/y)) {
      const isJson = /^\s*\{\s*"/.test(this.#text);
      do {
        this.#start = this.#at;
        add(this.#flow(0));
      } while (isJson && this.#take(/[ \t\r\n]*(?=\{)/y));
      this.#expect(restOfLine);
      this.#toContent();
    } else if (this.#isNext(dash)) add(this.#blockList(0));
    else if (this.#isKeyNext()) add(this.#blockMap(0));
    if (this.#column() === 0 && documents.length > 0 && this.#take(documentEnd)) this.#toContent();
    if (this.#column() >= 0) throw notSimple;
    return documents;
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
    if (this.#isNext(oddLine)) throw notSimple;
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
    const entries: Layout[] = [];
    do entries.push(this.#blockChild('map', column, depth));
    while (this.#column() === column && !(column === 0 && this.#isNext(documentEnd)));
    return this.#builder.map(entries, start);
  }

  #blockList(depth: number): Layout {
    const start = this.#at;
    const column = this.#column();
    const items: Layout[] = [];
    while (this.#column() === column && this.#isNext(dash))
      items.push(this.#item(this.#blockChild('list', column, depth), depth));
    return this.#builder.list(items, start);
  }

  #item(item: Layout, depth: number): Layout {
    if (!this.#isLarge || depth > 1) return item;
    this.#builder.checkLength(this.#start, this.#at);
    return this.#builder.shrink(item);
  }

  /** An entry of the block map, or an item of the block list, that is at a column. */
  #blockChild(type: 'map' | 'list', column: number, depth: number): Layout {
    const start = this.#at;
    let child: Layout;
    try {
      if (depth > most.depth) throw notSimple;
      child = type === 'map' ? this.#entry(column, depth) : this.#blockItem(column, depth + 1);
      if (this.#column() > column && (child.flow || child.type === 'scalar' || child.type === 'alias')) throw notSimple;
    } catch (error) {
      // After a dash, the library needs the dash too.
      if (!isGivingUp(error) || this.#text.slice(start - column, start).trim()) throw error;
      child = this.#childByLibrary(type, start, column, depth);
    }
    if (this.#column() > column) this.#fault('this line is not in line with any line above it; check the indentation');
    return child;
  }

  #childByLibrary(type: 'map' | 'list', start: number, column: number, depth: number): Layout {
    const text = this.#text;
    let end = -1;
    const isEnd: IsEnd = (offset) => {
      if (offset > end) end = siblingLine(text, Math.max(start, offset - 1), column, type);
      return offset === end;
    };
    const { roots, next } = this.#library.readPart(start - column, text.length, depth, isEnd);
    const [root] = roots;
    this.#at = start;
    if (root?.type !== type || root.flow) this.#fault('expected "key: value" here; check the indentation');
    const [child] = root.children;
    if (!child || roots.length > 1 || root.children.length > 1 || root.marked) throw notSimple;
    this.#at = next;
    this.#toContent();
    return child;
  }

  /** For what is wrong in any YAML. To find it, the library would have to read all of a large document. */
  #fault(cause: string): never {
    return this.#builder.fail(this.#at, `invalid YAML: ${cause}`);
  }

  #blockItem(column: number, depth: number): Layout {
    this.#take(dash);
    return this.#isKeyNext() ? this.#blockMap(depth) : this.#blockValue(column, column + 1, depth);
  }

  /** Reads `key: value` in a block map at a column, or else in a flow map. */
  #entry(column: number | undefined, depth: number): Layout {
    const keyStart = this.#at;
    const plain = this.#take(column === undefined ? flowPlain : blockPlain);
    const key = plain ? this.#text.slice(keyStart, this.#at) : this.#quoted();
    const keyEnd = this.#at;
    const wraps = !plain && this.#text.slice(keyStart, keyEnd).includes('\n');
    if (wraps || key[0] === '\ufeff' || keyEnd - keyStart > most.keyCharacters) throw notSimple;
    this.#expect(column === undefined && !plain ? jsonColon : colon);
    if (column === undefined) this.#take(flowGap);
    const entry = column === undefined ? this.#flowValue(depth + 1) : this.#blockValue(column, column, depth + 1);
    return keyed(entry, plain && key === '<<' ? mergeKey : key, keyStart, keyEnd);
  }

  /** Reads an anchor, and then its value. */
  #anchored(read: () => Layout): Layout {
    const start = this.#at;
    this.#expect(anchor);
    const name = this.#text.slice(start + 1, this.#at).trimEnd();
    return this.#builder.anchored(name, start, () => {
      if (this.#isNext(/[&*]/y)) throw notSimple;
      return read();
    });
  }

  /** What follows a key or a dash at a column: on its line, below it, or nothing. A list may be as far left as `dashes`. */
  #blockValue(column: number, dashes: number, depth: number): Layout {
    const start = this.#at;
    if (this.#text[start] === '&') return this.#anchored(() => this.#blockValue(column, dashes, depth));
    if (!this.#take(noValue)) return this.#valueOnLine(column, depth);
    this.#toContent();
    if (this.#column() >= dashes && this.#isNext(dash)) return this.#blockList(depth);
    if (this.#column() <= column) return scalarLayout(null, start, start);
    if (!this.#isKeyNext()) throw notSimple;
    return this.#blockMap(depth);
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
    while (this.#take(literalLine) && this.#text.startsWith(indent, lineStart(this.#text, this.#at - 1)))
      end = this.#at;
    this.#at = end;
    if (indent.length <= column || end === first || !this.#isNext(afterLiteral)) throw notSimple;
    const lines = this.#text.slice(first + indent.length, end).replaceAll('\r\n', '\n');
    const value = lines.replaceAll(`\n${indent}`, '\n');
    return scalarLayout(this.#text[start + 1] === '-' ? value.slice(0, -1) : value, start, end);
  }

  #flowValue(depth: number): Layout {
    if (this.#text[this.#at] !== '&') return this.#inline(flowPlain, depth);
    return this.#anchored(() => this.#inline(flowPlain, depth));
  }

  #inline(plain: RegExp, depth: number): Layout {
    const start = this.#at;
    if (this.#take(plain)) return scalarLayout(plainValue(this.#text.slice(start, this.#at)), start, this.#at);
    const opening = this.#text[start];
    if (opening === '{' || opening === '[') return this.#flow(depth);
    if (opening !== '*') return scalarLayout(this.#quoted(), start, this.#at);
    this.#expect(alias);
    return this.#builder.alias(this.#text.slice(start + 1, this.#at), start, this.#at, depth);
  }

  #quoted(): string {
    const start = this.#at;
    this.#expect(quoted);
    const value = quotedValue(this.#text.slice(start, this.#at));
    if (value === undefined) throw notSimple;
    return value;
  }

  /** A map in braces, or a list in brackets. */
  #flow(depth: number): Layout {
    const start = this.#at;
    try {
      return this.#simpleFlow(depth);
    } catch (error) {
      if (!isGivingUp(error)) throw error;
      const { roots, next } = this.#library.readPart(start, this.#text.length, depth, () => true);
      this.#at = next;
      if (!roots[0]?.flow) throw error;
      return roots[0];
    }
  }

  #simpleFlow(depth: number): Layout {
    if (depth > most.depth) throw notSimple;
    const start = this.#at++;
    const closing = this.#text[start] === '{' ? '}' : ']';
    const children: Layout[] = [];
    for (this.#take(flowGap); this.#text[this.#at] !== closing; this.#take(flowGap)) {
      if (this.#at >= this.#text.length) this.#fault(`the text ends before a closing ${closing}; was it cut short?`);
      const child = closing === '}' ? this.#entry(undefined, depth) : this.#item(this.#flowValue(depth + 1), depth);
      children.push(child);
      this.#take(flowGap);
      const after = this.#text[this.#at];
      if (after === ',') this.#at++;
      else if (after !== closing && after !== undefined) {
        if (child.flow && !'#:'.includes(after)) this.#fault(`expected a comma or ${closing} here`);
        throw notSimple;
      }
    }
    this.#at++;
    return closing === '}'
      ? this.#builder.map(children, start, this.#at)
      : this.#builder.list(children, start, this.#at);
  }
}

/** The start of the first line after `from` that cannot belong to the entry or item at a column. */
function siblingLine(text: string, from: number, column: number, type: 'map' | 'list'): number {
  contentLine.lastIndex = from;
  for (let line = contentLine.exec(text); line; line = contentLine.exec(text)) {
    const [, indent = '', indicator] = line;
    if (indent.length < column || (indent.length === column && !(indicator && type === 'map'))) return line.index + 1;
    contentLine.lastIndex = line.index + 1;
  }
  return text.length;
}
