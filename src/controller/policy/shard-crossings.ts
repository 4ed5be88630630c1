import { localCluster } from '../../api/names.ts';
import { mainShard } from '../../api/shards.ts';
import type { StatusProblem } from '../../api/status.ts';
import type { LinkInput } from '../../engine/index.ts';
import { compileGlob } from '../../model/glob.ts';
import type { Clusters } from '../watch/clusters.ts';

/** Reports the first join of a link that may lead from a member to a cluster of another shard, which cannot see it. */
export function crossingProblems(
  spec: LinkInput['spec'],
  { members, elsewhere }: Pick<Clusters, 'members' | 'elsewhere'>,
): StatusProblem[] {
  const names = [...members.map(({ name }) => name), ...elsewhere.keys()].sort();
  const shardOf = (cluster: string): string => elsewhere.get(cluster) ?? mainShard;
  for (const [index, { parent, child }] of (spec?.joins ?? []).entries()) {
    if (child.cluster === undefined) continue;
    const children = [localCluster, ...names].filter(compileGlob(child.cluster));
    for (const from of names.filter(compileGlob(parent.cluster ?? '*'))) {
      const to = children.find((cluster) => shardOf(cluster) !== shardOf(from));
      if (to === undefined) continue;
      return [
        {
          reason: 'CrossesShards',
          message: `spec.joins[${index}] may lead from ${from} to ${to}, which another shard serves, so nothing passes and the link's entries there are held`,
          remedy:
            'Narrow parent.cluster, or put both clusters in one shard. The hub is with the members that have none.',
        },
      ];
    }
  }
  return [];
}
