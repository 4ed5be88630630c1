import type { Note } from '../data.ts';
import type { Forest, Item } from './forest.ts';

/** What an object is coloured by: the index of its value, or the reason why it has none. */
export type Shade = number | 'gap' | 'unreached' | 'absent';
export type Finding = 'gap' | 'conflict' | 'pending';

/** Counts over an item and all below it. */
export interface Tally extends Record<Finding, number> {
  objects: number;
  readonly shades: Map<Shade, number>;
}

/** These hues are easy to tell apart, and avoid the red and amber of conflicts and gaps. */
const firstHues = [258, 160, 315, 205, 125, 288, 350, 182];
const goldenAngle = 137.5;

/** How the map looks by one key. */
export class Colouring {
  readonly key: number;
  readonly total: Tally;
  /** The indexes of the values, commonest first. */
  readonly values: readonly number[];
  readonly #tallies = new Map<Item, Tally>();
  readonly #ranks: ReadonlyMap<number, number>;

  constructor({ top, items }: Forest, key: number) {
    this.key = key;
    for (const item of items.toReversed()) {
      const tally = this.tally(item);
      if (item.thing) {
        const shade = this.shade(item);
        tally.objects++;
        tally.shades.set(shade, (tally.shades.get(shade) ?? 0) + 1);
        for (const finding of findings) tally[finding] += Number(this.has(item, finding));
      }
      if (item.parent) add(this.tally(item.parent), tally);
    }
    this.total = this.tally(top);
    this.values = sortedShades(this.total).flatMap(([shade]) => (typeof shade === 'number' ? shade : []));
    this.#ranks = new Map(this.values.map((value, rank) => [value, rank]));
  }

  note({ thing }: Item): Note | undefined {
    return thing?.notes.find(({ key, template }) => key === this.key && template === undefined);
  }

  /** Objects folded by kind have the shade that they all share, if there is one. */
  shade(item: Item): Shade {
    if (!item.thing) {
      const [first = 'absent', second] = this.tally(item).shades.keys();
      return second === undefined ? first : 'absent';
    }
    const note = this.note(item);
    return note?.value ?? (note?.state === 'gap' || note?.state === 'unreached' ? note.state : 'absent');
  }

  has(item: Item, finding: Finding): boolean {
    if (!item.thing) return false;
    if (finding === 'gap') return this.note(item)?.state === 'gap';
    const notes = item.thing.notes.filter(({ key }) => key === this.key);
    if (finding === 'pending') return notes.some(({ pending }) => pending);
    return item.thing.standing.problems.length > 0 || notes.some(({ problems }) => problems.length > 0);
  }

  tally(item: Item): Tally {
    const tally = this.#tallies.get(item) ?? { objects: 0, gap: 0, conflict: 0, pending: 0, shades: new Map() };
    this.#tallies.set(item, tally);
    return tally;
  }

  /** A CSS colour that follows the theme. */
  colour(shade: Shade): string {
    if (shade === 'gap') return 'var(--gap)';
    const rank = typeof shade === 'number' ? this.#ranks.get(shade) : undefined;
    if (rank === undefined) return 'var(--none)';
    const hue = firstHues[rank] ?? 105 + ((rank * goldenAngle) % 250);
    const shift = rank < firstHues.length ? 0 : ((rank % 3) - 1) * 0.08;
    return `oklch(calc(var(--lightness) + ${shift}) var(--chroma) ${hue})`;
  }
}

export const findings: readonly Finding[] = ['gap', 'conflict', 'pending'];

/** The commonest values first, then the objects that have none. */
export function sortedShades({ shades }: Tally): [Shade, number][] {
  const rank = (shade: Shade): number => (typeof shade === 'number' ? 0 : shade === 'gap' ? 1 : 2);
  return [...shades].sort(([a, x], [b, y]) => rank(a) - rank(b) || y - x || Number(a) - Number(b) || 0);
}

function add(sum: Tally, part: Tally): void {
  sum.objects += part.objects;
  for (const finding of findings) sum[finding] += part[finding];
  for (const [shade, number] of part.shades) sum.shades.set(shade, (sum.shades.get(shade) ?? 0) + number);
}
