import { count, element, figure, icon, styled } from './dom.ts';
import type { Item } from './forest.ts';
import type { Spot } from './layout.ts';
import { shadeName, shareBar } from './shades.ts';
import { fullName } from './thing.ts';
import type { View } from './view.ts';

/** kubectl's short names, for the kinds that would crowd out the value. */
const shortKinds = new Map([
  ['PersistentVolumeClaim', 'PVC'],
  ['ServiceAccount', 'SA'],
  ['PersistentVolume', 'PV'],
  ['PodDisruptionBudget', 'PDB'],
  ['HorizontalPodAutoscaler', 'HPA'],
  ['CustomResourceDefinition', 'CRD'],
]);

/** A long name is cut in the middle, because generated names differ at their ends. */
function nameOn(name: string): HTMLElement {
  const cut = Math.max(0, name.length - 6);
  return element('span', 'name', element('span', 'head', name.slice(0, cut)), element('span', {}, name.slice(cut)));
}

/** Sums up the objects that a folded card hides. */
function summary(view: View, item: Item): HTMLElement {
  const { colouring } = view;
  const tally = colouring.tally(item);
  const gaps = tally.gap - Number(colouring.has(item, 'gap'));
  const conflicts = tally.conflict - Number(colouring.has(item, 'conflict'));
  return element(
    'span',
    'summary',
    shareBar(colouring, tally),
    element('span', {}, item.thing ? `${figure(tally.objects - 1)} below` : count(tally.objects, 'object')),
    gaps > 0 && element('span', 'tag gap', count(gaps, 'gap')),
    conflicts > 0 && element('span', 'tag conflict', count(conflicts, 'conflict')),
  );
}

export function card(view: View, { item, column, position, siblings }: Spot): HTMLElement {
  const { colouring } = view;
  const { thing, children } = item;
  const shade = colouring.shade(item);
  const note = colouring.note(item);
  const open = children.length > 0 ? view.isOpen(item) : undefined;
  const marks = {
    source: note?.state !== 'handed-down' && Boolean(note?.handedOnBy.length),
    gap: colouring.has(item, 'gap'),
    conflict: colouring.has(item, 'conflict'),
    pending: colouring.has(item, 'pending'),
  };
  const looks = {
    ...marks,
    group: !thing,
    blank: typeof shade !== 'number' && !marks.gap,
    dim: view.matches !== undefined && !view.matches.has(item) && open === true,
  };
  const named = (flags: object): string[] => Object.entries(flags).flatMap(([name, set]) => (set ? name : []));
  const label = thing
    ? [`${item.kind} ${fullName(thing)}`, shadeName(view, shade), ...named(marks)].join(', ')
    : `${figure(children.length)} × ${item.name}`;
  const kind = (thing?.cluster ? `${thing.cluster} · ` : '') + (shortKinds.get(item.kind) ?? item.kind);

  const made = element(
    'div',
    {
      id: item.id,
      class: ['card', ...named(looks)].join(' '),
      role: 'treeitem',
      title: label,
      'aria-label': label,
      'aria-level': column + 1,
      'aria-posinset': position,
      'aria-setsize': siblings,
      'aria-expanded': open,
      'aria-selected': item === view.selected,
    },
    nameOn(item.name),
    element(
      'span',
      'about',
      element('span', 'kind', thing ? kind : `× ${figure(children.length)}`),
      (thing !== undefined || shade !== 'absent') && element('span', 'shade', shadeName(view, shade)),
    ),
    marks.conflict && element('span', 'alarm', '!'),
    open !== undefined && element('span', 'fold', icon(open ? 'M4 8h8' : 'M4 8h8M8 4v8')),
    open === false && summary(view, item),
  );
  return styled(made, { '--shade': colouring.colour(shade) });
}
