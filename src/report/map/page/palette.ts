// Gives each value of a key a colour and a short name. Both stay the same at every stage.
import type { MapData } from '../data.ts';
import { keyId } from './thing.ts';

/** These are spread evenly in OKLab, and stand out on both themes. Those nearest the amber of "missing" come last. */
const colours = `
  #4a7fe0 #1fa372 #b062c9 #2bb8d6 #8fb339 #e87fb0 #6250c4 #14788a #0aeab2 #0a720a
  #922a7a #b29afa #8a820a #9a627a #faaaf2 #bada52 #52e2fa #62527a #92ba9a #d25282
  #0a5aaa #229aaa #62a2fa #0aca82 #5a724a #6a72a2 #8ac2fa #8a4252 #aadaaa #8a52a2
  #4a9212 #b27aa2 #8a82f2 #c2a2ca #ba7a62 #d2a292 #faba9a #a29a62 #7a521a #926a42`
  .trim()
  .split(/\s+/);

/** A value longer than this loses the start that it shares with others. */
const longestWhole = 20;

export class Palette {
  readonly #ranks: ReadonlyMap<string, number>;
  readonly #short: ReadonlyMap<string, string>;

  /** `id` is that of the key. */
  constructor(data: MapData, id: string) {
    const uses = new Map<string, number>();
    for (const graph of [data, data.ifEnforced ?? []].flat()) {
      const key = graph.keys.findIndex((_, index) => keyId(graph, index) === id);
      for (const index of graph.objects.flatMap(({ notes }) => notes)) {
        const note = graph.notes[index];
        if (note?.key !== key) continue;
        for (const each of [note.present, note.after, note.value]) {
          const value = graph.values[each ?? -1];
          if (value?.trim()) uses.set(value, (uses.get(value) ?? 0) + 1);
        }
      }
    }
    const ranked = [...uses].sort(([a, x], [b, y]) => y - x || (a < b ? -1 : 1)).map(([value]) => value);
    this.#ranks = new Map(ranked.map((value, rank) => [value, rank]));
    this.#short = shortNames(ranked);
  }

  /** No two values share a colour. The rarest are grey if there are more values than colours. */
  colour(value: string): string {
    return colours[this.#ranks.get(value) ?? -1] ?? 'var(--faint)';
  }

  /** As in `…fraud` for `customer-platform-engineering-fraud`, if other values start like that too. */
  short(value: string): string {
    return this.#short.get(value) ?? value;
  }
}

/** The starts of a value that end in a separator, longest first. */
function startsOf(value: string): string[] {
  return [...value.slice(0, 100).matchAll(/[-_./ ](?=.)/g)].map(({ index }) => value.slice(0, index + 1)).reverse();
}

function shortNames(values: readonly string[]): Map<string, string> {
  const sharing = new Map<string, number>();
  for (const start of values.flatMap(startsOf)) sharing.set(start, (sharing.get(start) ?? 0) + 1);
  const owners = new Map<string, string[]>();
  for (const value of values.filter(({ length }) => length > longestWhole)) {
    const shared = startsOf(value).filter((start) => start.length > 4 && (sharing.get(start) ?? 0) > 1);
    // Of equally common starts the longest goes, so that `…payments-eu` and `…payments-us` keep their word.
    const [start] = shared.sort((a, b) => (sharing.get(b) ?? 0) - (sharing.get(a) ?? 0));
    const short = start ? `…${value.slice(start.length)}` : value;
    owners.set(short, [...(owners.get(short) ?? []), value]);
  }
  return new Map([...owners].flatMap(([short, [value, other]]) => (value && !other ? [[value, short]] : [])));
}
