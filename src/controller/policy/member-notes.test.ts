import { expect, test } from 'vitest';
import { appliedMessage } from './member-notes.ts';

const to = (...clusters) => ({
  from: [{ kind: 'Namespace' }],
  rules: [{ inherit: { labels: ['team'] }, to: clusters.map((cluster) => ({ cluster })) }],
});
const east = { name: 'east', state: 'Ready' } as const;
const west = { name: 'west', state: 'Invalid' } as const;

test('the hub, a glob, a Ready member and one that is not involved get no mention', () => {
  expect(appliedMessage(to('local', 'edge-*', 'east'), [east], ['east', 'west'])).toBe('The policy is applied.');
});

test('a member that is not Ready is named, and so is a cluster that is no member', () => {
  expect(appliedMessage(to('eats', 'eats', 'west'), [east, west], ['east', 'west'])).toBe(
    'The policy is applied, except in west (Invalid), eats (not a member).',
  );
});

test('three are named, and the rest counted', () => {
  expect(appliedMessage(to('a', 'b', 'c', 'd', 'e'), [], [])).toMatch(/c \(not a member\) and 2 more\.$/);
});
