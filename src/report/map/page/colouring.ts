import type { MapData, MapGraph, Note } from '../data.ts';
import { type Facet, facetsOf, isGeneral, type Lens, noteOn, valueOn } from './facets.ts';
import { below, type Forest, type Item } from './forest.ts';
import { Palette } from './palette.ts';
import { graphAt, type Stage, valueAt } from './stage.ts';
import { Tally } from './tally.ts';
import { keyId } from './thing.ts';

/** How the map looks by one key, at one stage. */
export class Colouring implements Lens {
  readonly graph: MapGraph;
  readonly key: number;
  readonly stage: Stage;
  readonly palette: Palette;
  readonly total: Tally;
  readonly #facets = new Map<Item, ReadonlySet<Facet>>();
  readonly #tallies = new Map<Item, Tally>();

  constructor(data: MapData, stage: Stage, { top, ofThings }: Forest, key: number) {
    this.graph = graphAt(data, stage);
    this.key = key;
    this.stage = stage;
    this.palette = new Palette(data, keyId(this.graph, key));
    for (const item of ofThings) if (item.thing) this.#facets.set(item, facetsOf(item.thing, this));
    this.total = this.tallyBelow(top);
  }

  /** The key's name. It is empty if the map has no key. */
  get name(): string {
    return this.graph.keys[this.key]?.key ?? '';
  }

  note({ thing }: Item): Note | undefined {
    return thing && noteOn(thing, this);
  }

  /** Objects folded by kind have the value that they all share, if there is one. */
  value(item: Item): string | undefined {
    if (item.thing) return valueOn(item.thing, this);
    const tally = this.tallyBelow(item);
    const [value, objects] = tally.all('value')[0] ?? [];
    return objects === tally.counted ? value : undefined;
  }

  /** Whether the object has its value from the object above it. */
  flowsTo(item: Item): boolean {
    if (!item.thing) return this.value(item) !== undefined && item.children.every((child) => this.flowsTo(child));
    const note = this.note(item);
    return note?.state === 'handed-down' && !note.derived && valueAt(note, this.stage) === note.value;
  }

  canFilterBy(facet: string): facet is Facet {
    return isGeneral(facet) || this.total.of(facet as Facet) > 0;
  }

  has(item: Item, facet: Facet): boolean {
    return this.#facets.get(item)?.has(facet) ?? false;
  }

  /** It leaves out the item itself. */
  tallyBelow(item: Item): Tally {
    const known = this.#tallies.get(item);
    if (known) return known;
    const tally = new Tally();
    for (const each of below(item)) if (each.thing) tally.add(this.#facets.get(each) ?? [], each.thing.counted);
    this.#tallies.set(item, tally);
    return tally;
  }
}
