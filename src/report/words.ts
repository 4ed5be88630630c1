import type { Sides } from '../engine/index.ts';
import { pluralOf } from '../model/built-in-kinds.ts';
import type { Field } from '../model/key.ts';
import { describeRef, type ObjectRef } from '../model/object-ref.ts';
import { append } from '../util/collections.ts';
import { printable } from '../util/printable.ts';

/** The first `shown` items. If only one more is left, it is included, since folding it would save no room. */
export function firstFew<T>(items: readonly T[], shown: number, all = false): readonly T[] {
  return all || items.length <= shown + 1 ? items : items.slice(0, shown);
}

/** As in `1,200 objects`. */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString('en')} ${number === 1 ? noun : plural}`;
}

/** The first few, and how many more there are. */
export function someOf(items: readonly string[], shown = 3): string {
  if (items.length <= shown + 1) return items.join(', ');
  return `${items.slice(0, shown).join(', ')} and ${(items.length - shown).toLocaleString('en')} more`;
}

/** Long values often start alike and differ at the end, so both ends stay. */
function cutInMiddle(value: string, longest: number): string {
  const [head, tail] = [Math.floor((longest - 1) / 2), Math.ceil((longest - 1) / 2)];
  // A character takes at most two code units.
  const start = [...value.slice(0, 2 * longest + 1)];
  if (start.length <= longest) return value;
  return `${start.slice(0, head).join('')}…${[...value.slice(-2 * tail)].slice(-tail).join('')}`;
}

/** Shows a value on one line. It is quoted unless it is one plain word, and a long one is cut. */
export function shownValue(value: string, longest = 80): string {
  const cut = cutInMiddle(value, longest);
  return printable(/^[\w./@:+…-]+$/.test(cut) ? cut : JSON.stringify(cut));
}

export function shownObject(object: ObjectRef): string {
  return printable(describeRef(object));
}

/** A label is shown as `team`, and an annotation as `annotation team`. */
export function shownKey({ field, key }: { readonly field: Field; readonly key: string }): string {
  return printable(field === 'labels' ? key : `annotation ${key}`);
}

export function shownRule(policy: string, rule?: number): string {
  if (!policy) return 'a policy whose record was lost';
  return printable(rule === undefined ? `policy ${policy}` : `policy ${policy}, rules[${rule}]`);
}

/** Groups items by a key. The groups are in the order of their first members. */
export function grouped<T>(items: Iterable<T>, keyOf: (item: T) => string): [T, ...T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return [...groups.values()] as [T, ...T[]][];
}

/** As in `3 NetworkPolicies`. */
export function countOfKind(number: number, kind: string): string {
  return printable(count(number, kind, pluralOf(kind)));
}

/** Names one or two objects. Any more are counted by their commonest kinds. */
export function someObjects(objects: readonly ObjectRef[]): string {
  if (objects.length <= 2) return objects.map(shownObject).join(', ');
  const kinds = grouped(objects, ({ kind }) => kind).sort((a, b) => b.length - a.length);
  const shown = kinds.slice(0, kinds.length > 3 ? 2 : 3);
  const others = objects.length - shown.flat().length;
  const parts = shown.map((group) => countOfKind(group.length, group[0].kind));
  return parts.join(', ') + (others > 0 ? ` and ${count(others, 'other')}` : '');
}

/** The text that follows a conflicting key, as in `: mine (offered shop)`. */
export function shownSides({ value, offered }: Sides): string {
  const has = value === undefined ? '' : `: ${shownValue(value, 32)}`;
  return offered === undefined ? has : `${has} (offered ${shownValue(offered, 32)})`;
}

/** Says, for each withdrawn policy, what stays on sensitive objects and which command removes it. */
export function stayingNotes(staying: ReadonlyMap<string, readonly ObjectRef[]>, retain = false): string[] {
  return [...staying].map(
    ([policy, objects]) =>
      `the entries of ${policy} stay on ${someObjects(objects)}, where a write would be disruptive; when that is ` +
      `safe, run "heirloom withdraw ${policy}${retain ? ' --retain' : ''} --allow-disruption"`,
  );
}
