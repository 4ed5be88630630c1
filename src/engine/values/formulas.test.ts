import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy, workload } from '../testing/objects.ts';

const inherit = { inherit: { labels: ['team'] } };
const pods = [{ kind: 'Pod' }];
const cost = { derive: { labels: { cost: 'tables.teams[labels.team].cost_center' } }, to: pods };
const tables = [{ name: 'teams', configMap: { namespace: 'finance', name: 'teams' } }];
const withCsv = (csv, rules = [inherit, cost]) => ({
  ...treePolicy('p', rules, { tables }),
  tables: new Map([['teams', csv === undefined ? 'it is not there' : { data: { 'teams.csv': csv } }]]),
});
const sheet = 'Team,Cost Center\npayments,cc-1\nsearch,cc-2\n';
const estate = () =>
  new Bench().add(
    namespace('a', { team: 'payments' }),
    namespace('b', { team: 'search' }),
    object('Pod/a/x'),
    object('Pod/b/x'),
  );

test('a label is cleaned on the source, handed down, and given back', () => {
  const clean = "slug(first(object.metadata.labels, ['team', 'Team']))";
  const bench = new Bench()
    .add(
      namespace('a', { Team: 'Payments' }),
      namespace('b', { team: 'Web_Shop.EU' }),
      object('Pod/a/x'),
      object('Pod/b/x'),
    )
    .configure([
      treePolicy('p', [
        inherit,
        { derive: { labels: { team: clean } }, to: [{ kind: 'Namespace' }], onConflict: 'Overwrite' },
      ]),
    ]);
  expect(['Pod/a/x', 'Pod/b/x', 'Namespace/b'].map((ref) => bench.labels(ref).team)).toEqual([
    'payments',
    'web_shop.eu',
    'web_shop.eu',
  ]);
  expect(bench.writes).toHaveLength(4);
  bench.deletePolicy('p');
  expect([bench.labels('Namespace/b').team, bench.labels('Pod/a/x')]).toEqual(['Web_Shop.EU', {}]);
});

test('a team with no row loses its value and is reported', () => {
  const bench = estate().configure([withCsv(sheet)]);
  expect(bench.labels('Pod/a/x')).toEqual({ team: 'payments', cost: 'cc-1' });
  bench.label('Namespace/a', { team: 'growth' });
  expect([bench.labels('Pod/a/x'), bench.problems('Pod/a/x')]).toEqual([{ team: 'growth' }, ['NotInTable cost']]);
});

test('editing a row evaluates only the objects that read it', () => {
  const bench = estate().configure([withCsv(sheet)]);
  const {
    engine,
    policies: [first],
  } = bench;
  const written = engine.config.policy('p').input.written;
  engine.configure({
    links: [],
    policies: [{ ...first, written, tables: withCsv(sheet.replace('cc-2', 'cc-9')).tables }],
  });
  expect([...engine.changed()].map(({ object }) => `${object.namespace}/${object.name}`)).toEqual(['b/x']);
});

test.each([[undefined], [''], ['Team,Cost Center\n'], ['Team,Owner\npayments,x'], [`${sheet}payments,cc-3`]])(
  'the table %j removes nothing, not even where a namespaceSelector reads its result',
  (broken) => {
    const rules = [
      { ...cost, to: [{ kind: 'Namespace' }] },
      { inherit: { labels: ['cost'] } },
      {
        set: { labels: { billed: 'yes' } },
        to: [{ kind: 'Pod', namespaceSelector: { matchLabels: { cost: 'cc-1' } } }],
      },
    ];
    const bench = estate().configure([withCsv(sheet, rules)]);
    expect(bench.labels('Pod/a/x')).toEqual({ cost: 'cc-1', billed: 'yes' });
    bench.writes = [];
    bench.configure([withCsv(broken, rules)]).restart();
    expect(bench.writes).toEqual([]);
    expect(bench.engine.config.tableProblem(bench.engine.config.policy('p'))).toContain('finance/teams');
    expect(bench.plan('Namespace/a').counts.held).toEqual(['p']);
  },
);

test('a failed expression holds its value, and an invalid result is reported and never cut', () => {
  const rules = [{ derive: { labels: { n: 'string(int(labels.size))', long: 'annotations.text' } }, to: pods }];
  const bench = new Bench()
    .add(namespace('a'), object('Pod/a/x', { size: '1' }, { annotations: { text: 'x'.repeat(64) } }))
    .configure([treePolicy('p', rules)])
    .label('Pod/a/x', { size: 'big' });
  expect(bench.labels('Pod/a/x')).toEqual({ size: 'big', n: '1' });
  expect(bench.problems('Pod/a/x').sort()).toEqual(['ExpressionFailed n', 'InvalidValue long']);
});

test('of two policies that form a loop, only the lower is invalid', () => {
  const reads = (id, key, other, priority) =>
    treePolicy(id, [{ derive: { labels: { [key]: `labels.${other}` } } }], { priority });
  const { config } = new Bench().configure([
    reads('low', 'a', 'b', 0),
    reads('high', 'b', 'a', 1),
    reads('n/t', 'a', 'b', 9),
  ]).engine;
  expect(config.policies.map(({ id, state }) => `${id} ${state}`)).toEqual(['high enforce', 'low hold', 'n/t hold']);
});

test("another policy reads a tenant's value only once it is written", () => {
  const bench = new Bench().add(namespace('a'), object('Pod/a/x'));
  bench.refuses = (_, write) => write.tenant !== undefined;
  bench.configure([
    policy('a/t', { from: pods, rules: [{ set: { labels: { tier: 'gold' } } }] }),
    treePolicy('p', [{ derive: { labels: { plan: 'labels.tier' } } }]),
  ]);
  expect(bench.labels('Pod/a/x')).toEqual({});
  bench.refuses = () => false;
  expect(bench.restart().labels('Pod/a/x')).toEqual({ tier: 'gold', plan: 'gold' });
});

test('a derived value does not count for a locked key', () => {
  const bench = new Bench().add(namespace('a', { team: 'x' }), namespace('b', {}, 'a')).configure([
    policy('lock', {
      from: [{ name: 'a' }],
      through: ['namespace-tree'],
      rules: [{ ...inherit, onConflict: 'Overwrite', locked: true }],
    }),
    policy('p', {
      from: [{ name: 'b' }],
      priority: 5,
      rules: [{ derive: { labels: { team: "'y'" } }, onConflict: 'Exclusive' }],
    }),
  ]);
  expect(bench.labels('Namespace/b').team).toBe('x');
});

test('a value derived from what comes round a cycle is written, and handed out of the cycle', () => {
  const rules = [
    { inherit: { labels: ['team', 'cost'] } },
    { derive: { labels: { cost: "'cc-' + labels.team" } }, to: [{ name: 'b' }] },
  ];
  const bench = new Bench()
    .add(namespace('a', { team: 'x' }, 'b'), namespace('b', {}, 'a'), object('Pod/b/x'))
    .configure([treePolicy('p', rules)]);
  expect(['Namespace/a', 'Namespace/b', 'Pod/b/x'].map((ref) => bench.labels(ref).cost)).toEqual([
    undefined,
    'cc-x',
    'cc-x',
  ]);
});

test("a pod template is given its workload's result", () => {
  const rules = [
    { derive: { labels: { workload: 'object.metadata.name' } }, to: [{ kind: 'Deployment' }], podTemplates: true },
  ];
  const bench = new Bench().add(namespace('a'), workload('Deployment/a/web')).configure([treePolicy('p', rules)]);
  expect(bench.store.get('Deployment/a/web').spec.template.metadata.labels).toEqual({ app: 'web', workload: 'web' });
});

test('explain gives the expression, what it read and the row, also below the source that computed it', () => {
  const bench = estate().configure([
    withCsv(sheet, [{ ...cost, to: [{ kind: 'Namespace' }] }, { inherit: { labels: ['cost'] } }]),
  ]);
  expect(bench.engine.explain(bench.node('Pod/b/x')).keys[0].computed).toMatchObject([
    {
      on: { name: 'b' },
      read: [{ name: 'labels.team', value: 'search' }],
      rows: [{ line: 3, cells: { cost_center: 'cc-2' } }],
      value: 'cc-2',
    },
  ]);
});

test('explain shows the key that lost when several are renamed to one', () => {
  const rules = [{ inherit: { labels: ['owner', 'team'], rename: { owner: 'team' } } }];
  const bench = new Bench()
    .add(namespace('a', { owner: 'jdoe', team: 'payments' }), object('Pod/a/x'))
    .configure([treePolicy('p', rules)]);
  expect(bench.engine.explain(bench.node('Pod/a/x')).keys).toMatchObject([
    { value: 'jdoe', lost: [{ value: 'payments', reason: 'renamed' }] },
  ]);
});

test('a requirement can read a table or an expression, and follows the table', () => {
  const rules = [
    inherit,
    {
      require: { labels: { team: { table: 'teams' } }, expression: "labels.team != 'search'", message: 'no' },
      to: pods,
    },
  ];
  const bench = estate().configure([withCsv(sheet, rules)]);
  expect([bench.problems('Pod/a/x'), bench.problems('Pod/b/x')]).toEqual([[], ['NotAllowed']]);
  bench.configure([{ ...bench.policies[0], tables: withCsv(sheet.replace('payments', 'pay')).tables }]);
  expect(bench.plans.get('Pod/a/x').problems).toMatchObject([
    { detail: expect.stringContaining('table teams (pay or search)') },
  ]);
});
