import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

const old = { squad: 'a', 'old.example.com/x': '1', 'old.example.com/stays': '2', 'kubernetes.io/os': 'linux' };
const remove = { labels: ['squad', 'old.example.com/*', '*/os'], annotations: ['note'], exceptKeys: ['*/stays'] };

test('a retired key goes from sources too, is removed again if it returns, and comes back with the rule gone', () => {
  const bench = new Bench()
    .add(namespace('shop', { squad: 'top' }), object('ConfigMap/shop/a', old, { annotations: { note: 'x y' } }))
    .configure([treePolicy('p', [{ remove }])]);
  expect(bench.labels('Namespace/shop').squad).toBeUndefined();
  expect(bench.labels('ConfigMap/shop/a')).toEqual({ 'old.example.com/stays': '2', 'kubernetes.io/os': 'linux' });
  expect(bench.annotations('ConfigMap/shop/a')).toEqual({});

  expect(bench.label('Namespace/shop', { squad: 'again' }).labels('Namespace/shop').squad).toBeUndefined();
  bench.restart().deletePolicy('p');
  expect(bench.labels('Namespace/shop').squad).toBe('again');
  expect(bench.store.get('ConfigMap/shop/a').metadata).toMatchObject({ labels: old, annotations: { note: 'x y' } });
  expect(Object.keys(bench.store.get('ConfigMap/shop/a').metadata.annotations)).toEqual(['note']);
});

test('it silences the rules below it, and yields to those above', () => {
  const set = { set: { labels: { squad: 'set' } } };
  const bench = new Bench().add(namespace('shop')).configure([treePolicy('p', [set, { remove }])]);
  expect(bench.labels('Namespace/shop').squad).toBeUndefined();
  expect(bench.configure([treePolicy('p', [{ remove }, set])]).labels('Namespace/shop').squad).toBe('set');
});

test('it never takes a pod out of a Service', () => {
  const bench = new Bench()
    .add(namespace('shop'), object('Pod/shop/a', { squad: 'a' }))
    .add(object('Service/shop/a', {}, { spec: { selector: { squad: 'a' } } }))
    .configure([policy('p', { from: [{ kind: 'Pod' }], rules: [{ remove }] })]);
  expect([bench.labels('Pod/shop/a'), bench.problems('Pod/shop/a')]).toEqual([{ squad: 'a' }, ['SelectorGuard squad']]);
});

test('a reserved key cannot be removed', () => {
  const { engine } = new Bench().configure([treePolicy('p', [{ remove: { labels: ['pod-template-hash'] } }])]);
  expect(engine.config.policy('p').issues).toMatchObject([{ path: ['spec', 'rules', 0, 'remove', 'labels', 0] }]);
});

test.each([
  ['**', { emptyDir: {} }, true],
  ['**', { emptyDir: { medium: 'Memory' } }, true],
  ['**', { emptyDir: null }, false],
  ['**', { hostPath: { path: '/' } }, false],
  ['*', { emptyDir: {} }, false],
])('in fields, %s on the volume %j matches: %s', (glob, volume, matches) => {
  const from = [{ kind: 'Pod', fields: { 'spec.volumes[*].emptyDir': glob } }];
  const bench = new Bench()
    .configure([policy('p', { from, rules: [{ set: { labels: { scratch: 'yes' } } }] })])
    .add(namespace('shop'), object('Pod/shop/a', {}, { spec: { volumes: [{ name: 'a' }, volume] } }));
  expect('scratch' in bench.labels('Pod/shop/a')).toBe(matches);
});
