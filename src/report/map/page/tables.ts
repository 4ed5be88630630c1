// The summary's tables. Pressing a row's name shows its objects in the graph.
import { button, type Content, count, element, figure, styled } from './dom.ts';
import type { Facet } from './facets.ts';
import type { View } from './view.ts';

export interface Row {
  readonly facet: Facet;
  readonly picture?: Content;
  readonly name: string;
  /** A line below the name. */
  readonly detail?: string;
  /** The length of the row's bar, from 0 to 1, and its colour. */
  readonly bar?: readonly [length: number, colour: string];
  readonly cells: readonly string[];
}

interface Table {
  readonly title: string;
  /** The first is above the names. */
  readonly headings: readonly string[];
  readonly rows: readonly Row[];
  /** The rows past this many are behind a button that says how many they are. */
  readonly shown?: number;
  /** These rows are always shown, after the others. */
  readonly last?: readonly Row[];
  readonly total?: readonly string[];
}

/** A key such as an ID can have a value for each object, so rows are added in batches. */
const rowsAtATime = 500;

/** Shows the next batch of each table's rows, since paper has no buttons. */
export function unfoldTables(root: HTMLElement): void {
  for (const each of root.querySelectorAll<HTMLElement>('table .unfold')) each.click();
}

export function table(view: View, { title, headings, rows, shown = 8, last = [], total }: Table): Content {
  if (rows.length + last.length === 0) return false;
  const hasBars = [...rows, ...last].some(({ bar }) => bar);
  const line = (tag: 'th' | 'td', first: HTMLElement, cells: readonly string[], bar?: Content): HTMLElement =>
    element('tr', {}, first, hasBars && element('td', 'bar', bar), ...cells.map((cell) => element(tag, {}, cell)));
  const rowOf = ({ facet, picture, name, detail, bar, cells }: Row): HTMLElement => {
    const label = element('span', {}, name, detail && element('small', {}, detail));
    const first = element(
      'th',
      { scope: 'row' },
      button({}, () => view.narrow('', facet), picture, label),
    );
    return line('td', first, cells, bar && styled(element('i'), { width: `${100 * bar[0]}%`, '--shade': bar[1] }));
  };

  const body = element('tbody');
  const extend = (from: number, to: number): void => {
    const end = rows.length <= to + 1 ? rows.length : to;
    body.append(...rows.slice(from, end).map(rowOf));
    if (end === rows.length) return;
    const rest = rows.slice(end);
    const objects = rest.reduce((sum, { facet }) => sum + view.colouring.total.of(facet), 0);
    const press = (): void => {
      more.remove();
      extend(end, end + rowsAtATime);
      body.children[end]?.querySelector('button')?.focus();
    };
    const text = `${figure(rest.length)} more, with ${count(objects, 'object')}`;
    const more = element(
      'tr',
      {},
      element('th', { colspan: headings.length + Number(hasBars) }, button('link unfold', press, text)),
    );
    body.append(more);
  };
  extend(0, shown);

  const [heading = '', ...others] = headings;
  return element(
    'section',
    'block',
    element('h3', {}, title),
    element(
      'table',
      { 'aria-label': title },
      element('thead', {}, line('th', element('th', {}, heading), others)),
      body,
      last.length > 0 && element('tbody', {}, ...last.map(rowOf)),
      total && element('tfoot', {}, line('td', element('th', { scope: 'row' }, 'Total'), total)),
    ),
  );
}
