// The walk of docs/guides/safe-changes.md: two typos, a staged rollout, and the history of it all.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { configMap, namespace, treePolicy } from '../support/objects.ts';
import {
  applyPolicy,
  countWrites,
  deletePolicy,
  installCrds,
  labelOn,
  readyOf,
  statusOf,
} from '../support/policies.ts';
import { grant, startWithWebhooks, webhooksOf } from '../support/webhooks.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { oneShot } from './one-shot.ts';

const cluster = useCluster();
const { run, json, file } = oneShot(cluster);
const team = (root, inherit = { labels: ['team'] }) =>
  treePolicy(root, [{ inherit, to: [{ kind: 'ConfigMap', name: 'c*' }] }], { safety: { maxChanges: 5 } });
const valuesIn = async (name, key = 'team') => [...new Set(await labelOn(cluster, `${name}/cm`, key, 'mine'))];
const pendingOf = (id) => async () => (await statusOf(cluster, id)).pending;
const ready = (id) => expect.poll(() => readyOf(cluster, id)).toMatchObject({ status: 'True' });

async function warningsFor(body) {
  const path = '/apis/heirloom.dev/v1alpha1/clustermetadatapolicies/shop?dryRun=All';
  const headers = { 'content-type': 'application/merge-patch+json' };
  return (await cluster.request('PATCH', path, { body, headers })).headers.warning?.toString();
}

async function fill(name, labels = {}) {
  const maps = Array.from({ length: 6 }, (_, index) => configMap(`${name}/c${index}`, { mine: 'yes' }));
  await cluster.apply([namespace(name, { team: 'web', ...labels }), ...maps]);
}

beforeAll(() => installCrds(cluster));

test('with no controller, plan warns, sync stops, and only --approve or withdraw writes', async () => {
  await fill('once');
  const policy = `--policy ${file(team('once'))}`;
  expect(await run(`sync ${policy}`)).toMatchObject({ status: 0 });
  await cluster.label('namespace/once', { team: 'api' });
  const { stdout } = await run(`plan ${policy}`);
  expect(stdout).toContain('Would wait for approval: 6 objects');
  expect(stdout).toContain(`run "heirloom sync --approve ${policy}"`);
  expect(stdout).toContain('Would change nothing now, and 6 objects once approved: 6 to update.');
  expect(await run(`sync ${policy}`)).toMatchObject({ status: 1, stdout: expect.stringContaining('sync --approve') });
  expect(await valuesIn('once')).toEqual(['web']);
  expect(await run(`sync --approve ${policy}`)).toMatchObject({ status: 0 });
  expect(await valuesIn('once')).toEqual(['api']);
  expect(await run('withdraw once')).toMatchObject({ status: 0 });
  expect(await valuesIn('once')).toEqual([undefined]);
});

test('a view of one namespace, or of a policy in DryRun, counts the whole cluster against the limit', async () => {
  const maps = ['wide', 'wide-a'].flatMap((name) => [0, 1, 2].map((index) => configMap(`${name}/c${index}`)));
  await cluster.apply([namespace('wide', { team: 'web' }), namespace('wide-a', {}, 'wide'), ...maps]);
  const policy = `--policy ${file(team('wide'))}`;
  await run(`sync ${policy}`);
  await cluster.apply(configMap('wide-a/c3'));
  const moved = `--with ${file(namespace('wide', { team: 'api' }))} -n wide-a`;
  const trial = `--policy ${file({ ...team('wide'), spec: { ...team('wide').spec, mode: 'DryRun' } })}`;
  const [plan, explained, map, tried, triedMap] = await Promise.all([
    json(`plan ${policy} ${moved}`),
    run(`explain cm/c0 ${policy} ${moved}`),
    json(`map ${policy} ${moved}`),
    run(`plan ${trial} ${moved}`),
    json(`map ${trial} ${moved}`),
  ]);
  const waiting = [{ policy: 'wide', objects: 6 }];
  const timing = { now: 1, onceApproved: 3 };
  expect(plan).toMatchObject({ waiting, totals: { objects: 4, timing } });
  expect(explained.stdout).toContain('team: web  (api waits for approval)');
  // Without an approval, the new ConfigMap gets its siblings' value, and then waits with them.
  expect(map).toMatchObject({ waiting: [{ objects: 7 }], written: 1 });
  expect(tried.stdout).toContain('once you set the mode of wide to Enforce, and apply the objects of --with');
  expect(tried.stdout).toContain(`"heirloom sync --approve ${trial} -n wide-a"`);
  expect(triedMap.ifEnforced).toMatchObject({ waiting, timing });
  expect(JSON.stringify(triedMap.notes)).toContain('"its policy is in DryRun"');
  await run('withdraw wide');
});

test('each approval has its own history entry, even if the one before is still being written', async () => {
  await Promise.all([fill('stage-dev'), fill('stage-prod')]);
  await cluster.apply(configMap('stage-prod/c6', { mine: 'yes' }));
  const proxy = await startFaultProxy(cluster);
  const controller = await startController({ kubeconfig: proxy.kubeconfig() });
  await applyPolicy(cluster, team('stage'));
  await cluster.apply(team('stage', { labels: ['team'], rename: { team: 'squad' } }));
  await expect.poll(pendingOf('stage')).toMatchObject({ objects: 13 });
  const { id } = await pendingOf('stage')();

  // One write of the first stage is held back until the second stage has been written.
  const prodIsWritten = () => expect.poll(() => valuesIn('stage-prod')).toEqual([undefined]);
  proxy.before(prodIsWritten, {
    when: ({ method, url }) => method === 'PATCH' && url.includes('stage-dev/configmaps/c0'),
  });
  await cluster.annotate('cmp/stage', { 'heirloom.dev/approve': `${id}=stage-dev` });
  await expect.poll(pendingOf('stage')).toMatchObject({ objects: 7 });
  await cluster.annotate('cmp/stage', { 'heirloom.dev/approve': id });
  const removals = async () => (await json('history stage')).entries.filter(({ action }) => action === 'remove');
  await expect.poll(removals).toMatchObject([
    { objects: 6, approved: true },
    { objects: 7, approved: true },
  ]);

  await cluster.patch('cmp/stage', { spec: { safety: null } });
  await deletePolicy(cluster, 'stage');
  await controller.stop();
});

describe('with the controller', { sequential: true }, () => {
  let controller: Awaited<ReturnType<typeof startWithWebhooks>>;
  beforeAll(async () => {
    await Promise.all([fill('shop-dev', { env: 'dev' }), fill('shop-prod', { env: 'prod' })]);
    controller = await startWithWebhooks(cluster);
  });
  afterAll(() => controller.stop());

  test('a mistyped key brings warnings, waits, and is undone with no write', async () => {
    await applyPolicy(cluster, team('shop'));
    await expect.poll(() => webhooksOf(cluster, 'validating')).not.toEqual([]);
    const writes = await countWrites(cluster);
    const body = { spec: team('shop', { labels: ['taem'] }).spec };
    await expect.poll(() => warningsFor(body)).toMatch(/takes the label team from 12 objects.*taem/);
    expect(await warningsFor({ spec: { ...body.spec, safety: null } })).toContain('also lifts safety.maxChanges');

    await cluster.patch('cmp/shop', body);
    await expect
      .poll(() => readyOf(cluster, 'shop'))
      .toMatchObject({ reason: 'AwaitingApproval', message: expect.stringContaining('heirloom approve shop') });
    expect(await controller.metrics()).toMatch(/^heirloom_objects_waiting\S* 12$/m);
    expect(await cluster.kubectl('get', 'cmp', 'shop')).toMatch(/WAITING.*\nshop +False.* 12 +\w+\n/);
    for (const command of ['audit', 'explain cm/c0 -n shop-dev'])
      expect((await run(command)).stdout).toMatch(/heirloom approve shop/);
    expect((await run('map -o json')).stdout).toContain('heirloom approve shop');
    await applyPolicy(cluster, team('shop'));
    expect(await writes()).toEqual([]);
  });

  test('a mistyped value waits through a restart, and a new object matches its siblings', async () => {
    const writes = await countWrites(cluster);
    await cluster.label('namespace/shop-prod', { team: 'wbe' });
    await expect.poll(pendingOf('shop')).toMatchObject({
      objects: 6,
      changes: [{ key: 'label team', from: 'web', to: 'wbe', source: 'Namespace shop-prod' }],
    });
    const { id } = await pendingOf('shop')();
    await cluster.annotate('shop-prod/cm/c0', { edited: 'yes' });
    await controller.stop();
    controller = await startWithWebhooks(cluster);
    const late = configMap('shop-prod/c6', { mine: 'yes' });
    const tryCreating = () =>
      cluster.request('POST', '/api/v1/namespaces/shop-prod/configmaps?dryRun=All', { body: late });
    await expect.poll(async () => (await tryCreating()).body.metadata.labels.team).toBe('web');
    await cluster.create(late);
    await expect.poll(pendingOf('shop')).toMatchObject({ id, objects: 7 });
    expect(await valuesIn('shop-prod')).toEqual(['web']);

    await cluster.label('namespace/shop-prod', { team: 'web' });
    await ready('shop');
    expect((await writes()).filter(({ resource }) => resource === 'configmaps')).toEqual([]);
  });

  test('a small change that joins a wait is not released by a sync of its namespace alone', async () => {
    await cluster.apply([namespace('shop-small', { team: 'web' }), configMap('shop-small/c0', { mine: 'yes' })]);
    await expect.poll(() => valuesIn('shop-small')).toEqual(['web']);
    await cluster.label('namespace/shop-prod', { team: 'oops' });
    await expect.poll(pendingOf('shop')).toMatchObject({ objects: 7 });
    await cluster.label('namespace/shop-small', { team: 'oops' });
    await expect.poll(pendingOf('shop')).toMatchObject({ objects: 8 });
    expect(await run('sync -n shop-small')).toMatchObject({ status: 1 });
    expect((await run('explain cm/c0 -n shop-small')).stdout).toContain('heirloom approve shop');
    expect(await run('approve shop --dry-run --yes')).toMatchObject({ status: 0 });
    expect((await run('approve shop --namespace-selector env:dev')).stderr).toContain('as in env=dev');
    expect(await valuesIn('shop-small')).toEqual(['web']);

    const approving = (value) => warningsFor({ metadata: { annotations: { 'heirloom.dev/approve': value } } });
    const { id } = await pendingOf('shop')();
    expect(await approving('true')).toContain(`the id of what waits is ${id}`);
    expect(await approving(`${id}=shop-prdo`)).toMatch(/no such namespace; did you mean .*shop-prod/);
    expect(await approving(`${id}=shop-prod`)).toBeUndefined();

    await cluster.remove('shop-small/cm/c0');
    await cluster.label('namespace/shop-prod', { team: 'web' });
    await ready('shop');
  });

  test('withdrawing a live policy, whose webhook puts the values back, reports no change', async () => {
    const { totals, failures } = JSON.parse(
      (await run('withdraw shop -n shop-dev -o json --as sre --as-group system:masters')).stdout,
    );
    expect([totals.objects, failures.length]).toEqual([0, 6]);
    expect(await valuesIn('shop-dev')).toEqual(['web']);
  });

  test('a rename goes to env=dev first, and to the rest from Git', async () => {
    await cluster.apply(team('shop', { labels: ['team'], rename: { team: 'squad' } }));
    await expect.poll(pendingOf('shop')).toMatchObject({ objects: 13 });
    expect(await run('approve shop')).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
    expect(await run('approve shop --namespace-selector env=dev --yes')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Still waiting: 7 objects'),
    });
    await expect.poll(() => valuesIn('shop-dev')).toEqual([undefined]);
    expect(await valuesIn('shop-prod')).toEqual(['web']);

    await cluster.annotate('cmp/shop', { 'heirloom.dev/approve': (await pendingOf('shop')()).id });
    await ready('shop');
    expect([await valuesIn('shop-prod'), await valuesIn('shop-prod', 'squad')]).toEqual([[undefined], ['web']]);
  });

  test('the history says who changed what, and how to undo it', async () => {
    await cluster.label('namespace/shop-dev', { team: 'api' }, { manager: 'someone' });
    await expect.poll(pendingOf('shop')).toMatchObject({ objects: 6 });
    expect(await run('approve shop --yes')).toMatchObject({ status: 0 });
    const entries = async () => (await json('history shop')).entries;
    await expect
      .poll(async () => (await entries()).at(-1))
      .toMatchObject({ from: 'web', to: 'api', objects: 6, source: 'Namespace shop-dev', manager: 'someone' });
    const stages = (await entries()).filter(({ key, from }) => key === 'label team' && from === 'web');
    expect(stages.map(({ objects }) => objects)).toEqual([6, 7]);
    expect((await run('history')).stdout).toContain('to undo: kubectl label namespace shop-dev team=web --overwrite');
    expect((await run('explain cm/c0 -n shop-dev')).stdout).toContain('someone');
    expect(controller.logs()).toMatch(/"manager":"someone".*"msg":"changed"/);
    await expect
      .poll(async () => (await cluster.list('default/events')).map(({ reason }) => reason))
      .toContain('Changed');
  });

  test('approve shows only the changes that it releases, and an apply meanwhile keeps the earlier value', async () => {
    const rules = (key) => [
      { inherit: { labels: [key] }, onConflict: 'Overwrite', to: [{ kind: 'ConfigMap', name: 'c*' }] },
    ];
    await fill('two', { size: 'small', zone: 'north' });
    const body = { ...configMap('two/c0', { size: 'mine' }), data: { a: 'b' } };
    const headers = { 'content-type': 'application/apply-patch+yaml' };
    const apply = () =>
      cluster.request('PATCH', '/api/v1/namespaces/two/configmaps/c0?fieldManager=git', { body, headers });
    await apply();
    for (const name of ['size', 'zone'])
      await applyPolicy(cluster, {
        ...treePolicy('two', rules(name), { safety: { maxChanges: 5 } }),
        metadata: { name },
      });
    await cluster.label('namespace/two', { size: 'large', zone: 'south' });
    for (const name of ['size', 'zone']) await expect.poll(pendingOf(name)).toMatchObject({ objects: 6 });
    expect((await apply()).body.metadata.labels.size).toBe('small');
    const { stdout } = await run('approve size --dry-run');
    expect(stdout).toContain('small → large');
    expect(stdout).not.toContain('south');
    for (const name of ['size', 'zone']) await cluster.patch(`cmp/${name}`, { spec: { safety: null } });
    for (const name of ['size', 'zone']) await deletePolicy(cluster, name);
  });

  test('deleting the policy waits too', async () => {
    await cluster.remove('cmp/shop');
    await expect.poll(pendingOf('shop')).toMatchObject({ objects: 13 });
    expect((await readyOf(cluster, 'shop')).message).toMatch(/being deleted.*onDelete to Retain/);
    expect(await valuesIn('shop-dev', 'squad')).toEqual(['api']);
    expect(await run('approve shop --yes')).toMatchObject({ status: 0 });
    await expect.poll(() => cluster.exists('cmp/shop')).toBe(false);
    expect(await valuesIn('shop-dev', 'squad')).toEqual([undefined]);
  });
});

describe('with two replicas', { sequential: true }, () => {
  const start = () => startController(cluster, ['--leader-elect', '--lease-seconds', '3']);
  let standby: Awaited<ReturnType<typeof start>>;

  test('a new leader keeps a wait and its id, and takes up the approval', async () => {
    await Promise.all([fill('pair'), cluster.apply(namespace('heirloom-system'))]);
    const leader = await start();
    await applyPolicy(cluster, team('pair'));
    standby = await start();
    await cluster.label('namespace/pair', { team: 'api' });
    await expect.poll(pendingOf('pair')).toMatchObject({ objects: 6 });
    const { id } = await pendingOf('pair')();

    await leader.kill();
    await cluster.create(configMap('pair/c6', { mine: 'yes' }));
    await expect.poll(pendingOf('pair')).toMatchObject({ id, objects: 7 });
    expect(await valuesIn('pair')).toEqual(['web']);
    await cluster.annotate('cmp/pair', { 'heirloom.dev/approve': id });
    await expect.poll(() => valuesIn('pair')).toEqual(['api']);
    await ready('pair');
  });

  test('a tenant cannot approve a cluster policy, even one that she may read', async () => {
    await grant(cluster, 'alice', 'reads-all', [{ apiGroups: ['*'], resources: ['*'], verbs: ['list', 'get'] }]);
    const ownPolicies = { apiGroups: ['heirloom.dev'], resources: ['metadatapolicies'], verbs: ['patch'] };
    await grant(cluster, 'alice', 'own-policies', [ownPolicies], 'pair');
    await cluster.label('namespace/pair', { team: 'ops' });
    await expect.poll(pendingOf('pair')).toMatchObject({ objects: 7 });
    expect(await run('approve pair -n pair --yes --as alice')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/patch.*clustermetadatapolicies/),
    });
    expect(await valuesIn('pair')).toEqual(['api']);
  });

  test('values whose source has gone are counted as held', async () => {
    await cluster.label('namespace/pair', { team: 'api' });
    await ready('pair');
    expect(await standby.metrics()).toMatch(/^heirloom_objects_held\S* 0$/m);
    await cluster.patch('cmp/pair', { spec: { from: [{ kind: 'Namespace', name: 'piar' }] } });
    await expect.poll(() => standby.metrics()).toMatch(/^heirloom_objects_held\S* 7$/m);
  });

  test('uninstall does not wait', async () => {
    expect(await run('uninstall')).toMatchObject({ status: 0, stdout: expect.stringContaining('7 objects') });
    expect(await valuesIn('pair')).toEqual([undefined]);
  });
});
