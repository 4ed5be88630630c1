import { isRecord } from '../../util/json.ts';
import { childLayout, type Layout, resolved } from './layout.ts';
import { doubleQuoted, stringText } from './scalars.ts';

export type Entry = readonly [key: string, value: unknown];

/** How a document is written, so that new text looks like the old. */
export interface Style {
  readonly text: string;
  readonly json: boolean;
  /** JSON with no space after its colons and commas. */
  readonly compact: boolean;
  readonly newline: string;
  /** One level of indentation. */
  readonly unit: string;
}

export function keyText(key: string, style: Style, inFlow: boolean): string {
  if (style.json) return doubleQuoted(key) + (style.compact ? ':' : ': ');
  return `${stringText(key, inFlow)}: `;
}

/**
 * A value on one line. `like` is the node that it was copied from: its numbers and booleans keep
 * their spelling, since `0644` is not the same number to every reader.
 */
export function inlineText(value: unknown, style: Style, inFlow: boolean, like?: Layout): string {
  if (typeof value === 'string') return style.json ? doubleQuoted(value) : stringText(value, inFlow);
  const comma = style.compact ? ',' : ', ';
  const part = (step: string | number, item: unknown) => inlineText(item, style, true, like && childLayout(like, step));
  if (Array.isArray(value)) return `[${value.map((item, index) => part(index, item)).join(comma)}]`;
  if (isRecord(value)) {
    const entries = Object.entries(value).map(([key, item]) => keyText(key, style, true) + part(key, item));
    return `{${entries.join(comma)}}`;
  }
  const original = like && resolved(like);
  const spelling = original && original.value === value ? style.text.slice(original.start, original.end) : '';
  return /^[\w.+-]+$/.test(spelling) ? spelling : String(value);
}

/** Writes the entries of a block map. Each line begins with its line break. */
export function blockText(entries: readonly Entry[], indent: string, style: Style): string {
  let text = '';
  for (const [key, value] of entries) {
    text += style.newline + indent;
    const nested = isRecord(value) ? Object.entries(value) : [];
    if (nested.length > 0) text += `${stringText(key, false)}:${blockText(nested, indent + style.unit, style)}`;
    else text += keyText(key, style, false) + inlineText(value, style, false);
  }
  return text;
}

/** Writes a value for a flow map that has each entry on a line of its own. */
export function spreadText(value: unknown, indent: string, style: Style): string {
  if (!style.json || !isRecord(value) || Object.keys(value).length === 0) return inlineText(value, style, true);
  const inner = indent + style.unit;
  const lines = Object.entries(value).map(
    ([key, item]) => style.newline + inner + keyText(key, style, true) + spreadText(item, inner, style),
  );
  return `{${lines.join(',')}${style.newline}${indent}}`;
}
