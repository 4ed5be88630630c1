/** How many letters must be added, dropped, changed or swapped with a neighbour to turn one word into the other. */
function edits(from: string, to: string): number {
  let twoAbove: number[] = [];
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let i = 0; i < from.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < to.length; j++) {
      const swapped = from[i] === to[j - 1] && from[i - 1] === to[j] ? (twoAbove[j - 1] ?? Infinity) + 1 : Infinity;
      row.push(
        Math.min((row[j] ?? 0) + 1, (above[j + 1] ?? 0) + 1, (above[j] ?? 0) + Number(from[i] !== to[j]), swapped),
      );
    }
    [twoAbove, above] = [above, row];
  }
  return above[to.length] ?? 0;
}

/** The candidate that was most likely meant: one that is a few slips away, or else one that the text abbreviates. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const word = typed.toLowerCase();
  let least = word.length < 5 ? 2 : 3;
  let best: string | undefined;
  let longer: string | undefined;
  for (const candidate of candidates) {
    if (candidate === typed) continue;
    const other = candidate.toLowerCase();
    const distance = Math.abs(other.length - word.length) < least ? edits(word, other) : least;
    if (distance < least) [best, least] = [candidate, distance];
    if (other.startsWith(`${word}-`) || other.endsWith(`/${word}`)) longer ??= candidate;
  }
  return best ?? longer;
}

/** The end of an error message; empty if nothing is near. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const near = nearest(typed, candidates);
  return near === undefined ? '' : `; did you mean "${near}"?`;
}
