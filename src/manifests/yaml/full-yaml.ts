import { Composer, type CST, type Document, Lexer, Parser, type YAMLError } from 'yaml';
import type { Layout } from './layout.ts';
import { LayoutReader } from './layout-reader.ts';
import { InputError, limits, lineEnd, lineStart, type Source } from './source.ts';

// Types and duplicate keys are left to the layout reader: the library's own check of keys is quadratic.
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

/** Reads any YAML or JSON in one source, with the library. */
export class FullReader {
  readonly #source: Source;
  readonly #layouts: LayoutReader;

  constructor(source: Source) {
    this.#source = source;
    this.#layouts = new LayoutReader(source);
  }

  /** Emits each document from `start` to `end`. Throws an InputError. */
  read(start: number, end: number, emit: (root: Layout, hasAliases: boolean) => void): void {
    const composer = new Composer(options);
    let empty = true;
    const take = ({ errors, contents }: Document.Parsed) => {
      empty = false;
      if (errors[0]) this.#fail(errors[0]);
      if (contents) emit(this.#layouts.read(contents), this.#layouts.hasAliases);
    };
    tokenize(this.#source, start, end, (token) => {
      for (const document of composer.next(token)) take(document);
    });
    for (const document of composer.end()) take(document);
    const [stray] = composer.streamInfo().errors;
    if (stray && empty) this.#fail(stray);
  }

  #fail(error: YAMLError): never {
    const source = this.#source;
    const [start = 0, end = 0] = error.pos;
    const lines = source.text.slice(lineStart(source.text, start), lineEnd(source.text, end));
    const remedy = pasted.find(([pattern]) => pattern.test(lines))?.[1] ?? remedies.get(error.code);
    throw new InputError({ source, offset: start }, `invalid YAML: ${error.message}${remedy ? `; ${remedy}` : ''}`);
  }
}

/** Feeds the parser by hand, so that input past a limit is refused before its tree is built. */
function tokenize(source: Source, start: number, end: number, emit: (token: CST.Token) => void): void {
  const parser = new Parser();
  parser.offset = start;
  const mayBeJson = /^\s*\{\s*"/.test(source.text);
  for (const lexeme of new Lexer().lex(source.text.slice(start, end))) {
    const { stack, offset } = parser;
    if (lexeme === '{' && mayBeJson && isAfterJsonValue(stack)) {
      for (const token of parser.end()) emit(token);
      // The lexer's mark for the start of a document; it has no length.
      for (const token of parser.next('\x02')) emit(token);
    }
    for (const token of parser.next(lexeme)) emit(token);
    if (stack.length > limits.depth + 2) {
      throw new InputError({ source, offset }, `nesting is deeper than the limit of ${limits.depth}`);
    }
    if (stack[0] && parser.offset - stack[0].offset > limits.documentCharacters) {
      const cause = `the document is larger than the limit of ${limits.documentCharacters / 2 ** 20} MiB; split it`;
      throw new InputError({ source, offset: stack[0].offset }, cause);
    }
  }
  for (const token of parser.end()) emit(token);
}

function isAfterJsonValue([document, open]: readonly CST.Token[]): boolean {
  const value = open ?? (document?.type === 'document' ? document.value : undefined);
  return value?.type === 'flow-collection' && value.end.length > 0;
}
