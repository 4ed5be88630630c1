// Which keys and values are one word spelled in several ways, and which only may be.
import { withoutPrefix } from '../../model/key.ts';
import { nearest } from '../../util/nearest.ts';
import { isReserved, isToolKey } from './tool-keys.ts';

/** Words that companies use for one thing. They never prove that two keys or values mean the same. */
const synonyms = [
  ['team', 'owner', 'squad', 'ownedby', 'tribe'],
  ['env', 'environment', 'stage'],
  ['costcenter', 'costcentre', 'costcode', 'billing'],
  ['app', 'application', 'partof'],
  ['prod', 'production', 'prd'],
  ['dev', 'development'],
  ['staging', 'stage', 'stg'],
];

/** Text without its letter case and separators. A separator between digits stays: 1.10 and 11.0 differ. */
export function plainWord(text: string): string {
  return text.toLowerCase().replace(/(?<!\d)[-_.\s]|[-_.\s](?!\d)/g, '');
}

/** Keys with one stem are clearly the same. A company's prefix does not count, but Kubernetes' or a tool's does. */
export function stemOf(key: string): string {
  return isReserved(key) || isToolKey(key) ? key : plainWord(withoutPrefix(key));
}

/** Whether two plain words are synonyms, or a typo apart. Those whose numbers differ are neither. */
export function mayBeSameWord(a: string, b: string): boolean {
  const numbers = (word: string): string => String(word.match(/\d+/g));
  if (a === b || numbers(a) !== numbers(b)) return false;
  const isSlip = Math.min(a.length, b.length) > 3 && nearest(a, [b]) !== undefined && nearest(b, [a]) !== undefined;
  return isSlip || synonyms.some((words) => words.includes(a) && words.includes(b));
}

/** Whether a person should decide if two keys with different stems mean the same, as for `team` and `team-name`. */
export function mayBeSameKey(a: string, b: string): boolean {
  const [one, other] = [plainWord(withoutPrefix(a)), plainWord(withoutPrefix(b))];
  const hasWord = (key: string, word: string): boolean =>
    withoutPrefix(key).toLowerCase().split(/[-_.]/).includes(word);
  return one === other || hasWord(a, other) || hasWord(b, one) || mayBeSameWord(one, other);
}
