import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startControlPlane } from '../../src/sandbox/control-plane.ts';
import { freePort } from '../../src/sandbox/ports.ts';
import { createScratch, type Scratch } from '../../src/sandbox/scratch.ts';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { run } from '../support/run.ts';
import { kubernetesTools } from '../support/tools.ts';

describe('a control plane', () => {
  const squatter = createServer((socket) => socket.destroy());
  let cluster: Cluster;
  let certificates: Scratch;

  beforeAll(async () => {
    certificates = await createScratch();
    const selfSigned = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=carol -keyout carol.key -out carol.crt';
    expect(await run('openssl', selfSigned.split(' '), { cwd: certificates.path })).toMatchObject({ status: 0 });
    await once(squatter.listen(0, '127.0.0.1'), 'listening');

    // etcd asks for two ports at each try, and the API server for one. The first try of each meets a taken port.
    const taken = [true, false, false, false, true];
    cluster = await startCluster({
      users: [{ name: 'alice', groups: ['shop', 'oncall'] }],
      admissionPlugins: ['AlwaysPullImages'],
      clientCa: readFileSync(join(certificates.path, 'carol.crt'), 'utf8'),
      pickPort: async () => (taken.shift() ? squatter.address().port : freePort()),
    });
  });
  afterAll(async () => {
    squatter.close();
    await certificates.remove();
  });

  test('moves to other ports when its first are taken', () => {
    for (const url of [cluster.plane.etcdUrl, cluster.plane.url])
      expect(url).not.toContain(`:${squatter.address().port}`);
  });

  test('makes real pods, through the admission plugins asked for', async () => {
    await cluster.apply(`
      apiVersion: v1
      kind: Namespace
      metadata: {name: shop}
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: shop, labels: {team: shop}}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: web, image: "web:1"}]}
    `);
    await expect.poll(() => cluster.list('shop/pods', 'app=web')).toHaveLength(2);
    expect((await cluster.list('pods'))[0].spec.containers[0].imagePullPolicy).toBe('Always');
    expect(await cluster.labels('shop/deploy/web')).toEqual({ team: 'shop' });
  });

  test('serves a custom kind as soon as its CRD is applied, and logs each write', async () => {
    const before = (await cluster.writesBy('test')).length;
    await cluster.apply(`
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: widgets.example.com}
      spec:
        group: example.com
        scope: Cluster
        names: {kind: Widget, plural: widgets}
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
    `);
    await cluster.create({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'one' } });
    await cluster.replace(await cluster.label('widget/one', { size: 'small' }));
    await cluster.remove('widget/one');

    expect(await cluster.exists('widget/one')).toBe(false);
    expect((await cluster.writesBy('test')).slice(before + 1)).toMatchObject([
      { verb: 'create', object: 'widgets/one', status: 201 },
      { verb: 'patch', object: 'widgets/one', patch: { metadata: { labels: { size: 'small' } } } },
      { verb: 'update', object: 'widgets/one' },
      { verb: 'delete', object: 'widgets/one' },
    ]);
    expect(await cluster.writesBy('heirloom/')).toEqual([]);
  });

  test('knows users by token, certificate and impersonation, and holds them to RBAC', async () => {
    const whoami = ['auth', 'whoami', '-o', 'jsonpath={.status.userInfo.username} {.status.userInfo.groups}'];
    expect(await cluster.as('alice').kubectl(...whoami)).toBe('alice ["shop","oncall","system:authenticated"]');
    await expect(cluster.as('alice').get('namespace/default')).rejects.toMatchObject({ status: 403 });
    await expect(cluster.as('bob').get('namespace/default')).rejects.toThrow('User "bob" cannot get');
    const account = await cluster.asServiceAccount('default', 'default');
    await expect(account.list('pods')).rejects.toThrow('system:serviceaccount:default:default');

    const KUBECONFIG = cluster.plane.kubeconfigFor({
      'client-certificate': join(certificates.path, 'carol.crt'),
      'client-key': join(certificates.path, 'carol.key'),
    });
    const env = { KUBECONFIG, KUBECACHEDIR: certificates.path };
    expect((await run((await kubernetesTools()).kubectl, whoami, { env })).stdout).toMatch(/^carol /);
  });

  test('keeps its address and data when the API server restarts', async () => {
    await cluster.label('namespace/default', { kept: 'yes' });
    await cluster.plane.stopApiServer();
    await expect(cluster.get('namespace/default')).rejects.toThrow('ECONNREFUSED');
    await cluster.plane.startApiServer();
    expect(await cluster.labels('namespace/default')).toMatchObject({ kept: 'yes' });
  });

  test('leaves no process and no folder when stopped', async () => {
    const { folder } = cluster.plane;
    await cluster.stop();
    expect((await run('ps', ['-Aww', '-o', 'args'])).stdout).not.toContain(folder);
    expect(existsSync(folder)).toBe(false);
  });
});

test('a server that cannot start is named, with its log', async () => {
  await expect(startControlPlane(await kubernetesTools(), { apiServerFlags: ['--no-such-flag'] })).rejects.toThrow(
    /^kube-apiserver ended with status 1\. Its log ends:.*unknown flag: --no-such-flag/s,
  );
});
