import { expect, test } from 'vitest';
import { importedPolicy } from './hnc-policy.ts';

test('an installed policy gains only the keys that none of its inherit rules hands down', () => {
  const rules = [{ inherit: { labels: ['example.com/*'] } }, { set: { labels: { tier: 'gold' } } }];
  const first = importedPolicy(['team'], undefined);
  const installed = { ...first.object, spec: { ...first.object.spec, rules } };
  expect(importedPolicy(['example.com/owner', 'tier', 'team'], installed).added).toEqual(['tier', 'team']);
  expect(importedPolicy(['team'], first.object).added).toEqual([]);
});
