// Features that no one page owns, used together: an installed Heirloom with its webhooks on, and one member.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { parse, parseAllDocuments, stringify } from 'yaml';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { configMap, deployment, labeller, namespace, policy, secret, service, treePolicy } from '../support/objects.ts';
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
import { kubeconfigOf, memberSecret } from './members-fleet.ts';

const hub = useCluster({ controllerManager: false, users: [{ name: 'alice' }] });
const member = useCluster({ controllerManager: false });
let controller: Awaited<ReturnType<typeof startWithWebhooks>>;
const team = { inherit: { labels: ['team'] } };
const teamOf = (ref: string) => async () => (await hub.labels(ref)).team;

async function fileOf(name: string, ...objects: object[]) {
  const path = join(hub.plane.folder, `${name}.yaml`);
  await writeFile(path, objects.map((object) => stringify(object)).join('---\n'));
  return path;
}

beforeAll(async () => {
  expect(await heirloom(['install'], { cluster: hub })).toMatchObject({ status: 0 });
  await grant(hub, 'alice', 'tenant', [{ apiGroups: [''], resources: ['namespaces'], verbs: ['get', 'patch'] }]);
  controller = await startWithWebhooks(await hub.asServiceAccount('heirloom-system', 'heirloom'));
});

test('a source is born with the ID that then reaches its copy in a member', async () => {
  await Promise.all([hub, member].map((cluster) => cluster.apply(namespace('fleet'))));
  await member.apply(configMap('fleet/settings'));
  await hub.apply(memberSecret('edge', kubeconfigOf(member)));
  const rules = [{ identify: { prefix: 'owner.example.com' }, to: [{ kind: 'ConfigMap' }] }];
  await applyPolicy(
    hub,
    policy('ids', { from: [{ kind: 'ConfigMap', namespace: 'fleet' }], through: ['same-name'], rules }),
  );

  const writes = await countWrites(hub);
  const [{ metadata }] = await hub.create(configMap('fleet/settings'));
  expect(metadata.labels['owner.example.com/id']).toMatch(/^[0-9a-f-]{36}$/);
  await expect.poll(() => member.labels('fleet/cm/settings')).toEqual(metadata.labels);
  expect((await writes()).filter(({ object }) => object.startsWith('fleet/'))).toEqual([]);

  await deletePolicy(hub, 'ids');
  expect(await member.labels('fleet/cm/settings')).toEqual({});
  expect(await hub.labels('fleet/cm/settings')).toEqual(metadata.labels);
  await hub.remove('heirloom-system/secret/edge');
});

test("in a member with its own Heirloom and webhooks, a lock displaces the hub's value, and each takes back its own", async () => {
  await Promise.all([
    hub.apply([namespace('twin'), configMap('twin/c', { team: 'hub', zone: 'z' })]),
    installCrds(member),
  ]);
  await member.apply([namespace('twin', { team: 'member' }), configMap('twin/c')]);
  // As another user than the hub's, so that the hub's writes go through its webhooks.
  const own = await startWithWebhooks(member.as('own-heirloom', ['system:masters']));
  onTestFinished(() => own.stop().then(() => {}));
  await hub.apply(memberSecret('edge', kubeconfigOf(member)));
  const to = [{ kind: 'ConfigMap' }];
  const rules = [{ inherit: { labels: ['team', 'zone'] }, onConflict: 'Overwrite', to }];
  await applyPolicy(
    hub,
    policy('twin', { from: [{ kind: 'ConfigMap', namespace: 'twin' }], through: ['same-name'], rules }),
  );
  await expect.poll(() => member.labels('twin/cm/c')).toEqual({ team: 'hub', zone: 'z' });

  const writes = await countWrites(member);
  await applyPolicy(
    member,
    treePolicy('twin', [{ ...team, onConflict: 'Overwrite', locked: true, to }], { through: ['namespace'] }),
  );
  await expect.poll(() => problemsOf(hub, 'twin')).toMatchObject([{ reason: 'Conflict', key: 'label team' }]);
  await hub.label('twin/cm/c', { zone: 'y' });
  await expect.poll(() => member.labels('twin/cm/c')).toMatchObject({ team: 'member', zone: 'y' });
  expect((await writes()).filter(({ object }) => object.startsWith('twin/')).map(({ user }) => user)).toEqual([
    'own-heirloom',
    'admin',
  ]);

  await deletePolicy(hub, 'twin');
  await deletePolicy(member, 'twin');
  expect([await member.labels('twin/cm/c'), await member.annotations('twin/cm/c')]).toEqual([{}, {}]);
  await hub.remove('heirloom-system/secret/edge');
});

test("under a locked cluster policy, a tenant's policy is not applied at birth, and never has the locked key", async () => {
  const rights = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'patch'] }];
  await hub.apply([namespace('under', { team: 'admins' }), ...labeller('under', rights)]);
  const to = [{ kind: 'ConfigMap' }];
  const lock = treePolicy('under', [{ ...team, onConflict: 'Overwrite', locked: true, to }], {
    through: ['namespace'],
  });
  const rules = [{ set: { labels: { team: 'tenant', mark: 'x' } }, onConflict: 'Overwrite' }];
  await applyPolicy(hub, lock);
  await applyPolicy(hub, policy('under/mine', { serviceAccountName: 'labeller', priority: 100, from: to, rules }));
  const labels = () => hub.labels('under/cm/c');
  const writes = await countWrites(hub);

  expect((await hub.create(configMap('under/c')))[0].metadata.labels).toEqual({ team: 'admins' });
  await expect.poll(labels).toEqual({ team: 'admins', mark: 'x' });
  expect(await writes()).toMatchObject([{ user: 'system:serviceaccount:under:labeller', status: 200 }]);
  await hub.label('namespace/under', { team: null });
  await expect.poll(labels).toEqual({ mark: 'x' });

  await deletePolicy(hub, 'under');
  await expect.poll(labels).toEqual({ team: 'tenant', mark: 'x' });
  // The lock lets the tenant's account take back what it wrote meanwhile.
  await applyPolicy(hub, lock);
  await expect.poll(labels).toEqual({ mark: 'x' });
  await deletePolicy(hub, 'under/mine');
  expect([await labels(), await hub.annotations('under/cm/c')]).toEqual([{}, {}]);
  await deletePolicy(hub, 'under');
});

test('render and the controller give the same objects the same labels', async () => {
  const objects = [
    namespace('both', { team: 'a' }),
    namespace('both-child', {}, 'both'),
    deployment('both-child/web', { team: 'own' }),
    service('both-child/web', { app: 'web' }),
    configMap('both/c'),
  ];
  const rules = [
    { ...team, onConflict: 'Overwrite' },
    { set: { labels: { tier: 'free' } }, fallback: true, to: [{ kind: 'Service' }] },
  ];
  const both = treePolicy('both', rules);
  const { stdout } = await heirloom([
    'render',
    await fileOf('objects', ...objects),
    '--policy',
    await fileOf('both', both),
  ]);
  await hub.apply(objects);
  await applyPolicy(hub, both);

  const rendered = parseAllDocuments(stdout).map((document) => document.toJS());
  expect(rendered.map(({ metadata }) => metadata.labels.team)).toEqual(['a', 'a', 'a', 'a', 'a']);
  for (const { kind, metadata } of rendered) {
    const live = await hub.labels([metadata.namespace, kind, metadata.name].filter(Boolean).join('/'));
    const plain = Object.entries(live).filter(([key]) => !/^(displaced\.heirloom\.dev|kubernetes\.io)\//.test(key));
    expect(Object.fromEntries(plain)).toEqual(metadata.labels);
  }

  // What GitOps applies from the rendered files is then the objects' own, and outlives the policy.
  await hub.apply(rendered, { manager: 'gitops' });
  await deletePolicy(hub, 'both');
  expect(await hub.labels('both-child/service/web')).toEqual({ team: 'a', tier: 'free' });
});

test('what render has labelled, templates too, costs the controller no write, and render then finds nothing to do', async () => {
  const rules = [{ ...team, onConflict: 'Overwrite', podTemplates: true, to: [{ kind: 'Deployment' }] }];
  const file = await fileOf('ahead', treePolicy('ahead', rules));
  const objects = await fileOf('objects', namespace('ahead', { team: 'a' }), deployment('ahead/web', { team: 'own' }));
  const { stdout } = await heirloom(['render', objects, '--policy', file]);
  await hub.apply(parseAllDocuments(stdout).map((document) => document.toJS()));
  // If it were applied, its write could need a second patch, should it come before the webhook is in effect.
  await hub.create(deployment('ahead/bare'));

  const writes = await countWrites(hub);
  await applyPolicy(hub, treePolicy('ahead', rules));
  const written = (await writes()).map(({ object }) => object).filter((object) => object.startsWith('ahead/'));
  expect(written).toEqual(['ahead/deployments/bare']);

  const live = await fileOf('live', await hub.get('namespace/ahead'), ...(await hub.list('ahead/deploy')));
  expect(await heirloom(['render', live, '--policy', file, '--check'])).toMatchObject({ status: 0, stdout: '' });
  await deletePolicy(hub, 'ahead');
});

test('sync of the installed policies and the controller, both at work, write each object once', async () => {
  const names = Array.from({ length: 12 }, (_, index) => `race/secrets/s${index}`);
  await hub.create([namespace('race', { team: 'a' }), ...names.map((name) => secret(name.replace('/secrets', '')))]);
  await applyPolicy(hub, treePolicy('race', [{ ...team, to: [{ kind: 'Secret' }] }], { admission: false }));
  const writes = await countWrites(hub);

  // The controller sleeps until sync has planned, and has finished before the first of sync's writes arrives.
  const proxy = await startFaultProxy(hub);
  let caughtUp: Promise<void> | undefined;
  const wake = async () => {
    await controller.kill('SIGCONT');
    await vi.waitUntil(async () => (await hub.list('race/secrets', 'team=b')).length === 12, { timeout: 30_000 });
  };
  proxy.before(() => (caughtUp ??= wake()), { when: ({ method }) => method === 'PATCH' });
  onTestFinished(() => controller.kill('SIGCONT'));
  await controller.kill('SIGSTOP');
  await hub.label('namespace/race', { team: 'b' });
  expect(await heirloom(['sync'], { cluster: { kubeconfig: proxy.kubeconfig() } })).toMatchObject({
    status: 0,
    stderr: '',
  });

  const withStatus = async (wanted) =>
    (await writes())
      .filter(({ status }) => status === wanted)
      .map(({ object }) => object)
      .sort();
  expect([await withStatus(200), await withStatus(409)]).toEqual([names.toSorted(), names.toSorted()]);
  await deletePolicy(hub, 'race');
});

test("sync and adopt write nothing with --dry-run, and cover all namespaces, whatever the context's, unless -n is given", async () => {
  await hub.create([
    ...['wide-a', 'wide-b'].flatMap((name) => [namespace(name, { team: 'a' }), configMap(`${name}/bare`)]),
    configMap('wide-b/equal', { team: 'a' }),
  ]);
  const config = parse(await readFile(hub.kubeconfig, 'utf8'));
  config.contexts[0].context.namespace = 'wide-a';
  const cluster = { kubeconfig: await fileOf('kubeconfig-in-a', config) };
  const file = await fileOf('wide', treePolicy('wide', [{ ...team, to: [{ kind: 'ConfigMap' }] }]));
  const writes = await countWrites(hub);
  const changed = async (command: string) => {
    const { stdout } = await heirloom([...command.split(' '), '--policy', file, '--dry-run', '-o', 'json'], {
      cluster,
    });
    return JSON.parse(stdout)
      .changes.map(({ object }) => `${object.namespace}/${object.name}`)
      .sort();
  };

  expect(await Promise.all(['sync', 'sync -A', 'sync -n wide-b', 'adopt wide'].map(changed))).toEqual([
    ['wide-a/bare', 'wide-b/bare'],
    ['wide-a/bare', 'wide-b/bare'],
    ['wide-b/bare'],
    ['wide-b/equal'],
  ]);
  expect(await writes()).toEqual([]);
});

test('sync with a file and the controller leave each other alone', async () => {
  await hub.apply([namespace('side', { team: 'a', zone: 'z' }), configMap('side/c')]);
  const to = [{ kind: 'ConfigMap' }];
  await applyPolicy(hub, treePolicy('side', [{ ...team, to }]));
  const file = await fileOf('zone', {
    ...treePolicy('side', [{ inherit: { labels: ['zone'] }, to }]),
    metadata: { name: 'zone' },
  });
  expect(await heirloom(['sync', '--policy', file], { cluster: hub })).toMatchObject({ status: 0 });
  await hub.label('namespace/side', { team: 'b' });
  await expect.poll(() => hub.labels('side/cm/c')).toEqual({ team: 'b', zone: 'z' });

  await deletePolicy(hub, 'side');
  expect(await hub.labels('side/cm/c')).toEqual({ zone: 'z' });
  expect(await heirloom(['withdraw', 'zone'], { cluster: hub })).toMatchObject({ status: 0 });
  expect([await hub.labels('side/cm/c'), await hub.annotations('side/cm/c')]).toEqual([{}, {}]);
});

test('a locked policy locks nothing in DryRun, adopts what is there, and is taken back by uninstall', async () => {
  await hub.apply([
    namespace('lock', { team: 'a' }),
    namespace('lock-same', { team: 'a' }, 'lock'),
    namespace('lock-other', { team: 'own' }, 'lock'),
  ]);
  const locked = (mode: string) =>
    treePolicy('lock', [{ ...team, onConflict: 'Overwrite', locked: true }], { through: ['namespace-tree'], mode });
  const relabel = () => hub.as('alice').label('namespace/lock-other', { team: 'mine' });

  await applyPolicy(hub, locked('DryRun'));
  await relabel();
  expect(await statusOf(hub, 'lock')).toMatchObject({ counts: { wouldChange: 1, written: 0 } });

  await applyPolicy(hub, locked('Enforce'));
  expect(await teamOf('namespace/lock-other')()).toBe('a');
  await expect(relabel()).rejects.toThrow(/policy lock locks the label team/);
  // Back in DryRun the lock is lifted, and what it wrote is held.
  await applyPolicy(hub, locked('DryRun'));
  await expect
    .poll(() => hub.as('alice').label('namespace/lock', { team: 'b' }).catch(String))
    .toHaveProperty('metadata');
  await expect.poll(() => statusOf(hub, 'lock')).toMatchObject({ counts: { held: 1, wouldChange: 2 } });
  expect(await teamOf('namespace/lock-other')()).toBe('a');
  await hub.label('namespace/lock', { team: 'a' });
  await applyPolicy(hub, locked('Enforce'));

  expect(await heirloom(['adopt', 'lock'], { cluster: hub })).toMatchObject({ status: 0 });
  await expect.poll(() => statusOf(hub, 'lock')).toMatchObject({ counts: { written: 2 } });
  expect(await readyOf(hub, 'lock')).toMatchObject({ status: 'True' });

  expect(await heirloom(['uninstall'], { cluster: hub })).toMatchObject({ status: 0 });
  expect([await teamOf('namespace/lock-same')(), await teamOf('namespace/lock-other')()]).toEqual([undefined, 'mine']);
  await expect
    .poll(() => hub.as('alice').label('namespace/lock', { team: 'free' }).catch(String))
    .toHaveProperty('metadata');
});
