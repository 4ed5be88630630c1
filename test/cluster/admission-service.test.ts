// The webhooks as they are installed: behind their Service, and under the service account's rights.
import { X509Certificate } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { selfSigned, signedBy } from '../../src/kube/testing/certificates.ts';
import { blocksOf } from '../manual/pages.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { configMap, namespace, treePolicy } from '../support/objects.ts';
import { usePodNetwork } from '../support/pod-network.ts';
import { deletePolicy, readyOf } from '../support/policies.ts';
import { enforce, grant, servedBy, webhooksOf } from '../support/webhooks.ts';

const network = await usePodNetwork(() => cluster);
const cluster = useCluster({ controllerManager: false, apiServerFlags: network.apiServerFlags });
const home = 'heirloom-system';
const eve = () => cluster.as('eve');
let pods = [];

const create = (object, client = cluster) =>
  client.request('POST', '/api/v1/namespaces/shop/configmaps?dryRun=All', { body: object });
const teamAtBirth = async () => (await create(configMap('shop/new'))).body.metadata.labels?.team;
const registered = async () =>
  [...(await webhooksOf(cluster, 'mutating')), ...(await webhooksOf(cluster, 'validating'))].map(({ name }) =>
    name.replace('.heirloom.dev', ''),
  );
const gauge = async (pod) => /^heirloom_webhook_reachable (.*)/m.exec(await pod.metrics())?.[1];
const all = ['hand-down', 'probe', 'namespace-tree', 'policy-edits', 'required', 'shop.locked', 'shop.locked-at-birth'];

beforeAll(async () => {
  expect(await heirloom(['install', '--image=images.example.com/heirloom:1'], { cluster })).toMatchObject({
    status: 0,
  });
  pods = [await network.startPod(home), await network.startPod(home)];
  await cluster.create([namespace('shop', { team: 'retail' }), configMap('shop/settings')]);
  await grant(cluster, 'eve', 'editor', [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create', 'patch'] }]);
});

test("the README's policy is called for no kind without a namespace, other than Namespace", async () => {
  const policy = parse(blocksOf('README.md')[0].code);
  await enforce(cluster, policy);
  const [{ rules }] = await webhooksOf(cluster, 'mutating');
  const called = rules.flatMap(({ apiGroups, resources }) => resources.map((each) => `${each}.${apiGroups}`));
  const names = await cluster.kubectl('api-resources', '--namespaced=false', '-o', 'name');
  const clusterScoped = names.split('\n').map((name) => (name.includes('.') ? name : `${name}.`));
  expect(called.filter((each) => clusterScoped.includes(each))).toEqual(['namespaces.']);
  expect(called).toContain('pods.');
  expect(called.filter((each) => /^(\*|events|leases|endpoint|controllerrevisions)|reviews/.test(each))).toEqual([]);
  await deletePolicy(cluster, policy.metadata.name);
  await expect.poll(() => gauge(pods[0])).toBeUndefined();
});

test('each replica hands keys down at birth and checks the locks', async () => {
  const to = [{ kind: 'ConfigMap' }];
  const rules = [
    { inherit: { labels: ['team'] }, to, onConflict: 'Overwrite', locked: true },
    { require: { labels: { ticket: {} }, action: 'Warn' }, to },
  ];
  await enforce(cluster, treePolicy('shop', rules, { through: ['namespace'] }));
  expect(await registered()).toEqual([...all, 'probe']);
  expect((await webhooksOf(cluster, 'mutating'))[0].clientConfig.service).toMatchObject({ name: 'heirloom-webhook' });
  for (const pod of pods) {
    await expect
      .poll(async () => {
        await network.hangUp();
        return [await teamAtBirth(), await pod.metrics()];
      })
      .toEqual(['retail', expect.stringMatching(/_count{webhook="mutate",result="patched"}/)]);
  }
  await expect(eve().label('shop/cm/settings', { team: 'mine' })).rejects.toThrow('locks the label team');
  expect(await Promise.all(pods.map(gauge))).toEqual(['1', undefined]);
});

describe('when a firewall drops the calls', () => {
  const generations = () =>
    Promise.all(
      ['mutating', 'validating'].map(
        async (side) => (await cluster.get(`${side}webhookconfiguration/heirloom`)).metadata.generation,
      ),
    );

  const failedOpen = async () =>
    (await cluster.request('GET', '/metrics')).body.match(/^apiserver_admission_webhook_fail_open_count.*/gm);

  test('the webhooks that fail open are taken off, and the policy and the gauge say why', async () => {
    await network.block(true);
    expect(await teamAtBirth()).toBeUndefined();
    expect(String(await failedOpen())).toContain('hand-down.heirloom.dev');
    await expect.poll(registered, { timeout: 60_000 }).toEqual(['probe', 'shop.locked', 'probe']);
    await expect
      .poll(() => readyOf(cluster, 'shop'))
      .toMatchObject({
        status: 'False',
        reason: 'WebhookUnreachable',
        message: expect.stringMatching(/webhook.port.*hostNetwork.*firewall: .*(deadline exceeded|timeout)/i),
      });
    expect(await gauge(pods[0])).toBe('0');
  });

  test('a create waits for no webhook and gets its keys from the controller, and a lock stays closed', async () => {
    await expect
      .poll(async () => {
        const before = String(await failedOpen());
        await create(configMap('shop/new'), eve());
        return String(await failedOpen()) === before;
      })
      .toBe(true);
    await eve().create(configMap('shop/meanwhile', { team: 'mine' }));
    await expect.poll(() => cluster.labels('shop/cm/meanwhile')).toMatchObject({ team: 'retail' });
    await expect(eve().label('shop/cm/settings', { team: 'mine' })).rejects.toThrow('shop.locked.heirloom.dev');
  });

  test('a new leader leaves them off', async () => {
    const before = await generations();
    await pods.shift().stop();
    await expect.poll(() => pods[0].logs()).toContain('the webhooks are unreachable');
    expect(await gauge(pods[0])).toBe('0');
    expect(await generations()).toEqual(before);
  });

  test('they are put back once the calls get through', async () => {
    await network.block(false);
    await expect.poll(() => readyOf(cluster, 'shop')).toMatchObject({ status: 'True' });
    expect(await registered()).toEqual([...all, 'probe']);
    expect(await teamAtBirth()).toBe('retail');
    expect(await gauge(pods[0])).toBe('1');
    expect(
      (await cluster.requestsBy('heirloom/')).filter(({ status, uri }) => status === 403 && !/dryRun/.test(uri)),
    ).toEqual([]);
  });
});

test('a certificate that is renewed in a Secret volume is served with no restart', async () => {
  const folder = join(cluster.plane.folder, 'volume');
  const authority = selfSigned('company');
  // As the kubelet does it: each file is a link through `..data`, which is moved to a new folder.
  const renew = (version: number) => {
    const { cert, key } = signedBy(authority, `heirloom-webhook.${home}.svc`);
    const files = { 'tls.crt': cert, 'tls.key': key, 'ca.crt': authority.cert };
    mkdirSync(join(folder, `..${version}`), { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, `..${version}`, name), text);
    symlinkSync(`..${version}`, join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
    if (version === 1) for (const name in files) symlinkSync(join('..data', name), join(folder, name));
    else rmSync(join(folder, `..${version - 1}`), { recursive: true });
    return new X509Certificate(cert).toString();
  };
  const first = renew(1);
  await pods.pop().stop();
  const pod = await network.startPod(home, [`--webhook-cert-dir=${folder}`]);
  await expect.poll(teamAtBirth).toBe('retail');
  expect(await servedBy(pod.port)).toBe(first);

  const second = renew(2);
  await expect.poll(() => servedBy(pod.port)).toBe(second);
  await network.hangUp();
  await expect.poll(teamAtBirth).toBe('retail');
});
