import { maxAnnotationBytes } from '../../api/keys.ts';
import { fieldOf, isLabel, keyOf, type Slot } from '../../model/key.ts';
import { compareText } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import { encode, slotsOf } from '../ledger/format.ts';
import { isLedger } from '../ledger/names.ts';
import { sameEntries, settled, valuesAt } from '../objects/field-ownership.ts';
import type { Claim, ManagedFieldsEntry } from '../objects/managed-fields.ts';
import type { Observed } from '../objects/observed.ts';
import type { RawObject } from '../objects/project.ts';
import { type Change, handsDown, type Place } from './change.ts';
import { isAddressable, isUnsettled, managedFieldsFor } from './claims.ts';

/** One label or annotation to set, or with no value, to delete. */
export interface Edit {
  readonly location: Location;
  readonly slot: Slot;
  readonly value: string | undefined;
}

/** One patch: keys and ledger together. */
export class Write {
  readonly manager: string;
  /** The MetadataPolicy as whose account it must be sent, if any. */
  readonly tenant: string | undefined;
  readonly changes: readonly Change[];
  /** The places whose `managedFields` it settles, whether or not it changes them. */
  readonly places: readonly Place[];
  #edits: readonly Edit[] | (() => readonly Edit[]);

  constructor(
    manager: string,
    tenant: string | undefined,
    changes: readonly Change[],
    edits: () => readonly Edit[],
    places: readonly Place[],
  ) {
    this.places = places;
    this.manager = manager;
    this.tenant = tenant;
    this.changes = changes;
    this.#edits = edits;
  }

  /** Worked out when first asked for: most plans are only counted, and encoding the ledger is their dearest part. */
  get edits(): readonly Edit[] {
    if (typeof this.#edits === 'function') this.#edits = this.#edits();
    return this.#edits;
  }

  /**
   * Keys whose value stays and changes hands: one released loses Heirloom's claim, and one adopted the claims of
   * those who applied it before, or it would never be withdrawn. Dropping a claim needs the object's `managedFields`.
   */
  get disowned(): Claim[] {
    return this.changes.flatMap(({ action, place: { location, holdings }, slot, entry }): Claim[] => {
      if (action === 'release' && holdings.metadata.claims.has(slot)) return [{ location, slot, of: 'heirloom' }];
      return action === 'record' && entry && !holdings.account.mine.has(slot)
        ? [{ location, slot, of: 'appliers' }]
        : [];
    });
  }

  get isEmpty(): boolean {
    if (this.changes.some(({ from, to }) => from !== to) || this.places.some(isUnsettled)) return false;
    return this.edits.length + this.disowned.length === 0;
  }
}

/** The edits that make these changes in one place, and bring its ledger into line. `frozen` keys are not touched. */
export function editsFor(place: Place, changes: readonly Change[], frozen: (slot: Slot) => boolean): Edit[] {
  const { location, holdings } = place;
  const { mine, others, ids, litter, unreadable } = holdings.account;
  const { type } = holdings.metadata;
  const ledger = { entries: new Map([...others, ...mine]), ids: new Map(ids) };
  const slots = new Set(changes.map(({ slot }) => slot));
  const changed = new Map([...ledger.entries].filter(([slot]) => slots.has(slot)));
  const values = new Map<Slot, string | undefined>();
  for (const slot of [...litter, ...slotsOf(type, { entries: changed, ids })]) values.set(slot, undefined);

  for (const { slot, to, entry, issued } of changes) {
    values.set(slot, to);
    if (entry) ledger.entries.set(slot, entry);
    else ledger.entries.delete(slot);
    if (issued) ledger.ids.set(slot, issued);
    else ledger.ids.delete(slot);
  }
  for (const [slot, value] of encode(type, ledger)) values.set(slot, value);

  // A lock is enforced even under a newer ledger, but that ledger may hold displaced values, so it stays.
  const kept = (slot: Slot): boolean => frozen(slot) || (unreadable === 'newer' && isLedger(slot));
  return [...values]
    .filter(([slot, value]) => value !== holdings.present(slot) && !kept(slot))
    .map(([slot, value]) => ({ location, slot, value }));
}

function annotationBytes(slot: Slot, value: string | undefined): number {
  return value === undefined || isLabel(slot) ? 0 : slot.length - 1 + Buffer.byteLength(value);
}

/** Whether the changes would grow a place's annotations past what the API server accepts. */
function overflows(place: Place, changes: readonly Change[]): boolean {
  const { holdings } = place;
  let bytes = holdings.metadata.droppedBytes;
  for (const [slot, value] of holdings.metadata.values) bytes += annotationBytes(slot, value);
  // In JSON a character takes at most six bytes, and an entry's own words well under 2 KiB.
  const atMost = changes.reduce((sum, { from = '', to = '' }) => sum + 6 * (from.length + to.length) + 2048, 0);
  if (bytes + atMost <= maxAnnotationBytes) return false;
  const growth = editsFor(place, changes, () => false).reduce(
    (sum, { slot, value }) => sum + annotationBytes(slot, value) - annotationBytes(slot, holdings.present(slot)),
    0,
  );
  return growth > 0 && bytes + growth > maxAnnotationBytes;
}

/** The fewest changes to give up, largest first, so that the rest fit. */
export function excess(place: Place, changes: readonly Change[]): Change[] {
  if (changes.length === 0 || !overflows(place, changes)) return [];
  // A key's name is in its entry too.
  const size = ({ slot, to }: Change): number =>
    annotationBytes(slot, to) + slot.length + Math.min(to?.length ?? 0, 63);
  const grows = (change: Change): boolean =>
    handsDown(change) || change.action === 'remove' || change.action === 'record';
  const growing = changes.filter(grows).sort((a, b) => size(b) - size(a) || compareText(a.slot, b.slot));
  const rest = changes.filter((change) => !grows(change));
  let [tooFew, enough] = [0, growing.length];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (overflows(place, [...rest, ...growing.slice(middle)])) tooFew = middle;
    else enough = middle;
  }
  return growing.slice(0, enough);
}

type Patch = { [key: string]: Patch | unknown };

/**
 * The merge patch for a write, conditional on the version that was read. If the write `needsManagedFields`, `live`
 * must be the object as it is now.
 */
export function mergePatchFor(write: Write, object: Observed, live?: RawObject): object {
  const metadata: Patch = { uid: object.uid, resourceVersion: object.resourceVersion };
  const patch: Patch = { metadata };
  for (const { location, slot, value } of write.edits) {
    let map = patch;
    for (const step of [...location, fieldOf(slot)]) {
      if (!Object.hasOwn(map, step)) Object.defineProperty(map, step, { value: {}, enumerable: true });
      map = map[step] as Patch;
    }
    map[keyOf(slot)] = value ?? null;
  }
  const managed = live?.metadata?.managedFields;
  if (managed) Object.assign(metadata, replacing(managed, managedFieldsFor(write, managed)));
  return patch;
}

/** The patch that must follow a write to an object with an applier, given the object as it then is, if one must. */
export function settlingPatchFor({ places }: Write, written: RawObject): object | undefined {
  const { uid, resourceVersion, managedFields = [] } = written.metadata ?? {};
  const locations = places.map(({ location }) => location).filter(isAddressable);
  const change = replacing(
    managedFields,
    settled(managedFields, locations, (location) => valuesAt(written, location)),
  );
  return change && { metadata: { uid, resourceVersion, ...change } };
}

function replacing(before: readonly ManagedFieldsEntry[], after: readonly ManagedFieldsEntry[]): object | undefined {
  // One empty entry is how Kubernetes is told to clear the list.
  return sameEntries(before, after) ? undefined : { managedFields: after.length === 0 ? [{}] : after };
}
