import { expect, test } from 'vitest';
import { expectFresh } from './testing/arbitrary.ts';
import { Bench } from './testing/bench.ts';
import { namespace, object, policy, serving } from './testing/objects.ts';

const through = ['namespace-tree', 'namespace', 'owner'];
const wide = policy('team', { from: [{ kind: 'Namespace' }], through, rules: [{ inherit: { labels: ['team'] } }] });
const division = (tier) =>
  policy('tier', { from: [{ kind: 'Namespace', name: 'retail' }], through, rules: [{ set: { labels: { tier } } }] });
const tenant = (spec) =>
  policy('shop/own', {
    from: [{ kind: 'ConfigMap' }],
    through: ['owner'],
    rules: [{ set: { labels: { a: 'b' } } }],
    ...spec,
  });

function start(...policies) {
  const namespaces = [
    namespace('retail', { team: 'a' }),
    namespace('shop', {}, 'retail'),
    namespace('hr', { team: 'b' }),
  ];
  return new Bench().configure(policies).add(namespaces, object('ConfigMap/shop/x'), object('ConfigMap/hr/x'));
}

/** The namespaces in which something is planned again. The result must be that of a new engine. */
function replanned(bench, change) {
  const before = new Map(bench.plans);
  change();
  const refs = [...bench.plans].filter(([ref, plan]) => before.get(ref) !== plan).map(([ref]) => ref);
  expectFresh(bench);
  return [...new Set(refs.map((ref) => ref.split('/')[1]))].sort();
}

test('adding, editing or deleting a policy plans only what it reaches', () => {
  const bench = start(wide);
  expect(replanned(bench, () => bench.configure([wide]))).toEqual([]);
  expect(replanned(bench, () => bench.configure([wide, division('gold')]))).toEqual(['retail', 'shop']);
  expect(replanned(bench, () => bench.configure([wide, division('tin')]))).toEqual(['retail', 'shop']);
  expect(bench.labels('ConfigMap/shop/x')).toEqual({ team: 'a', tier: 'tin' });
  expect(replanned(bench, () => bench.deletePolicy('tier'))).toEqual(['retail', 'shop']);
  expect(bench.labels('ConfigMap/shop/x')).toEqual({ team: 'a' });
});

test.each([
  ['its fields', { from: [{ kind: 'ConfigMap', fields: { 'metadata.name': 'y*' } }] }],
  ['a link that it has followed before', { through: ['flux'] }],
  ['an identity', { rules: [{ identify: { prefix: 'shop.example.com' } }] }],
  ['a kind that is not served', { from: [{ kind: 'Typo' }] }],
  ['its mode', { mode: 'DryRun' }],
])("a tenant's edit of %s, and back, plans only its namespace", (_, edit) => {
  const bench = start(wide, tenant({ through: ['flux'] })).setVisibility(serving('Namespace', 'ConfigMap'));
  bench.configure([wide, tenant()]);
  expect(replanned(bench, () => bench.configure([wide, tenant(edit)]))).toEqual(['shop']);
  expect(replanned(bench, () => bench.configure([wide, tenant()]))).toEqual(['shop']);
});

test('a stale API group, or a member that changes state, plans nothing in the hub', () => {
  const bench = start(wide);
  for (const unlistable of [[{ cluster: 'local', group: 'metrics.k8s.io' }], [{ cluster: 'east' }], []])
    expect(replanned(bench, () => bench.setVisibility({ unlistable }))).toEqual([]);
});

test("an object that is too large for a tenant's globs keeps its values and is reported, while others go on", () => {
  const globs = Array.from({ length: 32 }, (_, index) => `*a*${index}`);
  const heavy = Array.from({ length: 63 }, () => ({ inherit: { labels: globs } }));
  const labels = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`key-${index}`, 'x']));
  const bench = start(wide, tenant()).add(object('ConfigMap/shop/large', labels));
  bench.configure([wide, tenant({ rules: [...heavy, { set: { labels: { a: 'c' } } }] })]);
  expect(['x', 'large'].map((name) => bench.labels(`ConfigMap/shop/${name}`).a)).toEqual(['c', 'b']);
  expect(bench.problems('ConfigMap/shop/large')).toEqual(['TooCostly']);
  expect(bench.label('Namespace/retail', { team: 'z' }).labels('ConfigMap/shop/large').team).toBe('z');
  bench.configure([wide, tenant({ rules: [{ set: { labels: { a: 'c' } } }] })]);
  expect([bench.labels('ConfigMap/shop/large').a, bench.problems('ConfigMap/shop/large')]).toEqual(['c', []]);
});

test("while a tenant's policy waits for a list, what a cluster policy hands on from its values stays", () => {
  const onward = policy('on', {
    from: [{ kind: 'ConfigMap' }],
    through: ['owner'],
    rules: [{ inherit: { labels: ['a'] } }],
  });
  const bench = start(onward, tenant({ through: undefined })).add(
    object('Secret/shop/s', {}, { owners: ['ConfigMap/shop/x'] }),
  );
  const unmatched = tenant({ through: undefined, from: [{ kind: 'ConfigMap', name: 'other' }] });
  bench.setVisibility({ awaiting: ['shop'] }).configure([onward, unmatched]);
  expect(bench.labels('Secret/shop/s')).toEqual({ a: 'b' });
  expect(bench.setVisibility({}).labels('Secret/shop/s')).toEqual({});
});
