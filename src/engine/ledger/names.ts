import { createHash } from 'node:crypto';
import { fieldOf, keyOf, type Slot } from '../../model/key.ts';
import { type GroupKind, isKind, kinds } from '../../model/type.ts';

const ledgerPrefix = '@ledger.heirloom.dev/';
const displacedPrefix = 'displaced.heirloom.dev/';
const digestLength = 24;
const entryPattern = new RegExp(`/[0-9a-f]{${digestLength}}$`);

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digestLength);
}

/** `value` is what was written; undefined if the key was removed. */
function writeDigest(slot: Slot, value: string | undefined): string {
  return digest(JSON.stringify([fieldOf(slot), keyOf(slot), value ?? null]));
}

export function ledgerSlot({ kind }: GroupKind): Slot {
  return ledgerPrefix + kind.toLowerCase();
}

/** The annotation that holds one annotation's entry, on the kinds that `splitsEntries`. */
export function entrySlot(slot: Slot, value: string | undefined): Slot {
  return ledgerPrefix + writeDigest(slot, value);
}

/** The annotation in which a ReplicaSet records its own value of an annotation that its Deployment has dropped. */
export function ownRecordSlot(slot: Slot): Slot {
  return `${entrySlot(slot, undefined)}.own`;
}

export function isOwnRecord(slot: Slot): boolean {
  return isLedger(slot) && slot.endsWith('.own');
}

/** The label that holds a label's displaced value. A rollback replaces annotations, and leaves labels. */
export function displacedSlot(slot: Slot, value: string | undefined): Slot {
  return displacedPrefix + writeDigest(slot, value);
}

/**
 * The label, and its value, that say which label was removed. A digest cannot be turned back into a key, and after
 * a rollback nothing else names it. A key that does not fit in a label value gets none.
 */
export function removalNote(slot: Slot): readonly [Slot, string] | undefined {
  return slot.length > 63 ? undefined : [`${displacedSlot(slot, undefined)}.key`, slot.replace('/', '_')];
}

/** The removed label that this label names, if it is a `removalNote`. */
export function notedRemoval(note: Slot, value: string): Slot | undefined {
  if (!note.endsWith('.key')) return undefined;
  return [value, value.replace('_', '/')].find((slot) => removalNote(slot)?.[0] === note);
}

/**
 * Kubernetes copies annotations from a Deployment to its ReplicaSet, and back on a rollback. There each
 * annotation's entry stands alone, so that it travels with its value.
 */
export function splitsEntries(type: GroupKind): boolean {
  return isKind(type, kinds.deployment) || isKind(type, kinds.replicaSet);
}

/** Whether an annotation is a ledger that Kubernetes itself copies between a Deployment and its ReplicaSets. */
export function isRolloutCopy(type: GroupKind, slot: Slot): boolean {
  return splitsEntries(type) && (slot === ledgerSlot(kinds.deployment) || slot === ledgerSlot(kinds.replicaSet));
}

export function isLedger(slot: Slot): boolean {
  return slot.startsWith(ledgerPrefix);
}

export function isEntry(slot: Slot): boolean {
  return isLedger(slot) && entryPattern.test(slot);
}

export function isDisplaced(slot: Slot): boolean {
  return slot.startsWith(displacedPrefix);
}

export function isBookkeeping(slot: Slot): boolean {
  return isLedger(slot) || isDisplaced(slot);
}
