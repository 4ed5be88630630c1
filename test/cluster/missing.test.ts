// A source that is mistyped, and a kind that cannot be listed: neither may be taken for an absence.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { finalizer } from '../../src/api/names.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { configMap, namespace, secret, treePolicy } from '../support/objects.ts';
import { applyPolicy, deletePolicy, installCrds, problemsOf, readyOf, statusOf } from '../support/policies.ts';
import { startFaultProxy } from './fault-proxy.ts';

const cluster = useCluster({
  controllerManager: false,
  users: [{ name: 'alice' }],
  apiServerFlags: ['--disable-admission-plugins=ServiceAccount'],
});
const team = { inherit: { labels: ['team'] } };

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
