// What a write does to `managedFields`. The API server gives each changed key to the manager that changes it, whatever
// the patch says. So on an object with an applier, a write first notes whose keys it takes, and is settled afterwards.

import { isLabel, type Slot } from '../../model/key.ts';
import { sameList } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import { slotsOf } from '../ledger/format.ts';
import { displacedSlot, entrySlot, ledgerSlot, splitsEntries } from '../ledger/names.ts';
import { digestOf, hasApplier, Ownership } from '../objects/field-ownership.ts';
import { type ManagedFieldsEntry, withoutClaims } from '../objects/managed-fields.ts';
import type { Change, Place } from './change.ts';
import type { Write } from './write.ts';

/** A merge patch cannot address a place in a list, so Heirloom never has a claim in one. */
export function isAddressable(location: Location): boolean {
  return location.every((step) => typeof step === 'string');
}

/** Whether a place's `managedFields` could get in an applier's way, or has notes that no longer hold. */
export function isUnsettled({ location, holdings: { metadata, account } }: Place): boolean {
  const { appliers } = metadata;
  if (!appliers || !isAddressable(location) || account.unreadable === 'newer') return false;
  return appliers.unsettled || [...appliers.updated].some((slot) => account.mine.has(slot));
}

/** Whether a write has to send `managedFields` too, and so needs the object's present list. */
export function needsManagedFields({ disowned, places, changes }: Write): boolean {
  if (disowned.length > 0 || places.some(isUnsettled)) return true;
  const onlyAdds = changes.length > 0 && changes.every(({ action }) => action === 'add');
  return !onlyAdds && places.some(({ holdings }) => holdings.metadata.appliers);
}

/** The list that goes with a write. Entries that need no change are the same objects. */
export function managedFieldsFor(write: Write, live: readonly ManagedFieldsEntry[]): readonly ManagedFieldsEntry[] {
  const entries = write.places.reduce((list, place) => {
    const { location, holdings } = place;
    if (!isAddressable(location) || !hasApplier(list, location)) return list;
    const ownership = new Ownership(list, location, (slot) => holdings.present(slot)).settle();
    note(ownership, place, write);
    return ownership.entries();
  }, live);
  return withoutClaims(entries, write.disowned);
}

function note(ownership: Ownership, place: Place, write: Write): void {
  const { wrote, displaced } = ownership;
  const { holdings } = place;
  const { mine, others, ids, unreadable } = holdings.account;
  const bookkeeping = new Set(slotsOf(holdings.metadata.type, { entries: mine, ids }));

  // A restore or a rollback gives Heirloom's keys to whoever made it, and an apply would conflict with them instead.
  for (const { role, keys } of ownership.others) {
    for (const slot of role === 'updates' ? keys : []) {
      if (!mine.has(slot) && !bookkeeping.has(slot)) continue;
      keys.delete(slot);
      wrote.set(slot, digestOf(holdings.present(slot)));
    }
  }
  // A removal leaves no value that could change, so its note lasts as long as its entry.
  for (const slot of unreadable === 'newer' ? [] : wrote.keys())
    if (holdings.present(slot) === undefined && !mine.has(slot) && !others.has(slot)) forget(ownership, slot);

  for (const slot of displaced) if (displacesNothing(place, slot, write)) endDisplacement(ownership, slot);

  for (const { location, slot, value } of write.edits)
    if (value === undefined && sameList(location, place.location)) wrote.delete(slot);
  for (const change of write.changes) {
    if (change.place !== place) continue;
    if (change.action === 'restore') {
      // The other managers' notes stay until the write is settled: they say whose the value is again.
      wrote.delete(change.slot);
      displaced.delete(change.slot);
    } else if (change.entry) noteEntry(ownership, change);
    else if (!change.issued) forget(ownership, change.slot);
  }
}

/** Whether the key's entry has no displaced value, as after a rollback or a dropped value, and will be stored so. */
function displacesNothing({ holdings, location }: Place, slot: Slot, { edits }: Write): boolean {
  const { mine, litter } = holdings.account;
  const entry = mine.get(slot);
  if (!entry || entry.displaced !== undefined) return false;
  const isEdited = (stored: Slot): boolean =>
    edits.some((edit) => edit.slot === stored && sameList(edit.location, location));
  const { type } = holdings.metadata;
  const record = splitsEntries(type) ? entrySlot(slot, entry.value) : ledgerSlot(type);
  const stored = isLabel(slot) ? displacedSlot(slot, entry.value) : record;
  return !litter.includes(stored) || isEdited(stored);
}

/** An applier's claim stood for the displaced value. If it stayed, it would make Heirloom's value the applier's. */
function endDisplacement(ownership: Ownership, slot: Slot): void {
  for (const { keys, displaced } of ownership.others) if (displaced.delete(slot)) keys.delete(slot);
  ownership.displaced.delete(slot);
}

function noteEntry(ownership: Ownership, { place, slot, from, to, entry }: Change): void {
  const { mine, others } = place.holdings.account;
  const stillDisplaced = entry?.displaced !== undefined && (mine.has(slot) || others.has(slot));
  if (!stillDisplaced) forget(ownership, slot);
  ownership.wrote.set(slot, digestOf(to));
  if (from === to) return;
  for (const other of ownership.others) if (other.role !== 'copies' && other.keys.has(slot)) other.displaced.add(slot);
  if (ownership.others.some((other) => other.displaced.has(slot))) ownership.displaced.add(slot);
}

function forget(ownership: Ownership, slot: Slot): void {
  ownership.wrote.delete(slot);
  for (const { displaced } of [ownership, ...ownership.others]) displaced.delete(slot);
}
