import type { MapData } from '../data.ts';
import { followAddress, readAddress } from './address.ts';
import { cautionBanner, linkBanner, stageBanner } from './banners.ts';
import { Looks } from './looks.ts';
import { summary } from './summary.ts';
import { titleOf, toolbar } from './toolbar.ts';
import { View } from './view.ts';
import { workspace } from './workspace.ts';

const data: MapData = JSON.parse(document.getElementById('data')?.textContent ?? '');
const view = new View(data);
const looks = new Looks(view, readAddress());
const { root: header, search } = toolbar(view, looks, focusTab);
const { root: drawing, graph } = workspace(view, looks);
const report = summary(view);
const link = linkBanner();

function focusTab(): void {
  (view.tab === 'graph' ? graph : report).focus({ preventScroll: true });
}

function showTab(): void {
  const leaves = (view.tab === 'graph' ? report : drawing).contains(document.activeElement);
  drawing.hidden = view.tab !== 'graph';
  report.hidden = view.tab !== 'summary';
  if (leaves) focusTab();
}

function showTheme(): void {
  document.documentElement.dataset.theme = looks.chosen.get('theme') ?? '';
}

document.title = `${titleOf(data)} · Heirloom map`;
document.body.append(header, stageBanner(view), cautionBanner(data) || '', link.root, drawing, report);
view.listen(showTab);
looks.listen(showTheme);
showTheme();
followAddress(view, looks, link.report);
focusTab();

/** Undoes one thing at a time: the search, the filter, the selection. */
function clear(): void {
  if (view.query) view.narrow('', view.filter);
  else if (view.filter) view.narrow('', undefined);
  else view.select(undefined);
  focusTab();
}

const shortcuts = new Map([
  ['Escape', clear],
  ['/', () => search.focus()],
  ['n', () => view.selectMatch(1)],
  ['N', () => view.selectMatch(-1)],
]);

document.addEventListener('keydown', (event) => {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  const action = shortcuts.get(event.key);
  if (!action || event.altKey || event.ctrlKey || event.metaKey || (typing && action !== clear)) return;
  event.preventDefault();
  action();
});
