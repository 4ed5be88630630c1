export type Field = 'labels' | 'annotations';
export const fields: readonly Field[] = ['labels', 'annotations'];

/** A label's key as it is, or an annotation's key with "@" before it. No valid key starts with "@". */
export type MetadataKey = string;

export function keyIn(field: Field, key: string): MetadataKey {
  return field === 'labels' ? key : `@${key}`;
}

export function isLabel(key: MetadataKey): boolean {
  return key[0] !== '@';
}

export function fieldOf(key: MetadataKey): Field {
  return isLabel(key) ? 'labels' : 'annotations';
}

export function nameOfKey(key: MetadataKey): string {
  return isLabel(key) ? key : key.slice(1);
}

export function splitKey(key: MetadataKey): { field: Field; key: string } {
  return { field: fieldOf(key), key: nameOfKey(key) };
}

/** As in `team` for `example.com/team`. */
export function withoutPrefix(key: string): string {
  return key.slice(key.indexOf('/') + 1);
}

export function describeKey(key: MetadataKey): string {
  return `${isLabel(key) ? 'label' : 'annotation'} ${nameOfKey(key)}`;
}

/** Anything that labels can be read from. */
export interface Labels {
  get(key: string): string | undefined;
}
