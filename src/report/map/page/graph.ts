import { card } from './card.ts';
import { type Column, columnsOf } from './columns.ts';
import { element, styled, vector } from './dom.ts';
import { type Item, lineOf } from './forest.ts';
import { type Spot, spotBeside, spotNear } from './layout.ts';
import type { Change, View } from './view.ts';

const size = { height: 42, row: 52, margin: 22, bend: 8 };
/** Rows that are drawn beyond each edge of the window. */
const spareRows = 8;

const top = ({ row }: Spot): number => size.margin + row * size.row;

/** The cards and their edges. Only the rows in the window are in the document, however many there are. */
export class Graph {
  readonly root = element('div', { class: 'graph', role: 'tree', tabindex: 0, 'aria-label': 'Objects' });
  readonly #view: View;
  readonly #sheet = element('div', { class: 'sheet', role: 'presentation' });
  #drawn = new Map<string, Item>();
  #columns: readonly Column[] = [];
  #rows = { first: 0, last: 0 };

  constructor(view: View) {
    this.#view = view;
    styled(this.root, { '--card-height': `${size.height}px` });
    this.root.append(this.#sheet);
    this.root.addEventListener('scroll', () => this.#follow());
    this.root.addEventListener('click', (event) => this.#click(event));
    this.root.addEventListener('keydown', (event) => this.#press(event));
    new ResizeObserver(() => this.show('layout')).observe(this.root);
    view.listen((change) => this.show(change));
  }

  show(change: Change): void {
    if (change !== 'selection') this.#columns = columnsOf(this.#view, size.margin, this.root.clientWidth);
    const { left = 0, width = 0 } = this.#columns.at(-1) ?? {};
    styled(this.#sheet, {
      height: `${this.#view.layout.rows.length * size.row + 2 * size.margin}px`,
      width: `${left + width + size.margin}px`,
    });
    if (change === 'matches') this.root.scrollTo(0, 0);
    const spot = this.#spotOf(this.#view.selected);
    if (spot) this.#scrollTo(spot);
    this.#draw();
  }

  #columnOf({ column }: Spot): Column {
    return this.#columns[column] ?? { left: 0, width: 0 };
  }

  #spotOf(item: Item | undefined): Spot | undefined {
    const { spots, indexOf } = this.#view.layout;
    return item && spots[indexOf.get(item) ?? -1];
  }

  #scrollTo(spot: Spot): void {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.root;
    const within = (now: number, start: number, length: number, window: number): number =>
      Math.min(start - size.margin, Math.max(now, start + length + size.margin - window));
    const { left, width } = this.#columnOf(spot);
    const nearest = within(scrollTop, top(spot), size.height, clientHeight);
    // After a jump the card is in the middle, so that what surrounds it can be seen.
    const isJump = Math.abs(nearest - scrollTop) > 3 * size.row;
    this.root.scrollTo(
      within(scrollLeft, left, width, clientWidth),
      isJump ? top(spot) - (clientHeight - size.height) / 2 : nearest,
    );
  }

  #window(spare: number): { first: number; last: number } {
    const { scrollTop, clientHeight } = this.root;
    return {
      first: Math.max(0, Math.floor(scrollTop / size.row) - spare),
      last: Math.ceil((scrollTop + clientHeight) / size.row) + spare,
    };
  }

  #follow(): void {
    const { first, last } = this.#window(1);
    if (first < this.#rows.first || last > this.#rows.last) this.#draw();
  }

  #draw(): void {
    const view = this.#view;
    const { spots, rows } = view.layout;
    this.#rows = this.#window(spareRows);
    const shown = spots.slice(rows[this.#rows.first] ?? spots.length, rows[this.#rows.last]);
    // Edges to cards below the window pass through it.
    const passing: Spot[] = [];
    for (let spot = shown.at(-1); spot; spot = spot.parent) if (spot.nextSibling) passing.push(spot.nextSibling);
    const traced = new Set(view.selected ? lineOf(view.selected) : []);
    // Siblings share a trunk. It has the colour of the nearest one that the value flows to.
    const edges = [...shown, ...passing]
      .reverse()
      .sort((a, b) => Number(view.colouring.flowsTo(a.item)) - Number(view.colouring.flowsTo(b.item)))
      .flatMap((spot) => this.#edge(spot, traced.has(spot.item)) ?? []);

    // The selected card is always there, for a screen reader to name.
    const selected = this.#spotOf(view.selected);
    const drawn = selected && !shown.includes(selected) ? [...shown, selected] : shown;
    this.#drawn = new Map(drawn.map(({ item }) => [item.id, item]));
    this.#sheet.replaceChildren(
      styled(vector('svg', { class: 'edges', 'aria-hidden': true }, ...edges), { top: `${this.#origin()}px` }),
      ...drawn.map((spot) => {
        const { left, width } = this.#columnOf(spot);
        return styled(card(view, spot), { left: `${left}px`, top: `${top(spot)}px`, width: `${width}px` });
      }),
    );
    if (selected) this.root.setAttribute('aria-activedescendant', selected.item.id);
    else this.root.removeAttribute('aria-activedescendant');
  }

  /** The top of the drawn rows. Edges are measured from here, so their coordinates stay small and exact. */
  #origin(): number {
    return this.#rows.first * size.row;
  }

  #edge(spot: Spot, traced: boolean): SVGElement | undefined {
    const { parent, item } = spot;
    if (!parent) return undefined;
    const lowest = (this.#rows.last - this.#rows.first + 1) * size.row;
    const middle = (each: Spot): number =>
      Math.max(-size.row, Math.min(lowest, top(each) + size.height / 2 - this.#origin()));
    const { left, width } = this.#columnOf(parent);
    const [start, end, from, to] = [left + width, this.#columnOf(spot).left, middle(parent), middle(spot)];
    const { bend } = size;
    const trunk = end - 14;
    const d =
      from === to
        ? `M${start} ${from}H${end}`
        : `M${start} ${from}H${trunk - bend}q${bend} 0 ${bend} ${bend}V${to - bend}q0 ${bend} ${bend} ${bend}H${end}`;
    const { colouring } = this.#view;
    const looks = [traced && 'traced', item.link === undefined && 'unlinked'].filter(Boolean).join(' ');
    const value = colouring.flowsTo(item) ? colouring.value(item) : undefined;
    const stroke = value === undefined ? 'var(--none)' : colouring.palette.colour(value);
    return styled(vector('path', { d, class: looks }), { stroke });
  }

  #click({ target, detail }: MouseEvent): void {
    if (!(target instanceof Element)) return;
    const view = this.#view;
    const item = this.#drawn.get(target.closest('.card')?.id ?? '');
    if (!item) return;
    const folds = target.closest('.fold, .hidden-below') || (item.thing ? detail === 2 : detail < 2);
    view.select(item);
    if (folds) view.setOpen(item, !view.isOpen(item));
  }

  #press(event: KeyboardEvent): void {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const view = this.#view;
    const { layout } = view;
    const spot = this.#spotOf(view.selected);
    const go = (to: Spot | undefined): void => to && view.select(to.item);
    const page = Math.floor(this.root.clientHeight / size.row);
    const isOpen = ({ item }: Spot): boolean => item.children.length > 0 && view.isOpen(item);
    const toggle = ({ item }: Spot): void => view.setOpen(item, !view.isOpen(item));
    const actions = new Map<string, (from: Spot) => void>([
      ['ArrowDown', (from) => go(spotBeside(layout, from, 1))],
      ['ArrowUp', (from) => go(spotBeside(layout, from, -1))],
      ['ArrowLeft', (from) => (from.parent ? go(from.parent) : view.setOpen(from.item, false))],
      [
        'ArrowRight',
        (from) => (isOpen(from) ? go(spotNear(layout, from.row, from.column + 1)) : view.setOpen(from.item, true)),
      ],
      ['PageDown', ({ row, column }) => go(spotNear(layout, row + page, column))],
      ['PageUp', ({ row, column }) => go(spotNear(layout, row - page, column))],
      ['Home', () => go(layout.spots[0])],
      ['End', () => go(layout.spots.at(-1))],
      ['Enter', toggle],
      [' ', toggle],
      ['*', ({ item }) => view.setOpen(item, true, true)],
    ]);
    const action = actions.get(event.key);
    if (!action) return;
    event.preventDefault();
    if (spot) action(spot);
    else go(event.key === 'End' ? layout.spots.at(-1) : layout.spots[0]);
  }
}
