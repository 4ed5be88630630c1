// Recovering an ID reads the objects below a source. A tenant's policy may read only what its account may list.
import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy } from '../testing/objects.ts';

const app = 'App/shop/a';
const annotations = { 'o.io/kind': 'App', 'o.io/namespace': 'shop', 'o.io/name': 'a' };

/** The ID that the App gets, when one other object names it and has the ID label. */
function idBeside(ref, holder = { annotations }, own = {}) {
  const rules = [{ identify: { prefix: 'o.io', label: 'code' } }];
  const seesAll = policy('all', { from: [{ kind: '*' }], rules: [{ set: { labels: { seen: 'yes' } } }] });
  const from = [{ kind: 'App' }, { kind: 'Secret' }];
  return new Bench()
    .add(namespace('shop'), namespace('lab'), object(ref, { code: 'known' }, holder), object(app, own))
    .configure([
      seesAll,
      policy('shop/t', { from, rules }, { mayList: ({ kind }) => !['Secret', 'ConfigMap'].includes(kind) }),
    ])
    .labels(app).code;
}

test('an ID is recovered from an object that the account may list', () => {
  expect(idBeside('Part/shop/p')).toBe('known');
});

test.each(['ConfigMap/shop/c', 'Part/lab/p', 'Part/global'])('but not from %s', (ref) => {
  expect(idBeside(ref)).toHaveLength(36);
});

test('an object that the account may not list is no rival for an ID', () => {
  expect(idBeside('Secret/shop/s', {}, { code: 'known' })).toBe('known');
});
