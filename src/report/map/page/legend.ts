import { button, type Content, element, figure, icon, refill } from './dom.ts';
import { type Facet, facetName, type Mark, marks } from './facets.ts';
import { keysNotHeld } from './search.ts';
import { cutInMiddle, shareBar, sign, swatch } from './shades.ts';
import type { View } from './view.ts';

const valuesAtFirst = 7;
const valuesAtATime = 60;

/** The values of the chosen key, and the marks that some object has. Each is a filter. */
export function legend(view: View): HTMLElement {
  const root = element('section', { class: 'legend', 'aria-label': 'Values' });
  let shown = valuesAtFirst;

  const chip = (facet: Facet, title: string, picture: Content, name: Content): HTMLElement =>
    button(
      { class: 'chip', title, 'data-id': facet, 'aria-pressed': view.filter === facet },
      () => view.narrow(view.query, view.filter === facet ? undefined : facet),
      picture,
      name,
      ' ',
      element('b', {}, figure(view.colouring.total.of(facet))),
    );
  const resize = (id: string, text: string, to: number): HTMLElement => {
    const press = (): void => {
      shown = to;
      show();
    };
    return button({ class: 'chip more', 'data-id': id }, press, text);
  };

  function show(): void {
    const { colouring } = view;
    const { total, palette } = colouring;
    const values = total.all('value').map(([value]) => value);
    const listed = values.length > shown + 1 ? values.slice(0, shown) : values;
    const hidden = values.length - listed.length;
    const found = (Object.keys(marks) as Mark[]).filter((mark) => total.of(mark) > 0);
    const scrolled = [...root.children].map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop] as const);
    refill(
      root,
      element(
        'div',
        'chips',
        ...listed.map((value) =>
          chip(`value:${value}`, value, swatch(colouring, value), cutInMiddle('', palette.short(value))),
        ),
        hidden > 0 && resize('more', `${figure(hidden)} more`, shown + valuesAtATime),
        shown > valuesAtFirst && resize('more', 'Fewer', valuesAtFirst),
      ),
      shareBar(colouring, total),
      element(
        'div',
        'chips',
        colouring.name && chip('missing', `The object has no ${colouring.name}`, sign('missing'), 'Missing'),
        ...found.map((mark) => chip(mark, marks[mark][1], sign(mark), marks[mark][0])),
      ),
    );
    for (const [index, place] of scrolled.entries()) root.children[index]?.scrollTo(...place);
  }

  view.listen((change) => {
    if (change === 'colouring') shown = valuesAtFirst;
    if (change === 'colouring' || change === 'matches') show();
  });
  show();
  return root;
}

/** Names the filter that is on, even if its chip is out of sight, and says why the graph is empty if it is. */
export function filterNotes(view: View): HTMLElement {
  const root = element('div', 'filter-notes');
  const show = (): void => {
    const { filter, query, layout } = view;
    const clear = (): void => view.narrow(query, undefined);
    const name = filter ? facetName(filter) : '';
    const others = filter && layout.spots.length === 0 ? view.foundWithoutFilter() : 0;
    const terms = [query.trim() && `"${query.trim()}"`, filter && `the filter "${name}"`].filter(Boolean);
    const [lacking] = keysNotHeld(query, view.graph);
    const nothing = terms.length > 0 ? `Nothing matches ${terms.join(' with ')}.` : 'There are no objects.';
    const why = lacking
      ? `This map does not hold the key ${lacking}. To search it, make a map with --key ${lacking}.`
      : nothing;
    refill(
      root,
      filter &&
        button(
          { class: 'chip active', title: 'Clear the filter' },
          clear,
          'Filter:',
          ' ',
          cutInMiddle('', name),
          icon('M4.5 4.5l7 7M11.5 4.5l-7 7'),
        ),
      layout.spots.length === 0 &&
        element(
          'p',
          'nothing',
          why,
          ' ',
          others > 0 && button('link', clear, `Show the ${figure(others)} found without the filter`),
        ),
    );
  };
  view.listen((change) => change !== 'selection' && show());
  show();
  return root;
}
