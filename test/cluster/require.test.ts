import { beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { configMap, namespace, treePolicy } from '../support/objects.ts';
import { applyPolicy, installCrds, problemsOf } from '../support/policies.ts';
import { startWithWebhooks } from '../support/webhooks.ts';

const cluster = useCluster();
let controller: Awaited<ReturnType<typeof startWithWebhooks>>;
const requiring = (root, action) =>
  treePolicy(root, [
    { inherit: { labels: ['env'] } },
    { require: { labels: { env: { oneOf: ['dev', 'prod'] } }, action }, to: [{ kind: 'ConfigMap', name: 'app*' }] },
  ]);
const create = (name, ref, labels = {}) =>
  cluster.request('POST', `/api/v1/namespaces/${name}/configmaps`, { body: configMap(`${name}/${ref}`, labels) });

beforeAll(async () => {
  await installCrds(cluster);
  controller = await startWithWebhooks(cluster);
});

test('Deny refuses what adds a failure, says how to pass, and lets an old offender be', async () => {
  await cluster.apply([namespace('deny'), configMap('deny/app-old')]);
  await applyPolicy(cluster, requiring('deny', 'Deny'));
  expect(await problemsOf(cluster, 'deny')).toMatchObject([{ object: 'ConfigMap deny/app-old', reason: 'Missing' }]);
  expect(await controller.metrics()).toContain('heirloom_required_objects{key="label env",result="Missing"} 1');
  expect(await create('deny', 'app-new')).toMatchObject({
    status: 403,
    body: { message: expect.stringMatching(/env.*dev.*prod.*Namespace deny/s) },
  });
  await cluster.annotate('deny/cm/app-old', { edited: 'yes' });
  await expect(cluster.label('deny/cm/app-old', { env: 'test' })).rejects.toThrow(/dev.*prod/);

  // The namespace's label counts at once, before any watch has brought it.
  await cluster.label('namespace/deny', { env: 'dev' });
  expect(await create('deny', 'app-new')).toMatchObject({
    status: 201,
    body: { metadata: { labels: { env: 'dev' } } },
  });
  await expect.poll(controller.metrics).toContain('heirloom_required_objects{key="label env",result="Passed"} 2');
  expect(await controller.metrics()).not.toContain('result="Missing"');
});

test('Warn admits, with a warning', async () => {
  await cluster.apply(namespace('warn'));
  await applyPolicy(cluster, requiring('warn', 'Warn'));
  expect(await create('warn', 'app', { env: 'prdo' })).toMatchObject({
    status: 201,
    headers: { warning: expect.stringContaining('prod') },
  });
});

test('while Heirloom is down, requests are admitted', async () => {
  await controller.kill();
  expect(await create('deny', 'app-late', { env: 'test' })).toMatchObject({ status: 201 });
});
