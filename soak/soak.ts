// Runs the faults in random order for a given time, and reports what was survived, what was lost, and memory.
import { expect, onTestFinished, test } from 'vitest';
import { useCluster } from '../test/support/cluster.ts';
import { faults } from './faults.ts';
import { Memory, periods } from './memory.ts';
import { clusterOptions, Rig, secrets } from './rig.ts';

const minutes = Number(process.env.HEIRLOOM_SOAK_MINUTES);
const seed = Number(process.env.HEIRLOOM_SOAK_SEED);
const objects = Number(process.env.HEIRLOOM_SOAK_OBJECTS);
const cluster = useCluster(clusterOptions);

function table(head: string[], rows: unknown[][]) {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** First the faults that happen once. Then the others, as from a shuffled deck, so that each comes up about as often. */
function* inOrder(random: () => number) {
  yield* faults.filter(({ once }) => once);
  for (;;) {
    const deck = faults.filter(({ once }) => !once);
    while (deck.length > 0) yield* deck.splice(Math.floor(random() * deck.length), 1);
  }
}

test(`${minutes} minutes of faults among ${objects} objects, seed ${seed}`, async () => {
  const rig = new Rig(cluster, seed, objects);
  onTestFinished(() => rig.stop());
  await rig.start();
  const { crowd, estate } = rig;
  const startedAt = performance.now();
  const elapsed = () => (performance.now() - startedAt) / 60_000;
  const say = (text: string) => console.error(`${elapsed().toFixed(1).padStart(5)} min  ${text}`);
  const inView = await rig.veteran.metric('heirloom_objects');
  say(`${inView} objects in view`);

  const memories = rig.replicas.map((replica) => new Memory(replica));
  const memoryTable = () =>
    table(
      ['Up to minute', ...['A', 'B'].flatMap((name) => Memory.head.map((title) => `${name}: ${title}`))],
      Array.from({ length: periods }, (_, period) => [
        +(((period + 1) * minutes) / periods).toFixed(1),
        ...memories.flatMap((memory) => memory.cells(period)),
      ]),
    );
  let ticks = 0;
  const sampler = setInterval(
    () => {
      const period = Math.floor((elapsed() / minutes) * periods);
      const collect = ticks++ % 5 === 0;
      // A frozen replica gives no sample.
      for (const memory of memories) memory.sample(period, collect).catch(() => {});
    },
    (minutes * 60_000) / periods / 30,
  );
  onTestFinished(() => clearInterval(sampler));

  const failures: string[] = [];
  const attempt = (name: string, work: Promise<unknown>) =>
    work.then(
      () => true,
      (error) => {
        failures.push(name);
        say(`FAILED: ${name}: ${error.stack}\n${rig.replicas.map(({ process }) => process.logs().slice(-4000))}`);
        return false;
      },
    );
  const churned = attempt(
    'pod churn',
    crowd.churnPods(() => elapsed() < minutes),
  );

  const tally = new Map(faults.map(({ name }) => [name, { survived: 0, failed: 0 }]));
  for (const { name, run, quiet } of inOrder(rig.random)) {
    if (elapsed() >= minutes) break;
    const survived = await attempt(name, rig.survive(run, { quiet }));
    tally.get(name)[survived ? 'survived' : 'failed']++;
    if (survived) say(`survived: ${name}`);
    else await attempt('mending the cluster', rig.mend());
  }
  await churned;
  const rows = [...tally].map(([name, { survived, failed }]) => [name, survived, failed]);
  const { pods, relabels, applies, conflicts, edits } = crowd.done;
  console.log(
    [
      `Seed ${seed}: ${elapsed().toFixed(1)} minutes, ${inView} objects in view, ${estate.changes} random changes.`,
      `Pods replaced: ${pods}. Namespaces relabelled: ${relabels}. Edits of the tenant's policy: ${edits}.`,
      `Applies: ${applies}, of which ${conflicts} met a conflict.`,
      table(['Fault', 'Survived', 'Failed'], rows),
      memoryTable(),
    ].join('\n\n'),
  );

  if (await attempt('taking everything back', rig.withdraw()))
    say(`all is taken back, and all ${estate.ownValueCount + crowd.ownValueCount} own values are in place`);
  expect(failures).toEqual([]);
  expect(rig.logs).not.toMatch(secrets);
  // A shorter run ends while the replicas are still compiling their code.
  if (minutes >= 20) expect(memories.map(({ isFlat }) => isFlat)).toEqual([true, true]);
});
