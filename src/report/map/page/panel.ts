import { type Shade, sortedShades } from './colouring.ts';
import { type Content, count, element, figure } from './dom.ts';
import { explanation } from './explanation.ts';
import type { Item } from './forest.ts';
import { shadeName, shareBar, swatch } from './shades.ts';
import type { View } from './view.ts';

const mostValuesListed = 12;

const signs = [
  ['source', 'Its own value is handed down from here'],
  ['gap', 'A rule would write the key, but has no value'],
  ['conflict', 'Its own value differs, or a write is withheld'],
  ['pending', 'It does not have this value yet'],
] as const;

const shortcuts = [
  [['↑', '↓', '←', '→'], 'Move'],
  [['Enter'], 'Fold or unfold'],
  [['*'], 'Unfold all below'],
  [['/'], 'Search'],
  [['n', 'N'], 'Next or previous match'],
  [['Esc'], 'Clear'],
] as const;

/** Beside the graph: the selected object's explanation, or how to read the map. */
export function panel(view: View): HTMLElement {
  const root = element('aside', { class: 'panel', 'aria-label': 'Explanation', tabindex: 0 });
  const show = (): void => {
    const { selected } = view;
    const hadFocus = root.contains(document.activeElement);
    const parts = selected?.thing ? explanation(view, selected, selected.thing) : overview(view, selected);
    root.replaceChildren(element('div', {}, ...parts));
    root.scrollTo(0, 0);
    if (hadFocus) root.focus();
  };
  view.listen(show);
  show();
  return root;
}

function overview(view: View, group: Item | undefined): Content[] {
  const { colouring, data } = view;
  const tally = colouring.tally(group ?? view.forest.top);
  const shades = sortedShades(tally);
  const valued = shades.reduce((sum, [shade, number]) => sum + (typeof shade === 'number' ? number : 0), 0);
  const listed = shades.filter(([shade], index) => index < mostValuesListed || typeof shade !== 'number');
  const rowOf = ([shade, number]: [Shade, number]): Content[] => [
    swatch(colouring, shade),
    element('span', 'text', shadeName(view, shade)),
    element('b', {}, figure(number)),
  ];
  const key = data.keys[colouring.key]?.key;
  const heading = key ? `${figure(valued)} of ${count(tally.objects, 'object')} get ${key}` : 'No key is handed down';
  return [
    element('p', 'eyebrow', group ? `${figure(group.children.length)} × ${group.name}, and all below` : 'Overview'),
    element('h2', {}, heading),
    shareBar(colouring, tally),
    rows(listed.map(rowOf)),
    ...(group ? [] : guide()),
  ];
}

function guide(): Content[] {
  return [
    element('p', 'remark', 'Select an object to see where each of its values comes from.'),
    element('h3', 'eyebrow', 'Marks'),
    rows(signs.map(([sign, meaning]) => [element('span', `sign ${sign}`), meaning])),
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
