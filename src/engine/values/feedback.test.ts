// What Heirloom has written must not come back to it as a reason to write more.
import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const [shop, pod] = ['Namespace/shop', 'Pod/shop/a'];
const prod = { namespaceSelector: { matchLabels: { env: 'prod' } } };
const other = { namespaceSelector: { matchLabels: { other: 'yes' } } };
const toShop = { kind: 'Namespace', name: 'shop' };

test.each([
  ['no namespaceSelector', {}, {}, { paged: 'yes' }],
  ['a namespaceSelector in to', { to: [toShop, other] }, {}, {}],
  ['a namespaceSelector in exclude', { exclude: [other] }, {}, {}],
  ['a namespaceSelector in from', {}, { from: [toShop, other] }, {}],
])('where a rule with %s labels a namespace, does a namespaceSelector read that label?', (_, rule, spec, expected) => {
  const bench = new Bench()
    .add(namespace('shop'), object(pod))
    .configure([
      treePolicy('env', [{ set: { labels: { env: 'prod' } }, to: [toShop], ...rule }], spec),
      treePolicy('paged', [{ set: { labels: { paged: 'yes' } }, to: [{ kind: 'Pod', ...prod }] }]),
    ]);
  expect([bench.labels(shop), bench.labels(pod)]).toEqual([{ env: 'prod' }, expected]);
});

test('a fallback is not handed on while it is held, either', () => {
  const floor = (mode) =>
    treePolicy('floor', [{ set: { labels: { team: 'none' } }, fallback: true, to: [toShop] }], { mode });
  const down = treePolicy('down', [{ inherit: { labels: ['team'] } }]);
  const bench = new Bench().add(namespace('shop'), object(pod)).configure([floor('Enforce'), down]);
  bench.configure([floor('DryRun'), down]);
  expect([bench.labels(shop), bench.labels(pod)]).toEqual([{ team: 'none' }, {}]);
});
