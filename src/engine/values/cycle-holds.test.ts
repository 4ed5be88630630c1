// While a parent is missing, all that Heirloom writes is held. In a cycle, that must not change what it decides.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectFresh, inherit, key, onConflict, rarely, record, runs, sometimes } from '../testing/arbitrary.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy } from '../testing/objects.ts';
import { plannedValue } from './decide.ts';

const refOf = (name) => `Thing/n/${name}`;
const thing = (name, owners, labels = {}, annotations = {}) =>
  object(refOf(name), labels, { owners: owners.map(refOf), annotations });
const owned = (id, rules, spec = {}) => policy(id, { from: [{ kind: 'Thing' }], through: ['owner'], rules, ...spec });
const labelled = (bench, ...names) => names.map((name) => bench.labels(refOf(name)).a ?? '-').join(' ');
const written = (bench) => bench.writes.map(({ ref }) => ref).sort();
const handDown = { inherit: { labels: ['a'] } };

const [shop, apps] = ['Namespace/shop', 'Kustomization/shop/apps'];
const flux = { apiVersion: 'kustomize.toolkit.fluxcd.io/v1' };
const managedByApps = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'shop' };

describe('a value that Heirloom has just written does not come back round', () => {
  test("a tenant's, through Flux's Kustomization and the namespace that it manages", () => {
    const both = [{ kind: 'Namespace' }, { kind: 'Kustomization' }];
    const bench = new Bench()
      .add(namespace('shop', managedByApps), object(apps, {}, { ...flux, owners: ['Tenant/shop/gone'] }))
      .configure([
        policy('cost', { from: both, through: ['flux', 'namespace'], rules: [{ ...handDown, to: both }] }),
        policy('shop/mine', {
          from: [{ kind: 'Namespace' }],
          through: ['namespace', 'owner'],
          rules: [{ set: { labels: { a: '1' } }, to: [{ kind: 'Kustomization' }] }],
        }),
      ]);
    expect([bench.labels(shop).a, bench.labels(apps).a, written(bench)]).toEqual([undefined, '1', [apps]]);
    expectFresh(bench);
  });

  test("a tenant's, on an object that owns itself", () => {
    const bench = new Bench()
      .add(namespace('n'), thing('s', ['s', 'gone']))
      .configure([owned('p', [handDown]), owned('n/t', [{ set: { labels: { a: 'x' } } }])]);
    expect([labelled(bench, 's'), bench.writes.map(({ tenant }) => tenant)]).toEqual(['x', ['n/t']]);
  });

  test('by another rule of its policy', () => {
    const rules = [{ inherit: { annotations: ['a'], into: 'Labels' }, to: [{ name: 't' }] }, handDown];
    const bench = new Bench()
      .add(namespace('n'), thing('s', ['u', 'gone'], {}, { a: 'x' }), thing('t', ['s']), thing('u', ['t']))
      .configure([owned('p', rules, { from: [{ name: 's' }] })]);
    expect([labelled(bench, 's', 't', 'u'), written(bench)]).toEqual(['- x -', [refOf('t')]]);
  });
});

describe('when a parent of a cycle goes missing', () => {
  const ring = (onConflict, own = {}) =>
    new Bench()
      .add(namespace('n'), thing('o', [], { a: 'x' }), thing('s', ['o', 't'], own), thing('t', ['s']))
      .configure([owned('p', [{ ...handDown, onConflict }])]);

  test('different held values stay where they are', () => {
    const bench = new Bench()
      .add(namespace('n'), thing('o', [], { a: 'x' }), thing('p', [], { a: 'y' }))
      .add(thing('s', ['o', 't']), thing('t', ['p', 's']))
      .configure([owned('p', [handDown], { from: [{ name: 'o' }, { name: 'p' }] })]);
    bench.writes = [];
    bench.remove(refOf('o'), refOf('p')).restart();
    expect([labelled(bench, 's', 't'), bench.writes]).toEqual(['x y', []]);
  });

  test('a displaced value stays displaced, and does not go round', () => {
    const bench = ring('Overwrite', { a: 'own' }).remove(refOf('o'));
    expect([labelled(bench, 's', 't'), bench.writes.length]).toEqual(['x x', 2]);
  });

  test('a new object below it gets the held value, but a new member does not', () => {
    const bench = ring('Keep')
      .remove(refOf('o'))
      .add(thing('below', ['t']));
    bench.paused = true;
    bench.add(thing('member', ['t']));
    const ownerReferences = bench.store.ownerReferences(['o', 'member'].map(refOf));
    bench.patch(refOf('s'), { metadata: { ownerReferences } }).settle();
    expect(labelled(bench, 's', 't', 'below', 'member')).toBe('x x x -');
  });

  test.each(['Keep', 'Overwrite'])("under %s a member's own value still goes round", (onConflict) => {
    const bench = ring(onConflict).remove(refOf('o'));
    for (const a of ['y', 'z']) expect(labelled(bench.label(refOf('t'), { a }), 's', 't')).toBe(`${a} ${a}`);
  });

  test('a policy that has all its parents goes on handing down what another holds', () => {
    const from = [{ kind: 'Namespace' }];
    const bench = new Bench()
      .add(namespace('org', { a: 'x' }), namespace('shop', managedByApps, 'org'), object(apps, { a: 'own' }, flux))
      .configure([
        policy('tree', { from, through: ['namespace-tree'], rules: [handDown] }),
        policy('contents', { from, through: ['flux', 'namespace'], rules: [{ ...handDown, onConflict: 'Overwrite' }] }),
      ]);
    bench.writes = [];
    bench.remove('Namespace/org').restart();
    expect([bench.labels(shop).a, bench.labels(apps).a, bench.writes]).toEqual(['x', 'x', []]);
  });
});

test('outside a cycle too, a fallback that is still offered is not handed on as held', () => {
  const rules = [
    { ...handDown, fallback: true },
    { set: { labels: { a: 'x' } }, fallback: true, to: [{ name: 's' }] },
  ];
  const bench = new Bench().add(namespace('n'), thing('s', ['gone']), thing('t', ['s'])).configure([owned('p', rules)]);
  expect(labelled(bench, 's', 't')).toBe('x -');
});

test('a policy that a lock shuts out holds nothing there, so the lock does not hand its value down', () => {
  const from = [{ kind: 'Namespace' }];
  const through = ['namespace-tree'];
  const plain = policy('plain', { from, through: [...through, 'owner'], rules: [{ set: { labels: { a: 'y' } } }] });
  const lock = policy('lock', { from, through, rules: [{ ...handDown, onConflict: 'Overwrite', locked: true }] });
  const bench = new Bench()
    .add(namespace('org', {}, 'gone'), namespace('shop', { a: 'x' }, 'org'))
    .configure([plain])
    .configure([plain, lock]);
  expect([bench.labels('Namespace/org'), bench.labels(shop)]).toEqual([{}, { a: 'x' }]);
});

test('a policy that a lock shuts out removes nothing there by Exclusive', () => {
  const from = [{ kind: 'Namespace' }];
  const through = ['namespace-tree'];
  const rules = [{ ...handDown, onConflict: 'Exclusive' }];
  const bench = new Bench()
    .add(namespace('org', { a: 'x' }), namespace('shop', {}, 'org'))
    .configure([
      policy('lock', { from, through, rules: [{ ...handDown, onConflict: 'Overwrite', locked: true }] }),
      policy('plain', { from, through: [...through, 'owner'], priority: 1, rules }),
    ]);
  expect(bench.labels(shop)).toEqual({ a: 'x' });
});

test('no write changes what is planned, in any order and with a restart after each', () => {
  const names = ['o', 's', 't', 'u', 'v'];
  const name = fc.constantFrom(...names);
  const value = fc.constantFrom('x', 'y', 'z');
  const labels = sometimes(fc.dictionary(key, value, { minKeys: 1, maxKeys: 2, noNullPrototype: true }), 2);
  const owners = fc.shuffledSubarray(names, { minLength: 1, maxLength: 3 });
  const some = fc.subarray(names, { minLength: 2 }).map((each) => each.map((name) => ({ name })));
  const rule = fc
    .tuple(
      fc.oneof(
        { arbitrary: record({ inherit }), weight: 5 },
        { arbitrary: fc.tuple(key, value).map(([k, v]) => ({ set: { labels: { [k]: v } } })), weight: 1 },
      ),
      record({ onConflict: fc.oneof(onConflict, fc.constant('Overwrite')), fallback: rarely(6), to: sometimes(some) }),
    )
    .map((parts) => Object.assign({}, ...parts));
  const spec = record({ from: some, rules: fc.array(rule, { minLength: 1, maxLength: 2 }) });
  const story = record({
    things: fc.tuple(...names.map(() => record({ labels, owners }))),
    first: spec,
    second: spec,
    paused: rarely(3),
    gone: fc.option(name, { freq: 8 }),
    edits: fc.array(record({ name, key, value: fc.option(value) }), { maxLength: 2 }),
    order: fc.shuffledSubarray(names, { minLength: names.length }),
  });

  fc.assert(
    fc.property(story, ({ things, first, second, paused, gone, edits, order }) => {
      const bench = new Bench()
        .add(
          namespace('n'),
          things.map(({ labels, owners }, index) => thing(names[index], owners, labels)),
        )
        .configure([owned('q', first.rules, first)]);
      bench.paused = true;
      for (const { name, key, value } of edits) bench.label(refOf(name), { [key]: value });
      if (gone) bench.remove(refOf(gone));
      const mode = paused ? 'DryRun' : 'Enforce';
      bench.configure([owned('p', second.rules, second), owned('q', first.rules, { ...first, mode })]);

      const refs = order.filter((each) => each !== gone).map(refOf);
      const planned = () => {
        bench.restart();
        return refs.map((ref) =>
          ['a', 'b', '@a', '@b'].map((metadataKey) => plannedValue(bench.plan(ref).decision, metadataKey)),
        );
      };
      const before = planned();
      for (const ref of refs) {
        // A patch that gives a value back hands down nothing new, so an object can need two.
        for (let step = 0; step < 2; step++) {
          const [write] = bench.plan(ref).writes;
          if (!write) break;
          bench.store.patch(ref, write.mergePatch(bench.node(ref).object, bench.store.get(ref)), write.manager);
          expect(planned()).toEqual(before);
        }
      }
      expect(bench.twin().writes).toEqual([]);
    }),
    runs(50),
  );
}, 600_000);

test('a selector knows before the write that a lock will displace an own value with a held one', () => {
  const rules = [{ inherit: { labels: ['a'] }, onConflict: 'Overwrite', locked: true }];
  const lock = policy('l', { from: [{ kind: 'Namespace' }], through: ['namespace-tree'], rules });
  const from = [{ kind: 'Thing', namespaceSelector: { matchLabels: { a: 'own' } } }];
  const bench = new Bench()
    .configure([lock, policy('p', { from, rules: [{ set: { labels: { b: 'x' } } }] })])
    .add(namespace('top', { a: 'locked' }), namespace('middle', {}, 'top'))
    .remove('Namespace/top');
  bench.paused = true;
  bench.add(namespace('n', { a: 'own' }, 'middle'), thing('t', []));
  for (const ref of ['Namespace/n', refOf('t')]) bench.deliver(ref);
  expect(bench.plan(refOf('t')).changes).toEqual([]);
  expect(bench.settle().labels('Namespace/n').a).toBe('locked');
  expect(bench.labels(refOf('t'))).toEqual({});
});
