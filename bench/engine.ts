// The engine alone, in memory. Each size runs in a process of its own, so that its peak memory is its own.
import { writeFileSync } from 'node:fs';
import { chart } from './support/chart.ts';
import { count, median, rounds, table } from './support/figures.ts';
import { engineWith, stored, through } from './support/memory.ts';
import { configMap, policy } from './support/objects.ts';
import { divisions, evaluate, inChild, perNamespace, population } from './support/population.ts';

interface Figures {
  readonly coldSeconds: number;
  readonly leafMicroseconds: number;
  readonly peakMiB: number;
}

/** Five policies reach every object. Each of the other 95 reaches one division. */
function hundredPolicies(): object[] {
  const wide = ['team', 'cost-center', 'tier', 'region', 'owner'].map((key) =>
    policy(key, { from: [{ kind: 'Namespace' }], through, rules: [{ inherit: { labels: [key] } }] }),
  );
  const narrow = Array.from({ length: divisions }, (_, index) =>
    policy(`division-${index}`, {
      from: [{ kind: 'Namespace', name: `division-${index}` }],
      through,
      rules: [{ set: { labels: { division: `d${index}` } } }],
    }),
  );
  return [...wide, ...narrow];
}

function measure(objects: number): Figures {
  const engine = engineWith(hundredPolicies());
  const coldSeconds = evaluate(engine, population(objects), objects) / 1000;
  const leaves = Array.from({ length: 20_000 }, (_, event) => {
    const index = (event * 7919) % (objects / perNamespace);
    const leaf = configMap(`ns-${index}`, `app-${index}-0-0`);
    leaf.metadata.labels.app = String(event);
    return evaluate(engine, [stored(leaf)], 1);
  });
  return { coldSeconds, leafMicroseconds: median(leaves) * 1000, peakMiB: process.resourceUsage().maxRSS / 1024 };
}

export default function run(): void {
  if (process.env.BENCH_ENGINE_CHILD) {
    console.log(JSON.stringify(measure(Number(process.env.BENCH_ENGINE_CHILD))));
    return;
  }
  const sizes = (process.env.BENCH_ENGINE_SIZES ?? '100000,300000,1000000').split(',').map(Number);
  const results = new Map(sizes.map((size): [number, Figures[]] => [size, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [size, figures] of results) figures.push(inChild('engine', { BENCH_ENGINE_CHILD: String(size) }));
  }
  const of = (size: number, figure: keyof Figures): number =>
    median(results.get(size)?.map((each) => each[figure]) ?? []);
  const row = table('Objects', 'Cold evaluation', 'Peak RSS', "A leaf's event");
  for (const size of sizes) {
    const [cold, peak, leaf] = [of(size, 'coldSeconds'), of(size, 'peakMiB'), of(size, 'leafMicroseconds')];
    row(count(size), `${cold.toFixed(1)} s`, `${count(Math.round(peak))} MiB`, `${leaf.toFixed(0)} µs`);
  }
  if (process.env.BENCH_ENGINE_SIZES) return;
  const growth = chart("The engine's time and memory, by the number of objects", [
    { title: 'Cold evaluation, in seconds', points: sizes.map((size) => [size, of(size, 'coldSeconds')]) },
    { title: 'Peak RSS, in MiB', points: sizes.map((size) => [size, of(size, 'peakMiB')]) },
  ]);
  writeFileSync('docs/reference/growth.svg', growth);
}
