import { describe, expect, test } from 'vitest';
import { topLevel } from '../objects/project.ts';
import { breachByCreate, breachByUpdate, edited } from '../requests/locks.ts';
import { Bench } from '../testing/bench.ts';
import { link, namespace, object, policy } from '../testing/objects.ts';

const named = (name) => [{ kind: 'Namespace', name }];
const inherit = { inherit: { labels: ['level'] }, onConflict: 'Overwrite' };
const tree = (from, lastFrom, rules = [inherit]) =>
  policy('p', { from, through: ['namespace-tree', 'namespace'], rules }, { lastFrom });

function written(rules = [inherit], ...others) {
  const bench = new Bench()
    .add(namespace('org', { level: 'high' }), namespace('shop', { level: 'mine' }, 'org'), namespace('other'))
    .add(object('ConfigMap/shop/app'))
    .configure([tree(named('org'), 'unknown', rules), ...others]);
  bench.writes = [];
  return bench;
}

describe('an edit that names a missing source', () => {
  test.each([
    ['inherit', inherit],
    ['set', { set: { labels: { level: 'high' } }, onConflict: 'Overwrite' }],
    ['Exclusive', { ...inherit, onConflict: 'Exclusive' }],
    ['locked', { ...inherit, locked: true }],
  ])('holds the values of a rule with %s, across a restart too, until it is corrected', (_, rule) => {
    const bench = written([rule]).configure([tree(named('ogr'), named('org'), [rule])]);
    bench.restart().label('Namespace/org', { level: 'higher' });
    expect(bench.labels('ConfigMap/shop/app')).toEqual({ level: 'high' });
    expect(bench.writes.filter(({ ref }) => ref !== 'Namespace/org')).toEqual([]);
    bench.configure([tree(named('other'), named('org'), [rule])]);
    expect(bench.labels('Namespace/shop').level).toBe('mine');
  });

  test.each([
    ['a namespace', [{ kind: 'ConfigMap', namespace: 'ogr' }], 'high'],
    ['a name beside an idle selector', [...named('ogr'), { selector: { matchLabels: { a: 'b' } } }], 'high'],
    ['a name beside a source', [...named('ogr'), ...named('other')], 'mine'],
    ['an object that only fails a selector', [{ name: 'org', selector: { matchLabels: { a: 'b' } } }], 'mine'],
    ['a glob', named('ogr-*'), 'mine'],
  ])('by %s', (_, from, level) => {
    const bench = written().configure([tree(from, named('org'))]);
    expect(bench.labels('Namespace/shop').level).toBe(level);
  });

  test('hands held values to new objects, and does not let a lower policy take the key', () => {
    const low = policy('z', { from: named('shop'), rules: [{ set: { labels: { level: 'low' } } }] });
    const lower = { ...low, spec: { ...low.spec, rules: [{ ...low.spec.rules[0], onConflict: 'Overwrite' }] } };
    const bench = written([inherit], lower).configure([tree(named('ogr'), named('org')), lower]);
    expect(bench.add(object('ConfigMap/shop/new')).labels('ConfigMap/shop/new')).toEqual({ level: 'high' });
    expect(bench.labels('Namespace/shop').level).toBe('high');
  });

  test('takes effect once that source is made, and does not hold again when it is deleted', () => {
    const bench = written().configure([tree(named('new'), named('org'))]);
    expect(bench.add(namespace('new')).labels('Namespace/shop').level).toBe('mine');
    bench.remove('Namespace/new').configure(bench.policies);
    expect(bench.engine.config.policy('p').lacksSource).toBe(false);
  });

  test('does not stop the policy from being deleted', () => {
    const bench = written().configure([tree(named('ogr'), named('org'))]);
    expect(bench.deletePolicy('p').labels('Namespace/shop').level).toBe('mine');
  });
});

describe.each([
  ['known', named('org')],
  ['unknown', 'unknown'],
])('where the last from is %s', (known, lastFrom) => {
  test('a lock still refuses a change, a removal and a move', () => {
    const rules = [{ ...inherit, locked: true }];
    const bench = written(rules).configure([tree(named('ogr'), lastFrom, rules)]);
    const { engine } = bench;
    const update = (ref, key, value) => {
      const old = bench.node(ref).object;
      const updated = edited(old, [{ location: topLevel, key, value }]);
      return breachByUpdate(engine, engine.config.policy('p'), old, updated)?.kind;
    };
    const create = (parent) => {
      const metadata = { name: 'new', labels: { 'heirloom.dev/parent': parent, level: 'low' } };
      const created = engine.project({ apiVersion: 'v1', kind: 'Namespace', metadata });
      return breachByCreate(engine, engine.config.policy('p'), created)?.kind;
    };
    expect(bench.writes).toEqual([]);
    expect(update('Namespace/shop', 'level', 'low')).toBe('changed');
    expect(update('Namespace/shop', 'level', undefined)).toBe(known === 'known' ? 'changed' : 'replanned');
    expect(update('Namespace/shop', 'heirloom.dev/parent', 'other')).toBe('escaped');
    expect(update('Namespace/shop', 'colour', 'red')).toBeUndefined();
    expect(update('Namespace/other', 'level', 'low')).toBeUndefined();
    expect(create('shop')).toBe('changed');
    if (known === 'unknown') return;
    expect(update('Namespace/org', 'level', 'low')).toBe('changed');
    expect(create('org')).toBe('changed');
  });

  test('deleting a source that lists its children withdraws its values, even during downtime', () => {
    const from = [{ kind: 'Widget', name: 'w' }];
    const match = [{ parent: 'spec.secrets[*]', child: 'metadata.name' }];
    const lists = link('lists', { parent: { kind: 'Widget' }, child: { kind: 'Secret' }, match });
    const spec = { from, through: ['lists'], rules: [inherit] };
    const bench = new Bench()
      .add(object('Widget/shop/w', { level: 'high' }, { spec: { secrets: ['s'] } }), object('Secret/shop/s'))
      .configure([policy('p', spec, { lastFrom: known === 'known' ? from : lastFrom })], [lists]);
    expect(bench.labels('Secret/shop/s')).toEqual({ level: 'high' });
    bench.store.remove('Widget/shop/w');
    expect(bench.restart().labels('Secret/shop/s')).toEqual({});
  });
});
