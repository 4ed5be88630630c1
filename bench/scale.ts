// The controller over 100,000 real objects, a third of them pods: restart, memory, status updates and admission.
import { setTimeout as pause } from 'node:timers/promises';
import { freePort } from '../src/sandbox/ports.ts';
import { apps, configMaps, namespacesFor, pods, populate } from './support/company.ts';
import { count, interleaved, type Row, seconds, table } from './support/figures.ts';
import { configMap, namespace, ownedBy, pod, policy, workload } from './support/objects.ts';
import { inParallel, metadataList, pathOf, Rig } from './support/rig.ts';

const size = Number(process.env.BENCH_SCALE_SIZE ?? 100_000);
const namespaces = namespacesFor(size);
const collections = [
  '/api/v1/namespaces',
  '/api/v1/configmaps',
  '/api/v1/pods',
  '/api/v1/services',
  '/apis/apps/v1/deployments',
  '/apis/apps/v1/replicasets',
];

const costPolicy = policy('cost', {
  from: [{ kind: 'Namespace', name: 'company' }],
  through: ['namespace-tree', 'namespace', 'owner'],
  rules: [{ inherit: { labels: ['team', 'cost-center'] } }],
});

/** These reach one namespace, and have no value to give there. */
const narrowSpec = {
  from: [{ kind: 'Namespace', name: 'ns-0' }],
  through: ['namespace'],
  rules: [{ inherit: { labels: ['tier'] }, to: [{ kind: 'ConfigMap' }] }],
};
const tenantsPolicy = {
  ...policy('', narrowSpec),
  kind: 'MetadataPolicy',
  metadata: { name: 'own', namespace: 'ns-0' },
};
const narrowPolicies = new Map<string, object>([
  ['a policy for one namespace', policy('narrow', narrowSpec)],
  ["a tenant's policy", tenantsPolicy],
]);

/** Lists every kind at once, metadata only, 500 to a page. */
async function bareList(rig: Rig): Promise<void> {
  const list = async (path: string): Promise<void> => {
    let next = '';
    do next = (await rig.send('GET', `${path}?limit=500&continue=${next}`, undefined, metadataList)).metadata.continue;
    while (next);
  };
  await Promise.all(collections.map(list));
}

/** How long the admission requests between two scrapes took, as far as the histogram's buckets tell. */
function admissionTimes(before: string, after: string): string {
  const buckets = (metrics: string): Map<number, number> => {
    const counts = new Map<number, number>();
    for (const [, bound, number] of metrics.matchAll(
      /^heirloom_admission_duration_seconds_bucket\{.*?le="([^"]+)".*\} (\d+)/gm,
    )) {
      const ms = Number(bound?.replace('+Inf', 'Infinity')) * 1000;
      counts.set(ms, (counts.get(ms) ?? 0) + Number(number));
    }
    return counts;
  };
  const earlier = buckets(before);
  const grown = new Map([...buckets(after)].map(([ms, number]) => [ms, number - (earlier.get(ms) ?? 0)]));
  const total = grown.get(Infinity) ?? 0;
  if (total === 0) throw new Error('the webhook was not called');
  const [bound] = [...grown].find(([, number]) => number >= 0.99 * total) ?? [];
  return `at most ${bound} ms; ${((100 * (grown.get(5) ?? 0)) / total).toFixed(1)}% within 5 ms`;
}

/** Runs the controller with its webhooks on. `admit` has 3,000 pods admitted, and says how long that took. */
async function withWebhooks(
  rig: Rig,
  work: (controller: Awaited<ReturnType<Rig['controller']>>, admit: () => Promise<string>) => Promise<void>,
): Promise<void> {
  const address = `127.0.0.1:${await freePort()}`;
  const controller = await rig.controller('--webhook-address', address, '--webhook-url', `https://${address}`);
  await rig.applied(costPolicy);
  const [name = ''] = namespaces;
  const app = `${name}-app-0`;
  const newPod = pod(name, app, pods, ownedBy(await rig.send('GET', pathOf(workload('ReplicaSet', name, app)))));
  const admit = async (): Promise<string> => {
    const before = await controller.metrics();
    for (let request = 0; request < 3000; request++)
      await rig.send('POST', `${pathOf(newPod, false)}?dryRun=All`, newPod);
    return admissionTimes(before, await controller.metrics());
  };
  await admit();
  await work(controller, admit);
  await controller.stop();
  for (const kind of ['mutating', 'validating'])
    await rig.send('DELETE', `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`);
}

/** Labels every object, and has pods admitted meanwhile and afterwards. */
function labelAll(rig: Rig, row: Row): Promise<void> {
  return withWebhooks(rig, async (controller, admit) => {
    await rig.label(namespace('company'), { team: 'a', 'cost-center': 'c-100' });
    row('Admission handler while all are labelled, 99th percentile', await admit());
    if ((await controller.metric('heirloom_queue_depth')) === 0) throw new Error('the labelling ended too soon');
    await controller.written(size + namespaces.length);
    row('The same at rest', await admit());
    row('Peak RSS, from the first list until all are labelled', `${controller.peakMiB().toFixed(0)} MiB`);
  });
}

async function restarts(rig: Rig, row: Row): Promise<void> {
  const [peaks, writes]: [number[], number[]] = [[], []];
  const restart = async (): Promise<number> => {
    const start = performance.now();
    const controller = await rig.controller();
    const time = (performance.now() - start) / 1000;
    await pause(1000);
    peaks.push(controller.peakMiB());
    writes.push(await controller.writes());
    await controller.stop();
    return time;
  };
  const [listed = 0, ready = 0] = await interleaved([() => seconds(() => bareList(rig)), restart]);
  row('Peak RSS after a restart, the first list included', `${Math.max(...peaks).toFixed(0)} MiB`);
  row(
    'Restart: ready after',
    `${ready.toFixed(1)} s, ${(ready / listed).toFixed(2)} times a bare list's ${listed.toFixed(1)} s`,
  );
  row('Restart: writes', String(Math.max(...writes)));
}

async function surveys(rig: Rig, row: Row): Promise<void> {
  const [listed = 0, surveyed = 0] = await interleaved([
    () => seconds(() => bareList(rig)),
    () => seconds(() => rig.heirloom('survey')),
  ]);
  row(
    'Survey',
    `${surveyed.toFixed(1)} s, ${(surveyed / listed).toFixed(2)} times a bare list's ${listed.toFixed(1)} s`,
  );
}

/** The second label now comes from a table of 5,000 rows, and a third from an expression. */
async function restartsWithDerive(rig: Rig, row: Row): Promise<void> {
  const lines = Array.from({ length: 5000 }, (_, index) => `t${index},c-${index}`);
  const data = { 'teams.csv': ['team,cost_center', 'a,c-100', ...lines].join('\n') };
  await rig.create({ ...configMap('company', 'teams'), data });
  const spec = {
    tables: [{ name: 'teams', configMap: { namespace: 'company', name: 'teams' } }],
    rules: [
      { inherit: { labels: ['team'] } },
      { derive: { labels: { 'cost-center': 'tables.teams[labels.team].cost_center' } } },
      { derive: { labels: { group: "'g-' + labels.team" } } },
    ],
  };
  await rig.send('PATCH', pathOf(costPolicy), { spec });
  await withWebhooks(rig, async (controller, admit) => {
    row('With derive: writes', count(await controller.writes()));
    row('With derive: admission handler at rest, 99th percentile', await admit());
  });
  await restarts(rig, (work, ...figures) => row(`With derive: ${work}`, ...figures));
}

/** Changes that need no write: pods' status, and a policy's priority. */
async function idleChanges(rig: Rig, row: Row): Promise<void> {
  const controller = await rig.controller();
  const before = await controller.metric('heirloom_evaluations_total');
  const some = namespaces.flatMap((name) => [0, 1, 2, 3].map((index) => pod(name, `${name}-app-0`, index, [])));
  await inParallel(some, (each) => rig.send('PATCH', `${pathOf(each)}/status`, { status: { phase: 'Running' } }));
  await pause(1000);
  const evaluations = (await controller.metric('heirloom_evaluations_total')) - before;
  row(
    `${count(some.length)} status updates of pods`,
    `${evaluations} evaluations, ${await controller.writes()} writes`,
  );

  for (const [name, narrow] of narrowPolicies) {
    await rig.create(narrow);
    await rig.applied(narrow);
    const planned = await controller.metric('heirloom_evaluations_total');
    let priority = 0;
    const editOnce = async (): Promise<void> => {
      await rig.send('PATCH', pathOf(narrow), { spec: { priority: ++priority } });
      await rig.applied(narrow);
    };
    const [time = 0] = await interleaved([() => pause(1000).then(() => seconds(editOnce))]);
    const each = ((await controller.metric('heirloom_evaluations_total')) - planned) / priority;
    row(`An edit of ${name}`, `Ready in ${time.toFixed(2)} s, ${count(Math.round(each))} evaluations`);
  }

  let [editing, slowest] = [true, 0];
  const edit = seconds(async () => {
    await rig.send('PATCH', pathOf(costPolicy), { spec: { priority: 1 } });
    await rig.applied(costPolicy);
    editing = false;
  });
  for (; editing; await pause(20)) slowest = Math.max(slowest, await seconds(controller.health));
  row('An edit of the policy: Ready again after', `${(await edit).toFixed(1)} s`);
  row('The slowest health check meanwhile', `${(slowest * 1000).toFixed(0)} ms`);
  row('Peak RSS after that edit', `${controller.peakMiB().toFixed(0)} MiB`);
  await controller.stop();
}

/** Times a relabel of one namespace, and the birth of a pod, with and without a tenant who edits a policy in a loop. */
async function besideTenant(rig: Rig, row: Row): Promise<void> {
  const other = namespace('ns-1');
  const tier = policy('tier', { ...narrowSpec, from: [{ kind: 'Namespace', name: other.metadata.name }] });
  await rig.create(tier);
  await withWebhooks(rig, async (controller) => {
    const newPod = pod('ns-1', 'new', 0, []);
    let serial = 0;
    const relabel = async (): Promise<void> => {
      const before = await controller.metric('heirloom_writes_total{result="written"}');
      await rig.label(other, { tier: `v${serial++}` });
      await controller.written(before + apps * configMaps);
    };
    const birth = async (): Promise<void> => {
      const { metadata } = await rig.send('POST', `${pathOf(newPod, false)}?dryRun=All`, newPod);
      if (!metadata.labels.team) throw new Error('a pod was born without its key');
    };
    /** The mean of all that fit in ten seconds, so that those which meet an edit count too. */
    const mean = async (work: () => Promise<void>, editing: boolean): Promise<number> => {
      const start = performance.now();
      const end = start + 10_000;
      const edit = async (): Promise<void> => {
        for (; editing && performance.now() < end; await pause(667)) {
          const to = [{ kind: 'ConfigMap', fields: { [`data.k${serial++}`]: '*' } }];
          await rig.send('PATCH', pathOf(tenantsPolicy), { spec: { rules: [{ ...narrowSpec.rules[0], to }] } });
        }
      };
      const edits = edit();
      let times = 0;
      for (; performance.now() < end; times++) await work();
      const spent = performance.now() - start;
      await edits;
      return spent / times;
    };
    for (const [name, work] of Object.entries({ [`${apps * configMaps} writes`]: relabel, "A pod's birth": birth })) {
      const [quiet = 0, busy = 0] = await interleaved([() => mean(work, false), () => mean(work, true)]);
      row(`${name} while a tenant edits`, `${busy.toFixed(1)} ms, ${(busy / quiet).toFixed(2)} times the quiet delay`);
    }
  });
}

export default async function run(): Promise<void> {
  const rig = await Rig.start();
  try {
    await populate(rig, namespaces);
    await rig.create(costPolicy);
    await rig.kubectl('create', 'serviceaccount', 'default', '-n', 'ns-0');
    await rig.kubectl(
      'create',
      'rolebinding',
      'own',
      '-n',
      'ns-0',
      '--clusterrole=cluster-admin',
      '--serviceaccount=ns-0:default',
    );
    const row = table(`At ${count(size)} objects`, 'Heirloom');
    for (const part of [labelAll, restarts, surveys, idleChanges, besideTenant, restartsWithDerive])
      await part(rig, row);
  } finally {
    await rig.stop();
  }
}
