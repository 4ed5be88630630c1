import { expect, test } from 'vitest';
import { describeProblem } from '../plan/problems.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy, workload } from '../testing/objects.ts';

const inherit = { inherit: { labels: ['team'] } };
const needs = (labels, rest = {}) => ({ require: { labels }, ...rest });
const told = (bench, ref) => {
  const { problems, handle } = bench.plan(ref);
  return problems
    .map((problem) => describeProblem(handle.object, problem))
    .map((each) => `${each.message} | ${each.remedy}`);
};

test('a pod passes with what its namespace hands it, and a requirement writes nothing', () => {
  const bench = new Bench()
    .add(namespace('shop', { team: 'a' }), namespace('lab'), object('Pod/shop/web'), object('Pod/lab/job'))
    .configure([treePolicy('needs', [needs({ team: {} }, { to: [{ kind: 'Pod' }] })])]);
  expect(bench.problems('Pod/shop/web')).toEqual(['Missing team']);
  expect(bench.writes).toEqual([]);

  bench.paused = true;
  bench.configure([...bench.policies, treePolicy('gives', [inherit])]);
  expect(bench.plan('Pod/shop/web').verdicts).toMatchObject([{ value: 'a', finding: undefined }]);
  expect(bench.plan('Namespace/lab').verdicts).toEqual([]);
  expect(told(bench, 'Pod/lab/job')).toEqual([
    'it is required | Set it on Namespace lab, from where it is handed down, or on the Pod itself.',
  ]);
  bench.settle().label('Namespace/lab', { team: 'b' }).settle();
  expect(bench.plans.get('Pod/lab/job').problems).toEqual([]);
});

test.each([
  [{}, 'x', []],
  [{}, '', ['Missing env']],
  [{ oneOf: ['dev', 'prod'] }, 'prod', []],
  [{ oneOf: ['dev', 'prod'] }, 'Prod', ['NotAllowed env']],
  [{ oneOf: [''] }, '', []],
  [{ pattern: '[a-z]+|[0-9]' }, 'abc', []],
  [{ pattern: '[a-z]+|[0-9]' }, 'abc1', ['NotAllowed env']],
  [{ pattern: '(a+)+b' }, 'a'.repeat(63), ['NotAllowed env']],
  [{ oneOf: ['a', '1'], pattern: '[a-z]' }, '1', ['NotAllowed env']],
])('%j on the value "%s" finds %j', (allowed, env, expected) => {
  const bench = new Bench().add(namespace('shop', { env })).configure([treePolicy('p', [needs({ env: allowed })])]);
  expect(bench.problems('Namespace/shop')).toEqual(expected);
});

test('a wrong value is traced to where it can be corrected', () => {
  const rules = [
    { inherit: { labels: ['squad'], rename: { squad: 'team' } } },
    { set: { labels: { team: 'none' } }, fallback: true },
    needs({ team: { oneOf: ['payments', 'search'] } }, { to: [{ kind: 'Pod' }] }),
  ];
  const bench = new Bench()
    .add(namespace('shop', { squad: 'paymnets' }), namespace('lab'), workload('Deployment/lab/web'))
    .add(
      object('Pod/shop/a'),
      object('Pod/lab/b'),
      object('Pod/lab/c', { team: 'x' }, { owners: ['Deployment/lab/web'] }),
    )
    .configure([treePolicy('p', rules)]);
  expect(['Pod/shop/a', 'Pod/lab/b', 'Pod/lab/c'].flatMap((ref) => told(bench, ref))).toEqual([
    'it must be payments or search, not "paymnets"; did you mean "payments"? | Correct it on Namespace shop (as the label squad), from where it is handed down.',
    'it must be payments or search, not "none" | The value comes from the policy p, rules[1], as a fallback: set your own on the Pod itself or above it.',
    `it must be payments or search, not "x" | Correct it in its workload's pod template.`,
  ]);
});

test("a finding never shows an annotation's value", () => {
  const bench = new Bench()
    .add(object('Namespace/shop', {}, { annotations: { contact: 'hunter2' } }))
    .configure([treePolicy('p', [{ require: { annotations: { contact: { pattern: '.+@.+' } } } }])]);
  expect(told(bench, 'Namespace/shop')).toEqual(['it must match .+@.+ | Correct it on the Namespace itself.']);
});

test('what Heirloom leaves alone is not judged', () => {
  const spared = [namespace('kube-system'), object('Secret/shop/release', { owner: 'helm', name: 'a', version: '1' })];
  const bench = new Bench().add(namespace('shop'), spared).configure([treePolicy('p', [needs({ team: {} })])]);
  expect(spared.flatMap(({ ref }) => bench.plan(ref).verdicts)).toEqual([]);
});

test('a value that the selector guard withholds does not count', () => {
  const bench = new Bench()
    .add(namespace('shop', { team: 'a' }), object('Pod/shop/web'))
    .add(object('Service/shop/web', {}, { spec: { selector: { team: 'a' } } }))
    .configure([treePolicy('p', [inherit, needs({ team: {} })])]);
  expect(bench.problems('Pod/shop/web')).toEqual(['SelectorGuard team', 'Missing team']);
});

test('a kind that is only judged is watched, but does not count as written', () => {
  const { engine } = new Bench().configure([treePolicy('p', [needs({ team: {} }, { to: [{ kind: 'Pod' }] })])]);
  const pod = engine.typeOf({ apiVersion: 'v1', kind: 'Pod' });
  expect([engine.scope.wants(pod), engine.scope.mayWrite(engine.config.policy('p'), pod)]).toEqual([true, false]);
});

test('a pattern that does not compile makes the policy invalid, and names its place', () => {
  const { engine } = new Bench().configure([treePolicy('p', [needs({ team: { pattern: '*-team' } })])]);
  expect(engine.config.policy('p').issues).toMatchObject([
    { path: ['spec', 'rules', 0, 'require', 'labels', 'team', 'pattern'], message: expect.stringContaining('RE2') },
  ]);
});

test("a tenant's policy only reports", () => {
  const spec = (action) => ({ from: [{ kind: 'Pod' }], rules: [{ require: { labels: { team: {} }, action } }] });
  expect(() => policy('shop/p', spec('Deny'))).toThrow('need a ClusterMetadataPolicy');
  const bench = new Bench()
    .add(namespace('shop'), namespace('lab'), object('Pod/shop/a'), object('Pod/lab/a'))
    .configure([policy('shop/p', spec('Report'))]);
  expect([bench.problems('Pod/shop/a'), bench.problems('Pod/lab/a')]).toEqual([['Missing team'], []]);
});

test.each([
  ['object.spec.replcas <= 3', /^at most three, and it has no object\.spec\.replcas \|/],
  ['object.spec.replicas <= 3', /^at most three \|/],
  ['int(labels.size) <= 3', /passes without being checked \| Correct the expression, or labels\.size\./],
])('the expression %s says why it is not met', (expression, words) => {
  const rules = [{ require: { expression, message: 'at most three' } }];
  const bench = new Bench()
    .add(namespace('shop'), object('Deployment/shop/web', { size: 'big' }, { spec: { replicas: 5 } }))
    .configure([policy('small', { from: [{ kind: 'Deployment' }], rules })]);
  expect(told(bench, 'Deployment/shop/web')).toEqual([expect.stringMatching(words)]);
});
