import { localCluster } from '../api/names.ts';
import type { Engine } from '../engine/engine.ts';
import type { Visibility } from '../engine/links/visibility.ts';
import type { Policy } from '../engine/policies/policy.ts';
import { entersCluster, type NamedKind } from '../engine/scope.ts';
import { isKind, type TypePattern } from '../model/type.ts';
import type { Clusters } from './clusters.ts';
import { type Gap, staleGaps } from './gaps.ts';

/** By these links, what an object hangs below is in its own namespace, or is cluster-scoped. */
const confinedLinks = ['owner', 'namespace', 'namespace-tree', 'volume', 'node', 'same-name'];

/** Whether one namespace can be planned without reading the objects in the others. */
export function isConfined({ config }: Engine): boolean {
  const confined = ({ through, rules }: Policy): boolean =>
    through.every((link) => confinedLinks.includes(link)) && !rules.some((rule) => rule.idLabel);
  return config.policies.every(confined);
}

/** The members and API groups that are out of sight as a whole. */
export function clusterGaps(engine: Engine, { all, gaps }: Clusters): Gap[] {
  const written = engine.config.policies.flatMap(({ input }) => input.written ?? []);
  const unconnected = [...new Set(written.map(({ cluster = localCluster }) => cluster))]
    .filter((name) => !all.has(name) && !gaps.some(({ cluster }) => cluster === name))
    .map((cluster): Gap => ({ cluster, reason: 'Unavailable', message: `add --member ${cluster}=CONTEXT` }));
  return [...gaps, ...unconnected, ...[...all.values()].flatMap(staleGaps)];
}

export function visibilityOf(engine: Engine, clusters: Clusters, gaps: readonly Gap[]): Visibility {
  return {
    unlistable: unlistable(engine, gaps),
    uninstalled: uninstalled(engine, clusters),
    unserved: unserved(engine, clusters),
  };
}

/** Where no link leaves a namespace, a kind is in full view if it was listed in each that has anything in view. */
function unlistable(engine: Engine, gaps: readonly Gap[]): TypePattern[] {
  const inUse = new Map<string, Set<string>>();
  const confined = isConfined(engine) && gaps.some(({ seenIn }) => seenIn);
  for (const { object } of confined ? engine.nodes() : []) {
    const { cluster } = object.type;
    if (object.namespace) inUse.set(cluster, (inUse.get(cluster) ?? new Set<string>()).add(object.namespace));
  }
  const seenEnough = ({ cluster, seenIn }: Gap): boolean =>
    confined && seenIn !== undefined && new Set([...seenIn, ...(inUse.get(cluster) ?? [])]).size === seenIn.length;
  return gaps.filter((gap) => !seenEnough(gap)).map(({ cluster, group, kind }) => ({ cluster, group, kind }));
}

function uninstalled(engine: Engine, { all }: Clusters): TypePattern[] {
  return engine.config.policies.flatMap((policy) =>
    [...all.values()]
      .filter(({ name }) => entersCluster(policy, name))
      .flatMap(({ name, discovery }) =>
        engine.scope
          .namedKinds(policy)
          .filter((named) => !discovery.resources.some((resource) => isKind(named, resource)))
          .map(({ group, kind }) => ({ cluster: name, group, kind })),
      ),
  );
}

function unserved(engine: Engine, { all }: Clusters): NamedKind[] {
  return engine.config.policies.flatMap((policy) => {
    const served = [...all.values()]
      .filter(({ name }) => entersCluster(policy, name))
      .flatMap(({ discovery }) => discovery.resources);
    return engine.scope.namedKinds(policy).filter((named) => !served.some((resource) => isKind(named, resource)));
  });
}
