import { Lexer } from 'yaml';

/** The library has no option for these rules, and its types hide the members that hold them. */
declare class OpenLexer {
  /** How far the next line must be indented to continue a value. */
  protected indentNext: number;
  flowLevel: number;
  lex(text: string): Generator<string, void>;
  protected peek(characters: number): string;
  protected parseNext(state: string): Generator<string, string>;
  protected parseQuotedScalar(): Generator<string, string>;
  protected pushIndicators(): Generator<string, number>;
}

/** The library's lexer, with the rules that kubectl's YAML reader does not have taken out. */
export class KubectlLexer extends (Lexer as unknown as typeof OpenLexer) {
  protected override parseNext(state: string): Generator<string, string> {
    return state === 'flow' ? this.#atAnyIndent(super.parseNext(state)) : super.parseNext(state);
  }

  protected override parseQuotedScalar(): Generator<string, string> {
    return this.#atAnyIndent(super.parseQuotedScalar());
  }

  /** The dash in `[cat, -]` is text. */
  protected override *pushIndicators(): Generator<string, number> {
    return this.flowLevel > 0 && /^-[,\]}]/.test(this.peek(2)) ? 0 : yield* super.pushIndicators();
  }

  /** Between quotes or brackets, indentation does not count. Helm 4 writes a closing quote in column 0. */
  *#atAnyIndent(lexemes: Generator<string, string>): Generator<string, string> {
    const outer = this.indentNext;
    this.indentNext = 0;
    const state = yield* lexemes;
    this.indentNext = outer;
    return state;
  }
}
