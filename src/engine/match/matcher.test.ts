import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileGlob } from '../../model/glob.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

test('a glob means what the same regular expression does', () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
  fc.assert(
    fc.property(text('ab*'), text('ab'), (glob, name) => {
      return compileGlob(glob)(name) === new RegExp(`^${glob.replaceAll('*', '.*')}$`).test(name);
    }),
    { seed: 1, numRuns: 1000 },
  );
  expect(compileGlob('a.b')('axb')).toBe(false);
});

const objects = [
  namespace('shop', { env: 'prod' }),
  namespace('lab'),
  object('Service/shop/lb', { tier: 'web' }, { spec: { type: 'LoadBalancer', ports: [{ port: 80 }, { port: 443 }] } }),
  object('Deployment/lab/api', { tier: '' }, { annotations: { 'a.b/c': 'yes' }, spec: { paused: true } }),
  object('Node/n1'),
  object('edge:Node/n2'),
];
const tier = (operator, values) => ({ selector: { matchExpressions: [{ key: 'tier', operator, values }] } });

test.each([
  [{ kind: '*' }, 'shop lab lb api n1'],
  [{ kind: 'N*' }, 'shop lab n1'],
  [{ kind: 'service' }, ''],
  [{ group: '' }, 'shop lab lb n1'],
  [{ group: 'apps' }, 'api'],
  [{ name: 'l*b' }, 'lab lb'],
  [{ namespace: 'shop' }, 'shop lb'],
  [{ namespace: '*' }, 'shop lab lb api'],
  [{ cluster: 'e*' }, 'n2'],
  [{ kind: 'Node', cluster: '*' }, 'n1 n2'],
  [{ kind: 'Service', namespace: 'lab' }, ''],
  [{ selector: { matchLabels: { tier: '' } } }, 'api'],
  [tier('In', ['web', 'db']), 'lb'],
  [tier('NotIn', ['web']), 'shop lab api n1'],
  [tier('Exists'), 'lb api'],
  [tier('DoesNotExist'), 'shop lab n1'],
  [{ namespaceSelector: { matchLabels: { env: 'prod' } } }, 'shop lb'],
  [{ namespaceSelector: { matchExpressions: [{ key: 'env', operator: 'DoesNotExist' }] } }, 'lab api'],
  [{ fields: { 'spec.type': 'Load*' } }, 'lb'],
  [{ fields: { 'spec.ports[*].port': '443' } }, 'lb'],
  [{ fields: { 'spec.ports[*].port': '443', 'spec.type': 'NodePort' } }, ''],
  [{ fields: { 'spec.paused': 'true' } }, 'api'],
  [{ fields: { "metadata.annotations['a.b/c']": '*' } }, 'api'],
  [{ fields: { 'spec.constructor.name': '*' } }, ''],
  [{ fields: { spec: '*' } }, ''],
])('from: %j', (matcher, expected) => {
  const bench = new Bench()
    .add(objects)
    .configure([policy('p', { from: [matcher], rules: [{ set: { labels: { hit: 'y' } } }] })]);
  const hits = objects.filter(({ ref }) => bench.labels(ref).hit).map(({ ref }) => ref.split('/').at(-1));
  expect(hits.join(' ')).toBe(expected);
});

test.each([
  { selector: { matchExpressions: [{ key: 'team', operator: 'DoesNotExist' }] } },
  { namespaceSelector: { matchExpressions: [{ key: 'team', operator: 'DoesNotExist' }] } },
])('a rule cannot switch itself off: %j', (matcher) => {
  const rule = { set: { labels: { team: 'a' } }, to: [matcher] };
  const bench = new Bench().add(namespace('shop')).configure([treePolicy('p', [rule])]);
  expect([bench.labels('Namespace/shop'), bench.writes.length]).toEqual([{ team: 'a' }, 1]);
});

test('selector and fields read a displaced value, not the one written', () => {
  const bench = new Bench().add(namespace('shop', { team: 'mine' })).configure([
    treePolicy('p', [
      { set: { labels: { team: 'a' } }, onConflict: 'Overwrite' },
      { set: { labels: { own: 'y' } }, to: [{ fields: { 'metadata.labels.team': 'mine' } }] },
      { set: { labels: { written: 'y' } }, to: [{ selector: { matchLabels: { team: 'a' } } }] },
    ]),
  ]);
  expect(bench.labels('Namespace/shop')).toEqual({ team: 'a', own: 'y' });
});

test("namespaceSelector follows a namespace's inherited labels, but not held ones", () => {
  const to = [{ kind: 'Pod', namespaceSelector: { matchLabels: { env: 'prod' } } }];
  const paged = treePolicy('paged', [{ set: { labels: { paged: 'y' } }, to }]);
  const env = (spec) => treePolicy('env', [{ inherit: { labels: ['env'] }, to: [{ kind: 'Namespace' }] }], spec);
  const bench = new Bench()
    .add(namespace('org', { env: 'prod' }), namespace('shop', {}, 'org'), object('Pod/shop/a'))
    .configure([env(), paged]);
  expect(bench.labels('Pod/shop/a')).toEqual({ paged: 'y' });
  expect(bench.label('Namespace/org', { env: 'dev' }).labels('Pod/shop/a')).toEqual({});
  expect(bench.label('Namespace/org', { env: 'prod' }).labels('Pod/shop/a')).toEqual({ paged: 'y' });
  bench.configure([env({ mode: 'DryRun' }), paged]);
  expect([bench.labels('Namespace/shop'), bench.labels('Pod/shop/a')]).toEqual([{ env: 'prod' }, {}]);
});
