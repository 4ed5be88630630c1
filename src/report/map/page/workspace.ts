import { element, tool } from './dom.ts';
import { Graph } from './graph.ts';
import { filterNotes, legend } from './legend.ts';
import type { Looks } from './looks.ts';
import { panel } from './panel.ts';
import type { View } from './view.ts';

const icons = {
  unfold: 'M5 6l3-3l3 3M5 10l3 3l3-3',
  fold: 'M5 3l3 3l3-3M5 13l3-3l3 3',
  legend: 'M2.5 3h11v10h-11zM2.5 6.5h11',
  panel: 'M2.5 3h11v10h-11zM10 3v10',
};

/** The graph, with the legend above it and the panel beside it. */
export function workspace(view: View, looks: Looks): { root: HTMLElement; graph: HTMLElement } {
  const parts = { legend: legend(view), panel: panel(view) };
  const toggles = (['legend', 'panel'] as const).map((part) => {
    const toggle = tool(`Show or fold the ${part}`, icons[part], () => looks.toggle(part));
    const show = (): void => {
      parts[part].hidden = !looks.isOpen(part);
      toggle.setAttribute('aria-expanded', String(looks.isOpen(part)));
    };
    view.listen(show);
    looks.listen(show);
    show();
    return toggle;
  });
  const tools = element(
    'div',
    'tools',
    tool('Unfold all', icons.unfold, () => view.setOpen(view.forest.top, true, true)),
    tool('Fold all', icons.fold, () => view.setOpen(view.forest.top, false, true)),
    ...toggles,
  );
  const graph = new Graph(view).root;
  const canvas = element('div', 'canvas', filterNotes(view), graph);
  return {
    root: element('main', 'workspace', element('div', 'drawing', tools, parts.legend, canvas), parts.panel),
    graph,
  };
}
