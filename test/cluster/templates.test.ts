// podTemplates and templatePaths, with Kubernetes' own controllers copying what Heirloom writes.
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { policy as clusterPolicy, crd, deployment } from '../support/objects.ts';
import { installCrds } from '../support/policies.ts';
import { byValue, core, listAll, podTemplate, podUids, withLedger, workload } from './operators/objects.ts';
import { deletePolicy, statusOf } from './operators/policies.ts';
import { startReverter } from './operators/reverter.ts';

const cluster = useCluster();
let controller: Awaited<ReturnType<typeof startController>>;

beforeAll(async () => {
  await cluster.apply(crd('Worker.acme.example.com/v1'));
  await installCrds(cluster);
  controller = await startController(cluster);
});

const namespace = (name) => core('Namespace', { name, labels: { team: 'blue' } });
const web = (namespace) => deployment(`${namespace}/web`);
const cronJob = (namespace) => ({
  apiVersion: 'batch/v1',
  kind: 'CronJob',
  metadata: { namespace, name: 'report' },
  spec: {
    schedule: '0 0 1 1 *',
    suspend: true,
    jobTemplate: { spec: { completions: 2, template: podTemplate({ app: 'report' }, { restartPolicy: 'Never' }) } },
  },
});
/** A policy that is named after the namespace whose `team` it hands down. */
const policy = (name, rule = {}, spec = {}) =>
  clusterPolicy(name, {
    from: [{ kind: 'Namespace', name }],
    through: ['owner', 'namespace'],
    rules: [{ inherit: { labels: ['team'] }, ...rule }],
    ...spec,
  });
const template = async (ref) => {
  const { spec } = await cluster.get(ref);
  return (spec.jobTemplate?.spec ?? spec).template.metadata;
};
const teams = async (...lists) => Object.keys(byValue(await listAll(cluster, lists), 'team'));
const count = async (list) => (await cluster.list(list)).length;
const templateWrites = async (object) =>
  (await cluster.writesBy('heirloom/')).filter(
    (write) => write.object === object && write.status === 200 && write.patch.spec,
  );

describe.concurrent('while the controller runs', () => {
  test('templates are written only when a rule asks, and the original is back afterwards', async ({ expect }) => {
    await cluster.apply([namespace('asks'), web('asks')]);
    await expect.poll(() => count('asks/pods')).toBe(1);
    const [original, pods] = [await template('asks/deploy/web'), await podUids(cluster, 'asks')];
    await cluster.apply(policy('asks'));
    await expect.poll(() => teams('asks/deploy', 'asks/rs', 'asks/pods')).toEqual(['blue']);
    expect(await template('asks/deploy/web')).toEqual(original);
    expect(await podUids(cluster, 'asks')).toEqual(pods);

    await cluster.apply(policy('asks', { podTemplates: true }));
    await expect.poll(() => count('asks/pods')).toBe(2);
    expect(await template('asks/deploy/web')).toMatchObject({
      labels: { app: 'web', team: 'blue' },
      annotations: { 'ledger.heirloom.dev/pod': expect.any(String) },
    });
    expect((await cluster.get('asks/deploy/web')).spec.selector).toEqual({ matchLabels: { app: 'web' } });

    await deletePolicy(cluster, 'asks');
    expect(await template('asks/deploy/web')).toEqual(original);
    expect(await teams('asks/deploy', 'asks/rs', 'asks/pods')).toEqual(['none']);
    expect(await templateWrites('asks/deployments/web')).toHaveLength(2);
  });

  test('a pod born from a template is not written again, and follows a later value', async ({ expect }) => {
    const set = workload('StatefulSet', { namespace: 'born', name: 'db' }, { app: 'db' }, { replicas: 0 });
    await cluster.apply([namespace('born'), set, policy('born', { podTemplates: true })]);
    await expect.poll(async () => (await template('born/sts/db')).labels.team).toBe('blue');
    await cluster.patch('born/sts/db', {
      spec: { replicas: 1, updateStrategy: { type: 'OnDelete', rollingUpdate: null } },
    });
    await expect.poll(() => teams('born/pods')).toEqual(['blue']);

    await cluster.label('Namespace/born', { team: 'green' });
    await expect.poll(() => teams('born/pods')).toEqual(['green']);
    const writes = (await cluster.writesBy('heirloom/')).filter(({ object }) => object === 'born/pods/db-0');
    expect(writes.filter(({ status }) => status === 200)).toHaveLength(1);
  });

  test('templatePaths names the template of another kind, and the path is remembered', async ({ expect }) => {
    const spec = { pods: { size: 2, metadata: { labels: { app: 'worker' } } } };
    const worker = {
      apiVersion: 'acme.example.com/v1',
      kind: 'Worker',
      metadata: { namespace: 'paths', name: 'w' },
      spec,
    };
    const templatePaths = [{ group: 'acme.example.com', kind: 'Worker', path: 'spec.pods.metadata' }];
    await cluster.apply([namespace('paths'), worker, policy('paths', { podTemplates: true }, { templatePaths })]);
    const pods = async () => (await cluster.get('paths/Worker/w')).spec.pods;
    await expect.poll(async () => (await pods()).metadata.labels).toEqual({ app: 'worker', team: 'blue' });

    await cluster.apply(policy('paths', { podTemplates: true }));
    await expect.poll(async () => (await pods()).metadata.labels).toEqual({ app: 'worker' });
    expect(withLedger([{ ...worker, spec: await pods() }])).toEqual([]);
  });

  test("a label that would put a Job's pod behind a Service is not written, and is reported", async ({ expect }) => {
    const service = core(
      'Service',
      { namespace: 'guard', name: 'blue' },
      { spec: { selector: { team: 'blue' }, ports: [{ port: 80 }] } },
    );
    await cluster.apply([namespace('guard'), service, cronJob('guard')]);
    await cluster.kubectl('-n', 'guard', 'create', 'job', 'once', '--from=cronjob/report');
    await expect.poll(() => count('guard/pods')).toBe(1);

    await cluster.apply(policy('guard', { podTemplates: true }));
    const guarded = async () =>
      (await statusOf(cluster, 'guard')).problems
        ?.filter(({ reason }) => reason === 'SelectorGuard')
        .map(({ object }) => object)
        .sort();
    await expect.poll(guarded).toEqual(['CronJob guard/report', expect.stringMatching(/^Pod guard\/once-/)]);
    await expect.poll(() => teams('guard/jobs', 'guard/cronjobs')).toEqual(['blue']);
    expect(await teams('guard/pods')).toEqual(['none']);
    expect((await template('guard/cronjob/report')).labels).toEqual({ app: 'report' });
  });

  test('a reverted template is written once, and once more when the value or the policy changes', async ({
    expect,
  }) => {
    await cluster.create([namespace('revert'), web('revert')], { manager: 'agent-operator' });
    const operator = startReverter(cluster, 'revert/deploy/web', 'agent-operator', (object) =>
      object.spec.template.metadata.labels.team
        ? { ...object, spec: { ...object.spec, template: web('revert').spec.template } }
        : undefined,
    );
    const contested = async () =>
      (await statusOf(cluster, 'revert')).problems?.find(({ reason }) => reason === 'Contested');
    const settled = async (team, reverts) => {
      await expect.poll(operator.reverts).toBe(reverts);
      await expect.poll(contested).toMatchObject({
        object: 'Deployment revert/web',
        key: 'label team in spec.template.metadata',
        message: expect.stringContaining('agent-operator'),
      });
      await expect.poll(() => teams('revert/deploy', 'revert/pods')).toEqual([team]);
      expect(await templateWrites('revert/deployments/web')).toHaveLength(reverts);
    };

    await cluster.apply(policy('revert', { podTemplates: true }));
    await settled('blue', 1);
    await cluster.label('Namespace/revert', { team: 'green' });
    await settled('green', 2);
    await cluster.apply(policy('revert', { podTemplates: true, onConflict: 'Overwrite' }));
    await settled('green', 3);
    await operator.stop();

    await deletePolicy(cluster, 'revert');
    expect(await teams('revert/deploy', 'revert/rs', 'revert/pods')).toEqual(['none']);
  });
});

test('a rule edited while the controller is down is withdrawn from templates and from their copies', async () => {
  const to = [{ kind: 'Deployment' }, { kind: 'CronJob' }];
  await cluster.apply([namespace('down'), web('down'), cronJob('down'), policy('down', { podTemplates: true, to })]);
  await expect.poll(async () => (await template('down/cronjob/report')).labels.team).toBe('blue');
  await cluster.kubectl('-n', 'down', 'create', 'job', 'once', '--from=cronjob/report');
  const copies = () => listAll(cluster, ['down/rs', 'down/jobs', 'down/pods']);
  const kindsWithTeam = async () => (byValue(await copies(), 'team').blue ?? []).map((ref) => ref.split('/')[1]);
  await expect.poll(kindsWithTeam).toEqual(['Job', 'Pod', 'Pod', 'ReplicaSet']);
  const jobPod = (await cluster.list('down/pods', 'app=report'))[0].metadata.uid;

  await controller.stop();
  await cluster.apply(policy('down', { inherit: { labels: ['tier'] }, to: [{ kind: 'ConfigMap' }] }));
  controller = await startController(cluster);

  await expect.poll(kindsWithTeam).toEqual([]);
  await expect
    .poll(async () => withLedger(await listAll(cluster, ['down/deploy', 'down/cronjobs', 'down/pods'])))
    .toEqual([]);
  expect(await podUids(cluster, 'down')).toContain(jobPod);

  // A Job's template cannot be changed, so a pod that it makes later is born with the label, and then loses it.
  await cluster.patch('down/job/once', { spec: { parallelism: 2 } });
  await expect.poll(async () => (await cluster.list('down/pods', 'app=report')).length).toBe(2);
  await expect.poll(kindsWithTeam).toEqual([]);
});

test('a restart does not write a reverted template again', async () => {
  await cluster.apply([namespace('again'), web('again'), policy('again', { podTemplates: true })]);
  await expect.poll(async () => (await template('again/deploy/web')).labels.team).toBe('blue');
  const revert = [{ op: 'replace', path: '/spec/template', value: web('again').spec.template }];
  await cluster.patch('again/deploy/web', revert, { manager: 'agent-operator' });
  await expect
    .poll(async () => (await statusOf(cluster, 'again')).problems)
    .toMatchObject([{ reason: 'Contested', message: expect.stringContaining('another writer') }]);

  await controller.stop();
  controller = await startController(cluster);
  await cluster.apply(core('ConfigMap', { namespace: 'again', name: 'after-the-restart' }));
  await expect.poll(() => cluster.labels('again/cm/after-the-restart')).toEqual({ team: 'blue' });
  expect(await templateWrites('again/deployments/web')).toHaveLength(1);
});
