// Who owns the labels and annotations of an object that someone applies server-side.
//
// A claim of Heirloom's there would make an apply conflict, or stop it from pruning. So Heirloom keeps notes in its
// place: claims on names that no key can have. The API server stores them, and they never conflict with anything.
// docs/reference/ledger.md describes them.
import { fieldManager, restoreManager } from '../../api/names.ts';
import { fieldOf, fields, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { digest } from '../../util/digest.ts';
import { child, isRecord, type Location, textOf } from '../../util/json.ts';
import { isBookkeeping, isLedger } from '../ledger/names.ts';
import { claim, copyAlong, disclaim, fieldPath, type Steps } from './field-sets.ts';
import { fieldSet, type ManagedFieldsEntry, ownedKeys } from './managed-fields.ts';

const notePattern = /^heirloom\.dev\/(?:wrote:(?<digest>\w+)|displaced):(?<key>.*)$/s;

function wroteNote(key: MetadataKey, written: string): MetadataKey {
  return keyIn(fieldOf(key), `heirloom.dev/wrote:${written}:${nameOfKey(key)}`);
}

function displacedNote(key: MetadataKey): MetadataKey {
  return keyIn(fieldOf(key), `heirloom.dev/displaced:${nameOfKey(key)}`);
}

export function digestOf(value: string | undefined): string {
  return value === undefined ? 'removed' : digest(value);
}

export function isOurs(entry: ManagedFieldsEntry): boolean {
  return entry?.manager === fieldManager || entry?.manager === restoreManager;
}

/** Whether Heirloom keeps notes in this place, rather than claims. It goes on doing so if the last applier leaves. */
export function hasApplier(entries: readonly ManagedFieldsEntry[], location: Location): boolean {
  return entries.some((entry) =>
    isOurs(entry) ? hasNote(fieldSet(entry, location)) : entry?.operation === 'Apply' && !entry.subresource,
  );
}

function hasNote(set: unknown): boolean {
  for (const field of ['f:labels', 'f:annotations']) {
    const owned = child(set, field);
    if (isRecord(owned)) for (const name in owned) if (name.startsWith('f:heirloom.dev/wrote:')) return true;
  }
  return false;
}

/** The present value of each key in one place. */
export type Values = (key: MetadataKey) => string | undefined;

export function valuesAt(object: unknown, location: Location): Values {
  const holder = location.map(String).reduce(child, object);
  return (key) => textOf(child(child(holder, fieldOf(key)), nameOfKey(key)));
}

/** A manager other than Heirloom. */
export interface Manager {
  /** The role `copies` is for an applier that also applies the ledger. It only copies the object from elsewhere. */
  readonly role: 'applies' | 'copies' | 'updates';
  readonly keys: Set<MetadataKey>;
  /** The keys in which it had a value that Heirloom has displaced. An applier's next apply clears these notes. */
  readonly displaced: Set<MetadataKey>;
}

/** What `managedFields` says of one place. Change its sets, and then read `entries`. */
export class FieldOwnership {
  /** The keys that the manager `heirloom` claims. */
  readonly claimed = new Set<MetadataKey>();
  /** The keys that the manager `heirloom-restore` claims. */
  readonly restored = new Set<MetadataKey>();
  /** Heirloom's notes of what it wrote: for each key, `digestOf` the value. */
  readonly wrote = new Map<MetadataKey, string>();
  /** Heirloom's notes that a key's displaced value had a manager. */
  readonly displaced = new Set<MetadataKey>();
  readonly #others = new Map<ManagedFieldsEntry, Manager>();
  readonly #entries: readonly ManagedFieldsEntry[];
  readonly #location: Location;
  readonly #values: Values;

  constructor(entries: readonly ManagedFieldsEntry[], location: Location, values: Values) {
    this.#entries = entries.filter(Boolean);
    this.#location = location;
    this.#values = values;
    for (const entry of this.#entries) this.#read(entry);
  }

  get others(): Manager[] {
    return [...this.#others.values()];
  }

  /** The restored keys that their applier has dropped meanwhile. Only Heirloom's claim kept that apply from pruning them. */
  get unpruned(): MetadataKey[] {
    const isWanted = (key: MetadataKey): boolean =>
      this.others.some(({ keys, displaced }) => keys.has(key) || displaced.has(key));
    return [...this.restored].filter((key) => this.displaced.has(key) && !isWanted(key));
  }

  /** Whether an applier has asked for the key's present value. */
  isApplied(key: MetadataKey): boolean {
    return this.others.some(({ role, keys, displaced }) => role === 'applies' && keys.has(key) && !displaced.has(key));
  }

  /** Turns Heirloom's claims into notes, drops the notes that no longer hold, and gives others their claims back. */
  settle(): this {
    const { claimed, restored, wrote, displaced } = this;
    for (const key of [...claimed, ...[...restored].filter(isBookkeeping)])
      if (this.#values(key) !== undefined) wrote.set(key, digestOf(this.#values(key)));
    for (const [key, written] of wrote)
      if (written !== digestOf(this.#values(key)) || this.isApplied(key)) wrote.delete(key);
    for (const key of displaced) if (!wrote.has(key)) displaced.delete(key);

    for (const other of this.#others.values()) {
      for (const key of other.displaced) {
        // An applier keeps its claim on a displaced key, so that an apply without the key prunes it.
        const owns = displaced.has(key) ? other.role === 'applies' : restored.has(key);
        if (owns && this.#values(key) !== undefined) other.keys.add(key);
        if (!displaced.has(key)) other.displaced.delete(key);
      }
    }
    claimed.clear();
    restored.clear();
    return this;
  }

  /** The `managedFields` list for the present sets. Call `settle` first. An unchanged entry is the same object. */
  entries(): ManagedFieldsEntry[] {
    const notes = [...[...this.wrote].map((note) => wroteNote(...note)), ...[...this.displaced].map(displacedNote)];
    const keeper = this.#entries.find(({ manager }) => manager === fieldManager) ?? {
      manager: fieldManager,
      operation: 'Update',
      apiVersion: this.#entries[0]?.apiVersion,
      fieldsType: 'FieldsV1',
    };
    const isNew = notes.length > 0 && !this.#entries.includes(keeper);
    return [...this.#entries, ...(isNew ? [keeper] : [])].flatMap((entry) => {
      const other = this.#others.get(entry);
      if (other) return this.#owning(entry, [...other.keys, ...[...other.displaced].map(displacedNote)]);
      return this.#owning(entry, entry === keeper ? notes : []);
    });
  }

  #read(entry: ManagedFieldsEntry): void {
    const ours = isOurs(entry);
    const keys = ours ? (entry.manager === fieldManager ? this.claimed : this.restored) : new Set<MetadataKey>();
    const displaced = ours ? this.displaced : new Set<MetadataKey>();
    for (const owned of ownedKeys(entry, this.#location)) {
      const { key, digest: written } = notePattern.exec(nameOfKey(owned))?.groups ?? {};
      if (key === undefined) keys.add(owned);
      else if (written === undefined) displaced.add(keyIn(fieldOf(owned), key));
      else if (entry.manager === fieldManager) this.wrote.set(keyIn(fieldOf(owned), key), written);
    }
    if (ours) return;
    const role = entry.operation !== 'Apply' ? 'updates' : [...keys].some(isLedger) ? 'copies' : 'applies';
    this.#others.set(entry, { role, keys, displaced });
  }

  /** The entry with just these keys in this place, or nothing if it would then be empty. */
  #owning(entry: ManagedFieldsEntry, keys: readonly MetadataKey[]): ManagedFieldsEntry[] {
    const pathOf = (...steps: string[]): Steps => fieldPath([...this.#location, ...steps]);
    const keyPath = (key: MetadataKey): Steps => pathOf(fieldOf(key), nameOfKey(key));
    const [had, wanted] = [new Set(ownedKeys(entry, this.#location)), new Set(keys)];
    const gained = keys.filter((key) => !had.has(key)).map(keyPath);
    const lost = [...had].filter((key) => !wanted.has(key)).map(keyPath);
    // Whoever makes a map owns it, as well as its keys. Heirloom gives that up too.
    const maps = isOurs(entry) ? [[], ...fields.map((field) => [field])] : [];
    const claimedMaps = maps.filter((map) => ownsItself(fieldSet(entry, [...this.#location, ...map])));
    if (gained.length + lost.length + claimedMaps.length === 0) return [entry];

    const mapPaths = claimedMaps.map((map) => pathOf(...map));
    const fieldsV1 = copyAlong(isRecord(entry.fieldsV1) ? entry.fieldsV1 : {}, [...gained, ...lost, ...mapPaths]);
    for (const path of mapPaths) {
      const set = path.reduce<unknown>(child, fieldsV1);
      disclaim(fieldsV1, child(set, '.') ? [...path, '.'] : path);
    }
    for (const path of lost) disclaim(fieldsV1, path);
    for (const path of gained) claim(fieldsV1, path);
    return Object.keys(fieldsV1).length === 0 ? [] : [{ ...entry, fieldsV1 }];
  }
}

/** Whether a set claims its own field, and not only fields below it. */
export function ownsItself(set: unknown): boolean {
  return isRecord(set) && ('.' in set || Object.keys(set).length === 0);
}

/** The list with each of these places settled, if the object has an applier. */
export function settled(
  entries: readonly ManagedFieldsEntry[],
  locations: readonly Location[],
  valuesOf: (location: Location) => Values,
): readonly ManagedFieldsEntry[] {
  return locations.reduce(
    (list, location) =>
      hasApplier(list, location) ? new FieldOwnership(list, location, valuesOf(location)).settle().entries() : list,
    entries,
  );
}
