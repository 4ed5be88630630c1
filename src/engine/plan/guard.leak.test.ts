import { expect, test } from 'vitest';
import { stillAlive } from '../../util/testing/collected.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

test('the selector guard lets go of deleted pods, and keeps no preview', async () => {
  const { engine } = new Bench()
    .configure([treePolicy('p', [{ inherit: { labels: ['team'] } }])])
    .add(namespace('shop', { team: 'a' }), object('Service/shop/web', {}, { spec: { selector: { team: 'a' } } }));
  const gone = Array.from({ length: 50 }, (_, index) => {
    const pod = engine.project({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace: 'shop', name: `p${index}` } });
    const plans = [engine.preview(pod), engine.plan(engine.upsert(pod))];
    expect(plans.map(({ problems }) => problems[0].reason)).toEqual(['SelectorGuard', 'SelectorGuard']);
    engine.remove(plans[1].handle);
    return plans.map(({ handle }) => new WeakRef(handle));
  });
  expect(await stillAlive(gone.flat())).toBe(0);
});
