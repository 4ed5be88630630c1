import { expect, test } from 'vitest';
import { isRegistered } from './selectors.ts';

const system = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system'] };
const webhook = (terms, rest = {}) => ({
  name: 'a',
  namespaceSelector: { matchExpressions: terms },
  objectSelector: {},
  ...rest,
});

test.each([
  ['an added exclusion', webhook([{ key: 'control-plane', operator: 'DoesNotExist' }, system]), true],
  ['more excluded names', webhook([{ ...system, values: ['gke-gmp-system', 'kube-system'] }]), true],
  ['an excluded object', webhook([system], { objectSelector: { matchExpressions: [system] } }), true],
  ['a lost term', webhook([]), false],
  ['a term that includes', webhook([system, { key: 'a', operator: 'Exists' }]), false],
  ['a required label', webhook([system], { objectSelector: { matchLabels: { a: 'b' } } }), false],
  ['another field', webhook([system], { failurePolicy: 'Ignore' }), false],
])('with %s, a webhook counts as registered or not', (_, registered, expected) => {
  expect(isRegistered([registered], [webhook([system])])).toBe(expected);
});
