import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configMap, cronJob, deployment, objectsIn, service } from '../../src/manifests/testing/samples.ts';
import { parseDocuments } from '../../src/manifests/yaml/documents.ts';
import { condaTool } from '../support/tools.ts';
import { repository, workspace } from './workspace.ts';

const chart = {
  'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'chart/templates/web.yaml': deployment.replace('name: web', 'name: {{ .Release.Name }}'),
  'chart/templates/off.yaml': '# nothing is enabled\n',
  'chart/templates/service.yaml': service('{app: web}'),
};
const flags = ['--label=team=shop', '--include-templates'].flatMap((flag) => ['--post-renderer-args', flag]);

async function expectLabelled(run, helm: string, args: string[]) {
  const expected = objectsIn((await run(helm, ['template', 'one', 'chart'])).stdout);
  expect(expected.map(({ kind }) => kind)).toEqual(['Service', 'Deployment']);
  for (const object of expected) object.metadata.labels = { team: 'shop' };
  expected[1].spec.template.metadata.labels.team = 'shop';
  const result = await run(helm, ['template', 'one', 'chart', '--post-renderer', 'heirloom', ...args]);
  expect(result).toMatchObject({ status: 0, stderr: '' });
  expect(objectsIn(result.stdout)).toEqual(expected);
}

test('Helm 3 calls Heirloom as a post-renderer', async () => {
  const helm = await condaTool('kubernetes-helm=3', 'helm');
  await expectLabelled(workspace(chart).run, helm, ['--post-renderer-args', 'render', ...flags]);
});

test('Helm 4 calls Heirloom as a plugin', async () => {
  const helm = await condaTool('kubernetes-helm=4', 'helm');
  const { run } = workspace(chart);
  expect((await run(helm, ['plugin', 'install', join(repository, 'examples/render/helm-plugin')])).status).toBe(0);
  await expectLabelled(run, helm, flags);
});

test('Helm 4 may close a quote in column 0, and hides what a pipe shows', async () => {
  const helm = await condaTool('kubernetes-helm=4', 'helm');
  const note = `${configMap()}data:\n  text: 'one line\n\n    '\n`;
  const { run, render } = workspace({ ...chart, 'chart/templates/note.yaml': note });
  await run(helm, ['plugin', 'install', join(repository, 'examples/render/helm-plugin')]);
  const template = (args: string[]) => run(helm, ['template', 'one', 'chart', ...args]);
  const { stdout } = await template(['--post-renderer', 'heirloom', ...flags]);
  expect(parseDocuments({ name: 'output', text: stdout })[0].root.value).toMatchObject({
    metadata: { labels: { team: 'shop' } },
    data: { text: 'one line\n' },
  });

  const refused = ['--label=app=shop', '--include-templates'];
  const hidden = await template([
    '--post-renderer',
    'heirloom',
    ...refused.map((flag) => `--post-renderer-args=${flag}`),
  ]);
  expect([hidden.status, hidden.stderr.includes('the selector uses app')]).toEqual([1, false]);
  expect((await render(refused, { stdin: (await template([])).stdout })).stderr).toContain('the selector uses app');
});

const tenant = {
  'tenant/web.yaml': deployment,
  'tenant/jobs/report.yml': cronJob,
  'tenant/built/kustomization.yaml': 'namePrefix: built-\nresources: [a.yaml]\n',
  'tenant/built/a.yaml': configMap('  labels: {team: bar}\n'),
  'sync.yaml': `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec:
  path: ./tenant
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: fleet}
  commonMetadata:
    labels: {team: shop, release: "2024"}
    annotations: {note: "on"}
`,
};

test("a Flux Kustomization's folder and commonMetadata mean what they do to flux", async () => {
  const [flux, kustomize] = [await condaTool('flux=2', 'flux'), await condaTool('kustomize=5.8', 'kustomize')];
  const { run, render } = workspace(tenant, [kustomize]);
  const theirs = await run(flux, [
    'build',
    'kustomization',
    'shop',
    '--path',
    'tenant',
    '--kustomization-file',
    'sync.yaml',
    '--dry-run',
  ]);
  const tracking = ['name=shop', 'namespace=flux-system'].map((pair) => `--label=kustomize.toolkit.fluxcd.io/${pair}`);
  const ours = await render(['tenant', '--policy', 'sync.yaml', ...tracking]);
  const sorted = (text: string) => objectsIn(text).sort((a, b) => a.kind.localeCompare(b.kind));
  expect(sorted(ours.stdout)).toHaveLength(3);
  expect(sorted(ours.stdout)).toEqual(sorted(theirs.stdout));
});

test('the Flux recipe packs labelled manifests, and leaves SOPS files as they were', async () => {
  const secret = `${configMap()}sops: {mac: x}\n`;
  const { run, files } = workspace({ ...tenant, 'tenant/secret.yaml': secret }, [await condaTool('flux=2', 'flux')]);
  const script = join(repository, 'examples/render/flux/publish.sh');
  expect((await run(script, ['tenant', 'shop.tgz', '--label', 'team=shop'])).status).toBe(0);
  const packed = async (name: string) => (await run('tar', ['-xzOf', 'shop.tgz', name])).stdout;
  expect(objectsIn(await packed('web.yaml'))[0].metadata.labels).toEqual({ team: 'shop' });
  expect(await packed('secret.yaml')).toBe(secret);
  expect(files()['tenant/web.yaml']).toBe(deployment);
});
