// Matching takes time in proportion to the number of globs times the size of an object. A tenant chooses both, so
// their product has a limit.
import type { Observed } from '../objects/observed.ts';
import type { Policy } from './policy.ts';

/** Globs times bytes. */
const mostWork = 8 * 2 ** 20;
/** Testing one key takes about as long as searching this many bytes. */
const bytesPerKey = 32;

const bodySizes = new WeakMap<object, number>();

/** Counts a policy's key globs, requirements and `fields` entries. A rule with none counts as one. */
export function globsOf({ from, rules }: Policy): number {
  const inFields = [...from, ...rules.flatMap((rule) => rule.matchers)].flatMap(({ paths }) => paths);
  const inKeys = rules.map(({ keySpec: keys, requirements, formulas }) => {
    if (!keys) return Math.max(1, requirements.length, formulas.length);
    return [keys.labels, keys.annotations, keys.exceptKeys].flatMap((globs) => globs ?? []).length;
  });
  return inKeys.reduce((sum, count) => sum + count, inFields.length);
}

export function isTooCostly({ metadata, body }: Observed, globs: number): boolean {
  return globs > 0 && globs * (bytesPerKey * metadata.values.size + sizeOf(body)) > mostWork;
}

function sizeOf(body: unknown): number {
  if (typeof body !== 'object' || body === null) return 0;
  const size = bodySizes.get(body) ?? JSON.stringify(body).length;
  bodySizes.set(body, size);
  return size;
}
