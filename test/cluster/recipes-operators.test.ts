// The recipes of the guides, applied as they are, against stand-ins for the operators.
import { readFileSync } from 'node:fs';
import { beforeAll, test } from 'vitest';
import { parse } from 'yaml';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { crd, deployment, job, namespace } from '../support/objects.ts';
import { installCrds, statusOf } from '../support/policies.ts';
import { enforce, startWithWebhooks } from '../support/webhooks.ts';
import { applyAs, fluxCrds, helmRelease, kustomization } from './operators/flux.ts';
import { karmadaCrd, karmadaObjects, reconcileKarmada } from './operators/karmada.ts';
import { klusterletCrd, klusterletObjects, reconcileKlusterlet } from './operators/klusterlet.ts';
import {
  byValue,
  claimTemplate,
  core,
  listAll,
  podUids,
  refOf,
  volumeFor,
  withLedger,
  workload,
} from './operators/objects.ts';

const cluster = useCluster();
const recipe = (name) => readFileSync(new URL(`../../examples/recipes/${name}.yaml`, import.meta.url), 'utf8');
const within = (name, kinds) => kinds.split(' ').map((kind) => `${name}/${kind}`);
const values = (objects, key, field) => Object.keys(byValue(objects, key, field));
const balancerKey = 'service.beta.kubernetes.io/aws-load-balancer-attributes';
const crossZone = 'load_balancing.cross_zone.enabled=true';
const slowly = { interval: 200 };
let controller: Awaited<ReturnType<typeof startController>>;

beforeAll(async () => {
  await cluster.apply([karmadaCrd, klusterletCrd, ...fluxCrds, crd('Database.acme.example.com/v1')]);
  await installCrds(cluster);
  controller = await startController(cluster);
});

test.concurrent('Karmada operator: every object, per component, one Service, and Argo CD', async ({ expect }) => {
  const tracking = 'platform:operator.karmada.io/Karmada:karmada/karmada';
  await cluster.apply([namespace('karmada'), volumeFor('karmada', 'data-karmada-etcd-0')]);
  await cluster.apply(`
    apiVersion: operator.karmada.io/v1alpha1
    kind: Karmada
    metadata:
      namespace: karmada
      name: karmada
      labels: {team: platform, argocd.argoproj.io/instance: platform}
      annotations: {example.com/on-call: sre, argocd.argoproj.io/tracking-id: "${tracking}"}
    spec:
      components:
        karmadaAPIServer: {serviceType: LoadBalancer, labels: {tier: front}}
        etcd: {local: {labels: {tier: store}}}
    ---
    apiVersion: operator.karmada.io/v1alpha1
    kind: Karmada
    metadata: {namespace: karmada, name: karmada-a, labels: {team: staging}}
  `);
  for (const name of ['karmada', 'karmada-a']) await reconcileKarmada(cluster, `karmada/Karmada/${name}`);
  const kinds = 'secrets services endpoints endpointslices deployments replicasets statefulsets pods pvc';
  const both = async () => [
    ...(await listAll(cluster, within('karmada', kinds))),
    await cluster.get('pv/data-karmada-etcd-0'),
  ];
  const isOther = ({ metadata }) => metadata.name.includes('karmada-a-');
  const made = async () => (await both()).filter((object) => !isOther(object));
  await expect.poll(async () => (await both()).length, slowly).toBe(22 + 21);
  const pods = await podUids(cluster, 'karmada');

  await cluster.apply(recipe('karmada-operator'));
  const labelled = async () => {
    const objects = await made();
    expect(values(objects, 'team')).toEqual(['platform']);
    expect(values(objects, 'example.com/on-call', 'annotations')).toEqual(['sre']);
    expect(values((await both()).filter(isOther), 'team')).toEqual(['staging']);

    const kindsWith = (tier) => byValue(objects, 'tier')[tier].map((ref) => ref.split('/').at(-2));
    expect(kindsWith('front').join(' ')).toBe('Deployment EndpointSlice Endpoints Pod ReplicaSet Service');
    expect(kindsWith('store').join(' ')).toBe(
      'PersistentVolume EndpointSlice Endpoints PersistentVolumeClaim Pod Secret Service StatefulSet',
    );
    const balanced = byValue(await both(), balancerKey, 'annotations');
    expect(balanced[crossZone]).toEqual(['karmada/Service/karmada-apiserver']);

    for (const { metadata } of objects.filter(({ kind }) => /^(Deployment|StatefulSet|Service|Secret)$/.test(kind))) {
      expect(metadata.labels['argocd.argoproj.io/instance']).toBe('platform');
      expect(metadata.annotations).toMatchObject({
        'argocd.argoproj.io/tracking-id': tracking,
        'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
        'argocd.argoproj.io/compare-options': 'IgnoreExtraneous',
      });
    }
    return true;
  };
  await expect.poll(labelled, slowly).toBe(true);

  // The operator restarts, and replaces every object whole.
  await reconcileKarmada(cluster, 'karmada/Karmada/karmada');
  await expect.poll(labelled, slowly).toBe(true);

  await cluster.label('karmada/Karmada/karmada', { team: null });
  await expect.poll(async () => values(await made(), 'team'), slowly).toEqual(['none']);

  await cluster.remove('ClusterMetadataPolicy/karmada-operator');
  await expect.poll(() => cluster.exists('ClusterMetadataPolicy/karmada-operator')).toBe(false);
  const leavings = async () =>
    (await both())
      .filter(({ metadata: m }) =>
        /"team"|on-call|argocd|aws-load|heirloom/.test(JSON.stringify([m.labels, m.annotations])),
      )
      .map(refOf);
  await expect.poll(leavings, slowly).toEqual([]);
  expect(await podUids(cluster, 'karmada')).toEqual(pods);
});

test.concurrent('klusterlet: every agent object and running pod, in step, and removed', async ({ expect }) => {
  const klusterlet = (name, team) => ({
    apiVersion: 'operator.open-cluster-management.io/v1',
    kind: 'Klusterlet',
    metadata: { name, labels: { team } },
    spec: { namespace: `agent-${name}` },
  });
  const [first, second] = [klusterlet('a', 'edge'), klusterlet('a-b', 'other')];
  const claims = crd('ClusterClaim.cluster.open-cluster-management.io/v1alpha1', { scope: 'Cluster' });
  await cluster.apply([first, second]);
  await reconcileKlusterlet(cluster, 'Klusterlet/a', [claims]);
  await reconcileKlusterlet(cluster, 'Klusterlet/a-b');
  const madeFor = async (resource, more = []) => [
    ...(await Promise.all([...more, ...klusterletObjects(resource)].map((object) => cluster.get(refOf(object))))),
    ...(await listAll(cluster, within(resource.spec.namespace, 'replicasets pods'))),
  ];
  const made = () => madeFor(first, [claims]);
  await expect.poll(async () => (await made()).length, slowly).toBe(10);
  const pods = await podUids(cluster, 'agent-a');

  await cluster.apply(recipe('klusterlet'));
  await expect.poll(async () => values(await made(), 'team'), slowly).toEqual(['edge']);
  await cluster.label('Klusterlet/a', { team: 'fleet' });
  await reconcileKlusterlet(cluster, 'Klusterlet/a', [claims]);
  await expect.poll(async () => values(await made(), 'team'), slowly).toEqual(['fleet']);
  await cluster.label('Klusterlet/a', { team: null });
  await expect.poll(async () => values(await made(), 'team'), slowly).toEqual(['none']);

  expect(withLedger(await made())).toEqual([]);
  expect(values(await madeFor(second), 'team')).toEqual(['other']);
  expect(await podUids(cluster, 'agent-a')).toEqual(pods);
});

test.concurrent('Flux tenants: commonMetadata reaches running pods, from a root that manages itself', async ({
  expect,
}) => {
  const release = helmRelease('tenant', 'db');
  const push = async (platformLabels, tenantLabels) => {
    const root = kustomization('flux-system', 'flux-system', { labels: platformLabels });
    const tenant = kustomization('tenant', 'apps', { labels: tenantLabels });
    const bootstrapped = [namespace('flux-system'), root, deployment('flux-system/source-controller')];
    await applyAs(cluster, root, [...bootstrapped, namespace('tenant'), tenant]);
    await applyAs(cluster, tenant, [deployment('tenant/web'), release]);
    await applyAs(cluster, release, [deployment('tenant/db')]);
  };
  const pods = () => listAll(cluster, ['flux-system/pods', 'tenant/pods']);
  const podLabels = async () =>
    Object.fromEntries((await pods()).map(({ metadata: { labels } }) => [labels.app, `${labels.unit} ${labels.env}`]));
  await push({ unit: 'platform', env: 'prod' }, { unit: 'shop' });
  await expect.poll(async () => (await pods()).length).toBe(3);
  const uids = (await pods()).map(({ metadata }) => metadata.uid);

  await cluster.apply(recipe('flux-tenants'));
  await expect.poll(podLabels).toEqual({ 'source-controller': 'platform prod', web: 'shop prod', db: 'shop prod' });

  await push({ unit: 'platform' }, { unit: 'retail' });
  await expect
    .poll(podLabels)
    .toEqual({ 'source-controller': 'platform undefined', web: 'retail undefined', db: 'retail undefined' });

  await push({}, {});
  const all = () =>
    listAll(
      cluster,
      ['flux-system', 'tenant'].flatMap((name) => within(name, 'kustomizations helmreleases deploy rs pods')),
    );
  await expect.poll(async () => [values(await all(), 'unit'), withLedger(await all())], slowly).toEqual([['none'], []]);
  expect((await pods()).map(({ metadata }) => metadata.uid)).toEqual(uids);
});

test.concurrent('your own operator: by a label, by name and by a list in status', async ({ expect }) => {
  const database = (name, team, resources = []) => ({
    apiVersion: 'acme.example.com/v1',
    kind: 'Database',
    metadata: { namespace: 'acme', name, labels: { team } },
    status: { resources },
  });
  const backup = { kind: 'ConfigMap', namespace: 'acme-backups', name: 'nightly' };
  const objects = [
    namespace('acme'),
    namespace('acme-backups'),
    workload(
      'Deployment',
      { namespace: 'acme', name: 'pg', labels: { 'acme.example.com/database': 'orders' } },
      { app: 'pg' },
    ),
    ...['orders-password', 'orders-eu-password', 'ordersbook'].map((name) =>
      core('Secret', { namespace: 'acme', name }),
    ),
    core('ConfigMap', { namespace: 'acme-backups', name: 'nightly' }),
  ];
  await cluster.apply(objects);
  await cluster.apply([
    database('orders', 'shop', [backup, { kind: 'Namespace', name: 'acme-backups' }]),
    database('orders-eu', 'europe'),
  ]);
  const teams = async () => byValue(await Promise.all(objects.map((object) => cluster.get(refOf(object)))), 'team');

  await cluster.apply(recipe('own-operator'));
  await expect.poll(teams, slowly).toEqual({
    shop: [
      'Namespace/acme-backups',
      'acme-backups/ConfigMap/nightly',
      'acme/Deployment/pg',
      'acme/Secret/orders-password',
    ],
    europe: ['acme/Secret/orders-eu-password'],
    none: ['Namespace/acme', 'acme/Secret/ordersbook'],
  });
  await expect.poll(async () => values(await cluster.list('acme/pods'), 'team')).toEqual(['shop']);

  await cluster.patch('acme/Database/orders', { status: { resources: [backup] } });
  await expect.poll(() => cluster.labels('Namespace/acme-backups')).not.toHaveProperty('team');
  await cluster.remove('ClusterMetadataPolicy/acme-db');
  await expect.poll(async () => Object.keys(await teams()), slowly).toEqual(['none']);
});

// Alone: this policy reaches every namespace.
test('cost: existing claims and volumes follow a StatefulSet, and no pod restarts', async ({ expect }) => {
  const database = (namespace, replicas) =>
    workload(
      'StatefulSet',
      { namespace, name: namespace },
      { app: 'db' },
      {
        replicas,
        podManagementPolicy: 'Parallel',
        volumeClaimTemplates: [claimTemplate('data')],
      },
    );
  const claims = [
    ['shop', 'data-shop-0'],
    ['shop', 'data-shop-1'],
    ['lab', 'data-lab-0'],
  ];
  await cluster.apply([
    namespace('division', { team: 'retail' }),
    namespace('shop', {}, 'division'),
    namespace('lab'),
    database('shop', 2),
    database('lab', 1),
  ]);
  await cluster.apply(claims.map(([name, claim]) => volumeFor(name, claim)));
  await expect.poll(async () => (await podUids(cluster, 'shop')).length).toBe(2);
  // The second claim outlives its pod.
  await cluster.apply(database('shop', 1));
  await expect.poll(async () => (await podUids(cluster, 'shop')).length).toBe(1);
  const pods = await podUids(cluster, 'shop');
  const teams = (...refs) => Promise.all(refs.map(async (ref) => (await cluster.labels(ref)).team));
  const first = () => teams('shop/pod/shop-0', 'shop/pvc/data-shop-0', 'pv/data-shop-0');
  const second = () => teams('shop/pvc/data-shop-1', 'pv/data-shop-1');
  const unclaimed = () => teams('lab/pod/lab-0', 'lab/pvc/data-lab-0', 'pv/data-lab-0');

  await cluster.apply(recipe('cost'));
  await expect.poll(first).toEqual(['retail', 'retail', 'retail']);
  await expect.poll(unclaimed).toEqual(['unallocated', 'unallocated', 'unallocated']);

  await cluster.apply([
    { ...job('lab/report'), metadata: { namespace: 'lab', name: 'report', labels: { team: 'finance' } } },
    { ...volumeFor('lab', 'spare'), spec: { ...volumeFor('lab', 'spare').spec, claimRef: undefined } },
  ]);
  await expect.poll(async () => values(await cluster.list('lab/pods', 'job-name'), 'team')).toEqual(['finance']);
  await expect.poll(() => teams('pv/spare')).toEqual(['unallocated']);

  await cluster.label('shop/statefulset/shop', { team: 'orders' });
  await expect.poll(first).toEqual(['orders', 'orders', 'orders']);
  await expect.poll(second).toEqual(['orders', 'orders']);
  await cluster.label('shop/pvc/data-shop-1', { team: 'archive' });
  await expect.poll(second).toEqual(['archive', 'archive']);

  // The page's advice for system pods.
  await cluster.apply(deployment('kube-system/dns', { team: 'platform' }));
  const systemPods = async () => values(await cluster.list('kube-system/pods'), 'team');
  await expect.poll(systemPods).toEqual(['none']);
  const wider = parse(recipe('cost'));
  wider.spec.from.push({ kind: 'Namespace', name: 'kube-system' });
  await cluster.apply(wider);
  await expect.poll(systemPods).toEqual(['platform']);

  await cluster.remove('ClusterMetadataPolicy/workload-cost');
  await expect.poll(() => cluster.exists('ClusterMetadataPolicy/workload-cost')).toBe(false);
  expect([...(await first()), ...(await unclaimed())]).toEqual(Array(6).fill(undefined));
  expect(await second()).toEqual(['archive', undefined]);
  expect(await podUids(cluster, 'shop')).toEqual(pods);
});

test("Karmada operator, with the webhook: no key is missing at an object's birth or after a restart", async ({
  expect,
}) => {
  await controller.stop();
  await startWithWebhooks(cluster);
  await enforce(cluster, parse(recipe('karmada-operator')));
  await cluster.apply(`
    apiVersion: operator.karmada.io/v1alpha1
    kind: Karmada
    metadata:
      namespace: karmada
      name: born
      labels: {team: platform, argocd.argoproj.io/instance: platform}
      annotations: {example.com/on-call: sre}
    spec: {components: {karmadaAPIServer: {serviceType: LoadBalancer}}}`);
  // A source that a label or a name points to is not fetched: the controller must have seen it.
  await expect.poll(async () => (await statusOf(cluster, 'karmada-operator')).counts.sources).toBe(3);

  const objects = karmadaObjects(await cluster.get('karmada/Karmada/born'));
  for (const pass of ['create', 'replace']) {
    const stored = [];
    for (const object of objects) stored.push(...[await cluster[pass](object, { manager: 'karmada-operator' })].flat());
    expect(values(stored, 'team'), pass).toEqual(['platform']);
    expect(values(stored, 'example.com/on-call', 'annotations'), pass).toEqual(['sre']);
    expect(values(stored, 'argocd.argoproj.io/sync-options', 'annotations'), pass).toEqual([
      'Prune=false,Delete=false',
    ]);
    const balanced = byValue(stored, balancerKey, 'annotations');
    expect(balanced[crossZone], pass).toEqual(['karmada/Service/born-karmada-apiserver']);
  }
});

test('app-version, with the webhook: in a rollout each pod has the version that it runs', async ({ expect }) => {
  const release = (version) => {
    const made = deployment('mesh/press', { 'app.kubernetes.io/name': 'press', 'app.kubernetes.io/version': version });
    made.spec.template.spec = { containers: [{ name: 'main', image: `example.com/press:${version}` }] };
    return made;
  };
  const running = async () =>
    (await cluster.list('mesh/pods'))
      .map(({ spec, metadata }) => `${spec.containers[0].image} ${metadata.labels.version}`)
      .sort();
  await cluster.apply(namespace('mesh'));
  await enforce(cluster, parse(recipe('app-version')));
  await cluster.apply(release('2.7.1'));
  await expect.poll(running, slowly).toEqual(['example.com/press:2.7.1 2.7.1']);

  // No pod becomes ready here, so the rollout stays halfway.
  await cluster.apply(release('3.0.0'));
  await expect.poll(running, slowly).toEqual(['example.com/press:2.7.1 2.7.1', 'example.com/press:3.0.0 3.0.0']);
  expect(await cluster.list('mesh/replicasets')).toHaveLength(2);
  expect(await heirloom(['plan', '-n', 'mesh'], { cluster })).toMatchObject({ status: 0, stderr: '' });
});
