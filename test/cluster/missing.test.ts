// A source that is mistyped, and a kind that cannot be listed: neither may be taken for an absence.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { finalizer } from '../../src/api/names.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { configMap, crd, namespace, policy, secret, treePolicy } from '../support/objects.ts';
import {
  applyPolicy,
  countWrites,
  deletePolicy,
  installCrds,
  problemsOf,
  readyOf,
  statusOf,
} from '../support/policies.ts';
import { grant, startWithWebhooks } from '../support/webhooks.ts';
import { startFaultProxy } from './fault-proxy.ts';

const cluster = useCluster({
  controllerManager: false,
  users: [{ name: 'alice' }],
  apiServerFlags: ['--disable-admission-plugins=ServiceAccount'],
});
const level = 'pod-security.kubernetes.io/enforce';
const team = { inherit: { labels: ['team'] } };
const from = (name: string) => [{ kind: 'Namespace', name }];

function fileOf(resource) {
  const path = join(cluster.plane.folder, `${resource.metadata.name}.json`);
  writeFileSync(path, JSON.stringify(resource));
  return path;
}

async function stoppedAfterwards(starting) {
  const controller = await starting;
  onTestFinished(() => controller.stop().then(() => {}));
  return controller;
}

beforeAll(() => installCrds(cluster));

test('a mistyped source holds what was written and keeps its lock, in every command and across a restart', async () => {
  const rules = [{ inherit: { labels: [level] }, onConflict: 'Overwrite', locked: true }];
  const named = (name) => policy('levels', { from: from(name), through: ['namespace-tree'], rules });
  await cluster.create([namespace('heirloom-system'), namespace('org', { [level]: 'restricted' })]);
  await cluster.create(namespace('shop', {}, 'org'));
  await grant(cluster, 'alice', 'tenant', [{ apiGroups: [''], resources: ['namespaces'], verbs: ['patch', 'create'] }]);
  const first = await stoppedAfterwards(startWithWebhooks(cluster));
  await applyPolicy(cluster, named('org'));
  const writes = await countWrites(cluster);

  const planned = await heirloom(['plan', '--policy', fileOf(named('ogr'))], { cluster });
  expect(planned).toMatchObject({ status: 0, stderr: expect.stringMatching(/SourceNotFound.*the Namespace ogr/) });
  await first.kill();
  await cluster.apply(named('ogr'));
  const second = await stoppedAfterwards(startWithWebhooks(cluster, { port: first.port }));
  await expect.poll(() => readyOf(cluster, 'levels')).toMatchObject({ status: 'False', reason: 'SourceNotFound' });
  expect(await statusOf(cluster, 'levels')).toMatchObject({ counts: { sources: 0, held: 1 }, lastFrom: from('org') });
  await second.kill();
  await stoppedAfterwards(startWithWebhooks(cluster, { port: first.port }));

  const explained = await heirloom(['explain', 'namespace/shop', '-o', 'json'], { cluster });
  expect(JSON.parse(explained.stdout).keys.find(({ key }) => key === level).held.message).toContain('Namespace ogr');
  const alice = cluster.as('alice');
  for (const name of ['org', 'shop'])
    await expect(alice.label(`namespace/${name}`, { [level]: 'privileged' })).rejects.toThrow('denied the request');
  await alice.create(namespace('fresh', {}, 'org'));
  const containers = [{ name: 'main', image: 'example.com/app:1', securityContext: { privileged: true } }];
  for (const name of ['shop', 'fresh']) {
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { namespace: name, name: 'p' }, spec: { containers } };
    await expect(cluster.create(pod)).rejects.toThrow('violates PodSecurity "restricted');
  }
  expect((await writes()).filter(({ resource }) => resource === 'namespaces')).toEqual([]);

  // Making the object that the policy names ends the hold, and the edit takes effect.
  await cluster.create(namespace('ogr'));
  await expect.poll(() => statusOf(cluster, 'levels')).toMatchObject({ counts: { written: 0 }, lastFrom: from('ogr') });
  await expect.poll(() => readyOf(cluster, 'levels')).toMatchObject({ status: 'True' });
  await deletePolicy(cluster, 'levels');
});

test('sync holds under a mistyped source, whether the policy is installed or not', async () => {
  const named = (name) => policy('once', { from: from(name), through: ['namespace'], rules: [team] });
  const sync = async (...args) => (await heirloom(['sync', ...args], { cluster })).stderr;
  await cluster.create([namespace('once', { team: 'a' }), configMap('once/c')]);
  await sync('--policy', fileOf(named('once')));
  expect(await sync('--policy', fileOf(named('ocne')))).toContain('SourceNotFound');
  await cluster.apply(named('once'));
  await sync();
  expect((await statusOf(cluster, 'once')).lastFrom).toEqual(from('once'));
  await cluster.apply(named('ocne'));
  expect(await sync()).toContain('SourceNotFound');
  expect(await cluster.labels('once/cm/c')).toEqual({ team: 'a' });
  await cluster.remove('cmp/once');
  await sync();
  expect(await cluster.exists('cmp/once')).toBe(false);
});

test('a kind that fails during a sweep is waited for, across a restart, and holds up no write', async () => {
  await cluster.create([namespace('swept', { team: 'a' }), secret('swept/s'), configMap('swept/c')]);
  const writing = (kind) => treePolicy('swept', [{ ...team, to: [{ kind }] }]);
  await heirloom(['sync', '--policy', fileOf(writing('Secret'))], { cluster });
  const proxy = await startFaultProxy(cluster);
  proxy.refuse(500, { when: ({ url }) => url.startsWith('/api/v1/secrets') });
  const broken = { kubeconfig: proxy.kubeconfig() };

  const [synced, withdrawn, first] = await Promise.all([
    heirloom(['sync', '--dry-run', '--policy', fileOf(writing('Secret'))], { cluster: broken }),
    heirloom(['withdraw', 'swept'], { cluster: broken }),
    stoppedAfterwards(startController(broken)),
  ]);
  expect(synced).toMatchObject({ status: 2, stderr: expect.stringContaining('Secret could not be listed') });
  expect(withdrawn).toMatchObject({ status: 1, stderr: expect.stringContaining('entries may remain, since Secret') });

  await applyPolicy(cluster, writing('ConfigMap'));
  expect(await cluster.labels('swept/cm/c')).toEqual({ team: 'a' });
  await expect.poll(() => problemsOf(cluster, 'swept')).toMatchObject([{ object: 'Secret', reason: 'KindUnreadable' }]);
  await expect.poll(() => statusOf(cluster, 'swept')).toMatchObject({ unswept: [{ kind: 'Secret' }] });
  await first.kill();
  await cluster.remove('cmp/swept');
  const [uninstalled] = await Promise.all([
    heirloom(['uninstall'], { cluster: broken }),
    stoppedAfterwards(startController(broken)),
  ]);
  expect(uninstalled).toMatchObject({ status: 2, stderr: expect.stringContaining('Secret cannot be listed') });
  await expect.poll(async () => (await readyOf(cluster, 'swept'))?.message).toContain('until Secret can be listed');
  expect(await cluster.labels('swept/secret/s')).toEqual({ team: 'a' });

  proxy.heal();
  await expect.poll(() => cluster.exists('cmp/swept')).toBe(false);
  expect(await cluster.labels('swept/secret/s')).toEqual({});
});

test('a dead API group is waited for by a policy that has lost its record, and not by a new one', async () => {
  const spec = { group: 'dead.example.com', version: 'v1', groupPriorityMinimum: 1, versionPriority: 1 };
  await cluster.apply({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: 'v1.dead.example.com' },
    spec: { ...spec, insecureSkipTLSVerify: true, service: { namespace: 'default', name: 'none' } },
  });
  const headers = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };
  await expect.poll(() => cluster.request('GET', '/apis', { headers }).then(JSON.stringify)).toContain('Stale');
  const restored = treePolicy('restored', [team]);
  await cluster.apply({ ...restored, metadata: { ...restored.metadata, finalizers: [finalizer] } });
  await cluster.remove('cmp/restored');
  await stoppedAfterwards(startController(cluster));
  await applyPolicy(cluster, treePolicy('recent', [team]));
  await deletePolicy(cluster, 'recent');
  await expect
    .poll(async () => (await readyOf(cluster, 'restored'))?.message)
    .toContain('until API group dead.example.com can be listed');
  await cluster.remove('apiservice/v1.dead.example.com');
  await expect.poll(() => cluster.exists('cmp/restored')).toBe(false);
});

test('sync and withdraw say why a deleted policy keeps its finalizer', async () => {
  await cluster.create([namespace('kept', { team: 'a' }), configMap('kept/c')]);
  await cluster.apply(treePolicy('kept', [{ ...team, to: [{ kind: 'ConfigMap' }] }]));
  await heirloom(['sync'], { cluster });
  await cluster.remove('cmp/kept');
  const proxy = await startFaultProxy(cluster);
  proxy.refuse(403, { when: ({ url }) => url.startsWith('/api/v1/secrets') });
  for (const args of [['sync'], ['withdraw', 'kept']]) {
    expect(await heirloom(args, { cluster: { kubeconfig: proxy.kubeconfig() } })).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('the deleted policy kept keeps its finalizer, since Secret cannot be listed'),
    });
  }
  expect(await cluster.labels('kept/cm/c')).toEqual({});
  expect((await heirloom(['sync'], { cluster })).stderr).not.toContain('finalizer');
  expect(await cluster.exists('cmp/kept')).toBe(false);
});

test('a sweep finds the entries on a custom kind that is named Event', async () => {
  await cluster.apply(crd('Event'));
  await cluster.kubectl('wait', '--for=condition=Established', 'crd/events.example.com');
  await cluster.create(namespace('agenda', { team: 'a' }));
  await cluster.apply({ apiVersion: 'example.com/v1', kind: 'Event', metadata: { namespace: 'agenda', name: 'e' } });
  const teamOf = () =>
    cluster.kubectl('get', 'events.example.com/e', '-n', 'agenda', '-o', 'jsonpath={.metadata.labels.team}');
  const writing = (target) => treePolicy('agenda', [{ ...team, to: [target] }]);
  await heirloom(['sync', '--policy', fileOf(writing({ group: 'example.com', kind: 'Event' }))], { cluster });
  expect(await teamOf()).toBe('a');
  await stoppedAfterwards(startController(cluster));
  await applyPolicy(cluster, writing({ kind: 'ConfigMap' }));
  await expect.poll(teamOf).toBe('');
  await deletePolicy(cluster, 'agenda');
});

test('a table that cannot be watched is logged with the cause', async () => {
  const proxy = await startFaultProxy(cluster);
  proxy.refuse(400, { when: ({ url }) => url.includes('watch=true') && url.includes('tiers') });
  await cluster.create([
    namespace('tabled'),
    configMap('tabled/tiers', {}, { data: { 't.csv': 'name,tier\nweb,gold' } }),
  ]);
  const controller = await stoppedAfterwards(startController({ kubeconfig: proxy.kubeconfig() }));
  const tables = [{ name: 't', configMap: { namespace: 'tabled', name: 'tiers' } }];
  const rules = [{ derive: { labels: { tier: 'tables.t[object.metadata.name].tier' } }, to: [{ kind: 'Service' }] }];
  await cluster.apply(treePolicy('tabled', rules, { tables }));
  await expect.poll(controller.logs).toMatch(/"tabled\/tiers".*the proxy answered 400.*cannot watch a table/);
  await deletePolicy(cluster, 'tabled');
});
