// The package and the image, each made from a clean copy of the checkout and used outside it.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startChild, waitFor } from '../../src/sandbox/child.ts';
import { freePort } from '../../src/sandbox/ports.ts';
import { probe } from '../../src/sandbox/probe.ts';
import { createScratch } from '../../src/sandbox/scratch.ts';
import { version } from '../../src/version.ts';
import { run, testEnv } from '../support/run.ts';
import { permissionFlag } from '../support/tools.ts';
import { buildImage } from './dockerfile.ts';

const scratch = await createScratch();
afterAll(() => scratch.remove());
/** For the tests that install the development dependencies afresh. */
const withInstall = 240_000;
const source = join(scratch.path, 'source');
const configMap = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n';

async function succeed(program, args, options) {
  const { status, stdout, stderr } = await run(program, args, options);
  expect(status, `${program} ${args.join(' ')}\n${stderr}${stdout}`).toBe(0);
  return stdout;
}

/** A new project that depends on the package. */
async function consumerOf(name, ...installArgs) {
  const cwd = join(scratch.path, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{"private": true, "type": "module"}');
  await succeed('npm', ['install', '--no-audit', '--no-fund', ...installArgs], { cwd });
  return cwd;
}

let consumer: string;
const installed = (...path) => join(consumer, 'node_modules', 'kube-heirloom', ...path);
const bin = (name = 'heirloom') => join(consumer, 'node_modules', '.bin', name);
let sandbox: ReturnType<typeof startChild>;
let env: { KUBECONFIG: string };

beforeAll(async () => {
  const left = ['.git', 'node_modules', 'dist'];
  for (const name of readdirSync('.')) if (!left.includes(name)) cpSync(name, join(source, name), { recursive: true });
  const git = (...args) => succeed('git', args, { cwd: source, env: { GIT_CONFIG_GLOBAL: '/dev/null' } });
  await git('init');
  await git('add', '.');
  await git('-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'test');
  symlinkSync(resolve('node_modules'), join(source, 'node_modules'));
  await succeed('npm', ['pack'], { cwd: source });
  consumer = await consumerOf('from-tarball', '--offline', join(source, `kube-heirloom-${version}.tgz`));

  sandbox = startChild('heirloom sandbox', [bin(), 'sandbox'], { env: testEnv() });
  const kubeconfig = () => /export KUBECONFIG='?([^'\s]+)/.exec(sandbox.log())?.[1];
  await waitFor(sandbox, 'print its kubeconfig', async () => kubeconfig() !== undefined);
  env = { KUBECONFIG: kubeconfig() };
});
afterAll(() => sandbox?.stop('SIGTERM', 20_000).then(() => {}));

describe('from npm pack', () => {
  test('it needs no other package, and carries its licences and the chart', () => {
    expect(readdirSync(join(consumer, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual([
      'kube-heirloom',
    ]);
    expect(readFileSync(installed('LICENSE'), 'utf8')).toContain('Apache License');
    const licences = readFileSync(installed('dist', 'THIRD-PARTY-LICENSES.txt'), 'utf8');
    for (const name of ['yaml', 'zod', 'undici']) expect(licences).toMatch(new RegExp(`== ${name} .*\n\n.`));
    expect(existsSync(installed('charts', 'heirloom', 'templates', 'crds.yaml'))).toBe(true);
  });

  test("the library's example runs, and its types check with no other types at hand", async () => {
    cpSync(installed('examples', 'library', 'operator.mjs'), join(consumer, 'operator.mjs'));
    expect(await succeed(process.execPath, ['operator.mjs'], { cwd: consumer })).toMatch(
      /^{"app":"orders","team":"payments"}\n.*# stays\n {2}labels:\n {4}team: payments\n/s,
    );
    writeFileSync(
      join(consumer, 'misspelt.ts'),
      `import type { Rule } from 'kube-heirloom';
       // @ts-expect-error
       export const rule: Rule = { onConflict: 'Overwite' };`,
    );
    const flags = '--noEmit --strict --checkJs --module nodenext --skipLibCheck false'.split(' ');
    await succeed(resolve('node_modules/.bin/tsc'), [...flags, 'operator.mjs', 'misspelt.ts'], { cwd: consumer });
  });

  test.each([
    ['render --label team=shop', 'team: shop'],
    ['plan', /\w/],
    ['sync', /\w/],
    ['explain namespace/default', 'default'],
    ['tree namespace/default', 'default'],
    ['audit', /\w/],
    ['map --out map.html', /^/],
    ['adopt cost --dry-run', /\w/],
    ['withdraw cost --dry-run', /\w/],
    ['migrate labels-to-annotations absent --dry-run', /^/],
    ['completion bash', 'heirloom'],
    ['install', 'deployment/heirloom applied'],
  ])('against its own sandbox: heirloom %s', async (line, output) => {
    const { status, stdout, stderr } = await run(bin(), line.split(' '), { cwd: consumer, env, stdin: configMap });
    expect([0, 1], stderr).toContain(status);
    expect(stderr).not.toMatch(/Error|^error/m);
    expect(stdout).toMatch(output);
  });
});

test(
  "the Dockerfile's steps give a non-root program that runs with no right to write a file",
  async () => {
    const image = await buildImage(source, join(scratch.path, 'image'));
    expect(image.user).toBe('65532:65532');
    expect(readdirSync(join(image.root, image.workdir)).sort()).toEqual(['LICENSE', 'dist', 'package.json']);

    // Node's permission model stands in for the read-only root.
    const [node, script] = [image.entrypoint.slice(0, -1), image.entrypoint.at(-1)];
    const addresses = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
    const args = ['run', '--leader-elect', '--metrics-address=0', '--health-address', addresses[0]];
    const pod = startChild(
      'the image',
      [
        ...node,
        permissionFlag,
        '--allow-fs-read=*',
        join(image.root, script),
        ...args,
        '--webhook-address',
        addresses[1],
      ],
      { env: testEnv(env) },
    );
    onTestFinished(() => pod.stop().then(() => {}));
    await waitFor(pod, 'be ready', () => probe(`http://${addresses[0]}/readyz`).then(() => true));
    expect(await pod.stop('SIGTERM', 30_000)).toEqual({ status: 0, signal: null });
  },
  withInstall,
);

test(
  'from a git URL, it is built on the way, and runs under both its names',
  async () => {
    const cwd = await consumerOf('from-git', '--prefer-offline', `git+file://${source}`);
    const files = (root) => readdirSync(join(root, 'node_modules', 'kube-heirloom'), { recursive: true });
    const unhashed = (paths) => paths.map((path) => path.replace(/-[A-Z0-9]{8}\.js$/, '')).sort();
    expect(unhashed(files(cwd))).toEqual(unhashed(files(consumer)));
    const command = (name, ...args) => succeed(join(cwd, 'node_modules', '.bin', name), args, { cwd, env });
    expect(await command('kubectl-heirloom', '--version')).toBe(`${version}\n`);
    expect(await command('heirloom', 'uninstall')).toContain('deployment/heirloom deleted');
  },
  withInstall,
);
