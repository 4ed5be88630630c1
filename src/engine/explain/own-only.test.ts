import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

const match = [{ parent: 'metadata.labels.app', child: 'metadata.labels.app' }];
const byApp = { name: 'by-app', spec: { joins: [{ parent: { kind: 'Service' }, child: { kind: 'Secret' }, match }] } };
const tiers = (spec = {}, rule = {}) =>
  policy('tiers', {
    from: [{ kind: 'Service' }],
    through: ['by-app', 'owner'],
    rules: [{ inherit: { labels: ['tier'] }, ...rule }],
    ...spec,
  });

/** The namespace hands `app` down to the objects that lack it. */
function shop(onService: object, onSecret: object, second = tiers()) {
  const bench = new Bench()
    .configure([treePolicy('apps', [{ inherit: { labels: ['app'] } }]), second], [byApp])
    .add(
      namespace('shop', { app: 'web' }),
      object('Service/shop/front', { tier: 'gold', ...onService }),
      object('Secret/shop/key', onSecret),
      object('ConfigMap/shop/copy', {}, { owners: ['Secret/shop/key'] }),
    );
  return (ref: string) => bench.engine.explain(bench.node(ref), { keys: ['tier'] });
}
const app = { app: 'web' };
const why = ({ keys }) => keys[0].notOffered[0].message;

test.each([
  ['Secret shop/key', app, {}],
  ['Service shop/front', {}, app],
])('a join fails on the handed-down label of %s, and says so there and below', (holder, onService, onSecret) => {
  const explain = shop(onService, onSecret);
  const message = `the label app of ${holder} is handed down, and links match only own values`;
  expect(explain('Secret/shop/key').unlinked).toMatchObject([{ object: { name: 'front' }, link: 'by-app', message }]);
  expect(why(explain('Secret/shop/key'))).toBe(`the object is not below Service shop/front (by-app): ${message}`);
  expect(why(explain('ConfigMap/shop/copy'))).toBe(
    `Secret shop/key is not below Service shop/front (by-app): ${message}`,
  );
});

test('a join that holds, or that fails for another reason, gets no such note', () => {
  expect(shop(app, app)('Secret/shop/key')).toMatchObject({ unlinked: undefined, keys: [{ value: 'gold' }] });
  expect(shop({ app: 'other' }, {})('Secret/shop/key').unlinked).toBeUndefined();
});

test('the same is said of a selector in "from" or "to"', () => {
  const selector = { matchLabels: app };
  expect(why(shop({}, app, tiers({ from: [{ kind: 'Service', selector }] }))('Service/shop/front'))).toBe(
    '"from" does not match the object: the label app of Service shop/front is handed down, and matchers read only own values',
  );
  expect(why(shop(app, app, tiers({}, { to: [{ selector }] }))('ConfigMap/shop/copy'))).toBe(
    '"to" does not match the object: the label app of ConfigMap shop/copy is handed down, and matchers read only own values',
  );
});
