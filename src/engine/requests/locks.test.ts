import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatPath } from '../../api/path.ts';
import { objectType } from '../../model/type.ts';
import { displacedKey } from '../ledger/names.ts';
import { topLevel } from '../objects/project.ts';
import { Bench } from '../testing/bench.ts';
import { apiVersionOf, namespace, object, parseRef, policy } from '../testing/objects.ts';
import { lockInputsOf } from './lock-inputs.ts';
import { breachByCreate, breachByUpdate, edited } from './locks.ts';

const parent = 'heirloom.dev/parent';
const ledger = '@ledger.heirloom.dev/namespace';
const locked = { onConflict: 'Overwrite', locked: true };
const inherit = { inherit: { labels: ['level'] }, ...locked };
const floor = { set: { labels: { level: 'floor' } }, fallback: true, locked: true };

function benchWith(rules: object[], spec = {}, ...others) {
  const lock = policy('lock', {
    from: [{ kind: 'Namespace' }],
    through: ['namespace-tree', 'namespace'],
    rules,
    ...spec,
  });
  return new Bench()
    .add(namespace('high', { level: 'high', tier: 'prod' }), namespace('low', { level: 'low' }), namespace('alone'))
    .add(namespace('team', {}, 'high'), object('ConfigMap/team/app'), object('ConfigMap/high/app'))
    .configure([lock, ...others]);
}

const lockOf = ({ engine }: Bench) => engine.config.policy('lock') ?? expect.unreachable();

function update(bench: Bench, ref: string, keys: Record<string, string | undefined>) {
  const old = bench.node(ref).object;
  const edits = Object.entries(keys).map(([key, value]) => ({ location: topLevel, key, value }));
  return breachByUpdate(bench.engine, lockOf(bench), old, edited(old, edits))?.kind;
}

function create(bench: Bench, ref: string, metadata: object, rest = {}) {
  const { kind, namespace, name } = parseRef(ref);
  const raw = { apiVersion: apiVersionOf(kind), kind, metadata: { namespace, name, ...metadata }, ...rest };
  return breachByCreate(bench.engine, lockOf(bench), bench.engine.project(raw))?.kind;
}

describe('an update', () => {
  test('may set a locked key to its planned value, and no other', () => {
    const bench = benchWith([inherit]);
    bench.refuses = () => true;
    bench.label('Namespace/high', { level: 'higher' });
    expect(update(bench, 'Namespace/team', { level: 'higher' })).toBeUndefined();
    expect(update(bench, 'Namespace/team', { colour: 'red' })).toBeUndefined();
    expect(update(bench, 'Namespace/team', { level: 'low' })).toBe('changed');
    expect(update(bench, 'Namespace/high', { level: undefined })).toBe('changed');
  });

  test('may not change the key that a rule renames', () => {
    const bench = benchWith([{ inherit: { labels: ['tier'], rename: { tier: 'stage' } }, ...locked }]);
    expect(update(bench, 'Namespace/high', { tier: 'dev' })).toBe('below');
  });

  test('may not change the namespace label by which the objects in it are matched', () => {
    const to = [{ kind: 'ConfigMap', namespaceSelector: { matchLabels: { tier: 'prod' } } }];
    const bench = benchWith([{ ...inherit, to }]);
    expect(update(bench, 'Namespace/high', { tier: 'dev' })).toBe('below');
    expect(update(bench, 'Namespace/low', { tier: 'dev' })).toBeUndefined();
  });

  test('may not leave a lock, even with the value that it has', () => {
    const bench = benchWith([{ ...inherit, exclude: [{ selector: { matchLabels: { free: 'yes' } } }] }]);
    bench.add(object('ConfigMap/team/same', { level: 'high' }), object('ConfigMap/alone/bare'));
    expect(update(bench, 'ConfigMap/team/same', { free: 'yes' })).toBe('escaped');
    expect(update(bench, 'ConfigMap/alone/bare', { free: 'yes' })).toBe('escaped');
  });

  test('may not freeze a value by naming a parent that does not exist', () => {
    expect(update(benchWith([inherit]), 'Namespace/team', { [parent]: 'gone' })).toBe('escaped');
  });

  test("may not choose a parent by HNC's or Accurate's marks", () => {
    const bench = benchWith([inherit, floor], { through: ['hnc', 'accurate'] });
    for (const keys of [
      { 'low.tree.hnc.x-k8s.io/depth': '1' },
      { '@hnc.x-k8s.io/subnamespace-of': 'low' },
      { 'accurate.cybozu.com/template': 'low' },
    ]) {
      expect(update(bench, 'Namespace/alone', keys)).toBe('replanned');
    }
  });

  test('that is let through changes no locked value, then or after an administrator has', () => {
    const entry = fc.record(
      {
        policy: fc.constantFrom('lock', 'other'),
        value: fc.constantFrom('high', 'low', 'floor'),
        hub: fc.constant('far'),
        fallback: fc.boolean(),
        via: fc.constant('namespace-tree'),
      },
      { requiredKeys: ['policy', 'value'] },
    );
    const forged = fc.oneof(
      entry.map((level) => JSON.stringify({ v: 1, labels: { level } })),
      fc.constantFrom('{', '{"v":3}'),
    );
    const maybe = (...values: string[]) => fc.constantFrom(undefined, ...values);
    const keys = fc.record(
      {
        level: maybe('high', 'low', 'floor'),
        [parent]: maybe('high', 'low', 'alone', 'gone'),
        [ledger]: fc.option(forged, { nil: undefined }),
        [displacedKey('level', 'high')]: maybe('low'),
        '@heirloom.dev/skip': maybe('*'),
      },
      { requiredKeys: [] },
    );
    const refs = ['high', 'low', 'alone', 'team'].map((name) => `Namespace/${name}`);
    const levels = (bench: Bench) => [...refs, 'ConfigMap/team/app'].map((ref) => bench.labels(ref).level);
    let allowed = 0;
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.constantFrom(...refs), keys), { maxLength: 12 }), (attempts) => {
        const bench = benchWith([inherit, floor]);
        for (const [ref, edits] of attempts) {
          if (update(bench, ref, edits)) continue;
          allowed++;
          const metadata = { labels: {}, annotations: {} };
          for (const [key, value] of Object.entries(edits))
            metadata[key[0] === '@' ? 'annotations' : 'labels'][key.replace('@', '')] = value ?? null;
          bench.patch(ref, { metadata });
          expect(levels(bench)).toEqual(['high', 'low', 'floor', 'high', 'high']);
        }
        bench.label('Namespace/high', { level: 'higher' });
        bench.configure([
          policy('lock', {
            ...bench.policies[0]?.spec,
            rules: [inherit, { ...floor, set: { labels: { level: 'raised' } } }],
          }),
        ]);
        expect(levels(bench)).toEqual(['higher', 'low', 'raised', 'higher', 'higher']);
      }),
      { seed: 5, numRuns: 150 },
    );
    expect(allowed).toBeGreaterThan(40);
  });
});

describe('a new object', () => {
  test('may bring the value that is handed down to it, or none', () => {
    const bench = benchWith([inherit, floor]);
    expect(create(bench, 'Namespace/new', {})).toBeUndefined();
    expect(create(bench, 'Namespace/new', { labels: { [parent]: 'high', level: 'high' } })).toBeUndefined();
    expect(create(bench, 'Namespace/new', { labels: { [parent]: 'high', level: 'low' } })).toBe('changed');
    expect(create(bench, 'Namespace/new', { labels: { level: 'floor' } })).toBe('brought');
  });

  test('may not bring a ledger that holds a value, or that keeps the floor away', () => {
    const bench = benchWith([inherit, floor]);
    const saying = (level: object) => ({ [ledger.slice(1)]: JSON.stringify({ v: 1, labels: { level } }) });
    const held = { labels: { [parent]: 'gone', level: 'low' }, annotations: saying({ policy: 'lock', value: 'low' }) };
    expect(create(bench, 'Namespace/new', held)).toBe('brought');
    const labels = { [displacedKey('level', undefined)]: 'low' };
    expect(
      create(bench, 'Namespace/new', { labels, annotations: saying({ policy: 'x', hub: 'far', removed: true }) }),
    ).toBe('forged');
  });

  test('may not be an anchor with a value', () => {
    const from = [{ kind: 'Namespace' }, { kind: 'SubnamespaceAnchor' }];
    const bench = benchWith([{ ...inherit, inherit: { labels: ['level'], at: 'spec' } }], { from, through: ['hnc'] });
    const anchor = (labels: object[]) =>
      create(bench, 'SubnamespaceAnchor/high/sub', {}, { apiVersion: 'hnc.x-k8s.io/v1alpha2', spec: { labels } });
    expect(anchor([{ key: 'level', value: 'low' }])).toBe('brought');
    expect(anchor([{ key: 'colour', value: 'red' }])).toBeUndefined();
  });

  test('gets the locked value, whatever a higher policy hands down from its owner', () => {
    const rival = policy('rival', {
      from: [{ kind: 'Secret' }],
      through: ['owner'],
      priority: 1,
      rules: [{ inherit: { labels: ['level'] } }],
    });
    const bench = benchWith([{ ...inherit, to: [{ kind: 'ConfigMap' }] }], {}, rival).add(
      object('Secret/team/mine', { level: 'low' }),
    );
    const ownerReferences = [
      { apiVersion: 'v1', kind: 'Secret', name: 'mine', uid: bench.node('Secret/team/mine').object.uid },
    ];
    expect(create(bench, 'ConfigMap/team/new', { ownerReferences })).toBeUndefined();
    bench.add(object('ConfigMap/team/new', {}, { owners: ['Secret/team/mine'] }));
    bench.label('Secret/team/mine', { level: 'lower' });
    expect(bench.labels('ConfigMap/team/new')).toEqual({ level: 'high' });
  });
});

describe('what a lock depends on', () => {
  function dependence(bench: Bench, kind: string) {
    const found = lockInputsOf(bench.engine.config, lockOf(bench), objectType('local', '', kind));
    return (
      found && [
        ...new Set([...found.keys.map(({ glob }) => glob), ...found.paths.map((path) => formatPath(path.map(String)))]),
      ]
    );
  }

  test('is its keys and what its links and matchers read, kind by kind', () => {
    const to = [{ kind: 'Service', selector: { matchLabels: { open: 'yes' } }, fields: { 'spec.type': 'NodePort' } }];
    const bench = benchWith([{ ...inherit, to }], { through: ['namespace-tree', 'namespace', 'hnc'] });
    expect(dependence(bench, 'Service')).toEqual(['level', 'open', 'spec.type']);
    expect(dependence(bench, 'Namespace')).toEqual(
      expect.arrayContaining(['level', parent, '*.tree.hnc.x-k8s.io/depth']),
    );
    expect(dependence(bench, 'ConfigMap')).toBeUndefined();
  });

  test('includes the skip annotation only where another policy may offer the key, and never owners', () => {
    const dependsWith = (key: string, link: string) => {
      const other = policy('other', {
        from: [{ kind: '*' }],
        through: [link],
        rules: [{ inherit: { labels: [key] } }],
      });
      return dependence(benchWith([inherit], {}, other), 'ConfigMap');
    };
    expect(dependsWith('team', 'namespace')).toEqual(['level']);
    expect(dependsWith('level', 'namespace')).toEqual(['level', 'heirloom.dev/skip']);
    expect(dependsWith('level', 'owner')).toEqual(['level']);
  });
});
