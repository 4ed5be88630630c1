import { isRecord } from '../../util/json.ts';
import type { Layout } from './layout.ts';
import { blockText, type Entry, inlineText, keyText, type Style, spreadText } from './new-text.ts';
import { doubleQuoted, singleQuoted } from './scalars.ts';
import { lineEnd, lineStart, nextLineStart } from './source.ts';

/** Replaces the text from `start` to `end`. Splices never overlap; those at one offset apply in order. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Applies sorted splices to the text from `start` to `end`. */
export function applySplices(text: string, splices: readonly Splice[], start = 0, end = text.length): string {
  const parts: string[] = [];
  let at = start;
  for (const splice of splices) {
    parts.push(text.slice(at, splice.start), splice.text);
    at = splice.end;
  }
  parts.push(text.slice(at, end));
  return parts.join('');
}

const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** The indentation of a block map's entry, in which the dash of a list item counts as a space. */
export function blockIndent(text: string, entry: Layout): string {
  const lead = text.slice(lineStart(text, entry.keyStart), entry.keyStart);
  return ' '.repeat(/^ *(?:[-:] +)*/.exec(lead)?.[0].length ?? 0);
}

/** The indentation of a flow map's entry, if it starts a line. */
export function flowIndent(text: string, entry: Layout): string | undefined {
  let at = entry.keyStart;
  while (text[at - 1] === ' ' || text[at - 1] === '\t') at--;
  return text[at - 1] === '\n' ? text.slice(at, entry.keyStart) : undefined;
}

/** Where a value's text ends, without the last line break of a block scalar or the spaces before an empty value. */
function contentEnd(text: string, node: Layout): number {
  let { end } = node;
  if (text[end - 1] === '\n') return end - (text[end - 2] === '\r' ? 2 : 1);
  if (node.start === end) while (text[end - 1] === ' ') end--;
  return end;
}

/** Gives an entry or a list item a new value, and leaves the comments round it. */
export function replaceValue(node: Layout, parent: Layout, value: unknown, style: Style): Splice[] {
  const { text } = style;
  const end = contentEnd(text, node);
  const first = node.start < node.end ? text.charAt(node.start) : '';
  const inPlace = !node.marked && first !== '' && (node.flow || node.children.length === 0 || node.type === 'alias');
  const entries = isRecord(value) ? Object.entries(value) : [];
  // Everything after the colon, which a flow map's key may lack.
  const colon = /^\s*:/.exec(text.slice(node.keyEnd, node.start))?.[0];
  const afterKey = (rest: string) => ({
    start: node.keyEnd + (colon?.length ?? 0),
    end,
    text: colon ? rest : `:${rest}`,
  });

  if (!parent.flow && parent.type === 'map' && node.value === null && entries.length > 0) {
    const lines = insert(lineEnd(text, end), blockText(entries, blockIndent(text, node) + style.unit, style));
    const commented = text.slice(node.keyEnd, node.start).includes('#');
    return [commented ? { start: node.start, end, text: '' } : afterKey(''), lines];
  }
  const indent = style.json ? flowIndent(text, node) : undefined;
  let written = indent === undefined ? inlineText(value, style, parent.flow, node) : spreadText(value, indent, style);
  if (typeof value === 'string' && first === '"') written = doubleQuoted(value);
  if (typeof value === 'string' && first === "'") written = singleQuoted(value);
  if (first === '|' || first === '>')
    written += /\s*#.*/.exec(text.slice(node.start, lineEnd(text, node.start)))?.[0].replace(/^#/, ' #') ?? '';
  if (inPlace || parent.type === 'list') return [{ start: node.start, end, text: written }];
  return [afterKey(` ${written}`)];
}

/** Removes entries from a block map, each with its lines, and adds others after the last. */
export function changeBlockMap(map: Layout, removed: ReadonlySet<Layout>, added: Entry[], style: Style): Splice[] {
  const { text } = style;
  const last = map.children.at(-1);
  if (!last) return [];
  const splices: Splice[] = [];
  let emptied = removed.size === map.children.length && added.length === 0;
  const colon = /^[ \t]*:/.exec(text.slice(map.keyEnd, map.start));
  if (emptied && colon && !map.marked) {
    splices.push(insert(map.keyEnd + colon[0].length, ' {}'));
    emptied = false;
  }
  // A line is removed with the break before it, just as lines are added, so a file with no final newline gains none.
  for (const entry of removed) {
    const start = lineStart(text, entry.keyStart);
    const end = lineEnd(text, contentEnd(text, entry));
    splices.push({ start: start - (text[start - 2] === '\r' ? 2 : 1), end, text: '' });
  }
  const at = lineEnd(text, contentEnd(text, last));
  const indent = blockIndent(text, last);
  if (emptied) splices.push(insert(at, `${style.newline}${indent}{}`));
  if (added.length > 0) splices.push(insert(at, blockText(added, indent, style)));
  return splices;
}

/** The comma that follows a flow map's entry, or -1. */
function commaAfter(text: string, entry: Layout): number {
  let at = entry.end;
  while (at < text.length && /[\s#]/.test(text.charAt(at))) at = text[at] === '#' ? nextLineStart(text, at) : at + 1;
  return text[at] === ',' ? at : -1;
}

/** Removes entries from a flow map and adds others, on one line or one a line as the map has them. */
export function changeFlowMap(map: Layout, removed: ReadonlySet<Layout>, added: Entry[], style: Style): Splice[] {
  const { text } = style;
  const splices: Splice[] = [];
  const last = map.children.at(-1);
  const lastKept = map.children.findLast((entry) => !removed.has(entry));
  const trailingComma = last !== undefined && commaAfter(text, last) >= 0;
  const indent = last && flowIndent(text, last);
  const spread = indent !== undefined && last !== undefined && lineEnd(text, last.end) < map.end - 1;

  let tail = lastKept === undefined;
  for (const entry of map.children) {
    const comma = commaAfter(text, entry);
    if (entry === lastKept) {
      tail = true;
      if (entry !== last && added.length === 0 && !trailingComma)
        splices.push({ start: comma, end: comma + 1, text: '' });
    }
    if (!removed.has(entry)) continue;
    let [start, end] = [entry.keyStart, comma < 0 ? entry.end : comma + 1];
    const ownIndent = flowIndent(text, entry);
    if (ownIndent !== undefined && /^\s*(?:#|$)/.test(text.slice(end, lineEnd(text, end)))) {
      start -= ownIndent.length + (text[start - ownIndent.length - 2] === '\r' ? 2 : 1);
      end = lineEnd(text, end);
    } else if (tail && ownIndent === undefined) while (text[start - 1] === ' ') start--;
    else if (!tail) while (text[end] === ' ' && text[end + 1] !== '#') end++;
    splices.push({ start: Math.max(start, splices.at(-1)?.end ?? 0), end, text: '' });
  }
  if (added.length === 0) return splices;

  const needsComma = last !== undefined && last === lastKept && !trailingComma;
  if (spread) {
    const lines = added.map(
      ([key, value]) => style.newline + indent + keyText(key, style, true) + spreadText(value, indent, style),
    );
    if (needsComma) splices.push(insert(last.end, ','));
    const at = lineEnd(text, Math.max(last.end, commaAfter(text, last)));
    if (at < map.end) return [...splices, insert(at, lines.join(',') + (trailingComma ? ',' : ''))];
  }
  const space = style.compact ? '' : ' ';
  const pairs = added.map(([key, value]) => keyText(key, style, true) + inlineText(value, style, true));
  const at = last ? Math.max(last.end, commaAfter(text, last) + 1, splices.at(-1)?.end ?? 0) : map.start + 1;
  return [...splices, insert(at, (needsComma ? ',' : '') + (lastKept ? space : '') + pairs.join(`,${space}`))];
}
