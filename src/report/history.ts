import type { HistoryEntry } from '../api/brake.ts';
import { describeCause, describeGroup } from '../cluster/change-words.ts';
import type { InstalledPolicy } from '../cluster/resources.ts';
import { describeKey, keyIn } from '../model/key.ts';
import type { ObjectForecast } from '../oneshot/forecast.ts';
import { compareText } from '../util/collections.ts';
import { printable } from '../util/printable.ts';
import { table } from './table.ts';
import type { Style } from './terminal.ts';
import { shownObject } from './words.ts';

export interface HistoryBody {
  /** The oldest first. */
  readonly entries: readonly (HistoryEntry & { readonly policy: string })[];
}

export function historyOf(policies: Iterable<InstalledPolicy>): HistoryBody {
  const entries = [...policies].flatMap(({ id, status }) =>
    (status.history ?? []).toReversed().map((entry) => ({ policy: id, ...entry })),
  );
  return { entries: entries.sort((a, b) => compareText(a.time, b.time)) };
}

export function historyLines({ entries }: HistoryBody, { colours }: Style): string[] {
  if (entries.length === 0) return ['No change is on record. Only the controller keeps a history.'];
  const rows = entries.map((entry) => {
    const cause = [describeCause(entry), entry.approved && 'approved'].filter(Boolean).join('; ');
    return [entry.time, entry.policy, entry.objects.toLocaleString('en'), describeGroup(entry), cause].map(printable);
  });
  const [header = '', ...lines] = table(
    [['TIME', 'POLICY', 'OBJECTS', 'CHANGE', 'CAUSE'], ...rows],
    (column) => column === 2,
  );
  const undo = (index: number): string[] => {
    const command = entries[index]?.undo;
    return command ? [colours.dim(`  to undo: ${printable(command)}`)] : [];
  };
  return [colours.bold(header), ...lines.flatMap((line, index) => [line, ...undo(index)])];
}

/** Gives each key the last wave that left it as it is: one of its writer's, or any that removed it. */
export function withHistory(
  explanation: ObjectForecast,
  installed: ReadonlyMap<string, InstalledPolicy>,
): ObjectForecast {
  const { entries } = historyOf(explanation.policies.flatMap(({ policy }) => installed.get(policy) ?? []));
  const keys = explanation.keys.map((each) => {
    const key = describeKey(keyIn(each.field, each.key));
    const sources = each.from?.path.map(({ object }) => shownObject(object));
    const readsTable = each.computed?.some(({ rows }) => rows.length > 0);
    const lastChange = entries.findLast(
      ({ key: changed, action, to, source, policy }) =>
        changed === key &&
        (each.present === undefined ? action === 'remove' : action !== 'remove' && policy === each.writtenBy?.policy) &&
        (to ?? each.present) === each.present &&
        (source === undefined || readsTable || (sources?.includes(source) ?? true)),
    );
    return lastChange ? { ...each, lastChange } : each;
  });
  return { ...explanation, keys };
}
