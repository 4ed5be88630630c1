import type { Facet, Family } from './facets.ts';

/** Counts the facets of some objects. */
export class Tally {
  /** All the objects that are drawn. */
  drawn = 0;
  /** Those that count towards coverage. */
  counted = 0;
  readonly #numbers = new Map<Facet, number>();

  add(facets: Iterable<Facet>, counted: boolean): void {
    this.drawn++;
    this.counted += Number(counted);
    for (const facet of facets) this.#numbers.set(facet, this.of(facet) + 1);
  }

  of(facet: Facet): number {
    return this.#numbers.get(facet) ?? 0;
  }

  /** The objects that have the key. */
  get covered(): number {
    return this.counted - this.of('missing');
  }

  /** The details of one family, commonest first. */
  all(family: Family): [detail: string, objects: number][] {
    return [...this.#numbers]
      .filter(([facet]) => facet.startsWith(`${family}:`))
      .sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1))
      .map(([facet, objects]) => [facet.slice(family.length + 1), objects]);
  }
}
