// Whose a key is, when the two witnesses or two authors differ.
import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const ref = 'ConfigMap/shop/a';
const team = (name, rule = {}) =>
  treePolicy(name, [{ inherit: { labels: ['team'] }, onConflict: 'Overwrite', ...rule }], { through: ['namespace'] });
const start = (own) => new Bench().add(namespace('shop', { team: 'a' }), object(ref, own)).configure([team('old')]);

test('with the ledger lost, a key that has a second owner in managedFields is own', () => {
  const bench = start();
  const { metadata } = bench.store.get(ref);
  const second = {
    manager: 'other',
    operation: 'Update',
    fieldsV1: { 'f:metadata': { 'f:labels': { 'f:team': {} } } },
  };
  bench.patch(ref, { metadata: { annotations: null, managedFields: [...metadata.managedFields, second] } });
  expect(bench.deletePolicy('old').labels(ref)).toEqual({ team: 'a' });
});

test.each([{}, { team: 'own' }])('adopt takes an orphan over, with what it displaced: %j', (own) => {
  const bench = start(own).configure([team('new')]);
  expect(bench.deletePolicy('new').labels(ref)).toEqual({ team: 'a' });

  bench.options = { adopt: 'new' };
  expect(bench.configure([team('new')]).labels(ref)).toEqual({ team: 'a' });
  expect(bench.deletePolicy('new').store.get(ref).metadata.labels).toEqual(own);
});

describe("a lock that has displaced a hub's entry", () => {
  const fromHub = (own) => {
    const copy = `edge:${ref}`;
    const hub = new Bench()
      .add(namespace('shop'), object(ref), object('edge:Namespace/shop'), object(copy, own))
      .configure([
        treePolicy('hub', [{ set: { labels: { team: 'hubs' } }, onConflict: 'Overwrite' }], {
          through: ['namespace', 'same-name'],
        }),
      ]);
    const { labels, annotations } = hub.store.get(copy).metadata;
    return object(ref, labels, { annotations });
  };

  test.each([{}, { team: 'own' }])("gives back the own labels %j, and never the hub's as own", (own) => {
    const member = new Bench().add(namespace('shop', { team: 'a' }), fromHub(own));
    expect(member.labels(ref)).toEqual({ team: 'hubs' });
    expect(member.configure([team('lock', { locked: true })]).labels(ref)).toEqual({ team: 'a' });
    expect(member.deletePolicy('lock').store.get(ref).metadata.labels).toEqual(own);
  });
});
