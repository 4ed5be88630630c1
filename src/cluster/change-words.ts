// Groups of changes in words, for a status, the log, Events and the commands.
import type { ChangeGroup, HistoryEntry } from '../api/brake.ts';

/** As in `label team: payments -> billing`. An annotation's values are not known. */
export function describeGroup({ key, from, to, action }: ChangeGroup & Partial<Pick<HistoryEntry, 'action'>>): string {
  if (from === undefined && to === undefined) return action ? `${key}: ${pastTense[action]}` : key;
  const shown = (value: string | undefined, absent: string): string => {
    if (value === undefined) return action === 'change' ? '(various)' : absent;
    return value || '""';
  };
  return `${key}: ${shown(from, '(none)')} -> ${shown(to, '(removed)')}`;
}

const pastTense = { add: 'added', change: 'changed', remove: 'removed' };

/** Empty if it is not known. */
export function describeCause({ source, manager, generation }: HistoryEntry): string {
  if (generation !== undefined) return `generation ${generation} of the policy`;
  return [source, manager && `changed by ${manager}`].filter(Boolean).join(', ');
}

/** How to end a wait. A deletion cannot be undone, so it has another way out. */
export function waysOut(command: string, deleting: boolean): string {
  return deleting
    ? `The policy is being deleted. To take its values back, run "${command}"; to leave them, set its onDelete to Retain.`
    : `Undo the cause, or run "${command}".`;
}

export function countOfObjects(objects: number): string {
  return `${objects.toLocaleString('en')} ${objects === 1 ? 'object' : 'objects'}`;
}
