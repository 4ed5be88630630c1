// The promises Quiet and Careful, and Reversible across the controller's absence. Each test starts its own controller.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { freePort, heirloom, startController, startHeirloom } from '../support/heirloom.ts';
import { configMap, crd, namespace, ownedBy, policy, secret, treePolicy } from '../support/objects.ts';
import {
  applyPolicy,
  countWrites,
  deletePolicy,
  installCrds,
  labelOn,
  metadataIn,
  problemsOf,
  readyOf,
  statusOf,
} from '../support/policies.ts';
import { startFaultProxy } from './fault-proxy.ts';

const cluster = useCluster({ controllerManager: false, users: [{ name: 'narrow' }] });
const team = { inherit: { labels: ['team'] } };
const teamOf = (ref: string) => async () => (await cluster.labels(ref)).team;

async function start(connection: { kubeconfig: string } = cluster) {
  const controller = await startController(connection);
  onTestFinished(() => controller.stop().then(() => {}));
  return controller;
}

/** For `proxy.before`: requests wait at `pass` until `open`. */
function closedGate() {
  let arrivals = 0;
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  const pass = () => {
    arrivals++;
    return opened;
  };
  return { pass, open, arrivals: () => arrivals };
}

test('without the CRDs, a cluster or a sound kubeconfig, run gives one line and status 2', async () => {
  const broken = join(cluster.plane.folder, 'broken');
  await writeFile(broken, 'clusters: [');
  const closed = ['--server', `https://127.0.0.1:${await freePort()}`];
  const results = await Promise.all([
    heirloom(['run'], { cluster }),
    heirloom(['run', ...closed], { cluster }),
    heirloom(['run', '--kubeconfig', broken]),
    heirloom(['run']),
    heirloom(['run'], { cluster: cluster.as('narrow') }),
  ]);
  for (const result of results)
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringMatching(/^error: .+\n$/) });
  expect(results[0].stderr).toContain('heirloom install --crds-only');
  expect(results[2].stderr).toContain(broken);
  expect(results[4].stderr).toMatch(/User "narrow" cannot list .* bind this user to the ClusterRole/);
});

describe('with the CRDs', () => {
  beforeAll(() => installCrds(cluster));

  test('a policy that is deleted, or narrowed, while the controller is down is taken back afterwards', async () => {
    await cluster.apply(
      ['gone', 'less'].flatMap((name) => [
        namespace(name, { team: 'a' }),
        configMap(`${name}/c`, { team: 'own' }),
        secret(`${name}/s`),
      ]),
    );
    const everything = () => metadataIn(cluster, ['gone', 'less'], ['cm', 'secrets']);
    const before = await everything();
    const first = await start();
    for (const name of ['gone', 'less'])
      await applyPolicy(cluster, treePolicy(name, [{ ...team, onConflict: 'Overwrite' }]));
    expect(await teamOf('less/cm/c')()).toBe('a');
    await first.kill();

    await cluster.remove('cmp/gone');
    await cluster.apply(treePolicy('less', [{ ...team, to: [{ kind: 'Service' }] }]));
    await start();
    await expect.poll(everything).toEqual(before);
    await expect.poll(() => cluster.exists('cmp/gone')).toBe(false);
    await deletePolicy(cluster, 'less');
  });

  test('after a restore, children first and without managedFields, nothing is withdrawn, and withdrawal still works', async () => {
    await cluster.apply([namespace('old'), configMap('old/parent', { team: 'a' })]);
    await cluster.apply(secret('old/child', { team: 'own' }));
    await cluster.patch('old/secret/child', { metadata: ownedBy(await cluster.get('old/cm/parent')) });
    const spec = {
      from: [{ kind: 'ConfigMap', name: 'parent' }],
      through: ['owner'],
      rules: [{ ...team, onConflict: 'Overwrite' }],
    };
    const first = await start();
    await applyPolicy(cluster, policy('restored', spec));
    await first.stop();

    const backup = await Promise.all(
      ['old/secret/child', 'old/cm/parent', 'cmp/restored'].map((ref) => cluster.get(ref)),
    );
    await cluster.patch('cmp/restored', { metadata: { finalizers: null } });
    for (const ref of ['cmp/restored', 'old/secret/child', 'old/cm/parent']) await cluster.remove(ref);
    const [child, parent, restored] = backup.map(
      ({ status: _, metadata: { uid, resourceVersion, managedFields, ...metadata }, ...rest }) => ({
        ...rest,
        metadata,
      }),
    );

    const writes = await countWrites(cluster);
    const second = await start();
    await cluster.create([child, restored]);
    await expect
      .poll(() => statusOf(cluster, 'restored'))
      .toMatchObject({ counts: { held: 1 }, kinds: [{ kind: 'Secret' }] });
    const [created] = await cluster.create(parent);
    await cluster.patch('old/secret/child', { metadata: ownedBy(created) });
    await expect.poll(() => statusOf(cluster, 'restored')).toMatchObject({ counts: { held: 0, written: 1 } });
    expect(await writes()).toEqual([]);
    await second.stop();

    // With no record of the kinds written, all kinds are swept, even those that the policy no longer names.
    await cluster.patch('cmp/restored', { status: { kinds: null } }, { subresource: 'status' });
    await cluster.patch('cmp/restored', { spec: { rules: [{ ...team, to: [{ kind: 'Service' }] }] } });
    await cluster.remove('cmp/restored');
    await start();
    await expect.poll(() => cluster.exists('cmp/restored')).toBe(false);
    expect(await cluster.labels('old/secret/child')).toEqual({ team: 'own' });
    expect(await cluster.annotations('old/secret/child')).toEqual({});
  });

  test('a missing parent namespace, a forbidden kind and a dead API group hold what is below, and stop nothing else', async () => {
    await cluster.apply([
      namespace('far', {}, 'far-top'),
      configMap('far/owner', { tier: 'gold' }),
      namespace('far-top', { team: 'a' }),
      namespace('far-other', { team: 'o' }),
    ]);
    await cluster.apply([
      { ...secret('far/s'), metadata: { name: 's', namespace: 'far', ...ownedBy(await cluster.get('far/cm/owner')) } },
      secret('far-other/s'),
    ]);
    const first = await start();
    await applyPolicy(cluster, treePolicy('far', [team], { through: ['namespace-tree', 'namespace'] }));
    await applyPolicy(
      cluster,
      policy('tier', {
        from: [{ kind: 'ConfigMap' }],
        through: ['owner'],
        rules: [{ inherit: { labels: ['tier'] }, to: [{ kind: 'Secret' }] }],
      }),
    );
    await first.stop();

    await cluster.label('namespace/far', { 'heirloom.dev/parent': 'far-nowhere' });
    await cluster.label('far/cm/owner', { tier: null });
    await cluster.label('namespace/far-other', { team: 'p' });
    const role = (resources: string) => `
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: narrow}
    rules:
      - {apiGroups: [""], resources: [${resources}], verbs: ["*"]}
      - {apiGroups: [heirloom.dev], resources: ["*"], verbs: ["*"]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: narrow}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: narrow}
    subjects: [{kind: User, name: narrow}]`;
    await cluster.apply(role('namespaces, secrets'));
    await cluster.apply(`
    apiVersion: apiregistration.k8s.io/v1
    kind: APIService
    metadata: {name: v1.dead.example.com}
    spec: {group: dead.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: far, name: none}}`);
    await expect
      .poll(() =>
        cluster
          .request('GET', '/apis', {
            headers: { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' },
          })
          .then(JSON.stringify),
      )
      .toContain('Stale');

    await start(cluster.as('narrow'));
    await expect.poll(teamOf('far-other/secret/s')).toBe('p');
    await expect
      .poll(() => statusOf(cluster, 'tier'))
      .toMatchObject({
        conditions: [{ status: 'True' }],
        counts: { held: 1 },
        problems: [{ object: 'ConfigMap', reason: 'KindUnreadable', message: expect.stringContaining('forbidden') }],
      });
    await expect
      .poll(() => problemsOf(cluster, 'far'))
      .toContainEqual(expect.objectContaining({ object: 'API group dead.example.com' }));
    expect(await cluster.labels('far/secret/s')).toEqual({ team: 'a', tier: 'gold' });

    await cluster.remove('apiservice/v1.dead.example.com');
    await cluster.apply(role('"*"'));
    await expect.poll(() => cluster.labels('far/secret/s'), { timeout: 60_000 }).toEqual({ team: 'a' });
    for (const name of ['far', 'tier']) await deletePolicy(cluster, name);
  });

  test('an object that is deleted, or replaced, while its write is on the way is not created, and its successor is judged afresh', async () => {
    await cluster.apply([namespace('race', { team: 'a' }), secret('race/deleted'), secret('race/replaced')]);
    const proxy = await startFaultProxy(cluster);
    const patchOf = (name: string) => ({
      times: 1,
      when: ({ method, url }) => method === 'PATCH' && url.includes(`/secrets/${name}`),
    });
    const writes = await countWrites(cluster);
    await start({ kubeconfig: proxy.kubeconfig() });

    proxy.before(() => cluster.remove('race/secret/deleted'), patchOf('deleted'));
    await applyPolicy(cluster, treePolicy('race', [{ ...team, to: [{ name: 'deleted' }] }]));
    proxy.before(
      () => cluster.remove('race/secret/replaced').then(() => cluster.create(secret('race/replaced', { team: 'own' }))),
      patchOf('replaced'),
    );
    await applyPolicy(cluster, treePolicy('race', [{ ...team, to: [{ kind: 'Secret' }] }]));

    await expect.poll(() => problemsOf(cluster, 'race')).toMatchObject([{ reason: 'Conflict' }]);
    expect(await labelOn(cluster, 'race/secrets', 'team')).toEqual(['own']);
    await deletePolicy(cluster, 'race');
    expect((await writes()).map(({ status }) => status >= 400)).toEqual([true, true]);
  });

  test('a deleted policy waits for the write that is on its way, and then takes that back too', async () => {
    await cluster.create([namespace('slow', { team: 'a' }), secret('slow/s')]);
    const proxy = await startFaultProxy(cluster);
    const gate = closedGate();
    proxy.before(gate.pass, { times: 1, when: ({ method, url }) => method === 'PATCH' && url.includes('/secrets/') });
    await start({ kubeconfig: proxy.kubeconfig() });
    await cluster.apply(treePolicy('slow', [{ ...team, to: [{ kind: 'Secret' }] }]));
    await expect.poll(gate.arrivals).toBe(1);

    await cluster.remove('cmp/slow');
    await expect.poll(() => readyOf(cluster, 'slow')).toMatchObject({ reason: 'Withdrawing' });
    // Another policy's whole start gives this one time enough to go, if it would.
    await applyPolicy(cluster, treePolicy('idle', [team], { through: ['namespace-tree'] }));
    expect(await cluster.exists('cmp/slow')).toBe(true);

    const writes = await countWrites(cluster);
    gate.open();
    await expect.poll(() => cluster.exists('cmp/slow')).toBe(false);
    expect((await writes()).map(({ patch }) => patch.metadata.labels.team)).toEqual(['a', null]);
    await deletePolicy(cluster, 'idle');
  });

  test('a deleted policy reads afresh, and so finds a copy that no watch has brought; of Secrets, only metadata', async () => {
    await cluster.apply([namespace('deaf', { team: 'a' }), secret('deaf/s')]);
    const proxy = await startFaultProxy(cluster);
    const ofSecrets = ({ url }) => url.includes('/secrets') && !url.includes('/heirloom-system/');
    proxy.before(closedGate().pass, { when: (request) => request.watch && ofSecrets(request) });
    await start({ kubeconfig: proxy.kubeconfig() });
    const to = [{ kind: 'Secret' }, { kind: 'Secre*', fields: { 'data.password': '*' } }];
    await applyPolicy(cluster, treePolicy('deaf', [{ ...team, to }]));

    const { labels, annotations } = (await cluster.get('deaf/secret/s')).metadata;
    await cluster.create({
      ...secret('deaf/copy'),
      metadata: { namespace: 'deaf', name: 'copy', labels, annotations },
    });
    expect(await teamOf('deaf/secret/copy')()).toBe('a');
    await deletePolicy(cluster, 'deaf');
    expect(await labelOn(cluster, 'deaf/secrets', 'team')).toEqual([undefined, undefined]);

    const requests = proxy.requests.filter(ofSecrets);
    expect(new Set(requests.map(({ method, watch }) => (watch ? 'WATCH' : method)))).toEqual(
      new Set(['GET', 'WATCH', 'PATCH']),
    );
    expect(requests.filter(({ accept }) => !accept.split(',')[0].includes('as=PartialObjectMetadata'))).toEqual([]);
  });

  test('run heeds -n, --reserved-key and --concurrency, and needs no address to serve', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const labels = { team: 'a', 'mine.example.com/key': 'x' };
    await cluster.create([namespace('flags', labels), namespace('flags-home', labels), secret('flags-home/s')]);
    await cluster.create(names.map((name) => secret(`flags/${name}`)));
    const proxy = await startFaultProxy(cluster);
    const gate = closedGate();
    proxy.before(gate.pass, { when: ({ method, url }) => method === 'PATCH' && url.includes('/secrets/') });
    const flags =
      '-n flags-home --reserved-key mine.example.com/* --concurrency 2 --health-address 0 --metrics-address 0';
    const controller = startHeirloom(['run', ...flags.split(' ')], { KUBECONFIG: proxy.kubeconfig() });
    onTestFinished(() => controller.stop().then(() => {}));

    await cluster.apply(treePolicy('flags', [{ inherit: { labels: ['*'] }, to: [{ kind: 'Secret' }] }]));
    await expect.poll(gate.arrivals).toBe(2);
    await applyPolicy(cluster, treePolicy('idle', [team], { through: ['namespace-tree'] }));
    expect(gate.arrivals()).toBe(2);

    gate.open();
    await expect.poll(() => readyOf(cluster, 'flags')).toMatchObject({ status: 'True' });
    for (const name of names) expect(await cluster.labels(`flags/secret/${name}`)).toEqual({ team: 'a' });
    expect(await cluster.labels('flags-home/secret/s')).toEqual({});
    await Promise.all(['flags', 'idle'].map((name) => deletePolicy(cluster, name)));
  });

  test('kinds are followed as their CRDs come and go, and only those that a policy involves are watched', async () => {
    await cluster.apply(namespace('late', { team: 'a' }));
    const earlier = (await cluster.requestsBy('heirloom/')).length;
    await start();
    await applyPolicy(cluster, treePolicy('late', [{ ...team, to: [{ kind: 'Widget' }] }], { through: ['namespace'] }));
    expect(await problemsOf(cluster, 'late')).toMatchObject([{ object: 'Widget', reason: 'KindNotInstalled' }]);

    await cluster.apply([
      crd('Widget'),
      { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w', namespace: 'late' } },
    ]);
    await expect.poll(teamOf('late/widget/w')).toBe('a');
    const watched = (await cluster.requestsBy('heirloom/'))
      .slice(earlier)
      .filter(({ verb }) => verb === 'watch')
      .map(({ resource }) => resource);
    // A Widget's operator would show a reaction in the workloads and Services that it owns.
    expect(
      new Set(watched.filter((resource) => !/metadata|apiservices|customresourcedefinitions|secrets/.test(resource))),
    ).toEqual(new Set(['namespaces', 'widgets', 'deployments', 'statefulsets', 'daemonsets', 'services']));

    await cluster.remove('crd/widgets.example.com');
    await expect.poll(() => problemsOf(cluster, 'late')).toMatchObject([{ reason: 'KindNotInstalled' }]);
    await deletePolicy(cluster, 'late');
  });

  test('one change at the root of 1,000 namespaces costs 1,000 writes, and a restart costs none', async () => {
    const nameOf = (index: number) => (index === 0 ? 'tree' : `tree-${index}`);
    const children = Array.from({ length: 1000 }, (_, index) =>
      namespace(nameOf(index + 1), {}, nameOf(Math.floor(index / 10))),
    );
    await cluster.apply(namespace('tree'));
    await Promise.all(
      Array.from({ length: 10 }, (_, part) => cluster.create(children.slice(part * 100, part * 100 + 100))),
    );
    const first = await start();
    await applyPolicy(cluster, treePolicy('tree', [team], { through: ['namespace-tree'] }));

    const writes = await countWrites(cluster);
    await cluster.label('namespace/tree', { team: 'big' });
    await expect
      .poll(() => statusOf(cluster, 'tree'), { timeout: 90_000 })
      .toMatchObject({ counts: { written: 1000 } });
    expect(await writes()).toHaveLength(1000);
    expect(await cluster.list('namespaces', 'team=big')).toHaveLength(1001);
    await first.stop();

    // The one write that is asked for after the restart shows that the controller has been through all the rest.
    const before = (await cluster.writesBy('heirloom/')).length;
    await start();
    await cluster.label('namespace/tree-1000', { team: null });
    await expect.poll(teamOf('namespace/tree-1000')).toBe('big');
    expect((await cluster.writesBy('heirloom/')).slice(before).map(({ object }) => object)).toEqual([
      'namespaces/tree-1000',
    ]);
    expect(await readyOf(cluster, 'tree')).toMatchObject({ status: 'True' });
  });
});
