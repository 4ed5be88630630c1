export const rounds = 3;

export function percentile(values: readonly number[], fraction: number): number {
  return (
    values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * fraction))] ?? Number.NaN
  );
}

export function median(values: readonly number[]): number {
  return percentile(values, 0.5);
}

export async function seconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Runs each contestant in turn, round after round, and returns each one's median. */
export async function interleaved(contestants: readonly ((round: number) => Promise<number>)[]): Promise<number[]> {
  const results = contestants.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, contestant] of contestants.entries()) results[index]?.push(await contestant(round));
  }
  return results.map(median);
}

export function count(value: number): string {
  return value.toLocaleString('en');
}

export type Row = (...cells: string[]) => void;

/** Prints a Markdown table's head, and returns what prints a row. */
export function table(...head: string[]): Row {
  const row = (...cells: string[]): void => console.log(`| ${cells.join(' | ')} |`);
  console.log();
  row(...head);
  console.log(`|---|${'--:|'.repeat(head.length - 1)}`);
  return row;
}
