import { beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startHeirloom } from '../support/heirloom.ts';
import { configMap, deployment, namespace, policy, service } from '../support/objects.ts';
import { installCrds } from '../support/policies.ts';
import { startFaultProxy } from './fault-proxy.ts';

const cluster = useCluster({ controllerManager: false });
const command = ['migrate', 'labels-to-annotations'];
const migrate = (...args) => heirloom([...command, ...args], { cluster });
const both = async (ref) => {
  const { labels = {}, annotations = {} } = (await cluster.get(ref)).metadata;
  return { labels, annotations };
};

beforeAll(async () => {
  await installCrds(cluster);
  await cluster.apply([namespace('shop'), namespace('other')]);
});

test('--keep-labels adds the annotations, and a later run removes the labels', async () => {
  const owner = { 'example.com/owner': 'ann' };
  await cluster.apply([configMap('shop/a', { ...owner, tier: 'web' }), configMap('other/a', owner)]);

  const tried = await migrate('example.com/owner', '--dry-run');
  expect(tried.status).toBe(1);
  expect(tried.stdout).toContain('ConfigMap shop/a: +annotation example.com/owner, -label example.com/owner');
  expect(await both('shop/cm/a')).toEqual({ labels: { ...owner, tier: 'web' }, annotations: {} });

  expect(await migrate('example.com/owner', '--keep-labels')).toMatchObject({
    status: 0,
    stdout: 'Added 2 annotations and removed 0 labels, on 2 of 2 objects.\n',
  });
  expect(await both('shop/cm/a')).toEqual({ labels: { ...owner, tier: 'web' }, annotations: owner });

  expect(await migrate('example.com/owner', '-n', 'shop')).toMatchObject({ status: 0 });
  expect(await both('shop/cm/a')).toEqual({ labels: { tier: 'web' }, annotations: owner });
  expect(await both('other/cm/a')).toEqual({ labels: owner, annotations: owner });
  const { managedFields } = (await cluster.get('shop/cm/a')).metadata;
  expect(managedFields.map(({ manager }) => manager)).toContain('heirloom-migrate');
});

test('a key that a selector, a policy or a link uses is listed, and stays', async () => {
  const labels = { selected: '1', inherited: '2', linked: '3', app: 'web', free: '4' };
  await cluster.apply([
    configMap('shop/used', labels),
    service('shop/front', { selected: '1' }),
    deployment('shop/web'),
    policy('keys', { from: [{ kind: 'Widget' }], through: ['owner'], rules: [{ inherit: { labels: ['inherit*'] } }] }),
    {
      apiVersion: 'heirloom.dev/v1alpha1',
      kind: 'MetadataLink',
      metadata: { name: 'by-label' },
      spec: {
        joins: [
          {
            parent: { kind: 'Widget' },
            child: { kind: 'ConfigMap' },
            match: [{ parent: 'metadata.name', child: 'metadata.labels.linked' }],
          },
        ],
      },
    },
  ]);
  const { status, stdout } = await migrate(...Object.keys(labels), '-o', 'json');
  const { uses, kept, ...document } = JSON.parse(stdout);
  expect(document).toMatchObject({ apiVersion: 'heirloom.dev/v1alpha1', kind: 'LabelMigration', found: 1, unseen: [] });
  expect(status).toBe(1);
  expect(uses.map(({ key, role, object, path }) => `${key} ${role} ${object} ${path}`)).toEqual([
    'app reader Deployment shop/web spec.selector.matchLabels',
    'app template Deployment shop/web spec.template.metadata.labels',
    'inherited reader ClusterMetadataPolicy keys spec.rules[0]',
    'linked reader MetadataLink by-label spec.joins[0].match[0].child',
    'selected reader Service shop/front spec.selector',
  ]);
  expect(kept).toEqual(['selected', 'inherited', 'linked', 'app']);
  const { free: _, ...rest } = labels;
  expect(await both('shop/cm/used')).toEqual({ labels: rest, annotations: labels });
  await cluster.remove('cmp/keys');
});

test('a differing annotation, a label that Heirloom wrote and a full object are reported, and left', async () => {
  const full = { filler: 'x'.repeat(256 * 1024 - 8) };
  await cluster.create([
    configMap('shop/differs', { cost: 'a' }, { annotations: { cost: 'private' } }),
    configMap('shop/full', { cost: 'a' }, { annotations: full }),
    configMap('shop/plain', { cost: 'a' }),
    configMap('shop/given'),
  ]);
  const gives = policy('gives', {
    from: [{ name: 'given', kind: 'ConfigMap' }],
    rules: [{ set: { labels: { cost: 'b' } } }],
  });
  expect(await heirloom(['sync', '--policy', '-'], { cluster, stdin: JSON.stringify(gives) })).toMatchObject({
    status: 0,
  });

  const { status, stdout } = await migrate('cost');
  expect(status).toBe(1);
  expect(stdout).toContain('ConfigMap shop/differs, cost: the annotation of this key has another value');
  expect(stdout).toContain('ConfigMap shop/given, cost: the policy gives hands this label down');
  expect(stdout).toMatch(/ConfigMap shop\/full, cost: .*Too long/);
  expect(stdout).not.toContain('private');
  expect(await both('shop/cm/differs')).toEqual({ labels: { cost: 'a' }, annotations: { cost: 'private' } });
  expect(await both('shop/cm/full')).toEqual({ labels: { cost: 'a' }, annotations: full });
  expect(await cluster.labels('shop/cm/given')).toEqual({ cost: 'b' });
  expect(await both('shop/cm/plain')).toEqual({ labels: {}, annotations: { cost: 'a' } });
});

test('a label that changes during the run moves with its new value, and none goes while a kind is out of sight', async () => {
  await cluster.apply(configMap('shop/racing', { stage: 'old' }));
  const proxy = await startFaultProxy(cluster);
  proxy.before(() => cluster.label('shop/cm/racing', { stage: 'new' }), {
    times: 1,
    when: ({ method }) => method === 'PATCH',
  });
  proxy.refuse(403, { when: ({ url }) => url.includes('/networkpolicies') });
  const { status, stdout } = await heirloom([...command, 'stage'], { cluster: { kubeconfig: proxy.kubeconfig() } });
  expect(status).toBe(1);
  expect(stdout).toContain('Cannot list NetworkPolicy.networking.k8s.io');
  expect(await both('shop/cm/racing')).toEqual({ labels: { stage: 'new' }, annotations: { stage: 'new' } });
});

test('killed halfway, it finishes on a second run', async () => {
  const names = Array.from({ length: 400 }, (_, index) => `item-${index}`);
  await Promise.all(names.map((name) => cluster.create(configMap(`shop/${name}`, { batch: name }))));
  const proxy = await startFaultProxy(cluster);
  let patches = 0;
  proxy.before(() => new Promise(() => {}), { when: ({ method }) => method === 'PATCH' && ++patches > 200 });
  const first = startHeirloom([...command, 'batch'], { KUBECONFIG: proxy.kubeconfig() });
  await expect.poll(() => first.log()).toContain('200 of 400 objects done');
  await first.stop('SIGKILL');
  expect(await cluster.list('shop/cm', 'batch')).toHaveLength(200);

  expect(await migrate('batch')).toMatchObject({
    status: 0,
    stdout: 'Added 200 annotations and removed 200 labels, on 200 of 200 objects.\n',
  });
  const moved = (await cluster.list('shop/cm')).filter(({ metadata }) => metadata.name.startsWith('item-'));
  expect(moved.map(({ metadata }) => [metadata.labels, metadata.annotations.batch])).toEqual(
    names.toSorted().map((name) => [undefined, name]),
  );
});

test('a mistyped namespace, or a kind out of sight, does not pass for a finished migration', async () => {
  expect(await migrate('absent', '-n', 'shpo')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('there is no namespace shpo'),
  });
  const proxy = await startFaultProxy(cluster);
  proxy.refuse(403, { when: ({ url }) => url.includes('/configmaps') || url.endsWith('/namespaces/shop') });
  expect(
    await heirloom([...command, 'absent', '-n', 'shop'], { cluster: { kubeconfig: proxy.kubeconfig() } }),
  ).toMatchObject({ status: 1, stdout: expect.stringContaining('No object that could be listed has these labels.') });
});

test.each([
  ['Bad_Prefix/name', 'is not a label key'],
  ['example.com/*', 'give each key in full'],
  ['pod-template-hash', 'is reserved'],
])('the key %s is refused before anything is read', async (key, message) => {
  expect(await heirloom([...command, key])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
