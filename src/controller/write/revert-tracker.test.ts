import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { describeProblem } from '../../engine/plan/problems.ts';
import { Bench } from '../../engine/testing/bench.ts';
import { namespace, policy, workload } from '../../engine/testing/objects.ts';
import { systemClock } from '../../util/clock.ts';
import { RevertTracker } from './revert-tracker.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const ref = 'Deployment/shop/web';

/** A Deployment that is given `team`, with Contests told of everything as the controller tells it. */
function scene(rule = {}) {
  const bench = new Bench().add(namespace('shop', { team: 'blue' }), workload(ref));
  const rules = [{ inherit: { labels: ['team'] }, ...rule }];
  bench.paused = true;
  bench.configure([policy('p', { from: [{ kind: 'Namespace' }], through: ['namespace'], rules })]);
  const state = { revision: '1', reported: [], reverts: undefined };

  function work() {
    const { reverts } = state;
    const node = bench.node(ref);
    const [repairing, count] = [reverts.wasChangedByOthers(node), bench.writes.length];
    bench.options = { defer: reverts.gate(node) };
    bench.engine.revisit(node);
    bench.settle();
    for (const write of bench.writes.slice(count)) reverts.wrote(node, write, repairing);
    const { withheld, problems } = bench.plan(ref);
    if (withheld.length === 0) reverts.upToDate(node);
    state.reported = problems.map((problem) => describeProblem(node.object, problem));
  }
  function restart() {
    const options = { clock: systemClock, retry: work, revisionOf: () => state.revision };
    state.reverts = new RevertTracker({ ...options, reported: () => state.reported });
    work();
  }
  function meddle(patch, manager = 'operator') {
    bench.patch(ref, patch, manager).deliver(ref);
    state.reverts.changedByOthers(bench.node(ref), bench.store.get(ref));
    work();
  }
  restart();
  return {
    bench,
    state,
    work,
    restart,
    meddle,
    revert: (team = null) => meddle({ metadata: { labels: { team } } }),
    revertTemplate: () => meddle({ spec: { template: { metadata: { labels: { team: null }, annotations: null } } } }),
    hand: (team) => {
      bench.label('Namespace/shop', { team });
      work();
    },
    team: () => bench.labels(ref).team,
    inTemplate: () => bench.store.get(ref).spec.template.metadata.labels.team,
  };
}

test('three repairs are made at once, and then each wait is twice the last, up to 15 minutes', () => {
  const { revert, team } = scene();
  const waits = Array.from({ length: 13 }, () => {
    const start = Date.now();
    revert();
    while (!team()) vi.advanceTimersToNextTimer();
    return Math.round((Date.now() - start) / 1000);
  });
  expect(waits).toEqual([0, 0, 0, 5, 10, 20, 40, 80, 160, 320, 640, 900, 900]);
});

test('a writer that reverts now and then is never a contest', () => {
  const { revert, team } = scene();
  for (let restart = 0; restart < 10; restart++) {
    revert();
    expect(team()).toBe('blue');
    vi.advanceTimersByTime(61_000);
  }
});

test('a new value does not wait, and does not end the contest', () => {
  const { revert, team, hand } = scene();
  for (let turn = 0; turn < 4; turn++) revert();
  expect(team()).toBeUndefined();
  hand('green');
  expect(team()).toBe('green');
  revert();
  expect(team()).toBeUndefined();
});

test('a change to the policy is worth one more try', () => {
  const { revert, team, state, work } = scene();
  for (let turn = 0; turn < 4; turn++) revert();
  state.revision = '2';
  work();
  expect(team()).toBe('blue');
  revert();
  expect(team()).toBeUndefined();
});

test('a writer that reverts two keys by turns is a contest too', () => {
  const { bench, meddle } = scene({ inherit: undefined, set: { labels: { a: '1', b: '2' } } });
  bench.writes = [];
  for (let turn = 0; turn < 20; turn++) meddle({ metadata: { labels: { [turn % 2 ? 'a' : 'b']: null } } });
  expect(bench.writes.filter((write) => write.ref === ref && write.changes.length > 0).length).toBeLessThanOrEqual(4);
});

test('a writer that puts its own value back is named; one that removes the key can only be suspected', () => {
  const { revert, state } = scene({ onConflict: 'Overwrite' });
  for (let turn = 0; turn < 4; turn++) revert('red');
  expect(state.reported[0].message).toMatch(/^operator keeps reverting it/);
  revert();
  expect(state.reported[0].message).toMatch(/^another writer.* keeps reverting it/);
});

test('a reverted template is not written again, however long it takes, until the value or the policy changes', () => {
  const { revertTemplate, inTemplate, hand, work, state } = scene({ podTemplates: true });
  expect(inTemplate()).toBe('blue');
  revertTemplate();
  vi.advanceTimersByTime(86_400_000);
  work();
  expect(inTemplate()).toBeUndefined();

  hand('green');
  expect(inTemplate()).toBe('green');
  revertTemplate();
  hand(null);
  hand('green');
  expect(inTemplate()).toBe('green');

  revertTemplate();
  state.revision = '2';
  work();
  expect(inTemplate()).toBe('green');
});

test('a restart does not write a reverted template again, unless the value changed meanwhile', () => {
  const { bench, revertTemplate, inTemplate, restart, state } = scene({ podTemplates: true });
  revertTemplate();
  const { reported } = state;
  expect(reported).toHaveLength(1);
  restart();
  expect([inTemplate(), state.reported]).toEqual([undefined, reported]);

  bench.label('Namespace/shop', { team: 'green' });
  restart();
  expect(inTemplate()).toBe('green');
});
