// What a write does to `managedFields`. The API server gives each changed key to the manager that changes it, whatever
// the patch says. So on an object with an applier, a write first notes whose keys it takes, and is settled afterwards.

import { isLabel, type MetadataKey } from '../../model/key.ts';
import { sameList } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import { keysOf } from '../ledger/format.ts';
import { displacedKey, entryKey, ledgerKey, splitsEntries } from '../ledger/names.ts';
import { digestOf, FieldOwnership, hasApplier } from '../objects/field-ownership.ts';
import { type ManagedFieldsEntry, withoutClaims } from '../objects/managed-fields.ts';
import type { Change, Place } from './change.ts';
import type { Write } from './write.ts';

/** A merge patch cannot address a place in a list, so Heirloom never has a claim in one. */
export function isAddressable(location: Location): boolean {
  return location.every((step) => typeof step === 'string');
}

/** Whether a place's `managedFields` could get in an applier's way, or has notes that no longer hold. */
export function isUnsettled({ location, ownership: { metadata, ledger } }: Place): boolean {
  const { appliers } = metadata;
  if (!appliers || !isAddressable(location) || ledger.unreadable === 'newer') return false;
  return appliers.unsettled || [...appliers.updated].some((key) => ledger.mine.has(key));
}

/** Whether a write has to send `managedFields` too, and so needs the object's present list. */
export function needsManagedFields({ disowned, places, changes }: Write): boolean {
  if (disowned.length > 0 || places.some(isUnsettled)) return true;
  const onlyAdds = changes.length > 0 && changes.every(({ action }) => action === 'add');
  return !onlyAdds && places.some(({ ownership }) => ownership.metadata.appliers);
}

/** The list that goes with a write. Entries that need no change are the same objects. */
export function managedFieldsFor(write: Write, live: readonly ManagedFieldsEntry[]): readonly ManagedFieldsEntry[] {
  const entries = write.places.reduce((list, place) => {
    const { location, ownership } = place;
    if (!isAddressable(location) || !hasApplier(list, location)) return list;
    const owners = new FieldOwnership(list, location, (key) => ownership.present(key)).settle();
    note(owners, place, write);
    return owners.entries();
  }, live);
  return withoutClaims(entries, write.disowned);
}

function note(owners: FieldOwnership, place: Place, write: Write): void {
  const { wrote, displaced } = owners;
  const { ownership } = place;
  const { mine, others, ids, unreadable } = ownership.ledger;
  const bookkeeping = new Set(keysOf(ownership.metadata.type, { entries: mine, ids }));

  // A restore or a rollback gives Heirloom's keys to whoever made it, and an apply would conflict with them instead.
  for (const { role, keys } of owners.others) {
    for (const key of role === 'updates' ? keys : []) {
      if (!mine.has(key) && !bookkeeping.has(key)) continue;
      keys.delete(key);
      wrote.set(key, digestOf(ownership.present(key)));
    }
  }
  // A removal leaves no value that could change, so its note lasts as long as its entry.
  for (const key of unreadable === 'newer' ? [] : wrote.keys())
    if (ownership.present(key) === undefined && !mine.has(key) && !others.has(key)) forget(owners, key);

  for (const key of displaced) if (displacesNothing(place, key, write)) endDisplacement(owners, key);

  for (const { location, key, value } of write.edits)
    if (value === undefined && sameList(location, place.location)) wrote.delete(key);
  for (const change of write.changes) {
    if (change.place !== place) continue;
    // The notes of a displacement stay until its restoring is settled: they say whose the value is again.
    if (change.action === 'restore') wrote.delete(change.key);
    else if (change.entry) noteEntry(owners, change);
    else if (!change.issued) forget(owners, change.key);
  }
}

/** Whether the key's entry has no displaced value, as after a rollback or a dropped value, and will be stored so. */
function displacesNothing({ ownership, location }: Place, key: MetadataKey, { edits }: Write): boolean {
  const { mine, staleLedgerKeys } = ownership.ledger;
  const entry = mine.get(key);
  if (!entry || entry.displaced !== undefined) return false;
  const isEdited = (stored: MetadataKey): boolean =>
    edits.some((edit) => edit.key === stored && sameList(edit.location, location));
  const { type } = ownership.metadata;
  const record = splitsEntries(type) ? entryKey(key, entry.value) : ledgerKey(type);
  const stored = isLabel(key) ? displacedKey(key, entry.value) : record;
  return !staleLedgerKeys.includes(stored) || isEdited(stored);
}

/** An applier's claim stood for the displaced value. If it stayed, it would make Heirloom's value the applier's. */
function endDisplacement(owners: FieldOwnership, key: MetadataKey): void {
  for (const { keys, displaced } of owners.others) if (displaced.delete(key)) keys.delete(key);
  owners.displaced.delete(key);
}

function noteEntry(owners: FieldOwnership, { place, key, from, to, entry }: Change): void {
  const { mine, others } = place.ownership.ledger;
  const stillDisplaced = entry?.displaced !== undefined && (mine.has(key) || others.has(key));
  if (!stillDisplaced) forget(owners, key);
  owners.wrote.set(key, digestOf(to));
  if (from === to) return;
  for (const other of owners.others) if (other.role !== 'copies' && other.keys.has(key)) other.displaced.add(key);
  if (owners.others.some((other) => other.displaced.has(key))) owners.displaced.add(key);
}

function forget(owners: FieldOwnership, key: MetadataKey): void {
  owners.wrote.delete(key);
  for (const { displaced } of [owners, ...owners.others]) displaced.delete(key);
}
