import { request } from 'node:https';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { maxRequestBytes } from '../../src/admission/server.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import {
  configMap,
  crd,
  deployment,
  job,
  namespace,
  ownedBy,
  pod,
  policy,
  refusingPolicy,
  service,
  treePolicy,
} from '../support/objects.ts';
import { countWrites, deletePolicy, installCrds, readyOf, statusOf } from '../support/policies.ts';
import { enforce, startWithWebhooks, webhooksOf } from '../support/webhooks.ts';
import { startFaultProxy } from './fault-proxy.ts';

const cluster = useCluster({ controllerManager: false });
let controller: Awaited<ReturnType<typeof startWithWebhooks>>;

const ledger = 'ledger.heirloom.dev/configmap';
const born = async (object) => (await cluster.create(object))[0];
const claims = ({ metadata }, manager: string) =>
  Object.keys(
    metadata.managedFields.find((entry) => entry.manager === manager)?.fieldsV1['f:metadata']?.['f:labels'] ?? {},
  );

/** Returns once the controller has planned all that came before, and written what it had to. */
async function caughtUp() {
  const mark = String(Math.random());
  await cluster.label('namespace/shop-mark', { team: mark });
  await expect.poll(async () => (await cluster.labels('shop-mark/configmap/mark')).team).toBe(mark);
}

async function countOtherWrites() {
  await caughtUp();
  const writes = await countWrites(cluster);
  return async () => {
    await caughtUp();
    return (await writes()).map(({ object }) => object).filter((object) => !object.startsWith('shop-mark/'));
  };
}

beforeAll(async () => {
  await Promise.all([installCrds(cluster), cluster.apply(crd('Widget'))]);
  controller = await startWithWebhooks(cluster);
  await cluster.create([
    namespace('shop', { team: 'retail', tier: 'gold' }),
    namespace('shop-mark'),
    configMap('shop-mark/mark'),
  ]);
  const to = ['Namespace', 'ConfigMap', 'Deployment', 'Job', 'Widget'].map((kind) => ({ kind }));
  const rules = [
    { inherit: { labels: ['team'] }, to },
    { inherit: { labels: ['tier'] }, to, onConflict: 'Overwrite' },
    { set: { labels: { generated: 'yes' } }, to: [{ kind: 'ConfigMap', name: 'auto-*' }] },
  ];
  await enforce(cluster, treePolicy('shop', rules));
});

describe('the mutating webhook', () => {
  test('gives an object its keys, its ledger and a field manager at birth, and the controller writes nothing', async () => {
    const writes = await countOtherWrites();
    const plain = await born(configMap('shop/plain'));
    expect(plain.metadata.labels).toEqual({ team: 'retail', tier: 'gold' });
    expect(JSON.parse(plain.metadata.annotations[ledger]).labels.team).toMatchObject({ policy: 'shop' });
    expect(claims(plain, 'heirloom')).toEqual(['f:team', 'f:tier']);

    const own = await born(configMap('shop/own', { team: 'mine', tier: 'tin' }));
    expect(own.metadata.labels).toMatchObject({ team: 'mine', tier: 'gold' });
    expect(claims(own, 'test')).toEqual(['.', 'f:team']);

    const generated = await born(configMap('shop/x', {}, { name: undefined, generateName: 'auto-' }));
    expect(generated.metadata.labels).toEqual({ team: 'retail', tier: 'gold', generated: 'yes' });
    const [child, inside] = await cluster.create([namespace('kiosk', {}, 'shop'), configMap('kiosk/first')]);
    expect([child.metadata.labels.team, inside.metadata.labels.team]).toEqual(['retail', 'retail']);
    expect(await writes()).toEqual([]);
  });

  test.each([
    ['no labels', () => configMap('shop/put-bare')],
    ['a label of its own', () => configMap('shop/put-own', { app: 'web' }, { annotations: { note: 'n' } })],
    ['a displaced label', () => configMap('shop/put-displaced', { tier: 'tin' })],
    ['a pod template', () => deployment('shop/put-web', { app: 'web' })],
  ])("makes an operator's PUT of an object with %s a no-op", async (_, make) => {
    const [{ metadata }] = await cluster.create(make(), { manager: 'operator' });
    expect(metadata.labels).toMatchObject({ team: 'retail', tier: 'gold' });
    expect((await cluster.replace(make(), { manager: 'operator' })).metadata).toEqual(metadata);
  });

  test('makes a PUT a no-op on an object that the controller labelled', async () => {
    await cluster.create([namespace('shop-late'), configMap('shop-late/settings')], { manager: 'operator' });
    await cluster.label('namespace/shop-late', { team: 'late' });
    await expect.poll(() => cluster.labels('shop-late/configmap/settings')).toEqual({ team: 'late' });
    const { metadata } = await cluster.get('shop-late/configmap/settings');
    expect((await cluster.replace(configMap('shop-late/settings'), { manager: 'operator' })).metadata).toEqual(
      metadata,
    );
  });

  test('admits an object that an admission policy would refuse without the label', async () => {
    const rule = { operations: ['CREATE'], resources: ['configmaps'], resourceNames: ['required'] };
    const expression = "has(object.metadata.labels) && 'team' in object.metadata.labels";
    await cluster.apply(refusingPolicy('needs-team', rule, { expression }));
    const body = configMap('default/required');
    const elsewhere = () => cluster.request('POST', '/api/v1/namespaces/default/configmaps?dryRun=All', { body });
    await expect.poll(async () => (await elsewhere()).status).toBe(422);
    expect((await born(configMap('shop/required'))).metadata.labels.team).toBe('retail');
  });

  test("leaves a Job with no labels to the controller, so that it gets Kubernetes' own first", async () => {
    expect((await born(job('shop/nightly'))).metadata.labels.team).toBeUndefined();
    await expect
      .poll(() => cluster.labels('shop/job/nightly'))
      .toMatchObject({ 'job-name': 'nightly', team: 'retail' });
  });

  test('answers a dry run, and nothing is written', async () => {
    const writes = await countOtherWrites();
    const body = configMap('shop/dry');
    const answer = await cluster.request('POST', '/api/v1/namespaces/shop/configmaps?dryRun=All', { body });
    expect(answer.body.metadata.labels.team).toBe('retail');
    expect(await cluster.exists('shop/configmap/dry')).toBe(false);
    expect(await writes()).toEqual([]);
  });

  test('is registered to fail open, for the kinds that can be written, each recorded first', async () => {
    const [webhook] = await webhooksOf(cluster, 'mutating');
    expect(webhook).toMatchObject({ failurePolicy: 'Ignore', timeoutSeconds: 2, sideEffects: 'None' });
    const resources = webhook.rules.flatMap((rule) => rule.resources).sort();
    expect(resources).toEqual(['configmaps', 'deployments', 'jobs', 'namespaces', 'replicasets', 'widgets']);
    expect((await statusOf(cluster, 'shop')).kinds.map(({ kind }) => kind)).toContain('Widget');
  });

  test('is registered, like a lock, for a kind with no namespace only if the policy has a way to it', async () => {
    const registered = async (side) =>
      (await webhooksOf(cluster, side)).flatMap(({ rules }) => rules.flatMap((rule) => rule.resources));
    const rule = { inherit: { labels: ['wide'] }, to: [{ builtIn: true }] };
    await enforce(cluster, treePolicy('wide', [rule]));
    expect(await registered('mutating')).toEqual(expect.arrayContaining(['namespaces', 'pods', 'secrets']));
    expect(await registered('mutating')).not.toContain('nodes');
    expect(await registered('mutating')).not.toContain('certificatesigningrequests');

    await enforce(cluster, treePolicy('wide', [{ ...rule, to: [{ kind: 'ClusterRole' }] }]));
    expect(await registered('mutating')).toContain('clusterroles');
    await enforce(cluster, treePolicy('wide', [rule], { from: [{ kind: 'Node' }], through: ['owner'] }));
    expect(await registered('mutating')).toEqual(expect.arrayContaining(['nodes', 'csinodes']));

    const locked = { ...rule, onConflict: 'Overwrite', locked: true };
    await enforce(cluster, treePolicy('wide', [locked], { through: ['namespace'] }));
    expect(await registered('validating')).toContain('pods');
    expect(await registered('validating')).not.toContain('nodes');
    await deletePolicy(cluster, 'wide');
    await expect.poll(() => registered('mutating')).not.toContain('pods');
  });

  test("is not called for system namespaces, for other changes or for Heirloom's own writes", async () => {
    const calls = async () =>
      [
        ...(await controller.metrics()).matchAll(/^heirloom_admission_duration_seconds_count.*mutate.* (\d+)$/gm),
      ].reduce((sum, [, count]) => sum + Number(count), 0);
    const before = await calls();
    await cluster.create([configMap('kube-system/quiet'), configMap('heirloom-system/quiet')]);
    await cluster.patch('shop/configmap/plain', { data: { size: 'large' } });
    expect(await calls()).toBe(before);
    // One call for the namespace, which the same user labels, and none for the write that follows.
    await caughtUp();
    expect(await calls()).toBe(before + 1);
    await cluster.as('eve', ['system:masters']).label('shop/configmap/plain', { team: null }, { manager: 'heirloom' });
    expect(await calls()).toBe(before + 2);
  });

  test('puts back a registration that someone has changed or deleted', async () => {
    const webhooks = await webhooksOf(cluster, 'mutating');
    await cluster.remove('mutatingwebhookconfiguration/heirloom');
    await expect.poll(() => webhooksOf(cluster, 'mutating')).toEqual(webhooks);
    await cluster.patch('mutatingwebhookconfiguration/heirloom', { webhooks: [] });
    await expect.poll(() => webhooksOf(cluster, 'mutating')).toEqual(webhooks);
  });

  test('withholds from a new pod the label that would put it behind a Service', async () => {
    await cluster.create([
      namespace('guard', { site: 'north', role: 'web' }),
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'guard', name: 'default' } },
      service('guard/front', { role: 'web' }),
    ]);
    await enforce(cluster, treePolicy('guard', [{ inherit: { labels: ['site', 'role'] }, to: [{ kind: 'Pod' }] }]));
    expect((await born(pod('guard/batch'))).metadata.labels).toEqual({ site: 'north' });
    await deletePolicy(cluster, 'guard');
  });

  test('leaves a policy with admission: false to the controller', async () => {
    await cluster.create(namespace('later', { site: 'north' }));
    await enforce(
      cluster,
      treePolicy('later', [{ inherit: { labels: ['site'] } }], { admission: false, through: ['namespace'] }),
    );
    expect((await born(configMap('later/a'))).metadata.labels).toBeUndefined();
    await expect.poll(() => cluster.labels('later/configmap/a')).toEqual({ site: 'north' });
  });
});

describe('a source of an identify rule', () => {
  const id = 'owner.example.com/id';
  const source = (name: string, labels = {}) => deployment(`ids/${name}`, labels);

  beforeAll(async () => {
    await cluster.create(namespace('ids'));
    const rules = [{ identify: { prefix: 'owner.example.com' }, to: [{ kind: 'ConfigMap' }] }];
    await enforce(
      cluster,
      policy('ids', { from: [{ kind: 'Deployment', namespace: 'ids' }], through: ['owner'], rules }),
    );
  });

  test('is born with its ID, which no update changes or drops', async () => {
    const writes = await countOtherWrites();
    const web = await born(source('web'));
    const given = web.metadata.labels[id];
    expect(given).toMatch(/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12}$/);
    expect((await born(configMap('ids/config', {}, ownedBy(web)))).metadata.labels[id]).toBe(given);

    for (const value of [null, '', 'another']) {
      await cluster.label('ids/deploy/web', { [id]: value });
      await cluster.label('ids/deploy/web', { [id]: value }, { subresource: 'status' });
      expect(await cluster.labels('ids/deploy/web')).toEqual({ [id]: given });
    }
    const replaced = await cluster.replace(source('web'));
    expect(replaced.metadata).toMatchObject({ labels: web.metadata.labels, annotations: web.metadata.annotations });
    expect(await writes()).toEqual([]);
  });

  test('keeps an ID that it brings, unless it is a copy', async () => {
    expect((await born(source('old', { [id]: 'id-1' }))).metadata.labels[id]).toBe('id-1');
    await caughtUp();
    expect((await born(source('copy', { [id]: 'id-1' }))).metadata.labels[id]).toMatch(/^[0-9a-f-]{36}$/);
  });

  test('keeps the ID that it was born with under generateName', async () => {
    const draft = source('x');
    const { metadata } = await born({ ...draft, metadata: { namespace: 'ids', generateName: 'run-' } });
    const record = async () =>
      (await cluster.annotations(`ids/deploy/${metadata.name}`))['ledger.heirloom.dev/deployment'];
    await expect.poll(record).toContain(`ids/${metadata.name}`);
    expect(await cluster.labels(`ids/deploy/${metadata.name}`)).toEqual({ [id]: metadata.labels[id] });
  });
});

describe('bad input', () => {
  async function send(body: string | Buffer, { path = '/mutate', method = 'POST', headers = {} } = {}) {
    const ca = Buffer.from((await webhooksOf(cluster, 'mutating'))[0].clientConfig.caBundle, 'base64');
    return new Promise((resolve, reject) => {
      const options = { host: '127.0.0.1', port: controller.port, path, method, headers, ca, agent: false };
      const sent = request({ ...options, headers: { connection: 'keep-alive', ...headers } }, async (response) => {
        resolve([response.statusCode, (await response.toArray()).join('')]);
      });
      sent.on('error', reject).end(body);
    });
  }
  const review = (more: object) =>
    JSON.stringify({
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
      request: { uid: '1', kind: { group: '', version: 'v1', kind: 'ConfigMap' }, operation: 'CREATE', ...more },
    });

  test('a malformed or oversized request gets an error, and the next is served', async () => {
    expect(await send('{"password": hunter2')).toEqual([400, 'the body is not JSON\n']);
    expect(await send('null')).toEqual([400, expect.stringContaining('its top level')]);
    expect(await send(review({}))).toEqual([400, expect.stringContaining('request.object')]);
    expect(await send(review({ object: configMap('shop/a', { n: 1 }) }))).toEqual([
      400,
      expect.stringContaining('labels'),
    ]);
    expect(await send(review({ operation: 'UPDATE', object: configMap('shop/a') }))).toEqual([
      400,
      expect.stringContaining('oldObject'),
    ]);
    expect(await send('', { method: 'GET' })).toEqual([405, expect.any(String)]);
    expect(await send('{}', { path: '/constructor' })).toEqual([404, expect.any(String)]);
    const large = Buffer.alloc(maxRequestBytes + 1, ' ');
    expect(await send(large)).toEqual([413, expect.stringContaining('at most')]);
    expect(await send(large, { headers: { 'transfer-encoding': 'chunked' } })).toEqual([413, expect.any(String)]);
    expect((await born(configMap('shop/after'))).metadata.labels.team).toBe('retail');
  });

  test('owners that do not exist, or cannot, are passed over', async () => {
    const ownerReferences = ['..', 'a/b', ...Array.from({ length: 60 }, (_, n) => `gone-${n}`)].map((name, n) => ({
      apiVersion: n === 2 ? 'nowhere.example.com/v1' : 'v1',
      kind: 'ConfigMap',
      name,
      uid: `uid-${n}`,
    }));
    expect((await born(configMap('shop/stray', {}, { ownerReferences }))).metadata.labels.team).toBe('retail');
    await cluster.remove('shop/configmap/stray');
  });

  test.each([
    [['--webhook-url', 'https://127.0.0.1:1'], '--webhook-url needs --webhook-address'],
    [['--webhook-address', '127.0.0.1:0', '--webhook-url', 'http://127.0.0.1:1'], 'Give https://HOST:PORT'],
    [['--webhook-address', '127.0.0.1:0', '--webhook-cert-dir', 'nowhere'], 'nowhere: there is no tls.crt'],
  ])('run %j is refused', async (flags, message) => {
    const args = ['run', '--health-address', '0', '--metrics-address', '0', ...flags];
    expect(await heirloom(args, { cluster })).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
});

describe('across restarts', () => {
  test('with the webhook down an object is admitted, and the controller catches up', async () => {
    await controller.stop();
    expect((await born(configMap('shop/meanwhile'))).metadata.labels).toBeUndefined();
    const writes = await countWrites(cluster);
    controller = await startWithWebhooks(cluster, { port: controller.port });
    await expect.poll(() => cluster.labels('shop/configmap/meanwhile')).toEqual({ team: 'retail', tier: 'gold' });
    expect((await writes()).map(({ object }) => object)).toEqual(['shop/configmaps/meanwhile']);
  });

  test('parents that no watch has brought yet are fetched', async () => {
    await controller.stop();
    const proxy = await startFaultProxy(cluster);
    controller = await startWithWebhooks({ kubeconfig: proxy.kubeconfig() }, { port: controller.port });
    onTestFinished(() => controller.kill());
    await caughtUp();
    proxy.silenceWatches();

    await cluster.create([namespace('shop-new', { team: 'new' }), namespace('new-child', {}, 'shop-new')]);
    const owner = await born(deployment('ids/fresh'));
    const [inside, owned] = await cluster.create([
      configMap('new-child/a'),
      configMap('ids/owned', {}, ownedBy(owner)),
    ]);
    expect(inside.metadata.labels).toEqual({ team: 'new' });
    expect(owned.metadata.labels).toEqual(owner.metadata.labels);
    await cluster.label('namespace/shop', { tier: 'platinum' });
    expect((await born(namespace('just-after', {}, 'shop'))).metadata.labels.tier).toBe('platinum');
  });

  test('a run without webhooks removes those of the last, and takes back what they gave', async () => {
    const plain = await startController(cluster);
    await expect.poll(() => webhooksOf(cluster, 'mutating')).toEqual([]);
    await expect.poll(() => webhooksOf(cluster, 'validating')).toEqual([]);
    await deletePolicy(cluster, 'shop');
    expect((await cluster.get('shop/configmap/plain')).metadata.annotations).toBeUndefined();
    expect(await cluster.labels('shop/configmap/own')).toEqual({ team: 'mine', tier: 'tin' });
    await plain.stop();
  });

  test('a policy is not Ready while the API server cannot reach the webhooks', async () => {
    await startWithWebhooks(cluster, { url: `https://127.0.0.1:${controller.port}` });
    await expect
      .poll(() => readyOf(cluster, 'ids'))
      .toMatchObject({
        status: 'False',
        reason: 'WebhookUnreachable',
        message: expect.stringContaining('connection refused'),
      });
    expect(await readyOf(cluster, 'later')).toMatchObject({ status: 'True' });
  });
});
