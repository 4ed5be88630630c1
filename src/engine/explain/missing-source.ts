import { localCluster } from '../../api/names.ts';
import type { Policy } from '../policies/policy.ts';
import { namedBy } from '../policies/sources.ts';

/** Says which objects a policy's `from` names that cannot be found. */
export function describeMissingSource({ input }: Policy): string {
  const names = (input.spec?.from ?? [])
    .flatMap((spec) => namedBy(spec) ?? [])
    .map(({ cluster = localCluster, kind = 'object', namespace, name }) => {
      const where = cluster === localCluster ? '' : ` in the cluster ${cluster}`;
      return `the ${kind} ${namespace ? `${namespace}/` : ''}${name}${where}`;
    });
  return `"from" matches nothing, and names ${[...new Set(names)].join(' or ')}, which cannot be found`;
}
