import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const pod = 'Pod/shop/a';
const rule = (labels) => ({ set: { labels }, onConflict: 'Overwrite', to: [{ kind: 'Pod' }] });
const service = (selector, ref = 'Service/shop/s') => object(ref, {}, { spec: { selector } });
const start = (labels, ...selecting) =>
  new Bench()
    .add(namespace('shop'), object(pod, labels), selecting)
    .configure([treePolicy('p', [rule({ team: 'a', env: 'prod' })])]);
const without = { matchExpressions: [{ key: 'team', operator: 'DoesNotExist' }] };

test.each([
  ['a Service would gain the pod', {}, service({ team: 'a' }), { env: 'prod' }],
  ['a Service would lose it', { team: 'own' }, service({ team: 'own' }), { team: 'own', env: 'prod' }],
  ['two keys together would match', {}, service({ team: 'a', env: 'prod' }), {}],
  [
    'a ReplicaSet would lose it',
    { team: 'own' },
    service({ matchLabels: { team: 'own' } }, 'ReplicaSet/shop/s'),
    { team: 'own', env: 'prod' },
  ],
  ['a budget would lose it', {}, service(without, 'PodDisruptionBudget/shop/s'), { env: 'prod' }],
  ['the selector needs more', {}, service({ team: 'a', app: 'web' }), { team: 'a', env: 'prod' }],
  ['the selector is elsewhere', {}, service({ team: 'a' }, 'Service/lab/s'), { team: 'a', env: 'prod' }],
  ['there is no selector', {}, service(undefined), { team: 'a', env: 'prod' }],
])('when %s', (_, own, selecting, expected) => {
  const bench = start(own, selecting);
  expect(bench.labels(pod)).toEqual(expected);
  expect(bench.problems(pod).includes('SelectorGuard team')).toBe(expected.team !== 'a');
  expect(bench.remove(selecting.ref).labels(pod)).toEqual({ team: 'a', env: 'prod' });
});

test('a key that a selector has come to depend on is left and reported, until the selector changes', () => {
  const bench = start({})
    .add(service({ team: 'a' }))
    .deletePolicy('p');
  expect(bench.labels(pod)).toEqual({ team: 'a' });
  expect(bench.plan(pod).problems).toMatchObject([{ reason: 'SelectorGuard', policy: 'p', detail: 'Service shop/s' }]);
  bench.patch('Service/shop/s', { spec: { selector: { team: null, app: 'web' } } });
  expect(bench.store.get(pod).metadata).toMatchObject({ labels: {}, annotations: {} });
  expect(bench.labels(pod)).toEqual({});
});

test('a restore is withheld if the state between two writes would be selected', () => {
  const bench = start({ team: 'own' }).add(service({ team: 'own', env: 'prod' }));
  bench.refuses = (ref) => void expect(bench.labels(ref)).not.toEqual({ team: 'own', env: 'prod' });
  bench.configure([treePolicy('p', [rule({ env: 'dev' })])]);
  expect(bench.labels(pod)).toEqual({ team: 'own', env: 'dev' });
});

test('no pod is relabelled while a selecting kind cannot be listed', () => {
  const bench = start({}).setVisibility({ unlistable: [{ cluster: 'local', group: '', kind: 'Service' }] });
  bench.configure([treePolicy('p', [rule({ team: 'b', env: 'prod' })])]);
  expect([bench.labels(pod).team, bench.problems(pod)]).toEqual(['a', ['SelectorUnknown team']]);
});
