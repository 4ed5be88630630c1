import { describeType } from '../model/type.ts';
import { documentText, type Format } from '../report/data.ts';
import { count, someOf } from '../report/words.ts';
import { printable } from '../util/printable.ts';
import type { Migration } from './labels.ts';

const mostListed = 20;

function section(heading: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const rest = lines.length - mostListed;
  const more = rest > 0 ? [`and ${rest.toLocaleString('en')} more; -o json lists all`] : [];
  return [heading, ...[...lines.slice(0, mostListed), ...more].map((line) => `  ${line}`), ''];
}

function describeChange({ object, copied, removed }: Migration['changes'][number]): string {
  const steps = [...copied.map((key) => `+annotation ${key}`), ...removed.map((key) => `-label ${key}`)];
  return `${object}: ${steps.join(', ')}`;
}

function summary({ dryRun, found, changes, problems, unseen }: Migration): string {
  if (found === 0) return `No object ${unseen.length > 0 ? 'that could be listed ' : ''}has these labels.`;
  const total = (part: 'copied' | 'removed'): number => changes.reduce((sum, change) => sum + change[part].length, 0);
  const [annotations, labels] = [count(total('copied'), 'annotation'), count(total('removed'), 'label')];
  const done = dryRun ? `Would add ${annotations} and remove ${labels}` : `Added ${annotations} and removed ${labels}`;
  const left = problems.length > 0 ? ` ${count(problems.length, 'problem')}.` : '';
  return `${done}, on ${changes.length.toLocaleString('en')} of ${count(found, 'object')}.${left}`;
}

export function formatMigration(migration: Migration, format: Format): string {
  if (format !== 'text') return documentText(format, 'LabelMigration', migration, migration.unseen);
  const { dryRun, changes, uses, unseen, kept, problems } = migration;
  const keys = [...new Set(uses.map(({ key }) => key))];
  const places = (key: string, role: string): string[] =>
    uses.filter((use) => use.key === key && use.role === role).map(({ object, path }) => `${object}: ${path}`);
  const lines = [
    ...section('Changes:', dryRun ? changes.map(describeChange) : []),
    ...keys.flatMap((key) => [
      ...section(`The label ${key} is still used by:`, places(key, 'reader')),
      ...section(`New objects will still get the label ${key} from:`, places(key, 'template')),
    ]),
    ...section(
      'Left as they are:',
      problems.map(({ object, key, message }) => `${object}, ${key}: ${message}`),
    ),
    ...(unseen.length > 0
      ? [`Cannot list ${someOf(unseen.map(describeType))}, which may carry these labels or select by them.`]
      : []),
    ...kept.map((key) =>
      places(key, 'reader').length > 0
        ? `The label ${key} stays. Change what uses it, then run this again.`
        : `The label ${key} stays. Run this again when every kind can be listed.`,
    ),
    summary(migration),
  ];
  return `${lines.map((line) => printable(line)).join('\n')}\n`;
}
