// Random policies, and the checks that every history must pass.
import fc from 'fast-check';
import { expect } from 'vitest';
import { describeProblem } from '../plan/problems.ts';
import { valueIn } from '../values/placeholder.ts';
import { winnerOf } from '../values/ranking.ts';
import type { Bench } from './bench.ts';

/** `HEIRLOOM_PROPERTY_RUNS=100` runs a hundred times as many cases, from the seed in `HEIRLOOM_PROPERTY_SEED`. */
export function runs(count: number): fc.Parameters<unknown> {
  const { HEIRLOOM_PROPERTY_RUNS = '1', HEIRLOOM_PROPERTY_SEED = '1' } = process.env;
  return { numRuns: count * Number(HEIRLOOM_PROPERTY_RUNS), seed: Number(HEIRLOOM_PROPERTY_SEED) };
}

export const key = fc.constantFrom('a', 'a', 'b');
export const field = fc.constantFrom('labels', 'labels', 'annotations');
export const onConflict = fc.constantFrom('Keep', 'KeepSources', 'Overwrite', 'Exclusive');

/** True once in `times`. */
export function rarely(times: number): fc.Arbitrary<boolean> {
  return fc.constantFrom(...Array<boolean>(times - 1).fill(false), true);
}

export function sometimes<T>(value: fc.Arbitrary<T>, times = 4): fc.Arbitrary<T | undefined> {
  return fc.oneof({ arbitrary: fc.constant(undefined), weight: times - 1 }, { arbitrary: value, weight: 1 });
}

export function record<T>(fields: { [K in keyof T]: fc.Arbitrary<T[K]> }): fc.Arbitrary<T> {
  return fc.record(fields, { noNullPrototype: true });
}

export const inherit = fc.constantFrom(
  { labels: ['a'] },
  { labels: ['*'] },
  { annotations: ['*'] },
  { labels: ['*'], annotations: ['*'] },
  { labels: ['*'], annotations: ['a'], exceptKeys: ['b'] },
  { labels: ['a', 'b'], rename: { a: 'b' } },
  { labels: ['a', 'b'], rename: { a: 'b', b: 'a' } },
  { labels: ['a'], into: 'Annotations' },
  { labels: ['a'], annotations: ['a'], into: 'Labels' },
);

function lastPlans({ plans }: Bench): object {
  return Object.fromEntries(
    [...plans].map(([ref, { decision, problems, waiting, places }]) => {
      const winners = places.flatMap(({ rankings, template = '' }) =>
        [...rankings].flatMap(([metadataKey, ranking]) => {
          const winner = winnerOf(ranking);
          const value = valueIn(winner?.maybe);
          if (!winner || winner.kind === 'own') return [];
          return `${template} ${metadataKey}=${value?.value} ${winner.kind} ${value?.source?.object.id}`;
        }),
      );
      const reached = decision.matches.filter((match) => match.reached).map(({ policy }) => policy.id);
      const said = problems.map((problem) => JSON.stringify(describeProblem(decision.node.object, problem)));
      return [ref, { winners: winners.sort(), reached, problems: said.sort(), waiting }];
    }),
  );
}

/** The last plan made for each object is the one that a new engine makes, and that engine writes nothing. */
export function expectFresh(bench: Bench): void {
  const fresh = bench.twin();
  expect(fresh.writes.map(({ ref, edits }) => ({ ref, edits }))).toEqual([]);
  const [expected, actual] = [lastPlans(fresh), lastPlans(bench)];
  // An engine that has once seen an owner of some kind goes on watching that kind.
  expect(actual).toMatchObject(expected);
}
