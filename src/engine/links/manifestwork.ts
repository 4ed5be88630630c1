import { localCluster } from '../../api/names.ts';
import { isKind } from '../../model/type.ts';
import { type Join, keyFrom } from './join.ts';

const group = 'work.open-cluster-management.io';
const manifestWork = { group, kind: 'ManifestWork' };
const applied = { group, kind: 'AppliedManifestWork' };

/**
 * A ManifestWork lives in the hub's namespace for its cluster. In that cluster an AppliedManifestWork named
 * `<hub hash>-<work name>` owns what was applied. Only metadata is read: a work's spec may hold Secrets.
 */
export const manifestWorkObjects: Join = {
  naming: 'named',
  crosses: true,
  parent: manifestWork,
  parentType: (type) => isKind(type, manifestWork),
  childType: (type) => type.cluster !== localCluster,
  parentKeys: ({ object }) => [keyFrom(object.namespace, object.name)],
  childKeys({ object }) {
    const records = isKind(object.type, applied) ? [object] : object.owners.filter((owner) => isKind(owner, applied));
    return records.map(({ name }) => keyFrom(object.type.cluster, name.slice(name.indexOf('-') + 1)));
  },
};
