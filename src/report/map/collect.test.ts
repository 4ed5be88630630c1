import { expect, test } from 'vitest';
import { Bench } from '../../engine/testing/bench.ts';
import { namespace, object, policy } from '../../engine/testing/objects.ts';
import { forecastOf } from '../../oneshot/testing/snapshot.ts';
import { collect } from './collect.ts';

function engineWith(rules, ...objects) {
  const from = [{ kind: 'Namespace', name: 'team-*' }];
  return forecastOf(
    new Bench().add(...objects).configure([policy('cost', { from, through: ['namespace', 'owner'], rules })]),
  );
}

const states = ({ objects, notes }) =>
  Object.fromEntries(objects.map((each) => [each.name, each.notes.map((index) => notes[index].state).join()]));

test('a gap is told from an object that is not reached, and from one that no rule is meant for', async () => {
  const engine = await engineWith(
    [{ inherit: { labels: ['team'] }, to: [{ kind: 'Pod' }] }],
    ...[namespace('team-a', { team: 'a' }), namespace('team-b'), namespace('other'), namespace('kube-system')],
    ...['team-a/given', 'team-b/wanting', 'other/outside', 'kube-system/dns'].map((ref) => object(`Pod/${ref}`)),
  );
  expect(states(collect(engine))).toEqual({
    'team-a': 'own',
    'team-b': 'absent',
    other: 'unreached',
    given: 'handed-down',
    wanting: 'gap',
    outside: 'unreached',
  });
});

test('siblings share one note', async () => {
  const pods = Array.from({ length: 20 }, (_, index) => object(`Pod/team-a/web-${index}`));
  const { notes, objects } = collect(
    await engineWith([{ inherit: { labels: ['team'] } }], namespace('team-a', { team: 'a' }), ...pods),
  );
  expect([objects.length, notes.length]).toEqual([21, 2]);
});

test('an annotation is left out, though a label of the same key is involved', async () => {
  const pod = object('Pod/team-a/web', {}, { annotations: { team: 'private' } });
  const graph = collect(await engineWith([{ inherit: { labels: ['team'] } }], namespace('team-a'), pod));
  expect(JSON.stringify(graph)).not.toContain('private');
});

test('a glob gives only so many keys to colour by, and --key picks others', async () => {
  const labels = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`key-${index + 10}`, 'x']));
  const engine = await engineWith([{ inherit: { labels: ['key-*'] } }], namespace('team-a', labels));
  expect(collect(engine).colouring).toHaveLength(16);
  const { keys, colouring } = collect(engine, { keys: ['key-39'] });
  expect([keys.length, colouring.map((index) => keys[index].key)]).toEqual([30, ['key-39']]);
  expect(() => collect(engine, { keys: ['kye-39'] })).toThrow('did you mean "key-39"?');
});

test('--key takes any key that an object has, and then every object has a note on it', async () => {
  const pod = object('Pod/team-a/web', {}, { annotations: { owner: 'ann' } });
  const engine = await engineWith([{ inherit: { labels: ['team'] } }], namespace('team-a'), pod);
  const graph = collect(engine, { keys: ['owner'] });
  expect(graph.colouring.map((index) => graph.keys[index])).toEqual([{ field: 'annotations', key: 'owner' }]);
  expect(states(graph)).toEqual({ 'team-a': 'absent', web: 'own' });
});

test('a key that is only required can be coloured by, and its failures are findings', async () => {
  const rules = [{ require: { labels: { env: { oneOf: ['dev'] } } }, to: [{ kind: 'Pod' }] }];
  const pods = [object('Pod/team-a/none'), object('Pod/team-a/wrong', { env: 'qa' })];
  const { keys, colouring, objects, findings } = collect(await engineWith(rules, namespace('team-a'), ...pods));
  expect(colouring.map((index) => keys[index].key)).toEqual(['env']);
  expect(objects.map((each) => each.findings.map((index) => findings[index]))).toMatchObject([
    [],
    [{ reason: 'Missing', key: colouring[0] }],
    [{ reason: 'NotAllowed', key: colouring[0] }],
  ]);
});

test('a derived value has its expression, and not the fields that it read', async () => {
  const expression = "labels.secret.size() > 3 ? 'long' : 'short'";
  const rules = [{ derive: { labels: { size: expression } }, to: [{ kind: 'Pod' }] }];
  const graph = collect(await engineWith(rules, namespace('team-a'), object('Pod/team-a/web', { secret: 'private' })));
  expect(graph.notes.flatMap(({ derived }) => derived ?? [])).toEqual([{ expression, rows: [] }]);
  expect(JSON.stringify(graph)).not.toContain('private');
});
