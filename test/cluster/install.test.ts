import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { chartFiles } from '../../src/install/chart.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { refusingPolicy, treePolicy } from '../support/objects.ts';
import { run } from '../support/run.ts';
import { condaTool } from '../support/tools.ts';

import { runHookJob, startInstalledPod } from './install-pod.ts';

const cluster = useCluster();
const chart = 'charts/heirloom';
const image = '--image=images.example.com/heirloom:1';
const documents = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());

async function helm(version, ...args) {
  const env = { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: join(cluster.plane.folder, 'helm-cache') };
  return await run(await condaTool(`kubernetes-helm=${version}`, 'helm'), args, { env });
}

/** The objects that carry Heirloom's label, but for those that Kubernetes is already clearing away. */
async function installed() {
  const kinds = `crd clusterroles clusterrolebindings roles rolebindings serviceaccounts services deployments pdb jobs
    mutatingwebhookconfigurations validatingwebhookconfigurations validatingadmissionpolicies
    validatingadmissionpolicybindings`.split(/\s+/);
  const lists = await Promise.all(kinds.map((kind) => cluster.list(kind, 'app.kubernetes.io/name=heirloom')));
  return lists.flat().map(({ kind, metadata }) => `${kind}/${metadata.name}`);
}

/** A namespace, with a ConfigMap whose own value a policy displaces. */
async function handDown(name, spec = {}) {
  await cluster.apply([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: { team: 'shop' } } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a', namespace: name, labels: { team: 'own' } } },
    {
      apiVersion: 'heirloom.dev/v1alpha1',
      kind: 'ClusterMetadataPolicy',
      metadata: { name },
      spec: {
        from: [{ kind: 'Namespace', name }],
        through: ['namespace'],
        rules: [{ inherit: { labels: ['team'] }, onConflict: 'Overwrite', to: [{ kind: 'ConfigMap' }] }],
        ...spec,
      },
    },
  ]);
  await expect.poll(() => cluster.labels(`${name}/cm/a`)).toMatchObject({ team: 'shop' });
}

async function metadataOf(ref) {
  const { labels = {}, annotations = {} } = (await cluster.get(ref)).metadata;
  return { ...labels, ...annotations };
}

describe('install --dry-run', () => {
  test('needs no cluster, prints the CRDs first, and warns of the image', async () => {
    const { status, stdout, stderr } = await heirloom(['install', '--dry-run']);
    const kinds = documents(stdout).map(({ kind }) => kind);
    expect(kinds.slice(0, 4)).toEqual([...Array(3).fill('CustomResourceDefinition'), 'Namespace']);
    expect(stderr).toMatch(/^warning: using the image heirloom:\d/);
    expect(status).toBe(0);
  });

  test.each([
    [['--kind', 'Deployment'], 'such as deployments.apps'],
    [['-n', "a'b"], 'A namespace is up to 63'],
    [['--image', 'a b'], 'NAME:TAG'],
    [['--crds-only', image], 'cannot be used with'],
  ])('refuses %j', async (args, message) => {
    const { status, stdout, stderr } = await heirloom(['install', '--dry-run', ...args]);
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

describe('the chart', () => {
  test('is what "npm run chart" writes', () => {
    const paths = readdirSync(chart, { recursive: true }).filter((path) => path !== 'templates');
    expect(new Map(paths.map((path) => [path, readFileSync(join(chart, path), 'utf8')]))).toEqual(chartFiles());
  });

  test.each([
    [3, 'heirloom-system', [], []],
    [
      4,
      '123',
      [image, '--replicas=3', '--kind=pods', '--kind=deployments.apps', '--kind=*.a.example.com', '--arg=--qps=5'],
      [image.slice(2), 'replicas=3', 'kinds={pods,deployments.apps,*.a.example.com}', 'args={--qps=5}'],
    ],
  ])('with Helm %s in %s renders what install prints', async (version, namespace, flags, values) => {
    const [theirs, ours] = await Promise.all([
      helm(version, 'template', 'any', chart, '-n', namespace, ...values.flatMap((value) => ['--set', value])),
      heirloom(['install', '--dry-run', '-n', namespace, ...flags]),
    ]);
    const byName = (objects) => Object.fromEntries(objects.map((each) => [`${each.kind}/${each.metadata.name}`, each]));
    const expected = documents(ours.stdout).filter(({ kind }) => kind !== 'Namespace');
    for (const crd of expected.slice(0, 3)) crd.metadata.annotations = { 'helm.sh/resource-policy': 'keep' };
    expect(theirs.stderr).toBe('');
    expect(byName(documents(theirs.stdout))).toEqual(byName(expected));
  });

  test('gives each shard a Deployment and its Lease, and sends it no admission request', async () => {
    const objects = documents((await helm(4, 'template', 'any', chart, '--set', 'shards={one,two}')).stdout);
    const named = (kind, name) => objects.find((each) => each.kind === kind && each.metadata.name === name);
    for (const shard of ['one', 'two']) {
      const name = `heirloom-shard-${shard}`;
      const { metadata, spec } = named('Deployment', name).spec.template;
      expect(spec.containers[0].args).toContain(`--shard=${shard}`);
      expect(metadata.labels).not.toMatchObject(objects.find(({ kind }) => kind === 'Service').spec.selector);
      expect(named('Role', name).rules).toMatchObject([{ resources: ['leases'], resourceNames: [name] }]);
    }
    expect(await helm(4, 'template', 'any', chart, '--set', 'shards={local}')).toMatchObject({ status: 1 });
  });
});

describe('an installation', () => {
  let pod: Awaited<ReturnType<typeof startInstalledPod>>;
  beforeAll(async () => {
    expect(await heirloom(['install', image], { cluster })).toMatchObject({ status: 0, stderr: '' });
    pod = await startInstalledPod(cluster, 'heirloom-system');
  });

  test('has two pods, in a namespace that enforces the restricted Pod Security level', async () => {
    expect((await cluster.labels('ns/heirloom-system'))['pod-security.kubernetes.io/enforce']).toBe('restricted');
    await expect.poll(async () => (await cluster.list('heirloom-system/pods')).length).toBe(2);
  });

  test('can be repeated, but not in another namespace', async () => {
    const { generation } = (await cluster.get('heirloom-system/deploy/heirloom')).metadata;
    expect((await heirloom(['install', image], { cluster })).status).toBe(0);
    expect((await cluster.get('heirloom-system/deploy/heirloom')).metadata.generation).toBe(generation);
    const { status, stderr } = await heirloom(['install', image, '-n', 'other'], { cluster });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('give -n heirloom-system') });
  });

  test('has the rights to label roles, to write as a tenant, and to report, and is refused nothing', async () => {
    await handDown('first');
    await cluster.apply(`
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: labeller, namespace: first}}
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: labeller, namespace: first}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
      subjects: [{kind: ServiceAccount, name: labeller, namespace: first}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: mighty, namespace: first}
      rules: [{apiGroups: ['*'], resources: ['*'], verbs: ['*']}]
      ---
      apiVersion: heirloom.dev/v1alpha1
      kind: MetadataPolicy
      metadata: {name: tenant, namespace: first}
      spec: {serviceAccountName: labeller, from: [{kind: ConfigMap}], rules: [{set: {labels: {tier: gold}}}]}
      ---
      apiVersion: heirloom.dev/v1alpha1
      kind: ClusterMetadataPolicy
      metadata: {name: everything}
      spec: {from: [{kind: Namespace, name: first}], through: [namespace], rules: [{set: {labels: {seen: "yes"}}}]}
    `);
    await expect.poll(() => cluster.labels('first/role/mighty')).toEqual({ seen: 'yes' });
    await expect.poll(() => cluster.labels('first/rolebinding/labeller')).toEqual({ seen: 'yes' });
    await expect.poll(() => cluster.labels('first/cm/a')).toMatchObject({ tier: 'gold' });
    // All is applied, and only the Service is wanting, which has no endpoints without a kubelet.
    await expect
      .poll(async () => (await cluster.get('cmp/everything')).status.conditions)
      .toMatchObject([{ reason: 'WebhookUnreachable' }]);
    expect((await cluster.requestsBy('heirloom/')).filter(({ status }) => status === 403)).toEqual([]);
  });

  test('may neither create nor delete objects', async () => {
    const account = await cluster.asServiceAccount('heirloom-system', 'heirloom');
    const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'b', namespace: 'first' } };
    await expect(account.create(configMap)).rejects.toMatchObject({ status: 403 });
    await expect(account.remove('first/cm/a')).rejects.toMatchObject({ status: 403 });
  });

  test('uninstall --dry-run says what would go, and writes nothing', async () => {
    await handDown('kept', { onDelete: 'Retain' });
    await pod.kill();
    const before = (await cluster.writesBy('heirloom/')).length;
    const { status, stdout } = await heirloom(['uninstall', '--dry-run'], { cluster });
    expect(stdout).toContain('clustermetadatapolicy/first deleted (dry run)\n');
    expect(status).toBe(0);
    const writes = (await cluster.writesBy('heirloom/')).slice(before);
    expect(writes.filter(({ resource }) => !resource.endsWith('reviews'))).toEqual([]);
  });

  test('uninstall, with the controller dead, stops at a value that it cannot take back', async () => {
    await cluster.apply(refusingPolicy('frozen', { resources: ['roles'] }, { message: 'roles are frozen' }));
    await expect.poll(roleWriteStatus).toBe(422);
    const before = (await cluster.writesBy('heirloom/')).length;
    const { status, stderr } = await heirloom(['uninstall'], { cluster });
    expect(stderr).toMatch(/entries remain on .*mighty.*\n.*--retain/);
    expect(status).toBe(2);
    expect((await cluster.writesBy('heirloom/')).slice(before, before + 2).map(({ object }) => object)).toEqual([
      'validatingwebhookconfigurations/heirloom',
      'mutatingwebhookconfigurations/heirloom',
    ]);
    expect(await cluster.exists('cmp/everything')).toBe(true);
  });

  test("a second run carries on, follows each policy's onDelete, and leaves nothing", async () => {
    await cluster.remove('validatingadmissionpolicybinding/frozen');
    await expect.poll(roleWriteStatus).toBe(200);
    expect(await heirloom(['uninstall'], { cluster })).toMatchObject({ status: 0, stderr: '' });
    expect(await metadataOf('first/cm/a')).toEqual({ team: 'own' });
    expect(await metadataOf('first/role/mighty')).toEqual({});
    expect(await metadataOf('kept/cm/a')).toEqual({ team: 'shop' });
    expect(await installed()).toEqual([]);
    expect((await cluster.get('ns/heirloom-system')).status.phase).toBe('Terminating');
    expect((await heirloom(['uninstall'], { cluster })).stderr).toBe('notice: Heirloom is not installed\n');
  });

  async function roleWriteStatus() {
    const path = '/apis/rbac.authorization.k8s.io/v1/namespaces/first/roles/mighty?dryRun=All';
    return (await cluster.request('PATCH', path, { body: { metadata: { labels: { probe: 'x' } } } })).status;
  }
});

describe('an installation narrowed to some kinds', () => {
  test('still guards selectors, and can read no Secret of others', async () => {
    const kinds = ['--kind=configmaps', '--kind=pods', '--kind=ingresses'];
    const { stderr } = await heirloom(['install', image, '-n', 'ops', ...kinds], { cluster });
    expect(stderr).toMatch(/^warning: --kind ingresses: .*did you mean ingresses.networking.k8s.io\?\n$/);
    await startInstalledPod(cluster, 'ops');
    const rule = {
      inherit: { labels: ['team'] },
      onConflict: 'Overwrite',
      to: [{ kind: 'ConfigMap' }, { kind: 'Pod' }],
    };
    await handDown('narrow', { rules: [rule] });
    await expect.poll(() => cluster.exists('narrow/sa/default')).toBe(true);
    await cluster.apply(`
      apiVersion: v1
      kind: Service
      metadata: {name: web, namespace: narrow}
      spec: {selector: {team: shop, app: web}, ports: [{port: 80}]}
    `);
    const spec = { containers: [{ name: 'app', image: 'app' }] };
    for (const app of ['other', 'web']) {
      await cluster.apply({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: app, namespace: 'narrow', labels: { app } },
        spec,
      });
      await expect.poll(() => cluster.labels('narrow/pod/other')).toMatchObject({ team: 'shop' });
    }
    await expect
      .poll(async () => (await cluster.get('cmp/narrow')).status.problems)
      .toMatchObject([{ object: expect.stringContaining('web') }]);
    expect(await cluster.labels('narrow/pod/web')).toEqual({ app: 'web' });

    const account = await cluster.asServiceAccount('ops', 'heirloom');
    await expect(account.list('narrow/secrets')).rejects.toMatchObject({ status: 403 });
  });

  test('uninstall --retain finds it, works beside the live controller, and keeps the values', async () => {
    expect(await heirloom(['uninstall', '--retain'], { cluster })).toMatchObject({ status: 0, stderr: '' });
    expect(await metadataOf('narrow/cm/a')).toEqual({ team: 'shop' });
    expect(await installed()).toEqual([]);
    expect((await cluster.get('ns/ops')).status.phase).toBe('Active');
  });
});

test('uninstall does not say "Nothing to change" of policies whose entries have gone already', async () => {
  expect((await heirloom(['install', '--crds-only'], { cluster })).status).toBe(0);
  await cluster.apply(treePolicy('nowhere', [{ inherit: { labels: ['team'] } }]));
  const { status, stdout } = await heirloom(['uninstall'], { cluster });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^No object has an entry left\..*\nclustermetadatapolicy\/nowhere deleted\n/);
});

describe('Helm', () => {
  test('4 installs and upgrades; with no node to run its hook, it leaves the rest to heirloom uninstall', async () => {
    const { status, stdout } = await helm(4, 'install', 'h', chart, '-n', 'four', '--create-namespace');
    expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining('"heirloom uninstall" removes') });
    const pod = await startInstalledPod(cluster, 'four');
    await handDown('helm-four');
    const webhooks = async () => (await cluster.get('mutatingwebhookconfiguration/heirloom')).webhooks;
    await expect.poll(webhooks).toBeDefined();
    await pod.stop();

    expect(await helm(4, 'upgrade', 'h', chart, '-n', 'four', '--set', 'replicas=3')).toMatchObject({ status: 0 });
    expect((await cluster.get('four/deploy/heirloom')).spec.replicas).toBe(3);
    expect(await webhooks()).toBeDefined();
    expect((await heirloom(['install', image], { cluster })).stderr).toContain('use "helm upgrade"');

    expect(await helm(4, 'uninstall', 'h', '-n', 'four')).toMatchObject({ status: 0 });
    expect((await installed()).map((ref) => ref.split('/')[0])).toEqual(Array(3).fill('CustomResourceDefinition'));
    expect(await heirloom(['uninstall'], { cluster })).toMatchObject({ status: 0 });
    expect(await metadataOf('helm-four/cm/a')).toEqual({ team: 'own' });
    expect(await installed()).toEqual([]);
  });

  test("3 installs and upgrades, and its hook takes all back, even with a narrowed account's rights", async () => {
    await cluster.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-1' } });
    expect(await helm(3, 'install', 'h', chart, '-n', 'three', '--create-namespace')).toMatchObject({ status: 0 });
    expect(await helm(3, 'upgrade', 'h', chart, '-n', 'three', '--set=kinds={configmaps}')).toMatchObject({
      status: 0,
    });
    const pod = await startInstalledPod(cluster, 'three');
    await handDown('helm-three');
    await pod.kill();

    const uninstalling = helm(3, 'uninstall', 'h', '-n', 'three');
    expect(await runHookJob(cluster, 'three', 'heirloom-uninstall')).toMatchObject({ status: 0 });
    expect(await uninstalling).toMatchObject({ status: 0 });
    expect(await metadataOf('helm-three/cm/a')).toEqual({ team: 'own' });
    await expect.poll(installed).toEqual([]);
  });
});
