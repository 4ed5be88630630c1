import { describe, expect, test } from 'vitest';
import { expectFresh } from '../testing/arbitrary.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

const inherit = { labels: ['team'] };

/** Each word is `name[=own value][<owners]`, in order of precedence. */
function graph(text, onConflict, reversed = false) {
  const drafts = text.split(' ').map((word) => {
    const [, name, team, owners = ''] = /^(\w)(?:=(\w+))?(?:<(\w+))?$/.exec(word);
    return object(`Thing/n/${name}`, team ? { team } : {}, { owners: [...owners].map((owner) => `Thing/n/${owner}`) });
  });
  const bench = new Bench()
    .add(namespace('n'), reversed ? drafts.toReversed() : drafts)
    .configure([policy('p', { from: [{ kind: 'Thing' }], through: ['owner'], rules: [{ inherit, onConflict }] })]);
  return { bench, teams: () => drafts.map(({ ref }) => bench.labels(ref).team ?? '-').join(' ') };
}

test.each([
  ['a=1<a', 'Overwrite', '1'],
  ['a=1<c b<a c<b', 'Keep', '1 1 1'],
  ['a=1<c b=2<a c<b', 'Keep', '1 2 2'],
  ['a=1<c b<a c<b', 'Overwrite', '1 1 1'],
  ['a=1<b b=2<a', 'Overwrite', '1 2'],
  ['a=1<c b=2<a c<b', 'Overwrite', '1 2 2'],
  ['o=0 a=1<co b=2<a c<b', 'Overwrite', '0 0 0 0'],
  ['o=0 p=9 a<bo b<ap', 'Overwrite', '0 9 0 9'],
  ['o=0 a<bo b=2<a', 'Keep', '0 2 2'],
  ['a=1<b b=2<a c=3<b', 'Exclusive', '1 2 2'],
  ['o a=1<bo b=2<a', 'Exclusive', '- - -'],
  ['a<b b<a', 'Keep', '- -'],
])('%s under %s gives %s, in any order', (text, onConflict, expected) => {
  for (const reversed of [false, true]) expect(graph(text, onConflict, reversed).teams()).toBe(expected);
});

test.each(['Keep', 'KeepSources', 'Overwrite', 'Exclusive'])('under %s no value keeps itself alive', (onConflict) => {
  const { bench, teams } = graph('o=0 a<co b<a c<b', onConflict);
  expect(teams()).toBe('0 0 0 0');
  bench.label('Thing/n/o', { team: null });
  expect(teams()).toBe('- - - -');
});

test.each([
  ['plain', { inherit }, []],
  ['held', { inherit }, ['Thing/n/gone']],
  ['held and overwriting', { inherit, onConflict: 'Overwrite' }, ['Thing/n/gone']],
  ['identifying', { identify: { prefix: 'example.com' } }, []],
])('the writes to a %s cycle do not have it decided again one by one', (_, rule, missing) => {
  const refs = Array.from({ length: 30 }, (_, index) => `Thing/n/t${index}`);
  const members = refs.map((ref, index) =>
    object(ref, index ? {} : { team: 'a' }, { owners: [refs.at(index - 1), ...missing] }),
  );
  const bench = new Bench().add(namespace('n'), members);
  const decisions = new Set();
  bench.paused = true;
  bench.configure([policy('p', { from: [{ kind: 'Thing' }], through: ['owner'], rules: [rule] })]);
  while (bench.work()) decisions.add(bench.plan(refs[0]).decision);
  expect(bench.writes.length).toBeGreaterThanOrEqual(29);
  expect(decisions.size).toBeLessThanOrEqual(2);
  expectFresh(bench);
});

test('a held cycle gets the values that were planned before its first write', () => {
  const refs = [0, 1, 2, 3, 4].map((index) => `Thing/n/c${index}`);
  const own = [{ team: 'a' }, {}, { team: 'b' }, {}, {}];
  const owners = (index) => [refs.at(index - 1), ...(index === 1 ? ['Thing/n/gone'] : [])];
  const bench = new Bench().add(
    namespace('n'),
    refs.map((ref, index) => object(ref, own[index], { owners: owners(index) })),
  );
  const rules = [{ inherit, onConflict: 'Overwrite' }];
  bench.paused = true;
  bench.configure([policy('p', { from: [{ kind: 'Thing' }], through: ['owner'], rules })]);
  const planned = refs.map((ref, index) => bench.plan(ref).changes[0]?.to ?? own[index].team);
  bench.settle();
  expect(planned).toEqual(['a', 'a', 'b', 'b', 'b']);
  expect(refs.map((ref) => bench.labels(ref).team)).toEqual(planned);
  expectFresh(bench);
});

test.each([
  ['a chain', undefined],
  ['one cycle', 'n9999'],
])('%s of 10,000 is planned, and planned again after a change', (_, last) => {
  const { engine } = new Bench().configure([treePolicy('p', [{ inherit }])]);
  const put = (index, labels) => {
    const metadata = { name: `n${index}`, labels: namespace('', labels, index ? `n${index - 1}` : last).labels };
    return engine.upsert(engine.project({ apiVersion: 'v1', kind: 'Namespace', metadata }));
  };
  const given = (team) => [...engine.changed()].filter((node) => engine.plan(node).changes[0]?.to === team).length;
  for (let index = 9999; index >= 0; index--) put(index, index ? {} : { team: 'a' });
  expect(given('a')).toBe(9999);
  put(0, { team: 'b' });
  expect(given('b')).toBe(9999);
});

describe('a cycle that is too large for one step', () => {
  const refs = Array.from({ length: 200 }, (_, index) => `Thing/n/t${index}`);
  function start() {
    const bench = new Bench({ mostInOneStep: 10 })
      .add(namespace('n', { team: 'a' }), namespace('other', { team: 'a' }), object('ConfigMap/other/c'))
      .add(refs.map((ref, index) => object(ref, {}, { owners: [refs.at(index - 1)] })))
      .configure([treePolicy('p', [{ inherit }])]);
    bench.paused = true;
    const relabel = (ref, labels) => bench.label(ref, labels).deliver(ref);
    return { bench, relabel, teams: () => new Set(refs.map((ref) => bench.labels(ref).team)) };
  }

  test('is not written until it has been decided, while other objects are', () => {
    const { bench, relabel, teams } = start();
    expect(teams()).toEqual(new Set(['a']));
    for (const name of ['n', 'other']) relabel(`Namespace/${name}`, { team: 'b' });
    expect(bench.plan(refs[0])).toMatchObject({ decision: { provisional: true }, writes: [] });
    expect(bench.plan('ConfigMap/other/c').changes).toMatchObject([{ to: 'b' }]);
    bench.settle();
    expect(teams()).toEqual(new Set(['b']));
    expectFresh(bench);
  });

  test('lets the engine come to rest although it keeps changing, and is decided once it stops', () => {
    const { bench, relabel, teams } = start();
    relabel('Namespace/n', { team: 'b' });
    for (let edit = 0; edit < 5; edit++) {
      relabel(refs[0], { edit: String(edit) });
      let steps = 1000;
      for (const node of bench.engine.changed(() => steps-- > 0)) expect(bench.engine.plan(node).writes).toEqual([]);
    }
    expect(bench.engine).toMatchObject({ state: 'idle', lagging: true });
    bench.settle();
    expect(teams()).toEqual(new Set(['b']));
    expect(bench.engine.lagging).toBe(false);
  });
});
