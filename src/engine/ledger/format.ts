// The stored form of the ledger. docs/reference/ledger.md describes it; what has been released must stay readable.

import { type Field, fieldOf, fields, isLabel, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import type { GroupKind } from '../../model/type.ts';
import { compareText } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import { child, isRecord } from '../../util/json.ts';
import { displacedKey, entryKey, ledgerKey, ownRecordKey, removalNote, splitsEntries } from './names.ts';
import type { Tag, TagRecord } from './tags.ts';

/** Only a ledger that records tags has the second version, which makes an older Heirloom leave the object alone. */
const [plainVersion, taggedVersion] = [1, 2];
/** A longer value is recorded by its digest. */
const longestRecorded = 63;

export interface Author {
  /**
   * `name` for a cluster policy, `namespace/name` for a tenant's. Empty if the key is known only from `managedFields`.
   */
  readonly policy: string;
  /** The hub's name, when written from a hub into a member. */
  readonly hub?: string | undefined;
}

/** One key that Heirloom wrote. */
export interface Entry extends Author {
  /** Undefined if the key was removed. */
  readonly value: string | undefined;
  readonly displaced?: string | undefined;
  /** A fallback is never handed on, not even while it is held. */
  readonly fallback?: boolean | undefined;
  /** A link that found the object's parent by name alone. If that parent goes, the entry is held. */
  readonly via?: string | undefined;
  /** Written into a pod template, or born from one. */
  readonly template?: boolean | undefined;
  /** Known from the object's pod template, and not stored at the top level. */
  readonly derived?: boolean | undefined;
  /** Set if Heirloom has only some entries inside the annotation. */
  readonly tags?: TagRecord | undefined;
}

/** The record of a source's ID. It has the name that the ID was issued to, which tells the source from a copy. */
export interface IssuedId extends Author {
  readonly id: string;
  readonly issuedTo: string;
}

interface Ledger {
  readonly entries: ReadonlyMap<MetadataKey, Entry>;
  readonly ids: ReadonlyMap<MetadataKey, IssuedId>;
}

export interface StoredEntry extends Entry {
  /** Stored in place of a long `value`. */
  readonly digest?: string | undefined;
}

export interface StoredLedger extends Ledger {
  readonly entries: ReadonlyMap<MetadataKey, StoredEntry>;
}

export type Unreadable = 'corrupt' | 'newer';

function text(holder: unknown, key: string): string | undefined {
  const value = child(holder, key);
  return typeof value === 'string' ? value : undefined;
}

function decodeTags(stored: unknown): TagRecord | undefined {
  const [format, items] = [text(stored, 'format'), child(stored, 'entries')];
  if ((format !== 'KeyValue' && format !== 'JSON') || !Array.isArray(items)) return undefined;
  const entries = items.map(
    (item): Tag => ({
      name: text(item, 'name') ?? '',
      value: text(item, 'value'),
      policy: text(item, 'policy') ?? '',
      hub: text(item, 'hub'),
    }),
  );
  return entries.every(({ name, policy }) => name && policy) ? { format, entries } : undefined;
}

function decodeEntry(stored: unknown): StoredEntry | undefined {
  const entry = {
    policy: text(stored, 'policy') ?? '',
    hub: text(stored, 'hub'),
    value: text(stored, 'value'),
    digest: text(stored, 'digest'),
    displaced: text(stored, 'displaced'),
    fallback: child(stored, 'fallback') === true,
    via: text(stored, 'via'),
    template: child(stored, 'template') === true,
    tags: decodeTags(child(stored, 'tags')),
  };
  if (!entry.tags && child(stored, 'tags') !== undefined) return undefined;
  const says = entry.value !== undefined || entry.digest !== undefined || child(stored, 'removed') === true;
  return says && entry.policy ? entry : undefined;
}

function decodeId(stored: unknown): IssuedId | undefined {
  const [policy, id, issuedTo] = [text(stored, 'policy'), text(stored, 'id'), text(stored, 'issuedTo')];
  return policy && id && issuedTo !== undefined ? { policy, hub: text(stored, 'hub'), id, issuedTo } : undefined;
}

function decodeSection<T>(
  section: unknown,
  decodeItem: (stored: unknown) => T | undefined,
  add: (key: string, item: T) => void,
): boolean {
  if (section === undefined) return true;
  if (!isRecord(section)) return false;
  return Object.entries(section).every(([key, stored]) => {
    const item = decodeItem(stored);
    if (item) add(key, item);
    return item !== undefined;
  });
}

/** Reads one ledger annotation: an object's whole ledger, or an entry that stands alone. */
export function decode(annotation: string): StoredLedger | Unreadable {
  let stored: unknown;
  try {
    stored = JSON.parse(annotation);
  } catch {
    return 'corrupt';
  }
  const version = child(stored, 'v');
  if (typeof version === 'number' && version > taggedVersion) return 'newer';
  const entries = new Map<MetadataKey, StoredEntry>();
  const ids = new Map<MetadataKey, IssuedId>();
  const whole =
    (version === plainVersion || version === taggedVersion) &&
    decodeSection(child(stored, 'ids'), decodeId, (key, id) => ids.set(key, id)) &&
    fields.every((field) =>
      decodeSection(child(stored, field), decodeEntry, (key, entry) => entries.set(keyIn(field, key), entry)),
    );
  return whole ? { entries, ids } : 'corrupt';
}

/** Whether the key is as Heirloom left it. */
export function records(entry: Pick<StoredEntry, 'value' | 'digest'>, present: string | undefined): boolean {
  if (entry.digest === undefined) return entry.value === present;
  return present !== undefined && digest(present) === entry.digest;
}

function encodeEntry(key: MetadataKey, entry: Entry): object {
  const { value } = entry;
  const long = value !== undefined && value.length > longestRecorded;
  return {
    value: long ? undefined : value,
    digest: long ? digest(value) : undefined,
    removed: value === undefined || undefined,
    displaced: isLabel(key) ? undefined : entry.displaced,
    policy: entry.policy,
    hub: entry.hub,
    fallback: entry.fallback || undefined,
    via: entry.via,
    template: entry.template || undefined,
    tags: entry.tags,
  };
}

type Keyed<T> = readonly [MetadataKey, T];

function sorted<T>(items: Iterable<Keyed<T>>): Keyed<T>[] {
  return [...items].sort(([a], [b]) => compareText(a, b));
}

/** Built as text, because an object would move keys that look like integers to the front. */
function section<T>(name: string, items: Keyed<T>[], encodeItem: (key: MetadataKey, item: T) => object): string {
  const members = items.map(
    ([key, item]) => `${JSON.stringify(nameOfKey(key))}:${JSON.stringify(encodeItem(key, item))}`,
  );
  return items.length === 0 ? '' : `,"${name}":{${members.join()}}`;
}

function encodeAnnotation(entries: Keyed<Entry>[], ids: Keyed<IssuedId>[]): string {
  const entriesIn = (field: Field): Keyed<Entry>[] => entries.filter(([key]) => fieldOf(key) === field);
  const sections = fields.map((field) => section(field, entriesIn(field), encodeEntry));
  sections.push(section('ids', ids, (_, { id, issuedTo, policy, hub }) => ({ id, issuedTo, policy, hub })));
  const version = entries.some(([, { tags }]) => tags) ? taggedVersion : plainVersion;
  return `{"v":${version}${sections.join('')}}`;
}

/** A ReplicaSet's own value of one annotation. It is stored in the form of a removal's entry. */
export interface OwnRecord extends Author {
  readonly key: MetadataKey;
  readonly value: string;
}

export function encodeOwnRecord({ key, value, policy, hub }: OwnRecord): string {
  return encodeAnnotation([[key, { value: undefined, displaced: value, policy, hub }]], []);
}

/** Undefined unless the annotation is a record, and is stored under the name that goes with its key. */
export function decodeOwnRecord(name: MetadataKey, annotation: string | undefined): OwnRecord | undefined {
  const stored = annotation === undefined ? 'corrupt' : decode(annotation);
  if (typeof stored === 'string') return undefined;
  for (const [key, { displaced, policy, hub }] of stored.entries) {
    if (displaced !== undefined && name === ownRecordKey(key)) return { key, value: displaced, policy, hub };
  }
  return undefined;
}

/** The labels and annotations that store a ledger. Their values are lazy, because `keysOf` does not need them. */
function layOut(type: GroupKind, ledger: Ledger): Map<MetadataKey, () => string> {
  const stored = new Map<MetadataKey, () => string>();
  const together: Keyed<Entry>[] = [];
  const splits = splitsEntries(type);
  for (const [key, entry] of ledger.entries) {
    const { value, displaced } = entry;
    if (isLabel(key) && displaced !== undefined) stored.set(displacedKey(key, value), () => displaced);
    const note = isLabel(key) && value === undefined && splits && removalNote(key);
    if (note) stored.set(note[0], () => note[1]);
    if (entry.derived || !entry.policy) continue;
    if (isLabel(key) || !splits) together.push([key, entry]);
    else stored.set(entryKey(key, value), () => encodeAnnotation([[key, entry]], []));
  }
  if (together.length > 0 || ledger.ids.size > 0) {
    stored.set(ledgerKey(type), () => encodeAnnotation(sorted(together), sorted(ledger.ids)));
  }
  return stored;
}

export function keysOf(type: GroupKind, ledger: Ledger): Iterable<MetadataKey> {
  return layOut(type, ledger).keys();
}

/** Equal ledgers give equal text, so a repeated write is a no-op. */
export function encode(type: GroupKind, ledger: Ledger): Map<MetadataKey, string> {
  const stored = new Map<MetadataKey, string>();
  for (const [key, text] of layOut(type, ledger)) stored.set(key, text());
  return stored;
}
