// A relabel that waits and is then approved, against the same relabel with no brake. On a real API server.
import { setTimeout as pause } from 'node:timers/promises';
import { count, interleaved, seconds, table } from './support/figures.ts';
import { configMap, namespace, policy } from './support/objects.ts';
import { inParallel, pathOf, Rig } from './support/rig.ts';

const size = 5000;

const handingDown = (key: string, safety?: object) =>
  policy(key, {
    from: [{ kind: 'Namespace' }],
    through: ['namespace'],
    safety,
    rules: [{ inherit: { labels: [key] }, to: [{ kind: 'ConfigMap' }] }],
  });

export default async function run(): Promise<void> {
  const rig = await Rig.start();
  try {
    const home = await rig.create(namespace('home', { free: 'v', braked: 'v' }));
    const objects = Array.from({ length: size }, (_, index) => configMap('home', `c${index}`));
    await inParallel(objects, (each) => rig.create(each));
    const [free, braked] = [handingDown('free'), handingDown('braked', { maxChanges: 50 })];
    for (const each of [free, braked]) await rig.create(each);
    const controller = await rig.controller();
    for (const each of [free, braked]) await rig.applied(each);

    /** The time is from the label's change to the last write, so it includes the count and the approval. */
    const relabel = async (key: string, round: number, release: () => Promise<void>): Promise<number> => {
      await pause(2000);
      const before = await controller.metric('heirloom_writes_total{result="written"}');
      return seconds(async () => {
        await rig.label(home, { [key]: `v${round}` });
        await release();
        await controller.written(before + size);
      });
    };
    const approve = async (): Promise<void> => {
      let id: string | undefined;
      for (; !id; await pause(20)) id = (await rig.send('GET', pathOf(braked))).status.pending?.id;
      await rig.send('PATCH', pathOf(braked), { metadata: { annotations: { 'heirloom.dev/approve': id } } });
    };
    const [without = 0, approved = 0] = await interleaved([
      (round) => relabel('free', round, async () => {}),
      (round) => relabel('braked', round, approve),
    ]);
    await controller.stop();
    const row = table('Relabel', 'With no brake', 'Approved', 'Ratio');
    row(
      `${count(size)} ConfigMaps`,
      `${without.toFixed(1)} s`,
      `${approved.toFixed(1)} s`,
      (approved / without).toFixed(2),
    );
  } finally {
    await rig.stop();
  }
}
