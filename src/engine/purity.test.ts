// The linter keeps I/O out of the engine. This keeps out the clock and randomness.
import { expect, onTestFinished, test, vi } from 'vitest';
import { Bench } from './testing/bench.ts';
import { withDeployments } from './testing/deployments.ts';
import { namespace, treePolicy, workload } from './testing/objects.ts';

function storedAt(date) {
  vi.setSystemTime(date);
  const rules = [
    { inherit: { labels: ['team'] }, onConflict: 'Overwrite', podTemplates: true },
    { identify: { prefix: 'owner.example.com' } },
  ];
  const bench = withDeployments(new Bench())
    .add(namespace('shop', { team: 'a' }), workload('Deployment/shop/web', { team: 'own' }))
    .configure([treePolicy('p', rules)]);
  expect(Object.keys(bench.labels('Deployment/shop/web')).sort()).toEqual(['owner.example.com/id', 'team']);
  return bench.store.objects;
}

test('the same objects and policies give the same writes, new IDs included, at any date', () => {
  onTestFinished(() => void vi.useRealTimers());
  expect(storedAt('2001-01-01')).toEqual(storedAt('2041-06-15'));
});
