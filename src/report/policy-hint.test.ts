import { expect, test } from 'vitest';
import { policyHint } from './policy-hint.ts';

const known = ['cost', 'data/release', 'shop/release'];
const tenant = (id) => `; a MetadataPolicy is named with its namespace, even with -n: did you mean "${id}"?`;

test.each([
  ['cots', undefined, '; did you mean "cost"?'],
  ['cmp/cost', undefined, '; did you mean "cost"?'],
  ['release', 'shop', tenant('shop/release')],
  ['relaese', 'shop', tenant('shop/release')],
  ['release', undefined, tenant('data/release')],
  ['mp/release', 'shop', '; did you mean "shop/release"?'],
  ['shpo/release', undefined, '; did you mean "shop/release"?'],
  ['billing', undefined, '; the policies in sight are cost, data/release, shop/release'],
])('%s, with -n %s', (typed, namespace, hint) => {
  expect(policyHint(typed, known, namespace)).toBe(hint);
});

test('with no policy in sight there is nothing to suggest', () => {
  expect(policyHint('cost', [], undefined)).toBe('');
});
