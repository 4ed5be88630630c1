import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { rollBack, settleFirst, withDeployments } from '../testing/deployments.ts';
import { link, namespace, policy, treePolicy, workload } from '../testing/objects.ts';

const web = 'Deployment/shop/web';
const [first, second] = ['ReplicaSet/shop/web-1', 'ReplicaSet/shop/web-2'];
const inherit = { annotations: ['note'] };
const start = (handed = { note: 'handed' }) =>
  withDeployments(new Bench()).add(
    { ...namespace('shop'), annotations: handed },
    workload(web, {}, { annotations: { note: 'own' } }),
  );
const release = (bench, version) => bench.patch(web, { spec: { template: { metadata: { labels: { version } } } } });
const notes = (bench, ...refs) => refs.map((ref) => bench.annotations(ref).note);
const written = (bench) => bench.writes.map(({ ref }) => ref);

function withdraw(bench, id = 'p') {
  bench.paused = false;
  bench.deletePolicy(id);
  const left = [...bench.store.objects.values()].map(({ metadata }) => metadata.annotations);
  expect(JSON.stringify(left)).not.toContain('heirloom');
  return bench;
}

/** Kubernetes acts on these steps, and Heirloom sees none of them until the last is over. */
function whileDown(bench, ...steps) {
  bench.paused = true;
  for (const step of steps) step().react(web);
  return bench.restart().settle();
}

describe.each([
  ['only the Deployment', [{ kind: 'Deployment' }]],
  ['its ReplicaSets too', undefined],
])('with a rule that writes %s', (_, to) => {
  const configure = (bench, onConflict = 'Keep') => bench.configure([treePolicy('p', [{ inherit, to, onConflict }])]);

  test.each(['Keep', 'Overwrite', 'Exclusive'])(
    'a ReplicaSet keeps the annotation that its Deployment drops under %s',
    (onConflict) => {
      const bench = configure(start(), onConflict).annotate(web, { note: null });
      expect(notes(bench, web, first)).toEqual(['handed', 'handed']);
      expect(notes(withdraw(bench), web, first)).toEqual([undefined, 'own']);
    },
  );

  test('a ReplicaSet keeps an annotation that was dropped before the policy came, and a new one does not gain it', () => {
    const bench = release(configure(start().annotate(web, { note: null })), '2');
    expect(notes(withdraw(bench), web, first, second)).toEqual([undefined, 'own', undefined]);
  });

  test('a rollback brings that annotation back to the Deployment, even while Heirloom is down', () => {
    const bench = configure(start()).annotate(web, { note: null });
    whileDown(
      bench,
      () => release(bench, '2'),
      () => rollBack(bench, web, first),
    );
    expect(notes(withdraw(bench), web, first, second)).toEqual(['own', 'own', undefined]);
  });

  test("an old ReplicaSet keeps its annotation when the Deployment is given that ReplicaSet's template again", () => {
    const bench = release(start().annotate(web, { note: null }), '2');
    whileDown(configure(bench), () => release(bench, null));
    expect(notes(bench, web, first)).toEqual(['handed', 'handed']);
    expect(notes(withdraw(bench), web, first, second)).toEqual([undefined, 'own', undefined]);
  });

  test('a ReplicaSet keeps that annotation if Heirloom sees a rollback away from it before Kubernetes does', () => {
    const bench = release(configure(start(), 'Overwrite'), '2').annotate(web, { note: null });
    bench.paused = true;
    settleFirst(rollBack(bench, web, first)).settle();
    expect(notes(withdraw(bench), web, first, second)).toEqual(['own', 'own', 'own']);
  });

  test('a later value that is dropped in its turn replaces the recorded one', () => {
    const bench = configure(start()).annotate(web, { note: null });
    whileDown(
      bench,
      () => bench.annotate(web, { note: 'later' }),
      () => bench.annotate(web, { note: null }),
    );
    expect(notes(withdraw(bench), web, first)).toEqual([undefined, 'later']);
  });

  test('a ReplicaSet gets the value that Exclusive removed before Kubernetes had copied it', () => {
    const bench = configure(start({}), 'Exclusive');
    bench.paused = true;
    settleFirst(bench.annotate(web, { note: 'later' })).settle();
    release(bench, '2').settle();
    expect(notes(withdraw(bench), web, first, second)).toEqual(['later', 'later', 'later']);
  });

  test('an old ReplicaSet that is current again gets the value that Exclusive has removed', () => {
    const bench = configure(release(start({}), '2').annotate(web, { note: 'later' }), 'Exclusive');
    release(release(bench, null), '2');
    expect(notes(withdraw(bench), web, first, second)).toEqual(['later', 'later', 'later']);
  });
});

describe("the record of a ReplicaSet's own value", () => {
  const rule = { inherit, to: [{ kind: 'Deployment' }] };
  const dropped = () => start().annotate(web, { note: null });

  test('costs one write, before that of the Deployment, and none after a restart', () => {
    expect(
      written(
        dropped()
          .configure([treePolicy('p', [rule])])
          .restart(),
      ),
    ).toEqual([first, web]);
  });

  test('is stored in a form that version 1 of the ledger allows', () => {
    const { annotations } = dropped()
      .configure([treePolicy('p', [rule])])
      .store.get(first).metadata;
    expect(annotations['ledger.heirloom.dev/337f0bfcf8388d81d973af15.own']).toBe(
      '{"v":1,"annotations":{"note":{"removed":true,"displaced":"own","policy":"p"}}}',
    );
  });

  test('is not made while the Deployment has a value of its own, or is given none', () => {
    expect(written(start().configure([treePolicy('p', [{ ...rule, onConflict: 'Overwrite' }])]))).toEqual([web]);
    expect(
      written(
        dropped()
          .annotate('Namespace/shop', { note: null })
          .configure([treePolicy('p', [rule])]),
      ),
    ).toEqual([]);
  });

  test('is made when the source gains the key, although the policy does not reach the ReplicaSet', () => {
    const spec = { from: [{ kind: 'ConfigMap' }], through: ['named'], rules: [rule] };
    const match = [{ parent: 'metadata.name', child: 'metadata.name' }];
    const named = link('named', { parent: { kind: 'ConfigMap' }, child: { kind: 'Deployment' }, match });
    const bench = dropped()
      .add({ ref: 'ConfigMap/shop/web' })
      .configure([policy('p', spec)], [named]);
    expect(notes(bench.annotate('ConfigMap/shop/web', { note: 'handed' }), web)).toEqual(['handed']);
    expect(notes(withdraw(bench), first)).toEqual(['own']);
  });

  test('holds up only that annotation if it is refused, at admission too', () => {
    const bench = dropped().label('Namespace/shop', { team: 'a' });
    bench.refuses = (ref) => ref === first;
    bench.configure([treePolicy('p', [{ ...rule, inherit: { ...inherit, labels: ['team'] } }])]);
    expect([bench.labels(web), notes(bench, web)]).toEqual([{ team: 'a' }, [undefined]]);
    expect(bench.engine.preview(bench.node(web).object, { admission: true }).writes).toEqual([]);
    expect(notes(bench.remove(first), web)).toEqual(['handed']);
  });

  test('does not hold up a locked key', () => {
    const bench = dropped();
    bench.refuses = (ref) => ref === first;
    bench.configure([
      treePolicy('p', [{ ...rule, onConflict: 'Overwrite', locked: true }], { through: ['namespace'] }),
    ]);
    expect(notes(bench, web)).toEqual(['handed']);
  });

  test("is written as the tenant's account for a tenant's policy", () => {
    const bench = dropped().configure([
      policy('shop/p', { from: [{ kind: 'Namespace' }], through: ['namespace'], rules: [rule] }),
    ]);
    expect(bench.writes.map(({ tenant }) => tenant)).toEqual(['shop/p', 'shop/p']);
    expect(notes(withdraw(bench, 'shop/p'), first)).toEqual(['own']);
  });

  test('goes under Retain, which keeps the value that was handed down', () => {
    const bench = dropped().configure([treePolicy('p', [rule], { onDelete: 'Retain' })]);
    expect(notes(withdraw(bench), web, first)).toEqual(['handed', 'handed']);
  });
});

describe('with a server-side applier', () => {
  const rule = { inherit, onConflict: 'Overwrite' };
  const manifest = { labels: { app: 'web' }, annotations: { note: 'applied' } };
  const without = { labels: { app: 'web' } };
  const configured = () =>
    withDeployments(new Bench())
      .add({ ...namespace('shop'), annotations: { note: 'handed' } }, workload(web))
      .apply(web, without)
      .configure([treePolicy('p', [rule])]);

  /** The applier drops the annotation after Heirloom has displaced it, and before Heirloom has given up its claim. */
  function dropAtOnce() {
    const bench = configured();
    bench.paused = true;
    bench.apply(web, manifest).deliver(web);
    while (bench.annotations(web).note === 'applied') bench.work();
    bench.react(web);
    bench.apply(web, without).paused = false;
    return bench.settle();
  }

  test('a ReplicaSet keeps a dropped annotation that the apply could not prune', () => {
    expect(notes(withdraw(dropAtOnce()), web, first)).toEqual([undefined, 'applied']);
  });

  test('a rollback brings back an annotation that the applier had dropped', () => {
    const bench = rollBack(release(dropAtOnce(), '2'), web, first);
    expect(notes(withdraw(bench), web, first, second)).toEqual(['applied', 'applied', undefined]);
  });

  test('a value that Exclusive removed stays dropped while the Deployment waits for its ReplicaSet', () => {
    const bench = configured().annotate('Namespace/shop', { note: null }).apply(web, manifest);
    bench.configure([treePolicy('p', [{ inherit, onConflict: 'Exclusive' }])]).paused = true;
    bench.annotate('Namespace/shop', { note: 'handed' }).apply(web, without).settle();
    expect(notes(withdraw(bench), web, first)).toEqual([undefined, 'applied']);
  });

  test("a rollback to before the applier's value does not make Heirloom's value the applier's", () => {
    const bench = rollBack(release(configured(), '2').apply(web, manifest), web, first);
    bench.configure([treePolicy('o', [rule]), ...bench.policies]).deletePolicy('p');
    expect(notes(withdraw(bench, 'o'), web, first, second)).toEqual([undefined, undefined, 'applied']);
  });
});
