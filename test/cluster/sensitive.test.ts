// Objects whose controllers react to a write: Helm's records with the real Helm, the rest with stand-ins.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { configMap, crd, deployment, namespace, ownedBy, refusingPolicy, treePolicy } from '../support/objects.ts';
import { applyPolicy, deletePolicy, installCrds, problemsOf, statusOf } from '../support/policies.ts';
import { run } from '../support/run.ts';
import { condaTool } from '../support/tools.ts';
import { startWithWebhooks } from '../support/webhooks.ts';
import { reconcileForever } from './operators/reconcile.ts';

const cluster = useCluster({ controllerManager: false });
let controller: Awaited<ReturnType<typeof startWithWebhooks>>;

beforeAll(async () => {
  await installCrds(cluster);
  await cluster.apply([crd('Widget'), crd('Kafka.kafka.strimzi.io/v1')]);
  controller = await startWithWebhooks(cluster);
});

const team = { inherit: { labels: ['team'] } };
const teamOf = async (ref) => (await cluster.labels(ref)).team;
const widget = (space, name) => ({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  metadata: { namespace: space, name },
});
const reasonsOf = async (id) => (await problemsOf(cluster, id)).map(({ reason }) => reason);
const writesTo = async (object) => (await cluster.writesBy('heirloom/')).filter((write) => write.object === object);

test("Helm's release records get no label, and keep their owner", async () => {
  const chart = join(cluster.plane.folder, 'chart');
  mkdirSync(join(chart, 'templates'), { recursive: true });
  writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: web\nversion: 1.0.0\n');
  writeFileSync(join(chart, 'templates/cm.yaml'), 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\n');
  const program = await condaTool('kubernetes-helm=4', 'helm');
  const helm = (...args) => run(program, [...args, '-n', 'helm'], { env: { KUBECONFIG: cluster.kubeconfig } });
  await cluster.create(namespace('helm', { owner: 'jo', team: 'a' }));
  expect(await helm('install', 'web', chart)).toMatchObject({ status: 0 });

  await applyPolicy(cluster, treePolicy('helm', [{ inherit: { labels: ['*'] }, onConflict: 'Overwrite' }]));
  expect(await helm('upgrade', 'web', chart)).toMatchObject({ status: 0 });
  expect((await helm('list', '-q')).stdout).toBe('web\n');
  expect(await cluster.labels('helm/cm/web')).toMatchObject({ owner: 'jo', team: 'a' });
  const records = await cluster.list('helm/secrets');
  expect(records.map(({ metadata: { labels } }) => [labels.owner, labels.team])).toEqual([
    ['helm', undefined],
    ['helm', undefined],
  ]);
  const { stdout, status } = await heirloom(['plan', '-n', 'helm'], { cluster });
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining('Left alone: 2 sensitive objects') });
  await deletePolicy(cluster, 'helm');
});

test('what is written on a sensitive object stays, is listed, and goes when the user says so', async () => {
  const kafkas = ['a', 'b'].map((name) => ({
    ...widget('stays', name),
    apiVersion: 'kafka.strimzi.io/v1',
    kind: 'Kafka',
  }));
  const writeThenRefrain = async () => {
    await applyPolicy(cluster, treePolicy('stays', [{ ...team, to: [{ kind: 'Kafka' }, { kind: 'ConfigMap' }] }]));
    await applyPolicy(cluster, treePolicy('stays', [{ ...team, to: [{ builtIn: true }] }]));
    await expect.poll(() => reasonsOf('stays')).toEqual(['Sensitive', 'Sensitive']);
  };
  await cluster.create([namespace('stays', { team: 'a' }), configMap('stays/plain'), ...kafkas]);
  await writeThenRefrain();
  expect((await heirloom(['audit', '-n', 'stays'], { cluster })).stdout).toMatch(
    /Sensitive: 2\n.*Kafka stays\/a.*Strimzi/,
  );
  const only = await heirloom(['withdraw', '--allow-disruption'], { cluster });
  expect(only).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Disruptive: a write to 2 sensitive objects'),
  });
  expect([await teamOf('stays/kafka/a'), await teamOf('stays/cm/plain')]).toEqual([undefined, 'a']);

  await writeThenRefrain();
  await deletePolicy(cluster, 'stays');
  expect([await teamOf('stays/kafka/a'), await teamOf('stays/cm/plain')]).toEqual(['a', undefined]);
  expect(await heirloom(['withdraw', 'stays'], { cluster })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/stay on Kafka stays\/a, .*"heirloom withdraw stays --allow-disruption"/),
  });
  expect(await heirloom(['withdraw', 'stays', '--allow-disruption'], { cluster })).toMatchObject({ status: 0 });
  expect([await cluster.labels('stays/kafka/a'), await cluster.annotations('stays/kafka/a')]).toEqual([{}, {}]);
});

test.each(['labels', 'annotations'])(
  'an operator that copies %s into a pod template rolls it once, and is then left alone',
  async (field) => {
    const space = `rolls-${field}`;
    const [, owner] = await cluster.create([namespace(space, { team: 'a' }), widget(space, 'w')]);
    await cluster.create(deployment(`${space}/w`, {}, ownedBy(owner)));
    reconcileForever(async () => {
      const metadata = { [field]: (await cluster.get(`${space}/widget/w`)).metadata[field] };
      await cluster.patch(`${space}/deploy/w`, { spec: { template: { metadata } } }, { manager: 'operator' });
    });
    await applyPolicy(cluster, treePolicy(space, [{ ...team, to: [{ kind: 'Widget' }] }]));
    await expect
      .poll(() => problemsOf(cluster, space))
      .toContainEqual(
        expect.objectContaining({
          reason: 'Disruptive',
          message: expect.stringContaining(`appeared in spec.template.metadata.${field} of Deployment ${space}/w`),
        }),
      );
    const { spec } = await cluster.get(`${space}/deploy/w`);

    await controller.kill();
    await cluster.label(`namespace/${space}`, { team: 'b' });
    controller = await startWithWebhooks(cluster, { port: controller.port });
    const [born] = await cluster.create(widget(space, 'later'));
    expect(born.metadata.labels).toBeUndefined();
    await deletePolicy(cluster, space);
    expect(await teamOf(`${space}/widget/w`)).toBe('a');
    expect((await cluster.get(`${space}/deploy/w`)).spec).toEqual(spec);
  },
);

test.each([true, false])('a controller that deletes what is written is learned (admission: %s)', async (admission) => {
  const space = `deletes-${admission}`;
  await cluster.create(namespace(space, { team: 'a' }));
  await applyPolicy(cluster, treePolicy(space, [team], { admission }));
  await cluster.create(widget(space, 'w'));
  let deletions = 0;
  reconcileForever(async () => {
    if (!(await teamOf(`${space}/widget/w`))) return;
    await cluster.remove(`${space}/widget/w`);
    await cluster.create(widget(space, 'w'));
    deletions++;
  });
  await expect.poll(() => reasonsOf(space)).toEqual(['Disruptive']);
  expect((await statusOf(cluster, space)).disruptive).toMatchObject([{ kind: 'Widget', namespace: space }]);
  // The webhook has written the fourth object before the third deletion can be known to have had a successor.
  await expect.poll(() => deletions).toBe(admission ? 4 : 3);
  await deletePolicy(cluster, space);
  expect(deletions).toBe(admission ? 4 : 3);
});

test('hooks that come and go, and a template that has the key of its own accord, teach nothing', async () => {
  const [, owner] = await cluster.create([namespace('churn', { team: 'a' }), widget('churn', 'w')]);
  await applyPolicy(cluster, treePolicy('churn', [team]));
  const made = deployment('churn/w', {}, ownedBy(owner));
  made.spec.template.metadata.labels = { app: 'w', team: 'a' };
  await cluster.create(made);
  for (const _round of [1, 2, 3, 4, 5]) {
    await cluster.create(configMap('churn/hook', {}, { annotations: { 'helm.sh/hook': 'pre-upgrade' } }));
    await cluster.remove('churn/cm/hook');
  }
  await cluster.label('namespace/churn', { team: 'b' });
  await expect.poll(() => teamOf('churn/widget/w')).toBe('b');
  expect((await statusOf(cluster, 'churn')).disruptive).toBeUndefined();
  await deletePolicy(cluster, 'churn');
});

test('a copy of a ledger goes only after its original, and audit finds the label that was merged with it', async () => {
  const [, owner] = await cluster.create([namespace('merges', { team: 'a' }), widget('merges', 'w')]);
  await applyPolicy(cluster, treePolicy('merges', [team], { admission: false }));
  const copied = async () => {
    const { labels, annotations } = (await cluster.get('merges/widget/w')).metadata;
    return { labels, annotations };
  };
  await cluster.create(configMap('merges/child', {}, { ...ownedBy(owner), ...(await copied()) }));
  reconcileForever(async () => cluster.patch('merges/cm/child', { metadata: await copied() }));
  await cluster.label('namespace/merges', { team: 'b' });
  await expect.poll(() => teamOf('merges/cm/child')).toBe('b');
  await expect
    .poll(async () => (await statusOf(cluster, 'merges')).kinds.map(({ kind }) => kind))
    .toContain('ConfigMap');
  expect(await writesTo('merges/configmaps/child')).toEqual([]);

  await deletePolicy(cluster, 'merges');
  expect(await cluster.annotations('merges/cm/child')).toEqual({});
  const { stdout } = await heirloom(['audit', '-n', 'merges', '-o', 'json'], { cluster });
  expect(JSON.parse(stdout).findings).toMatchObject([{ finding: 'LeftCopy', object: { name: 'child' }, key: 'team' }]);
});

test('audit finds the annotation that a Rollout has left on its ReplicaSet, and none of its template', async () => {
  const note = { 'example.com/owner': 'jo' };
  await cluster.apply([crd('Rollout.argoproj.io/v1alpha1'), namespace('rolls', { team: 'a' })]);
  await cluster.annotate('namespace/rolls', note);
  const [rollout] = await cluster.create({
    ...widget('rolls', 'web'),
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Rollout',
  });
  const made = deployment('rolls/web-1', { team: 'a' }, { ...ownedBy(rollout), annotations: note });
  await cluster.create({ ...made, kind: 'ReplicaSet' });

  const { stdout } = await heirloom(['audit', '-n', 'rolls', '-o', 'json'], { cluster });
  expect(JSON.parse(stdout).findings).toMatchObject([
    { finding: 'LeftCopy', object: { name: 'web-1' }, field: 'annotations', key: 'example.com/owner' },
  ]);
});

test('the webhook adds no key to an object that the controller has been refused', async () => {
  const guard = { resources: ['configmaps'], resourceNames: ['guarded'] };
  await cluster.create([namespace('refused', { team: 'a' }), configMap('refused/guarded')]);
  await cluster.apply(
    refusingPolicy('guard', guard, { expression: "request.options.?fieldManager.orValue('') == 'guard'" }),
  );
  await expect
    .poll(() => cluster.annotate('refused/cm/guarded', { probe: null }).catch(({ status }) => status))
    .toBe(422);
  await applyPolicy(cluster, treePolicy('refused', [team]));
  await expect.poll(() => reasonsOf('refused')).toEqual(['WriteRefused']);
  const updated = await cluster.label('refused/cm/guarded', { own: 'x' }, { manager: 'guard' });
  expect(updated.metadata.labels).toEqual({ own: 'x' });
  await deletePolicy(cluster, 'refused');
});
