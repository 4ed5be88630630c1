import { parentLabel } from '../../../api/names.ts';
import { kinds } from '../../../model/type.ts';
import { namespaceJoin, ownerByUid, statefulSetClaims } from '../../links/builtin.ts';
import { claimVolume } from '../../links/volumes.ts';
import type { BundledLinks } from './form.ts';

export const coreLinks: BundledLinks = {
  owner: [ownerByUid],
  namespace: [namespaceJoin],
  'namespace-tree': [
    {
      parent: kinds.namespace,
      child: kinds.namespace,
      match: [{ parent: 'metadata.name', child: `metadata.labels['${parentLabel}']` }],
    },
  ],
  volume: [
    statefulSetClaims,
    {
      parent: kinds.pod,
      child: kinds.claim,
      match: [
        { parent: 'metadata.namespace', child: 'metadata.namespace' },
        { parent: 'spec.volumes[*].persistentVolumeClaim.claimName', child: 'metadata.name' },
      ],
    },
    claimVolume,
  ],
  node: [
    {
      parent: { group: '', kind: 'Node' },
      child: kinds.pod,
      match: [{ parent: 'metadata.name', child: 'spec.nodeName' }],
    },
  ],
};
