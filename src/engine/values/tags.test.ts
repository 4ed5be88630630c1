import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTags } from '../computed/tag-text.ts';
import { policyId } from '../policies/policy.ts';
import { expectFresh, onConflict, rarely, record, runs } from '../testing/arbitrary.ts';
import { Bench } from '../testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../testing/objects.ts';

const ref = 'Service/a/web';
const tagging = (values, rest = {}, format = 'KeyValue') => ({
  tags: { annotation: 'tags', format, values },
  to: [{ kind: 'Service' }],
  ...rest,
});
const team = { inherit: { labels: ['team'] } };
const start = (tags?: string) =>
  new Bench().add(
    namespace('a', { team: 'pay' }),
    object(ref, {}, { annotations: tags === undefined ? {} : { tags } }),
  );
const tagsOf = (bench) => bench.annotations(ref).tags;

test.each([
  ['KeyValue', undefined, 'team=pay'],
  ['KeyValue', 'Env=prod,  Owner = me', 'Env=prod,  Owner = me,team=pay'],
  ['JSON', '{ "env": "prod" }', '{"env":"prod","team":"pay"}'],
])('%s: %j becomes %j in one write, and returns byte for byte', (format, own, merged) => {
  const bench = start(own).configure([treePolicy('p', [team, tagging({ team: 'labels.team' }, {}, format)])]);
  expect([tagsOf(bench), bench.writes.length]).toEqual([merged, 1]);
  expect(bench.deletePolicy('p').store.get(ref).metadata.annotations).toEqual(own === undefined ? {} : { tags: own });
});

test("only Heirloom's entries go after someone has edited the annotation", () => {
  const bench = start('a=1').configure([treePolicy('p', [team, tagging({ team: 'labels.team' })])]);
  expect(tagsOf(bench.annotate(ref, { tags: 'a=2,team=pay,b=3' }))).toBe('a=2,team=pay,b=3');
  expect(tagsOf(bench.deletePolicy('p'))).toBe('a=2,b=3');
});

test('onConflict applies to each entry', () => {
  const rules = [tagging({ a: "'new'" }), tagging({ b: "'new'" }, { onConflict: 'Overwrite' })];
  const bench = start('b=own,a=own').configure([treePolicy('p', rules)]);
  expect([tagsOf(bench), bench.problems(ref)]).toEqual(['b=new,a=own', ['Conflict @tags']]);
});

test('two policies share an annotation in one write, and each takes back its own', () => {
  const bench = start('x=1').configure([
    treePolicy('p', [tagging({ p: "'1'" })]),
    treePolicy('q', [tagging({ q: "'2'" })]),
  ]);
  expect([tagsOf(bench), bench.writes.length]).toEqual(['x=1,p=1,q=2', 1]);
  expect(tagsOf(bench.deletePolicy('p'))).toBe('x=1,q=2');
});

test('a policy with onDelete: Retain leaves its entries as the own ones', () => {
  const bench = start().configure([
    treePolicy('p', [tagging({ p: "'1'" })], { onDelete: 'Retain' }),
    treePolicy('q', [tagging({ q: "'2'" })]),
  ]);
  expect(bench.deletePolicy('p').deletePolicy('q').configure([]).store.get(ref).metadata.annotations).toEqual({
    tags: 'p=1',
  });
});

test("a tenant's entry is written only by its own account", () => {
  const bench = start();
  bench.refuses = (_, write) => write.tenant !== undefined;
  bench.configure([
    treePolicy('p', [tagging({ p: "'1'" })]),
    policy('a/t', { from: [{ kind: 'Service' }], rules: [tagging({ t: "'2'" })] }),
  ]);
  expect(tagsOf(bench)).toBe('p=1');
});

test.each([
  ['x=1', "'a,admin=true'", 'InvalidValue @tags'],
  ['not tags', "'a'", 'UnreadableTags @tags'],
])('%j with the value %s is left alone and reported', (own, value, problem) => {
  const bench = start(own).configure([treePolicy('p', [tagging({ t: value })])]);
  expect([tagsOf(bench), bench.problems(ref)]).toEqual([own, [problem]]);
});

test('a lost ledger never costs the entries of others', () => {
  const bench = start('x=1').configure([treePolicy('p', [tagging({ p: "'1'" })])]);
  bench
    .annotate(ref, { 'ledger.heirloom.dev/service': null })
    .deletePolicy('p')
    .configure([treePolicy('q', [team])]);
  expect(tagsOf(bench)).toBe('x=1,p=1');
});

test("through any history, the users' entries are what is left", () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const values = fc.dictionary(name, fc.constantFrom("'h'", 'labels.team', 'labels.none'), {
    minKeys: 1,
    noNullPrototype: true,
  });
  const rule = fc.tuple(values, record({ onConflict, fallback: rarely(5) })).map(([each, rest]) => tagging(each, rest));
  const id = fc.constantFrom('p', 'q', 'a/t');
  const step = fc.oneof(
    record({ id, rules: fc.array(rule, { minLength: 1, maxLength: 2 }), mode: rarely(6) }),
    record({ end: id }),
    record({ tag: name, value: fc.constantFrom('u', 'v') }),
    record({ team: fc.constantFrom('t1', 't2', null) }),
  );
  const property = fc.property(fc.array(step, { maxLength: 12 }), (steps) => {
    const bench = start();
    const own = new Map();
    for (const each of steps) {
      const others = bench.policies.filter((input) => policyId(input) !== each.id);
      if (each.id)
        bench.configure([
          ...others,
          treePolicy(each.id, [team, ...each.rules], { mode: each.mode ? 'DryRun' : 'Enforce' }),
        ]);
      else if (each.end) bench.deletePolicy(each.end);
      else if (!each.tag) bench.label('Namespace/a', { team: each.team });
      else {
        own.set(each.tag, each.value);
        const edited = parseTags('KeyValue', tagsOf(bench)).set(each.tag, each.value);
        bench.annotate(ref, { tags: [...edited].map((pair) => pair.join('=')).join() });
      }
      expectFresh(bench);
    }
    for (const input of bench.policies) bench.deletePolicy(policyId(input));
    expect(parseTags('KeyValue', tagsOf(bench))).toEqual(own);
    expect(Object.keys(bench.store.get(ref).metadata.annotations).filter((key) => key !== 'tags')).toEqual([]);
  });
  fc.assert(property, runs(100));
}, 600_000);
