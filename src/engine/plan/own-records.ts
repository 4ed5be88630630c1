// A ReplicaSet keeps an annotation that its Deployment has dropped. If Heirloom then gives the Deployment that key,
// Kubernetes copies Heirloom's value and entry over the ReplicaSet's, and that entry knows of no displaced value.
// So the ReplicaSet's own value is recorded first, under a name that Heirloom never writes on a Deployment.
import { decodeOwnRecord, encodeOwnRecord } from '../ledger/format.ts';
import { entrySlot, isBookkeeping, isOwnRecord, ownRecordSlot } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import { isNeverWritten } from '../match/reserved.ts';
import { isLabel, type Slot } from '../objects/slot.ts';
import { isKind, kinds } from '../objects/type.ts';
import type { Configuration } from '../policies/configuration.ts';
import { isTenant } from '../policies/policy.ts';
import type { Decision } from '../values/decide.ts';
import { type Ranking, winnerOf } from '../values/ranking.ts';
import { protectionSlots } from './argocd.ts';
import type { Change, Place } from './change.ts';
import { deploymentIdOf, isCopiedFrom } from './copies.ts';

export interface Relatives {
  readonly config: Configuration;
  decide(node: Node): Decision;
  ownedBy(node: Node): Iterable<Node>;
}

/** The ReplicaSet's own value of an annotation of which the Deployment has no own value. */
function onlyOn({ holdings }: Node, deployment: Node, slot: Slot): string | undefined {
  if (isLabel(slot) || isBookkeeping(slot) || holdings.account.others.has(slot)) return undefined;
  return deployment.holdings.get(slot) === undefined && !isNeverWritten(slot) ? holdings.get(slot) : undefined;
}

/** The policy whose value a key is to have. */
function writerOf(ranking: Ranking | undefined): string | undefined {
  const winner = ranking && winnerOf(ranking);
  if (winner?.kind === 'offer') return winner.rule.policy.id;
  return winner?.kind === 'held' ? winner.policy.id : undefined;
}

/** The records that a ReplicaSet must gain or lose. */
export function ownRecordChanges(node: Node, place: Place, deployment: Node | undefined, around: Relatives): Change[] {
  const { metadata, account } = node.holdings;
  const { cluster } = metadata.type;
  const changes: Change[] = [];
  const needed = new Set<Slot>();

  let decision: Decision | undefined;
  for (const key of new Set([...metadata.values.keys(), ...account.mine.keys()])) {
    const own = deployment && onlyOn(node, deployment, key);
    if (!deployment || own === undefined) continue;
    decision ??= around.decide(deployment);
    const policy = writerOf(decision.rankings.get(key));
    const entry = account.mine.get(key);
    const slot = ownRecordSlot(key);
    // As long as Kubernetes keeps copying the entry, the value cannot be moved into it.
    if (policy || (entry && isCopiedFrom(deployment, entrySlot(key, entry.value)))) needed.add(slot);
    if (!policy) continue;
    const from = metadata.values.get(slot);
    const to = encodeOwnRecord({ slot: key, value: own, policy, hub: around.config.hubIn(cluster) });
    const tenant = isTenant(policy) ? policy : undefined;
    if (from !== to) changes.push({ place, slot, action: from ? 'update' : 'add', from, to, policy, tenant });
  }

  for (const [slot, from] of metadata.values) {
    const record = isOwnRecord(slot) && !needed.has(slot) && decodeOwnRecord(slot, from);
    const custody = record && around.config.custody(record, cluster);
    if (record && (custody === 'mine' || custody === 'retained'))
      changes.push({ place, slot, action: 'withdraw', from, to: undefined, policy: record.policy, tenant: undefined });
  }
  return changes;
}

/** Whether a change to a Deployment must wait, because one of its ReplicaSets has yet to record its own value. */
export function awaitsOwnRecord(node: Node, { place, slot, offer }: Change, around: Relatives): boolean {
  if (!offer || isLabel(slot) || place.template !== undefined || !isKind(node.object.type, kinds.deployment))
    return false;
  // Nothing may hold up a lock, and Argo CD's protections must go in one patch with the tracking key.
  if (place.rankings.get(slot)?.lock || protectionSlots.has(slot)) return false;
  return [...around.ownedBy(node)].some((child) => {
    const { object, holdings } = child;
    if (deploymentIdOf(object) !== node.object.id || object.deleting || holdings.account.unreadable === 'newer')
      return false;
    const own = onlyOn(child, node, slot);
    const record = ownRecordSlot(slot);
    return own !== undefined && own !== decodeOwnRecord(record, holdings.present(record))?.value;
  });
}
