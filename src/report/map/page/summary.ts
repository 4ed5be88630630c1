// The map's numbers as a report, for a reader who does not know Kubernetes. It is also what is printed.
import { csvText } from '../../csv.ts';
import { percent } from '../../percent.ts';
import type { Colouring } from './colouring.ts';
import { button, type Content, count, element, figure, listed, refill } from './dom.ts';
import { type Cause, causes, changeName, type Facet, type KeyChange, type Mark, marks, valueOn } from './facets.ts';
import { shareBar, sign, swatch } from './shades.ts';
import { isPreview, stageName, stagesOf } from './stage.ts';
import { type Row, table, unfoldTables } from './tables.ts';
import { at, homeOf, keyId, keyName, type Thing } from './thing.ts';
import { scopeOf, titleOf } from './toolbar.ts';
import type { View } from './view.ts';

const valuesAtFirst = 50;
const share = (part: number, whole: number): string => percent(part, whole, 1);
const fates = { pending: 'A sync writes it', waiting: 'Waits for approval', withheld: 'Withheld' };

export function summary(view: View): HTMLElement {
  const root = element('main', { class: 'summary', 'aria-label': 'Summary', tabindex: -1 });
  const show = (): void => refill(root, element('article', {}, ...report(view)));
  view.listen((change) => change === 'colouring' && show());
  addEventListener('beforeprint', () => unfoldTables(root));
  addEventListener('afterprint', show);
  show();
  return root;
}

function report(view: View): Content[] {
  const { data, colouring, forest } = view;
  const { name, total, stage } = colouring;
  if (!name) return [element('h2', {}, 'There is no key to sum up')];
  const counted = forest.ofThings.flatMap(({ thing }) => (thing?.counted ? thing : []));
  const moment = stagesOf(data).length > 1 ? [stageName(data, stage)] : [];
  const tile = (number: string, text: string, looks = ''): HTMLElement =>
    element('div', `tile ${looks}`, element('p', 'big', number), element('p', {}, text));
  const missing = total.of('missing');
  const values = total.all('value').length;
  const tables = [byValue(view, counted), changes(view)];
  return [
    element(
      'header',
      {},
      element(
        'div',
        {},
        element('h2', {}, `Objects by ${keyName(colouring.graph, colouring.key)}`),
        element('p', {}, [titleOf(data), ...moment, ...scopeOf(data)].join(' · ')),
      ),
      button('action', () => download(view, counted), 'Download CSV'),
      button('action', () => print(), 'Print'),
    ),
    element(
      'section',
      { class: 'block totals', 'aria-label': 'Coverage' },
      tile(
        share(total.covered, total.counted),
        `${name} is on ${figure(total.covered)} of ${count(total.counted, 'object')}`,
      ),
      tile(figure(values), values === 1 ? 'value' : 'different values'),
      tile(figure(missing), `${missing === 1 ? 'object is' : 'objects are'} missing it`, missing > 0 ? 'missing' : ''),
      shareBar(colouring, total),
    ),
    spellings(view),
    ...(isPreview(data, stage) ? tables.toReversed() : tables),
    element('div', 'blocks', ...whereMissing(view, counted), worthALook(view)),
    footnote(view),
  ];
}

function byValue(view: View, counted: readonly Thing[]): Content {
  const { colouring } = view;
  const { total, palette } = colouring;
  const groups = Map.groupBy(counted, (thing) => valueOn(thing, colouring) ?? '');
  const largest = [...groups.values()].reduce((most, { length }) => Math.max(most, length), 1);
  const isPod = ({ group, kind }: Thing): boolean => group === '' && kind === 'Pod';
  const podsAreSome = counted.some(isPod) && !counted.every(isPod);
  const ifPods = (cell: string): string[] => (podsAreSome ? [cell] : []);
  const cellsOf = (things: readonly Thing[] = []): string[] => [
    figure(new Set(things.map(homeOf).filter(Boolean)).size),
    ...ifPods(figure(things.filter(isPod).length)),
    figure(things.length),
    share(things.length, total.counted),
  ];
  const row = (facet: Facet, value: string, picture: Content, colour: string): Row => ({
    facet,
    picture,
    name: value || 'Missing',
    bar: [total.of(facet) / largest, colour],
    cells: cellsOf(groups.get(value)),
  });
  return table(view, {
    title: 'By value',
    headings: [colouring.name, 'In namespaces', ...ifPods('Pods'), 'Objects', 'Share'],
    rows: total
      .all('value')
      .map(([value]) => row(`value:${value}`, value, swatch(colouring, value), palette.colour(value))),
    shown: valuesAtFirst,
    last: total.of('missing') > 0 ? [row('missing', '', sign('missing'), 'var(--gap-fill)')] : [],
    // A namespace can have several values, so that column has no sum.
    total: cellsOf(counted).with(0, ''),
  });
}

function changes(view: View): Content {
  const rows = view.colouring.total.all('change').map(([detail, objects]): Row => {
    const change: KeyChange = JSON.parse(detail);
    const [, , fate] = change;
    return {
      facet: `change:${detail}`,
      picture: sign(fate),
      name: changeName(change),
      cells: [fates[fate], figure(objects)],
    };
  });
  return table(view, { title: 'What would change', headings: ['From and to', 'Outcome', 'Objects'], rows, shown: 5 });
}

function whereMissing(view: View, counted: readonly Thing[]): Content[] {
  const { total, graph } = view.colouring;
  const by = (family: 'missing-in' | 'missing-kind', heading: string, keyOf: (thing: Thing) => string): Content => {
    const groups = Map.groupBy(counted, keyOf);
    const rows = total.all(family).map(
      ([name, objects]): Row => ({
        facet: `${family}:${name}`,
        name: name || '(cluster-scoped)',
        cells: [`${figure(objects)} of ${figure(groups.get(name)?.length ?? 0)}`],
      }),
    );
    return table(view, { title: `Missing, by ${heading.toLowerCase()}`, headings: [heading, 'Objects'], rows });
  };
  const reasons = total
    .all('why')
    .map(
      ([cause, objects]): Row => ({ facet: `why:${cause}`, name: causes[cause as Cause], cells: [figure(objects)] }),
    );
  return [
    by('missing-in', 'Namespace', homeOf),
    by('missing-kind', 'Kind', ({ kind }) => kind),
    !graph.survey &&
      table(view, { title: 'Why it is missing', headings: ['Cause', 'Objects'], rows: reasons, shown: 12 }),
  ];
}

function worthALook(view: View): Content {
  const { total } = view.colouring;
  const rows = (Object.keys(marks) as Mark[])
    .filter((mark) => total.of(mark) > 0 && mark !== 'pending')
    .map((mark): Row => {
      const [name, detail] = marks[mark];
      return { facet: mark, picture: sign(mark), name, detail, cells: [figure(total.of(mark))] };
    });
  return table(view, { title: 'Worth a look', headings: ['Mark', 'Objects'], rows, shown: 12 });
}

/** With no policy, what stands between this key and a clean report. */
function spellings(view: View): Content {
  const { graph, key } = view.colouring;
  const topic = graph.survey?.find((each) => each.spellings.some((spelling) => spelling.key === key));
  if (!topic) return false;
  const others = topic.spellings.filter((spelling) => spelling.key !== key);
  const spelled = others.flatMap(({ key: other, objects }, index) => [
    index > 0 && ', ',
    graph.colouring.includes(other)
      ? button('link', () => view.colourBy(keyId(graph, other)), keyName(graph, other))
      : keyName(graph, other),
    ` on ${count(objects, 'object')}`,
  ]);
  const alike = topic.sameValues.map((values) => values.join(' = ')).join('; ');
  const command = `heirloom survey --suggest ${at(graph.keys, key).key}`;
  return element(
    'section',
    { class: 'block prose', 'aria-label': 'Spellings' },
    element('h3', {}, 'No policy is in sight, so these are the values as they stand'),
    others.length > 0 && element('p', {}, 'The key is also spelled ', ...spelled, '. Those do not count here.'),
    alike && element('p', {}, `These values look like one: ${alike}.`),
    element('p', {}, element('code', {}, command), ' prints a policy that makes the key clean and complete.'),
  );
}

function footnote({ graph, colouring }: View): Content {
  const flag = graph.keys[colouring.key]?.field === 'labels' ? '--require-label' : '--require-annotation';
  return element(
    'footer',
    {},
    'The numbers count Kubernetes objects, not what they cost. They are counted as ',
    element('code', {}, `heirloom audit ${flag} ${colouring.name}`),
    ' counts them: an empty value is missing, and system namespaces are left out.',
    graph.policies.length > 0 && ` Policies: ${listed(graph.policies)}.`,
  );
}

/** One row for each value, namespace and kind, which a spreadsheet can pivot. */
function csvOf(colouring: Colouring, counted: readonly Thing[]): string {
  const rowOf = (thing: Thing): string[] => [
    valueOn(thing, colouring) ?? '(missing)',
    thing.cluster ?? '',
    homeOf(thing),
    thing.kind,
  ];
  const groups = [...Map.groupBy(counted, (thing) => JSON.stringify(rowOf(thing)))].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  return csvText([
    [colouring.name, 'cluster', 'namespace', 'kind', 'objects'],
    ...groups.map(([row, { length }]) => [...JSON.parse(row), String(length)]),
  ]);
}

function download({ data, colouring }: View, counted: readonly Thing[]): void {
  const imagined = isPreview(data, colouring.stage) ? '-preview' : '';
  // The mark at the start tells Excel that the file is in UTF-8.
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${csvOf(colouring, counted)}`)}`;
  const name = `${colouring.name.replace(/\W+/g, '-')}-${data.time.slice(0, 10)}${imagined}.csv`;
  element('a', { href, download: name }).click();
}
