// An annotation that holds tags has an ordinary entry, whose displaced value is the annotation without Heirloom's tags.
// The entry also lists those tags, so that they can be told from the rest after someone has edited the annotation.
import type { TagFormat } from '../../api/computed.ts';
import { parseTags, withTags } from '../computed/tag-text.ts';
import type { Author } from './format.ts';

export interface Tag extends Author {
  readonly name: string;
  /** Undefined if the tag was removed. */
  readonly value: string | undefined;
}

export interface TagRecord {
  readonly format: TagFormat;
  /** In the order of their names. */
  readonly entries: readonly Tag[];
}

/** The annotation that an object's own text and these tags make. */
export function textWith(own: string | undefined, { format, entries }: TagRecord): string | undefined {
  return withTags(format, own, new Map(entries.map(({ name, value }) => [name, value])));
}

/**
 * Reads an annotation that has been edited since it was written. The tags that are still as Heirloom left them stay
 * Heirloom's, and everything else is the object's own. Undefined if none is left.
 */
export function afterEdit(
  { format, entries }: TagRecord,
  displaced: string | undefined,
  present: string,
): { tags: TagRecord; displaced: string | undefined } | undefined {
  const [was, is] = [parseTags(format, displaced), parseTags(format, present)];
  const left = entries.filter(({ name, value }) => is && is.get(name) === value);
  if (left.length === 0) return undefined;
  const own = withTags(format, present, new Map(left.map(({ name }) => [name, was?.get(name)])));
  return { tags: { format, entries: left }, displaced: own };
}
