import type { MapData } from '../data.ts';
import { Colouring, type Finding, type Shade } from './colouring.ts';
import { below, type Forest, growForest, type Item, lineOf } from './forest.ts';
import { type Layout, layOut } from './layout.ts';
import { fullName, type Thing, thingsOf } from './thing.ts';

export type Filter = { readonly shade: Shade } | { readonly finding: Finding };
/** What has changed in the view. Each kind of change implies the ones listed after it. */
export type Change = 'colouring' | 'matches' | 'layout' | 'selection';

/** The map starts with as many levels unfolded as fit in this many rows. */
const rowsAtFirst = 48;
/** With more matches than this, only the levels that fit are unfolded. */
const mostUnfoldedMatches = 300;

/** All that the page shows, and the only place where that changes. */
export class View {
  readonly data: MapData;
  readonly forest: Forest;
  colouring: Colouring;
  layout: Layout;
  selected: Item | undefined;
  filter: Filter | undefined;
  /** In the order in which they are drawn. Undefined unless there is a search or a filter. */
  matches: ReadonlySet<Item> | undefined;
  #words: readonly string[] = [];
  /** The matches, and all that they hang below. */
  #kept: ReadonlySet<Item> | undefined;
  /** The items that the user has unfolded. A search has its own set, so clearing it restores these. */
  readonly #browsed = new Set<Item>();
  #open = this.#browsed;
  readonly #texts = new Map<Item, string>();
  readonly #listeners: ((change: Change) => void)[] = [];

  constructor(data: MapData) {
    this.data = data;
    this.forest = growForest(thingsOf(data));
    this.colouring = new Colouring(this.forest, data.colouring[0] ?? -1);
    this.#unfoldWhatFits();
    this.layout = this.#layOut();
  }

  listen(listener: (change: Change) => void): void {
    this.#listeners.push(listener);
  }

  isOpen(item: Item): boolean {
    return this.#open.has(item);
  }

  /** The children to show. A search shows only those that lead to a match, or all of them below the last match. */
  childrenOf(item: Item): readonly Item[] {
    const kept = this.#kept;
    if (!kept) return item.children;
    const leading = item.children.filter((child) => kept.has(child));
    return leading.length > 0 || item === this.forest.top ? leading : item.children;
  }

  colourBy(key: number): void {
    this.colouring = new Colouring(this.forest, key);
    if (this.filter && 'shade' in this.filter) this.filter = undefined;
    this.#match('colouring');
  }

  search(text: string): void {
    this.#words = text.toLowerCase().split(/\s+/).filter(Boolean);
    this.#match('matches');
  }

  filterBy(filter: Filter | undefined): void {
    this.filter = filter;
    this.#match('matches');
  }

  /** Folds or unfolds an item, and with `deep`, everything below it too. */
  setOpen(item: Item, open: boolean, deep = false): void {
    for (const each of deep ? [item, ...below(item)] : [item]) this.#open[open ? 'add' : 'delete'](each);
    this.layout = this.#layOut();
    if (this.selected) this.selected = lineOf(this.selected).find((each) => this.layout.indexOf.has(each));
    this.#tell('layout');
  }

  /** Shows the item, even if it is folded away or does not match. */
  select(item: Item | undefined): void {
    this.selected = item;
    const hidden = item && !this.layout.indexOf.has(item);
    if (hidden) {
      this.#reveal(item);
      this.layout = this.#layOut();
    }
    this.#tell(hidden ? 'layout' : 'selection');
  }

  selectMatch(step: 1 | -1): void {
    const matches = [...(this.matches ?? [])];
    const present = this.selected ? matches.indexOf(this.selected) : -1;
    if (matches.length > 0)
      this.select(matches.at((present < 0 ? Math.min(step, 0) : present + step) % matches.length));
  }

  #reveal(item: Item): void {
    const line = lineOf(item);
    if (this.#kept) this.#kept = new Set([...this.#kept, ...line]);
    for (const above of line.slice(1)) this.#open.add(above);
  }

  #match(change: Change): void {
    const narrowed = this.#words.length > 0 || this.filter !== undefined;
    const matches = narrowed ? new Set(this.forest.items.filter((item) => this.#matches(item))) : undefined;
    this.matches = matches;
    this.#kept = undefined;
    this.#open = this.#browsed;
    if (matches) {
      const above = new Set<Item>();
      for (const { parent } of matches) for (let up = parent; up && !above.has(up); up = up.parent) above.add(up);
      this.#kept = new Set([...matches, ...above]);
      this.#open = matches.size <= mostUnfoldedMatches ? above : new Set();
      if (matches.size > mostUnfoldedMatches) this.#unfoldWhatFits();
      if (this.selected && !this.#kept.has(this.selected)) this.selected = undefined;
    }
    if (this.selected) this.#reveal(this.selected);
    this.layout = this.#layOut();
    this.#tell(change);
  }

  #matches(item: Item): boolean {
    const { filter, colouring } = this;
    if (!item.thing) return false;
    if (filter && !('shade' in filter ? colouring.shade(item) === filter.shade : colouring.has(item, filter.finding)))
      return false;
    if (this.#words.length === 0) return true;
    const text = this.#texts.get(item) ?? this.#textOf(item.thing);
    this.#texts.set(item, text);
    return this.#words.every((word) => text.includes(word));
  }

  #textOf(thing: Thing): string {
    const { keys, values } = this.data;
    const pairs = thing.notes.flatMap(({ key, value }) =>
      value === undefined ? [] : `${keys[key]?.key}=${values[value]}`,
    );
    return [`${thing.kind}/${thing.name}`, fullName(thing), ...pairs].join(' ').toLowerCase();
  }

  #unfoldWhatFits(): void {
    let level = this.childrenOf(this.forest.top);
    let rows = level.length;
    while (level.length > 0) {
      const parents = level.filter((item) => item.children.length > 0 && (item.thing || this.#kept));
      level = parents.flatMap((item) => this.childrenOf(item));
      rows += level.length - parents.length;
      if (rows > rowsAtFirst) return;
      for (const item of parents) this.#open.add(item);
    }
  }

  #layOut(): Layout {
    const { top } = this.forest;
    return layOut(top, (item) => (item === top || this.#open.has(item) ? this.childrenOf(item) : []));
  }

  #tell(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}
