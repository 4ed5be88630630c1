// The objects of the benchmarks that run the engine alone.
import { execFileSync } from 'node:child_process';
import type { Engine } from '../../src/engine/engine.ts';
import { stored } from './memory.ts';
import { nodeFlags } from './node-flags.ts';
import { appLabels, configMap, namespace, ownedBy, service } from './objects.ts';

export const divisions = 95;
export const perNamespace = 100;

/** Each namespace has 100 objects: itself, and 11 apps of a Deployment, a ReplicaSet, three pods, a Service and three ConfigMaps. */
export function* population(objects: number): Iterable<object> {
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
export function evaluate(engine: Engine, objects: Iterable<object>, expectedWrites: number): number {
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

/** Runs a benchmark in a process of its own, so that its peak memory is its own, and returns the JSON that it prints. */
export function inChild<Figures>(name: string, variables: Record<string, string>): Figures {
  const env = { ...process.env, ...variables };
  const output = execFileSync(process.execPath, [...nodeFlags, process.argv[1] ?? '', name], { env, encoding: 'utf8' });
  return JSON.parse(output.slice(output.indexOf('{')));
}
