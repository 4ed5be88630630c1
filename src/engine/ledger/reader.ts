import { isLabel, type MetadataKey } from '../../model/key.ts';
import { labelMirrors } from '../../model/left-alone.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptyList, emptyMap } from '../../util/collections.ts';
import { Pool } from '../../util/pool.ts';
import { isNeverWritten } from '../match/reserved.ts';
import type { Metadata, Observed } from '../objects/observed.ts';
import {
  type Author,
  decode,
  decodeOwnRecord,
  type Entry,
  type IssuedId,
  keysOf,
  records,
  type StoredLedger,
  type Unreadable,
} from './format.ts';
import {
  displacedKey,
  entryKey,
  isBookkeeping,
  isDisplaced,
  isEntry,
  isLedger,
  isOwnRecord,
  isRolloutCopy,
  ledgerKey,
  notedRemoval,
  splitsEntries,
} from './names.ts';
import {
  type Custodian,
  type Custody,
  emptyLedgerState,
  type LedgerCopy,
  type LedgerState,
  Ownership,
} from './ownership.ts';
import { afterEdit } from './tags.ts';

/** Reads ledgers under one set of policies. With no custodian, as for files, every value is own. */
export class LedgerReader {
  readonly #custodian: Custodian | undefined;
  readonly #decoded = new Pool<StoredLedger | Unreadable>();
  readonly #ledgers = new Pool<LedgerState>();
  readonly #recent = new Map<Metadata, Ownership>();
  /** For each type, the last ledger read, and the keys that it depends on. */
  readonly #last = new Map<
    string,
    { metadata: Metadata; bookkeeping: number; keys: MetadataKey[]; ledger: LedgerState }
  >();

  constructor(custodian: Custodian | undefined) {
    this.#custodian = custodian;
  }

  /** Reads the ledger of an object's top-level metadata. */
  ofObject(object: Observed): Ownership {
    const ownership = this.of(object.metadata);
    const [template] = object.templates;
    const copiesTemplate = isKind(object.type, kinds.replicaSet) || isKind(object.type, kinds.job);
    if (!template || !copiesTemplate || object.owners.length === 0) return ownership;
    return withCopiedLabels(ownership, this.of(template.metadata));
  }

  of(metadata: Metadata): Ownership {
    let ownership = this.#recent.get(metadata);
    if (!ownership) {
      if (this.#recent.size >= 1024) this.#recent.clear();
      ownership = new Ownership(metadata, this.#ledgerOf(metadata));
      this.#recent.set(metadata, ownership);
    }
    return ownership;
  }

  #ledgerOf(metadata: Metadata): LedgerState {
    const bookkeeping = [...metadata.values.keys()].filter(isBookkeeping);
    if (!this.#custodian || (bookkeeping.length === 0 && metadata.claims.size === 0)) return emptyLedgerState;
    const custodian = this.#custodian;
    const { type, values, claims } = metadata;
    const read = (): LedgerState => {
      const ledger = new Reading(metadata, custodian, this.#decode).read(bookkeeping);
      const { mine, others, ids, ...rest } = ledger;
      return this.#ledgers.get(JSON.stringify([[...mine], [...others], [...ids], rest]), () => ledger);
    };
    if (bookkeeping.some(isDisplaced) || metadata.appliers?.dropped.size) return read();

    // Siblings mostly differ only in keys that are in neither the ledger nor Heirloom's claims, so they share a result.
    const last = this.#last.get(type.id);
    const isAlike =
      last?.metadata.claims === claims &&
      last.metadata.applied === metadata.applied &&
      last.bookkeeping === bookkeeping.length;
    if (isAlike && last.keys.every((key) => values.get(key) === last.metadata.values.get(key))) return last.ledger;
    const recorded = bookkeeping.flatMap((key) => {
      const stored = this.#decode(values.get(key) ?? '');
      return typeof stored === 'string' ? [] : [...stored.entries.keys()];
    });
    const keys = [...new Set([...bookkeeping, ...recorded, ...claims.keys()])];
    const ledger = read();
    this.#last.set(type.id, { metadata, bookkeeping: bookkeeping.length, keys, ledger });
    return ledger;
  }

  readonly #decode = (text: string): StoredLedger | Unreadable => this.#decoded.get(text, decode);
}

class Reading {
  readonly #metadata: Metadata;
  readonly #custodian: Custodian;
  readonly #decode: (text: string) => StoredLedger | Unreadable;
  readonly #entries = new Map<MetadataKey, Entry>();
  readonly #staleLedgerKeys = new Set<MetadataKey>();
  readonly #undone: LedgerState['undone'][number][] = [];
  readonly #copies: LedgerCopy[] = [];
  readonly #authors = new Set<string>();
  #readsRules = false;
  readonly #mentions = new Set<string>();
  readonly #ownRecords = new Map<MetadataKey, string>();
  #ids: ReadonlyMap<MetadataKey, IssuedId> = emptyMap;
  #unreadable: Unreadable | undefined;
  /** Most objects have no displaced label, which saves a digest for each entry. */
  #hasDisplaced = false;

  constructor(metadata: Metadata, custodian: Custodian, decoder: (text: string) => StoredLedger | Unreadable) {
    this.#metadata = metadata;
    this.#custodian = custodian;
    this.#decode = decoder;
  }

  read(bookkeeping: readonly MetadataKey[]): LedgerState {
    this.#hasDisplaced = bookkeeping.some(isDisplaced);
    const annotations = bookkeeping.filter((key) => isLedger(key) && !this.#readOwnRecord(key));
    for (const key of annotations) this.#readAnnotation(key);
    if (this.#unreadable === 'newer') return { ...emptyLedgerState, unreadable: 'newer' };
    this.#recoverFromManagedFields();
    this.#readDisplacedLabels(bookkeeping.filter(isDisplaced));
    this.#forgetDropped();

    const isMine = (entry: Entry): boolean => this.#custody(entry) === 'mine';
    const entries = [...this.#entries];
    const others = entries.filter(([, entry]) => !isMine(entry));
    return {
      mine: others.length === 0 ? this.#entries : new Map(entries.filter(([, entry]) => isMine(entry))),
      others: others.length === 0 ? emptyMap : new Map(others),
      ids: this.#ids.size === 0 ? emptyMap : this.#ids,
      staleLedgerKeys: this.#staleLedgerKeys.size === 0 ? emptyList : [...this.#staleLedgerKeys],
      undone: this.#undone.length === 0 ? emptyList : this.#undone,
      copies: this.#copies.length === 0 ? emptyList : this.#copies,
      mentions: [...this.#mentions],
      unreadable: this.#unreadable,
      authors: [...this.#authors],
      readsRules: this.#readsRules,
    };
  }

  #custody(author: Author): Custody {
    this.#authors.add(author.policy);
    return this.#custodian.custody(author, this.#metadata.type.cluster);
  }

  #rules(): Custodian {
    this.#readsRules = true;
    return this.#custodian;
  }

  /** Whether an author is one of this instance's policies. */
  #isKnown(author: Author): boolean {
    const custody = this.#custody(author);
    return custody === 'mine' || custody === 'retained';
  }

  /** Adds a known author to `mentions`, and returns whether it is known. */
  #mention(author: Author): boolean {
    const known = this.#isKnown(author);
    if (known) this.#mentions.add(author.policy);
    return known;
  }

  /** Returns whether the annotation records an own value. One that a rollback has copied to a Deployment is stale. */
  #readOwnRecord(annotation: MetadataKey): boolean {
    const { type, values } = this.#metadata;
    const record =
      isOwnRecord(annotation) && splitsEntries(type) && decodeOwnRecord(annotation, values.get(annotation));
    if (!record) return false;
    this.#ownRecords.set(record.key, record.value);
    if (this.#mention(record) && isKind(type, kinds.deployment)) this.#staleLedgerKeys.add(annotation);
    return true;
  }

  #readAnnotation(annotation: MetadataKey): void {
    const { type, values } = this.#metadata;
    const whole = annotation === ledgerKey(type);
    const copy = !whole && !(splitsEntries(type) && isEntry(annotation));
    const stored = this.#decode(values.get(annotation) ?? '');
    if (copy && !isRolloutCopy(type, annotation)) {
      const authors = typeof stored === 'string' ? [] : [...stored.entries.values(), ...stored.ids.values()];
      const policies = new Set(authors.filter((author) => this.#isKnown(author)).map(({ policy }) => policy));
      this.#copies.push({ key: annotation, policies: [...policies] });
      return;
    }
    if (typeof stored === 'string') {
      if (!copy && this.#unreadable !== 'newer') this.#unreadable = stored;
      if (this.#custodian.tidiesAll) this.#staleLedgerKeys.add(annotation);
      return;
    }
    if (copy && this.#custodian.tidiesAll) this.#staleLedgerKeys.add(annotation);
    if (whole) this.#ids = stored.ids;
    for (const id of stored.ids.values()) if (this.#mention(id) && copy) this.#staleLedgerKeys.add(annotation);

    for (const [key, stated] of stored.entries) {
      const known = [stated, ...(stated.tags?.entries ?? [])].filter((author) => this.#mention(author)).length > 0;
      const value = values.get(key);
      const inPlace = whole || (!copy && !isLabel(key) && annotation === entryKey(key, value));
      const mayCount = !isNeverWritten(key) && !(known && this.#isApplied(key));
      const entry = mayCount && inPlace && records(stated, value) && this.#complete(key, value, stated);
      if (entry) this.#entries.set(key, entry);
      else if (known) this.#staleLedgerKeys.add(annotation);
      if (!entry && known && !copy) this.#undone.push([key, stated]);
      if (!entry && mayCount && !copy && value !== undefined && !this.#entries.has(key))
        this.#readEdited(key, value, stated);
      // An apply can end an entry without changing its label, so the displaced value might still seem to fit.
      if (!entry && known && whole && isLabel(key) && this.#metadata.appliers)
        this.#staleLedgerKeys.add(displacedKey(key, stated.value));
    }
  }

  /** Keeps what is left of an entry with tags, after someone else has changed its annotation. */
  #readEdited(key: MetadataKey, value: string, stated: Omit<Entry, 'value'>): void {
    const left = stated.tags && afterEdit(stated.tags, stated.displaced, value);
    const entry = left && this.#complete(key, value, { ...stated, ...left });
    if (entry) this.#entries.set(key, entry);
  }

  /** Whether an applier has since asked for the very value that Heirloom wrote, which makes it the object's own. */
  #isApplied(key: MetadataKey): boolean {
    return this.#metadata.applied.has(key) && !this.#rules().isLocked(key);
  }

  /** Forgets the displaced values that their appliers have since dropped from their manifests. */
  #forgetDropped(): void {
    for (const key of this.#metadata.appliers?.dropped ?? []) {
      const entry = this.#entries.get(key);
      if (entry?.displaced === undefined || !this.#isKnown(entry) || this.#rules().isLocked(key)) continue;
      for (const stored of keysOf(this.#metadata.type, { entries: new Map([[key, entry]]), ids: emptyMap }))
        this.#staleLedgerKeys.add(stored);
      if (entry.value === undefined) this.#entries.delete(key);
      else this.#entries.set(key, { ...entry, displaced: undefined });
    }
  }

  /** Fills in an entry's value and displaced value. A removal with nothing to give back needs no entry. */
  #complete(key: MetadataKey, value: string | undefined, stated: Omit<Entry, 'value'>): Entry | undefined {
    const displaced = isLabel(key) ? this.#displacedBy(key, value) : (stated.displaced ?? this.#ownRecords.get(key));
    if (value === undefined && displaced === undefined) return undefined;
    const { fallback, via, template, tags } = stated;
    // Several policies can have tags in one annotation. It is this Heirloom's to look after if one of them is.
    const authorIn = (custody: Custody) => tags?.entries.find((tag) => this.#custody(tag) === custody);
    const { policy, hub } = authorIn('mine') ?? authorIn('retained') ?? tags?.entries[0] ?? stated;
    return { policy, hub, value, displaced, fallback, via, template, ...(tags && { tags }) };
  }

  #displacedBy(key: MetadataKey, value: string | undefined): string | undefined {
    return this.#hasDisplaced ? this.#metadata.values.get(displacedKey(key, value)) : undefined;
  }

  /**
   * Recovers the entries that were lost, as in a rollback, for the keys that `managedFields` still gives to Heirloom.
   */
  #recoverFromManagedFields(): void {
    const { claims, values } = this.#metadata;
    for (const [key, sole] of claims) {
      const value = values.get(key);
      if (!sole || value === undefined || this.#entries.has(key) || this.#ids.has(key) || isNeverWritten(key)) continue;
      this.#recover(key, value, this.#rules().witnessed(key, this.#metadata, this.#unreadable !== undefined));
    }
  }

  #recover(key: MetadataKey, value: string | undefined, author: Author | undefined): void {
    const entry = author && this.#complete(key, value, author);
    if (!entry) return;
    this.#entries.set(key, entry);
    this.#mention(entry);
    this.#staleLedgerKeys.add(ledgerKey(this.#metadata.type));
  }

  #readDisplacedLabels(labels: readonly MetadataKey[]): void {
    const { type, values, claims } = this.#metadata;
    if (labels.length === 0 || labelMirrors.some((kind) => isKind(type, kind))) return;
    const { removable } = this.#custodian;
    // A label that no entry accounts for may be all that is left of a removal, which only the rules can tell.
    const entries = [...this.#entries].filter(([key, { displaced }]) => isLabel(key) && displaced !== undefined);
    this.#readsRules ||= labels.length > entries.length;
    const noted = new Map(labels.map((label) => [label, notedRemoval(label, values.get(label) ?? '')]));
    for (const key of [...removable.keys(), ...noted.values()]) {
      if (key === undefined || values.has(key) || this.#entries.has(key) || isNeverWritten(key)) continue;
      if (!claims.get(displacedKey(key, undefined))) continue;
      const author = this.#rules().witnessed(key, this.#metadata, this.#unreadable !== undefined);
      const policy = removable.get(key);
      this.#recover(key, undefined, author ?? (policy === undefined ? undefined : { policy }));
    }
    if (!this.#custodian.tidiesAll) return;
    // A displaced value that still matches a label is kept even without an entry, because `adopt` can use it.
    const fitting = new Set(
      [...values].filter(([key]) => isLabel(key)).map(([key, value]) => displacedKey(key, value)),
    );
    for (const [key, { value }] of this.#entries) fitting.add(displacedKey(key, value));
    for (const [label, removed] of noted) {
      if (!fitting.has(removed === undefined ? label : displacedKey(removed, undefined)))
        this.#staleLedgerKeys.add(label);
    }
  }
}

/**
 * A Deployment labels each ReplicaSet with its pod template's labels, and a Job with no labels takes its
 * template's. What Heirloom wrote in the template is then Heirloom's at the top level too.
 */
function withCopiedLabels(ownership: Ownership, template: Ownership): Ownership {
  const { mine, others, mentions } = ownership.ledger;
  const copies = [...template.ledger.mine].filter(
    ([key, { value }]) =>
      isLabel(key) && value !== undefined && ownership.present(key) === value && !mine.has(key) && !others.has(key),
  );
  if (copies.length === 0) return ownership;
  for (const [key, value] of template.ownValues()) {
    if (isLabel(key) && !template.ledger.mine.has(key) && ownership.get(key) !== value) return ownership;
  }
  return new Ownership(ownership.metadata, {
    ...ownership.ledger,
    mine: new Map([...mine, ...copies.map(([key, entry]) => [key, { ...entry, derived: true }] as const)]),
    mentions: [...new Set([...mentions, ...copies.map(([, entry]) => entry.policy)])],
  });
}
