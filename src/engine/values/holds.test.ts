import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const inherit = { labels: ['team'] };
const shop = 'Namespace/shop';
const pod = 'Pod/shop/a';
const cost = (spec, rule = {}) => treePolicy('cost', [{ inherit, onConflict: 'Overwrite', ...rule }], spec);

function company(spec, rule) {
  return new Bench()
    .add(namespace('org', { team: 'a' }), namespace('shop', { team: 'own' }, 'org'), object(pod))
    .configure([cost(spec, rule)]);
}
const teams = (bench) => [shop, pod].map((ref) => bench.labels(ref).team ?? '-').join(' ');

describe('below a missing parent', () => {
  test('entries are held without a write, and handed on to new objects', () => {
    const bench = company().remove('Namespace/org').restart();
    expect([teams(bench), bench.writes.length, bench.plan(shop).waiting]).toEqual(['a a', 2, true]);
    expect(bench.add(object('Pod/shop/b')).labels('Pod/shop/b')).toEqual({ team: 'a' });
  });

  test('Exclusive removes nothing', () => {
    const bench = new Bench().add(namespace('shop', {}, 'gone'), object(pod, { team: 'own' }));
    expect(teams(bench.configure([cost({}, { onConflict: 'Exclusive' })]))).toBe('- own');
  });

  test.each([
    ['the parent returns without the key', (bench) => bench.add(namespace('org')), 'own own'],
    ['the object stops naming it', (bench) => bench.label(shop, { 'heirloom.dev/parent': null }), 'own own'],
    ['the policy drops the link', (bench) => bench.configure([cost({ through: ['namespace'] })]), 'own own'],
    ['the policy drops the key', (bench) => bench.configure([cost({}, { inherit: { labels: ['x'] } })]), 'own -'],
    ['the policy goes', (bench) => bench.deletePolicy('cost'), 'own -'],
    [
      'any offer competes',
      (bench) =>
        bench.configure([cost(), treePolicy('z', [{ set: { labels: { team: 'z' } }, onConflict: 'Overwrite' }])]),
      'z z',
    ],
  ])('the hold ends when %s', (_, change, expected) => {
    expect(teams(change(company().remove('Namespace/org')))).toBe(expected);
  });
});

test('entries are held while a kind cannot be listed', () => {
  const bench = company().setVisibility({ unlistable: [{ cluster: 'local', group: '', kind: 'Namespace' }] });
  expect(teams(bench.label('Namespace/org', { team: 'b' }))).toBe('a a');
  expect(teams(bench.setVisibility({}))).toBe('b b');
});

test.each([
  ['in DryRun', cost({ mode: 'DryRun' })],
  ['with an unknown link', cost({ through: ['nope'] })],
  ['that cannot be parsed', { name: 'cost', spec: undefined }],
])('a policy %s offers nothing, holds what it wrote, and can still be deleted', (_, paused) => {
  const bench = company().configure([paused]).label('Namespace/org', { team: 'b' }).add(object('Pod/shop/b'));
  expect([teams(bench), bench.writes.length]).toEqual(['a a', 2]);
  expect(teams(bench.deletePolicy('cost'))).toBe('own -');
});

test('restored children keep their keys until their parents come, and can then lose them', () => {
  const bench = company();
  const backup = new Map(bench.store.objects);
  bench.remove(...backup.keys()).writes = [];
  for (const [ref, stored] of [...backup].reverse()) {
    bench.store.restore(ref, stored, { uid: `new-${ref}` });
    bench.settle();
  }
  expect(bench.writes).toEqual([]);
  expect(teams(bench.deletePolicy('cost'))).toBe('own -');
});

test("onDelete: Retain leaves the values as the objects' own", () => {
  const bench = company({ onDelete: 'Retain' }).deletePolicy('cost');
  for (const ref of [shop, pod]) expect(JSON.stringify(bench.store.get(ref))).not.toMatch(/f:team|\.heirloom\.dev/);
  expect(teams(bench.configure([cost()]).deletePolicy('cost'))).toBe('a a');
});
