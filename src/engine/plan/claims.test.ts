import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { record, runs } from '../testing/arbitrary.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const ref = 'ConfigMap/shop/a';
const cost = (onConflict) => treePolicy('cost', [{ inherit: { labels: ['team'], annotations: ['team'] }, onConflict }]);
const manifest = (team?) => ({ labels: { app: 'a', ...(team && { team }) }, annotations: { ...(team && { team }) } });
const values = (bench, of = ref) => [bench.labels(of).team, bench.annotations(of).team];
const managers = (bench, of = ref) => bench.store.get(of).metadata.managedFields;

function start(onConflict, team?) {
  return new Bench()
    .add({ ...namespace('shop', { team: 'a' }), annotations: { team: 'a' } }, object(ref))
    .apply(ref, manifest(team))
    .configure([cost(onConflict)]);
}

describe.each(['Overwrite', 'Exclusive'])('under %s', (onConflict) => {
  test.each([
    ['the same value', 'own', 'own'],
    ['another value', 'newer', 'newer'],
    ['the value that is handed down', 'a', 'a'],
    ['no value', undefined, undefined],
  ])('an apply of %s succeeds, and is what withdrawal leaves', (_, team, left) => {
    const bench = start(onConflict, 'own').apply(ref, manifest(team));
    expect(values(bench)).toEqual(['a', 'a']);
    bench.label('Namespace/shop', { team: 'b' }).deletePolicy('cost');
    expect(values(bench)).toEqual([left, left]);
    expect(JSON.stringify(bench.store.get(ref))).not.toContain('heirloom');
    expect(values(bench.apply(ref, manifest()))).toEqual([undefined, undefined]);
  });
});

test('a value that Exclusive removed does not come back once its applier has dropped it', () => {
  const removed = () =>
    start('Exclusive', 'own').patch('Namespace/shop', { metadata: { labels: null, annotations: null } });
  expect(values(removed())).toEqual([undefined, undefined]);
  expect(values(removed().deletePolicy('cost'))).toEqual(['own', 'own']);
  const bench = removed().apply(ref, manifest()).deletePolicy('cost');
  expect(values(bench)).toEqual([undefined, undefined]);
  expect(JSON.stringify(bench.store.get(ref))).not.toContain('heirloom');
});

test.each(['own', 'a'])('under Keep the applied value %s wins, and stays when the source changes', (team) => {
  const bench = start('Keep').apply(ref, manifest(team)).label('Namespace/shop', { team: 'b' });
  expect(values(bench)).toEqual([team, team]);
});

test("a displaced value that was not the applier's goes back to its own manager", () => {
  const bench = start('Keep').label(ref, { team: 'jo' }, 'kubectl-label');
  const before = managers(bench).filter(({ manager }) => manager !== 'heirloom');
  bench
    .configure([cost('Overwrite')])
    .apply(ref, manifest())
    .deletePolicy('cost');
  expect(bench.labels(ref).team).toBe('jo');
  expect(managers(bench)).toEqual(expect.arrayContaining(before));
});

test('after an annotation wipe the notes bear witness to a label, and to what it displaced', () => {
  const bench = start('Overwrite', 'own');
  bench.paused = true;
  bench.patch(ref, { metadata: { annotations: null } }).deletePolicy('cost');
  expect(bench.settle().store.get(ref).metadata.labels).toEqual({ app: 'a', team: 'own' });
});

test('a restore from backup does not make an apply conflict with the tool that restored', () => {
  const bench = start('Keep');
  const { labels, annotations } = bench.store.get(ref).metadata;
  bench.store.create(object(ref, labels, { annotations }), 'velero');
  expect(values(bench.apply(ref, manifest()).apply(ref, manifest('own')))).toEqual(['own', 'own']);
});

test('claims stay on an object with no applier, and go when it gets one', () => {
  const bench = new Bench().add(namespace('shop', { team: 'a' }), object(ref)).configure([cost('Keep')]);
  expect(bench.restart().writes).toHaveLength(1);
  expect(bench.apply(ref, manifest()).apply(ref, manifest('own')).labels(ref).team).toBe('own');
});

test('in any history no apply fails, and withdrawal leaves what the applies alone would have', () => {
  const team = fc.constantFrom(undefined, 'a', 'b', 'own');
  const onConflict = fc.constantFrom('Keep', 'Overwrite', 'Exclusive');
  const step = fc.oneof(
    record({ applied: fc.tuple(team) }),
    record({ source: fc.tuple(team) }),
    record({ onConflict }),
  );
  fc.assert(
    fc.property(onConflict, team, fc.array(step, { maxLength: 10 }), (first, own, steps) => {
      const bench = start(first, own);
      const twin = 'ConfigMap/unmanaged/a';
      bench.add(object(twin)).apply(twin, manifest(own));
      for (const { applied, source, onConflict } of steps) {
        if (applied) for (const each of [ref, twin]) bench.apply(each, manifest(applied[0]));
        const keys = { team: source?.[0] ?? null };
        if (source) bench.patch('Namespace/shop', { metadata: { labels: keys, annotations: keys } });
        if (onConflict) bench.configure([cost(onConflict)]);
      }
      bench.deletePolicy('cost');
      expect([values(bench), managers(bench)]).toEqual([values(bench, twin), managers(bench, twin)]);
    }),
    runs(100),
  );
});
