import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy } from '../testing/objects.ts';

const id = 'o.io/id';
const [app, part, pod] = ['App/n/a', 'Part/n/p', 'Pod/n/p'];
const ids = (rule = {}, spec = {}) =>
  policy('ids', {
    from: [{ kind: 'App' }],
    through: ['owner', 'identity'],
    rules: [{ identify: { prefix: 'o.io' }, ...rule }],
    ...spec,
  });

function start(labels = {}, rule = {}) {
  const bench = new Bench()
    .add(namespace('n'), object(app, labels), object(part, {}, { owners: [app] }), object(pod, {}, { owners: [part] }))
    .configure([ids(rule)]);
  return { bench, first: bench.labels(app)[id] };
}

test('a source gets a UUID, and what hangs below it the ID and the name, at one write each', () => {
  const { bench, first } = start();
  expect(first).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/);
  expect(bench.labels(part)).toEqual({ [id]: first });
  expect(bench.annotations(part)).toEqual({ 'o.io/name': 'a', 'o.io/namespace': 'n', 'o.io/kind': 'App' });
  expect(bench.writes.map(({ ref }) => ref).sort()).toEqual([app, part]);
});

test('pods get it only where to names them, and the source needs no naming', () => {
  const { bench, first } = start({}, { to: [{ kind: 'Pod' }] });
  expect([bench.labels(part), bench.labels(pod)]).toEqual([{}, { [id]: expect.stringMatching(first) }]);
});

test('an ID is adopted, also under another label, but never an empty one', () => {
  expect(start({ [id]: 'old' }).bench.labels(part)).toEqual({ [id]: 'old' });
  expect(start({ pid: 'old' }, { identify: { prefix: 'o.io', label: 'pid' } }).bench.labels(part)).toEqual({
    pid: 'old',
  });
  expect(start({ [id]: '' }).first).toHaveLength(36);
});

test('long names stay whole, and a cluster-scoped source gives no namespace', () => {
  const names = ['a', 'b'].map((last) => 'x'.repeat(252) + last);
  const { bench } = start();
  for (const name of names) bench.add(object(`App/${name}`), object(`Part/n/${name}`, {}, { owners: [`App/${name}`] }));
  expect(names.map((name) => bench.annotations(`Part/n/${name}`))).toEqual(
    names.map((name) => ({ 'o.io/name': name, 'o.io/kind': 'App' })),
  );
  expect(bench.labels(`Part/n/${names[0]}`)).not.toEqual(bench.labels(`Part/n/${names[1]}`));
});

test('the nearest source wins, even under Overwrite', () => {
  const { bench, first } = start({}, { onConflict: 'Overwrite' });
  bench.add(object('App/n/inner', {}, { owners: [app] }), object('Part/n/q', {}, { owners: ['App/n/inner'] }));
  expect(bench.labels('Part/n/q')).toEqual(bench.labels('App/n/inner'));
  expect(bench.labels('Part/n/q')[id]).not.toBe(first);
});

test('it survives a restore with new UIDs and no owner references', () => {
  const { bench } = start();
  for (const [ref, stored] of bench.store.objects)
    bench.store.restore(ref, stored, { uid: `new-${ref}`, ownerReferences: null });
  expect(bench.restart().writes).toHaveLength(2);
});

test.each([[{ labels: null }], [{ labels: null, annotations: null }]])('it is recovered after %j', (metadata) => {
  const { bench } = start({ [id]: 'old' });
  expect(bench.patch(app, { metadata }).labels(app)).toEqual({ [id]: 'old' });
});

test('a copy gets a new one, whichever is older', () => {
  const { bench, first } = start();
  const { labels, annotations } = bench.store.get(app).metadata;
  bench.add(object('App/n/0', labels, { annotations, metadata: { creationTimestamp: '1970-01-01T00:00:01Z' } }));
  expect([app, part, 'App/n/0'].map((ref) => bench.labels(ref)[id] === first)).toEqual([true, true, false]);
});

test.each([
  ['the policy goes', (bench) => bench.deletePolicy('ids')],
  ['it stops being a source', (bench) => bench.configure([ids({}, { from: [{ kind: 'App', name: 'other' }] })])],
])('it stays on the source, and only there, when %s', (_, change) => {
  const { bench, first } = start();
  change(bench);
  expect([app, part].map((ref) => bench.store.get(ref).metadata)).toMatchObject([{ labels: { [id]: first } }, {}]);
  expect([bench.store.get(app).metadata.annotations, bench.labels(part), bench.annotations(part)]).toEqual([
    {},
    {},
    {},
  ]);
});

test('the identity link reaches what carries the ID, in any cluster, and holds it when the source goes', () => {
  const { bench, first } = start();
  const far = 'edge:Part/m/far';
  expect(bench.add(object(far, { [id]: first })).annotations(far)['o.io/name']).toBe('a');
  expect(bench.remove(app).annotations(far)['o.io/name']).toBe('a');
});

test('another link outranks an ID that Heirloom wrote', () => {
  const { bench } = start();
  bench.configure([ids({}, { through: ['identity', 'owner'] })]).add(object('App/n/b'));
  bench.patch(part, { metadata: { ownerReferences: bench.store.ownerReferences(['App/n/b']) } });
  expect(bench.labels(part)).toEqual(bench.labels('App/n/b'));
});

test('one more object that carries an ID affects no other', () => {
  const { bench, first } = start();
  bench.add(['q', 'r', 's'].map((name) => object(`Part/n/${name}`, { [id]: first })));
  bench.store.create(object('Part/n/t', { [id]: first }));
  bench.deliver('Part/n/t');
  expect([...bench.engine.changed()].map(({ object }) => object.name)).toEqual(['t']);
});
