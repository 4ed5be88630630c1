import type { ObjectRef } from '../model/object-ref.ts';
import { someObjects } from './words.ts';

/** For each policy that was withdrawn: what stays on sensitive objects, and the command that removes it. */
export function stayingNotes(staying: ReadonlyMap<string, readonly ObjectRef[]>, retain = false): string[] {
  return [...staying].map(
    ([policy, objects]) =>
      `the entries of ${policy} stay on ${someObjects(objects)}, where a write would be disruptive; when that is ` +
      `safe, run "heirloom withdraw ${policy}${retain ? ' --retain' : ''} --allow-disruption"`,
  );
}
