// MetadataPolicy: a tenant's own policies, which can do only what the tenant's service account can.
import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import {
  configMap,
  labeller,
  namespace,
  ownedBy,
  policy,
  refusingPolicy,
  secret,
  treePolicy,
} from '../support/objects.ts';
import {
  applyPolicy,
  countWrites,
  deletePolicy,
  installCrds,
  problemsOf,
  readyOf,
  statusOf,
} from '../support/policies.ts';
import { FaultProxy } from './fault-proxy.ts';
import { fluxCrds, kustomization } from './operators/flux.ts';

const cluster = useCluster();
const labelsOf = (ref: string) => () => cluster.labels(ref);
const everything = { from: [{ kind: '*' }], serviceAccountName: 'labeller' };

const may = (verbs: string[], ...resources: string[]) => ({ apiGroups: [''], resources, verbs });

let proxy: FaultProxy;
let controller: Awaited<ReturnType<typeof startController>>;

beforeAll(async () => {
  await installCrds(cluster);
  proxy = await new FaultProxy(cluster).listen();
  controller = await startController({ kubeconfig: proxy.kubeconfig() });
});
afterEach(() => proxy.heal());
afterAll(() => proxy?.close());

test('it reads its Namespace, and writes only there, only as its account, and only what that may patch', async () => {
  await cluster.apply([
    namespace('a', { team: 'a' }),
    namespace('a-child', {}, 'a'),
    configMap('a/c'),
    configMap('a-child/c'),
    secret('a/s'),
  ]);
  await cluster.apply(labeller('a', [may(['list', 'patch'], 'configmaps'), may(['list'], 'serviceaccounts')]));
  const writes = await countWrites(cluster);
  const rules = [{ inherit: { labels: ['team'] } }, { set: { labels: { mark: 'x' } } }];
  await applyPolicy(cluster, policy('a/p', { ...everything, through: ['namespace-tree', 'namespace'], rules }));

  expect(await cluster.labels('a/cm/c')).toEqual({ team: 'a', mark: 'x' });
  for (const ref of ['a/secret/s', 'a-child/cm/c', 'a/sa/labeller']) expect(await cluster.labels(ref)).toEqual({});
  for (const ref of ['namespace/a', 'namespace/a-child']) expect(await cluster.labels(ref)).not.toHaveProperty('mark');
  await expect
    .poll(() => problemsOf(cluster, 'a/p'))
    .toContainEqual(expect.objectContaining({ object: 'ServiceAccount a/labeller', reason: 'WriteRefused' }));
  expect(JSON.stringify(await statusOf(cluster, 'a/p'))).not.toMatch(/a-child|Secret/);

  await deletePolicy(cluster, 'a/p');
  expect(await cluster.labels('a/cm/c')).toEqual({});
  expect(new Set((await writes()).map(({ user }) => user))).toEqual(new Set(['system:serviceaccount:a:labeller']));
});

test("it cannot read a Secret's data, by a path or through last-applied-configuration", async () => {
  await cluster.apply([namespace('b'), ...labeller('b', [may(['*'], '*')])]);
  const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';
  const [stored] = await cluster.create(secret('b/s', {}, { labels: 'x', password: 'hunter2' }));
  await cluster.annotate('b/secret/s', { [lastApplied]: '{"stringData":{"password":"hunter2"}}', note: 'public' });
  await cluster.apply(configMap('b/c', {}, ownedBy(stored)));
  const guess = {
    set: { labels: { guessed: 'yes' } },
    to: [{ fields: { 'data.password': '*' } }, { fields: { [`metadata.annotations['${lastApplied}']`]: '*' } }],
  };
  await applyPolicy(
    cluster,
    policy('b/p', {
      ...everything,
      through: ['owner'],
      rules: [{ inherit: { annotations: ['*', 'kubectl.kubernetes.io/*'] } }, guess],
    }),
  );
  expect(await cluster.annotations('b/cm/c')).toHaveProperty('note', 'public');
  expect(JSON.stringify(await cluster.get('b/cm/c'))).not.toContain('hunter2');
  expect(await cluster.labels('b/secret/s')).toEqual({});

  await cluster.apply(
    policy('b/p', {
      ...everything,
      from: [{ kind: 'Secret' }],
      through: ['owner'],
      rules: [{ inherit: { labels: ['*'], at: 'data' } }],
    }),
  );
  await expect
    .poll(() => readyOf(cluster, 'b/p'))
    .toMatchObject({ reason: 'InvalidPolicy', message: expect.stringContaining("outside a Secret's metadata") });
  await deletePolicy(cluster, 'b/p');
});

test('a missing or powerless account is reported, and the policy starts once it has rights', async () => {
  await cluster.apply([namespace('c'), configMap('c/c')]);
  await cluster.apply(
    policy('c/p', { ...everything, rules: [{ set: { labels: { mark: 'x' } }, to: [{ kind: 'ConfigMap' }] }] }),
  );
  await expect.poll(() => readyOf(cluster, 'c/p')).toMatchObject({ status: 'False', reason: 'ServiceAccountMissing' });
  await cluster.apply(labeller('c', []));
  await expect
    .poll(() => readyOf(cluster, 'c/p'))
    .toMatchObject({ status: 'False', reason: 'ServiceAccountPowerless' });
  await cluster.apply(labeller('c', [may(['list', 'patch'], 'configmaps')]));
  await expect.poll(labelsOf('c/cm/c')).toEqual({ mark: 'x' });

  // An object that outlives the account keeps its entry, and the policy still lets the namespace go.
  await cluster.remove('c/rolebinding/labeller');
  await cluster.remove('c/mp/p');
  await expect
    .poll(() => problemsOf(cluster, 'c/p'))
    .toContainEqual(expect.objectContaining({ reason: 'WriteRefused' }));
  await cluster.patch('c/cm/c', { metadata: { finalizers: ['example.com/stay'] } });
  await cluster.remove('namespace/c');
  await expect.poll(() => cluster.exists('c/mp/p')).toBe(false);
});

test('when there is no telling what its account may do, it says why, and starts once there is', async () => {
  await cluster.apply([namespace('unsure'), configMap('unsure/c')]);
  await cluster.apply(labeller('unsure', [may(['list', 'patch'], 'configmaps')]));
  proxy.refuse(500, { when: ({ url }) => url.includes('/selfsubjectrulesreviews') });
  await cluster.apply(policy('unsure/p', { ...everything, rules: [{ set: { labels: { mark: 'x' } } }] }));
  await expect
    .poll(() => readyOf(cluster, 'unsure/p'))
    .toMatchObject({
      status: 'False',
      message: expect.stringMatching(
        /^Cannot check what the policy's service account may do: .*the proxy answered 500/,
      ),
    });
  expect(await cluster.labels('unsure/cm/c')).toEqual({});

  proxy.heal();
  await expect.poll(() => readyOf(cluster, 'unsure/p')).toMatchObject({ status: 'True' });
  expect(await cluster.labels('unsure/cm/c')).toEqual({ mark: 'x' });
  await deletePolicy(cluster, 'unsure/p');
});

test('a failed write is tried again, and is a problem unless its object seems to have changed or gone', async () => {
  const refs = ['changed', 'gone', 'failing'].map((name) => `retry/cm/${name}`);
  await cluster.apply([namespace('retry'), ...refs.map((ref) => configMap(ref.replace('/cm', '')))]);
  await cluster.apply(labeller('retry', [may(['list', 'patch'], 'configmaps')]));
  const writeTo = (name) => (request) => request.method === 'PATCH' && request.url.includes(`/configmaps/${name}`);
  proxy.refuse(409, { when: writeTo('changed'), times: 1 });
  proxy.refuse(404, { when: writeTo('gone'), times: 1 });
  proxy.refuse(500, { when: writeTo('failing') });
  await cluster.apply(policy('retry/p', { ...everything, rules: [{ set: { labels: { mark: 'x' } } }] }));
  await expect
    .poll(() => problemsOf(cluster, 'retry/p'))
    .toMatchObject([{ object: 'ConfigMap retry/failing', reason: 'WriteFailed' }]);

  proxy.heal();
  for (const ref of refs) await expect.poll(labelsOf(ref)).toEqual({ mark: 'x' });
  await expect.poll(() => problemsOf(cluster, 'retry/p')).toEqual([]);
  const warnings = controller
    .logs()
    .split('\n')
    .filter((line) => /retry\/.*cannot write/.test(line));
  expect(new Set(warnings.map((line) => JSON.parse(line).object))).toEqual(new Set(['ConfigMap retry/failing']));
  await deletePolicy(cluster, 'retry/p');
});

test('a cluster policy outranks it, and carries none of its values that the account could not write', async () => {
  await cluster.apply([
    namespace('d', { team: 'admins' }),
    ...labeller('d', [may(['list', 'patch'], 'configmaps'), may(['list'], 'services')]),
  ]);
  const [owner] = await cluster.create({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'o', namespace: 'd' },
    spec: { type: 'ExternalName', externalName: 'example.com' },
  });
  await cluster.apply([
    configMap('d/c'),
    { ...secret('d/s'), metadata: { name: 's', namespace: 'd', ...ownedBy(owner) } },
  ]);
  await applyPolicy(
    cluster,
    treePolicy('d', [{ inherit: { labels: ['team', 'mark'] } }], { from: [{ namespace: 'd' }] }),
  );
  await applyPolicy(
    cluster,
    policy('d/p', {
      ...everything,
      priority: 100,
      rules: [{ set: { labels: { team: 'tenant', mark: 'x' } }, onConflict: 'Overwrite' }],
    }),
  );
  expect(await cluster.labels('d/cm/c')).toEqual({ team: 'admins', mark: 'x' });
  expect(await cluster.labels('d/secret/s')).toEqual({ team: 'admins' });

  await deletePolicy(cluster, 'd');
  await expect.poll(labelsOf('d/cm/c')).toEqual({ team: 'tenant', mark: 'x' });
  expect(await cluster.labels('d/service/o')).toEqual({});
  // Its refused write to the Service would otherwise be retried while the next test counts writes.
  await deletePolicy(cluster, 'd/p');
});

test('what it writes into a cycle with a missing parent is written once, and does not come back round', async () => {
  const group = 'kustomize.toolkit.fluxcd.io';
  const apps = kustomization('loop', 'apps');
  const gone = { apiVersion: 'gone.example.com/v1', kind: 'Tenant', metadata: { name: 'gone', uid: randomUUID() } };
  await cluster.apply(fluxCrds);
  await cluster.apply([
    namespace('loop', { [`${group}/name`]: 'apps', [`${group}/namespace`]: 'loop' }),
    ...labeller('loop', [{ apiGroups: [group], resources: ['kustomizations'], verbs: ['get', 'list', 'patch'] }]),
  ]);
  await cluster.create({ ...apps, metadata: { ...apps.metadata, ...ownedBy(gone) } });
  const writes = await countWrites(cluster);
  const both = [
    { kind: 'Namespace', name: 'loop' },
    { kind: 'Kustomization', namespace: 'loop' },
  ];
  const rules = [{ inherit: { labels: ['release', 'probe'] }, to: both }];
  await applyPolicy(cluster, policy('loop', { from: both, through: ['flux', 'namespace'], rules }));
  await applyPolicy(
    cluster,
    policy('loop/p', {
      serviceAccountName: 'labeller',
      from: [{ kind: 'Namespace' }],
      through: ['namespace', 'owner'],
      rules: [{ set: { labels: { release: '1' } }, to: [{ kind: 'Kustomization' }] }],
    }),
  );

  // Each probe has the cycle decided again, now with the tenant's value in the ledger.
  for (const probe of ['first', 'second']) {
    await cluster.label('namespace/loop', { probe });
    await expect.poll(labelsOf('loop/kustomization/apps')).toEqual({ release: '1', probe });
  }
  expect(await cluster.labels('namespace/loop')).not.toHaveProperty('release');
  expect((await writes()).map(({ resource }) => resource)).toEqual(Array(3).fill('kustomizations'));
  for (const id of ['loop/p', 'loop']) {
    expect(await problemsOf(cluster, id)).toEqual([]);
    await deletePolicy(cluster, id);
  }
  expect(await cluster.labels('loop/kustomization/apps')).toEqual({});
});

test('a policy whose finalizer cannot be added or removed says why, and goes on once it can', async () => {
  const marking = (name) =>
    policy(name, { from: [{ kind: 'Namespace', name }], rules: [{ set: { labels: { [name]: 'x' } } }] });
  const ref = 'clustermetadatapolicy/leaving';
  await cluster.apply([namespace('leaving'), namespace('arriving')]);
  await applyPolicy(cluster, marking('leaving'));
  const rule = { resources: ['clustermetadatapolicies'], resourceNames: ['leaving', 'arriving'] };
  await cluster.apply(refusingPolicy('frozen', rule, { message: 'policies are frozen' }));
  await expect.poll(() => cluster.label(ref, { n: randomUUID() }).catch(String)).toContain('are frozen');

  await cluster.create(marking('arriving'));
  await cluster.remove(ref);
  const message = expect.stringContaining('policies are frozen');
  await expect.poll(() => readyOf(cluster, 'arriving')).toMatchObject({ reason: 'Applying', message });
  await expect.poll(() => readyOf(cluster, 'leaving')).toMatchObject({ reason: 'Withdrawing', message });

  await cluster.remove('validatingadmissionpolicybinding/frozen');
  await expect.poll(() => readyOf(cluster, 'arriving')).toMatchObject({ reason: 'Applied' });
  await expect.poll(() => cluster.exists(ref)).toBe(false);
  await deletePolicy(cluster, 'arriving');
});
