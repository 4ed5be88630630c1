import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { configMap, crd, namespace, treePolicy } from '../support/objects.ts';
import { applyPolicy, deletePolicy, installCrds, problemsOf, readyOf } from '../support/policies.ts';
import { startWithWebhooks } from '../support/webhooks.ts';
import { startFaultProxy } from './fault-proxy.ts';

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

test('an expression that cannot be evaluated admits, with a warning', async () => {
  const require = { expression: "int(labels[?'size'].orValue('0')) < 3", action: 'Deny' };
  await cluster.apply(namespace('odd'));
  await applyPolicy(cluster, treePolicy('odd', [{ require, to: [{ kind: 'ConfigMap' }] }]));
  expect(await create('odd', 'large', { size: '5' })).toMatchObject({ status: 403 });
  expect(await create('odd', 'vague', { size: 'big' })).toMatchObject({
    status: 201,
    headers: { warning: expect.stringContaining('without being checked') },
  });
});

describe('OpenReports', () => {
  const reportsOf = async (policy, path) => {
    const { body } = await cluster.request('GET', `/apis/openreports.io/v1alpha1/${path}`);
    return body.items.filter(({ metadata }) => metadata.ownerReferences[0].name === policy);
  };
  const inNamespace = (name) => () => reportsOf(name, `namespaces/${name}/reports`);
  const names = (name) => async () =>
    (await inNamespace(name)()).flatMap(({ results }) => results.map(({ resources }) => resources[0].name));

  test('appear once their CRDs do, bounded in size, and go with the policy', async () => {
    const maps = Array.from({ length: 205 }, (_, index) => configMap(`many/app-${index}`));
    await cluster.apply([namespace('many'), ...maps]);
    // This rule covers every kind, and so would refuse the report itself.
    const require = { labels: { env: { oneOf: ['dev'] } }, action: 'Deny' };
    await applyPolicy(
      cluster,
      treePolicy('many', [{ require, exclude: [{ name: 'default' }, { name: 'kube-root-ca.crt' }] }]),
    );
    await cluster.apply([
      crd('Report.openreports.io/v1alpha1'),
      crd('ClusterReport.openreports.io/v1alpha1', { scope: 'Cluster' }),
    ]);

    await expect.poll(inNamespace('many')).toMatchObject([{ source: 'heirloom', summary: { fail: 205 } }]);
    const [{ results }] = await inNamespace('many')();
    expect(results).toHaveLength(200);
    expect(results[0]).toMatchObject({
      policy: 'many',
      rule: 'label env',
      result: 'fail',
      message: expect.stringMatching(/env.*required.*dev/),
      resources: [{ apiVersion: 'v1', kind: 'ConfigMap', namespace: 'many', name: 'app-0', uid: expect.any(String) }],
    });
    await expect
      .poll(() => reportsOf('many', 'clusterreports'))
      .toMatchObject([{ results: [{ resources: [{ kind: 'Namespace' }] }] }]);

    await deletePolicy(cluster, 'many');
    await expect.poll(inNamespace('many')).toEqual([]);
    await expect.poll(() => reportsOf('many', 'clusterreports')).toEqual([]);
  });

  test('are written only when the findings change, also across a restart', async () => {
    await cluster.apply([namespace('quiet'), configMap('quiet/app-a'), configMap('quiet/app-b')]);
    await applyPolicy(cluster, requiring('quiet', 'Report'));
    await expect.poll(names('quiet')).toEqual(['app-a', 'app-b']);
    const [first] = await inNamespace('quiet')();

    await controller.kill();
    await cluster.annotate('quiet/cm/app-a', { edited: 'yes' });
    await cluster.apply([configMap('quiet/app-c', { env: 'dev' }), configMap('warn/app-z')]);
    controller = await startWithWebhooks(cluster);
    await expect.poll(names('warn')).toContain('app-z');
    await cluster.label('quiet/cm/app-b', { env: 'dev' });
    await expect.poll(names('quiet')).toEqual(['app-a']);
    expect((await inNamespace('quiet')())[0].results).toEqual([first.results[0]]);
    const writes = await cluster.writesBy('heirloom/');
    expect(writes.filter(({ object }) => object.startsWith('quiet/reports/'))).toHaveLength(2);

    await cluster.label('quiet/cm/app-a', { env: 'dev' });
    await expect.poll(inNamespace('quiet')).toEqual([]);
  });
});

test('an object is born with the key that lets it pass, though no watch has brought the label yet', async () => {
  await controller.kill();
  await cluster.apply(namespace('behind'));
  const proxy = await startFaultProxy(cluster);
  controller = await startWithWebhooks({ kubeconfig: proxy.kubeconfig() }, { port: controller.port });
  await applyPolicy(cluster, requiring('behind', 'Deny'));
  proxy.silenceWatches();
  await cluster.label('namespace/behind', { env: 'dev' });
  expect(await create('behind', 'app')).toMatchObject({ status: 201, body: { metadata: { labels: { env: 'dev' } } } });
});

test('while Heirloom is down, requests are admitted', async () => {
  await controller.kill();
  expect(await create('deny', 'app-late', { env: 'test' })).toMatchObject({ status: 201 });
});

test('with no webhook, the status says that Deny only reports', async () => {
  await startController(cluster);
  await expect
    .poll(() => readyOf(cluster, 'deny'))
    .toMatchObject({ status: 'True', message: expect.stringMatching(/only report/) });
});
