import { expect, test } from 'vitest';
import { loadParsers } from '../index.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const team = (labels = ['team'], maxChanges = 3) =>
  treePolicy('p', [{ inherit: { labels } }], { safety: { maxChanges } });
const maps = (name, count) => Array.from({ length: count }, (_, index) => object(`ConfigMap/${name}/c${index}`));
const teams = (bench, name, count) =>
  Array.from({ length: count }, (_, index) => bench.labels(`ConfigMap/${name}/c${index}`).team);

/** Namespaces with `team: web`, each with so many ConfigMaps. */
function labelled(sizes) {
  const bench = new Bench().configure([team()]);
  for (const [name, count] of Object.entries(sizes)) bench.add(namespace(name, { team: 'web' }), maps(name, count));
  bench.writes = [];
  return bench;
}

test('adding a key never waits, and a change within the limit is written', () => {
  const bench = labelled({ big: 10, small: 3 }).label('Namespace/small', { team: 'api' });
  expect(teams(bench, 'big', 10)).toEqual(Array(10).fill('web'));
  expect(teams(bench, 'small', 3)).toEqual(['api', 'api', 'api']);
  expect(bench.pending('p')).toBeUndefined();
});

test('past the limit nothing is written, and undoing the cause ends the wait', () => {
  const bench = labelled({ a: 4 }).label('Namespace/a', { team: 'wbe' });
  expect(bench.pending('p')).toMatchObject({
    objects: 4,
    changes: [{ key: 'label team', from: 'web', to: 'wbe', source: 'Namespace a', objects: 4 }],
  });
  bench.label('Namespace/a', { team: 'web' });
  expect([bench.pending('p'), bench.writes]).toEqual([undefined, []]);
});

test('a mistyped key and the deletion of the policy both wait', () => {
  const bench = labelled({ a: 4 }).configure([team(['taem'])]);
  expect(bench.pending('p').objects).toBe(4);
  bench.configure([team()]).deletePolicy('p');
  expect([bench.pending('p').objects, bench.writes]).toEqual([4, []]);
  expect(teams(bench.approve('p'), 'a', 4)).toEqual(Array(4).fill(undefined));
});

test('small changes add up for a minute', () => {
  const bench = labelled({ a: 2, b: 2, c: 2 }).label('Namespace/a', { team: 'x' });
  bench.now += 61_000;
  bench.label('Namespace/b', { team: 'x' });
  bench.now += 59_000;
  bench.label('Namespace/c', { team: 'x' });
  expect(['a', 'b', 'c'].map((name) => teams(bench, name, 1)[0])).toEqual(['x', 'x', 'web']);
  bench.now += 600_000;
  expect(bench.restart().pending('p').objects).toBe(2);
});

test('drift is mended on any number of objects, even during a wait', () => {
  const bench = labelled({ a: 5, b: 5 }).label('Namespace/b', { team: 'x' });
  for (const { ref } of maps('a', 5)) bench.label(ref, { team: null });
  expect(teams(bench, 'a', 5)).toEqual(Array(5).fill('web'));
  expect(bench.pending('p').objects).toBe(5);
});

test('a new object gets what its siblings have, and the id stays', () => {
  const bench = labelled({ a: 4 }).label('Namespace/a', { team: 'x' });
  const { id } = bench.pending('p');
  bench.add(object('ConfigMap/a/c4')).remove('ConfigMap/a/c0');
  expect(bench.labels('ConfigMap/a/c4')).toEqual({ team: 'web' });
  expect(bench.pending('p')).toMatchObject({ id, objects: 4 });
});

test("one policy's wait gives no old value in the name of another", () => {
  const only = (name) => ({ from: [{ kind: 'Namespace', name }] });
  const rules = [{ inherit: { labels: ['team'] } }];
  const bench = new Bench()
    .configure([treePolicy('p', rules, { ...only('a'), safety: { maxChanges: 3 } }), treePolicy('q', rules, only('b'))])
    .add(namespace('a', { team: 'web' }), maps('a', 4), namespace('b', { team: 'web' }), maps('b', 1))
    .label('Namespace/a', { team: 'x' });
  bench.paused = true;
  bench.label('Namespace/b', { team: 'x' }).add(object('ConfigMap/b/new'));
  for (const ref of ['Namespace/b', 'ConfigMap/b/new']) bench.deliver(ref);
  expect(bench.brake.plan(bench.node('ConfigMap/b/new')).changes).toMatchObject([{ to: 'x' }]);
});

test('an approval does not release a change that came after it was given', () => {
  const bench = labelled({ a: 4 }).label('Namespace/a', { team: 'x' });
  const { id } = bench.pending('p');
  bench.label('Namespace/a', { team: 'y' }).brake.of('p').approve({ id });
  expect(bench.settle().pending('p').id).not.toBe(id);
  expect(bench.writes).toEqual([]);
});

test('what is left of a staged rollout waits, however small, and through a restart', () => {
  const bench = labelled({ dev: 4, prod: 1 }).configure([team(['taem'])]);
  bench.approve('p', ['dev']).restart();
  expect([...teams(bench, 'dev', 1), ...teams(bench, 'prod', 1)]).toEqual([undefined, 'web']);
  expect(teams(bench.approve('p'), 'prod', 1)).toEqual([undefined]);
});

test('raising the limit releases the changes', () => {
  const bench = labelled({ a: 4 }).label('Namespace/a', { team: 'x' });
  expect(teams(bench.configure([team(['team'], 4)]), 'a', 4)).toEqual(['x', 'x', 'x', 'x']);
});

test("other policies go on, and an annotation's values stay out of what waits", () => {
  const notes = treePolicy('q', [{ inherit: { annotations: ['note'] } }], { safety: { maxChanges: 1 } });
  const bench = labelled({ a: 2 }).configure([team(), notes]).annotate('Namespace/a', { note: 'secret one' });
  bench.annotate('Namespace/a', { note: 'secret two' }).label('Namespace/a', { team: 'x' });
  expect(teams(bench, 'a', 2)).toEqual(['x', 'x']);
  expect(bench.pending('q').objects).toBe(2);
  expect(JSON.stringify([bench.pending('q'), bench.brake.of('q').record])).not.toContain('secret');
});

test('during a wait, an applier that sets its own value again has it displaced by the earlier one', () => {
  const rules = [{ inherit: { labels: ['team'] }, onConflict: 'Overwrite' }];
  const bench = new Bench()
    .add(namespace('a', { team: 'web' }), maps('a', 4))
    .apply('ConfigMap/a/c0', { labels: { team: 'mine' } })
    .configure([treePolicy('p', rules, { safety: { maxChanges: 3 } })])
    .label('Namespace/a', { team: 'wbe' });
  const { id } = bench.pending('p');
  bench.apply('ConfigMap/a/c0', { labels: { team: 'mine' } });
  expect(teams(bench, 'a', 4)).toEqual(Array(4).fill('web'));
  expect(bench.pending('p')).toMatchObject({ id, objects: 4 });
  expect(teams(bench.approve('p'), 'a', 4)).toEqual(Array(4).fill('wbe'));
  expect(teams(bench.deletePolicy('p').approve('p'), 'a', 1)).toEqual(['mine']);
});

test('a tag that waits reaches neither a new object nor one whose annotation is set again', async () => {
  const tags = { annotation: 'tags', values: { team: 'labels.team', fixed: "'yes'" } };
  const rules = [{ inherit: { labels: ['team'] } }, { tags, to: [{ kind: 'ConfigMap' }] }];
  const policies = [treePolicy('p', rules, { safety: { maxChanges: 3 } })];
  await loadParsers(policies);
  const bench = new Bench().configure(policies).add(namespace('a', { team: 'web' }), maps('a', 4));
  const texts = () => ['c0', 'c4'].map((name) => bench.annotations(`ConfigMap/a/${name}`).tags);
  const { id } = bench.label('Namespace/a', { team: 'wbe' }).pending('p');
  bench.annotate('ConfigMap/a/c0', { tags: 'a=1' }).add(object('ConfigMap/a/c4'));
  expect(texts()).toEqual(['a=1,fixed=yes,team=web', 'fixed=yes,team=web']);
  expect(bench.pending('p')).toMatchObject({ id, objects: 5 });
  bench.approve('p');
  expect(texts()).toEqual(['a=1,fixed=yes,team=wbe', 'fixed=yes,team=wbe']);
});

test('a bare pod gets the value that only the owned pods beside it have', () => {
  const rules = [{ inherit: { labels: ['team'] }, to: [{ kind: 'Pod' }] }];
  const pods = ['p0', 'p1'].map((name) => object(`Pod/a/${name}`, {}, { owners: ['ReplicaSet/a/web'] }));
  const bench = new Bench()
    .configure([treePolicy('p', rules, { safety: { maxChanges: 1 } })])
    .add(namespace('a', { team: 'web' }), object('ReplicaSet/a/web'), pods)
    .label('Namespace/a', { team: 'wbe' });
  expect(bench.add(object('Pod/a/bare')).labels('Pod/a/bare')).toEqual({ team: 'web' });
});

test('an own value that equals the earlier one is not written during a wait', () => {
  const rules = [{ inherit: { labels: ['team'] }, onConflict: 'Overwrite' }];
  const bench = new Bench()
    .add(namespace('a', { team: 'web' }), maps('a', 4), object('ConfigMap/a/own', { team: 'web' }))
    .configure([treePolicy('p', rules, { safety: { maxChanges: 3 } })]);
  bench.writes = [];
  expect(bench.label('Namespace/a', { team: 'wbe' }).pending('p').objects).toBe(5);
  expect(bench.writes).toEqual([]);
});
