import { localCluster } from '../../api/names.ts';
import { keyIn } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import type { Join } from './join.ts';

const project = { group: 'management.cattle.io', kind: 'Project' };
const projectId = keyIn('annotations', 'field.cattle.io/projectId');

/**
 * Rancher keeps the Projects of all clusters in its own, each in a namespace named after its cluster's ID. A Namespace
 * names its Project as `<cluster ID>:<project>`.
 */
export const projectNamespaces: Join = {
  naming: 'named',
  crosses: true,
  parent: project,
  child: kinds.namespace,
  parentType: (type) => type.cluster === localCluster && isKind(type, project),
  childType: (type) => isKind(type, kinds.namespace),
  parentKeys: ({ object }) => [`${object.namespace}:${object.name}`],
  childKeys: ({ ownership }) => [ownership.get(projectId) || []].flat(),
};
