// A survey for the terminal, and for a spreadsheet.
import { pluralOf } from '../../model/built-in-kinds.ts';
import { isKind } from '../../model/type.ts';
import { printable } from '../../util/printable.ts';
import { csvText } from '../csv.ts';
import { percent } from '../percent.ts';
import { type Cell, callout, paragraphs, table } from '../table.ts';
import type { Style } from '../terminal.ts';
import { count, firstFew, shownKey, shownValue, someObjects, someOf } from '../words.ts';
import { type KeyUse, type KindCount, type Survey, type Topic, valuesOf } from './survey.ts';

const keysShown = 12;

const objectsWith = ({ kinds }: KeyUse, kind: KindCount): number =>
  kinds.find((each) => isKind(each, kind))?.objects ?? 0;

const someValues = (use: KeyUse): string => someOf(use.values.map(({ value }) => shownValue(value, 24)));

const heading = (titles: readonly string[], { colours }: Style): Cell[] =>
  titles.map((text) => ({ text, paint: colours.dim }));

function keyTable(survey: Survey, uses: readonly KeyUse[], style: Style): string[] {
  const columns = ['Namespace', 'Deployment', 'Pod'].flatMap(
    (name) => survey.kinds.find(({ kind }) => kind === name) ?? [],
  );
  const titles = ['KEY', 'OBJECTS', ...columns.map(({ kind }) => pluralOf(kind).toUpperCase()), 'VALUES'];
  const rows = uses.map((use) => [
    shownKey(use),
    use.objects.toLocaleString('en'),
    ...columns.map((kind) => percent(objectsWith(use, kind), kind.objects)),
    someValues(use),
  ]);
  return rows.length === 0
    ? []
    : table([heading(titles, style), ...rows], (column) => column > 0 && column < titles.length - 1);
}

function lookAlikes(topics: readonly Topic[], style: Style): string[] {
  const values = (list: readonly string[]): string => list.map((value) => shownValue(value, 32)).join(', ');
  const told = new Set<string>();
  const rows = topics.flatMap((topic) => {
    // A doubtful pair of keys is told once, under the commoner.
    const doubtful = topic.doubtfulKeys.filter((key) => !told.has(key));
    for (const { key } of topic.spellings) told.add(key);
    const others = topic.spellings.map(({ key }) => key).filter((key) => key !== topic.key);
    const notes = [
      ...(others.length > 0 ? [['also spelled', printable(others.join(', '))]] : []),
      ...(doubtful.length > 0 ? [['perhaps also', printable(someOf(doubtful, 5))]] : []),
      ...(topic.disagreeing.length > 0 ? [['they disagree on', someObjects(topic.disagreeing)]] : []),
      ...topic.sameValues.map((alike) => ['one value', values(alike)]),
      ...topic.doubtfulValues.map((pair) => ['perhaps one value', values(pair)]),
    ];
    return notes.map((note, index) => [index === 0 ? shownKey(topic) : '', ...note]);
  });
  return callout('Look-alikes', rows, (row) => row, style);
}

export function surveyText(survey: Survey, style: Style): string {
  const { objects, kinds, keys, toolKeys, sensitive } = survey;
  const topics = firstFew(keys, keysShown, style.all);
  const uses = [...topics.flatMap(({ spellings }) => spellings), ...(style.all ? toolKeys : [])];
  const folded = [
    ...(keys.length > topics.length ? [count(keys.length - topics.length, 'rarer key')] : []),
    ...(toolKeys.length > 0 && !style.all ? [`${count(toolKeys.length, 'key')} of Kubernetes and tools`] : []),
  ];
  const next = keys.find(({ spellings }) => spellings.length > 1) ?? keys[0];
  return paragraphs([
    [`${count(objects, 'object')} of ${count(kinds.length, 'kind')}.`],
    [
      ...keyTable(survey, uses, style),
      ...(folded.length > 0 ? [style.colours.dim(`… and ${folded.join(' and ')}; --all lists them`)] : []),
    ],
    lookAlikes(keys, style),
    callout(
      'Objects that react to a write, which a policy leaves alone',
      sensitive,
      ({ objects, effect }) => [someObjects(objects), effect],
      style,
    ),
    next ? [printable(`Next: heirloom survey --key ${next.key}, or --suggest ${next.key} for a policy.`)] : [],
  ]);
}

/** One key in full: its coverage of each kind, with a column for each spelling, and its values. */
export function topicText(survey: Survey, topic: Topic, style: Style): string {
  const { spellings } = topic;
  const share = (use: KeyUse, kind: KindCount): string =>
    `${objectsWith(use, kind).toLocaleString('en')} (${percent(objectsWith(use, kind), kind.objects)})`;
  const coverage = survey.kinds.map((kind) => [
    printable(kind.kind),
    kind.objects.toLocaleString('en'),
    ...spellings.map((use) => share(use, kind)),
  ]);
  const values = valuesOf(spellings);
  const shown = firstFew(values, 20, style.all);
  const more = values.length - shown.length;
  const tables = [
    table([heading(['KIND', 'OBJECTS', ...spellings.map(shownKey)], style), ...coverage], (column) => column > 0),
    [
      ...table(
        [
          heading(['VALUE', 'OBJECTS'], style),
          ...shown.map(({ value, objects }) => [shownValue(value), objects.toLocaleString('en')]),
        ],
        (column) => column > 0,
      ),
      ...(more > 0 ? [style.colours.dim(`… and ${count(more, 'other')}; --all lists them`)] : []),
    ],
  ];
  const none = [[`No object has the key ${printable(topic.key)}.`]];
  return paragraphs([...(spellings.length > 0 ? tables : none), lookAlikes([topic], style)]);
}

/** A row for each key and kind, so that a spreadsheet can pivot on either. */
export function surveyCsv({ kinds }: Survey, topics: readonly Topic[]): string {
  const rows = topics.flatMap((topic) =>
    topic.spellings.flatMap((use) =>
      kinds.map((kind) =>
        [use.field, use.key, topic.key, kind.group, kind.kind, objectsWith(use, kind), kind.objects].map(String),
      ),
    ),
  );
  return csvText([['field', 'key', 'sameAs', 'group', 'kind', 'objectsWithKey', 'objects'], ...rows]);
}
