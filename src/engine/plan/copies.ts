// A Deployment's annotations are copied onto its current ReplicaSet, overwrite those there, and stay after
// the Deployment has lost them. Writing one of them on that ReplicaSet would start a fight.

import { isLabel, keyIn, type MetadataKey } from '../../model/key.ts';
import { isKind, kinds, objectId, objectType } from '../../model/type.ts';
import { entryKey, isBookkeeping } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import type { Observed } from '../objects/observed.ts';
import type { Change, Changes } from './change.ts';

const revisionKey = keyIn('annotations', 'deployment.kubernetes.io/revision');

/** The id of the Deployment that controls a ReplicaSet. */
export function deploymentIdOf({ type, namespace, owners }: Observed): string | undefined {
  const owner =
    isKind(type, kinds.replicaSet) && owners.find((each) => each.controller && isKind(each, kinds.deployment));
  return owner ? objectId(objectType(type.cluster, owner.group, owner.kind), namespace, owner.name) : undefined;
}

/** Whether a ReplicaSet is its Deployment's current one. A new ReplicaSet gets its revision before the Deployment. */
export function isCurrent(replicaSet: Node, deployment: Node): boolean {
  const revision = ({ ownership }: Node): number => Number(ownership.present(revisionKey)) || 0;
  return revision(replicaSet) >= revision(deployment);
}

export function isCopiedFrom(deployment: Node, key: MetadataKey): boolean {
  return !isLabel(key) && deployment.ownership.present(key) !== undefined;
}

/**
 * Kubernetes copies the entry of an annotation that `Exclusive` has removed from the Deployment, but not the removal.
 * If the current ReplicaSet still has an earlier value, Heirloom removes that too, so that the copied entry counts.
 */
export function withCopiedRemovals(changes: Change[], replicaSet: Node, deployment: Node, planner: Changes): Change[] {
  const removals = [...deployment.ownership.ledger.mine].flatMap(([key, entry]) => {
    if (isLabel(key) || entry.value !== undefined || replicaSet.ownership.get(key) === entry.displaced) return [];
    const stored = entryKey(key, undefined);
    const isCopied = replicaSet.ownership.present(stored) === deployment.ownership.present(stored);
    return (isCopied && planner.toward(key, { value: undefined, entry })) || [];
  });
  return [...changes.filter(({ key }) => !removals.some((removal) => removal.key === key)), ...removals];
}

/**
 * Drops a ReplicaSet's change to an annotation that its Deployment has. The exception is a value that has become the
 * Deployment's own: the copy of its entry is then released, and the value stays.
 */
export function underCopy(change: Change, deployment: Node): Change | undefined {
  const { place, key, from } = change;
  const { mine, others } = place.ownership.ledger;
  const entry = mine.get(key) ?? (change.action === 'release' ? others.get(key) : undefined);
  if (!entry || isBookkeeping(key) || deployment.ownership.present(key) !== from) return undefined;
  if (isCopiedFrom(deployment, entryKey(key, from)) || deployment.ownership.ledger.mine.has(key)) return undefined;
  return { place, key, action: 'release', from, to: from, policy: entry.policy, tenant: change.tenant };
}
