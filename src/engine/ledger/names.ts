import { fieldOf, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { type GroupKind, isKind, kinds } from '../../model/type.ts';
import { digest, digestLength } from '../../util/digest.ts';

const ledgerPrefix = '@ledger.heirloom.dev/';
const displacedPrefix = 'displaced.heirloom.dev/';
const entryPattern = new RegExp(`/[0-9a-f]{${digestLength}}$`);

/** `value` is what was written; undefined if the key was removed. */
function writeDigest(key: MetadataKey, value: string | undefined): string {
  return digest(JSON.stringify([fieldOf(key), nameOfKey(key), value ?? null]));
}

export function ledgerKey({ kind }: GroupKind): MetadataKey {
  return ledgerPrefix + kind.toLowerCase();
}

/** The annotation that holds one annotation's entry, on a Deployment or a ReplicaSet. See `splitsEntries`. */
export function entryKey(key: MetadataKey, value: string | undefined): MetadataKey {
  return ledgerPrefix + writeDigest(key, value);
}

/** The annotation in which a ReplicaSet records its own value of an annotation that its Deployment has dropped. */
export function ownRecordKey(key: MetadataKey): MetadataKey {
  return `${entryKey(key, undefined)}.own`;
}

export function isOwnRecord(key: MetadataKey): boolean {
  return isLedger(key) && key.endsWith('.own');
}

/** The label that holds a label's displaced value. A rollback replaces annotations, and leaves labels. */
export function displacedKey(key: MetadataKey, value: string | undefined): MetadataKey {
  return displacedPrefix + writeDigest(key, value);
}

/**
 * The key and value of a label that says which label was removed. It is needed because a digest cannot be turned back
 * into a key, and after a rollback nothing else names the key. A key too long for a label value gets no note.
 */
export function removalNote(key: MetadataKey): readonly [MetadataKey, string] | undefined {
  return key.length > 63 ? undefined : [`${displacedKey(key, undefined)}.key`, key.replace('/', '_')];
}

/** The removed label that this label names, if it is a `removalNote`. */
export function notedRemoval(note: MetadataKey, value: string): MetadataKey | undefined {
  if (!note.endsWith('.key')) return undefined;
  return [value, value.replace('_', '/')].find((key) => removalNote(key)?.[0] === note);
}

/**
 * Kubernetes copies annotations from a Deployment to its ReplicaSet, and back on a rollback. There each
 * annotation's entry stands alone, so that it travels with its value.
 */
export function splitsEntries(type: GroupKind): boolean {
  return isKind(type, kinds.deployment) || isKind(type, kinds.replicaSet);
}

/** Whether an annotation is a ledger that Kubernetes itself copies between a Deployment and its ReplicaSets. */
export function isRolloutCopy(type: GroupKind, key: MetadataKey): boolean {
  return splitsEntries(type) && (key === ledgerKey(kinds.deployment) || key === ledgerKey(kinds.replicaSet));
}

export function isLedger(key: MetadataKey): boolean {
  return key.startsWith(ledgerPrefix);
}

export function isEntry(key: MetadataKey): boolean {
  return isLedger(key) && entryPattern.test(key);
}

export function isDisplaced(key: MetadataKey): boolean {
  return key.startsWith(displacedPrefix);
}

export function isBookkeeping(key: MetadataKey): boolean {
  return isLedger(key) || isDisplaced(key);
}
