import type { Colouring } from './colouring.ts';
import { count, element, figure, icon, styled } from './dom.ts';
import { alarms, type Mark } from './facets.ts';
import type { Item } from './forest.ts';
import type { Spot } from './layout.ts';
import { cutInMiddle, shareBar, sign } from './shades.ts';
import { valueAt } from './stage.ts';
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

/** The marks that a card wears on its upper edge. */
const badges: readonly Mark[] = ['derived', 'sensitive', 'waiting', ...alarms];

/** The two ends of a card's second line. */
export function captionOf(colouring: Colouring, item: Item): { kind: string; value: string } {
  const { thing, children } = item;
  const { palette, graph, stage } = colouring;
  const value = colouring.value(item);
  if (!thing) return { kind: `× ${figure(children.length)}`, value: value === undefined ? '' : palette.short(value) };
  const kind = (thing.cluster ? `${thing.cluster} · ` : '') + (shortKinds.get(item.kind) ?? item.kind);
  const note = colouring.note(item);
  const has = value === undefined ? (thing.counted && note ? 'missing' : '') : palette.short(value);
  if (!note || valueAt(note, stage) === note.present) return { kind, value: has };
  const had = graph.values[note.present ?? -1];
  return { kind, value: had === undefined ? `+ ${has}` : `${palette.short(had) || '(empty)'} → ${has || 'missing'}` };
}

/** Sums up the objects that a folded card hides. The longest bar is that of the sibling that hides the most. */
function folded(colouring: Colouring, item: Item): HTMLElement {
  const tally = colouring.tallyBelow(item);
  const largest = (item.parent?.children ?? []).reduce(
    (most, each) => Math.max(most, each.children.length && colouring.tallyBelow(each).drawn),
    1,
  );
  const tag = (facet: Mark | 'missing', text: (number: number) => string): HTMLElement | false =>
    tally.of(facet) > 0 && element('span', `tag ${facet}`, text(tally.of(facet)));
  return element(
    'span',
    'hidden-below',
    element('span', 'track', styled(shareBar(colouring, tally), { width: `${(100 * tally.drawn) / largest}%` })),
    element('span', {}, item.thing ? `${figure(tally.drawn)} below` : count(tally.drawn, 'object')),
    tag('missing', (number) => `${figure(number)} missing`),
    tag('required', (number) => `${figure(number)} failing`),
    tag('conflict', (number) => count(number, 'conflict')),
    tag('withheld', (number) => `${figure(number)} withheld`),
    tag('problem', (number) => count(number, 'finding')),
    tag('waiting', (number) => `${figure(number)} waiting`),
    tag('pending', (number) => count(number, 'change')),
  );
}

export function card(view: View, { item, column, position, siblings }: Spot): HTMLElement {
  const { colouring } = view;
  const { thing, children } = item;
  const value = colouring.value(item);
  const note = colouring.note(item);
  const open = children.length > 0 ? view.isOpen(item) : undefined;
  const worn = badges.filter((mark) => colouring.has(item, mark));
  const states = {
    source: value !== undefined && note?.state !== 'handed-down' && Boolean(note?.handedOnBy.length),
    missing: colouring.has(item, 'missing'),
    pending: colouring.has(item, 'pending'),
    uncounted: thing?.counted === false,
  };
  const named = (flags: object): string[] => Object.entries(flags).flatMap(([name, set]) => (set ? name : []));
  const looks = named({
    ...states,
    alarming: worn.some((mark) => alarms.includes(mark)),
    group: !thing,
    dim: view.matches !== undefined && !view.matches.has(item) && open === true,
  });
  const label = thing
    ? [`${item.kind} ${fullName(thing)}`, value ?? [], named(states), worn].flat().join(', ')
    : `${figure(children.length)} × ${item.name}`;
  const caption = captionOf(colouring, item);

  const made = element(
    'div',
    {
      id: item.id,
      class: ['card', ...looks].join(' '),
      role: 'treeitem',
      title: label,
      'aria-label': label,
      'aria-level': column + 1,
      'aria-posinset': position,
      'aria-setsize': siblings,
      'aria-expanded': open,
      'aria-selected': item === view.selected,
    },
    cutInMiddle('name', item.name),
    element('span', 'about', element('span', 'kind', caption.kind), cutInMiddle('shade', caption.value)),
    worn.length > 0 && element('span', 'badges', ...worn.map(sign)),
    open !== undefined && element('span', 'fold', icon(open ? 'M4 8h8' : 'M4 8h8M8 4v8')),
    open === false && folded(colouring, item),
  );
  const none = states.missing ? 'var(--gap)' : 'var(--none)';
  return styled(made, { '--shade': value === undefined ? none : colouring.palette.colour(value) });
}
