import { expect, test } from 'vitest';
import { Bench } from '../../engine/testing/bench.ts';
import { policy, serving } from '../../engine/testing/objects.ts';
import { unservedNote } from './kind-problems.ts';

test.each([
  [[], ''],
  [['Other'], ''],
  [['A'], ' No cluster serves A.'],
  [['A', 'B', 'C', 'D'], ' No cluster serves A, B, C and more.'],
])("with %j not served, a Ready policy's message gains %j", (unserved, note) => {
  const from = ['A', 'B', 'C', 'D'].map((kind) => ({ kind }));
  const { engine } = new Bench()
    .configure([policy('p', { from, rules: [{ set: { labels: { team: 'a' } } }] })])
    .setVisibility(serving(...['A', 'B', 'C', 'D', 'Other'].filter((kind) => !unserved.includes(kind))));
  expect(unservedNote(engine.config.policy('p'), engine)).toBe(note);
});
