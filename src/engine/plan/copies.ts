// A Deployment's annotations are copied onto its current ReplicaSet, overwrite those there, and stay after
// the Deployment has lost them. Writing one of them on that ReplicaSet would start a fight.

import { isLabel, type Slot, slotOf } from '../../model/key.ts';
import { isKind, kinds, objectId, objectType } from '../../model/type.ts';
import { entrySlot, isBookkeeping } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import type { Observed } from '../objects/observed.ts';
import type { Change, Changes } from './change.ts';

const revisionSlot = slotOf('annotations', 'deployment.kubernetes.io/revision');

/** The id of the Deployment that controls a ReplicaSet. */
export function deploymentIdOf({ type, namespace, owners }: Observed): string | undefined {
  const owner =
    isKind(type, kinds.replicaSet) && owners.find((each) => each.controller && isKind(each, kinds.deployment));
  return owner ? objectId(objectType(type.cluster, owner.group, owner.kind), namespace, owner.name) : undefined;
}

/** A new ReplicaSet gets its revision before its Deployment does. */
export function isCurrent(replicaSet: Node, deployment: Node): boolean {
  const revision = ({ holdings }: Node): number => Number(holdings.present(revisionSlot)) || 0;
  return revision(replicaSet) >= revision(deployment);
}

export function isCopiedFrom(deployment: Node, slot: Slot): boolean {
  return !isLabel(slot) && deployment.holdings.present(slot) !== undefined;
}

/**
 * Kubernetes copies the entry of an annotation that `Exclusive` has removed from the Deployment, but not the removal.
 * If the current ReplicaSet still has an earlier value, Heirloom removes that too, so that the copied entry counts.
 */
export function withCopiedRemovals(changes: Change[], replicaSet: Node, deployment: Node, planner: Changes): Change[] {
  const removals = [...deployment.holdings.account.mine].flatMap(([slot, entry]) => {
    if (isLabel(slot) || entry.value !== undefined || replicaSet.holdings.get(slot) === entry.displaced) return [];
    const stored = entrySlot(slot, undefined);
    const isCopied = replicaSet.holdings.present(stored) === deployment.holdings.present(stored);
    return (isCopied && planner.toward(slot, { value: undefined, entry })) || [];
  });
  return [...changes.filter(({ slot }) => !removals.some((removal) => removal.slot === slot)), ...removals];
}

/**
 * What remains of a change to an annotation that the Deployment has: nothing, unless the value has become the
 * Deployment's own. Then the copy of its entry must go, and the value stays.
 */
export function underCopy(change: Change, deployment: Node): Change | undefined {
  const { place, slot, from } = change;
  const { mine, others } = place.holdings.account;
  const entry = mine.get(slot) ?? (change.action === 'release' ? others.get(slot) : undefined);
  if (!entry || isBookkeeping(slot) || deployment.holdings.present(slot) !== from) return undefined;
  if (isCopiedFrom(deployment, entrySlot(slot, from)) || deployment.holdings.account.mine.has(slot)) return undefined;
  return { place, slot, action: 'release', from, to: from, policy: entry.policy, tenant: change.tenant };
}
