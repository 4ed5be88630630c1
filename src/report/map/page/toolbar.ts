import type { MapData } from '../data.ts';
import { previewFiles } from './banners.ts';
import { button, count, element, figure, icon, listed, refill, tool } from './dom.ts';
import type { Looks } from './looks.ts';
import { keyId, keyName } from './thing.ts';
import type { Tab, View } from './view.ts';

const icons = {
  brand: 'M2 3.5h12M5 3.5V6q0 2 2 2h7M8.5 8v2.5q0 2 2 2H14',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5L14 14',
  theme: 'M8 2a6 6 0 1 0 0 12a6 6 0 0 0 0-12v12M10 3v10M12 4v8',
};

export function titleOf(data: MapData): string {
  return data.preview ? `Preview of ${previewFiles(data)} on ${data.title}` : data.title;
}

/** What was read, and when. */
export function scopeOf({ scope: { from, namespace, kinds, exempt }, time }: MapData): string[] {
  return [
    namespace !== undefined && `in the namespace ${namespace}`,
    kinds.length > 0 && `only ${listed(kinds)}`,
    exempt.length > 0 && `not in ${listed(exempt)}`,
    from.length > 0 && 'read from files',
    `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`,
  ].flatMap((part) => part || []);
}

function keyPicker(view: View): HTMLElement {
  const select = element('select');
  const root = element('label', 'picker', element('span', {}, 'Colour by'), select);
  const show = (): void => {
    const { graph, colouring } = view;
    const found = graph.objects.flatMap(({ findings }) => findings.map((index) => graph.findings[index]?.key));
    const optionOf = (key: number): HTMLElement => {
      const findings = found.filter((each) => each === key).length;
      const text = keyName(graph, key) + (findings > 0 ? ` · ${count(findings, 'finding')} besides Missing` : '');
      return element('option', { value: keyId(graph, key) }, text);
    };
    select.replaceChildren(...graph.colouring.map(optionOf));
    select.value = keyId(graph, colouring.key);
    root.hidden = graph.colouring.length === 0;
  };
  select.addEventListener('change', () => view.colourBy(select.value));
  view.listen((change) => change === 'colouring' && show());
  show();
  return root;
}

function tabs(view: View): HTMLElement {
  const root = element('nav', { class: 'segments', 'aria-label': 'Views' });
  const tab = (id: Tab, name: string): HTMLElement =>
    button({ 'data-id': id, 'aria-pressed': view.tab === id }, () => view.turnTo(id), name);
  const show = (): void => refill(root, tab('graph', 'Graph'), tab('summary', 'Summary'));
  view.listen(show);
  show();
  return root;
}

/** `leave` is called to move the focus from the search field to the graph. */
export function toolbar(view: View, looks: Looks, leave: () => void): { root: HTMLElement; search: HTMLInputElement } {
  const search = element('input', {
    type: 'search',
    placeholder: 'Search, as in deploy/web',
    'aria-label': 'Search',
    spellcheck: false,
  });
  search.addEventListener('focus', () => search.select());
  search.addEventListener('input', () => view.narrow(search.value, view.filter));
  search.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    view.turnTo('graph');
    view.selectMatch(1);
    leave();
  });
  const found = element('output');
  const about = element('p');
  const show = (): void => {
    if (search.value !== view.query) search.value = view.query;
    found.value = view.matches && view.tab === 'graph' ? `${figure(view.matches.size)} found` : '';
    about.textContent = [count(view.colouring.total.counted, 'object'), ...scopeOf(view.data)].join(' · ');
  };
  view.listen(show);
  show();

  const title = titleOf(view.data);
  const root = element(
    'header',
    'toolbar',
    element('span', 'brand', icon(icons.brand)),
    element('div', 'heading', element('h1', { title }, 'Heirloom ', element('span', {}, title)), about),
    tabs(view),
    element('div', 'finder', element('div', 'search', icon(icons.search), search, found), keyPicker(view)),
    tool('Switch between light and dark', icons.theme, () => looks.switchTheme()),
  );
  return { root, search };
}
