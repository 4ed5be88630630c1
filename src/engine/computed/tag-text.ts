// The two forms in which an annotation holds tags.
import type { TagFormat } from '../../api/computed.ts';
import { isRecord } from '../../util/json.ts';

/** `text` is the entry as it is written, so that an entry that stays is not changed. */
interface Item {
  readonly name: string;
  readonly value: string;
  readonly text: string;
}

function item(format: TagFormat, name: string, value: unknown): Item {
  const text = format === 'JSON' ? `${JSON.stringify(name)}:${JSON.stringify(value)}` : `${name}=${value}`;
  return { name, value: typeof value === 'string' ? value : JSON.stringify(value), text };
}

function itemsOf(format: TagFormat, text: string): Item[] | undefined {
  if (text.trim() === '') return [];
  if (format === 'KeyValue') {
    // For AWS, a backslash keeps a comma inside a value.
    const parts = text.split(/(?<!\\),/).filter((part) => part.trim() !== '');
    if (parts.some((part) => part.indexOf('=') < 1) || /^\s*[{[]/.test(text)) return undefined;
    return parts.map((part) => {
      const at = part.indexOf('=');
      return { name: part.slice(0, at).trim(), value: part.slice(at + 1).trim(), text: part };
    });
  }
  try {
    const parsed: unknown = JSON.parse(text);
    return isRecord(parsed) ? Object.entries(parsed).map(([name, value]) => item(format, name, value)) : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if the text is not in that format. */
export function parseTags(format: TagFormat, text = ''): Map<string, string> | undefined {
  const items = itemsOf(format, text);
  return items && new Map(items.map(({ name, value }) => [name, value]));
}

/** Sets and removes tags. The others stay in their order, and new ones come last. Undefined if no tag is left. */
export function withTags(
  format: TagFormat,
  text: string | undefined,
  edits: ReadonlyMap<string, string | undefined>,
): string | undefined {
  if (edits.size === 0) return text;
  const before = itemsOf(format, text ?? '') ?? [];
  const edited = (name: string): Item[] => (edits.get(name) === undefined ? [] : [item(format, name, edits.get(name))]);
  const added = [...edits.keys()].filter((name) => !before.some((each) => each.name === name)).sort();
  const items = [
    ...before.flatMap((each) => (edits.has(each.name) ? edited(each.name) : each)),
    ...added.flatMap(edited),
  ];
  if (items.length === 0) return undefined;
  const joined = items.map((each) => each.text).join(',');
  return format === 'JSON' ? `{${joined}}` : joined;
}

/** Why a tag cannot be written. AWS can escape a comma and Azure cannot, so none is ever written. */
export function tagProblem(format: TagFormat, name: string, value: string): string | undefined {
  if (format === 'JSON') return undefined;
  if (/[,=\\\n]|^[\s{[]|\s$/.test(name))
    return 'in KeyValue, a tag\'s name has no ",", "=" or backslash, and no space at an end';
  if (/[,\\\n]|^\s|\s$/.test(value))
    return `in KeyValue, the value of the tag ${name} may have no comma, backslash or line break, and no space at an end`;
  return undefined;
}
