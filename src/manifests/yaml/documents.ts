import { LayoutBuilder, type ParsedDocument } from './builder.ts';
import { FullReader } from './full-yaml.ts';
import { readSimple } from './simple-yaml.ts';
import { InputError, isLarge, limits, type Source } from './source.ts';

export type { ParsedDocument };

/**
 * Parses YAML, JSON, or JSON values one after another as `jq` prints them. Throws an InputError.
 * `expected` is what an edited document should mean, if it is read to check that.
 */
export function parseDocuments(source: Source, expected?: unknown): ParsedDocument[] {
  refuseControlCharacters(source);
  const builder = new LayoutBuilder(source, expected);
  const library = new FullReader(builder);
  const read = (start: number, end: number): ParsedDocument[] => {
    if (end - start > limits.documentCharacters && !mayBeSeveral.test(source.text.slice(start, end)))
      builder.checkLength(start, end);
    try {
      const documents = readSimple(builder, library, start, end);
      if (documents) return documents;
    } catch (error) {
      // The library explains a fault best when it sees the whole document, but that takes far more memory.
      if (!(error instanceof InputError) || isLarge(end - start)) throw error;
    }
    builder.forget();
    return library.read(start, end);
  };
  return documentEnds(source.text)
    .flatMap((end, index, ends) => read(ends[index - 1] ?? 0, end))
    .filter(({ root }) => root.value !== null);
}

/** What can stand between two documents in one cut of a text. */
const mayBeSeveral = /\n(?:---|\.\.\.)|^\s*\{[\s\S]*?\}\s*\{\s*"/;

/**
 * The offsets at which a text can be cut into documents. A text with a directive, such as `%YAML`, is not cut, because
 * the directive affects the document after it.
 */
function documentEnds(text: string): number[] {
  const markers = /(?:^|\n)\ufeff?%/.test(text) ? [] : text.matchAll(/\n---(?=[ \t\r\n]|$)/g);
  return [...Array.from(markers, ({ index }) => index + 1), text.length];
}

function refuseControlCharacters(source: Source): void {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: YAML forbids these, and the lexer uses some as markers
  const found = /[\0-\x08\x0b\x0c\x0e-\x1f]|\r(?![\r\n]|$)/.exec(source.text);
  if (!found) return;
  const code = found[0].charCodeAt(0).toString(16).padStart(4, '0').toUpperCase();
  const cause =
    found[0] === '\r'
      ? 'a line ends in a bare carriage return; save the file with LF or CRLF line ends'
      : `YAML does not allow the control character U+${code}; remove it, or save the file as UTF-8`;
  throw new InputError({ source, offset: found.index }, cause);
}
