import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderText } from '../../src/library/render.ts';
import * as samples from '../../src/manifests/testing/samples.ts';
import { condaTool, kubernetesTools } from '../support/tools.ts';
import { repository, workspace } from './workspace.ts';

const { configMap, deployment, objectsIn, service, stream } = samples;
let kustomize: string;
beforeAll(async () => {
  kustomize = await condaTool('kustomize=5.8', 'kustomize');
});

const spread = '    spec:\n      topologySpreadConstraints: [{labelSelector: {matchLabels: {app: web}}}]\n';
const app = stream(
  configMap('  labels: {team: bar}\n  annotations:\n'),
  deployment.replace('app: cache', 'app: db').replace('    spec:\n', spread),
  ...['DaemonSet', 'ReplicaSet'].map((kind) => deployment.replace('Deployment', kind)),
  'apiVersion: v1\nkind: ReplicationController\nmetadata: {name: old}\nspec: {selector: {app: old}, template: {metadata: {labels: {app: old}}}}\n',
  'apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {selector: {matchLabels: {app: web}}}\n',
  'apiVersion: example.com/v1\nkind: Fleet\nmetadata: {name: a}\nspec: {ships: [{tags: {a: b}}, {}], a/b: {}}\n',
  samples.networkPolicy.replace('gateway', 'db'),
  samples.rollout('template: {spec: {}}'),
  service('{app: web}'),
  samples.statefulSet(),
  samples.job,
  samples.cronJob,
);
const sorted = (text: string) => objectsIn(text).sort((a, b) => a.kind.localeCompare(b.kind));
const pairs = '{team: shop, release: "2024", enabled: "yes"}';
const specs = `[
    {kind: Fleet, path: "spec/ships[]/tags", create: true}, {kind: Fleet, path: "spec/boats[]/tags", create: true},
    {group: example.com, path: 'spec/a\\/b/tags', create: true}, {version: v2, path: spec/never, create: true},
    {kind: Fleet, path: spec/absent}, {kind: Rollout, path: spec/template/metadata/labels, create: true}]`;

test.each([
  `labels: [{pairs: ${pairs}}]`,
  `labels: [{pairs: ${pairs}, includeSelectors: true}]`,
  `labels: [{pairs: ${pairs}, fields: ${specs}}]`,
  `commonLabels: ${pairs}`,
  'commonAnnotations: {note: "two\\nlines", empty: ""}',
  'commonLabels: {team: last}\nlabels: [{pairs: {team: first, a: first}}, {pairs: {a: second}}]',
])('a kustomization means what it does to kustomize: %s', async (policy) => {
  const { run } = workspace({ 'app.yaml': app, 'kustomization.yaml': `resources: [app.yaml]\n${policy}\n` });
  const reference = await run(kustomize, ['build']);
  expect(reference.status).toBe(0);
  const { text, warnings } = renderText(app, { policies: [policy] });
  // kustomize drops an empty `annotations:`; Heirloom touches no byte that it need not.
  expect(sorted(text.replace('  annotations:\n---', '---'))).toEqual(sorted(reference.stdout));
  expect(warnings.filter((warning) => !warning.includes('immutable'))).toEqual([]);
});

test('includeTemplates in kustomize 5.8 is includeTemplates with includeVolumeClaimTemplates', async () => {
  const policy = (more = '') => `resources: [app.yaml]\nlabels: [{pairs: ${pairs}, includeTemplates: true${more}}]\n`;
  const reference = await workspace({ 'app.yaml': app, 'kustomization.yaml': policy() }).run(kustomize, ['build']);
  const { text } = renderText(app.replace('  annotations:\n', ''), {
    policies: [policy(', includeVolumeClaimTemplates: true')],
  });
  expect(sorted(text)).toEqual(sorted(reference.stdout));
});

test.each(['labels', 'annotations'])('a transformer of %s means what it does to kustomize', async (field) => {
  const kind = field === 'labels' ? 'LabelTransformer' : 'AnnotationsTransformer';
  const fieldSpecs = specs.replace('[', `[{kind: Service, path: metadata/${field}, create: true},`);
  const { run, render } = workspace({
    'app.yaml': app.replace('  annotations:\n', ''),
    'policy.yaml': `apiVersion: builtin\nkind: ${kind}\nmetadata: {name: a}\n${field}: ${pairs}\nfieldSpecs: ${fieldSpecs}\n`,
    'kustomization.yaml': 'resources: [app.yaml]\ntransformers: [policy.yaml]\n',
  });
  const [ours, theirs] = await Promise.all([
    render(['app.yaml', '--policy', 'policy.yaml']),
    run(kustomize, ['build']),
  ]);
  expect(sorted(ours.stdout)).toHaveLength(13);
  expect(sorted(ours.stdout)).toEqual(sorted(theirs.stdout));
});

test("a kustomization's configurations and transformers are followed, with unquoted values spelled as kustomize does", async () => {
  const transformer = (kind: string, values: string) =>
    `apiVersion: builtin\nkind: ${kind}Transformer\nmetadata: {name: a}\n${values}\nfieldSpecs: [{path: metadata/${values.split(':')[0]}, create: true}]\n`;
  const at = (name: string) => `[{kind: Fleet, path: spec/${name}, create: true}]`;
  const { run, render } = workspace({
    'app.yaml': 'apiVersion: example.com/v1\nkind: Fleet\nmetadata: {name: a}\n',
    'places.yaml': ['labels', 'templateLabels', 'commonLabels', 'commonAnnotations']
      .map((list) => `${list}: ${at(list)}\n`)
      .join(''),
    'values.yaml': transformer(
      'Annotations',
      'annotations: {a: true, b: 9090, c: yes, d: 1.10, e: 0644, f: 3.14159265358979, g: True}',
    ),
    'kustomization.yaml': JSON.stringify({
      resources: ['app.yaml'],
      configurations: ['places.yaml'],
      transformers: ['values.yaml', transformer('Label', 'labels: {e: inline}')],
      labels: [
        { pairs: { a: 'a' } },
        { pairs: { b: 'b' }, includeTemplates: true },
        { pairs: { c: 'c' }, includeSelectors: true },
      ],
      commonLabels: { d: 'd' },
      commonAnnotations: { note: 'common' },
    }),
  });
  const [ours, theirs] = await Promise.all([render(['app.yaml', '--policy', '.']), run(kustomize, ['build'])]);
  expect(ours.stderr).toBe('');
  expect(parse(ours.stdout).metadata.annotations).toMatchObject({ a: 'true', b: '9090' });
  expect(parse(ours.stdout)).toEqual(parse(theirs.stdout));
});

test('a Component in a folder is skipped, and is an error if it is named and cannot be built', async () => {
  const { render } = workspace(
    {
      'a.yaml': configMap(),
      'part/kustomization.yaml':
        'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: patch.yaml}]\n',
      'part/patch.yaml': deployment,
    },
    [kustomize],
  );
  expect(await render(['.'])).toEqual({
    status: 0,
    stdout: configMap(),
    stderr: expect.stringMatching(/^notice: part: skipped: .*Component/),
  });
  expect((await render(['part'])).status).toBe(2);
});

test('a folder with a kustomization is built by kustomize or kubectl, not entered', async () => {
  const { render } = workspace({
    'app/kustomization.yaml': 'namePrefix: built-\nresources: [a.yaml]\n',
    'app/a.yaml': configMap(),
    'app/unlisted.yaml': deployment,
    'loose.yaml': service(''),
  });
  const withPath = (PATH: string) => render(['.', '--label', 'team=shop'], { env: { PATH } });
  for (const program of [kustomize, (await kubernetesTools()).kubectl]) {
    const names = objectsIn((await withPath(dirname(program))).stdout).map(({ metadata }) => metadata);
    expect(names).toEqual(['built-settings', 'web'].map((name) => ({ name, labels: { team: 'shop' } })));
  }
  expect(await withPath('/nonexistent')).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('needs kustomize or kubectl'),
  });
});

test('kustomize calls Heirloom as a KRM function', async () => {
  const { run, cwd } = workspace({});
  cpSync(join(repository, 'examples/render/kustomize'), cwd, { recursive: true });
  const { stdout, stderr } = await run(kustomize, ['build', '--enable-alpha-plugins', '--enable-exec']);
  const [, workload] = objectsIn(stdout);
  expect(stderr).toBe('');
  expect(workload.metadata).toEqual({ name: 'web', namespace: 'shop', labels: { team: 'payments' } });
  expect(workload.spec).toMatchObject({ template: { metadata: { labels: { app: 'web', team: 'payments' } } } });
  expect(workload.spec.selector).toEqual({ matchLabels: { app: 'web' } });
});

test('a KRM function reports problems as results', async () => {
  const item = parse(deployment);
  item.metadata.annotations = { 'internal.config.kubernetes.io/path': 'web.yaml' };
  const call = (data) =>
    JSON.stringify({
      apiVersion: 'config.kubernetes.io/v1',
      kind: 'ResourceList',
      items: [item],
      functionConfig: { apiVersion: 'v1', kind: 'ConfigMap', data },
    });
  const about = { resourceRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, file: { path: 'web.yaml' } };
  const { render } = workspace({});

  const warned = await render(['--include-selectors'], { stdin: call({ team: 'shop' }) });
  expect(warned.status).toBe(0);
  expect(JSON.parse(warned.stdout)).toMatchObject({
    items: [{ metadata: { ...item.metadata, labels: { team: 'shop' } } }],
    results: [{ severity: 'warning', message: expect.stringContaining('immutable'), ...about }],
  });

  const refused = await render(['--include-templates'], { stdin: call({ app: 'shop' }) });
  expect(refused.status).toBe(2);
  expect(JSON.parse(refused.stdout).items).toEqual([item]);
  expect(JSON.parse(refused.stdout).results).toEqual([
    { severity: 'error', message: expect.stringContaining('the selector uses app'), ...about },
  ]);
});
