// A ReplicaSet keeps an annotation that its Deployment has dropped. If Heirloom then gives the Deployment that key,
// Kubernetes copies Heirloom's value and entry over the ReplicaSet's, and that entry knows of no displaced value.
// So the ReplicaSet's own value is recorded first, under a name that Heirloom never writes on a Deployment.

import { isLabel, type MetadataKey } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptySet } from '../../util/collections.ts';
import { decodeOwnRecord, encodeOwnRecord, type OwnRecord } from '../ledger/format.ts';
import { entryKey, isBookkeeping, isOwnRecord, ownRecordKey } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import { isNeverWritten } from '../match/reserved.ts';
import type { Configuration } from '../policies/configuration.ts';
import { isTenant } from '../policies/policy.ts';
import type { Decision } from '../values/decide.ts';
import { writerOf } from '../values/ranking.ts';
import { protectionKeys } from './argocd.ts';
import type { Change, Place } from './change.ts';
import { deploymentIdOf, isCopiedFrom, isCurrent } from './copies.ts';

export interface Relatives {
  readonly config: Configuration;
  decide(node: Node): Decision;
  ownedBy(node: Node): Iterable<Node>;
}

/** A ReplicaSet's own value of an annotation, if its Deployment has no own value for that key. */
function onlyOn({ ownership }: Node, deployment: Node, key: MetadataKey): string | undefined {
  if (isLabel(key) || isBookkeeping(key) || ownership.ledger.others.has(key)) return undefined;
  return deployment.ownership.get(key) === undefined && !isNeverWritten(key) ? ownership.get(key) : undefined;
}

/**
 * When a record goes, its value moves into the key's entry. That is not possible while the entry is the Deployment's
 * copy. Just after a rollback, a ReplicaSet still counts as current although Kubernetes will copy nothing more to it.
 */
function isUnderCopiedEntry({ key, value }: OwnRecord, replicaSet: Node, deployment: Node): boolean {
  const entry = replicaSet.ownership.ledger.mine.get(key);
  if (entry?.displaced !== value || !isCurrent(replicaSet, deployment)) return false;
  return isCopiedFrom(deployment, entryKey(key, entry.value));
}

/** The records that a ReplicaSet must gain or lose. */
export function ownRecordChanges(node: Node, place: Place, deployment: Node | undefined, context: Relatives): Change[] {
  const { metadata, ledger } = node.ownership;
  const { cluster } = metadata.type;
  const changes: Change[] = [];
  const needed = new Set<MetadataKey>();

  let decision: Decision | undefined;
  for (const key of new Set([...metadata.values.keys(), ...ledger.mine.keys()])) {
    const own = deployment && onlyOn(node, deployment, key);
    if (!deployment || own === undefined) continue;
    decision ??= context.decide(deployment);
    const policy = writerOf(decision.rankings.get(key))?.id;
    if (!policy) continue;
    const recordKey = ownRecordKey(key);
    needed.add(recordKey);
    const from = metadata.values.get(recordKey);
    const to = encodeOwnRecord({ key, value: own, policy, hub: context.config.hubIn(cluster) });
    const tenant = isTenant(policy) ? policy : undefined;
    if (from !== to) changes.push({ place, key: recordKey, action: from ? 'update' : 'add', from, to, policy, tenant });
  }

  for (const [key, from] of metadata.values) {
    const record = isOwnRecord(key) && !needed.has(key) && decodeOwnRecord(key, from);
    if (!record || (deployment && isUnderCopiedEntry(record, node, deployment))) continue;
    const custody = context.config.custody(record, cluster);
    if (custody === 'mine' || custody === 'retained')
      changes.push({ place, key, action: 'withdraw', from, to: undefined, policy: record.policy, tenant: undefined });
  }
  return changes;
}

/**
 * The annotations of a Deployment that must stay as they are, with their entries, because one of its ReplicaSets has
 * yet to record its own value.
 */
export function awaitingOwnRecords({ node, rankings }: Decision, context: Relatives): ReadonlySet<MetadataKey> {
  if (!isKind(node.object.type, kinds.deployment)) return emptySet;
  const awaiting = new Set<MetadataKey>();
  for (const [key, ranking] of rankings) {
    // Nothing may hold up a lock, and Argo CD's protections must go in one patch with the tracking key.
    if (isLabel(key) || !writerOf(ranking) || ranking.lock || protectionKeys.has(key)) continue;
    if (![...context.ownedBy(node)].some((child) => lacksRecord(child, node, key))) continue;
    awaiting.add(key);
    const entry = node.ownership.ledger.mine.get(key);
    if (entry) awaiting.add(entryKey(key, entry.value));
  }
  return awaiting;
}

function lacksRecord(child: Node, deployment: Node, key: MetadataKey): boolean {
  const { object, ownership } = child;
  if (deploymentIdOf(object) !== deployment.object.id) return false;
  const own = onlyOn(child, deployment, key);
  if (own === undefined || object.deleting || ownership.ledger.unreadable === 'newer') return false;
  const record = ownRecordKey(key);
  return own !== decodeOwnRecord(record, ownership.present(record))?.value;
}
