import { appendFileSync, cpSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { groups, kindName, resolveKinds } from '../../src/install/kinds.ts';
import { waitFor } from '../../src/sandbox/child.ts';
import { probe } from '../../src/sandbox/probe.ts';
import { useCluster } from '../support/cluster.ts';
import { entryFile, freePort, heirloom } from '../support/heirloom.ts';
import { configMap, crd, namespace, refusingPolicy, secret, treePolicy } from '../support/objects.ts';
import { readyOf, statusOf } from '../support/policies.ts';
import { run } from '../support/run.ts';
import { condaTool } from '../support/tools.ts';
import { binding, enforce, startWithWebhooks, untilAllowed } from '../support/webhooks.ts';
import { runHookJob, startInstalledPod, startPod } from './install-pod.ts';
import { everyValue } from './install-values.ts';

const cluster = useCluster();
const chart = 'charts/heirloom';
const image = '--image=images.example.com/heirloom:1';

async function helm(version, ...args) {
  const env = { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: join(cluster.plane.folder, 'helm-cache') };
  return await run(await condaTool(`kubernetes-helm=${version}`, 'helm'), args, { env });
}

/** The objects that carry Heirloom's label, but for those that Kubernetes is already clearing away. */
async function installed() {
  const kinds = `crd clusterroles clusterrolebindings roles rolebindings serviceaccounts services deployments pdb jobs
    configmaps networkpolicies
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
    await expect(account.create(configMap('first/b'))).rejects.toMatchObject({ status: 403 });
    await expect(account.remove('first/cm/a')).rejects.toMatchObject({ status: 403 });
  });

  test("has a role that shows a tenant the cluster's policies, and not those of other tenants", async () => {
    const alice = cluster.as('alice', []);
    const explain = async () => (await heirloom(['explain', 'cm/a', '-n', 'first'], { cluster: alice })).stdout;
    await cluster.apply(binding('alice', 'admin', 'first'));
    await untilAllowed(cluster, 'alice', { verb: 'list', resource: 'configmaps', namespace: 'first' });
    expect(await explain()).toContain('ClusterRole heirloom-policy-reader');

    await cluster.apply(binding('alice', 'heirloom-policy-reader'));
    await untilAllowed(cluster, 'alice', { verb: 'list', group: 'heirloom.dev', resource: 'metadatalinks' });
    const explained = await explain();
    expect(explained).toMatch(/policies +everything, first, first\/tenant/);
    expect(explained).not.toMatch(/may not list .*(ClusterMetadataPolicy|MetadataLink)/);
    await expect(alice.list('metadatapolicies')).rejects.toMatchObject({ status: 403 });
    await expect(alice.label('cmp/first', { a: 'b' })).rejects.toMatchObject({ status: 403 });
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
    const kinds = ['--kind=configmaps', '--kind=pods', '--kind=ingresses', '--kind=ingress.networking.k8s.io'];
    const { stderr } = await heirloom(['install', image, '-n', 'ops', ...kinds], { cluster });
    expect(stderr).toMatch(
      /^warning: .* no kind ingress.networking.k8s.io; did you mean ingresses.networking.k8s.io\?\n$/,
    );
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

  const rbac = 'rbac.authorization.k8s.io';
  async function may(verb, group, resource) {
    const spec = { user: 'system:serviceaccount:ops:heirloom', resourceAttributes: { verb, group, resource } };
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    return (await cluster.request('POST', path, { body: { spec } })).body.status.allowed;
  }

  test('has the rights on a kind given without its group and on reports, and none on roles', async () => {
    expect(await may('patch', 'networking.k8s.io', 'ingresses')).toBe(true);
    for (const verb of ['get', 'list', 'watch', 'create', 'update', 'patch', 'delete'])
      for (const plural of ['reports', 'clusterreports']) expect(await may(verb, 'openreports.io', plural)).toBe(true);
    for (const verb of ['escalate', 'bind'])
      for (const plural of ['roles', 'clusterroles']) expect(await may(verb, rbac, plural)).toBe(false);
  });

  test.each([
    ['roles', 'first/role/mighty', 'escalate', 'bind'],
    ['rolebindings', 'first/rolebinding/labeller', 'bind', 'escalate'],
  ])('with %s listed, may label one that grants more than it holds', async (plural, ref, needed, spare) => {
    const kinds = ['--kind=configmaps', '--kind=pods', `--kind=${plural}`];
    expect(await heirloom(['install', image, '-n', 'ops', ...kinds], { cluster })).toMatchObject({ status: 0 });
    await expect.poll(() => may(needed, rbac, 'roles')).toBe(true);
    expect(await may(spare, rbac, 'roles')).toBe(false);
    const account = await cluster.asServiceAccount('ops', 'heirloom');
    expect((await account.label(ref, { tried: 'yes' })).metadata.labels).toEqual({ tried: 'yes' });
  });

  test('changes nothing if the API server refuses a part, and says when it becomes unrestricted', async () => {
    const file = join(cluster.plane.folder, 'slip.yaml');
    writeFileSync(file, 'kinds:\n#  - pods\naffinity: {nodeAfinity: {}}\n');
    const before = await cluster.get('clusterrole/heirloom');
    const { status, stdout, stderr } = await heirloom(['install', image, '-n', 'ops', '-f', file], { cluster });
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(
      /^warning: kinds is blank.*\nerror: .*slip.yaml, so nothing was changed:\ndeployment.*nodeAfinity/,
    );
    expect(await cluster.get('clusterrole/heirloom')).toEqual(before);

    const widened = await heirloom(['install', image, '-n', 'ops'], { cluster });
    expect(widened).toMatchObject({ status: 0, stderr: expect.stringMatching(/^warning: .* becomes unrestricted/) });
  });

  test('knows each kind that Kubernetes serves and can patch, in the group that serves it', async () => {
    const served = (await cluster.kubectl('api-resources', '--verbs=patch', '-o', 'name')).trim().split('\n');
    expect(resolveKinds(served).map(kindName)).toEqual(served);
    expect(served).toEqual(
      expect.arrayContaining(resolveKinds([...groups.keys()].filter((plural) => plural !== '*')).map(kindName)),
    );
  });

  test('uninstall --retain finds it, works beside the live controller, and keeps the values', async () => {
    expect(await heirloom(['uninstall', '--retain'], { cluster })).toMatchObject({ status: 0, stderr: '' });
    expect(await metadataOf('narrow/cm/a')).toEqual({ team: 'shop' });
    expect(await installed()).toEqual([]);
    expect((await cluster.get('ns/ops')).status.phase).toBe('Active');
  });
});

test('a narrowed controller neither records nor writes a kind that it cannot list, and waits for one that it wrote', async () => {
  const narrow = (...kinds) =>
    heirloom(['install', image, '-n', 'ops', ...kinds.map((kind) => `--kind=${kind}`)], { cluster });
  const start = async () =>
    startWithWebhooks(await cluster.asServiceAccount('ops', 'heirloom'), { args: ['-n', 'ops'] });
  const policy = (name, to) => treePolicy('blind', [{ set: { labels: { [name]: 'yes' } }, to }]);
  const named = (name, to) => ({ ...policy(name, to), metadata: { name } });
  expect(await narrow('configmaps', 'serviceaccounts')).toMatchObject({ status: 0 });
  const first = await start();
  await cluster.apply([namespace('blind'), configMap('blind/a'), named('broad', [{ builtIn: true }])]);
  await enforce(cluster, named('accounts', [{ kind: 'ServiceAccount' }]));
  await expect.poll(() => cluster.labels('blind/sa/default')).toEqual({ broad: 'yes', accounts: 'yes' });
  const atBirth = async (plural, body) =>
    (await cluster.request('POST', `/api/v1/namespaces/blind/${plural}`, { body })).body.metadata.labels ?? {};
  expect(await atBirth('secrets', secret('blind/a'))).toEqual({});
  expect(await atBirth('configmaps', configMap('blind/b'))).toEqual({ broad: 'yes' });
  expect(await atBirth('secrets', secret('blind/b'))).toEqual({});
  const kinds = (await statusOf(cluster, 'broad')).kinds.map(({ kind }) => kind);
  expect(kinds.filter((kind) => ['ConfigMap', 'LimitRange', 'Secret'].includes(kind))).toEqual(['ConfigMap']);

  await cluster.apply(named('brief', [{ builtIn: true }]));
  await expect.poll(() => cluster.labels('blind/cm/a')).toMatchObject({ brief: 'yes' });
  await cluster.remove('cmp/brief');
  await expect.poll(() => cluster.exists('cmp/brief')).toBe(false);

  await cluster.apply(named('broad', [{ kind: 'ConfigMap' }]));
  await expect.poll(first.metrics).toMatch(/^heirloom_kinds\{state="failed"\} 0$/m);
  await cluster.remove('cmp/broad');
  await expect.poll(() => cluster.exists('cmp/broad')).toBe(false);

  const lock = { set: { labels: { locked: 'yes' } }, onConflict: 'Overwrite', locked: true, to: [{ kind: 'Secret' }] };
  await cluster.apply(treePolicy('blind', [lock], { through: ['namespace'] }));
  await expect.poll(async () => (await statusOf(cluster, 'blind'))?.kinds).toEqual([{ group: '', kind: 'Secret' }]);
  await first.stop();

  expect(await narrow('configmaps')).toMatchObject({ status: 0 });
  const second = await start();
  await cluster.remove('cmp/accounts');
  await expect
    .poll(async () => (await readyOf(cluster, 'accounts')).message)
    .toContain('Waiting until ServiceAccount can be listed');
  await second.stop();
  expect(await heirloom(['uninstall'], { cluster })).toMatchObject({ status: 0 });
});

test('uninstall does not say "Nothing to change" of policies whose entries have gone already', async () => {
  expect((await heirloom(['install', '--crds-only'], { cluster })).status).toBe(0);
  await cluster.apply(treePolicy('nowhere', [{ inherit: { labels: ['team'] } }]));
  const { status, stdout } = await heirloom(['uninstall'], { cluster });
  expect(status).toBe(0);
  expect(stdout).toMatch(/^No object has an entry left\..*\nclustermetadatapolicy\/nowhere deleted\n/);
});

test('uninstall removes what another tool has applied from install --dry-run', async () => {
  await cluster.apply((await heirloom(['install', image, '-n', 'ops', '--dry-run'])).stdout);
  expect(await heirloom(['uninstall'], { cluster })).toMatchObject({ status: 0, stderr: '' });
  expect(await installed()).toEqual([]);
});

describe('install --stock-image', () => {
  const bundles = async () =>
    (await cluster.list('trial/cm', 'app.kubernetes.io/name=heirloom')).map(({ metadata }) => metadata.name);
  const template = async () => (await cluster.get('trial/deploy/heirloom')).spec.template.spec;
  let health: string;
  let flags: string[];

  beforeAll(async () => {
    const trial = namespace('trial', { 'pod-security.kubernetes.io/enforce': 'restricted' });
    await cluster.apply(trial);
    health = `127.0.0.1:${await freePort()}`;
    // The later of two flags wins, so the pod's own arguments keep it on loopback.
    const args = [
      `--health-address=${health}`,
      '--metrics-address=0',
      `--webhook-address=127.0.0.1:${await freePort()}`,
    ];
    flags = ['install', '--stock-image', '-n', 'trial', '--replicas=1', ...args.map((arg) => `--arg=${arg}`)];
    const stderr = expect.stringMatching(/^(warning: args: --\w+-address=.*: set the value \w+\.port\n){3}$/);
    expect(await heirloom(flags, { cluster })).toMatchObject({ status: 0, stderr });
  });

  test("gives a restricted pod whose exact command runs the controller from the ConfigMaps' files", async () => {
    await expect.poll(() => cluster.list('trial/pods')).toHaveLength(1);
    const [{ spec }] = await cluster.list('trial/pods');
    expect(spec.containers[0]).toMatchObject({
      image: expect.stringMatching(/^docker.io\/library\/node:[\d.]+-alpine@sha256:[\da-f]{64}$/),
      securityContext: { readOnlyRootFilesystem: true },
    });
    const pod = await startPod(cluster, 'trial', await template());
    await waitFor(pod, 'be ready', () => probe(`http://${health}/readyz`).then(() => true));
    await handDown('stock');
    expect(await pod.stop('SIGTERM', 30_000)).toEqual({ status: 0, signal: null });
  });

  test('does not start a bundle that has changed', async () => {
    const [name] = await bundles();
    const { metadata, binaryData } = await cluster.get(`trial/cm/${name}`);
    const changed = { binaryData: { [Object.keys(binaryData)[0]]: 'AAAA' } };
    await expect(cluster.patch(`trial/cm/${name}`, changed)).rejects.toMatchObject({ status: 422 });
    await cluster.remove(`trial/cm/${name}`);
    await cluster.create({ ...configMap(`trial/${name}`, metadata.labels), ...changed });

    const pod = await startPod(cluster, 'trial', await template());
    expect(await pod.ended).toEqual({ status: 2, signal: null });
    expect(pod.log()).toMatch(/^error: the ConfigMaps .* are not those that were installed/m);
  });

  test('mends that, and rolls the pods only for another program, whose predecessor stays while it is mounted', async () => {
    const [before, first] = [await template(), await bundles()];
    expect(await heirloom(flags, { cluster })).toMatchObject({ status: 0 });
    expect(await template()).toEqual(before);
    expect(await cluster.get(`trial/cm/${first[0]}`)).toMatchObject({ immutable: true });

    const newer = join(cluster.plane.folder, 'newer', 'dist', 'heirloom.js');
    cpSync(dirname(entryFile), dirname(newer), { recursive: true });
    cpSync('package.json', join(newer, '..', '..', 'package.json'));
    appendFileSync(newer, '// newer\n');
    const upgrade = () => run(process.execPath, [newer, ...flags], { env: { KUBECONFIG: cluster.kubeconfig } });
    expect(await upgrade()).toMatchObject({ status: 0 });
    await expect.poll(() => cluster.list('trial/replicasets')).toHaveLength(2);
    const second = (await bundles()).filter((name) => !first.includes(name));
    expect(await bundles()).toEqual([...first, ...second].sort());
    expect((await template()).volumes[0].projected.sources.map(({ configMap }) => configMap.name)).toEqual(second);

    await cluster.patch('trial/deploy/heirloom', { spec: { replicas: 0 } });
    await expect.poll(() => cluster.list('trial/pods')).toEqual([]);
    expect(await upgrade()).toMatchObject({ status: 0 });
    expect(await bundles()).toEqual(second);
  });

  test('is uninstalled with its ConfigMaps', async () => {
    expect(await heirloom(['uninstall'], { cluster })).toMatchObject({ status: 0, stderr: '' });
    expect(await installed()).toEqual([]);
  });
});

describe('install --values', () => {
  const operators = ['ServiceMonitor', 'PrometheusRule'].map((kind) => `${kind}.monitoring.coreos.com/v1`);
  operators.push('Issuer.cert-manager.io/v1', 'Certificate.cert-manager.io/v1');
  const install = (values) => heirloom(['install', image, '-f', '-'], { cluster, stdin: JSON.stringify(values) });
  const level = async () => (await cluster.labels('ns/heirloom-system'))['pod-security.kubernetes.io/enforce'];

  test('changes nothing if a value needs an operator that is not there', async () => {
    const { status, stderr } = await install({ certManager: { enabled: true } });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('no Issuer in cert-manager.io') });
    expect(await installed()).toEqual([]);
  });

  test('changes nothing if the API server refuses an object whose namespace is still to be made', async () => {
    await expect.poll(() => cluster.exists('ns/heirloom-system')).toBe(false);
    const { status, stderr } = await install({ tolerations: [{ key: 'a', operator: 'Exist' }] });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(/<stdin>.*\n.*operator.*"Exist"/) });
    expect(await installed()).toEqual([]);
    expect(await cluster.exists('ns/heirloom-system')).toBe(false);
  });

  test('with every value set, gives pods that Kubernetes admits', async () => {
    await cluster.apply(operators.map((type) => crd(type)));
    await cluster.apply({
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'high' },
      value: 9,
    });
    expect(await install(everyValue)).toMatchObject({ status: 0, stderr: '' });
    // Three replicas each, of the main process and two shards.
    await expect.poll(() => cluster.list('heirloom-system/pods', 'team=platform')).toHaveLength(9);
    expect(await level()).toBe('privileged');
  });

  test("deletes what the next run's values leave out, but nothing of a user's", async () => {
    await cluster.apply(configMap('heirloom-system/mine', { 'app.kubernetes.io/name': 'heirloom' }));
    const { stdout } = await install({ shards: ['one'], certManager: { enabled: true } });
    expect(stdout.match(/\S+(?= deleted)/g).sort()).toEqual([
      'configmap/heirloom-dashboard',
      'deployment/heirloom-shard-two',
      'networkpolicy/heirloom',
      'prometheusrule/heirloom',
      'role/heirloom-shard-two',
      'rolebinding/heirloom-shard-two',
      'servicemonitor/heirloom',
    ]);
    expect(await level()).toBe('restricted');
    await cluster.remove('heirloom-system/cm/mine');
  });

  test("leaves a Pod Security level of the user's choosing", async () => {
    for (const chosen of ['baseline', null]) {
      await cluster.label('ns/heirloom-system', { 'pod-security.kubernetes.io/enforce': chosen });
      expect(await install({ shards: ['one'], certManager: { enabled: true } })).toMatchObject({ status: 0 });
      expect(await level()).toBe(chosen ?? undefined);
    }
  });

  test('is uninstalled whole, with what cert-manager and a shard have made', async () => {
    const issued = (await cluster.list('heirloom-system/certificates')).map(({ spec }) =>
      secret(`heirloom-system/${spec.secretName}`, spec.secretTemplate.labels),
    );
    const metadata = { name: 'heirloom-shard-one', namespace: 'heirloom-system' };
    await cluster.apply([...issued, { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata }]);
    expect(await heirloom(['uninstall'], { cluster })).toMatchObject({ status: 0, stderr: '' });
    expect(await installed()).toEqual([]);
    expect((await cluster.get('ns/heirloom-system')).status.phase).toBe('Terminating');
  });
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

    const values = join(cluster.plane.folder, 'values.json');
    writeFileSync(values, JSON.stringify(everyValue));
    // Helm 4 applies server-side, so the API server refuses any field that it does not know.
    expect(await helm(4, 'upgrade', 'h', chart, '-n', 'four', '-f', values)).toMatchObject({ status: 0 });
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
    const upgrade = (...flags) => helm(3, 'upgrade', 'h', chart, '-n', 'three', ...flags);
    expect(await upgrade('--set=kinds={configmaps}')).toMatchObject({ status: 0 });
    expect((await upgrade('--reset-values', '--dry-run=server')).stdout).toMatch(/^WARNING: .* becomes unrestricted/m);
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
