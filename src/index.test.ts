import { expect, test } from 'vitest';
import { handDown, render } from './index.ts';

function policy(rule, spec = {}) {
  return {
    apiVersion: 'heirloom.dev/v1alpha1',
    kind: 'ClusterMetadataPolicy',
    metadata: { name: 'p' },
    spec: { from: [{ kind: 'Namespace' }], through: ['namespace'], rules: [rule], ...spec },
  };
}
const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels: { team: 'a' } } };
const configMap = (labels) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'c', namespace: 'shop', labels },
});

test('one map that serves as labels, selector and template leaves the selector and the input as they were', () => {
  const labels = Object.freeze({ app: 'web' });
  const deployment = {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', namespace: 'shop', labels },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } },
  };
  const policies = [policy({ inherit: { labels: ['team'] }, podTemplates: true })];
  const { objects, changes } = handDown([deployment], { policies, with: [namespace] });
  expect(objects[0].metadata.labels).toEqual({ app: 'web', team: 'a' });
  expect(objects[0].spec).toEqual({
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web', team: 'a' } } },
  });
  expect(changes).toContainEqual({ index: 0, path: ['metadata', 'labels', 'team'], value: 'a', policy: 'p' });
  expect(deployment.spec.template.metadata.labels).toBe(labels);
});

test('a key can be removed, and can be called constructor', () => {
  const policies = [
    policy(
      {},
      {
        rules: [{ inherit: { labels: ['tier'] }, onConflict: 'Exclusive' }, { set: { labels: { constructor: 'x' } } }],
      },
    ),
  ];
  const { objects } = handDown([configMap({ tier: 'own' })], { policies, with: [namespace] });
  expect(objects[0].metadata.labels).toEqual({ constructor: 'x' });
});

test('an own value that stays is a problem of its object', () => {
  const own = configMap({ team: 'own' });
  const { objects, problems } = handDown([namespace, own], { policies: [policy({ inherit: { labels: ['team'] } })] });
  expect(objects[1]).toBe(own);
  expect(problems).toMatchObject([{ index: 1, policy: 'p', reason: 'Conflict' }]);
});

test.each([
  [[], policy({ inherit: { lables: ['team'] } }), 'policies[0].spec.rules[0].inherit.lables: unknown field'],
  [[], policy({ inherit: { labels: ['a'] } }, { through: ['ownr'] }), 'policies[0].spec.through[0]: '],
  [[{ metadata: {} }], policy({ inherit: { labels: ['a'] } }), 'objects[0]: give its apiVersion and kind'],
])('bad input names its place: %#', (objects, bad, message) => {
  expect(() => handDown(objects, { policies: [bad] })).toThrow(message);
});

test('render keeps the rest of the text', () => {
  const text = 'apiVersion: v1 # core\nkind: ConfigMap\nmetadata:\n  name: c\n';
  expect(render(text, { labels: { on: 'yes' } }).text).toBe(`${text}  labels:\n    "on": "yes"\n`);
});

test('handDown names an argument that is not a list', () => {
  const object = { apiVersion: 'v1', kind: 'Service' };
  expect(() => handDown(object as never, { policies: [] })).toThrow('objects: give a list');
  expect(() => handDown([object], { policies: [], with: object as never })).toThrow('with: give a list');
  for (const options of [undefined, { policy: {} }])
    expect(() => handDown([object], options as never)).toThrow('policies: give a list');
});

const manifest = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: c\n  labels: {team: a, t: b}\n';

test('render warns of an option that it does not know, and still applies the rest', () => {
  const { text, warnings } = render(manifest, {
    label: { a: 'b' },
    removeLabels: ['t'],
    colour: true,
    name: undefined,
  });
  expect(text).toContain('labels: {team: a}\n');
  expect(warnings).toEqual([
    'options: "label" is unknown, and has no effect; did you mean "labels"?',
    expect.stringContaining('"colour" is unknown, and has no effect; the options are labels, annotations,'),
  ]);
});

test.each([
  [{ removeLabels: 'team' }, 'removeLabels: give a list of strings'],
  [{ policies: [policy({ set: { labels: { a: 'b' } } })] }, 'policies: give a list of strings'],
  [{ with: manifest }, 'with: give a list of strings'],
  [{ labels: 'a=b' }, 'labels: give a plain object'],
  [{ labels: new Map([['a', 'b']]) }, 'labels: give a plain object'],
  [{ annotations: { replicas: 3 } }, 'annotations: give a plain object whose values are strings'],
  [{ includeSelectors: 'false' }, 'includeSelectors: give true or false'],
  [null, 'options: give an object'],
])('render refuses options of the wrong form: %#', (options, message) => {
  expect(() => render(manifest, options)).toThrow(message);
});

test('render refuses bytes in place of text', () => {
  expect(() => render(Buffer.from(manifest))).toThrow('text: give a string');
});
