import { percent } from '../../percent.ts';
import { button, type Content, count, element, figure, refill } from './dom.ts';
import { explanation } from './explanation.ts';
import { type Facet, type Mark, marks } from './facets.ts';
import type { Item } from './forest.ts';
import { cutInMiddle, shareBar, sign, swatch } from './shades.ts';
import type { View } from './view.ts';

const mostValuesListed = 12;

const noPolicy = 'No policy is in sight, so these are the values as they stand. The summary has the next step.';

const shortcuts = [
  [['↑', '↓', '←', '→'], 'Move'],
  [['Enter'], 'Fold or unfold'],
  [['*'], 'Unfold all below'],
  [['/'], 'Search'],
  [['n', 'N'], 'Next or previous match'],
  [['Esc'], 'Clear'],
] as const;

/** Beside the graph: the selected object's explanation, or an overview and how to read the map. */
export function panel(view: View): HTMLElement {
  const root = element('aside', { class: 'panel', 'aria-label': 'Explanation', tabindex: 0 });
  const show = (): void => {
    const { selected } = view;
    refill(root, ...(selected?.thing ? explanation(view, selected, selected.thing) : overview(view, selected)));
    root.scrollTo(0, 0);
  };
  view.listen(show);
  show();
  return root;
}

function overview(view: View, group: Item | undefined): Content[] {
  const { colouring } = view;
  const tally = colouring.tallyBelow(group ?? view.forest.top);
  const values = tally.all('value');
  const rest = values.slice(mostValuesListed);
  const row = (facet: Facet, picture: Content, name: string): Content[] => [
    picture,
    cutInMiddle('text', name),
    element('b', {}, figure(tally.of(facet))),
  ];
  const more = [
    element('span', 'swatch'),
    element('span', 'text', count(rest.length, 'more value')),
    element('b', {}, figure(rest.reduce((sum, [, objects]) => sum + objects, 0))),
  ];
  const heading = `${colouring.name} is on ${figure(tally.covered)} of ${count(tally.counted, 'object')}`;
  if (!colouring.name) return [element('h2', {}, 'There is no key to colour by'), ...guide(view)];
  return [
    element('p', 'eyebrow', group ? `${figure(group.children.length)} × ${group.name}, and all below` : 'Overview'),
    element('p', 'big', percent(tally.covered, tally.counted)),
    element('h2', {}, heading),
    shareBar(colouring, tally),
    rows([
      ...values.slice(0, mostValuesListed).map(([value]) => row(`value:${value}`, swatch(colouring, value), value)),
      ...(rest.length > 0 ? [more] : []),
      row('missing', sign('missing'), 'Missing'),
    ]),
    !group && button('link', () => view.turnTo('summary'), `See ${count(values.length, 'value')} in the summary`),
    ...(group ? [] : guide(view)),
  ];
}

function guide({ colouring, graph }: View): Content[] {
  const worn = (Object.keys(marks) as Mark[]).filter((mark) => mark !== 'elsewhere' && colouring.total.of(mark) > 0);
  return [
    element('p', 'remark', graph.survey ? noPolicy : 'Select an object to see where each of its values comes from.'),
    element('h3', 'eyebrow', 'Marks'),
    rows([
      ...(graph.survey ? [] : [[sign('source'), 'Its own value is handed down from here']]),
      [sign('missing'), 'The key is missing'],
      ...worn.map((mark) => [sign(mark), marks[mark][1]]),
    ]),
    element('h3', 'eyebrow', 'Keyboard'),
    rows(
      shortcuts.map(([keys, action]) => [
        element('span', 'text', action),
        ...keys.map((key) => element('kbd', {}, key)),
      ]),
    ),
  ];
}

function rows(items: readonly Content[][]): HTMLElement {
  return element('ul', 'rows', ...items.map((parts) => element('li', {}, ...parts)));
}
