// Starts one sandbox, types what it suggests and then the manual's commands, and applies the manual's policies.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { untouchedHome } from '../cluster/sandbox-user.ts';
import { condaTool } from '../support/tools.ts';
import { blocksOf, commandsOf, pages } from './pages.ts';
import { startReader } from './reader.ts';

const { sandbox, clone, bin, type, follow } = await startReader();

beforeAll(async () => {
  const packages = { helm: 'kubernetes-helm=4', kustomize: 'kustomize=5.8', flux: 'flux=2' };
  for (const [name, spec] of Object.entries(packages)) symlinkSync(await condaTool(spec, name), join(bin, name));
  await sandbox.says('Ctrl-C stops the sandbox');
  await type('helm create chart');
});

test('the sandbox shows what was handed down, and its three things to try work', async () => {
  const printed = sandbox.log();
  expect(printed).toMatch(/namespace\/retail +\[cc-210\]\n/);
  expect(printed).toMatch(/namespace\/shop +cc-210 +\[storefront\]\n/);
  expect(printed).toMatch(/namespace\/shop-preview +cc-210 +storefront\n/);
  expect(printed).toMatch(/pod\/db-0 +cc-210 +payments\n/);
  expect(printed).toMatch(/pod\/dashboard-\S+ +cc-340 +unallocated\n/);

  /** The distinct "namespace team cost-center" lines of a listing of pods. */
  const pods = async (look: string) => {
    const rows = (await type(look)).trim().split('\n').slice(1);
    return [...new Set(rows.map((row) => row.trim().split(/ +/).toSpliced(1, 5).join(' ')))];
  };
  const [questions, experiments] = printed.split('Three things to try');
  const [tree, explain, audit, map, whatIf] = questions.match(/^ {2}(heirloom|kubectl.*\|\n).*/gm);
  const [relabel, look, move, , withdraw, , ...more] = experiments.match(/^ +kubectl .*/gm);
  expect(more).toEqual([]);
  expect(await type('heirloom --version')).toMatch(/^\d+\.\d+\.\d+/);
  expect(await type('kubectl get pod db-0 -n payments -o yaml')).toContain('example.com/on-call: payments@example.com');
  const [controller] = (await sandbox.find('heirloom.js run')).command.match(/--kubeconfig=\S+/);
  expect(await type(`kubectl auth whoami ${controller}`)).toContain('system:serviceaccount:heirloom-system:heirloom');
  const atFirst = await pods(look);

  expect(await type(tree)).toMatch(/└─ Pod db-0 +owner +cc-210 +payments\n/);
  expect(await type(explain)).toMatch(/path +Namespace retail\n +→ Namespace payments \(namespace-tree\)\n/);
  expect(await type(audit, 1)).toMatch(/Namespace reports +team +no source above the object has the key/);
  await type(map);
  expect(readFileSync(join(clone, 'map.html'), 'utf8')).toContain('shop-preview');
  expect(await type(whatIf, 1)).toContain('~ example.com/cost-center: cc-210 → cc-340');

  await type(relabel);
  await expect
    .poll(() => pods(look))
    .toEqual([
      'payments payments cc-210',
      'reports unallocated cc-340',
      'shop-preview growth cc-210',
      'shop growth cc-210',
    ]);
  await type(move);
  await expect
    .poll(() => pods(`${look} --field-selector metadata.namespace=payments`))
    .toEqual(['payments payments cc-340']);
  await type(withdraw);
  expect(await pods(look)).toEqual(['payments', 'reports', 'shop-preview', 'shop']);
  expect(await type('kubectl get namespaces -l team -o name')).toBe('namespace/payments\nnamespace/shop\n');
  await type(/Start again with: (.*)/.exec(printed)[1]);
  await expect.poll(() => pods(look)).toEqual(atFirst);
});

/** What one page leaves would change what the next one shows. */
const tidy = `
  kubectl delete cmp,mlink --field-selector metadata.name!=cost
  kubectl delete secret -n heirloom-system -l heirloom.dev/member`;

// Starting and ending the company's policy is the slow part. So the pages that need it come first, of which the last
// deletes it. The last pages narrow Heirloom's rights, and uninstall it.
const first = [
  'docs/tutorial/first-policy.md',
  'docs/reference/sandbox.md',
  'docs/reference/commands.md',
  'docs/reference/map.md',
  'docs/guides/cost-allocation.md',
];
const last = ['docs/reference/installation.md', 'docs/guides/install.md'];
/** survey.test.ts follows this one, in a sandbox with the messy company. */
const elsewhere = 'docs/tutorial/messy-cluster.md';
const between = pages.filter((page) => ![...first, ...last, elsewhere].includes(page) && commandsOf(page).length > 0);

test.each([...first, ...between])('%s', async (page) => {
  try {
    await follow(page);
  } finally {
    if (commandsOf(page).some(({ text }) => text.startsWith('kubectl'))) await type(tidy);
  }
});

/** A page may show only part of a policy or link. The rest is made up. */
function whole(shown, name: string) {
  const apiVersion = 'heirloom.dev/v1alpha1';
  if (shown.kind) return /^(heirloom\.dev|rbac\.|v1$)/.test(shown.apiVersion) ? [shown] : [];
  const spec = shown.spec ?? shown;
  if (spec.joins) return [{ apiVersion, kind: 'MetadataLink', metadata: { name }, spec }];
  const rest = { from: [{ kind: 'Namespace' }], through: ['namespace'] };
  return spec.rules
    ? [{ apiVersion, kind: 'ClusterMetadataPolicy', metadata: { name }, spec: { ...rest, ...spec } }]
    : [];
}

test('every policy and link shown becomes Ready, but for links whose kinds are not installed', async () => {
  const objects = pages
    .flatMap(blocksOf)
    .filter(({ language }) => language === 'yaml')
    .flatMap(({ code }) => parseAllDocuments(code).map((document) => document.toJS()))
    .flatMap((shown, index) => whole(shown, `part-${index}`))
    // Two pages may use one name.
    .map((object, index) =>
      object.kind.endsWith('Policy') ? { ...object, metadata: { ...object.metadata, name: `shown-${index}` } } : object,
    );
  expect(objects.filter(({ kind }) => kind.endsWith('Policy')).length).toBeGreaterThan(12);
  await type('kubectl apply --validate=strict -f -', 0, objects.map((object) => JSON.stringify(object)).join('\n'));

  const notReady = async () =>
    JSON.parse(await type('kubectl get heirloom -A -o json'))
      .items.map(({ metadata, status }) => ({ name: metadata.name, ...status?.conditions?.[0] }))
      .filter(({ status, reason }) => status !== 'True' && reason !== 'KindNotInstalled');
  await expect.poll(notReady, { interval: 500, timeout: 60_000 }).toEqual([]);
});

test.each(last)('%s', (page) => follow(page));

test('the controller has lasted through all that, and Ctrl-C leaves nothing behind', async () => {
  expect(await sandbox.find('heirloom.js run')).toBeDefined();
  expect(await sandbox.stop('SIGINT', 60_000)).toEqual({ status: 0, signal: null });
  expect(await sandbox.leftovers()).toEqual([]);
  expect(sandbox.home()).toEqual(untouchedHome);
});
