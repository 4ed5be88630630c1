import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { issue } from '../../src/admission/issue.ts';
import { selfSigned } from '../../src/kube/testing/certificates.ts';
import { useCluster } from '../support/cluster.ts';
import { freePort, startController } from '../support/heirloom.ts';
import { configMap, namespace, policy, treePolicy } from '../support/objects.ts';
import { installCrds, readyOf } from '../support/policies.ts';
import { enforce, grant, servedBy, startWithWebhooks, webhooksOf } from '../support/webhooks.ts';

const cluster = useCluster({ controllerManager: false });
const secret = 'heirloom-system/secret/heirloom-webhook-certificates';
const day = 86_400_000;

/** Stands in for the Service: each connection goes to the next replica. */
const service = { url: '', ports: [] as number[], turn: 0, sockets: new Set<Socket>() };
const balancer = createServer((socket) => {
  const replica = connect(service.ports[service.turn++ % service.ports.length] ?? 1, '127.0.0.1');
  for (const [from, to] of [
    [socket, replica],
    [replica, socket],
  ] as const) {
    from.on('error', () => to.destroy()).pipe(to);
  }
  service.sockets.add(socket.on('close', () => service.sockets.delete(socket)));
});

/** Whether an object is labelled at birth. An earlier answer's connection is closed, so each takes a handshake. */
async function isServed() {
  const body = configMap('shop/probe');
  const answer = await cluster.request('POST', '/api/v1/namespaces/shop/configmaps?dryRun=All', { body });
  await Promise.all([...service.sockets].map((socket) => once(socket.end(), 'close').catch(() => {})));
  return answer.body.metadata.labels?.team === 'retail';
}

/** Sends admission requests all the while, until every replica serves what `wanted` gives. None may go unserved. */
async function withNoGapUntil(wanted: () => Promise<string | undefined>) {
  const answers = new Set<boolean>();
  await expect
    .poll(async () => {
      answers.add(await isServed());
      const certificate = await wanted();
      return (await Promise.all(service.ports.map(servedBy))).every((served) => served === certificate);
    })
    .toBe(true);
  for (const _ of service.ports) answers.add(await isServed());
  expect([...answers]).toEqual([true]);
}

const stored = async () => atob((await cluster.get(secret)).data['tls.crt']);

beforeAll(async () => {
  await once(balancer.listen(0, '127.0.0.1'), 'listening');
  service.url = `https://127.0.0.1:${(balancer.address() as AddressInfo).port}`;
  await installCrds(cluster);
  await cluster.create(namespace('shop', { team: 'retail' }));
});
afterAll(() => void balancer.close());

test('replicas share a certificate, mend its Secret, and rotate it with no gap', async () => {
  await cluster.create(namespace('heirloom-system'));
  const start = () => startWithWebhooks(cluster, { url: service.url, args: ['--leader-elect'] });
  const replicas = await Promise.all([start(), start()]);
  service.ports = replicas.map(({ port }) => port);
  await enforce(cluster, treePolicy('shop', [{ inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }] }]));
  const first = await stored();
  expect(await Promise.all(service.ports.map(servedBy))).toEqual([first, first]);
  // The standby learns of the policy and its record from its own watches.
  await expect.poll(async () => (await isServed()) && isServed()).toBe(true);

  await cluster.remove(secret);
  await expect.poll(stored).toBe(first);
  await cluster.patch(secret, { stringData: { 'tls.key': 'damaged' } });
  await expect.poll(async () => atob((await cluster.get(secret)).data['tls.key'])).toContain('PRIVATE KEY');
  expect(await stored()).toBe(first);

  // A successor that is itself near its end is taken into use, and is then replaced in its turn.
  const ageing = await issue(['127.0.0.1'], Date.now() - 300 * day, Date.now() + day);
  await cluster.patch(secret, { stringData: { 'next.crt': ageing.cert, 'next.key': ageing.key } });
  await withNoGapUntil(async () => {
    const current = await stored();
    return [first, ageing.cert].includes(current) ? undefined : current;
  });
  const trusted = async () => atob((await webhooksOf(cluster, 'mutating'))[0].clientConfig.caBundle);
  await expect.poll(trusted).toBe(ageing.cert + (await stored()));
  expect(replicas.map((replica) => replica.logs()).join()).not.toContain('PRIVATE KEY');
  await Promise.all(replicas.map((replica) => replica.stop()));
});

test('mounted certificates are reloaded with no gap, and a broken pair is not taken', async () => {
  const folder = join(cluster.plane.folder, 'mounted');
  let version = 0;
  // As the kubelet does it.
  const mount = (files: Record<string, string>) => {
    mkdirSync(`${folder}-${++version}`);
    for (const [name, text] of Object.entries(files)) writeFileSync(join(`${folder}-${version}`, name), text);
    symlinkSync(`${folder}-${version}`, `${folder}-link`);
    renameSync(`${folder}-link`, folder);
  };
  const [first, second] = [selfSigned('first'), selfSigned('second')];
  mount({ 'tls.crt': first.cert, 'tls.key': first.key, 'ca.crt': first.cert });
  const replica = await startWithWebhooks(cluster, { url: service.url, args: ['--webhook-cert-dir', folder] });
  service.ports = [replica.port];
  await expect.poll(isServed).toBe(true);

  mount({ 'tls.crt': second.cert, 'tls.key': first.key, 'ca.crt': second.cert });
  await expect.poll(() => replica.logs()).toContain('tls.key is not the key of tls.crt');
  expect(await servedBy(replica.port)).toBe(first.cert);
  mount({ 'tls.crt': second.cert, 'tls.key': second.key, 'ca.crt': second.cert });
  await withNoGapUntil(async () => second.cert);

  // With no ca.crt, what is in the configurations stays, as when an injector has put it there.
  const third = selfSigned('third');
  mount({ 'tls.crt': third.cert, 'tls.key': third.key });
  await expect.poll(() => servedBy(replica.port)).toBe(third.cert);
  const inject = { op: 'replace', path: '/webhooks/0/clientConfig/caBundle', value: btoa(third.cert) };
  await cluster.patch('validatingwebhookconfiguration/heirloom', [inject]);
  await expect.poll(isServed).toBe(true);
  await replica.stop();
});

test("a managed cluster's exclusions stay, and a rival that keeps rewriting the webhooks is backed off from", async () => {
  const ref = 'mutatingwebhookconfiguration/heirloom';
  const rewrite = async (edit) => {
    const { metadata, webhooks } = await cluster.get(ref);
    const body = { metadata: { resourceVersion: metadata.resourceVersion }, webhooks: webhooks.map(edit) };
    const headers = { 'content-type': 'application/merge-patch+json' };
    const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/heirloom?fieldManager=rival';
    await cluster.request('PATCH', path, { headers, body });
  };
  const replica = await startWithWebhooks(cluster);
  const registrations = () => replica.logs().match(/registered the webhooks/g)?.length;
  await enforce(cluster, treePolicy('managed', [{ inherit: { labels: ['team'] } }]));
  expect(await cluster.annotations(ref)).toEqual({ 'admissions.enforcer/disabled': 'true' });

  const before = registrations();
  const term = { key: 'control-plane', operator: 'NotIn', values: ['true'] };
  await rewrite((webhook) => {
    const { matchExpressions = [] } = webhook.namespaceSelector;
    return { ...webhook, namespaceSelector: { matchExpressions: [...matchExpressions, term] } };
  });
  await expect.poll(() => replica.logs()).toContain('"labels":"control-plane"');
  expect((await webhooksOf(cluster, 'mutating'))[0].namespaceSelector.matchExpressions).toContainEqual(term);
  expect(registrations()).toBe(before);

  // The rival undoes each repair. Only a back-off leaves the webhooks wrong for long enough to be reported.
  await expect
    .poll(
      async () => {
        await rewrite((webhook) => ({ ...webhook, timeoutSeconds: 1 }));
        return (await readyOf(cluster, 'managed')).message;
      },
      { timeout: 60_000 },
    )
    .toContain('rival keeps changing the MutatingWebhookConfiguration heirloom');
  expect(registrations() - before).toBeLessThan(7);

  // A change to the webhooks that are wanted does not wait for the back-off.
  const locked = [{ inherit: { labels: ['team'] }, onConflict: 'Overwrite', locked: true }];
  await enforce(cluster, treePolicy('managed', locked, { through: ['namespace'] }));
  await replica.stop();
});

test('without a URL the Service is registered, once, and a deleted configuration stays gone', async () => {
  const rules = [{ inherit: { labels: ['*'], annotations: ['*'] }, onConflict: 'Overwrite', locked: true }];
  await cluster.apply(policy('all', { from: [{ kind: '*', namespace: 'none' }], through: ['namespace'], rules }));
  const replica = await startController(cluster, ['--webhook-address', `127.0.0.1:${await freePort()}`]);
  await expect
    .poll(async () => (await webhooksOf(cluster, 'mutating'))[0].clientConfig.service)
    .toEqual({ namespace: 'heirloom-system', name: 'heirloom-webhook', path: '/mutate', port: 443 });
  expect(new X509Certificate(await stored()).checkHost('heirloom-webhook.heirloom-system.svc')).toBeDefined();
  // The Service has no pods here. Even so, a lock on every kind and key lets other updates through.
  await grant(cluster, 'eve', 'editor', [{ apiGroups: [''], resources: ['configmaps'], verbs: ['patch'] }]);
  await cluster.create(configMap('shop/plain'));
  const eve = cluster.as('eve');
  await expect(eve.label('shop/configmap/plain', { a: 'b' })).rejects.toThrow('all.locked.heirloom.dev');
  await eve.patch('shop/configmap/plain', { data: { a: 'b' } });

  await cluster.remove('validatingwebhookconfiguration/heirloom');
  await expect.poll(() => replica.logs()).toContain('the webhooks are not in effect');
  expect(await cluster.exists('validatingwebhookconfiguration/heirloom')).toBe(false);
  expect(replica.logs().match(/registered the webhooks/g)).toHaveLength(1);
});
