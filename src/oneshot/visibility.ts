import { localCluster } from '../api/names.ts';
import type { ClusterFacts, Engine, Policy } from '../engine/index.ts';
import type { TypePattern } from '../model/type.ts';
import type { Clusters } from './clusters.ts';
import { type Gap, staleGaps } from './gaps.ts';

/** Through these links, an object's parents are in its own namespace, or are cluster-scoped. */
const confinedLinks = ['owner', 'namespace', 'namespace-tree', 'volume', 'node', 'same-name'];

/** Whether one namespace can be planned without reading the objects in the others. */
export function isConfined({ config }: Engine): boolean {
  const confined = ({ through, rules }: Policy): boolean =>
    through.every((link) => confinedLinks.includes(link)) && !rules.some((rule) => rule.idLabel);
  return config.policies.every(confined);
}

/** The members and API groups of which nothing could be listed. */
export function clusterGaps(engine: Engine, { all, gaps }: Clusters): Gap[] {
  const written = engine.config.policies.flatMap(({ input }) => input.written ?? []);
  const unconnected = [...new Set(written.map(({ cluster = localCluster }) => cluster))]
    .filter((name) => !all.has(name) && !gaps.some(({ cluster }) => cluster === name))
    .map((cluster): Gap => ({ cluster, reason: 'Unavailable', message: `add --member ${cluster}=CONTEXT` }));
  return [...gaps, ...unconnected, ...[...all.values()].flatMap(staleGaps)];
}

export function clusterFacts(engine: Engine, { all }: Clusters, gaps: readonly Gap[]): ClusterFacts {
  const served = new Map([...all].map(([name, { discovery }]) => [name, discovery.resources]));
  return { served, unlistable: unlistable(engine, gaps) };
}

/** If no link leaves a namespace, a kind counts as listed once it was listed in every namespace that has objects. */
function unlistable(engine: Engine, gaps: readonly Gap[]): TypePattern[] {
  const inUse = new Map<string, Set<string>>();
  const confined = isConfined(engine) && gaps.some(({ seenIn }) => seenIn);
  for (const { object } of confined ? engine.objects() : []) {
    const { cluster } = object.type;
    if (object.namespace) inUse.set(cluster, (inUse.get(cluster) ?? new Set<string>()).add(object.namespace));
  }
  const seenEnough = ({ cluster, seenIn }: Gap): boolean =>
    confined && seenIn !== undefined && new Set([...seenIn, ...(inUse.get(cluster) ?? [])]).size === seenIn.length;
  return gaps.filter((gap) => !seenEnough(gap)).map(({ cluster, group, kind }) => ({ cluster, group, kind }));
}
