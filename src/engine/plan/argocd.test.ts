import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const ref = 'Secret/shop/a';
const instance = 'argocd.argoproj.io/instance';
const sync = 'argocd.argoproj.io/sync-options';
const compare = 'argocd.argoproj.io/compare-options';
const tracked = () => treePolicy('p', [{ inherit: { labels: [instance, 'team'] } }]);
const start = (annotations, options = {}) =>
  Object.assign(new Bench(), { options })
    .add(namespace('shop', { [instance]: 'app', team: 'a' }), object(ref, {}, { annotations }))
    .configure([tracked()]);

test.each([
  [{}, 'Prune=false,Delete=false'],
  [{ [sync]: 'Replace=true' }, 'Replace=true,Prune=false,Delete=false'],
  [{ [sync]: 'Prune=true, Delete=false' }, 'Delete=false,Prune=false'],
  [{ [sync]: 'Delete=false, Prune=false' }, 'Delete=false, Prune=false'],
])('a tracking key comes and goes in one patch with its protections, merged into %j', (own, merged) => {
  const bench = start(own);
  expect(bench.annotations(ref)).toEqual({ [sync]: merged, [compare]: 'IgnoreExtraneous' });
  bench.label('Namespace/shop', { [instance]: null });
  expect([bench.labels(ref), bench.annotations(ref), bench.writes.length]).toEqual([{ team: 'a' }, own, 2]);
});

test('protections that are removed come back, and are held with their key', () => {
  const bench = start({}).annotate(ref, { [sync]: null, [compare]: null });
  expect(Object.keys(bench.remove('Namespace/shop').annotations(ref))).toEqual([sync, compare]);
});

test.each([
  [
    'are contested',
    {},
    { defer: ({ key }) => (key === `@${sync}` ? { reason: 'Contested', detail: 'operator' } : undefined) },
  ],
  ['do not fit', { filler: 'x'.repeat(256 * 1024 - 300) }, {}],
])('it is not written when they %s', (_, own, options) => {
  const bench = start(own, options);
  expect([bench.labels(ref), bench.annotations(ref)]).toEqual([{ team: 'a' }, own]);
  expect(bench.problems(ref)).not.toEqual([]);
});

test('it is taken back when a protection cannot be kept, and returns with it', () => {
  const bench = start({});
  bench.options = {
    defer: ({ key }) => (key === `@${sync}` ? { reason: 'Contested', detail: 'operator' } : undefined),
  };
  bench.annotate(ref, { [sync]: null });
  expect([bench.labels(ref), bench.annotations(ref)]).toEqual([{ team: 'a' }, {}]);
  expect(bench.problems(ref)).toEqual([`Contested @${sync}`]);
  bench.options = {};
  expect([bench.restart().labels(ref)[instance], Object.keys(bench.annotations(ref))]).toEqual([
    'app',
    [sync, compare],
  ]);
});
