import type { MapData, MapGraph } from '../data.ts';
import { Colouring } from './colouring.ts';
import type { Facet } from './facets.ts';
import { below, type Forest, growForest, type Item, lineOf } from './forest.ts';
import { type Layout, layOut } from './layout.ts';
import { compileSearch } from './search.ts';
import { firstStage, graphAt, type Stage } from './stage.ts';
import { keyId, thingsOf } from './thing.ts';

export type Tab = MapData['opensOn'];
/** What has changed in the view. Each kind of change implies the ones listed after it. */
export type Change = 'colouring' | 'matches' | 'layout' | 'selection';

/** The map starts with as many levels unfolded as fit in this many rows. */
const rowsAtFirst = 48;
/** With more matches than this, only the levels that fit are unfolded. */
const mostUnfoldedMatches = 300;

/** All that the page shows, and the only place where that changes. */
export class View {
  readonly data: MapData;
  forest: Forest;
  colouring: Colouring;
  layout: Layout;
  tab: Tab;
  selected: Item | undefined;
  query = '';
  filter: Facet | undefined;
  /** In the order in which they are drawn. Undefined unless there is a search or a filter. */
  matches: ReadonlySet<Item> | undefined;
  /** The matches, and all that they hang below. */
  #kept: ReadonlySet<Item> | undefined;
  /** The items that the user has unfolded. A search has its own set, so clearing it restores these. */
  #browsed = new Set<Item>();
  #open = this.#browsed;
  readonly #listeners: ((change: Change) => void)[] = [];

  constructor(data: MapData) {
    const stage = firstStage(data);
    const graph = graphAt(data, stage);
    this.data = data;
    this.tab = data.opensOn;
    this.forest = growForest(thingsOf(graph));
    this.colouring = new Colouring(data, stage, this.forest, graph.colouring[0] ?? -1);
    this.#unfoldWhatFits();
    this.layout = this.#layOut();
  }

  get graph(): MapGraph {
    return this.colouring.graph;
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

  itemWith(id: string | undefined): Item | undefined {
    return id === undefined ? undefined : this.forest.ofThings.find(({ thing }) => thing?.id === id);
  }

  /** `id` is a key's. If the map at that stage has no such key, its first is taken. */
  colourBy(id: string | undefined, stage: Stage = this.colouring.stage): void {
    const graph = graphAt(this.data, stage);
    const key = graph.colouring.find((index) => keyId(graph, index) === id) ?? graph.colouring[0] ?? -1;
    if (key === this.colouring.key && stage === this.colouring.stage) return;
    if (graph !== this.graph) this.#regrow(graph);
    this.colouring = new Colouring(this.data, stage, this.forest, key);
    if (this.filter && !this.colouring.canFilterBy(this.filter)) this.filter = undefined;
    this.#match('colouring');
  }

  /** Sets the search and the filter. Their matches are shown in the graph. */
  narrow(query: string, filter: Facet | undefined): void {
    this.query = query;
    this.filter = filter;
    if (query || filter) this.tab = 'graph';
    this.#match('matches');
  }

  /** How many objects the search would find with no filter. */
  foundWithoutFilter(): number {
    return this.#find(undefined)?.size ?? 0;
  }

  turnTo(tab: Tab): void {
    this.tab = tab;
    this.#tell('selection');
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
    const matches = this.#find(this.filter);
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

  #find(filter: Facet | undefined): Set<Item> | undefined {
    const { graph, colouring, forest } = this;
    const things = forest.ofThings.flatMap(({ thing }) => thing ?? []);
    const test = compileSearch(this.query, { graph, stage: colouring.stage, things });
    if (!test && !filter) return undefined;
    const isMatch = (item: Item): boolean =>
      item.thing !== undefined && (!filter || colouring.has(item, filter)) && (test?.(item.thing) ?? true);
    return new Set(forest.items.filter(isMatch));
  }

  /** Takes another graph. The objects that it shares with the last one stay unfolded and selected. */
  #regrow(graph: MapGraph): void {
    const unfolded = new Set([...this.#browsed].map(({ thing }) => thing?.id));
    this.forest = growForest(thingsOf(graph));
    this.#browsed = new Set(this.forest.ofThings.filter(({ thing }) => unfolded.has(thing?.id)));
    this.selected = this.itemWith(this.selected?.thing?.id);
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
