// The recipes with computed values, applied as they are.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { configMap, deployment, labeller, namespace, pod, policy, service } from '../support/objects.ts';
import {
  applyPolicy,
  countWrites,
  deletePolicy,
  installCrds,
  labelOn,
  problemsOf,
  readyOf,
} from '../support/policies.ts';
import { recipe, startWithWebhooks } from '../support/webhooks.ts';
import { oneShot } from './one-shot.ts';

const cluster = useCluster();
const { run, json } = oneShot(cluster);
const example = (name) => readFileSync(`examples/recipes/${name}`, 'utf8');
const table = (ref, csv) => ({ ...configMap(ref), data: { 'teams.csv': csv } });
const labelsOf = (ref) => () => cluster.labels(ref);
const centre = 'example.com/cost-center';

/** Pods are refused until their namespace has its service account. */
async function namespaces(...objects) {
  await cluster.apply(objects);
  for (const { metadata } of objects) await expect.poll(() => cluster.exists(`${metadata.name}/sa/default`)).toBe(true);
}

beforeAll(async () => {
  await installCrds(cluster);
  await startWithWebhooks(cluster);
});

test('three spellings become one label, and each comes back', async () => {
  const spellings = { one: { team: 'Payments' }, two: { Team: 'Payments' }, three: { 'acme.io/team': 'payments' } };
  for (const [name, labels] of Object.entries(spellings))
    await cluster.apply([namespace(name, labels), configMap(`${name}/c`)]);
  await applyPolicy(cluster, recipe('clean-team'));
  for (const name of Object.keys(spellings)) expect(await cluster.labels(`${name}/cm/c`)).toEqual({ team: 'payments' });
  await deletePolicy(cluster, 'clean-team');
  for (const [name, labels] of Object.entries(spellings))
    expect(await cluster.labels(`namespace/${name}`)).toEqual({ ...labels, 'kubernetes.io/metadata.name': name });
});

test('a table gives values from birth, follows one row, holds while it is broken, and leaves nothing stale', async () => {
  const sheet = example('teams.csv');
  await namespaces(namespace('finance'), namespace('pay', { team: 'payments' }), namespace('find', { team: 'search' }));
  await cluster.apply([table('finance/teams', sheet), pod('find/p')]);
  await applyPolicy(cluster, recipe('cost-center'));
  await cluster.create(pod('pay/p'));
  expect((await cluster.get('pay/pod/p')).metadata).toMatchObject({
    labels: { team: 'payments', [centre]: '4711' },
    annotations: { 'example.com/owner': 'payments@example.com' },
  });
  expect((await run('explain pod/p -n pay')).stdout).toMatch(/tables\.teams\[labels\.team\]\.cost_center.*line 2/s);

  const writes = await countWrites(cluster);
  await cluster.apply(table('finance/teams', sheet.replace('4711', '5000')));
  await expect.poll(labelsOf('pay/pod/p')).toMatchObject({ [centre]: '5000' });
  await expect
    .poll(async () => (await json('history cost-center')).entries.at(-1))
    .toMatchObject({ from: '4711', to: '5000', source: 'ConfigMap finance/teams' });
  expect((await run('explain pod/p -n pay')).stdout).toMatch(/changed .*4711 -> 5000; ConfigMap finance\/teams/);
  expect((await json('history -n pay')).entries).toEqual([]);
  await cluster.apply(table('finance/teams', `${sheet}search,1,x\n`));
  await expect
    .poll(() => readyOf(cluster, 'cost-center'))
    .toMatchObject({
      reason: 'TableUnreadable',
      message: expect.stringContaining('lines 3 and 4'),
    });
  await cluster.remove('finance/cm/teams');
  await expect.poll(async () => (await readyOf(cluster, 'cost-center')).message).not.toContain('lines 3 and 4');
  expect(await writes()).toHaveLength(1);

  await cluster.apply(table('finance/teams', sheet));
  await cluster.label('namespace/pay', { team: 'unknown' });
  await expect.poll(labelsOf('pay/pod/p')).toEqual({ team: 'unknown' });
  await expect
    .poll(() => problemsOf(cluster, 'cost-center'))
    .toContainEqual(expect.objectContaining({ reason: 'NotInTable' }));
  expect(await run('audit -n pay')).toMatchObject({ status: 1, stdout: expect.stringContaining('unknown') });
  await deletePolicy(cluster, 'cost-center');
});

test("tags join those that are there, and only Heirloom's go", async () => {
  const aws = 'service.beta.kubernetes.io/aws-load-balancer-additional-resource-tags';
  await namespaces(namespace('cloud', { team: 'orchard', project: 'cider' }));
  await cluster.apply(
    ['plain', 'tagged'].map((name) => service(`cloud/${name}`, { app: name }, { type: 'LoadBalancer' })),
  );
  await cluster.annotate('cloud/svc/tagged', { [aws]: 'tier=edge' });
  await applyPolicy(cluster, recipe('cloud-tags'));
  await cluster.create(pod('cloud/p'));
  expect(await cluster.annotations('cloud/pod/p')).toMatchObject({
    'ad.datadoghq.com/tags': '{"project":"cider","team":"orchard"}',
  });
  expect(await cluster.annotations('cloud/svc/plain')).toMatchObject({ [aws]: 'project=cider,team=orchard' });
  expect(await cluster.annotations('cloud/svc/tagged')).toMatchObject({
    [aws]: 'tier=edge,project=cider,team=orchard',
  });
  expect((await json('plan -n cloud')).changes).toEqual([]);

  await cluster.annotate('cloud/svc/tagged', { [aws]: 'tier=edge,project=cider,team=orchard,by=hand' });
  await deletePolicy(cluster, 'cloud-tags');
  expect(await cluster.annotations('cloud/svc/plain')).toEqual({});
  expect(await cluster.annotations('cloud/svc/tagged')).toEqual({ [aws]: 'tier=edge,by=hand' });
});

test("pods get their Deployment's name, and the end of their namespace's", async () => {
  await cluster.apply([
    namespace('shop-prod'),
    namespace('shop-tools'),
    deployment('shop-prod/press'),
    configMap('shop-tools/c'),
  ]);
  await cluster.apply(example('names.yaml'));
  await expect.poll(() => labelOn(cluster, 'shop-prod/pods', 'workload')).toEqual(['press']);
  await expect.poll(() => labelOn(cluster, 'shop-prod/pods', 'env')).toEqual(['prod']);
  await expect.poll(() => readyOf(cluster, 'env')).toMatchObject({ status: 'True' });
  expect([await cluster.labels('shop-tools/cm/c'), await problemsOf(cluster, 'env')]).toEqual([{}, []]);
  for (const name of ['workload', 'env']) await deletePolicy(cluster, name);
});

test("a tenant's table is read only if its account may", async () => {
  const role = (...verbs) => [
    { apiGroups: [''], resources: ['services'], verbs: ['list', 'watch', 'patch'] },
    { apiGroups: [''], resources: ['configmaps'], verbs },
  ];
  await cluster.apply([
    namespace('tenant'),
    table('tenant/t', 'name,tier\nweb,gold'),
    service('tenant/web', { app: 'web' }),
  ]);
  await cluster.apply(labeller('tenant', role('create')));
  const spec = {
    serviceAccountName: 'labeller',
    from: [{ kind: 'Service' }],
    tables: [{ name: 't', configMap: { name: 't' } }],
    rules: [{ derive: { labels: { tier: 'tables.t[object.metadata.name].tier' } }, to: [{ kind: 'Service' }] }],
  };
  await cluster.apply(policy('tenant/p', spec));
  await expect.poll(() => readyOf(cluster, 'tenant/p')).toMatchObject({ reason: 'TableUnreadable' });
  expect(await cluster.labels('tenant/svc/web')).toEqual({});
  await cluster.apply(labeller('tenant', role('get', 'list', 'watch')));
  await expect.poll(labelsOf('tenant/svc/web')).toEqual({ tier: 'gold' });
});
