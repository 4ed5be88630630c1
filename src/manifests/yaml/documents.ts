import { FullReader } from './full-yaml.ts';
import type { Layout } from './layout.ts';
import { readSimple } from './simple-yaml.ts';
import { InputError, type Source } from './source.ts';

/** One YAML document or JSON value. Empty and comment-only documents have none: their text is never touched. */
export interface ParsedDocument {
  readonly source: Source;
  readonly root: Layout;
  readonly hasAliases: boolean;
}

/** Parses YAML, JSON, or JSON values one after another as `jq` prints them. Throws an InputError. */
export function parseDocuments(source: Source): ParsedDocument[] {
  refuseControlCharacters(source);
  const documents: ParsedDocument[] = [];
  const add = (root: Layout | null, hasAliases = false) => {
    if (root && root.value !== null) documents.push({ source, root, hasAliases });
  };
  const full = new FullReader(source);
  let start = 0;
  for (const end of documentEnds(source.text)) {
    const root = readSimple(source.text, start, end);
    if (root === undefined) full.read(start, end, add);
    else add(root);
    start = end;
  }
  return documents;
}

/**
 * The offsets at which a text can be cut into documents. A text with a directive, such as `%YAML`, is not cut, because
 * the directive affects the document after it.
 */
function documentEnds(text: string): number[] {
  const markers = /(?:^|\n)\ufeff?%/.test(text) ? [] : text.matchAll(/\n---(?=[ \r\n])/g);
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
