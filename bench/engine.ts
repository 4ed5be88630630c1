// The engine alone, in memory. Each size runs in a process of its own, so that its peak memory is its own.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import type { Engine } from '../src/engine/engine.ts';
import { chart } from './support/chart.ts';
import { count, median, rounds, table } from './support/figures.ts';
import { engineWith, stored, through } from './support/memory.ts';
import { nodeFlags } from './support/node-flags.ts';
import { appLabels, configMap, namespace, ownedBy, policy, service } from './support/objects.ts';

const divisions = 95;
const perNamespace = 100;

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

/** Each namespace has 100 objects: itself, and 11 apps of a Deployment, a ReplicaSet, three pods, a Service and three ConfigMaps. */
function* population(objects: number): Iterable<object> {
  for (let index = 0; index < divisions; index++) {
    const labels = { team: `t${index}`, 'cost-center': `c${index}`, tier: 'gold', region: 'north', owner: 'ops' };
    yield stored(namespace(`division-${index}`, labels));
  }
  for (let index = 0; index < objects / perNamespace; index++) {
    const name = `ns-${index}`;
    yield stored(namespace(name, { 'heirloom.dev/parent': `division-${index % divisions}` }));
    for (let number = 0; number < 11; number++) {
      const app = `app-${index}-${number}`;
      const make = (apiVersion: string, kind: string, suffix: string, ownerReferences?: object[]) =>
        stored({
          apiVersion,
          kind,
          metadata: { name: app + suffix, namespace: name, labels: appLabels(app), ownerReferences },
          spec: { selector: { matchLabels: { app } } },
        });
      const deployment = make('apps/v1', 'Deployment', '');
      const replicaSet = make('apps/v1', 'ReplicaSet', '-r', ownedBy(deployment));
      yield* [deployment, replicaSet, stored(service(name, app))];
      for (const copy of [0, 1, 2]) yield make('v1', 'Pod', `-r-${copy}`, ownedBy(replicaSet));
      for (const copy of [0, 1, 2]) yield stored(configMap(name, `${app}-${copy}`));
    }
  }
}

/** Milliseconds to take in some objects and plan all that they affect. Making the objects is not counted. */
function evaluate(engine: Engine, objects: Iterable<object>, expectedWrites: number): number {
  let spent = 0;
  for (const raw of objects) {
    const start = performance.now();
    engine.upsert(engine.project(raw));
    spent += performance.now() - start;
  }
  const start = performance.now();
  let writes = 0;
  for (const node of engine.changed()) writes += engine.plan(node).writes.length;
  if (writes < expectedWrites) throw new Error('some objects got no write');
  return spent + performance.now() - start;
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
    for (const [size, figures] of results) {
      const env = { ...process.env, BENCH_ENGINE_CHILD: String(size) };
      const output = execFileSync(process.execPath, [...nodeFlags, process.argv[1] ?? '', 'engine'], {
        env,
        encoding: 'utf8',
      });
      figures.push(JSON.parse(output.slice(output.indexOf('{'))));
    }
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
  writeFileSync('docs/growth.svg', growth);
}
