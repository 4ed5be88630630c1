import type { GroupKind } from './type.ts';

/** Kubernetes keeps the labels of these equal to their Service's. */
export const labelMirrors: readonly GroupKind[] = [
  { group: '', kind: 'Endpoints' },
  { group: 'discovery.k8s.io', kind: 'EndpointSlice' },
];

/** Many, short-lived or rewritten all the time: written only where a matcher names the kind. */
export const leftAloneKinds: readonly GroupKind[] = [
  { group: '', kind: 'Event' },
  { group: 'events.k8s.io', kind: 'Event' },
  { group: 'coordination.k8s.io', kind: 'Lease' },
  { group: 'apps', kind: 'ControllerRevision' },
  ...labelMirrors,
];

export const systemNamespaces: readonly string[] = ['kube-system', 'kube-public', 'kube-node-lease'];
