import { button, count, element, figure, icon } from './dom.ts';
import { at } from './thing.ts';
import type { View } from './view.ts';

const icons = {
  brand: 'M2 3.5h12M5 3.5V6q0 2 2 2h7M8.5 8v2.5q0 2 2 2H14',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5L14 14',
  unfold: 'M5 6l3-3l3 3M5 10l3 3l3-3',
  fold: 'M5 3l3 3l3-3M5 13l3-3l3 3',
  theme: 'M8 2a6 6 0 1 0 0 12a6 6 0 0 0 0-12v12M10 3v10M12 4v8',
};

function keyPicker(view: View): HTMLElement {
  const { keys, colouring } = view.data;
  const options = colouring.map((index) => {
    const { field, key } = at(keys, index);
    const conflicts = view.forest.ofThings.filter(({ thing }) =>
      thing?.notes.some((note) => note.key === index && note.problems.length > 0),
    ).length;
    const name = field === 'labels' ? key : `${key} (annotation)`;
    return element('option', { value: index }, conflicts > 0 ? `${name} · ${count(conflicts, 'conflict')}` : name);
  });
  const select = element('select', {}, ...options);
  select.value = String(view.colouring.key);
  select.addEventListener('change', () => view.colourBy(Number(select.value)));
  return element('label', 'picker', 'Colour by', select);
}

function switchTheme(): void {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
}

/** `leave` is called to move the focus from the search field to the graph. */
export function toolbar(view: View, leave: () => void): { root: HTMLElement; search: HTMLInputElement } {
  const { title, time, objects } = view.data;
  const search = element('input', {
    type: 'search',
    placeholder: 'Search names, kinds and values',
    'aria-label': 'Search',
    spellcheck: false,
  });
  search.addEventListener('focus', () => search.select());
  search.addEventListener('input', () => view.search(search.value));
  search.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    view.selectMatch(1);
    leave();
  });
  const found = element('output');
  view.listen(() => {
    found.value = view.matches ? `${figure(view.matches.size)} found` : '';
  });

  const tool = (name: string, path: string, press: () => void): HTMLElement =>
    button({ class: 'tool', title: name, 'aria-label': name }, press, icon(path));
  const { top } = view.forest;
  const read = `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
  const root = element(
    'header',
    'toolbar',
    element('span', 'brand', icon(icons.brand)),
    element(
      'div',
      'heading',
      element('h1', {}, 'Heirloom ', element('span', {}, title)),
      element('p', {}, `${count(objects.length, 'object')} · ${read}`),
    ),
    element('div', 'search', icon(icons.search), search, found),
    view.data.colouring.length > 0 && keyPicker(view),
    tool('Unfold all', icons.unfold, () => view.setOpen(top, true, true)),
    tool('Fold all', icons.fold, () => view.setOpen(top, false, true)),
    tool('Switch between light and dark', icons.theme, switchTheme),
  );
  return { root, search };
}
