import { describe, expect, test } from 'vitest';
import { Bench } from './testing/bench.ts';
import { namespace, object, policy, treePolicy, workload } from './testing/objects.ts';

const team = { inherit: { labels: ['team'] } };
const below = ['Namespace/shop', 'Deployment/shop/web', 'ReplicaSet/shop/web-1', 'Pod/shop/web-1-a'];

function company(rule = {}) {
  return new Bench()
    .add(
      namespace('org', { team: 'a' }),
      namespace('shop', {}, 'org'),
      workload('Deployment/shop/web'),
      object('ReplicaSet/shop/web-1', {}, { owners: ['Deployment/shop/web'] }),
      object('Pod/shop/web-1-a', {}, { owners: ['ReplicaSet/shop/web-1'] }),
    )
    .configure([treePolicy('cost', [{ ...team, ...rule }])]);
}

const teams = (bench) => below.map((ref) => bench.labels(ref).team);

describe('the main flows', () => {
  test('a label goes down, follows its source and comes off, at one write an object', () => {
    const bench = company();
    expect(teams(bench)).toEqual(['a', 'a', 'a', 'a']);
    expect(teams(bench.label('Namespace/org', { team: 'b' }))).toEqual(['b', 'b', 'b', 'b']);
    bench.label('Namespace/org', { team: null });
    for (const ref of below) expect([bench.labels(ref), bench.store.get(ref).metadata.annotations]).toEqual([{}, {}]);
    expect(bench.writes).toHaveLength(12);
  });

  test('a restart writes nothing', () => {
    expect(company().restart().writes).toHaveLength(4);
  });

  test('deleting the policy gives back what it displaced', () => {
    const bench = company({ onConflict: 'Overwrite' }).label('Namespace/shop', { team: 'mine' });
    expect(teams(bench)).toEqual(['a', 'a', 'a', 'a']);
    expect(teams(bench.deletePolicy('cost'))).toEqual(['mine', undefined, undefined, undefined]);
    expect(bench.writes.findLast(({ ref }) => ref === 'Namespace/shop').manager).toBe('heirloom-restore');
  });

  test('an object that moves gets the values of its new parent', () => {
    const bench = company().add(namespace('other', { team: 'c' }));
    expect(teams(bench.label('Namespace/shop', { 'heirloom.dev/parent': 'other' }))).toEqual(['c', 'c', 'c', 'c']);
  });

  test('the first object that a kind owns finds its owner, at admission too', () => {
    const bench = company().add(object('Widget/shop/w', { team: 'own' }), object('Gadget/shop/g', { team: 'other' }));
    bench.configure([policy('p', { from: [{ kind: '*get' }], through: ['owner'], rules: [team] })]);
    const ownerReferences = bench.store.ownerReferences(['Widget/shop/w']);
    const arriving = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p', namespace: 'shop', ownerReferences } };
    expect(bench.engine.preview(bench.engine.project(arriving)).changes).toMatchObject([{ to: 'own' }]);
    bench.add(object('Pod/shop/q', {}, { owners: ['Gadget/shop/g'] }));
    expect(bench.labels('Pod/shop/q')).toEqual({ team: 'other' });
  });

  test('a missing parent holds what lies below it', () => {
    expect(teams(company().remove('Namespace/org'))).toEqual(['a', 'a', 'a', 'a']);
  });
});
