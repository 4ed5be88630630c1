export type Field = 'labels' | 'annotations';
export const fields: readonly Field[] = ['labels', 'annotations'];

/**
 * A label's or an annotation's key, in one namespace for both: a label is its key, and an annotation is "@"
 * and its key. No valid key starts with "@".
 */
export type Slot = string;

export function slotOf(field: Field, key: string): Slot {
  return field === 'labels' ? key : `@${key}`;
}

export function isLabel(slot: Slot): boolean {
  return slot[0] !== '@';
}

export function fieldOf(slot: Slot): Field {
  return isLabel(slot) ? 'labels' : 'annotations';
}

export function keyOf(slot: Slot): string {
  return isLabel(slot) ? slot : slot.slice(1);
}

export function describeSlot(slot: Slot): string {
  return `${isLabel(slot) ? 'label' : 'annotation'} ${keyOf(slot)}`;
}

/** Anything that labels can be read from. */
export interface Labels {
  get(key: string): string | undefined;
}
