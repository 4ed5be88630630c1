// Heirloom beside those who apply server-side: the real Helm and kubectl, and requests as Flux and Argo CD send them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { configMap, deployment, labeller, namespace, policy } from '../support/objects.ts';
import { applyPolicy, deletePolicy, installCrds } from '../support/policies.ts';
import { run } from '../support/run.ts';
import { condaTool } from '../support/tools.ts';
import { startWithWebhooks } from '../support/webhooks.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { oneShot } from './one-shot.ts';

const cluster = useCluster({ controllerManager: false });
const cli = oneShot(cluster);
const helms = {};

beforeAll(async () => {
  await installCrds(cluster);
  for (const version of [3, 4]) helms[version] = await condaTool(`kubernetes-helm=${version}`, 'helm');
});

const team = (value?: string) => (value ? { team: value } : {});
const teamOf = async (ref) => (await cluster.labels(ref)).team;
const textOf = async (ref) => JSON.stringify((await cluster.get(ref)).metadata);
const writesTo = async (object) =>
  (await cluster.writesBy('heirloom/')).filter((write) => write.object === object && write.status === 200);

/** A policy that hands the label and the annotation `team` down from the namespace of its name. */
function teamPolicy(name, rule = {}, spec = {}) {
  const inherit = { labels: ['team'], annotations: ['team'] };
  const rules = [{ inherit, to: [{ kind: 'ConfigMap' }, { kind: 'Deployment' }], ...rule }];
  return policy(name, { from: [{ kind: 'Namespace', name }], through: ['namespace'], rules, ...spec });
}

function source(name, value = 'blue') {
  return cluster.apply({ ...namespace(name), metadata: { name, labels: team(value), annotations: team(value) } });
}

/** A Deployment with `team` as a label, as an annotation, and in its pod template. */
function web(name, value?: string) {
  const object = deployment(`${name}/web`, team(value), value && { annotations: team(value) });
  object.spec.template.metadata.labels = { app: 'web', ...team(value) };
  return object;
}

/** Those three values. While Heirloom still claims a key, it is not settled, and this says so. */
async function teamsOf(name) {
  const { metadata, spec } = await cluster.get(`${name}/deploy/web`);
  const ours = metadata.managedFields.filter(({ manager }) => manager.startsWith('heirloom'));
  if (JSON.stringify(ours).includes('"f:team"') && metadata.managedFields.some((each) => each.operation === 'Apply'))
    return 'unsettled';
  return [metadata.labels?.team, metadata.annotations?.team, spec.template.metadata.labels.team];
}

async function helm(version, name, object, ...flags) {
  const chart = join(cluster.plane.folder, name);
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  writeFileSync(join(chart, 'templates/web.yaml'), JSON.stringify(object));
  const homes = ['CACHE', 'CONFIG', 'DATA'].map((home) => [`HELM_${home}_HOME`, `${chart}-home`]);
  const env = { KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: `${chart}-home`, ...Object.fromEntries(homes) };
  const result = await run(helms[version], ['upgrade', '--install', 'web', chart, '-n', name, ...flags], { env });
  if (result.status !== 0) throw new Error(result.stderr);
}

const kubectl = (object, ...flags) => cluster.kubectl('apply', '-f', cli.file(object), ...flags);

const appliers = [
  { id: 'helm4', apply: (name, object) => helm(4, name, object) },
  { id: 'helm3', apply: (name, object) => helm(3, name, object) },
  { id: 'kubectl', apply: (_, object) => kubectl(object, '--server-side') },
];

/** A server-side apply of a ConfigMap. It gives the answer, or throws the refusal. */
async function apply(body, query = '') {
  const { namespace, name } = body.metadata;
  const path = `/api/v1/namespaces/${namespace}/configmaps/${name}?fieldManager=gitops${query}`;
  const headers = { 'content-type': 'application/apply-patch+yaml' };
  const answer = await cluster.request('PATCH', path, { body: { ...body, data: { a: 'b' } }, headers });
  if (answer.status >= 300) throw new Error(answer.body.message);
  return answer.body;
}

describe.each([
  { mode: 'controller', start: startController },
  { mode: 'webhook', start: startWithWebhooks },
])('with the $mode', ({ mode, start }) => {
  let controller: Awaited<ReturnType<typeof startController>>;
  beforeAll(async () => {
    controller = await start(cluster);
  });
  afterAll(() => controller.stop());

  // Without the webhook, an applier that puts its own template back is not fought.
  const podTemplates = mode === 'webhook';
  const handed = (value, own) => [value, value, podTemplates ? value : own];

  test.for(appliers)('under Keep, $id can start to set a key, change it and drop it', async ({ id, apply }) => {
    const name = `keep-${mode}-${id}`;
    await source(name);
    await apply(name, web(name));
    await applyPolicy(cluster, teamPolicy(name, { podTemplates: true }));
    await expect.poll(() => teamsOf(name)).toEqual(['blue', 'blue', 'blue']);
    await apply(name, web(name, 'own'));
    expect(await teamsOf(name)).toEqual(['own', 'own', 'own']);
    await apply(name, web(name));
    await expect.poll(() => teamsOf(name)).toEqual(['blue', 'blue', 'blue']);
    await deletePolicy(cluster, name);
    expect(await teamsOf(name)).toEqual([undefined, undefined, undefined]);
    expect(await textOf(`${name}/deploy/web`)).not.toContain('heirloom');
  });

  test.for(appliers)('under Overwrite, $id can apply a displaced key, and owns it once restored', async (applier) => {
    const name = `overwrite-${mode}-${applier.id}`;
    await source(name);
    await applier.apply(name, web(name, 'own'));
    await applyPolicy(cluster, teamPolicy(name, { onConflict: 'Overwrite', podTemplates }));
    await expect.poll(() => teamsOf(name)).toEqual(handed('blue', 'own'));
    for (const value of ['own', 'newer']) {
      await applier.apply(name, web(name, value));
      await expect.poll(() => teamsOf(name)).toEqual(handed('blue', value));
    }
    await deletePolicy(cluster, name);
    expect(await teamsOf(name)).toEqual(['newer', 'newer', 'newer']);
    await applier.apply(name, web(name));
    expect(await teamsOf(name)).toEqual([undefined, undefined, undefined]);
  });

  test.for(appliers.filter(({ id }) => id !== 'helm3'))(
    'a displaced value that $id drops does not come back',
    async ({ id, apply }) => {
      const name = `dropped-${mode}-${id}`;
      await source(name);
      await apply(name, web(name, 'own'));
      await applyPolicy(cluster, teamPolicy(name, { onConflict: 'Overwrite', podTemplates }));
      await source(name, 'green');
      await expect.poll(() => teamsOf(name)).toEqual(handed('green', 'own'));
      await apply(name, web(name));
      await expect.poll(() => teamsOf(name)).toEqual(handed('green', undefined));
      await deletePolicy(cluster, name);
      expect(await teamsOf(name)).toEqual([undefined, undefined, undefined]);
      expect(await textOf(`${name}/deploy/web`)).not.toContain('heirloom');
    },
  );

  test('kubectl can move from client-side to server-side apply, and then set the key', async () => {
    const name = `migrated-${mode}`;
    await source(name);
    await kubectl(web(name));
    await applyPolicy(cluster, teamPolicy(name));
    await expect.poll(() => teamsOf(name)).toEqual(['blue', 'blue', undefined]);
    expect(await writesTo(`${name}/deployments/web`)).toHaveLength(1);
    await kubectl(web(name), '--server-side');
    await expect.poll(() => teamsOf(name)).toEqual(['blue', 'blue', undefined]);
    await kubectl(web(name, 'own'), '--server-side');
    expect(await teamsOf(name)).toEqual(['own', 'own', 'own']);
    await deletePolicy(cluster, name);
  });

  test('a forced apply and its dry run see no drift, and keep the ledger when the last annotation goes', async () => {
    const name = `gitops-${mode}`;
    const manifest = configMap(`${name}/a`);
    await source(name);
    await apply(configMap(`${name}/a`, { last: 'one' }, { annotations: { last: 'one' } }));
    await applyPolicy(cluster, teamPolicy(name));
    await expect.poll(() => teamOf(`${name}/cm/a`)).toBe('blue');
    await expect.poll(() => textOf(`${name}/cm/a`)).not.toContain('"f:team"');

    const { metadata } = await apply(manifest, '&force=true');
    expect(metadata.labels).toEqual({ team: 'blue' });
    expect(Object.keys(metadata.annotations)).toEqual(['ledger.heirloom.dev/configmap', 'team']);
    expect((await apply(manifest, '&force=true&dryRun=All')).metadata).toEqual(metadata);
    expect((await apply(manifest, '&force=true')).metadata).toEqual(metadata);
    await deletePolicy(cluster, name);
    // The last write is the withdrawal. With the webhook, handing down costs no second one.
    expect(await writesTo(`${name}/configmaps/a`)).toHaveLength(mode === 'webhook' ? 2 : 3);
  });

  if (mode !== 'webhook') return;

  test.for(['Overwrite', 'Exclusive'])(
    'under %s, applying an unchanged manifest changes nothing',
    async (onConflict) => {
      const name = `same-${onConflict.toLowerCase()}`;
      const manifest = configMap(`${name}/a`, team('own'), { annotations: team('own') });
      await source(name, onConflict === 'Overwrite' ? 'blue' : '');
      await applyPolicy(cluster, teamPolicy(name, { onConflict }));
      const { metadata } = await apply(manifest);
      expect(metadata.labels.team).toBe(onConflict === 'Overwrite' ? 'blue' : undefined);
      expect((await apply(manifest, '&force=true&dryRun=All')).metadata.labels).toEqual(metadata.labels);
      expect((await apply(manifest)).metadata).toEqual(metadata);
      expect(await writesTo(`${name}/configmaps/a`)).toEqual([]);
      await apply(configMap(`${name}/a`));
      await deletePolicy(cluster, name);
      expect(await textOf(`${name}/cm/a`)).not.toMatch(/team|heirloom/);
    },
  );

  test('a lock refuses an applied value, and lets the applier drop the key', async () => {
    const user = cluster.as('jo', ['jo']);
    const [account, role, binding] = labeller('locked', [{ apiGroups: [''], resources: ['configmaps'], verbs: ['*'] }]);
    await source('locked');
    await cluster.apply([account, role, { ...binding, subjects: [{ kind: 'User', name: 'jo' }] }]);
    const applyAsUser = (value?) =>
      user.kubectl('apply', '--server-side', '-f', cli.file(configMap('locked/a', { app: 'a', ...team(value) })));
    await expect.poll(() => applyAsUser('own')).toContain('applied');
    await applyPolicy(cluster, teamPolicy('locked', { onConflict: 'Overwrite', locked: true }));
    await expect.poll(() => teamOf('locked/cm/a')).toBe('blue');
    await expect(applyAsUser('own')).rejects.toThrow('locked.heirloom.dev');
    await applyAsUser();
    expect(await teamOf('locked/cm/a')).toBe('blue');
    await deletePolicy(cluster, 'locked');
    expect(await cluster.labels('locked/cm/a')).toEqual({ app: 'a' });
  });

  test("a tenant's write is settled as the tenant's account", async () => {
    await source('tenant');
    await cluster.apply(labeller('tenant', [{ apiGroups: [''], resources: ['configmaps'], verbs: ['*'] }]));
    await apply(configMap('tenant/a'));
    const rules = [{ set: { labels: team('blue') } }];
    const spec = { serviceAccountName: 'labeller', from: [{ kind: 'ConfigMap' }], rules };
    await applyPolicy(cluster, policy('tenant/own', spec));
    await expect.poll(() => textOf('tenant/cm/a')).toContain('f:heirloom.dev/wrote');
    const users = (await writesTo('tenant/configmaps/a')).map(({ user }) => user);
    expect(new Set(users)).toEqual(new Set(['system:serviceaccount:tenant:labeller']));
    expect((await apply(configMap('tenant/a', team('own')))).metadata.labels.team).toBe('own');
    await deletePolicy(cluster, 'tenant/own');
  });
});

describe('with no controller', () => {
  test('sync and withdraw leave nothing in the way, even after an annotation wipe', async () => {
    await source('synced');
    await apply(configMap('synced/a', team('own')));
    const file = cli.file(teamPolicy('synced', { onConflict: 'Overwrite' }));
    expect(await cli.run(`sync --policy ${file}`)).toMatchObject({ status: 0 });
    expect(await teamOf('synced/cm/a')).toBe('blue');
    await apply(configMap('synced/a', team('other')), '&dryRun=All');
    await cluster.patch('synced/cm/a', { metadata: { annotations: null } });
    expect(await cli.run(`withdraw synced --policy ${file}`)).toMatchObject({ status: 0 });
    expect(await cluster.labels('synced/cm/a')).toEqual(team('own'));
    expect(await textOf('synced/cm/a')).not.toContain('heirloom');
    expect((await apply(configMap('synced/a'))).metadata.labels).toBeUndefined();
  });

  test.for([
    { name: 'dropped', applied: undefined, settles: true },
    { name: 'dropped-unsettled', applied: undefined, settles: false },
    { name: 'kept', applied: 'own', settles: true },
  ])('an apply between the two patches of a restore has its way: $name', async ({ name, applied, settles }) => {
    await source(name);
    await apply(configMap(`${name}/a`, { app: 'web', ...team('own') }));
    const file = cli.file(teamPolicy(name, { onConflict: 'Overwrite' }));
    await cli.run(`sync --policy ${file}`);
    const proxy = await startFaultProxy(cluster);
    let patches = 0;
    const when = ({ method }) => method === 'PATCH' && ++patches > 1;
    const applyAgain = () => apply(configMap(`${name}/a`, { app: 'web', ...team(applied) }));
    if (settles) proxy.before(applyAgain, { when, times: 1 });
    else proxy.refuse(403, { when });
    await cli.run(`withdraw ${name} --policy ${file}`, { kubeconfig: proxy.kubeconfig() });
    if (!settles) {
      expect((await applyAgain()).metadata.labels.team).toBe('own');
      await cli.run(`withdraw ${name} --policy ${file}`);
    }
    expect(await cluster.labels(`${name}/cm/a`)).toEqual({ app: 'web', ...team(applied) });
    expect(await textOf(`${name}/cm/a`)).not.toContain('heirloom');
  });

  test.for(['withdraw gone', 'uninstall'])('%s drops the claims that an earlier version left', async (command) => {
    const name = command.split(' ')[0];
    await source(name);
    await cluster.create(configMap(`${name}/plain`));
    for (const manager of ['heirloom', 'heirloom-restore']) {
      await apply(configMap(`${name}/${manager}`));
      await cluster.label(`${name}/cm/${manager}`, team('left'), { manager });
      await expect(apply(configMap(`${name}/${manager}`, team('own')))).rejects.toThrow(`conflict with "${manager}"`);
    }
    await cluster.label(`${name}/cm/plain`, team('left'), { manager: 'heirloom-restore' });

    expect(await cli.run(command)).toMatchObject({ status: 0 });
    for (const manager of ['heirloom', 'heirloom-restore']) {
      expect(await teamOf(`${name}/cm/${manager}`)).toBe('left');
      await apply(configMap(`${name}/${manager}`, team('own')));
      expect((await apply(configMap(`${name}/${manager}`))).metadata.labels).toBeUndefined();
    }
    expect(await writesTo(`${name}/configmaps/plain`)).toEqual([]);
  });
});
