import { type GroupKind, kinds } from './type.ts';

/** A kind whose selection Heirloom must not change. */
export interface Selecting extends GroupKind {
  readonly path: string;
  /** A plain map of labels, or a LabelSelector. */
  readonly form: 'map' | 'selector';
  readonly selects: readonly GroupKind[];
}

const { pod, replicaSet } = kinds;
const revision = { group: 'apps', kind: 'ControllerRevision' };
const map = { path: 'spec.selector', form: 'map' } as const;
const selector = { path: 'spec.selector', form: 'selector' } as const;

export const selecting: readonly Selecting[] = [
  { group: '', kind: 'Service', ...map, selects: [pod] },
  { group: '', kind: 'ReplicationController', ...map, selects: [pod] },
  { group: 'apps', kind: 'Deployment', ...selector, selects: [replicaSet, pod] },
  { group: 'apps', kind: 'ReplicaSet', ...selector, selects: [pod] },
  { group: 'apps', kind: 'StatefulSet', ...selector, selects: [pod, revision] },
  { group: 'apps', kind: 'DaemonSet', ...selector, selects: [pod, revision] },
  { group: 'batch', kind: 'Job', ...selector, selects: [pod] },
  { group: 'policy', kind: 'PodDisruptionBudget', ...selector, selects: [pod] },
  { group: 'argoproj.io', kind: 'Rollout', ...selector, selects: [replicaSet, pod] },
  { group: 'apps.kruise.io', kind: 'CloneSet', ...selector, selects: [pod] },
  { group: 'apps.kruise.io', kind: 'StatefulSet', ...selector, selects: [pod] },
  { group: 'apps.kruise.io', kind: 'DaemonSet', ...selector, selects: [pod] },
];
