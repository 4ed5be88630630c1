import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

const inherit = { labels: ['team'] };
const [shop, app, part] = ['Namespace/shop', 'App/shop/a', 'Part/shop/p'];

describe('a locked key', () => {
  const locked = treePolicy('lock', [{ inherit, onConflict: 'Overwrite', locked: true }], {
    through: ['namespace-tree', 'namespace'],
  });
  const start = (own = {}) =>
    new Bench().add(namespace('org', { team: 'a' }), namespace('shop', own, 'org'), object(app)).configure([locked]);

  test('does not get its displaced value back by leaving the tree, only when the lock goes', () => {
    const bench = start({ team: 'own' }).label(shop, { 'heirloom.dev/parent': null });
    expect([bench.labels(shop), bench.labels(app)]).toEqual([{}, {}]);
    expect(bench.deletePolicy('lock').labels(shop)).toEqual({ team: 'own' });
  });

  test.each([
    ['skip', { 'heirloom.dev/skip': '*' }],
    ['a corrupt ledger', { 'ledger.heirloom.dev/namespace': '{' }],
    [
      "another policy's entry",
      { 'ledger.heirloom.dev/namespace': '{"v":1,"labels":{"team":{"value":"a","policy":"x"}}}' },
    ],
    [
      "a hub's entry",
      { 'ledger.heirloom.dev/namespace': '{"v":1,"labels":{"team":{"value":"a","policy":"x","hub":"h"}}}' },
    ],
  ])('is not changed, or frozen, by %s', (_, annotations) => {
    const bench = start().annotate(shop, annotations);
    expect(bench.labels(shop)).toEqual({ team: 'a' });
    expect(bench.label('Namespace/org', { team: 'b' }).labels(shop)).toEqual({ team: 'b' });
  });

  test("on a topmost source is not taken for Heirloom's because of a manager's name", () => {
    expect(start().label('Namespace/org', { team: 'b' }, 'heirloom').labels('Namespace/org')).toEqual({ team: 'b' });
  });

  test('is not then taken by a higher offer that could not have displaced the own value', () => {
    const keep = treePolicy('keep', [{ set: { labels: { team: 'k' } } }], { priority: 1 });
    expect(start({ team: 'own' }).configure([locked, keep]).labels(shop)).toEqual({ team: 'a' });
  });

  test("is closed to a tenant's policy, even with nothing handed down", () => {
    const tenant = treePolicy('shop/t', [{ set: { labels: { team: 't' } } }]);
    expect(start().label('Namespace/org', { team: null }).configure([locked, tenant]).labels(app)).toEqual({});
  });
});

describe('a MetadataPolicy', () => {
  const start = (...policies) =>
    new Bench()
      .add(namespace('org', { team: 'org' }), namespace('shop', { env: 'prod' }, 'org'), namespace('sub', {}, 'shop'))
      .add(object('Operator/o', { team: 'o' }), object(app, {}, { owners: ['Operator/o'] }), object('App/sub/a'))
      .add(object(part, {}, { owners: [app] }))
      .configure(policies);
  const tenant = (rule, rest) =>
    policy('shop/t', { from: [{ kind: '*' }], through: ['namespace-tree', 'namespace', 'owner'], rules: [rule] }, rest);
  const writers = ({ writes }) => writes.map(({ ref, tenant }) => `${ref} ${tenant}`).sort();

  test('reads its Namespace and nothing above, and writes only inside it, as its account', () => {
    const bench = start(tenant({ inherit: { labels: ['*'] } }));
    expect([bench.labels(app), writers(bench)]).toEqual([{ env: 'prod' }, [`${app} shop/t`, `${part} shop/t`]]);
    expect(new Set(writers(bench.deletePolicy('shop/t'))).size).toBe(2);
    expect(bench.labels(app)).toEqual({});
  });

  test('neither reads nor writes a kind that its account may not list', () => {
    const bench = start().label(app, { team: 'hidden' });
    bench.configure([tenant({ inherit: { labels: ['*'] } }, { mayList: ({ kind }) => kind !== 'App' })]);
    expect([bench.labels(part), writers(bench)]).toEqual([{ env: 'prod' }, [`${part} shop/t`]]);
  });

  test('a value that its account could not write is not carried on by a cluster policy, nor does it block one', () => {
    const bench = start();
    bench.refuses = (_, write) => write.tenant !== undefined;
    const carrier = policy('c', {
      from: [{ kind: 'App' }],
      through: ['owner'],
      rules: [{ inherit }, { set: { labels: { c: 'y' } } }],
    });
    bench.configure([carrier, tenant({ set: { labels: { team: 't' } }, to: [{ kind: 'App' }] })]);
    expect([bench.labels(app), bench.labels(part)]).toEqual([{ c: 'y' }, { c: 'y' }]);
    bench.refuses = () => false;
    bench.engine.revisit(bench.node(app));
    expect(bench.settle().labels(part)).toEqual({ c: 'y', team: 't' });
  });

  test('its Exclusive rule removes nothing for a cluster policy until its account has', () => {
    const carrier = policy('c', { from: [{ kind: 'App' }], through: ['owner'], rules: [{ inherit }] });
    const bench = start(carrier).label(app, { team: 'own' });
    bench.refuses = (_, write) => write.tenant !== undefined;
    bench.configure([carrier, tenant({ inherit, onConflict: 'Exclusive', to: [{ kind: 'App' }] })]);
    expect([bench.labels(app), bench.labels(part)]).toEqual([{ team: 'own' }, { team: 'own' }]);
  });

  test('what it wrote is carried on until its account has written the next value', () => {
    const carrier = policy('c', { from: [{ kind: 'App' }], through: ['owner'], rules: [{ inherit }] });
    const setting = (team) => [carrier, tenant({ set: { labels: { team } }, to: [{ kind: 'App' }] })];
    const bench = start(...setting('first'));
    bench.refuses = (_, write) => write.tenant !== undefined;
    expect(bench.configure(setting('second')).labels(part)).toEqual({ team: 'first' });
  });

  test('in a cycle its values are not carried on, so that two policies do not take turns', () => {
    const carrier = policy('c', { from: [{ kind: '*' }], through: ['owner'], rules: [{ inherit }] });
    const bench = start();
    bench.patch(app, { metadata: { ownerReferences: bench.store.ownerReferences([part]) } });
    bench.configure([carrier, tenant({ set: { labels: { team: 't' } } })]);
    expect(writers(bench)).toEqual([`${app} shop/t`, `${part} shop/t`]);
  });

  test('is not applied at admission, like a policy that opts out', () => {
    const set = (key) => ({ set: { labels: { [key]: 'y' } } });
    const { engine } = start(
      tenant(set('t')),
      treePolicy('in', [set('in')]),
      treePolicy('out', [set('out')], { admission: false }),
    );
    const born = engine.project({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace: 'shop' } });
    expect(engine.preview(born, { admission: true }).changes.map(({ key: metadataKey }) => metadataKey)).toEqual([
      'in',
    ]);
  });
});
