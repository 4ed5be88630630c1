// Today's build takes over what a released version has stored. docs/reference/releases.md announces every write that it may make.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { type Cluster, useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { configMap } from '../support/objects.ts';
import { usePodNetwork } from '../support/pod-network.ts';
import { countWrites, deletePolicy, readyOf, statusOf } from '../support/policies.ts';
import { grant } from '../support/webhooks.ts';
import { kubeconfigOf, memberSecret } from './members-fleet.ts';

const stored = parse(readFileSync(new URL('fixtures/first-release.yaml', import.meta.url), 'utf8'));
const network = await usePodNetwork(() => hub);
const hub = useCluster({ controllerManager: false, apiServerFlags: network.apiServerFlags });
const east = useCluster({ controllerManager: false });
const policies = ['cost', 'tier', 'ids', 'fleet', 'tenant/mine'];
const refOf = ({ kind, metadata }) => [metadata.namespace, kind, metadata.name].filter(Boolean).join('/');
const isOurs = ({ apiVersion }) => apiVersion.startsWith('heirloom.dev/');
const valuesOf = ({ metadata }) => ({ ...metadata.labels, ...metadata.annotations });

/** Puts the objects straight into etcd, since a create would change their UIDs, their status and their managedFields. */
async function restore(cluster: Cluster, objects) {
  for (const object of objects) {
    const { namespace, name } = object.metadata;
    const plural = `${object.kind.toLowerCase().replace(/y$/, 'ie')}s`;
    const key = ['/registry', isOurs(object) && 'heirloom.dev', plural, namespace, name].filter(Boolean).join('/');
    const body = JSON.stringify({ key: btoa(key), value: Buffer.from(JSON.stringify(object)).toString('base64') });
    expect((await fetch(`${cluster.plane.etcdUrl}/v3/kv/put`, { method: 'POST', body })).status).toBe(200);
  }
}

let writes: Record<'hub' | 'east', Awaited<ReturnType<typeof countWrites>>>;
beforeAll(async () => {
  const installed = await heirloom(['install', '--image=images.example.com/heirloom:2'], { cluster: hub });
  expect(installed).toMatchObject({ status: 0 });
  await Promise.all([restore(hub, stored.hub.objects), restore(east, stored.east.objects)]);
  await hub.create(memberSecret('east', kubeconfigOf(east)));
  const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['patch', 'get', 'list', 'watch'] }];
  await hub.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace: 'tenant', name: 'labeller' } });
  await grant(hub, 'system:serviceaccount:tenant:labeller', 'labeller', rules, 'tenant');
  await grant(hub, 'eve', 'editor', rules);
  writes = { hub: await countWrites(hub), east: await countWrites(east) };
});

test('plan shows the writes beforehand', async () => {
  const { stdout, stderr } = await heirloom(['plan'], { cluster: hub });
  expect(stderr).toBe('');
  expect(stdout).toMatch(/\+ annotation ledger.heirloom.dev\/\w+\.own.* ReplicaSet shop\/api-789d8fc477\n/);
  expect(stdout).toContain('managedFields is tidied\n  ConfigMap shop/applied\n');
  expect(stdout).toContain('Would change 2 objects');
});

test('the controller makes only the announced writes, and every value, ID and pod template stays', async () => {
  const workloads = () => Promise.all(['deployments', 'replicasets'].map((kind) => hub.list(`shop/${kind}`)));
  const templates = async () => (await workloads()).flat().map(({ spec }) => spec.template);
  const before = await templates();
  expect(before).toHaveLength(5);
  const pod = await network.startPod('heirloom-system');
  for (const id of policies) await expect.poll(() => statusOf(hub, id)).toHaveProperty('lastFrom');
  await expect.poll(pod.metrics).toMatch(/^heirloom_webhook_reachable 1$/m);
  await expect.poll(pod.metrics).toMatch(/^heirloom_member_up{member="east"} 1$/m);
  await expect.poll(pod.metrics).toMatch(/^heirloom_queue_depth 0$/m);
  for (const id of policies) await expect.poll(() => readyOf(hub, id)).toMatchObject({ status: 'True' });

  const onObjects = (await writes.hub()).map(({ object }) => object).filter((each) => !each.includes('heirloom'));
  expect(onObjects.sort()).toEqual(['shop/configmaps/applied', 'shop/replicasets/api-789d8fc477']);
  expect(await writes.east()).toEqual([]);
  for (const [name, cluster] of Object.entries({ hub, east })) {
    for (const object of stored[name].objects) {
      const now = await cluster.get(refOf(object));
      const kept = Object.entries(valuesOf(now)).filter(([key]) => !key.endsWith('.own'));
      expect(Object.fromEntries(kept), refOf(object)).toEqual(valuesOf(object));
    }
  }
  expect(await templates()).toEqual(before);
  expect((await statusOf(hub, 'cost')).counts.held).toBe(2);
});

test('the stored policies go on handing down and locking', async () => {
  const [born] = await hub.create(configMap('shop/new'));
  expect(born.metadata.labels).toEqual({ team: 'retail', tier: 'gold', backup: 'weekly' });
  await expect(hub.as('eve').label('shop/cm/plain', { tier: 'tin' })).rejects.toThrow('locks the label tier');
  await hub.label('ns/org', { team: 'sales' });
  await expect.poll(() => east.labels('shop/cm/plain')).toEqual({ team: 'sales' });
});

test('deleting them gives back every value that the released version displaced', async () => {
  await hub.label('ns/org', { team: 'retail' });
  await Promise.all(policies.map((id) => deletePolicy(hub, id)));
  const withdrawn = await heirloom(['withdraw', 'cost', '--allow-disruption'], { cluster: hub });
  expect(withdrawn).toMatchObject({ status: 0 });

  const source = stored.hub.objects.find((object) => refOf(object) === 'tenant/ConfigMap/orders');
  const id = { 'owner.example.com/id': source.metadata.labels['owner.example.com/id'] };
  const withoutRevisions = (values) => Object.entries(values).filter(([key]) => !key.startsWith('deployment.'));
  for (const [name, cluster] of Object.entries({ hub, east })) {
    for (const [ref, own] of Object.entries(stored[name].own)) {
      const expected = { ...own, ...(ref === refOf(source) && id) };
      expect(withoutRevisions(valuesOf(await cluster.get(ref))).sort(), ref).toEqual(withoutRevisions(expected).sort());
    }
  }
});
