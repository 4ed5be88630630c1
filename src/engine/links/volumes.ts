import { parsePath } from '../../api/path.ts';
import { isKind, kinds } from '../../model/type.ts';
import { valuesAt } from '../match/read.ts';
import { type Join, keyFrom } from './join.ts';

const volume = { group: '', kind: 'PersistentVolume' };
const claimRef = ['namespace', 'name', 'uid'].map((field) => parsePath(`spec.claimRef.${field}`));

/**
 * A claim and the volume whose `claimRef` names it. Once bound the reference has a UID, so that a released volume
 * is not taken for that of a later claim of the same name.
 */
export const claimVolume: Join = {
  naming: 'named',
  parent: kinds.claim,
  child: volume,
  parentType: (type) => isKind(type, kinds.claim),
  childType: (type) => isKind(type, volume),
  reads: (type) => (isKind(type, volume) ? claimRef : []),
  parentKeys: ({ object: { type, namespace, name, uid } }) =>
    (uid ? [uid, ''] : ['']).map((each) => keyFrom(type.cluster, namespace, name, each)),
  childKeys(subject) {
    const [namespace = '', name, uid = ''] = claimRef.map((path) => valuesAt(subject, path)[0]);
    return name ? [keyFrom(subject.object.type.cluster, namespace, name, uid)] : [];
  },
};
