import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { apiVersion } from './names.ts';
import { parseResource } from './parse.ts';
import { formatPath } from './path.ts';

const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
const documents = (text) => parseAllDocuments(text).map((document) => document.toJS());
const set = { labels: { team: 'a' } };
const inherit = { labels: ['team'] };
const parse = (spec, kind = 'ClusterMetadataPolicy') =>
  parseResource({ apiVersion, kind, metadata: { name: 'p' }, spec });
const refusals = (parsed) => (parsed.issues ?? []).map(({ path, message }) => `${formatPath(path)}: ${message}`);
const minimal = { from: [{ kind: '*' }], rules: [{ set }] };

test.each(documents(read('fixtures/v1alpha1.yaml')))('a stored $kind reads as it was written', (stored) => {
  expect(parseResource(stored)).toEqual({ ok: true, resource: stored });
});

test('defaults are filled in, and a group never is', () => {
  expect(parse(minimal, 'MetadataPolicy').resource.spec).toEqual({
    from: [{ kind: '*' }],
    priority: 0,
    mode: 'Enforce',
    onDelete: 'Withdraw',
    admission: true,
    serviceAccountName: 'default',
    rules: [{ set, onConflict: 'Keep', fallback: false, podTemplates: false, locked: false }],
  });
});

test('keys that are also names in JavaScript are kept', () => {
  const labels = { constructor: 'a', toString: '', hasOwnProperty: 'b' };
  const [rule] = parse({ ...minimal, rules: [{ set: { labels } }] }).resource.spec.rules;
  expect(Object.entries(rule.set.labels)).toEqual(Object.entries(labels));
});

const rule = (fields) => ({ through: ['namespace'], rules: [fields] });
const from = (matcher) => ({ from: [matcher] });
const expression = (requirement) => from({ selector: { matchExpressions: [{ key: 'a', ...requirement }] } });

test.each([
  [{ from: undefined }, 'spec.from: is required'],
  [{ from: [] }, 'spec.from: is empty'],
  [from({}), 'spec.from[0]: is empty'],
  [from({ kinds: ['Pod'] }), 'spec.from[0].kinds: unknown field'],
  [from({ selector: {} }), 'spec.from[0].selector: is empty'],
  [from({ namespaceSelector: { matchLabels: {} } }), 'namespaceSelector.matchLabels: is empty'],
  [expression({ operator: 'In' }), 'In and NotIn need values'],
  [expression({ operator: 'Exists', values: ['a'] }), 'take none'],
  [from({ fields: { 'spec..type': 'a' } }), 'a path is dotted'],
  [{ through: [] }, 'spec.through: is empty'],
  [{ through: ['Owner'] }, 'spec.through[0]: must be a DNS name'],
  [{ priority: 1.5 }, 'spec.priority'],
  [{ mode: 'dryrun' }, 'spec.mode'],
  [{ serviceAccountName: 'a' }, 'spec.serviceAccountName: unknown field'],
  [{ rules: [] }, 'spec.rules: is empty'],
  [{ rules: Array(65).fill({ set }) }, 'spec.rules: Too big'],
  [{ rules: [{ inherit }] }, 'inherit needs through'],
  [rule({}), 'exactly one of'],
  [rule({ set, inherit }), 'exactly one of'],
  [rule({ set, to: [] }), 'spec.rules[0].to: is empty'],
  [rule({ inherit: { at: 'spec' } }), 'give labels, annotations or both'],
  [rule({ inherit: { labels: ['a b'] } }), 'labels[0]: a key glob'],
  [rule({ inherit: { ...inherit, rename: { team: 'a/b/c' } } }), 'rename.team: a key is'],
  [rule({ set: { labels: { '-a': 'b' } } }), 'a key is'],
  [rule({ set: { labels: JSON.parse('{"__proto__": "b", "a": "b"}') } }), 'a key is'],
  [rule({ set: { labels: { a: 'b c' } } }), 'labels.a: a label value is'],
  [rule({ set: { labels: { a: 'b'.repeat(64) } } }), 'labels.a: a label value is'],
  [rule({ set: { labels: { a: true } } }), 'labels.a: Invalid input: expected string'],
  [rule({ set, onConflict: 'overwrite' }), 'onConflict: must be Keep, KeepSources, Overwrite or Exclusive'],
  [rule({ identify: { prefix: 'Not/DNS' } }), 'identify.prefix: must be a DNS name'],
  [rule({ set, locked: true }), 'locked needs onConflict'],
  [{ ...rule({ set, locked: true, fallback: true }), through: ['owner'] }, 'locked allows only the links'],
])('a policy is refused (%#): %j', (spec, expected) => {
  expect(refusals(parse({ ...minimal, ...spec })).join('\n')).toContain(expected);
});

test("a tenant's policy cannot lock", () => {
  const spec = { ...minimal, rules: [{ set, locked: true, onConflict: 'Overwrite' }] };
  expect(refusals(parse(spec))).toEqual([]);
  expect(refusals(parse(spec, 'MetadataPolicy'))).toEqual(['spec: locked needs a ClusterMetadataPolicy']);
});

test.each([
  [{ match: [] }, 'spec.joins[0].match: is empty'],
  [{ parent: {} }, 'spec.joins[0].parent: is empty'],
  [{ each: 'a[0]' }, 'spec.joins[0].each: a path is dotted'],
  [{ match: [{ parent: 'a', child: 'b', separator: '' }] }, 'spec.joins[0].match[0].separator'],
])('a link is refused: %j', (fields, expected) => {
  const join = { parent: { kind: 'A' }, child: { kind: 'B' }, match: [{ parent: 'a', child: 'b' }], ...fields };
  expect(refusals(parse({ joins: [join] }, 'MetadataLink')).join('\n')).toContain(expected);
});
