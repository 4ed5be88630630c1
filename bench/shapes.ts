// The engine on awkward graphs: each is built, written, relabelled at its root and written again, at two sizes.
import { mostInOneStep } from '../src/controller/controller.ts';
import { count, interleaved, median, seconds, table } from './support/figures.ts';
import { engineWith, stored, through } from './support/memory.ts';
import { configMap, namespace, policy, service } from './support/objects.ts';

interface Shape {
  readonly name: string;
  readonly size: number;
  /** The root is the namespace `n0`, which is labelled afterwards. */
  objects(size: number): object[];
}

const under = (index: number) => ({ 'heirloom.dev/parent': `n${index}` });
const times = <T>(size: number, make: (index: number) => T): T[] =>
  Array.from({ length: size }, (_, index) => make(index));
const chain = (size: number) => times(size, (index) => namespace(`n${size - index}`, under(size - index - 1)));

function ring(size: number, ...moreOwners: string[]): object[] {
  const reference = (name: string) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    name,
    uid: stored(configMap('n0', name)).metadata.uid,
  });
  return times(size, (index) => {
    const member = configMap('n0', `c${index}`);
    Object.assign(member.metadata, { ownerReferences: [`c${(index + 1) % size}`, ...moreOwners].map(reference) });
    return member;
  });
}

const shapes: Shape[] = [
  { name: 'A chain of namespaces', size: 10_000, objects: (size) => [namespace('n0'), ...chain(size)] },
  {
    name: 'One parent',
    size: 100_000,
    objects: (size) => [namespace('n0'), ...times(size, (index) => configMap('n0', `c${index}`))],
  },
  { name: 'One cycle', size: 10_000, objects: (size) => [namespace('n0'), ...ring(size)] },
  {
    name: 'One cycle, held by a missing owner',
    size: 10_000,
    objects: (size) => [namespace('n0'), ...ring(size, 'gone')],
  },
  {
    name: 'Services in a namespace, each selecting a pod by the key',
    size: 5000,
    objects: (size) => [
      namespace('n0'),
      ...times(size, (index) => service('n0', `s${index}`, { team: 'a', app: `s${index}` })),
      ...times(size, (index) => ({
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name: `p${index}`, namespace: 'n0', labels: { app: `s${index}` } },
      })),
    ],
  },
];

/** Returns the longest that one call kept the engine busy, in milliseconds. A host can do nothing else meanwhile. */
function play(objects: readonly object[], size: number): number {
  const rules = [{ inherit: { labels: ['team'] } }];
  const engine = engineWith([policy('team', { from: [{ kind: 'Namespace' }], through, rules })], { mostInOneStep });
  const raws = new Map(objects.map((raw) => [engine.upsert(engine.project(raw)), raw]));
  const [root] = objects;
  let longest = 0;
  for (const team of ['a', 'b']) {
    root.metadata.labels.team = team;
    engine.upsert(engine.project(root));
    let writes = 0;
    let last = performance.now();
    // The engine asks between any two steps whether there is time for more.
    const hasTime = (): boolean => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
      return true;
    };
    for (const node of engine.changed(hasTime)) {
      const [write] = engine.plan(node).writes;
      if (write) {
        const raw = raws.get(node);
        const { labels, annotations } = write.mergePatch(node.object).metadata;
        Object.assign(raw.metadata, { labels: Object.assign(raw.metadata.labels, labels), annotations });
        engine.upsert(engine.project(raw));
        writes++;
      }
    }
    engine.writesFinished();
    for (const node of engine.changed(hasTime)) writes += engine.plan(node).writes.length;
    if (writes < size) throw new Error('some objects got no write');
  }
  return longest;
}

export default async function run(): Promise<void> {
  const row = table('Shape', 'Size', 'Time', 'At twice the size', 'Longest step');
  for (const { name, size, objects } of shapes) {
    const longest: number[] = [];
    const [once = 0, twice = 0] = await interleaved(
      [size, 2 * size].map((each) => () => {
        const made = objects(each).map(stored);
        return seconds(() => {
          const step = play(made, each);
          if (each === size) longest.push(step);
        });
      }),
    );
    row(name, count(size), `${once.toFixed(1)} s`, `${twice.toFixed(1)} s`, `${median(longest).toFixed(0)} ms`);
  }
}
