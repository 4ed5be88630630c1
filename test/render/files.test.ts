import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { readObjects, readPolicies } from '../../src/manifests/index.ts';
import { tools } from '../../src/manifests/label/tools.ts';
import { forms } from '../../src/manifests/testing/forms.ts';
import { configMap, deployment, objectsIn, statefulSet } from '../../src/manifests/testing/samples.ts';
import { kubernetesTools } from '../support/tools.ts';
import { repository, workspace } from './workspace.ts';

const label = ['--label', 'team=shop'];
const plain = configMap();
const labelled = configMap('  labels:\n    team: shop\n');
const named = (name: string) => plain.replace('settings', name);

const clutter = {
  'values.yaml': 'replicas: 2\n',
  'tsconfig.json': '{ /* not YAML */ "a": 1 "b" }',
  'chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
  'chart/templates/a.yaml': named('"{{ .Release.Name }}"'),
  'loose-template.yaml': `{{- if .Values.on }}\n${plain}{{- end }}\n`,
  'secret.enc.yaml': `${plain}sops:\n  mac: ENC[AES256_GCM,data:x]\n`,
  '.sourceignore': 'drafts/\n*.local.yaml\n',
  'drafts/a.yaml': 'broken: [',
  'b/mine.local.yaml': named('mine'),
  'b/.sourceignore': '!kept.local.yaml\n',
};

test('a folder is searched, and what is not a manifest is skipped with a notice', async () => {
  const json = JSON.stringify(parse(named('json')));
  const { render } = workspace({
    ...clutter,
    'a.json': json,
    'b/c/deep.yml': named('deep').trimEnd(),
    'b/kept.local.yaml': named('kept'),
  });
  const { status, stdout, stderr } = await render(['.', 'a.json', ...label]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^---\n\{/);
  expect(objectsIn(stdout).map(({ metadata }) => metadata)).toEqual(
    ['json', 'deep', 'kept'].map((name) => ({ name, labels: { team: 'shop' } })),
  );
  const skipped = [...stderr.matchAll(/^notice: (.*?): skipped/gm)].map(([, name]) => name);
  expect(skipped.sort()).toEqual([
    'chart/Chart.yaml',
    'chart/templates',
    'loose-template.yaml',
    'secret.enc.yaml',
    'tsconfig.json',
    'values.yaml',
  ]);
});

test('--check prints a diff and exits 1, until --in-place has run', async () => {
  const kustomized = {
    'app/kustomization.yaml': 'resources: [a.yaml]\npatches: [{path: patch.yaml}]\n',
    'app/patch.yaml': plain,
  };
  const { render, files, cwd } = workspace({ ...clutter, ...kustomized, 'app/a.yaml': plain });
  chmodSync(join(cwd, 'app/a.yaml'), 0o640);
  const check = await render(['.', ...label, '--check']);
  expect(check.status).toBe(1);
  expect(applyPatch(plain, check.stdout)).toBe(labelled);
  expect(await render(['.', ...label, '--in-place', '--dry-run'])).toMatchObject({ status: 0, stdout: check.stdout });
  expect(files()['app/a.yaml']).toBe(plain);

  expect(await render(['.', ...label, '--in-place'])).toMatchObject({ status: 0, stdout: '' });
  expect(files()).toEqual({ ...clutter, ...kustomized, 'app/a.yaml': labelled });
  expect(statSync(join(cwd, 'app/a.yaml')).mode & 0o777).toBe(0o640);
  expect(await render(['.', ...label, '--check'])).toMatchObject({ status: 0, stdout: '' });
});

test('one bad file means no output and no file changed', async () => {
  const before = { 'a.yaml': plain, 'z.yaml': `${plain}  name: again\n` };
  const { render, files } = workspace(before);
  for (const mode of [[], ['--in-place']]) {
    expect(await render(['.', ...label, ...mode])).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringMatching(/^error: z.yaml:5: duplicate key/),
    });
  }
  expect(files()).toEqual(before);
});

const skippedIn = (stderr: string) =>
  Object.fromEntries([...stderr.matchAll(/^notice: (.*?): skipped: (.*)/gm)].map((found) => found.slice(1)));
const editedIn = (diff: string) => [...diff.matchAll(/^\+\+\+ (.*)/gm)].map(([, name]) => name);

test('a template, or a broken file that is no manifest, does not stop a folder', async () => {
  const odd = {
    'alerts.yaml': 'receivers:\n- name: a\n   url: b\n',
    'latin1.yaml': Buffer.from('name: caf\xe9\n', 'latin1'),
    'jinja.yaml': `${plain}{% if debug %}\ndata: {level: debug}\n{% else %}\ndata: {level: info}\n{% endif %}\n`,
    'jinja-comment.yaml': `{# a\nnote #}\n${plain}`,
    'jinja-value.yaml': `${plain}data:\n  image: {{ image }}:{{ tag }}\n`,
    'ytt.yaml': configMap('  labels: #@ data.values.labels\n'),
    'ytt-branches.yaml': configMap('  #@ if a:\n  uid: a\n  #@ else:\n  uid: b\n  #@ end\n'),
    'ansible.yaml': configMap('  labels: "{{ labels }}"\n'),
    'ansible-metadata.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: "{{ metadata }}"\n',
    'ansible-pods.yaml':
      'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: a}\nspec: {template: {metadata: {labels: "{{ a }}"}}}\n',
    'go-variable.yaml': `${plain}data:\n{{- range $key, $value := .Values.a }}\n  {{ $key }}: {{ $value }} s\n{{- end }}\n`,
    'go-nested.yaml': `${plain}data:\n  {{ sum "a/{{ .Tag }}.zip" .Tag | indent 2 }}\n  a: b\n`,
    'ytt-block.yaml': `#@ if data.values.on:\n---\n${plain}#@ end\n`,
    'ytt-item.yaml': configMap('  finalizers:\n  - #@ name + "/a"\n'),
    'ytt-overlay.yaml': `#@overlay/match by=overlay.all\n---\n${plain}`,
    'generated/kustomization.yaml': '{% for a in b %}\nresources: [{{ a }}]\n{% endfor %}\n',
  };
  const holding = `${plain}data:\n  a: |\n    #@ load("a")\n    {% if a %}\n    {{ $labels.a }}\n  b: "x #@ y"\n`;
  const local = configMap('  annotations: {config.kubernetes.io/local-config: "true"}\n');
  const { render } = workspace({ ...odd, 'holding.yaml': holding, 'local.yaml': local });
  const { status, stdout, stderr } = await render(['.', ...label]);
  expect([status, stdout]).toEqual([0, holding.replace(plain, labelled)]);
  expect(stderr).toMatch(/^notice: local.yaml:1: .*local-config/m);
  const template = expect.stringContaining('template; render it first');
  expect(skippedIn(stderr)).toEqual({
    ...Object.fromEntries(Object.keys(odd).map((name) => [name, template])),
    'alerts.yaml': expect.stringMatching(/not a Kubernetes object.* not valid YAML at line 2/),
    'latin1.yaml': expect.stringContaining('not a Kubernetes object'),
  });

  for (const name of ['alerts.yaml', 'jinja.yaml', 'ansible.yaml'])
    expect((await render([name, ...label])).status).toBe(2);
  for (const broken of [`${holding} c: d\n`, plain.replace('apiVersion:', 'apiVersion')]) {
    expect((await workspace({ 'a.yaml': broken }).render(['.', ...label])).stderr).toMatch(
      /^error: a.yaml:\d+: invalid YAML/,
    );
  }
});

test('a comment that only begins like ytt is a comment', async () => {
  const comments = ['Maintainer: ops team', 'TODO fix', 'TODO', 'if in doubt, ask:', 'for ops', 'end', 'owner = ops'];
  const texts = [
    ...comments.map((comment) => `#@ ${comment}\n${plain}`),
    `#@acme/ops\n${plain}`,
    `${plain}data: #@ TODO\n  a: b #@ fixed\n  c: #@ ask ops\n`,
    configMap('  finalizers: #@ TODO\n  - a\n'),
  ];
  const { render } = workspace(Object.fromEntries(texts.map((text, index) => [`${index}.yaml`, text])));
  const { status, stdout, stderr } = await render(['.', ...label, '--check']);
  expect([status, editedIn(stdout).length, skippedIn(stderr)]).toEqual([1, texts.length, {}]);
});

test.each([
  [plain.replace('metadata', 'metdata'), /^error: a.yaml:3: metdata: .* did you mean metadata\?/],
  [
    `${plain}---\napiversion: a.io/v1\nkind: A\nmetadata: {name: a}\n`,
    /^error: a.yaml:6: .* did you mean apiVersion\?/,
  ],
  ['apiVersion: v1\nkind: ConfigMap\nname: a\n', /^error: a.yaml:1: this manifest has no metadata/],
  [plain.replace('kind: ConfigMap', 'kind:'), /^error: a.yaml:2: this manifest has no kind/],
  [plain.replace('apiVersion: v1\n', ''), /^error: a.yaml:1: this manifest has no apiVersion/],
  [`${plain}data:\n  summary: {{ $labels.instance }} is down\n`, /^error: a.yaml:6: invalid YAML/],
  [`#@ TODO fix\n${plain}  name: again\n`, /^error: a.yaml:6: duplicate key/],
])('a broken manifest stops a folder: %j', async (text, error) => {
  const { render } = workspace({ 'a.yaml': text, 'b.yaml': plain });
  expect(await render(['.', ...label])).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(error) });
});

test("a shell's glob may take in files that are no manifests, but not a broken one", async () => {
  const others = {
    'values.yaml': 'kind: Deployment\nmetadata: {labels: {a: b}}\n',
    'kubeconfig.yaml': 'apiVersion: v1\nkind: Config\nclusters: []\n',
    'assert.yaml': 'apiVersion: v1\nkind: Pod\nstatus: {phase: Running}\n',
    'event.yaml': 'apiVersion: v1\nkind: Event\nreason: Failed\n',
    'score.yaml': 'apiVersion: score.dev/v1b1\nmetadata: {name: a}\n',
    'generator.yaml': 'apiVersion: policy.open-cluster-management.io/v1\nkind: PolicyGenerator\nmetadata: {name: a}\n',
    'dashboard.yaml': 'apiVersion: dashboard.grafana.app/v2\nkind: Dashboard\nmetadata: {name: a}\n',
  };
  const kapp = 'apiVersion: kapp.k14s.io/v1alpha1\nkind: Config\nmetadata: {name: a}\n';
  const slip = plain.replace('metadata', 'metdata');
  const { render } = workspace({ ...others, 'a.yaml': plain, 'kapp.yaml': kapp, 'slip.yaml': slip });
  const { status, stdout, stderr } = await render([...Object.keys(others), 'a.yaml', 'kapp.yaml', ...label]);
  expect([status, stdout]).toEqual([0, `${labelled}---\n${kapp}`]);
  expect(Object.keys(skippedIn(stderr))).toEqual(Object.keys(others));
  expect(skippedIn(stderr)['score.yaml']).toBe("Score's own configuration");
  expect((await render(['slip.yaml', ...label])).status).toBe(2);
});

test('the manual names each tool whose configuration is skipped', () => {
  const page = readFileSync(join(repository, 'docs/reference/render.md'), 'utf8').replaceAll('\n', ' ');
  const named = /The tools are (.*?)\. /.exec(page)?.[1].split(/, | and /);
  expect(new Set(named)).toEqual(new Set(tools.map(({ tool }) => tool)));
});

test('a kustomization that is a template is skipped, and so is its folder if its patches are unknown', async () => {
  const { render } = workspace({
    'a/kustomization.yaml': 'resources:\n{% for a in b %}\n- {{ a }}\n{% endfor %}\npatches: [{path: patch.yaml}]\n',
    'a/patch.yaml': named('patch'),
    'a/web.yaml': plain,
    'b/kustomization.yaml': 'patches:\n- path: {{ stage }}.yaml\n',
    'b/test.yaml': named('patch'),
  });
  const { status, stdout, stderr } = await render(['a', 'b', ...label]);
  expect([status, stdout]).toEqual([0, labelled]);
  expect(Object.keys(skippedIn(stderr))).toEqual(['a/kustomization.yaml', 'b', 'a/patch.yaml']);
});

test("a chart's values, and the files that its templates read, are data", async () => {
  const data = ['values-test.yaml', 'ci/a-values.yaml', 'boards/x/a-board.yaml', 'files/a.yml', 'sizes/big.yaml'];
  const manifests = ['boards/other.yaml', 'crds/a.yaml', 'examples/a.yaml'];
  const { render } = workspace({
    'Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'templates/a/_a.tpl':
      '{{ .Files.Glob "boards/**-board.yaml" }}{{ $.Files.Glob "{crds,files}/*.{yaml,yml}" }}' +
      '{{ .Files.Get (printf "sizes/%s.yaml" .Values.size) }}',
    ...Object.fromEntries([...data, ...manifests].map((name) => [name, plain])),
  });
  expect(editedIn((await render(['.', ...label, '--dry-run'])).stdout)).toEqual(manifests);
  const inside = await render(['files', 'sizes/big.yaml', ...label, '--dry-run']);
  expect(editedIn(inside.stdout)).toEqual(['sizes/big.yaml']);
  expect(skippedIn(inside.stderr)).toEqual({ 'files/a.yml': 'data of the Helm chart in .' });
});

test("a resource is labelled even if it is also a generator's data", async () => {
  const { render } = workspace({
    'kustomization.yaml': 'resources: [a.yaml]\nconfigMapGenerator: [{name: a, files: [a.yaml, b.yaml]}]\n',
    'a.yaml': plain,
    'b.yaml': plain,
  });
  expect(editedIn((await render(['.', ...label, '--dry-run'])).stdout)).toEqual(['a.yaml']);
});

test('outside Git, the patches of neighbouring kustomizations are known', async () => {
  const { render } = workspace({
    'over/kustomization.yaml': 'patches: [{path: ../patches/a.yaml}]\n',
    'overlays/test/kustomization.yaml': 'patches: [{path: ../../patches/b.yaml}]\n',
    'patches/a.yaml': plain,
    'patches/b.yaml': plain,
  });
  for (const mode of [[], ['--dry-run']]) {
    const { stdout, stderr } = await render(['patches', ...label, ...mode]);
    expect([stdout, Object.keys(skippedIn(stderr))]).toEqual(['', ['patches/a.yaml', 'patches/b.yaml']]);
  }
});

test('no file that a kustomization uses as a patch is edited, wherever the search starts', async () => {
  const patcher = (kind: string, files: string) =>
    `apiVersion: builtin\nkind: ${kind}Transformer\nmetadata: {name: a}\n${files}\n`;
  const patches = [
    'app/patches/direct',
    'app/patches/a=b',
    'app/patches/listed',
    'app/patches/inline',
    'app/patches/far',
    'common/patch',
  ];
  const { render } = workspace({
    '.git/HEAD': '',
    'app/kustomization.yaml': JSON.stringify({
      resources: ['web.yaml', 'https://example.com/base'],
      patches: [{ path: 'patches/direct.yaml' }, { path: '../common/patch.yaml' }],
      patchesStrategicMerge: ['patches/a=b.yaml'],
      transformers: ['patcher.yaml', patcher('Patch', 'path: patches/inline.yaml'), 'more'],
      configMapGenerator: [{ name: 'a', literals: ['a=b'] }],
    }),
    'app/patcher.yaml': patcher('PatchStrategicMerge', 'paths: [patches/listed.yaml]'),
    'app/more/kustomization.yaml': 'resources: [patcher.yaml]\n',
    'app/more/patcher.yaml': patcher('Patch', 'path: patches/far.yaml'),
    'app/web.yaml': plain,
    'other/kustomization.yaml': 'broken: [',
    ...Object.fromEntries(patches.map((name) => [`${name}.yaml`, plain])),
  });
  const diff = (...paths: string[]) => render([...paths, ...label, '--dry-run']);
  const whole = await diff('app', 'common');
  expect(editedIn(whole.stdout)).toEqual(['app/web.yaml']);
  expect(whole.stderr).toContain(
    'app/kustomization.yaml: the objects from configMapGenerator, remote resources are not covered',
  );
  const own = await diff('app/patches', 'common');
  expect(own.stdout).toBe('');
  expect(skippedIn(own.stderr)).toEqual(
    Object.fromEntries(patches.map((name) => [`${name}.yaml`, 'a patch or other input of app/kustomization.yaml'])),
  );
  expect(editedIn((await diff('common')).stdout)).toEqual([]);
  expect((await render(['app/patches', ...label])).stdout).toBe('');
  expect(editedIn((await diff('common/patch.yaml')).stdout)).toEqual(['common/patch.yaml']);
});

test('--check fails on a requirement that an object does not meet', async () => {
  const policy =
    'apiVersion: heirloom.dev/v1alpha1\nkind: ClusterMetadataPolicy\nmetadata: {name: team}\n' +
    'spec: {from: [{kind: ConfigMap}], rules: [{require: {labels: {team: {oneOf: [shop]}}}}]}\n';
  const { render } = workspace({ 'policy.yaml': policy, 'bare.yaml': plain, 'good.yaml': labelled });
  const check = (file: string, flag = '--check') => render([file, '--policy', 'policy.yaml', flag]);
  const failed = { stdout: '', stderr: expect.stringMatching(/^warning: bare.yaml:3: ConfigMap settings: label team/) };
  expect(await check('bare.yaml')).toEqual({ ...failed, status: 1 });
  expect(await check('bare.yaml', '--dry-run')).toEqual({ ...failed, status: 0 });
  expect(await check('good.yaml')).toEqual({ status: 0, stdout: '', stderr: '' });
});

// This is an eighth of the largest document on an eighth of a 512 MiB heap, with 16 MiB for the program itself.
test.each(['One YAML `List` with folded scalars', 'One JSON `List` on one line'])(
  '4 MiB fit a heap of 80 MiB: %s',
  async (form) => {
    const size = Math.floor((4 * 2 ** 20 * 300) / forms[form](300).length);
    const { render } = workspace({ 'list.yaml': forms[form](size) });
    const env = { NODE_OPTIONS: '--max-old-space-size=80' };
    const { status, stdout } = await render(['list.yaml', '--label', 'app=shop'], { env });
    expect([status, stdout.match(/app"?: ?"?shop/g)?.length]).toEqual([0, size]);
  },
);

test('files as people save them give the same result, and keep their encoding', async () => {
  const savers = {
    'bom.yaml': (text) => Buffer.from(`\ufeff${text}`),
    'powershell.yaml': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'big-endian.yaml': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    'unfinished.yaml': (text) => Buffer.from(text.trimEnd()),
  };
  const { render, cwd } = workspace(
    Object.fromEntries(Object.entries(savers).map(([name, save]) => [name, save(plain)])),
  );
  expect(objectsIn((await render(['.', ...label])).stdout)).toEqual(Array(4).fill(parse(labelled)));
  expect((await render(label, { stdin: savers['big-endian.yaml'](plain) })).stdout).toBe(labelled);
  await render(['.', ...label, '--in-place']);
  for (const [name, save] of Object.entries(savers)) expect(readFileSync(join(cwd, name))).toEqual(save(labelled));
});

test('a link that is named stays a link, and one that leads out of a folder is not followed', async () => {
  const { render, files, cwd } = workspace({ 'shared.yaml': plain, 'app/own.yaml': plain });
  symlinkSync('../shared.yaml', join(cwd, 'app/link.yaml'));
  expect((await render(['app', ...label, '--in-place'])).stderr).toContain('app/link.yaml: skipped');
  expect(files()['shared.yaml']).toBe(plain);
  await render(['app/link.yaml', ...label, '--in-place']);
  expect(files()['shared.yaml']).toBe(labelled);
  expect(lstatSync(join(cwd, 'app/link.yaml')).isSymbolicLink()).toBe(true);
});

test('a folder of policies may hold other files, but not only those', async () => {
  const { render } = workspace({
    'app.yaml': plain,
    'policies/team.yaml':
      'apiVersion: heirloom.dev/v1alpha1\nkind: ClusterMetadataPolicy\nmetadata: {name: team}\n' +
      'spec: {from: [{kind: "*"}], rules: [{set: {labels: {team: shop}}}]}\n',
    'policies/tier.yaml': 'namespace: shop\ncommonAnnotations: {tier: web}\n',
    'policies/other/empty.yaml': '# later\n',
    'policies/other/namespace.yaml': 'apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n',
    'policies/other/tsconfig.json': clutter['tsconfig.json'],
    'policies/other/values.yaml': 'replicaCount: 2\ncommonLabels: {team: bar}\n',
  });
  const { stdout, stderr } = await render(['app.yaml', '--policy', 'policies', '--policy', './policies/team.yaml']);
  expect(parse(stdout).metadata).toEqual({ name: 'settings', labels: { team: 'shop' }, annotations: { tier: 'web' } });
  expect(stderr.match(/^notice: policies\/other\/.*: skipped/gm)).toHaveLength(4);
  expect(await render(['app.yaml', '--policy', 'policies', '--policy', 'policies/other'])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(/^error: policies\/other: there is no policy here/),
  });
});

test('each flag reaches its place', async () => {
  const before = statefulSet().replace('name: db', 'name: db\n  labels: {old: a}\n  annotations: {old: a, note: a}');
  const flags = '--remove-label old --remove-annotation old --annotation note=b=c --include-claim-templates';
  const { stdout } = await workspace({}).render([...label, ...flags.split(' ')], { stdin: before });
  const given = { labels: { team: 'shop' }, annotations: { note: 'b=c' } };
  expect(parse(stdout)).toEqual({
    ...parse(before),
    metadata: { name: 'db', ...given },
    spec: { ...parse(before).spec, volumeClaimTemplates: [{ metadata: { name: 'data', ...given } }] },
  });
});

test.each([
  [['missing.yaml'], 'missing.yaml: no such file or folder'],
  [['--in-place'], '--in-place edits files'],
  [['--label', 'team'], 'KEY=VALUE'],
])('%j is refused', async (args, message) => {
  expect(await workspace({}).render(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('the readers that other commands share give file and line', async () => {
  const { cwd } = workspace({
    'list.yaml': 'apiVersion: v1\nkind: SecretList\nitems: [{metadata: {name: a}}]\n',
    'latin1.yaml': Buffer.from(`${plain}# caf\xe9\n`, 'latin1'),
    'huge.yaml': '',
    'policy.yaml': 'apiVersion: heirloom.dev/v1alpha1\nkind: MetadataLink\nmetadata: {name: a}\nspec:\n  join: []\n',
  });
  truncateSync(join(cwd, 'huge.yaml'), 129 * 2 ** 20);
  expect(await readObjects([join(cwd, 'list.yaml')])).toEqual([
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' } },
  ]);
  await expect(readObjects([join(cwd, 'latin1.yaml')])).rejects.toThrow('latin1.yaml:5: this is not UTF-8');
  await expect(readObjects([join(cwd, 'huge.yaml')])).rejects.toThrow('larger than the limit of 128 MiB');
  await expect(readPolicies([join(cwd, 'policy.yaml')])).rejects.toThrow(
    'policy.yaml:5: spec.join: unknown field; did you mean joins?',
  );
});

test("the pre-commit hooks' commands work", async () => {
  const [fix, check] = parse(readFileSync(join(repository, '.pre-commit-hooks.yaml'), 'utf8'));
  const { run } = workspace({ 'a.yaml': plain });
  const statuses = [];
  for (const hook of [check, fix, check])
    statuses.push((await run('sh', ['-c', `${hook.entry} . --label team=shop`])).status);
  expect(statuses).toEqual([1, 0, 0]);
});

test("the Argo CD plugin's command works", async () => {
  const { command, args } = parse(readFileSync(join(repository, 'examples/render/argocd/plugin.yaml'), 'utf8')).spec
    .generate;
  const { stdout } = await workspace({ 'a.yaml': deployment }).run(command[0], [...command.slice(1), ...args], {
    ARGOCD_ENV_TEAM: 'shop',
  });
  expect(objectsIn(stdout)[0].spec.template.metadata.labels).toEqual({ app: 'web', team: 'shop' });
});

test('kubectl reads every value as the string that was given', async () => {
  const values = [
    'yes',
    'on',
    'n',
    '007',
    '08',
    '1e5',
    '2024',
    'null',
    '',
    '0b1',
    '0O7',
    '1_0',
    '+.5',
    '1.2.3',
    'a?b',
    '-',
    'x\n\u0085',
  ];
  const annotations = Object.fromEntries(values.map((value, index) => [`key-${index}`, value]));
  const flags = Object.entries(annotations).map(([key, value]) => `--annotation=${key}=${value}`);
  const { render, run } = workspace({ 'block.yaml': plain, 'flow.yaml': configMap('  annotations: {}\n') });
  await render(['.', '--in-place', ...flags]);
  for (const file of ['block.yaml', 'flow.yaml']) {
    const { stdout } = await run((await kubernetesTools()).kubectl, [
      'label',
      '--local',
      '-f',
      file,
      'a=b',
      '-o',
      'json',
    ]);
    expect(JSON.parse(stdout).metadata.annotations).toEqual(annotations);
  }
});

test('a check of an empty pipe says that it saw nothing', async () => {
  expect(await workspace({}).render([...label, '--check'], { stdin: '' })).toMatchObject({
    status: 0,
    stderr: 'warning: no Kubernetes objects in standard input\n',
  });
});
