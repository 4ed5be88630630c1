// Writes on a real API server: the rate, the delay for a new object, and fairness between namespaces.
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { count, interleaved, median, percentile, rounds, seconds, table } from './support/figures.ts';
import { configMap, namespace, namespaceTree, policy } from './support/objects.ts';
import { inParallel, pathOf, Rig } from './support/rig.ts';

const sizes = (process.env.BENCH_RELABEL_SIZES ?? '5000,50000').split(',').map(Number);
/** kubectl writes one object at a time, and would take many minutes above this. */
const largestForKubectl = 5000;

/** A controller runs for weeks. One that has just started spends its first writes compiling its code. */
const warmUpWrites = 5000;

const teamPolicy = policy('team', {
  from: [{ kind: 'Namespace' }],
  through: ['namespace-tree', 'namespace'],
  rules: [{ inherit: { labels: ['team'] }, to: [{ kind: 'Namespace' }, { kind: 'ConfigMap' }] }],
});

let serial = 0;
const fresh = (): string => `v${serial++}`;

/** Times a bare loop and Heirloom on the same objects. The controller is stopped while the others have their turn. */
async function compare(
  rig: Rig,
  work: string,
  root,
  objects: readonly object[],
  kubectlArgs?: string[],
): Promise<string[]> {
  const writesEach: number[] = [];
  const bare = (): Promise<number> => {
    const value = fresh();
    return seconds(() => inParallel(objects, (object) => rig.label(object, { bare: value })));
  };
  const justStarted: number[] = [];
  const heirloom = async (): Promise<number> => {
    const controller = await rig.controller();
    const times: number[] = [];
    const passes = objects.length >= 10 * warmUpWrites ? 1 : 1 + Math.ceil(warmUpWrites / objects.length);
    for (let pass = 1; pass <= passes; pass++) {
      const relabel = async (): Promise<void> => {
        await rig.label(root, { team: fresh() });
        await controller.written(pass * objects.length);
      };
      times.push(await seconds(relabel));
      await pause(500);
    }
    writesEach.push((await controller.writes()) / (passes * objects.length));
    await controller.stop();
    justStarted.push(times[0] ?? 0);
    return times.at(-1) ?? 0;
  };
  const kubectl = (): Promise<number> =>
    seconds(() => rig.kubectl('label', ...(kubectlArgs ?? []), '--overwrite', `bare=${fresh()}`));
  const [loop = 0, ours = 0, theirs] = await interleaved(kubectlArgs ? [bare, heirloom, kubectl] : [bare, heirloom]);
  return [
    work,
    `${ours.toFixed(1)} s`,
    `${loop.toFixed(1)} s`,
    (ours / loop).toFixed(2),
    (median(justStarted) / loop).toFixed(2),
    Math.max(...writesEach).toFixed(3),
    theirs ? `${theirs.toFixed(1)} s` : 'not run',
  ];
}

/** Milliseconds from sending each creation to seeing its label on a watch, at 50 creations a second. */
async function delays(rig: Rig, name: string, creations: number): Promise<number[]> {
  await rig.create(namespace(name, { team: 'a' }));
  const sent = new Map<string, number>();
  const found: number[] = [];
  const events = await rig.open(
    'GET',
    `/api/v1/namespaces/${name}/configmaps?watch=true&resourceVersion=0&labelSelector=team`,
  );
  const start = performance.now();
  const creating = (async () => {
    for (let index = 0; index < creations; index++) {
      await pause(Math.max(0, start + index * 20 - performance.now()));
      sent.set(`c${index}`, performance.now());
      void rig.create(configMap(name, `c${index}`));
    }
  })();
  const lines = createInterface(events).on('error', () => {});
  for await (const line of lines) {
    const sentAt = sent.get(JSON.parse(line).object.metadata.name);
    if (sentAt === undefined) throw new Error(`the watch gave something else: ${line}`);
    if (found.push(performance.now() - sentAt) === creations) break;
  }
  events.on('error', () => {}).destroy();
  await creating;
  return found;
}

/** Seconds to relabel a namespace of ten objects, while the writes for a large one are queued. */
async function besideLarge(rig: Rig, size: number, small): Promise<number> {
  const large = namespace(`size-${size}`);
  const controller = await rig.controller();
  const [before, value] = [(await rig.send('GET', pathOf(large))).metadata.labels.team, fresh()];
  await rig.label(large, { team: value });
  // Some have been written by the time that the last is queued.
  while ((await controller.metric('heirloom_queue_depth')) + (await controller.writes()) < size) await pause(100);
  const time = await seconds(async () => {
    await rig.label(small, { team: value });
    const labelled = `/api/v1/namespaces/${small.metadata.name}/configmaps?labelSelector=team=${value}&resourceVersion=0`;
    while ((await rig.send('GET', labelled)).items.length < 10) await pause(25);
  });
  // Going back needs only the writes made so far.
  await rig.label(large, { team: before });
  do await pause(1000);
  while ((await controller.metric('heirloom_queue_depth')) > 0);
  await controller.stop();
  return time;
}

export default async function run(): Promise<void> {
  const rig = await Rig.start();
  try {
    await rig.create(teamPolicy);
    const first = await rig.controller();
    await rig.applied(teamPolicy);
    await first.stop();
    const row = table(
      'Relabel',
      'Heirloom',
      'Bare loop',
      'Ratio',
      'Just after a start',
      'Writes an object',
      '`kubectl label --all`',
    );

    const tree = namespaceTree();
    await inParallel([namespace('tree-0'), ...tree], (each) => rig.create(each));
    row(...(await compare(rig, 'A tree of 1,110 namespaces', namespace('tree-0'), tree)));

    for (const size of sizes) {
      const home = await rig.create(namespace(`size-${size}`));
      const objects = Array.from({ length: size }, (_, index) => configMap(home.metadata.name, `c${index}`));
      await inParallel(objects, (each) => rig.create(each));
      const kubectlArgs = size <= largestForKubectl ? ['configmaps', '--all', '-n', home.metadata.name] : undefined;
      row(...(await compare(rig, `${count(size)} ConfigMaps`, home, objects, kubectlArgs)));
    }

    const slowest: number[] = [];
    const controller = await rig.controller();
    for (let round = 0; round < rounds; round++) slowest.push(percentile(await delays(rig, `new-${round}`, 500), 0.99));
    await controller.stop();

    const small = await rig.create(namespace('small'));
    for (let index = 0; index < 10; index++) await rig.create(configMap('small', `c${index}`));
    const largest = Math.max(...sizes);
    const [fair = 0] = await interleaved([() => besideLarge(rig, largest, small)]);

    const delayRow = table('Delay', 'Heirloom');
    delayRow('A new object, at 50 a second: 99th percentile', `${median(slowest).toFixed(0)} ms`);
    delayRow(`Ten objects, behind ${count(largest)} writes for another namespace`, `${fair.toFixed(2)} s`);
  } finally {
    await rig.stop();
  }
}
