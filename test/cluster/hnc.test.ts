// HNC's controller is not run here. Its kinds are installed, and its marks are written as it writes them.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { crd } from '../support/objects.ts';

const cluster = useCluster({ controllerManager: false });
const apiVersion = 'hnc.x-k8s.io/v1alpha2';
const [tier, owner] = ['example.com/tier', 'example.com/owner'];
const pairs = (values) => Object.entries(values).map(([key, value]) => ({ key, value }));

/** `line` is the namespace, then its ancestors. */
function namespace(line, labels, annotations) {
  const depths = Object.fromEntries(line.map((name, depth) => [`${name}.tree.hnc.x-k8s.io/depth`, String(depth)]));
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: line[0], labels: { ...depths, ...labels }, annotations },
  };
}

const hierarchy = (name, spec) => ({
  apiVersion,
  kind: 'HierarchyConfiguration',
  metadata: { name: 'hierarchy', namespace: name },
  spec,
});

const anchor = (parent, name, labels) => ({
  apiVersion,
  kind: 'SubnamespaceAnchor',
  metadata: { name, namespace: parent },
  spec: { labels: pairs(labels) },
});

const migrate = (...args) => heirloom(['migrate', 'hnc', ...args], { cluster });
const label = async (name, key) => (await cluster.labels(`namespace/${name}`))[key];

beforeAll(async () => {
  await cluster.apply(['HierarchyConfiguration', 'SubnamespaceAnchor'].map((kind) => crd(`${kind}.${apiVersion}`)));
});

test('a cluster without an HNC tree is an error, and so is a key that is none', async () => {
  expect(await migrate('--dry-run')).toMatchObject({ status: 2, stderr: expect.stringContaining('right cluster') });
  expect(await migrate('--label', 'a.*')).toMatchObject({ status: 2, stderr: expect.stringContaining('whole key') });
});

test('a dry run needs no install, says what would be done, and writes nothing', async () => {
  await cluster.create([
    namespace(['org'], { [tier]: 'gold' }, { [owner]: 'Platform, 2nd floor' }),
    namespace(['shop', 'org'], { [tier]: 'gold' }, { [owner]: 'Platform, 2nd floor' }),
    namespace(
      ['dev', 'shop', 'org'],
      { [tier]: 'gold', stage: 'dev' },
      { [owner]: 'Platform, 2nd floor', 'hnc.x-k8s.io/subnamespace-of': 'shop' },
    ),
  ]);
  await cluster.apply([
    hierarchy('org', { labels: pairs({ [tier]: 'gold' }), annotations: pairs({ [owner]: 'Platform, 2nd floor' }) }),
    hierarchy('shop', { parent: 'org' }),
    anchor('shop', 'dev', { stage: 'dev', 'pod-security.kubernetes.io/enforce': 'privileged' }),
  ]);

  const { status, stdout, stderr } = await migrate('--dry-run');
  expect(status, stderr).toBe(0);
  expect(stdout.split('\n').filter((line) => line.startsWith('Would'))).toEqual([
    'Would label Namespace shop heirloom.dev/parent=org',
    'Would label Namespace dev heirloom.dev/parent=shop',
    `Would create ClusterMetadataPolicy from-hnc: annotation ${owner}, label ${tier}, label stage`,
    'Would adopt 4 values on 2 objects',
  ]);
  expect(stderr).toContain('the label pod-security.kubernetes.io/enforce is not imported');
  expect(await migrate()).toMatchObject({ status: 2, stderr: expect.stringContaining('heirloom install') });
  expect(await cluster.writesBy('heirloom/')).toEqual([]);
});

test('migrating beside the controller touches no managed key, and a second run writes nothing', async () => {
  expect((await heirloom(['install', '--crds-only'], { cluster })).status).toBe(0);
  await startController(cluster);
  const { status, stdout, stderr } = await migrate();
  expect(status, stderr).toBe(0);
  expect(stdout).toContain('Adopted 4 values on 2 objects');
  expect(await label('dev', 'heirloom.dev/parent')).toBe('shop');

  const namespaceWrites = async () =>
    (await cluster.writesBy('heirloom/')).filter(({ resource }) => resource === 'namespaces');
  const writes = await namespaceWrites();
  expect(writes).toHaveLength(4);
  const expected = { [tier]: 'gold', stage: 'dev', [owner]: 'Platform, 2nd floor' };
  for (const { patch } of writes) {
    const sent = { ...patch.metadata.labels, ...patch.metadata.annotations };
    expect({ ...expected, ...sent }).toMatchObject(expected);
  }

  expect(await migrate()).toMatchObject({ status: 0, stdout: 'Nothing to migrate.\n' });
  expect(await namespaceWrites()).toHaveLength(4);
});

test("the keys are then Heirloom's: they follow the root, and go when it drops them", async () => {
  await cluster.label('namespace/org', { [tier]: 'silver' });
  await expect.poll(() => label('dev', tier)).toBe('silver');
  await cluster.label('namespace/org', { [tier]: null });
  await expect.poll(() => label('dev', tier)).toBeUndefined();
  expect(await label('shop', tier)).toBeUndefined();
  expect(await label('dev', 'stage')).toBe('dev');
});

test('a named key is added to the policy, and a contradicting parent label stops it', async () => {
  expect((await migrate('--label', 'region')).stdout).toBe('Extended ClusterMetadataPolicy from-hnc: label region\n');
  await cluster.label('namespace/dev', { 'heirloom.dev/parent': 'org' });
  expect(await migrate()).toMatchObject({ status: 2, stderr: expect.stringContaining('its parent in HNC is shop') });
});

test("the recipe follows HNC's own marks, and an anchor sets only what the admin lists", async () => {
  await cluster.apply(readFileSync('examples/recipes/hnc.yaml', 'utf8'));
  await cluster.apply([
    namespace(['lab'], { team: 'research' }),
    namespace(['trial', 'lab'], {}, { 'hnc.x-k8s.io/subnamespace-of': 'lab' }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'trial' } },
    anchor('lab', 'trial', { 'example.com/environment': 'test', team: 'mine' }),
  ]);
  const labels = () => cluster.labels('trial/configmap/settings');
  await expect.poll(labels).toEqual({ team: 'research', 'example.com/environment': 'test' });
  await cluster.patch('lab/subnamespaceanchor/trial', { spec: { labels: null } });
  await expect.poll(labels).toEqual({ team: 'research' });
});
