import { fieldManager } from '../../api/names.ts';
import { fieldOf, fields, isLabel, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { child, isRecord, type Location } from '../../util/json.ts';
import { disclaim, fieldPath } from './field-sets.ts';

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

export function owns(set: unknown, key: MetadataKey): boolean {
  return child(child(set, isLabel(key) ? 'f:labels' : 'f:annotations'), `f:${nameOfKey(key)}`) !== undefined;
}

/** The labels and annotations that an entry owns at one place. */
export function ownedKeys(entry: ManagedFieldsEntry, location: Location): MetadataKey[] {
  const place = fieldSet(entry, location);
  const keys: MetadataKey[] = [];
  for (const field of fields) {
    const owned = child(place, `f:${field}`);
    if (!isRecord(owned)) continue;
    for (const name in owned) if (name.startsWith('f:')) keys.push(keyIn(field, name.slice(2)));
  }
  return keys;
}

/** A claim on a key: Heirloom's, or that of every other manager who applies it server-side. */
export interface Claim {
  readonly location: Location;
  readonly key: MetadataKey;
  readonly of: 'heirloom' | 'appliers';
}

/** A `managedFields` list without these claims. */
export function withoutClaims(entries: readonly ManagedFieldsEntry[], claims: readonly Claim[]): ManagedFieldsEntry[] {
  return entries.map((entry) => {
    const claimant = entry.manager === fieldManager ? 'heirloom' : entry.operation === 'Apply' && 'appliers';
    const dropped = claims.filter(({ of, location, key }) => of === claimant && owns(fieldSet(entry, location), key));
    if (dropped.length === 0) return entry;
    const copy = structuredClone(entry);
    for (const { location, key } of dropped)
      disclaim(copy.fieldsV1, fieldPath([...location, fieldOf(key), nameOfKey(key)]));
    return copy;
  });
}
