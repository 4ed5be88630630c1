import { expect, test } from 'vitest';
import { Bench } from '../engine/testing/bench.ts';
import { namespace, object, treePolicy } from '../engine/testing/objects.ts';
import { idlePolicies } from './idle.ts';

const inherit = (...labels) => [{ inherit: { labels } }];

function idle(rules, spec = {}, ids = ['cost']) {
  const bench = new Bench().configure([treePolicy('cost', rules, spec)]);
  return idlePolicies(bench.add(namespace('shop', { team: 'a' }), object('ConfigMap/shop/settings')).engine, ids);
}

test('a policy with nothing to give is told where its slip is', () => {
  expect(idle(inherit('team'), { from: [{ kind: 'Namespace', name: 'shpo' }] })).toEqual([
    'the policy cost has no source: no object matches "from"',
  ]);
  const installed = {
    ...treePolicy('cost', inherit('team'), { from: [{ kind: 'Namespace', name: 'shpo' }] }),
    lastFrom: 'unknown',
  };
  expect(idlePolicies(new Bench().configure([installed]).engine, ['cost'])).toEqual([
    'the policy cost has no source: "from" matches nothing, and names the Namespace shpo, which cannot be found',
  ]);
  expect(idle(inherit('team'), { through: ['owner'] })).toEqual([
    'the policy cost reaches nothing below its 1 source: check "through" (owner) with "heirloom tree"',
  ]);
  expect(idle(inherit('taem'))).toEqual([
    'the policy cost finds none of its keys on its 1 source: no source has the label taem; did you mean "team"?',
  ]);
});

test('a policy that is in step, paused or not asked about is passed over', () => {
  expect(idle(inherit('team', 'tier'))).toEqual([]);
  expect(idle(inherit('te*'))).toEqual([]);
  expect(idle([{ set: { labels: { a: 'b' } } }], { through: ['owner'] })).toEqual([]);
  expect(idle(inherit('taem'), { mode: 'DryRun' })).toEqual([]);
  expect(idle(inherit('taem'), {}, [])).toEqual([]);
});
