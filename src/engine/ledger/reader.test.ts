import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

const ref = 'ConfigMap/shop/a';
const ledger = 'ledger.heirloom.dev/configmap';
const inherit = { labels: ['team'], annotations: ['note'] };
const cost = (rule = {}, name = 'cost') => treePolicy(name, [{ inherit, onConflict: 'Overwrite', ...rule }]);
const metadata = (bench, of = ref) => bench.store.get(of).metadata;
const values = (bench) => [bench.labels(ref).team, bench.annotations(ref).note];

function start(own = false, rule = {}) {
  return new Bench()
    .add({ ...namespace('shop', { team: 'a' }), annotations: { note: 'n'.repeat(99) } })
    .add(own ? object(ref, { team: 'own' }, { annotations: { note: 'own note' } }) : object(ref))
    .configure([cost(rule)]);
}

describe('displacing', () => {
  test('gives back the first own value after any number of changes, under its own manager', () => {
    const bench = start(true)
      .label('Namespace/shop', { team: 'b' })
      .label('Namespace/shop', { team: 'c' })
      .deletePolicy('cost');
    expect(metadata(bench)).toMatchObject({ labels: { team: 'own' }, annotations: { note: 'own note' } });
    expect(JSON.stringify(metadata(bench))).not.toContain('heirloom.dev');
    expect(bench.writes.map(({ manager }) => manager)).toEqual([
      'heirloom',
      'heirloom',
      'heirloom',
      'heirloom-restore',
    ]);
  });

  test('a patch that restores hands down nothing new', () => {
    const bench = start(true).configure([cost({ inherit: undefined, set: { labels: { other: 'x' } } })]);
    expect(
      bench.writes
        .slice(1)
        .filter((write) => write.ref === ref)
        .map(({ changes }) => changes.map(({ action }) => action)),
    ).toEqual([['restore', 'restore'], ['add']]);
  });

  test.each([
    ['edited', 'newer'],
    ['deleted', null],
  ])('an entry whose key was %s is dropped with what it displaced', (_, team) => {
    const bench = start(true).label(ref, { team });
    expect(bench.labels(ref)).toEqual({ team: 'a' });
    expect(bench.deletePolicy('cost').labels(ref).team).toBe(team ?? undefined);
  });

  test('an own value that equals the offer is not taken over, until it is adopted', () => {
    const equal = () => new Bench().add(namespace('shop', { team: 'a' }), object(ref, { team: 'a' }));
    expect(equal().configure([cost()]).deletePolicy('cost').writes).toEqual([]);
    const adopting = Object.assign(equal(), { options: { adopt: 'cost' } });
    expect(adopting.configure([cost()]).deletePolicy('cost').labels(ref)).toEqual({});
  });

  test('a value that the old tool had applied server-side is withdrawn once adopted', () => {
    const bench = new Bench().add(namespace('shop', { team: 'a' }), object(ref));
    bench.patch(ref, { metadata: { labels: { team: 'a', other: 'b' } } }, 'old-tool', 'Apply');
    bench.options = { adopt: 'cost' };
    expect(bench.configure([cost()]).deletePolicy('cost').labels(ref)).toEqual({ other: 'b' });
  });

  test('when the offer becomes the displaced value, that value is own again', () => {
    const bench = start(true).label('Namespace/shop', { team: 'own' });
    expect(bench.deletePolicy('cost').labels(ref)).toEqual({ team: 'own' });
  });
});

describe('the two witnesses', () => {
  test('managedFields alone keeps a label, and what it displaced, from being lost', () => {
    const bench = start(true)
      .patch(ref, { metadata: { annotations: null } })
      .deletePolicy('cost');
    expect(metadata(bench).labels).toEqual({ team: 'own' });
  });

  test('with both lost the label counts as own, and adopt mends it', () => {
    const bench = start(true);
    bench.store.restore(ref, { ...bench.store.get(ref), metadata: { ...metadata(bench), annotations: {} } });
    expect(bench.settle().node(ref).ownership.get('team')).toBe('a');
    bench.options = { adopt: 'cost' };
    expect(bench.restart().deletePolicy('cost').labels(ref)).toEqual({ team: 'own' });
  });

  test.each([
    ['stays', [], 'a'],
    ['goes, if the ledger was applied with it', [ledger], undefined],
  ])('a key that another manager has applied %s', (_, also, expected) => {
    const bench = start();
    const annotations = Object.fromEntries(also.map((key) => [key, metadata(bench).annotations[key]]));
    bench.patch(ref, { metadata: { labels: { team: 'a' }, annotations } }, 'flux', 'Apply').deletePolicy('cost');
    expect(bench.labels(ref).team).toBe(expected);
    expect(bench.node(ref).object.metadata.claims.size).toBe(0);
  });

  test('no forged entry takes a reserved key away', () => {
    const forged = JSON.stringify({ v: 1, labels: { 'job-name': { value: 'j', policy: 'cost' } } });
    const bench = start()
      .label(ref, { 'job-name': 'j' }, 'heirloom')
      .annotate(ref, { [ledger]: forged });
    expect(bench.deletePolicy('cost').labels(ref)).toEqual({ 'job-name': 'j' });
  });
});

describe("others' entries", () => {
  test('orphans are read as own values, and a policy of their name takes them back', () => {
    const bench = start(true)
      .configure([cost({ onConflict: 'Keep' }, 'next')])
      .label('Namespace/shop', { team: 'b' });
    expect([bench.labels(ref), bench.problems(ref)]).toEqual([{ team: 'a' }, ['Conflict team']]);
    expect(values(bench.configure([{ name: 'cost', spec: undefined, deleting: 'Withdraw' }]))).toEqual([
      'own',
      'own note',
    ]);
  });

  test("a hub's entry in a member is displaced there only by a locked rule", () => {
    const hubs = JSON.stringify({ v: 1, labels: { team: { value: 'hubs', policy: 'cost', hub: 'hub' } } });
    const bench = start().add(object(ref, { team: 'hubs' }, { annotations: { [ledger]: hubs } }));
    expect([bench.labels(ref), bench.problems(ref)]).toEqual([{ team: 'hubs' }, ['Conflict team']]);
    const locked = treePolicy('cost', [{ inherit, onConflict: 'Overwrite', locked: true }], { through: ['namespace'] });
    expect(bench.configure([locked]).labels(ref)).toEqual({ team: 'a' });
  });

  test("with only some of the policies, no other's entry is touched", () => {
    const { store } = start();
    const other = treePolicy('other', [
      { set: { labels: { team: 'x', more: 'y' } }, onConflict: 'Overwrite', to: [{ kind: 'ConfigMap' }] },
    ]);
    const bench = new Bench({ partial: true }, store).configure([other]);
    expect(bench.labels(ref)).toEqual({ team: 'a', more: 'y' });
    expect(JSON.parse(metadata(bench).annotations[ledger]).labels.team.policy).toBe('cost');
  });

  test("another kind's ledger is a copy: ignored, and removed once the original has gone", () => {
    const bench = start();
    const { labels, annotations } = metadata(bench);
    // The controller records the kind of a copy as it does a kind that it writes.
    const written = ['ConfigMap', 'Secret'].map((kind) => ({ group: '', kind }));
    bench.add(object('Secret/shop/a', labels, { annotations }));
    bench.configure(bench.policies.map((input) => ({ ...input, written }))).deletePolicy('cost');
    expect(metadata(bench, 'Secret/shop/a').labels).toEqual({ team: 'a' });
    expect(Object.keys(metadata(bench, 'Secret/shop/a').annotations)).toEqual(['note']);
  });
});

describe('a ledger that cannot be read', () => {
  test.each(['{', '', 'null', '[]', '{"v":"1"}', '{"v":1,"labels":[]}', '{"v":1,"labels":{"team":{"value":1}}}'])(
    '%j is reported and rebuilt, and loses no label',
    (corrupt) => {
      const bench = start();
      bench.paused = true;
      bench
        .annotate(ref, { [ledger]: corrupt })
        .annotate('Namespace/shop', { note: null })
        .deliver(ref);
      expect(bench.problems(ref)).toEqual(['CorruptLedger']);
      expect(values(bench.settle().deletePolicy('cost').settle())).toEqual([undefined, 'n'.repeat(99)]);
    },
  );

  test('a newer one leaves the object alone, except for locks, and is never overwritten', () => {
    const newer = '{"v":3,"unheard":"of"}';
    const bench = start()
      .annotate(ref, { [ledger]: newer })
      .label('Namespace/shop', { team: 'b' });
    expect([bench.labels(ref), bench.problems(ref)]).toEqual([{ team: 'a' }, ['NewerLedger team']]);
    bench.configure([
      treePolicy('cost', [{ inherit, onConflict: 'Overwrite', locked: true }], { through: ['namespace'] }),
    ]);
    expect([bench.labels(ref), metadata(bench).annotations[ledger]]).toEqual([{ team: 'b' }, newer]);
  });
});

describe('256 KiB', () => {
  const crowded = (annotations, own) =>
    new Bench()
      .add({ ...namespace('shop', { team: 'a' }), annotations }, object(ref, {}, { annotations: own }))
      .configure([cost({ inherit: { labels: ['team'], annotations: ['*'] } })]);

  test.each([
    ['other annotations', { filler: 'é'.repeat(100_000) }],
    ['last-applied-configuration', { 'kubectl.kubernetes.io/last-applied-configuration': 'x'.repeat(200_000) }],
    ['the value to displace', { big: 'x'.repeat(200_000) }],
  ])('a value that does not fit beside %s is reported, and the rest is written', (_, own) => {
    const bench = crowded({ big: 'y'.repeat(100_000), note: 'n' }, own);
    expect([values(bench), bench.problems(ref)]).toEqual([['a', 'n'], ['TooLarge @big']]);
  });

  test('no label is written without room for its entry', () => {
    const bench = crowded({}, { filler: 'x'.repeat(256 * 1024 - 20) });
    expect([bench.labels(ref), bench.problems(ref)]).toEqual([{}, ['TooLarge team']]);
  });

  test('nor removed', () => {
    const bench = new Bench()
      .add(namespace('shop'), object(ref, { team: 'own' }, { annotations: { filler: 'x'.repeat(256 * 1024 - 20) } }))
      .configure([cost({ onConflict: 'Exclusive' })]);
    expect([bench.labels(ref), bench.problems(ref)]).toEqual([{ team: 'own' }, ['TooLarge team']]);
  });

  test('of many keys, as many as fit go in one write', () => {
    const many = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`k${index}`, 'v'.repeat(60)]));
    const bench = crowded(many, { filler: 'x'.repeat(230_000) });
    const withheld = bench.problems(ref).length;
    expect(bench.writes).toHaveLength(1);
    expect(Object.keys(bench.annotations(ref)).length + withheld).toBe(301);
    expect(withheld).toBeGreaterThan(0);
    expect(withheld).toBeLessThan(120);
  });
});

test('a contested key is withheld, naming the writer, and the rest is written', () => {
  const bench = start();
  bench.options = { defer: ({ key }) => (key === 'team' ? { reason: 'Contested', detail: 'operator' } : undefined) };
  bench.patch(ref, { metadata: { labels: null, annotations: null } });
  expect(values(bench)).toEqual([undefined, 'n'.repeat(99)]);
  expect(bench.plan(ref).problems).toMatchObject([{ reason: 'Contested', detail: 'operator' }]);
});

test("a Job that loses its last label takes its template's under the restoring manager", () => {
  const job = 'Job/shop/j';
  const bench = new Bench().add(namespace('shop'), object(job));
  bench
    .configure([policy('p', { from: [{ kind: 'Job' }], rules: [{ set: { labels: { a: 'b' } } }] })])
    .deletePolicy('p');
  expect(bench.writes.map(({ manager }) => manager)).toEqual(['heirloom', 'heirloom-restore']);
});
