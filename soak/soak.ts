// Runs the faults in random order for a given time, and reports what was survived, what was lost, and memory.
import { expect, onTestFinished, test } from 'vitest';
import { useCluster } from '../test/support/cluster.ts';
import { faults } from './faults.ts';
import { clusterOptions, Rig, secrets } from './rig.ts';

const minutes = Number(process.env.HEIRLOOM_SOAK_MINUTES);
const seed = Number(process.env.HEIRLOOM_SOAK_SEED);
const periods = 10;
const cluster = useCluster(clusterOptions);

interface Sample {
  period: number;
  resident: number;
  heap: number;
  writes: number;
  files: number;
}

function table(head: string[], rows: unknown[][]) {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** The least heap of a period is close to what is live: the rest is garbage that waits for collection. */
function memoryTable(samples: Sample[]) {
  const mebibytes = (bytes: number) => (bytes / 2 ** 20).toFixed(0);
  const rows = [...new Set(samples.map(({ period }) => period))].map((period) => {
    const of = (field: keyof Sample) => samples.filter((each) => each.period === period).map((each) => each[field]);
    return [
      +(((period + 1) * minutes) / periods).toFixed(1),
      mebibytes(Math.max(...of('resident'))),
      mebibytes(Math.min(...of('heap'))),
      Math.min(...of('files')),
      Math.max(...of('writes')),
    ];
  });
  return table(['Up to minute', 'Most resident, MiB', 'Least heap, MiB', 'Fewest open files', 'Writes so far'], rows);
}

test(`${minutes} minutes of faults, seed ${seed}`, async () => {
  const rig = new Rig(cluster, seed);
  onTestFinished(() => rig.stop());
  await rig.start();
  const startedAt = performance.now();
  const elapsed = () => (performance.now() - startedAt) / 60_000;

  const samples: Sample[] = [];
  const sample = async () => {
    const text = await rig.veteran.process.metrics();
    const read = (series: string) => Number(new RegExp(`^${series} (.*)`, 'm').exec(text)?.[1]);
    samples.push({
      period: Math.min(Math.floor((elapsed() / minutes) * periods), periods - 1),
      resident: read('process_resident_memory_bytes'),
      heap: read('nodejs_heap_size_used_bytes'),
      writes: read('heirloom_writes_total{result="written"}'),
      files: read('process_open_fds'),
    });
  };
  // A frozen replica gives no sample.
  const sampler = setInterval(() => sample().catch(() => {}), 1000);
  onTestFinished(() => clearInterval(sampler));

  const tally = new Map(faults.map(({ name }) => [name, { survived: 0, failed: 0 }]));
  let deck: typeof faults = [];
  let checked = 0;
  let failure: unknown;
  while (elapsed() < minutes && !failure) {
    // Drawn as from a shuffled deck, so that each comes up about as often.
    if (deck.length === 0) deck = [...faults];
    const [{ name, run, quiet }] = deck.splice(Math.floor(rig.random() * deck.length), 1);
    await rig.survive(run, { quiet }).catch((error) => {
      failure = error;
    });
    tally.get(name)[failure ? 'failed' : 'survived']++;
    checked += failure ? 0 : rig.estate.ownValueCount;
    console.error(`${elapsed().toFixed(1).padStart(5)} min  ${failure ? 'FAILED' : 'survived'}: ${name}`);
  }

  const wrong = await rig.estate.differences(rig.policyIsOn);
  const rows = [...tally].map(([name, { survived, failed }]) => [name, survived, failed]);
  console.log(
    [
      `Seed ${seed}: ${elapsed().toFixed(1)} minutes, ${rig.estate.changes} changes.`,
      table(['Fault', 'Survived', 'Failed'], rows),
      `Own values found in place after a fault: ${checked}. Objects with a value lost or wrong: ${wrong.length}.`,
      'The replica that was never killed:',
      memoryTable(samples),
    ].join('\n\n'),
  );
  if (failure) throw failure;
  expect(wrong).toEqual([]);
  expect(rig.logs).not.toMatch(secrets);
});
