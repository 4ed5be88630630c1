// What happens when something else writes the same objects.
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { policy as clusterPolicy, crd } from '../support/objects.ts';
import { countWrites, installCrds } from '../support/policies.ts';
import { startThirdPartyWebhook } from '../support/third-party-webhook.ts';
import { enforce, recipe, startWithWebhooks } from '../support/webhooks.ts';
import { karmadaCrd, karmadaObjects, reconcileKarmada } from './operators/karmada.ts';
import { klusterletCrd, reconcileKlusterlet } from './operators/klusterlet.ts';
import { core, refOf } from './operators/objects.ts';
import { deletePolicy, statusOf } from './operators/policies.ts';
import { startReverter } from './operators/reverter.ts';

const cluster = useCluster({ controllerManager: false });
let controller: Awaited<ReturnType<typeof startController>>;

beforeAll(async () => {
  await installCrds(cluster);
  controller = await startController(cluster);
});

const configMap = (namespace, name, metadata = {}) =>
  core('ConfigMap', { namespace, name, labels: { app: name }, ...metadata });

/** A namespace with a team, and a policy of the same name that hands it down. */
async function handDown(name, objects, rule = {}, metadata = { labels: { team: 'blue' } }) {
  const rules = [{ inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }], ...rule }];
  const policy = clusterPolicy(name, { from: [{ kind: 'Namespace', name }], through: ['namespace'], rules });
  await cluster.create([core('Namespace', { name, ...metadata }), ...objects], { manager: `${name}-operator` });
  await cluster.apply(policy);
}

const teamOf = async (ref) => (await cluster.labels(ref)).team;
const writesTo = async (object) =>
  (await cluster.writesBy('heirloom/')).filter((write) => write.object === object && write.status === 200);
const contestsOf = async (policy) =>
  (await statusOf(cluster, policy)).problems?.filter(({ reason }) => reason === 'Contested');

test.concurrent('keys that a whole-object replace wipes come back, at one write each time', async ({ expect }) => {
  const made = configMap('wiped', 'settings');
  await handDown('wiped', [made]);
  await expect.poll(() => teamOf('wiped/cm/settings')).toBe('blue');
  for (const _restart of [1, 2]) {
    const replaced = await cluster.replace(made, { manager: 'wiped-operator' });
    expect(replaced.metadata.labels).toEqual({ app: 'settings' });
    await expect.poll(() => teamOf('wiped/cm/settings')).toBe('blue');
  }
  expect(await writesTo('wiped/configmaps/settings')).toHaveLength(3);

  await deletePolicy(cluster, 'wiped');
  expect(await cluster.labels('wiped/cm/settings')).toEqual({ app: 'settings' });
  expect(await cluster.annotations('wiped/cm/settings')).toEqual({});
});

const writers = [
  { name: 'rebuilds', does: 'rebuilds the label map', undo: { labels: { app: 'a' } } },
  { name: 'replaces', does: 'replaces all metadata', undo: { labels: { app: 'a' }, annotations: {} } },
  { name: 'insists', does: 'puts its own value back', undo: { labels: { app: 'a', team: 'red' } } },
];

test.concurrent.for(writers)(
  'a writer that $does on every change gets a few tries, and is named',
  async ({ name, undo }, { expect, onTestFinished }) => {
    await handDown(name, [configMap(name, 'a', undo), configMap(name, 'calm')], { onConflict: 'Overwrite' });
    const writer = startReverter(cluster, `${name}/cm/a`, `${name}-operator`, (object) =>
      object.metadata.labels.team === undo.labels.team
        ? undefined
        : { ...object, metadata: { ...object.metadata, ...undo } },
    );
    onTestFinished(writer.stop);
    await expect
      .poll(() => contestsOf(name))
      .toEqual([
        {
          object: `ConfigMap ${name}/a`,
          key: 'label team',
          reason: 'Contested',
          message: expect.stringContaining(`${name}-operator`),
          remedy: expect.stringContaining('turn on the admission webhook'),
        },
      ]);
    await expect.poll(async () => (await statusOf(cluster, name)).ready?.status).toBe('True');

    // Other changes to the object do not start the fight again, and other objects are served meanwhile.
    for (let turn = 0; turn < 6; turn++) {
      await cluster.patch(`${name}/cm/a`, { data: { turn: String(turn) } }, { manager: `${name}-operator` });
      await cluster.apply(configMap(name, `calm-${turn}`));
      await expect.poll(() => teamOf(`${name}/cm/calm-${turn}`)).toBe('blue');
    }
    expect((await writesTo(`${name}/configmaps/a`)).length).toBeLessThanOrEqual(8);

    await deletePolicy(cluster, name);
    expect(await cluster.labels(`${name}/cm/a`)).toEqual(undo.labels);
    expect(await cluster.annotations(`${name}/cm/a`)).toEqual({});
  },
);

test.concurrent("Argo CD's tracking key and its protections come in one patch, and go in one", async ({ expect }) => {
  const [instance, sync, compare] = ['instance', 'sync-options', 'compare-options'].map(
    (key) => `argocd.argoproj.io/${key}`,
  );
  const objects = [configMap('argo', 'plain'), configMap('argo', 'tuned', { annotations: { [sync]: 'Replace=true' } })];
  await handDown('argo', objects, { inherit: { labels: [instance] } }, { labels: { [instance]: 'shop' } });
  await expect
    .poll(() => cluster.annotations('argo/cm/plain'))
    .toMatchObject({
      [sync]: 'Prune=false,Delete=false',
      [compare]: 'IgnoreExtraneous',
    });
  await expect
    .poll(() => cluster.annotations('argo/cm/tuned'))
    .toMatchObject({ [sync]: 'Replace=true,Prune=false,Delete=false' });

  await cluster.label('Namespace/argo', { [instance]: null });
  await expect.poll(() => cluster.annotations('argo/cm/plain')).toEqual({});
  await expect.poll(() => cluster.annotations('argo/cm/tuned')).toEqual({ [sync]: 'Replace=true' });
  for (const name of ['plain', 'tuned']) {
    const patches = (await writesTo(`argo/configmaps/${name}`)).map(({ patch: { metadata } }) => [
      metadata.labels[instance],
      metadata.annotations[compare],
    ]);
    expect(patches).toEqual([
      ['shop', 'IgnoreExtraneous'],
      [null, null],
    ]);
  }
});

test.concurrent('a tracking key does not stay on an object whose protections are stripped', async ({
  expect,
  onTestFinished,
}) => {
  const instance = 'argocd.argoproj.io/instance';
  const sync = 'argocd.argoproj.io/sync-options';
  await handDown(
    'stripped',
    [configMap('stripped', 'a')],
    { inherit: { labels: [instance] } },
    { labels: { [instance]: 'shop' } },
  );
  await expect.poll(() => cluster.labels('stripped/cm/a')).toHaveProperty([instance]);
  const writer = startReverter(cluster, 'stripped/cm/a', 'stripped-operator', (object) => {
    const { [sync]: options, ...annotations } = object.metadata.annotations ?? {};
    return options ? { ...object, metadata: { ...object.metadata, annotations } } : undefined;
  });
  onTestFinished(writer.stop);
  await expect
    .poll(() => contestsOf('stripped'))
    .toContainEqual(expect.objectContaining({ key: `annotation ${sync}` }));
  await expect.poll(() => cluster.labels('stripped/cm/a')).toEqual({ app: 'a' });
  expect((await writesTo('stripped/configmaps/a')).length).toBeLessThanOrEqual(12);
});

test('a ledger that the schema prunes is not blamed on a webhook, and its key is still taken back', async () => {
  const fields = (properties) => ({ type: 'object', properties });
  const labels = { type: 'object', additionalProperties: { type: 'string' } };
  const schema = { openAPIV3Schema: fields({ spec: fields({ forProvider: fields({ labels }) }) }) };
  await cluster.apply(crd('Bucket', { scope: 'Cluster', versions: [{ name: 'v1', schema }] }));
  await cluster.create({
    apiVersion: 'example.com/v1',
    kind: 'Bucket',
    metadata: { name: 'pears' },
    spec: { forProvider: {} },
  });
  await cluster.apply(
    clusterPolicy('pruned', {
      from: [{ kind: 'Bucket' }],
      templatePaths: [{ kind: 'Bucket', path: 'spec.forProvider' }],
      rules: [{ set: { labels: { tenant: 't-42' } }, podTemplates: true }],
    }),
  );
  const message =
    "spec.forProvider.annotations, which holds the ledger, is not in the kind's schema, so the API server pruned it";
  const problems = async () => (await statusOf(cluster, 'pruned')).problems;
  await expect.poll(problems).toMatchObject([{ reason: 'Pruned', key: 'label tenant in spec.forProvider', message }]);

  // A restart learns it from the status, and does not try again.
  await controller.stop();
  const writes = (await writesTo('buckets/pears')).length;
  controller = await startController(cluster);
  const plan = await heirloom(['plan'], { cluster });
  expect(plan.stdout).toContain(`Caution (Pruned): ${message}\n  Bucket pears`);
  expect(plan.stdout).not.toContain('Rollouts');
  expect(await writesTo('buckets/pears')).toHaveLength(writes);
  expect(await problems()).toMatchObject([{ reason: 'Pruned', message }]);
  const synced = await heirloom(['sync'], { cluster });
  expect(synced).toMatchObject({ status: 2, stdout: expect.stringContaining(`Bucket pears  ${message}`) });

  await deletePolicy(cluster, 'pruned');
  expect((await cluster.get('bucket/pears')).spec.forProvider.labels).toEqual({});
});

describe('with the webhook there is no fight', () => {
  beforeAll(async () => {
    await Promise.all([controller.stop(), cluster.apply([karmadaCrd, klusterletCrd])]);
    controller = await startWithWebhooks(cluster);
    await handDown('mark', [configMap('mark', 'a')]);
  });

  /** Starts counting. The result waits until the controller has caught up, and gives the objects that it wrote. */
  async function countRepairs() {
    const caughtUp = async () => {
      const team = String(Math.random());
      await cluster.label('Namespace/mark', { team });
      await expect.poll(() => teamOf('mark/cm/a')).toBe(team);
    };
    await caughtUp();
    const writes = await countWrites(cluster);
    return async () => {
      await caughtUp();
      return (await writes()).map(({ object }) => object).filter((object) => !object.startsWith('mark/'));
    };
  }

  test.for(writers)('with a writer that $does on every change', async ({ name: writerName, undo }) => {
    const name = `${writerName}-admitted`;
    await handDown(name, [configMap(name, 'a', undo)], { onConflict: 'Overwrite' });
    await expect.poll(async () => (await statusOf(cluster, name)).ready?.status).toBe('True');
    const repairs = await countRepairs();

    const writer = startReverter(cluster, `${name}/cm/a`, `${name}-operator`, (object) => ({
      ...object,
      metadata: { ...object.metadata, ...undo },
    }));
    onTestFinished(writer.stop);
    await expect.poll(writer.reverts).toBeGreaterThan(0);
    const { resourceVersion } = (await cluster.get(`${name}/cm/a`)).metadata;
    await expect.poll(writer.reverts).toBeGreaterThan(writer.reverts() + 8);
    await writer.stop();

    // With no new version there is no event, so a real operator would have come to rest.
    expect((await cluster.get(`${name}/cm/a`)).metadata).toMatchObject({ resourceVersion, labels: { team: 'blue' } });
    expect([await repairs(), await contestsOf(name)]).toEqual([[], []]);
    await deletePolicy(cluster, name);
    expect(await cluster.labels(`${name}/cm/a`)).toEqual(undo.labels);
  });

  test('unless a later webhook undoes the key, and then turning ours on is not the remedy', async () => {
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['UPDATE'] }];
    const objectSelector = { matchLabels: { app: 'undone' } };
    const patch = btoa(JSON.stringify([{ op: 'replace', path: '/metadata/labels', value: { app: 'undone' } }]));
    await cluster.create([
      core('Namespace', { name: 'undone', labels: { team: 'blue' } }),
      configMap('undone', 'undone'),
    ]);
    await startThirdPartyWebhook(
      cluster,
      'Mutating',
      { rules, objectSelector, reinvocationPolicy: 'IfNeeded' },
      () => ({
        allowed: true,
        patchType: 'JSONPatch',
        patch,
      }),
    );
    await expect
      .poll(async () => (await cluster.label('undone/cm/undone', { probe: 'x' })).metadata.labels)
      .toEqual({ app: 'undone' });
    await cluster.apply(
      clusterPolicy('undone', {
        from: [{ kind: 'Namespace', name: 'undone' }],
        through: ['namespace'],
        rules: [{ inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }] }],
      }),
    );
    await expect
      .poll(() => contestsOf('undone'))
      .toMatchObject([
        {
          message: expect.stringContaining('a mutating admission webhook'),
          remedy: 'Set the key through that writer, or exclude the object from the rule.',
        },
      ]);
    await deletePolicy(cluster, 'undone');
  });

  test('with the Karmada operator, which replaces all its objects whole on each restart', async () => {
    const labels = { team: 'platform', 'argocd.argoproj.io/instance': 'platform' };
    const metadata = { namespace: 'karmada', name: 'karmada', labels, annotations: { 'example.com/on-call': 'sre' } };
    const karmada = { apiVersion: 'operator.karmada.io/v1alpha1', kind: 'Karmada', metadata };
    await cluster.create([core('Namespace', { name: 'karmada' }), karmada]);
    await enforce(cluster, recipe('karmada-operator'));
    const repairs = await countRepairs();
    const made = () => Promise.all(karmadaObjects(karmada).map((object) => cluster.get(refOf(object))));

    await reconcileKarmada(cluster, refOf(karmada));
    const born = await made();
    for (const object of born) expect(object.metadata).toMatchObject({ labels, annotations: metadata.annotations });
    for (let restart = 0; restart < 5; restart++) await reconcileKarmada(cluster, refOf(karmada));
    expect(await made()).toEqual(born);
    expect([await repairs(), await contestsOf('karmada-operator')]).toEqual([[], []]);
  });

  test('with the klusterlet operator, which puts its own pod template back', async () => {
    await cluster.create({
      apiVersion: 'operator.open-cluster-management.io/v1',
      kind: 'Klusterlet',
      metadata: { name: 'edge', labels: { team: 'fleet' } },
      spec: { namespace: 'agent' },
    });
    const rules = [{ inherit: { labels: ['team'] }, to: [{ kind: 'Deployment' }], podTemplates: true }];
    await enforce(cluster, clusterPolicy('agents', { from: [{ kind: 'Klusterlet' }], through: ['klusterlet'], rules }));
    const repairs = await countRepairs();

    for (let pass = 0; pass < 3; pass++) await reconcileKlusterlet(cluster, 'Klusterlet/edge');
    expect(await cluster.get('agent/deploy/edge-agent')).toMatchObject({
      metadata: { generation: 1 },
      spec: { template: { metadata: { labels: { team: 'fleet' } } } },
    });
    expect([await repairs(), await contestsOf('agents')]).toEqual([[], []]);
  });
});
