// What one tenant, or one namespace's webhook, does must not hold up anybody else.
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { configMap, labeller, namespace, policy, treePolicy } from '../support/objects.ts';
import { applyPolicy, deletePolicy, installCrds, problemsOf, readyOf } from '../support/policies.ts';
import { startThirdPartyWebhook } from '../support/third-party-webhook.ts';
import { FaultProxy } from './fault-proxy.ts';

const cluster = useCluster({ controllerManager: false });
const teamOf = (ref: string) => async () => (await cluster.labels(ref)).team;
const rights = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'patch'] }];
const marking = (home: string, path: string) =>
  policy(`${home}/marks`, {
    serviceAccountName: 'labeller',
    from: [{ kind: 'ConfigMap', fields: { [path]: '*' } }],
    rules: [{ set: { labels: { marked: 'yes' } } }],
  });
const isTenantsRead = ({ url, accept }) =>
  url.startsWith('/api/v1/namespaces/shop/configmaps?') && !accept?.includes('PartialObjectMetadata');
let controller: Awaited<ReturnType<typeof startController>>;
let proxy: FaultProxy;

beforeAll(async () => {
  await installCrds(cluster);
  await cluster.apply([
    namespace('org', { team: 'a' }),
    ...['shop', 'bank', 'stuck'].map((name) => namespace(name, {}, 'org')),
    ...labeller('shop', rights),
    ...labeller('stuck', []),
    ...['a', 'b'].map((name) => ({ ...configMap(`shop/${name}`), data: { [name]: 'x' } })),
  ]);
  await cluster.create(Array.from({ length: 100 }, (_, index) => configMap(`bank/c${index}`)));
  proxy = await new FaultProxy(cluster).listen();
  controller = await startController({ kubeconfig: proxy.kubeconfig() }, ['--concurrency', '2']);
  return () => proxy.close();
});

const evaluations = async () => Number(/^heirloom_evaluations_total (\d+)/m.exec(await controller.metrics())?.[1]);
const marked = () => Promise.all(['a', 'b'].map(async (name) => (await cluster.labels(`shop/cm/${name}`)).marked));

test("a tenant's edits read and plan only its own namespace, and an account with no rights has nothing read", async () => {
  const rules = [{ inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }] }];
  await applyPolicy(cluster, treePolicy('org', rules, { from: [{ kind: 'Namespace' }] }));
  await applyPolicy(cluster, marking('shop', 'data.a'));
  const [before, earlier] = [await evaluations(), proxy.requests.length];
  for (const name of ['b', 'a', 'b']) {
    await applyPolicy(cluster, marking('shop', `data.${name}`));
    expect(await marked()).toEqual(name === 'a' ? ['yes', undefined] : [undefined, 'yes']);
  }
  expect((await evaluations()) - before).toBeLessThan(100);
  expect(controller.logs()).not.toContain('KindForbidden');

  await cluster.apply(marking('stuck', 'data'));
  await expect.poll(() => readyOf(cluster, 'stuck/marks')).toMatchObject({ reason: 'ServiceAccountPowerless' });
  const reads = proxy.requests.filter(({ method, url }) => method === 'GET' && /\/configmaps\?/.test(url));
  const pathsOf = (requests) => [...new Set(requests.map(({ url }) => url.split('?')[0]))];
  const own = ['/api/v1/namespaces/shop/configmaps'];
  expect(pathsOf(reads.filter(({ accept }) => !accept?.includes('PartialObjectMetadata')))).toEqual(own);
  expect(pathsOf(reads.filter((each) => proxy.requests.indexOf(each) >= earlier))).not.toContain('/api/v1/configmaps');
  await deletePolicy(cluster, 'stuck/marks');
});

test("while a tenant's list hangs, its values stay and everybody's other keys are written", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  proxy.before(() => released, { when: isTenantsRead });
  await cluster.apply(marking('shop', 'data.other'));
  await cluster.label('namespace/org', { team: 'b' });
  for (const ref of ['bank/cm/c99', 'shop/cm/b']) await expect.poll(teamOf(ref)).toBe('b');
  expect(await marked()).toEqual([undefined, 'yes']);

  release();
  proxy.heal();
  await expect.poll(marked).toEqual([undefined, undefined]);
  await deletePolicy(cluster, 'shop/marks');
  await cluster.create(configMap('shop/later'));
  await expect.poll(teamOf('shop/cm/later')).toBe('b');
});

test("if a tenant's list fails, it is told so, and its namespace's objects are still followed", async () => {
  proxy.refuse(500, { when: isTenantsRead });
  await cluster.apply(marking('shop', 'data.a'));
  await expect.poll(() => problemsOf(cluster, 'shop/marks')).toMatchObject([{ reason: 'KindUnreadable' }]);
  await cluster.create(configMap('shop/meanwhile'));
  await expect.poll(teamOf('shop/cm/meanwhile')).toBe('b');
  expect(await marked()).toEqual([undefined, undefined]);
  await deletePolicy(cluster, 'shop/marks');
  proxy.heal();
});

test('a webhook that hangs in one namespace holds up no write elsewhere', async () => {
  let calls = 0;
  const webhook = {
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['UPDATE'] }],
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'stuck' } },
    timeoutSeconds: 30,
  };
  await cluster.create(Array.from({ length: 10 }, (_, index) => configMap(`stuck/c${index}`)));
  await expect.poll(teamOf('stuck/cm/c9')).toBe('b');
  await startThirdPartyWebhook(cluster, 'Validating', webhook, ({ object }) => {
    calls++;
    return object.metadata.labels.team === 'c' ? new Promise(() => {}) : { allowed: true };
  });
  await expect
    .poll(() => cluster.label('stuck/cm/c0', { probe: `p${Date.now()}` }).then(() => calls))
    .toBeGreaterThan(0);

  calls = 0;
  await cluster.label('namespace/stuck', { team: 'c' });
  await expect.poll(() => calls).toBeGreaterThanOrEqual(2);
  await cluster.label('namespace/bank', { team: 'd' });
  await expect.poll(teamOf('bank/cm/c99')).toBe('d');
  // None of the writes that hang has timed out yet.
  expect(controller.logs()).not.toContain('cannot write');
});
