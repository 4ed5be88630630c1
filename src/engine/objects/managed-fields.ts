import { fieldManager } from '../../api/names.ts';
import { fieldOf, fields, isLabel, keyOf, type Slot, slotOf } from '../../model/key.ts';
import { child, isRecord, type Location } from '../../util/json.ts';

export interface ManagedFieldsEntry {
  readonly manager?: string;
  readonly operation?: string;
  readonly subresource?: string;
  readonly apiVersion?: string | undefined;
  readonly time?: string;
  readonly fieldsV1?: unknown;
}

/** What an entry owns at one place. */
export function fieldSet(entry: ManagedFieldsEntry, location: Location): unknown {
  return location.reduce((set: unknown, step) => child(set, `f:${step}`), entry.fieldsV1);
}

export function owns(set: unknown, slot: Slot): boolean {
  return child(child(set, isLabel(slot) ? 'f:labels' : 'f:annotations'), `f:${keyOf(slot)}`) !== undefined;
}

/** The labels and annotations that an entry owns at one place. */
export function ownedSlots(entry: ManagedFieldsEntry, location: Location): Slot[] {
  const place = fieldSet(entry, location);
  const slots: Slot[] = [];
  for (const field of fields) {
    const owned = child(place, `f:${field}`);
    if (!isRecord(owned)) continue;
    for (const name in owned) if (name.startsWith('f:')) slots.push(slotOf(field, name.slice(2)));
  }
  return slots;
}

/** A claim on a key: Heirloom's, or that of every other manager who applies it server-side. */
export interface Claim {
  readonly location: Location;
  readonly slot: Slot;
  readonly of: 'heirloom' | 'appliers';
}

/** A `managedFields` list without these claims. */
export function withoutClaims(entries: readonly ManagedFieldsEntry[], claims: readonly Claim[]): ManagedFieldsEntry[] {
  return entries.map((entry) => {
    const claimant = entry.manager === fieldManager ? 'heirloom' : entry.operation === 'Apply' && 'appliers';
    const dropped = claims.filter(({ of, location, slot }) => of === claimant && owns(fieldSet(entry, location), slot));
    if (dropped.length === 0) return entry;
    const copy = structuredClone(entry);
    for (const { location, slot } of dropped) {
      const path = [...location, fieldOf(slot), keyOf(slot)];
      // An emptied set would claim its whole map, so it goes too.
      for (let step = path.pop(); step !== undefined; step = path.pop()) {
        const set = fieldSet(copy, path);
        if (!isRecord(set)) break;
        delete set[`f:${step}`];
        if (Object.keys(set).length > 0) break;
      }
    }
    return copy;
  });
}
