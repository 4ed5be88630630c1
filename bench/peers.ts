// The same relabel by Heirloom, and then by each peer that you start against the benchmark's control plane.
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import { count, interleaved, rounds, seconds, table } from './support/figures.ts';
import { configMap, namespace, namespaceTree, policy } from './support/objects.ts';
import { inParallel, peakMiB, Rig } from './support/rig.ts';

const tree = namespaceTree(['heirloom.dev/parent', 'accurate.cybozu.com/parent']);
const flat = Array.from({ length: 5000 }, (_, index) => configMap('flat', `c${index}`));

/** Accurate wants the top of a tree marked. */
const works = {
  tree: { root: namespace('tree-0', { 'accurate.cybozu.com/type': 'root' }), objects: tree, plural: 'namespaces' },
  configmaps: { root: namespace('flat'), objects: flat, plural: 'configmaps' },
};
type Work = (typeof works)[keyof typeof works];

function teamPolicy({ root, objects: [first] }: Work): object {
  return policy('team', {
    from: [{ kind: 'Namespace', name: root.metadata.name }],
    through: ['namespace-tree', 'namespace'],
    rules: [{ inherit: { labels: ['team'] }, to: [{ kind: first?.kind }] }],
  });
}

let serial = 0;

/** Changes the label at the top, and waits until a watch has shown the new value on every object. */
async function relabel(rig: Rig, { root, objects, plural }: Work): Promise<number> {
  const team = `v${serial++}`;
  const asMetadata = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
  const path = `/api/v1/${plural}?watch=true&resourceVersion=0&labelSelector=team=${team}`;
  const events = await rig.open('GET', path, undefined, asMetadata);
  const left = new Set(objects.map(({ metadata }) => metadata.name));
  const time = await seconds(async () => {
    await rig.label(root, { team });
    for await (const line of createInterface(events).on('error', () => {}))
      if (left.delete(JSON.parse(line).object.metadata.name) && left.size === 0) return;
    throw new Error(`the watch ended with ${left.size} objects to go`);
  });
  events.on('error', () => {}).destroy();
  await pause(5000);
  return time;
}

/** Every write that the API server has been sent, whatever its kind and its answer, except for Leases. */
async function writesServed(rig: Rig): Promise<number> {
  const metrics = await (await rig.open('GET', '/metrics', undefined, 'text/plain')).text();
  return metrics
    .split('\n')
    .filter((line) => /^apiserver_request_total.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line))
    .filter((line) => !line.includes('resource="leases"'))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

/** The first relabel only warms the program up. */
async function measure(rig: Rig, work: Work, peak: () => number): Promise<string[]> {
  await relabel(rig, work);
  const before = await writesServed(rig);
  const [time = 0] = await interleaved([() => relabel(rig, work)]);
  const writes = ((await writesServed(rig)) - before) / rounds / work.objects.length;
  return [
    `${count(work.objects.length)} ${work.plural}`,
    `${time.toFixed(1)} s`,
    writes.toFixed(2),
    `${peak().toFixed(0)} MiB`,
  ];
}

export default async function run(): Promise<void> {
  const rig = await Rig.start();
  try {
    for (const { root, objects } of Object.values(works)) {
      await rig.create(root);
      await inParallel<object>(objects, (each) => rig.create(each));
    }
    const row = table('Program', 'Relabel', 'Time', 'Writes an object', 'Peak RSS');
    for (const work of Object.values(works)) {
      await rig.create(teamPolicy(work));
      const controller = await rig.controller();
      await rig.applied(teamPolicy(work));
      row('Heirloom', ...(await measure(rig, work, controller.peakMiB)));
      await rig.kubectl('delete', 'cmp', 'team');
      await controller.stop();
    }

    console.error(`Start a peer with KUBECONFIG=${rig.plane.kubeconfig}, and have it hand the label "team" down.`);
    console.error('Then type "tree" or "configmaps", its name and its process IDs. End the input to finish.');
    for await (const line of createInterface(process.stdin)) {
      const [, work, name = '', ids = ''] = /^(tree|configmaps) (.+?)((?: \d+)+)$/.exec(line.trim()) ?? [];
      const peak = (): number =>
        ids
          .trim()
          .split(' ')
          .reduce((sum, id) => sum + peakMiB(Number(id)), 0);
      if (work) row(name, ...(await measure(rig, works[work as keyof typeof works], peak)));
      else console.error('That is not of the form: tree Accurate 4242');
    }
  } finally {
    await rig.stop();
  }
}
