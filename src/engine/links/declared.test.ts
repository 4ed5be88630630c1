import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { link, namespace, object, policy } from '../testing/objects.ts';
import { linkIssues, linkWarnings } from './catalogue.ts';

const rules = [{ inherit: { labels: ['team'] } }];
const sameNamespace = { parent: 'metadata.namespace', child: 'metadata.namespace' };
const byName = { parent: 'metadata.name', child: 'metadata.name' };
const byLabel = { parent: 'metadata.name', child: 'metadata.labels.db' };
const db = (ref, rest) => object(ref, { team: ref.split('/').at(-1) }, rest);

function joined(join, ...objects) {
  return new Bench()
    .add(namespace('n'), namespace('m'), ...objects)
    .configure(
      [policy('p', { from: [{ kind: 'Db' }], through: ['db'], rules })],
      [link('db', { parent: { kind: 'Db' }, child: { kind: 'Part' }, ...join })],
    );
}

describe('a join', () => {
  const parents = [
    db('Db/n/a', {
      spec: { parts: ['x', 7], alias: '' },
      status: { made: [{ name: 'x', in: 'n' }, { name: 'y', in: 'm' }, { name: 'z' }] },
    }),
    db('Db/n/a-b'),
    db('Db/global'),
  ];
  const equal = { match: [sameNamespace, byName] };
  const separated = { match: [sameNamespace, { ...byName, separator: '-' }] };
  const listed = { match: [{ parent: 'spec.parts[*]', child: 'metadata.name' }] };
  const each = {
    each: 'status.made',
    match: [
      { parent: 'name', child: 'metadata.name' },
      { parent: 'in', child: 'metadata.namespace' },
    ],
  };
  const crossing = { child: { kind: 'Part', cluster: '*' } };

  test.each([
    ['needs equal values', equal, { 'Part/n/a': 'a', 'Part/m/a': undefined, 'Part/n/a-x': undefined }],
    ['lets cluster-scoped objects share a namespace', equal, { 'Part/global': 'global', 'Part/a': undefined }],
    [
      'takes the longest parent value',
      separated,
      { 'Part/n/a': 'a', 'Part/n/a-x': 'a', 'Part/n/a-b-x': 'a-b', 'Part/n/a-bx': 'a', 'Part/n/ab': undefined },
    ],
    ['reads lists', listed, { 'Part/n/x': 'a', 'Part/m/7': 'a', 'Part/n/y': undefined }],
    [
      'keeps the items of each apart',
      each,
      { 'Part/n/x': 'a', 'Part/m/y': 'a', 'Part/z': 'a', 'Part/m/x': undefined, 'Part/n/z': undefined },
    ],
    [
      'matches nothing by an empty value',
      { match: [{ parent: 'spec.alias', child: 'spec.alias' }] },
      { 'Part/n/a': undefined },
    ],
    ['stays in one cluster', equal, { 'edge:Part/n/a': undefined }],
    ['crosses where child.cluster says', { ...equal, ...crossing }, { 'edge:Part/n/a': 'a', 'Part/n/a': 'a' }],
    [
      'reads $cluster',
      { ...crossing, match: [{ parent: 'metadata.name', child: '$cluster' }] },
      { 'a:Part/n/x': 'a', 'b:Part/n/x': undefined },
    ],
    [
      'heeds its matchers',
      { ...equal, parent: { kind: 'Db', name: '*-b' } },
      { 'Part/n/a': undefined, 'Part/n/a-b': 'a-b' },
    ],
  ])('%s', (_, join, expected) => {
    const refs = Object.keys(expected);
    const bench = joined(
      join,
      parents,
      refs.map((ref) => object(ref, {}, { spec: { alias: '' } })),
    );
    expect(Object.fromEntries(refs.map((ref) => [ref, bench.labels(ref).team]))).toEqual(expected);
  });

  test('follows a change on either side', () => {
    const bench = joined(separated, db('Db/n/a'), object('Part/n/a-b-x'));
    expect(bench.add(db('Db/n/a-b')).labels('Part/n/a-b-x')).toEqual({ team: 'a-b' });
    expect(bench.remove('Db/n/a-b').labels('Part/n/a-b-x')).toEqual({ team: 'a' });
    const labelled = joined({ match: [byLabel] }, db('Db/n/a'), db('Db/n/b'), object('Part/n/x', { db: 'a' }));
    expect(labelled.label('Part/n/x', { db: 'b' }).labels('Part/n/x').team).toBe('b');
  });

  test('reads own values only', () => {
    const bench = joined({ match: [byLabel] }, db('Db/n/a'), object('Part/n/x'));
    bench.configure([
      ...bench.policies,
      policy('q', { from: [{ kind: 'Part' }], rules: [{ set: { labels: { db: 'a' } } }] }),
    ]);
    expect(bench.labels('Part/n/x')).toEqual({ db: 'a' });
  });
});

describe('when its parent goes, a child', () => {
  const part = 'Part/n/a';
  const hidden = { unlistable: [{ cluster: 'local', kind: 'Db' }] };
  const start = (match, rest) =>
    joined({ match: [match], ...rest }, db('Db/n/a', { spec: { parts: ['a'] } }), object(part, { db: 'a' }));

  test.each([
    ['that names it is held', byLabel, 'a'],
    ['whose name merely fits is held, by the ledger', byName, 'a'],
    ['that it listed is not', { parent: 'spec.parts[*]', child: 'metadata.name' }, undefined],
  ])('%s', (_, match, expected) => {
    expect(start(match).remove('Db/n/a').restart().labels(part).team).toBe(expected);
    expect(start(match).setVisibility(hidden).labels(part).team).toBe('a');
  });

  test('is not held by a parent that exists and no longer matches', () => {
    const parent = { kind: 'Db', selector: { matchExpressions: [{ key: 'off', operator: 'DoesNotExist' }] } };
    const bench = start(byLabel, { parent }).label('Db/n/a', { off: 'y' });
    expect(bench.labels(part).team).toBeUndefined();
  });
});

test('a link cannot take a bundled name', () => {
  const { spec } = link('owner', { parent: { kind: 'A' }, child: { kind: 'B' }, match: [byName] });
  expect(linkIssues('owner', spec)).toMatchObject([{ path: ['metadata', 'name'] }]);
});

describe('the core links', () => {
  const follow = (through, ...objects) =>
    new Bench()
      .add(namespace('n'), namespace('m'), ...objects)
      .configure([policy('p', { from: [{ kind: '*' }], through: [through], rules })]);

  test('owner needs the UID, and the same namespace', () => {
    const bench = follow(
      'owner',
      db('Db/n/a'),
      object('Part/m/x', {}, { owners: ['Db/n/a'] }),
      object('Part/n/x', {}, { owners: ['Db/n/a'] }),
    );
    expect([bench.labels('Part/n/x'), bench.labels('Part/m/x')]).toEqual([{ team: 'a' }, {}]);
    expect(bench.add(object('Db/n/a', { team: 'successor' })).labels('Part/n/x')).toEqual({ team: 'a' });
  });

  test("volume puts a claim's StatefulSet before its pod, and goes on to the bound volume", () => {
    const claim = (name) => object(`PersistentVolumeClaim/n/${name}`);
    const volumes = ['data-db-0', 'scratch'].map((claimName) => ({ persistentVolumeClaim: { claimName } }));
    const below = [
      ...['data-db-0', 'data-db-7', 'data-db-x', 'scratch'].map(claim),
      object('PersistentVolume/v', {}, { spec: { claimRef: { namespace: 'n', name: 'data-db-7' } } }),
    ];
    const set = db('StatefulSet/n/db', { spec: { volumeClaimTemplates: [{ metadata: { name: 'data' } }] } });
    const bench = follow('volume', set, db('Pod/n/pod', { spec: { volumes } }), below);
    expect(below.map(({ ref }) => bench.labels(ref).team)).toEqual(['db', 'db', undefined, 'pod', 'db']);
  });
});

describe('a join by label selector', () => {
  const selecting = {
    match: [sameNamespace, { parent: 'spec.selector', child: 'metadata.labels', selector: 'Parent' }],
  };
  const parts = [
    object('Part/n/x', { app: 'a', tier: 'web' }),
    object('Part/n/y', { app: 'b' }),
    object('Part/m/x', { app: 'a' }),
  ];
  const reached = (bench) => parts.map(({ ref }) => ref).filter((ref) => bench.labels(ref).team);
  const where = (key, operator, values) => ({ matchExpressions: [{ key, operator, values }] });

  test.each([
    [{ app: 'a' }, ['Part/n/x']],
    [{ matchLabels: { app: 'a', tier: 'db' } }, []],
    [where('app', 'In', ['a', 'b']), ['Part/n/x', 'Part/n/y']],
    [where('app', 'NotIn', ['a']), ['Part/n/y']],
    [where('tier', 'Exists'), ['Part/n/x']],
    [{ team: 'a' }, []],
    [{}, []],
  ])('%j selects %j', (selector, expected) => {
    expect(reached(joined(selecting, db('Db/n/a', { spec: { selector } }), ...parts))).toEqual(expected);
  });

  test('follows an edit of the selector, and of the labels', () => {
    const bench = joined(selecting, db('Db/n/a', { spec: { selector: where('tier', 'Exists') } }), ...parts);
    expect(reached(bench.patch('Db/n/a', { spec: { selector: where('tier', 'DoesNotExist') } }))).toEqual(['Part/n/y']);
    expect(reached(bench.label('Part/n/y', { tier: 'db' }))).toEqual([]);
  });

  test("can be the child's", () => {
    const selected = { match: [{ parent: 'metadata.labels', child: 'spec.of', selector: 'Child' }] };
    const bench = joined(selected, db('Db/n/a'), object('Part/m/x', {}, { spec: { of: { team: 'a', zone: 'z' } } }));
    expect(bench.labels('Part/m/x')).toEqual({});
    expect(bench.label('Db/n/a', { zone: 'z' }).labels('Part/m/x')).toEqual({ team: 'a' });
  });

  test.each([
    [{ parent: 'spec.template.metadata.labels', child: 'spec.selector' }, 1],
    [{ parent: 'metadata.name', child: 'spec.podSelector' }, 1],
    [{ parent: 'spec.selector', child: 'metadata.labels', selector: 'Parent' }, 0],
    [{ parent: 'spec.selector.app', child: 'metadata.labels.data' }, 0],
  ])('the pair %j has %i warnings of a map', (pair, count) => {
    expect(linkWarnings(link('l', { parent: { kind: 'A' }, child: { kind: 'B' }, match: [pair] }).spec)).toHaveLength(
      count,
    );
  });
});
