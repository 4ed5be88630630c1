import { localCluster } from '../../api/names.ts';
import { append } from '../../util/collections.ts';
import { printable } from '../../util/printable.ts';
import { type Cell, paragraphs, table } from '../table.ts';
import type { Palette, Style } from '../terminal.ts';
import { count, countOfKind, shownValue } from '../words.ts';
import type { Tree, TreeLabel, TreeRow } from './tree.ts';

const alikeShown = 5;
/** Deeper than this, rows are indented no further. */
const longestMargin = 3 * 40;

/** A row to draw, or a note that stands for `folded` rows like it. */
interface Item {
  readonly index: number;
  folded: number;
}

export function treeText({ columns, objects }: Tree, { colours, all }: Style): string {
  const children = new Map<number | undefined, number[]>();
  for (const [index, { parent }] of objects.entries()) append(children, parent, index);
  const itemsBelow = (parent: number): Item[] => {
    const items: Item[] = [];
    const alike = new Map<string, Item & { seen: number }>();
    for (const index of children.get(parent) ?? []) {
      const { object, link, labels } = objects[index] as TreeRow;
      const key = JSON.stringify([object.cluster, object.kind, link, labels]);
      const note = alike.get(key) ?? { index, folded: 0, seen: 0 };
      alike.set(key, note);
      if (all || children.has(index) || ++note.seen <= alikeShown) items.push({ index, folded: 0 });
      else if (note.folded++ === 0) items.push(Object.assign(note, { index }));
    }
    return items;
  };

  const rows: Cell[][] = [['OBJECT', 'LINK', ...columns.map(printable)].map((text) => ({ text, paint: colours.bold }))];
  let foldedAny = false;
  const stack = [{ index: 0, folded: 0, branch: '', margin: '' }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { index, folded, branch, margin } = next;
    const row = objects[index] as TreeRow;
    const name =
      folded > 1 ? `… and ${countOfKind(folded, row.object.kind).replace(' ', ' more ')}` : nameOf(row, objects);
    foldedAny ||= folded > 1;
    const link = { text: printable(row.link ?? ''), paint: colours.dim };
    rows.push([branch + printable(name), link, ...row.labels.map((label) => labelCell(label, colours))]);
    for (const [position, item] of itemsBelow(index).reverse().entries()) {
      const last = position === 0;
      const deeper = margin.length < longestMargin ? margin + (last ? '   ' : '│  ') : margin;
      stack.push({ ...item, branch: margin + (last ? '└─ ' : '├─ '), margin: deeper });
    }
  }

  const labels = objects.flatMap((row) => row.labels);
  const notes = [
    `${count(objects.length, 'object')}${foldedAny ? '; --all lists them' : ''}.`,
    labels.some(({ state }) => state === 'own') ? 'Own values are in [brackets].' : '',
    labels.some(({ value, present, withheld }) => value !== present && !withheld)
      ? 'An arrow is a change that is not written yet.'
      : '',
  ];
  return paragraphs([table(rows), [colours.dim(notes.filter(Boolean).join(' '))]]);
}

/** The namespace and the cluster are shown only where they differ from the parent's. */
function nameOf({ object, parent }: TreeRow, objects: readonly TreeRow[]): string {
  const above = parent === undefined ? undefined : objects[parent]?.object;
  const inherited = above?.kind === 'Namespace' ? above.name : above?.namespace;
  const namespace = object.namespace && object.namespace !== inherited ? `${object.namespace}/` : '';
  const cluster = object.cluster === (above?.cluster ?? localCluster) ? '' : ` in ${object.cluster}`;
  return `${object.kind} ${namespace}${object.name}${cluster}`;
}

function labelCell({ state, value, present, withheld }: TreeLabel, colours: Palette): Cell {
  const shown = (text: string | undefined): string => (text === undefined ? '-' : shownValue(text));
  if (withheld) return { text: `${shown(present)} (withheld)`, paint: colours.yellow };
  if (value !== present) return { text: `${shown(present)} → ${shown(value)}`, paint: colours.yellow };
  if (value === undefined) return { text: '-', paint: colours.dim };
  if (state === 'own') return { text: `[${shown(value)}]`, paint: colours.bold };
  if (state === 'held' || state === 'orphan') return { text: `${shown(value)} (${state})`, paint: colours.yellow };
  return { text: shown(value), paint: colours.green };
}
