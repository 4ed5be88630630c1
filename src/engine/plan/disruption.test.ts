import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy, workload } from '../testing/objects.ts';

const team = { inherit: { labels: ['team'] } };
const record = object('Secret/shop/release', { owner: 'helm', name: 'web' });
const kafka = object('Kafka/shop/bus', {}, { apiVersion: 'kafka.strimzi.io/v1' });
const start = (rule, ...objects) =>
  new Bench().configure([treePolicy('p', [rule])]).add(namespace('shop', { team: 'a', owner: 'jo' }), ...objects);
const ledgerKeys = (bench, ref) =>
  Object.keys(bench.store.get(ref).metadata.annotations ?? {}).filter((key) => key.startsWith('ledger.'));

test('builtIn matches the kinds of Kubernetes, and values pass through the rest', () => {
  const route = object('HTTPRoute/shop/r', {}, { apiVersion: 'gateway.networking.k8s.io/v1' });
  const ingress = object('Ingress/shop/i', {}, { apiVersion: 'networking.k8s.io/v1', owners: [route.ref] });
  const written = (builtIn) => {
    const bench = start({ ...team, to: [{ builtIn }] }, route, ingress);
    return [route, ingress].map(({ ref }) => bench.labels(ref).team);
  };
  expect(written(true)).toEqual([undefined, 'a']);
  expect(written(false)).toEqual(['a', undefined]);
});

describe('a sensitive object', () => {
  test.each([
    ['every kind', {}, [undefined, undefined]],
    ['a glob', { to: [{ kind: 'Ka*' }, { kind: 'Sec*' }] }, [undefined, undefined]],
    [
      'its kind, which is enough only where the kind is sensitive',
      { to: [{ kind: 'Kafka' }, { kind: 'Secret' }] },
      ['a', undefined],
    ],
    ['allowDisruption', { allowDisruption: true }, ['a', 'a']],
  ])('under a rule for %s', (_, more, expected) => {
    const bench = start({ ...team, ...more }, kafka, record, object('Pod/shop/broker', {}, { owners: [kafka.ref] }));
    expect([kafka, record].map(({ ref }) => bench.labels(ref).team)).toEqual(expected);
    expect(bench.problems(record.ref)).toEqual([]);
    bench.deletePolicy('p');
    expect([kafka, record].map(({ ref }) => bench.labels(ref).team)).toEqual([undefined, undefined]);
  });

  test.each([
    object('ConfigMap/shop/x', { owner: 'helm' }),
    object('Role/shop/x', { 'hnc.x-k8s.io/inherited-from': 'org' }),
    object(
      'Secret/shop/x',
      {},
      { annotations: { 'accurate.cybozu.com/from': 'org', 'accurate.cybozu.com/propagate': 'update' } },
    ),
    object('Secret/shop/x', {}, { annotations: { 'cephx-keyring': '' } }),
    workload('StatefulSet/shop/x', { application: 'spilo', 'cluster-name': 'db' }),
  ])('is known by its marks: $ref', (marked) => {
    const bench = start(team, marked);
    expect(bench.writes).toEqual([]);
    const [key] = bench.engine.explain(bench.node(marked.ref), { keys: ['team'] }).keys;
    expect(key.notOffered).toMatchObject([{ reason: 'sensitive' }]);
  });

  test('is never a pod or a namespace that is marked as a copy', () => {
    const mark = { 'hnc.x-k8s.io/inherited-from': 'org' };
    const bench = start(team, object('Pod/shop/x', mark), namespace('cart', mark, 'shop'));
    expect([bench.labels('Pod/shop/x').team, bench.labels('Namespace/cart').team]).toEqual(['a', 'a']);
  });

  test('keeps what was written, which holds up no deletion, until disruption is allowed', () => {
    const bench = start({ ...team, allowDisruption: true }, kafka);
    bench.configure([treePolicy('p', [team])]).label('Namespace/shop', { team: 'b' });
    expect(bench.labels(kafka.ref)).toEqual({ team: 'a' });
    expect(bench.problems(kafka.ref)).toEqual(['Sensitive team']);
    const [{ problems }] = bench.engine.explain(bench.node(kafka.ref)).keys;
    expect(problems[0].remedy).toContain('heirloom withdraw p --allow-disruption');
    expect(bench.deletePolicy('p').plan(kafka.ref)).toMatchObject({ counts: { owed: [], stays: ['p'] }, writes: [] });
    bench.options = { allowDisruption: true };
    bench.restart();
    expect([bench.labels(kafka.ref), ledgerKeys(bench, kafka.ref)]).toEqual([{}, []]);
  });

  test.each(['Overwrite', 'Exclusive'])('keeps the labels that Helm finds it by, even under %s', (onConflict) => {
    const bench = start({ inherit: { labels: ['*'] }, onConflict, allowDisruption: true }, record);
    expect(bench.labels(record.ref)).toEqual({ owner: 'helm', name: 'web', team: 'a' });
    const [owner] = bench.engine.explain(bench.node(record.ref), { keys: ['owner'] }).keys;
    expect(owner.notOffered).toMatchObject([{ reason: 'reserved' }]);
  });

  test('gets back at once an owner that was displaced on a Helm record', () => {
    const rule = { inherit: { labels: ['owner', 'team'] }, onConflict: 'Overwrite' };
    const written = start(rule, object(record.ref, { owner: 'HELM' })).store.get(record.ref).metadata;
    const labels = JSON.parse(JSON.stringify(written.labels).replace('HELM', 'helm'));
    const bench = start(rule, object(record.ref, labels, { annotations: written.annotations }));
    expect(bench.labels(record.ref)).toEqual({ owner: 'helm', team: 'a' });
  });

  test('is learned for one policy in one namespace, whatever kind the rule names, but never under a lock', () => {
    const disruptive = [{ group: '', kind: 'ConfigMap', namespace: 'shop', evidence: 'it rolled' }];
    const labelled = (more) => {
      const input = treePolicy('p', [{ ...team, to: [{ kind: 'ConfigMap' }], ...more }], { through: ['namespace'] });
      const bench = new Bench().configure([{ ...input, disruptive }]);
      for (const name of ['shop', 'cart']) bench.add(namespace(name, { team: 'a' }), object(`ConfigMap/${name}/x`));
      return [
        bench.labels('ConfigMap/shop/x').team,
        bench.labels('ConfigMap/cart/x').team,
        ...bench.problems('ConfigMap/shop/x'),
      ];
    };
    expect(labelled({})).toEqual([undefined, 'a', 'Disruptive']);
    expect(labelled({ allowDisruption: true })).toEqual(['a', 'a']);
    expect(labelled({ locked: true, onConflict: 'Overwrite' })).toEqual(['a', 'a']);
  });

  test('cannot keep a wrong value under a lock by wearing a mark', () => {
    const forged = object('Secret/shop/forged', { owner: 'helm', team: 'z' });
    const bench = new Bench()
      .configure([treePolicy('p', [{ ...team, locked: true, onConflict: 'Overwrite' }], { through: ['namespace'] })])
      .add(namespace('shop', { team: 'a' }), record, forged);
    expect([bench.labels(record.ref).team, bench.labels(forged.ref).team]).toEqual([undefined, 'a']);
  });
});

describe("a copy of an owner's ledger", () => {
  const copied = (bench) => bench.store.get('Widget/shop/w').metadata.annotations;
  const child = 'Deployment/shop/w';

  test('stays while its original does, and then goes', () => {
    const bench = start(team, object('Widget/shop/w'), object('Widget/shop/other'));
    bench.add(workload(child, { team: 'own' }, { owners: ['Widget/shop/w'], annotations: copied(bench) }));
    bench.label('Namespace/shop', { team: 'b' });
    expect(ledgerKeys(bench, child)).toEqual(['ledger.heirloom.dev/widget']);
    bench.annotate('Widget/shop/w', { 'heirloom.dev/skip': 'team' });
    expect(ledgerKeys(bench, child)).toEqual([]);
  });

  test('is never removed from a pod template, whatever another policy asks', () => {
    const other = treePolicy('other', [{ set: { labels: { x: 'y' } }, podTemplates: true }], {
      from: [{ name: 'none' }],
    });
    const bench = start(team, object('Widget/shop/w'));
    bench.configure([...bench.policies, other]).add(workload(child, {}, { owners: ['Widget/shop/w'] }));
    bench.patch(child, { spec: { template: { metadata: { annotations: copied(bench) } } } }, 'operator');
    const { spec } = structuredClone(bench.store.get(child));
    expect(bench.deletePolicy('p').plan(child).counts.owed).toEqual([]);
    expect(bench.store.get(child).spec).toEqual(spec);
  });
});
