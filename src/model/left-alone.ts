import type { GroupKind } from './type.ts';

/** Kubernetes keeps the labels of these equal to their Service's. */
export const labelMirrors: readonly GroupKind[] = [
  { group: '', kind: 'Endpoints' },
  { group: 'discovery.k8s.io', kind: 'EndpointSlice' },
];

/** These kinds are numerous, short-lived or often rewritten, so they are written only where a matcher names them. */
export const leftAloneKinds: readonly GroupKind[] = [
  { group: '', kind: 'Event' },
  { group: 'events.k8s.io', kind: 'Event' },
  { group: 'coordination.k8s.io', kind: 'Lease' },
  { group: 'apps', kind: 'ControllerRevision' },
  ...labelMirrors,
];

export const systemNamespaces: readonly string[] = ['kube-system', 'kube-public', 'kube-node-lease'];
