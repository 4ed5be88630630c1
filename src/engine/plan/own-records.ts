// A ReplicaSet keeps an annotation that its Deployment has dropped. If Heirloom then gives the Deployment that key,
// Kubernetes copies Heirloom's value and entry over the ReplicaSet's, and that entry knows of no displaced value.
// So the ReplicaSet's own value is recorded first, under a name that Heirloom never writes on a Deployment.

import { isLabel, type Slot } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptySet } from '../../util/collections.ts';
import { decodeOwnRecord, encodeOwnRecord, type OwnRecord } from '../ledger/format.ts';
import { entrySlot, isBookkeeping, isOwnRecord, ownRecordSlot } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import { isNeverWritten } from '../match/reserved.ts';
import type { Configuration } from '../policies/configuration.ts';
import { isTenant } from '../policies/policy.ts';
import type { Decision } from '../values/decide.ts';
import { type Ranking, winnerOf } from '../values/ranking.ts';
import { protectionSlots } from './argocd.ts';
import type { Change, Place } from './change.ts';
import { deploymentIdOf, isCopiedFrom, isCurrent } from './copies.ts';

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

/**
 * When a record goes, its value moves into the key's entry. That is not possible while the entry is the Deployment's
 * copy. Just after a rollback, a ReplicaSet still counts as current although Kubernetes will copy nothing more to it.
 */
function isUnderCopiedEntry({ slot, value }: OwnRecord, replicaSet: Node, deployment: Node): boolean {
  const entry = replicaSet.holdings.account.mine.get(slot);
  if (entry?.displaced !== value || !isCurrent(replicaSet, deployment)) return false;
  return isCopiedFrom(deployment, entrySlot(slot, entry.value));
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
    if (!policy) continue;
    const slot = ownRecordSlot(key);
    needed.add(slot);
    const from = metadata.values.get(slot);
    const to = encodeOwnRecord({ slot: key, value: own, policy, hub: around.config.hubIn(cluster) });
    const tenant = isTenant(policy) ? policy : undefined;
    if (from !== to) changes.push({ place, slot, action: from ? 'update' : 'add', from, to, policy, tenant });
  }

  for (const [slot, from] of metadata.values) {
    const record = isOwnRecord(slot) && !needed.has(slot) && decodeOwnRecord(slot, from);
    if (!record || (deployment && isUnderCopiedEntry(record, node, deployment))) continue;
    const custody = around.config.custody(record, cluster);
    if (custody === 'mine' || custody === 'retained')
      changes.push({ place, slot, action: 'withdraw', from, to: undefined, policy: record.policy, tenant: undefined });
  }
  return changes;
}

/**
 * The annotations of a Deployment that must stay as they are, with their entries, because one of its ReplicaSets has
 * yet to record its own value.
 */
export function awaitingOwnRecords({ node, rankings }: Decision, around: Relatives): ReadonlySet<Slot> {
  if (!isKind(node.object.type, kinds.deployment)) return emptySet;
  const awaiting = new Set<Slot>();
  for (const [slot, ranking] of rankings) {
    // Nothing may hold up a lock, and Argo CD's protections must go in one patch with the tracking key.
    if (isLabel(slot) || !writerOf(ranking) || ranking.lock || protectionSlots.has(slot)) continue;
    if (![...around.ownedBy(node)].some((child) => lacksRecord(child, node, slot))) continue;
    awaiting.add(slot);
    const entry = node.holdings.account.mine.get(slot);
    if (entry) awaiting.add(entrySlot(slot, entry.value));
  }
  return awaiting;
}

function lacksRecord(child: Node, deployment: Node, slot: Slot): boolean {
  const { object, holdings } = child;
  if (deploymentIdOf(object) !== deployment.object.id) return false;
  const own = onlyOn(child, deployment, slot);
  if (own === undefined || object.deleting || holdings.account.unreadable === 'newer') return false;
  const record = ownRecordSlot(slot);
  return own !== decodeOwnRecord(record, holdings.present(record))?.value;
}
