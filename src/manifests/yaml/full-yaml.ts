import { Composer, type CST, type Document, Parser, type YAMLError } from 'yaml';
import type { LayoutBuilder, ParsedDocument } from './builder.ts';
import type { Layout } from './layout.ts';
import { LayoutReader } from './layout-reader.ts';
import { KubectlLexer } from './lexer.ts';
import { lineEnd, lineOf, lineStart } from './source.ts';

// Types and duplicate keys are left to the builder: the library's own check of keys is quadratic.
const options = { schema: 'failsafe', resolveKnownTags: false, uniqueKeys: false, merge: false } as const;

const remedies = new Map([
  ['TAB_AS_INDENT', 'indent with spaces'],
  ['BLOCK_AS_IMPLICIT_KEY', 'check the indentation, and quote a value that contains ": "'],
  ['MULTILINE_IMPLICIT_KEY', 'check the indentation, and that a space follows each colon'],
]);

/** Faults that come with text copied from a web page, and that the parser's own message does not make clear. */
const pasted = [
  [/^```/m, 'remove the Markdown code fence'],
  [/\u00a0/, 'replace the no-break spaces (U+00A0) with ordinary ones'],
  [/^\s*\/[/*]/m, 'a comment begins with # in YAML, and JSON has none'],
] as const;

/** Says whether a part of a document ends at an offset that is outside all quotes and brackets. */
export type IsEnd = (offset: number) => boolean;

/** Reads any YAML or JSON in one source, with the library. Each method throws an InputError. */
export class FullReader {
  readonly #builder: LayoutBuilder;
  readonly #layouts: LayoutReader;
  /** The quotes and brackets that have been read and that span lines. */
  #spans: { start: number; end: number }[] = [];

  constructor(builder: LayoutBuilder) {
    this.#builder = builder;
    this.#layouts = new LayoutReader(builder);
  }

  /** The documents from `start` to `end`. */
  read(start: number, end: number): ParsedDocument[] {
    const documents: ParsedDocument[] = [];
    this.#compose(start, end, 0, undefined, (root) => documents.push(this.#builder.document(root)));
    return documents;
  }

  /** Reads a part of a document, at a depth, as if it stood alone. `next` is where it ends. */
  readPart(start: number, end: number, depth: number, isEnd: IsEnd): { roots: Layout[]; next: number } {
    const roots: Layout[] = [];
    return { roots, next: this.#compose(start, end, depth, isEnd, (root) => roots.push(root)) };
  }

  #compose(start: number, end: number, depth: number, isEnd: IsEnd | undefined, emit: (root: Layout) => void): number {
    const composer = new Composer(options);
    let empty = true;
    const take = ({ errors, contents }: Document.Parsed) => {
      empty = false;
      const error = errors.find((each) => !this.#kubectlAllows(each));
      if (error) this.#fail(error);
      if (contents) emit(this.#layouts.read(contents, depth));
    };
    const next = this.#tokenize(start, end, depth, isEnd, (token) => {
      for (const document of composer.next(token)) take(document);
    });
    for (const document of composer.end()) take(document);
    const [stray] = composer.streamInfo().errors;
    if (stray && empty) this.#fail(stray);
    return next;
  }

  /** Feeds the parser by hand, so that input past a limit is refused before its tree is built. */
  #tokenize(start: number, end: number, depth: number, isEnd: IsEnd | undefined, emit: (token: CST.Token) => void) {
    const { text } = this.#builder.source;
    const [lexer, parser] = [new KubectlLexer(), new Parser()];
    parser.offset = start;
    this.#spans = [];
    const mayBeJson = /^\s*\{\s*"/.test(text);
    // Where the outermost open bracket is, or -1.
    let opened = -1;
    for (const lexeme of lexer.lex(text.slice(start, end))) {
      const { stack, offset } = parser;
      if (lexer.flowLevel === 0) {
        if (opened >= 0) this.#noteSpan(opened, offset);
        opened = lexeme === '[' || lexeme === '{' ? offset : -1;
        if (offset > start && isEnd?.(offset)) break;
      }
      if (lexeme[0] === '"' || lexeme[0] === "'") this.#noteSpan(offset, offset + lexeme.length);
      if (lexeme === '{' && mayBeJson && isAfterJsonValue(stack)) {
        for (const token of parser.end()) emit(token);
        // The lexer's mark for the start of a document; it has no length.
        for (const token of parser.next('\x02')) emit(token);
      }
      for (const token of parser.next(lexeme)) emit(token);
      this.#builder.checkDepth(offset, depth + stack.length - 2);
      if (stack[0]) this.#builder.checkLength(stack[0].offset, parser.offset);
    }
    if (opened >= 0) this.#noteSpan(opened, parser.offset);
    for (const token of parser.end()) emit(token);
    return parser.offset;
  }

  #noteSpan(start: number, end: number): void {
    if (this.#builder.source.text.slice(start, end).includes('\n')) this.#spans.push({ start, end });
  }

  /** A comment with no space before it, and the escape `\'`. */
  #kubectlAllows({ code, message, pos }: YAMLError): boolean {
    if (code === 'BAD_DQ_ESCAPE') return this.#builder.source.text[pos[0] + 1] === "'";
    return code === 'MISSING_CHAR' && message.startsWith('Comments must be separated');
  }

  #fail(error: YAMLError): never {
    const { source } = this.#builder;
    const [start = 0, end = 0] = error.pos;
    const lines = source.text.slice(lineStart(source.text, start), lineEnd(source.text, end));
    const remedy =
      pasted.find(([pattern]) => pattern.test(lines))?.[1] ?? this.#unclosed(start) ?? remedies.get(error.code);
    return this.#builder.fail(start, `invalid YAML: ${error.message}${remedy ? `; ${remedy}` : ''}`);
  }

  /** A quote or a bracket that is left open shows as a fault further down. */
  #unclosed(offset: number): string | undefined {
    const { source } = this.#builder;
    const span = this.#spans.find(({ start, end }) => start <= offset && offset <= lineEnd(source.text, end));
    if (!span || span.start === lineStart(source.text, span.start)) return undefined;
    return `check that the ${source.text[span.start]} on line ${lineOf({ source, offset: span.start })} is closed`;
  }
}

function isAfterJsonValue([document, open]: readonly CST.Token[]): boolean {
  const value = open ?? (document?.type === 'document' ? document.value : undefined);
  return value?.type === 'flow-collection' && value.end.length > 0;
}
