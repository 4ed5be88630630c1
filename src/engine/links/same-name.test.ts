import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { link, namespace, object, policy } from '../testing/objects.ts';

const original = 'ConfigMap/shop/a';
const [east, west] = [`east:${original}`, `west:${original}`];
const others = ['east:Secret/shop/a', 'east:ConfigMap/lab/a', 'east:ConfigMap/shop/b'];
const spec = { from: [{ kind: 'ConfigMap' }], through: ['same-name'], rules: [{ inherit: { labels: ['team'] } }] };

const fleet = (id = 'p', more = {}) =>
  new Bench()
    .add(namespace('shop'), object(original, { team: 'a' }))
    .add([east, west, ...others].map((ref) => object(ref)))
    .configure([policy(id, { ...spec, ...more })]);
const written = ({ writes }) => writes.map(({ ref }) => ref).sort();

test('it leads to the object of the same kind, namespace and name in each member', () => {
  expect(written(fleet())).toEqual([east, west]);
});

test('it leads neither back to the hub nor from one member to another', () => {
  const bench = fleet('p', { from: [{ kind: 'ConfigMap', cluster: '*' }] })
    .label(original, { team: null })
    .label(east, { team: 'east' });
  expect([bench.labels(original), bench.labels(west)]).toEqual([{}, {}]);
});

test("a tenant's policy does not follow it", () => {
  const rules = [...spec.rules, { set: { labels: { mark: 'x' } } }];
  expect(written(fleet('shop/p', { from: [{ kind: 'ConfigMap', cluster: '*' }], rules }))).toEqual([original]);
});

test("a copy holds its entries while the hub's object is missing, and loses them if that returns bare", () => {
  const bench = fleet().remove(original).restart();
  expect(bench.labels(east)).toEqual({ team: 'a' });
  expect(bench.add(object(original)).labels(east)).toEqual({});
});

test('in any join by names that merely fit, a child that stops fitting is not held', () => {
  const child = { kind: 'Secret', namespaceSelector: { matchLabels: { addon: 'yes' } } };
  const join = { parent: { kind: 'ConfigMap' }, child, match: [{ parent: '$cluster', child: '$cluster' }] };
  const bench = new Bench()
    .add(namespace('shop', { addon: 'yes' }), object(original, { team: 'a' }), object('Secret/shop/s'))
    .configure([policy('p', { ...spec, through: ['addon'] })], [link('addon', join)]);
  expect(bench.labels('Secret/shop/s')).toEqual({ team: 'a' });
  expect(bench.remove('Namespace/shop').labels('Secret/shop/s')).toEqual({ team: 'a' });
  expect(bench.add(namespace('shop')).labels('Secret/shop/s')).toEqual({});
});
