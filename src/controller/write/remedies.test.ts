import { expect, test } from 'vitest';
import { Bench } from '../../engine/testing/bench.ts';
import { namespace, object, treePolicy } from '../../engine/testing/objects.ts';
import { contestRemedy } from './remedies.ts';

function remedy({ on = false, admission = true, tenant = undefined, byWebhook = false }) {
  const bench = new Bench()
    .configure([treePolicy('p', [{ inherit: { labels: ['team'] } }], { admission })])
    .add(namespace('shop'), object('ConfigMap/shop/a'));
  const shared = { engine: bench.engine, servesWebhooks: () => on };
  return contestRemedy(shared, bench.node('ConfigMap/shop/a'), { policy: 'p', tenant }, byWebhook);
}

test('the webhook is suggested only where it is off and would help', () => {
  expect(remedy({})).toBeUndefined();
  expect(remedy({ on: true, admission: false })).toContain('"admission: true"');
  for (const useless of [{ on: true }, { tenant: 'shop/p' }, { byWebhook: true }])
    expect(remedy(useless)).toBe('Set the key through that writer, or exclude the object from the rule.');
});
