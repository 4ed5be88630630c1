import { expect, test } from 'vitest';
import { groupOf, objectType } from '../model/type.ts';
import { Bench } from './testing/bench.ts';
import { apiVersionOf, namespace, object, policy } from './testing/objects.ts';

const set = { labels: { a: 'b' } };
const inherit = { labels: ['a'] };
const candidates = 'Namespace ConfigMap Secret Service Deployment ReplicaSet Pod Node Event App'.split(' ');
const typeOf = (kind, cluster = 'local') => objectType(cluster, groupOf(apiVersionOf(kind)), kind);
const scopeOf = (spec, rest) => new Bench().configure([policy('p', spec, rest)]).engine.scope;
const from = (kind) => [{ kind }];

// A kind with "+" is read in full; the others by their metadata only.
test.each([
  [{ from: from('Namespace'), through: ['namespace-tree'], rules: [{ inherit }] }, 'Namespace'],
  [{ from: from('ConfigMap'), rules: [{ set }] }, 'Namespace ConfigMap'],
  [{ from: from('Deployment'), rules: [{ set }] }, 'Namespace Deployment+ ReplicaSet'],
  [
    { from: from('Node'), through: ['node'], rules: [{ inherit }] },
    'Namespace Service+ Deployment+ ReplicaSet+ Pod+ Node',
  ],
  [
    { from: from('App'), through: ['owner'], rules: [{ inherit: { ...inherit, at: 'spec' }, to: from('Secret') }] },
    'Namespace Secret App+',
  ],
  [
    { from: from('Namespace'), through: ['namespace'], rules: [{ inherit }] },
    'Namespace ConfigMap Secret Service+ Deployment+ ReplicaSet+ Pod Node App',
  ],
  [{ from: [{ kind: 'Se*', fields: { 'data.a': '*' } }], rules: [{ set }] }, 'Namespace Secret Service+'],
])('%j needs %s', (spec, expected) => {
  const scope = scopeOf(spec);
  const wanted = candidates.map((kind) => typeOf(kind)).filter((type) => scope.wants(type));
  expect(wanted.map((type) => type.kind + (scope.reads(type).full ? '+' : '')).join(' ')).toBe(expected);
  expect(scope.wants(typeOf('Namespace', 'edge'))).toBe(false);
});

test('a deleted policy needs only the kinds that it has written', () => {
  const rest = { deleting: 'Withdraw', written: [{ group: '', kind: 'Secret' }] };
  const scope = scopeOf({ from: from('*'), rules: [{ set }] }, rest);
  expect(candidates.filter((kind) => scope.wants(typeOf(kind)))).toEqual(['Secret']);
});

test('a kind that a policy no longer names is cleaned', () => {
  const of = (kind) => [policy('p', { from: from(kind), rules: [{ set }] })];
  const bench = new Bench()
    .add(namespace('n'), object('Secret/n/a'))
    .configure(of('Secret'))
    .configure(of('ConfigMap'));
  expect([bench.labels('Secret/n/a'), bench.writes.length]).toEqual([{}, 2]);
});

test('values pass through an owner of a kind that no matcher names', () => {
  const bench = new Bench()
    .add(namespace('n'), object('App/n/a', set.labels), object('Between/n/b', {}, { owners: ['App/n/a'] }))
    .add(object('Secret/n/c', {}, { owners: ['Between/n/b'] }))
    .configure([policy('p', { from: from('App'), through: ['owner'], rules: [{ inherit, to: from('Secret') }] })]);
  expect(bench.labels('Secret/n/c')).toEqual(set.labels);
});

test("a Secret's data is never kept, whatever a glob covers", () => {
  const spec = { from: from('*'), through: ['owner'], rules: [{ inherit: { labels: ['*'], at: 'data' } }] };
  const secret = object('Secret/n/a', {}, { data: { labels: { password: 'hunter2' } } });
  expect(
    new Bench()
      .add(secret)
      .configure([policy('p', spec)])
      .node('Secret/n/a').object.body,
  ).toBeUndefined();
});

test('an event affects only what it can change', () => {
  const bench = new Bench()
    .add(namespace('n', set.labels), namespace('m', set.labels), object('Secret/n/a'), object('Secret/m/b'))
    .configure([policy('p', { from: from('Namespace'), through: ['namespace'], rules: [{ inherit }] })]);
  const affectedBy = (patch) => {
    bench.store.patch('Namespace/n', patch);
    bench.deliver('Namespace/n');
    return [...bench.engine.changed()].map(({ object }) => object.name);
  };
  expect(affectedBy({ status: { phase: 'Active' } })).toEqual([]);
  expect(affectedBy({ metadata: { labels: { other: 'x' } } })).toEqual(['n']);
  expect(affectedBy({ metadata: { labels: { a: 'c' } } })).toEqual(['n', 'a']);
});
