import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inherit, onConflict, record, runs, sometimes } from '../testing/arbitrary.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy, workload } from '../testing/objects.ts';

const team = { inherit: { labels: ['team'] } };
const explain = (bench: Bench, ref: string, ...keys: string[]) =>
  bench.engine.explain(bench.node(ref), { keys: keys.length > 0 ? keys : undefined });
const route = ({ from }) =>
  from.path.map(({ object, link }) => (link ? `${link}:${object.name}` : object.name)).join(' ');

function company(...policies) {
  return new Bench()
    .configure(policies)
    .add(namespace('org', { team: 'top' }), namespace('shop', {}, 'org'), object('ConfigMap/shop/app', { app: 'x' }));
}

describe('where a value came from', () => {
  test('only the keys that policies involve are listed, and a source says that it hands one on', () => {
    const bench = company(treePolicy('p', [team]));
    expect(explain(bench, 'ConfigMap/shop/app').keys).toMatchObject([
      { key: 'team', value: 'top', state: 'handed-down' },
    ]);
    expect(explain(bench, 'Namespace/org').keys).toMatchObject([{ key: 'team', state: 'own', handedOnBy: ['p'] }]);
  });

  test('the path crosses from one policy to another, and through a rename', () => {
    const bench = company(
      treePolicy('down', [team], { through: ['namespace-tree'] }),
      treePolicy('in', [{ inherit: { labels: ['team'], rename: { team: 'squad' } } }], { through: ['namespace'] }),
    );
    const [squad] = explain(bench, 'ConfigMap/shop/app').keys;
    expect(squad).toMatchObject({
      key: 'squad',
      from: { policy: 'in', source: { name: 'org' }, sourceKey: { key: 'team' } },
    });
    expect(route(squad)).toBe('org namespace-tree:shop namespace:app');
  });

  test('a set value starts at the source that brings the object into reach', () => {
    const bench = company(treePolicy('p', [{ set: { labels: { env: 'prod' } } }], { from: [{ name: 'org' }] }));
    expect(route(explain(bench, 'ConfigMap/shop/app').keys[0])).toBe('org namespace-tree:shop namespace:app');
  });

  test('what lost and what is displaced', () => {
    const bench = company(
      treePolicy('strong', [{ ...team, onConflict: 'Overwrite' }], { priority: 1 }),
      treePolicy('weak', [
        { set: { labels: { team: 'kept-out' } }, to: [{ kind: 'ConfigMap' }] },
        { set: { labels: { team: 'second' } }, to: [{ kind: 'ConfigMap' }], onConflict: 'Overwrite' },
      ]),
    ).add(object('ConfigMap/shop/own', { team: 'mine' }));
    expect(explain(bench, 'ConfigMap/shop/own').keys[0]).toMatchObject({
      value: 'top',
      displaced: 'mine',
      lost: [
        {
          value: 'second',
          reason: 'outranked',
          message: 'a better offer wins: strong has a higher priority',
        },
        { value: 'kept-out', reason: 'own' },
      ],
    });
  });

  test('an owner beats the namespace', () => {
    const bench = company(treePolicy('p', [team], { from: [{ kind: 'Namespace' }, { kind: 'Deployment' }] })).add(
      workload('Deployment/shop/web', { team: 'web' }),
      object('Secret/shop/s', {}, { owners: ['Deployment/shop/web'] }),
    );
    const [key] = explain(bench, 'Secret/shop/s').keys;
    expect(route(key)).toBe('web owner:s');
    expect(key.lost).toMatchObject([{ value: 'top', source: { name: 'org' } }]);
  });

  test('held, pending and orphaned values', () => {
    const bench = company(treePolicy('p', [team])).remove('Namespace/org');
    expect(explain(bench, 'Namespace/shop')).toMatchObject({
      missingParents: ['namespace-tree'],
      keys: [{ state: 'held', value: 'top', held: { cause: 'out-of-sight' } }],
    });
    bench.paused = true;
    bench.add(namespace('org', { team: 'new' })).deliver('Namespace/org');
    expect(explain(bench, 'Namespace/shop').keys).toMatchObject([
      { value: 'new', present: 'top', change: { action: 'update' } },
    ]);
    bench.configure([treePolicy('other', [{ set: { labels: { x: 'y' } } }])]);
    expect(explain(bench, 'Namespace/shop', 'team').keys).toMatchObject([
      { state: 'orphan', writtenBy: { policy: 'p' } },
    ]);
  });

  test('in any graph, cycles included, a path runs from the source to the object by real links', () => {
    const names = ['a', 'b', 'c', 'd'];
    const node = record({
      parent: sometimes(fc.constantFrom(...names), 1),
      a: sometimes(fc.constantFrom('1', '2'), 2),
    });
    const rules = fc.array(record({ inherit, onConflict }), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(fc.array(node, { minLength: 4, maxLength: 4 }), rules, (nodes, drawn) => {
        const bench = new Bench()
          .configure([treePolicy('p', drawn)])
          .add(nodes.map(({ parent, a }, index) => namespace(names[index], a ? { a } : {}, parent)));
        for (const name of names) {
          for (const { field, key, value, from } of explain(bench, `Namespace/${name}`).keys) {
            expect(bench[field](`Namespace/${name}`)[key]).toBe(value);
            if (!from) continue;
            const path = from.path.map((step) => step.object.name);
            expect([path[0], path.at(-1)]).toEqual([from.source.name, name]);
            expect(path.slice(1).map((child) => nodes[names.indexOf(child)].parent)).toEqual(path.slice(0, -1));
          }
        }
      }),
      runs(150),
    );
  });
});

describe('why is it not here?', () => {
  test.each([
    ['no-rule', 'no policy has a rule', [{ inherit: { labels: ['other'] } }], {}],
    ['dry-run', 'DryRun', [team], { mode: 'DryRun' }],
    ['not-in-to', '"to"', [{ ...team, to: [{ kind: 'Pod' }] }], {}],
    ['excluded', '"exclude"', [{ ...team, exclude: [{ name: 'app' }] }], {}],
    ['excepted', 'exceptKeys', [{ inherit: { labels: ['*'], exceptKeys: ['team'] } }], {}],
    ['not-reached', 'not a source', [team], { through: ['owner'] }],
    ['no-value', 'Namespace org has the key, but "from" does not match it', [team], { from: [{ name: 'shop' }] }],
    ['no-rule', 'handed down as the label squad', [{ inherit: { labels: ['team'], rename: { team: 'squad' } } }], {}],
    ['invalid-policy', 'not valid', [team], { through: ['namespace', 'nonesuch'] }],
  ])('%s: %s', (reason, words, rules, spec) => {
    const seesAll = policy('sees-all', { from: [{ kind: '*' }], rules: [{ set: { labels: { seen: 'yes' } } }] });
    const [key] = explain(company(treePolicy('p', rules, spec), seesAll), 'ConfigMap/shop/app', 'team').keys;
    expect(key).toMatchObject({ state: 'absent', notOffered: [{ reason, message: expect.stringContaining(words) }] });
  });

  test('a tracking key is not copied by a glob', () => {
    const bench = company(treePolicy('p', [{ inherit: { labels: ['*'] } }]));
    const [key] = explain(bench, 'ConfigMap/shop/app', 'app.kubernetes.io/instance').keys;
    expect(key.notOffered).toMatchObject([{ reason: 'reserved', message: expect.stringContaining('named exactly') }]);
  });

  test('a fallback is not handed on', () => {
    const bench = company(
      treePolicy('p', [
        { inherit: { labels: ['env'] } },
        { set: { labels: { env: 'dev' } }, fallback: true, to: [{ kind: 'Namespace' }] },
      ]),
    );
    expect(explain(bench, 'ConfigMap/shop/app', 'env').keys[0].notOffered[0].message).toBe(
      'Namespace shop has the key from a fallback, which is never handed on',
    );
  });
});
