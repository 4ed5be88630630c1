import { describe, expect, test } from 'vitest';
import { renderText } from '../library/render.ts';
import { forms } from './testing/forms.ts';
import {
  configMap,
  cronJob,
  deployment,
  job,
  networkPolicy,
  objectsIn,
  rollout,
  service,
  statefulSet,
  stream,
} from './testing/samples.ts';

const labels = { team: 'shop' };
const everywhere = { labels, includeTemplates: true, includeClaimTemplates: true, includeSelectors: true };
const render = (text, options = {}) => renderText(text, { labels, ...options });
const objects = (text, options = {}) => objectsIn(render(text, options).text);

describe('selectors', () => {
  const app = stream(deployment, service('{app: web}'), networkPolicy);

  test('none changes by default, or with templates', () => {
    expect(objects(app).map(({ spec }) => spec)).toEqual(objectsIn(app).map(({ spec }) => spec));
    const expected = objectsIn(app).map(({ spec }) => spec);
    expected[0].template.metadata.labels.team = 'shop';
    expect(objects(app, { includeTemplates: true }).map(({ spec }) => spec)).toEqual(expected);
    expect(render(app, { includeTemplates: true }).warnings).toEqual([]);
  });

  test("includeSelectors changes only a workload's and a Service's own, and warns", () => {
    const expected = objectsIn(app).map(({ spec }) => spec);
    for (const map of [expected[0].selector.matchLabels, expected[0].template.metadata.labels, expected[1].selector])
      map.team = 'shop';
    expect(objects(app, { includeSelectors: true }).map(({ spec }) => spec)).toEqual(expected);
    expect(render(app, { includeSelectors: true }).warnings).toEqual([
      expect.stringMatching(/^input:7: Deployment web: .*immutable/),
    ]);
  });

  test.each([[everywhere], [{ labels: {}, policies: ['commonLabels: {team: shop}'] }]])(
    'none is created for a Service or a Job: %j',
    (options) => {
      const [bare, empty, batch] = objects(stream(service(''), service('{}', 'empty'), job), options);
      expect([bare.spec.selector, empty.spec.selector, batch.spec.selector]).toEqual([undefined, {}, undefined]);
      expect(batch.spec.template.metadata.labels).toEqual(labels);
    },
  );

  test('a key that the selector uses is not overwritten or removed in the template', () => {
    expect(() => render(deployment, { labels: { app: 'shop' }, includeTemplates: true })).toThrow(
      /^input:12: Deployment web: refusing to set app=shop .* the selector uses app/,
    );
    expect(() => render(deployment, { removeLabels: ['app'], includeTemplates: true })).toThrow(
      'refusing to remove app',
    );
    const byExpression = deployment.replace(
      /matchLabels:\n.*/,
      'matchExpressions: [{key: app, operator: In, values: [web]}]',
    );
    expect(() => render(byExpression, { ...everywhere, labels: { app: 'shop' } })).toThrow('the selector uses app');
    expect(objects(deployment, { labels: { app: 'shop' } })[0].metadata.labels).toEqual({ app: 'shop' });
    expect(objects(deployment, { ...everywhere, labels: { app: 'shop' } })[0].spec.selector.matchLabels).toEqual({
      app: 'shop',
    });
  });

  test('a selector is never emptied', () => {
    expect(() => render(service('{app: web}'), { labels: {}, removeLabels: ['app'], includeSelectors: true })).toThrow(
      'leave its selector empty',
    );
  });

  test('a change in what a Service selects is a warning', () => {
    const warnings = (text, options) => render(text, options).warnings.join('\n');
    expect(warnings(stream(deployment, service('{team: shop}')), { includeTemplates: true })).toMatch(
      /Service web: would also select Deployment web$/,
    );
    const pod = 'apiVersion: v1\nkind: Pod\nmetadata: {name: one, labels: {team: bar}}\n';
    expect(warnings(stream(pod, service('{team: bar}')), {})).toMatch(/Service web: would no longer select Pod one$/);
    expect(warnings(stream(pod.replace('name:', 'namespace: other, name:'), service('{team: bar}')), {})).toBe('');
    expect(warnings(service('{app: web}'), { includeSelectors: true })).toContain('not in the input');
  });
});

describe('templates', () => {
  test('a CronJob has two', () => {
    const [{ metadata, spec }] = objects(cronJob, { includeTemplates: true });
    expect(
      [metadata, spec.jobTemplate.metadata, spec.jobTemplate.spec.template.metadata].map((place) => place.labels),
    ).toEqual([labels, labels, labels]);
  });

  test('claim templates are written only when asked, and never invented', () => {
    const claims = (text, options) => objects(text, options)[0].spec.volumeClaimTemplates;
    expect(claims(statefulSet(), { includeSelectors: true })).toEqual([{ metadata: { name: 'data' } }]);
    expect(claims(statefulSet(), { includeClaimTemplates: true })).toEqual([{ metadata: { name: 'data', labels } }]);
    expect(claims(statefulSet(false), everywhere)).toBeUndefined();
  });

  test('a Rollout is labelled, and one that refers to a Deployment gains no template', () => {
    const [own] = objects(rollout('template: {metadata: {labels: {app: web}}}'), { includeTemplates: true });
    expect(own.spec.template.metadata.labels).toEqual({ app: 'web', ...labels });
    const referring = rollout('workloadRef: {kind: Deployment, name: web}');
    expect(objects(referring, everywhere)).toEqual([{ ...objectsIn(referring)[0], metadata: { name: 'web', labels } }]);
  });

  test.each([
    ['serving.knative.dev/v1', 'Service', '{template: {spec: {}}}', { template: { spec: {}, metadata: { labels } } }],
    ['monitoring.coreos.com/v1', 'Prometheus', '{replicas: 2}', { replicas: 2, podMetadata: { labels } }],
    [
      'keda.sh/v1alpha1',
      'ScaledJob',
      '{jobTargetRef: {template: {}}}',
      { jobTargetRef: { template: { metadata: { labels } } } },
    ],
    ['example.com/v1', 'Deployment', '{template: {}}', { template: {} }],
  ])('%s %s', (apiVersion, kind, spec, expected) => {
    expect(
      objects(`apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: a}\nspec: ${spec}`, everywhere)[0].spec,
    ).toEqual(expected);
  });
});

describe('anchors', () => {
  const shared = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: &labels
    app: web
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
`;
  const labelled = shared.replace('app: web\n', 'app: web\n    team: shop\n');

  test('an alias is written out only if it must not follow its anchor', () => {
    expect(render(shared).text).toBe(labelled.replaceAll('*labels', '{app: web}'));
    expect(render(shared, { includeTemplates: true }).text).toBe(labelled.replace('*labels', '{app: web}'));
    expect(render(shared, everywhere).text).toBe(labelled);
  });

  test('an alias that is written out keeps the spelling of its numbers', () => {
    const text = configMap('  labels: &mode\n    a: b\nother: &all {mode: 0644, of: *mode}\nmore: *all\n');
    expect(render(text).text).toContain('other: &all {mode: 0644, of: {a: b}}\nmore: *all\n');
    const list =
      'apiVersion: v1\nkind: List\nitems:\n- &one {apiVersion: v1, kind: Secret, metadata: {name: a}, mode: 0644}\nspare: *one\n';
    expect(render(list).text).toContain('spare: {apiVersion: v1, kind: Secret, metadata: {name: a}, mode: 0644}');
  });

  test('a merged key is overridden after the merge, and removed from it', () => {
    const text = configMap('  annotations: &common {team: bar, tier: web}\n  labels:\n    <<: *common\n');
    expect(render(text).text).toBe(`${text}    team: shop\n`);
    expect(render(text, { labels: {}, removeLabels: ['team'] }).text).toBe(text.replace('*common', '{tier: web}'));
  });
});

describe('text', () => {
  test.each([
    'yes',
    'on',
    'N',
    '007',
    '1e5',
    '2024',
    'null',
    '',
    '1_000',
    '0x1F',
    '1.20',
    '2024-01-31',
    '12:30',
    'a: b',
    '*',
    '~',
  ])('%j is quoted', (value) => {
    expect(render(configMap(), { labels: {}, annotations: { a: value } }).text).toBe(
      configMap(`  annotations:\n    a: "${value}"\n`),
    );
  });

  test.each(['shop', '1.2.3', 'v2', '1a', 'https://example.com/a?b=c#d', "it's", 'a,b'])('%j is not', (value) => {
    expect(render(configMap(), { labels: {}, annotations: { a: value } }).text).toBe(
      configMap(`  annotations:\n    a: ${value}\n`),
    );
  });

  test.each(['\n', '\r\n'])('every untouched byte stays, with %j', (newline) => {
    const file = (added: string) =>
      `\ufeff# head\nkind:   'Secret'   # why\nmetadata:\n    labels:\n        z: "last"   # z\n${added}\n    # about the name\n    name: a\napiVersion: v1\nmode: {defaultMode: 0644,  b: [1,2]}\nscript: |+\n  a: b\n\n`.replaceAll(
        '\n',
        newline,
      );
    expect(render(file('')).text).toBe(file('        team: shop\n'));
    expect(render(file('        team: shop\n'))).toMatchObject({ text: file('        team: shop\n'), changed: false });
  });

  test.each([
    ['labels:', 'labels:\n    team: shop'],
    ['labels: # none yet', 'labels: # none yet\n    team: shop'],
    ['labels: null', 'labels:\n    team: shop'],
    ['labels: ~ # none', 'labels: # none\n    team: shop'],
    ['labels: {}', 'labels: {team: shop}'],
    ['labels: { a: b }', 'labels: { a: b, team: shop }'],
    ["labels:\n    team: 'bar' # ours", "labels:\n    team: 'shop' # ours"],
    ['labels:\n    team:', 'labels:\n    team: shop'],
    ['labels:\n    team: >- # folded\n      bar', 'labels:\n    team: shop # folded'],
    ['labels: {\n    a: b # first\n  }', 'labels: {\n    a: b, # first\n    team: shop\n  }'],
  ])('%j becomes %j', (before, after) => {
    for (const end of ['', '\n'])
      expect(render(configMap(`  ${before}${end}`)).text).toBe(configMap(`  ${after}${end}`));
  });

  test.each([
    ['labels:\n    a: b\n    old: x # goes too\n    c: d', 'labels:\n    a: b\n    c: d'],
    ['labels:\n    old: x', 'labels: {}'],
    ['labels: {old: x, a: b}', 'labels: {a: b}'],
    ['labels: {a: b, old: x}', 'labels: {a: b}'],
    ['uid: x', 'uid: x'],
  ])('removal makes %j into %j', (before, after) => {
    expect(renderText(configMap(`  ${before}\n`), { removeLabels: ['old'] }).text).toBe(configMap(`  ${after}\n`));
  });

  test.each(['', '  ', '\t'])('JSON stays JSON, indented by %j', (indent) => {
    const json = (metadata) =>
      JSON.stringify({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a', ...metadata } }, null, indent);
    for (const before of [{}, { labels: {} }, { labels: null }, { labels: { team: 'bar' } }])
      expect(render(json(before)).text).toBe(json({ labels }));
    expect(render(`${json({})}\n${json({})}\n`).text).toBe(`${json({ labels })}\n${json({ labels })}\n`);
  });

  test('a key that is repeated with the same value is a warning, and both are edited', () => {
    const text = configMap('  labels:\n    team: bar\n    team: bar\n');
    expect(render(text)).toMatchObject({
      text: text.replaceAll('bar', 'shop'),
      warnings: ['input:7: duplicate key "team", first on line 6, with the same value; remove one of them'],
    });
  });

  test('a merge that kubectl lets override a key above it is a warning, and no edit makes one', () => {
    const text = (team: string) =>
      configMap(`  annotations: &a {team: bar}\n  labels:\n    team: ${team}\n    <<: *a\n`);
    expect(render(text('shop')).warnings).toEqual([
      expect.stringMatching(/^input:8: kubectl lets this << override "team"/),
    ]);
    expect(() => render(text('bar'))).toThrow('cannot be edited without changing its meaning');
  });

  test('the names of built-in properties are keys like any other', () => {
    const text = configMap('  labels:\n    toString: a\ndata:\n  __proto__: b\n');
    expect(render(text, { labels: { constructor: 'c' }, removeLabels: ['toString', 'valueOf'] }).text).toBe(
      text.replace('toString: a', 'constructor: c'),
    );
  });
});

describe('documents', () => {
  test('the items of lists are labelled, and not the wrappers', () => {
    const item = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' } };
    const lists = (one) => ({
      apiVersion: 'v1',
      kind: 'List',
      metadata: { resourceVersion: '' },
      items: [
        one,
        { apiVersion: 'v1', kind: 'List', items: [one] },
        { apiVersion: 'v1', kind: 'SecretList', items: [{ metadata: one.metadata }] },
      ],
    });
    expect(objects(JSON.stringify(lists(item)))).toEqual([lists({ ...item, metadata: { name: 'a', labels } })]);
  });

  test('a custom kind whose name ends in List is an object', () => {
    const custom = (metadata) =>
      `apiVersion: example.com/v1\nkind: AllowList\nmetadata: {name: a${metadata}}\nitems: [{ip: 10.0.0.1}]\n`;
    expect(render(custom('')).text).toBe(custom(', labels: {team: shop}'));
  });

  test('a text too large to keep every layout is edited, and its faults are placed, as a small one is', () => {
    const options = { labels: { app: 'shop' }, includeSelectors: true };
    const padding = `# ${'x'.repeat(2 ** 20)}\n`;
    for (const write of Object.values(forms)) {
      const small = write(6);
      const pad = (text: string) => (small[0] === '{' ? text + ' '.repeat(2 ** 20) : text + padding);
      const { text, warnings } = render(small, options);
      expect(warnings).not.toEqual([]);
      const large = render(pad(small), options);
      expect([large.text === pad(text), large.warnings]).toEqual([true, warnings]);
    }
    for (const end of ['---', `...\n%YAML 1.1\n---\n${configMap()}`, `---\n${configMap()}...\n%YAML 1.1\n---\n`])
      expect(render(padding + configMap() + end).changed).toBe(true);
    const list = (end: string) => `items:\n${padding}  - a: b\n${end}`;
    expect(() => render(list(' c: d\n'))).toThrow(/^input:4: invalid YAML: .*check the indentation/);
    expect(() => render(list('stray\n'))).toThrow(/^input:4: invalid YAML: expected "key: value"/);
    expect(() => render(`{"items": [{}\n${padding}{}]}`)).toThrow(/^input:3: invalid YAML: expected a comma/);
    expect(() => render(`{"items": [{},\n${padding}`)).toThrow(/^input:3: .*cut short/);
  });

  test("a tool's configuration and an object marked local-config are left as they are", () => {
    const local = (value: string) => configMap(`  annotations: {config.kubernetes.io/local-config: "${value}"}\n`);
    const tools = ['skaffold/v4beta6', 'k3d.io/v1alpha5', 'eksctl.io/v1alpha5', 'backstage.io/v1alpha1'].map(
      (apiVersion) => `apiVersion: ${apiVersion}\nkind: Config\nmetadata: {name: a}\n`,
    );
    expect(render(stream(...tools, local('true')))).toMatchObject({
      changed: false,
      notices: [/Skaffold's/, /k3d's/, /eksctl's/, /Backstage's/, /local-config/].map((why) =>
        expect.stringMatching(why),
      ),
    });
    expect(render(local('false')).changed).toBe(true);
  });

  test('an empty document is no cause for a notice, however it is written', () => {
    expect(render('---\n# a\n---\n# b\n...\n--- null\n')).toMatchObject({ changed: false, notices: [] });
  });

  test('empty, comment-only and foreign documents are kept', () => {
    const file = (middle) =>
      `---\n# Source: a.yaml\n---\n\n---\n${middle}---\nreplicas: 2\n---\n${configMap()}sops: {mac: x}\n...\n# end`;
    expect(render(file(configMap()))).toMatchObject({
      text: file(configMap('  labels:\n    team: shop\n')),
      notices: [
        expect.stringMatching(/^input:11: .*not a Kubernetes object/),
        expect.stringMatching(/^input:13: .*SOPS/),
      ],
    });
  });
});

describe('bad input', () => {
  const bomb = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`,
  ).join('\n');

  test.each([
    ['broken YAML', configMap('data: [a\nb: c\n'), /^input:5: invalid YAML: .*the \[ on line 5 is closed/],
    ['an open quote', configMap('a: "b\nc: d\ne: "f"\n'), /^input:7: invalid YAML: .*the " on line 5 is closed/],
    ['a tab', configMap('\tuid: a\n'), /^input:5: .*indent with spaces/],
    ['a code fence', `\`\`\`yaml\n${configMap()}\`\`\`\n`, /^input:1: .*Markdown code fence/],
    ['a no-break space', configMap().replace(' ', '\u00a0'), /^input:1: .*no-break spaces/],
    ['a comment in JSON', '// note\n{\n"kind": "Secret"\n}', /^input:1: .*JSON has none/],
    ['a duplicate key', configMap('  name: again\n'), /^input:5: duplicate key "name", first on line 4/],
    ['two objects run together', configMap() + configMap(), /^input:5: .*is a --- line missing/],
    [
      'labels as a list',
      configMap('  labels:\n    - a=b\n'),
      /^input:5: ConfigMap settings: metadata.labels is a list/,
    ],
    ['a lost anchor', configMap('  labels: *gone\n'), /^input:5: the alias \*gone/],
    ['an anchor inside itself', configMap('data: &a {b: *a}\n'), /^input:5: the alias \*a/],
    ['a template', configMap('  uid: {{ .Values.uid }}\n'), /^input:5: .*render it first/],
    ['a control character', configMap('data: "\u0002"\n'), /^input:5: .*U\+0002/],
    ['deep flow nesting', '['.repeat(1_000_000), /^input:1: nesting is deeper than the limit of 200/],
    ['deep block nesting', '- '.repeat(100_000), /^input:1: nesting is deeper than the limit of 200/],
    ['an alias bomb', `a0: &a0 x\n${bomb}`, /^input:\d+: aliases expand to more than the limit/],
    [
      'a huge document',
      `a: "${'x'.repeat(33 * 2 ** 20)}"`,
      /^input:1: the document is larger than the limit of 32 MiB/,
    ],
  ])('%s', (_, text, message) => {
    expect(() => render(text)).toThrow(message);
  });

  test.each([
    [{ labels: { 'a b': 'c' } }, 'invalid label key "a b"'],
    [{ labels: { a: 'x'.repeat(64) } }, 'a label value is up to 63'],
    [{ removeLabels: ['team'] }, 'both set and removed'],
    [{ annotations: { a: 'x'.repeat(262_144) } }, 'Kubernetes allows 262144'],
  ])('bad options %#', (options, message) => {
    expect(() => render(configMap(), options)).toThrow(message);
  });

  test('a label that is not a string is a warning, and is quoted if it is set', () => {
    const text = configMap('  labels:\n    version: 2\n');
    expect(render(text).warnings).toEqual([expect.stringMatching(/^input:6: .*version is not a string/)]);
    expect(render(text, { labels: { version: '2' } })).toMatchObject({ text: text.replace('2', '"2"'), warnings: [] });
  });
});
