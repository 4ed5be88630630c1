import { isLabel, type Slot } from '../../model/key.ts';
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
  records,
  type StoredLedger,
  slotsOf,
  type Unreadable,
} from './format.ts';
import {
  displacedSlot,
  entrySlot,
  isBookkeeping,
  isDisplaced,
  isEntry,
  isLedger,
  isOwnRecord,
  isRolloutCopy,
  ledgerSlot,
  notedRemoval,
  splitsEntries,
} from './names.ts';
import { type Account, type Custodian, emptyAccount, Holdings, type LedgerCopy } from './ownership.ts';

/** Reads ledgers under one set of policies. With no custodian, as for files, every value is own. */
export class LedgerReader {
  readonly #custodian: Custodian | undefined;
  readonly #decoded = new Pool<StoredLedger | Unreadable>();
  readonly #accounts = new Pool<Account>();
  readonly #recent = new Map<Metadata, Holdings>();
  /** For each type, the last account read, and the keys that it was read from. */
  readonly #last = new Map<string, { metadata: Metadata; bookkeeping: number; slots: Slot[]; account: Account }>();

  constructor(custodian: Custodian | undefined) {
    this.#custodian = custodian;
  }

  /** The holdings of an object's top-level metadata. */
  ofObject(object: Observed): Holdings {
    const holdings = this.of(object.metadata);
    const [template] = object.templates;
    const copiesTemplate = isKind(object.type, kinds.replicaSet) || isKind(object.type, kinds.job);
    if (!template || !copiesTemplate || object.owners.length === 0) return holdings;
    return withCopiedLabels(holdings, this.of(template.metadata));
  }

  of(metadata: Metadata): Holdings {
    let holdings = this.#recent.get(metadata);
    if (!holdings) {
      if (this.#recent.size >= 1024) this.#recent.clear();
      holdings = new Holdings(metadata, this.#accountOf(metadata));
      this.#recent.set(metadata, holdings);
    }
    return holdings;
  }

  #accountOf(metadata: Metadata): Account {
    const bookkeeping = [...metadata.values.keys()].filter(isBookkeeping);
    if (!this.#custodian || (bookkeeping.length === 0 && metadata.claims.size === 0)) return emptyAccount;
    const custodian = this.#custodian;
    const { type, values, claims } = metadata;
    const read = (): Account => {
      const account = new Reading(metadata, custodian, this.#decode).read(bookkeeping);
      const { mine, others, ids, ...rest } = account;
      return this.#accounts.get(JSON.stringify([[...mine], [...others], [...ids], rest]), () => account);
    };
    if (bookkeeping.some(isDisplaced) || metadata.appliers?.dropped.size) return read();

    // Siblings mostly differ only in keys that neither witness speaks of, and so have one account.
    const last = this.#last.get(type.id);
    const isAlike =
      last?.metadata.claims === claims &&
      last.metadata.applied === metadata.applied &&
      last.bookkeeping === bookkeeping.length;
    if (isAlike && last.slots.every((slot) => values.get(slot) === last.metadata.values.get(slot))) return last.account;
    const recorded = bookkeeping.flatMap((slot) => {
      const stored = this.#decode(values.get(slot) ?? '');
      return typeof stored === 'string' ? [] : [...stored.entries.keys()];
    });
    const slots = [...new Set([...bookkeeping, ...recorded, ...claims.keys()])];
    const account = read();
    this.#last.set(type.id, { metadata, bookkeeping: bookkeeping.length, slots, account });
    return account;
  }

  readonly #decode = (text: string): StoredLedger | Unreadable => this.#decoded.get(text, decode);
}

class Reading {
  readonly #metadata: Metadata;
  readonly #custodian: Custodian;
  readonly #decode: (text: string) => StoredLedger | Unreadable;
  readonly #entries = new Map<Slot, Entry>();
  readonly #litter = new Set<Slot>();
  readonly #copies: LedgerCopy[] = [];
  readonly #mentions = new Set<string>();
  readonly #ownRecords = new Map<Slot, string>();
  #ids: ReadonlyMap<Slot, IssuedId> = emptyMap;
  #unreadable: Unreadable | undefined;
  /** Most objects have no displaced label, which saves a digest for each entry. */
  #hasDisplaced = false;

  constructor(metadata: Metadata, custodian: Custodian, decoder: (text: string) => StoredLedger | Unreadable) {
    this.#metadata = metadata;
    this.#custodian = custodian;
    this.#decode = decoder;
  }

  read(bookkeeping: readonly Slot[]): Account {
    this.#hasDisplaced = bookkeeping.some(isDisplaced);
    const rest = bookkeeping.filter((slot) => isLedger(slot) && !this.#readOwnRecord(slot));
    for (const slot of rest) this.#readAnnotation(slot);
    if (this.#unreadable === 'newer') return { ...emptyAccount, unreadable: 'newer' };
    this.#hearWitness();
    this.#readDisplacedLabels(bookkeeping.filter(isDisplaced));
    this.#forgetDropped();

    const isMine = (entry: Entry): boolean => this.#custodian.custody(entry, this.#metadata.type.cluster) === 'mine';
    const entries = [...this.#entries];
    const others = entries.filter(([, entry]) => !isMine(entry));
    return {
      mine: others.length === 0 ? this.#entries : new Map(entries.filter(([, entry]) => isMine(entry))),
      others: others.length === 0 ? emptyMap : new Map(others),
      ids: this.#ids.size === 0 ? emptyMap : this.#ids,
      litter: this.#litter.size === 0 ? emptyList : [...this.#litter],
      copies: this.#copies.length === 0 ? emptyList : this.#copies,
      mentions: [...this.#mentions],
      unreadable: this.#unreadable,
    };
  }

  /** Whether an author is one of this instance's policies. */
  #isKnown(author: Author): boolean {
    const custody = this.#custodian.custody(author, this.#metadata.type.cluster);
    return custody === 'mine' || custody === 'retained';
  }

  /** Notes an author, and returns whether it is known. */
  #mention(author: Author): boolean {
    const known = this.#isKnown(author);
    if (known) this.#mentions.add(author.policy);
    return known;
  }

  /** Returns whether the annotation is the record of an own value. A rollback brings one to a Deployment, as litter. */
  #readOwnRecord(annotation: Slot): boolean {
    const { type, values } = this.#metadata;
    const record =
      isOwnRecord(annotation) && splitsEntries(type) && decodeOwnRecord(annotation, values.get(annotation));
    if (!record) return false;
    this.#ownRecords.set(record.slot, record.value);
    if (this.#mention(record) && isKind(type, kinds.deployment)) this.#litter.add(annotation);
    return true;
  }

  #readAnnotation(annotation: Slot): void {
    const { type, values } = this.#metadata;
    const whole = annotation === ledgerSlot(type);
    const copy = !whole && !(splitsEntries(type) && isEntry(annotation));
    const stored = this.#decode(values.get(annotation) ?? '');
    if (copy && !isRolloutCopy(type, annotation)) {
      const authors = typeof stored === 'string' ? [] : [...stored.entries.values(), ...stored.ids.values()];
      const policies = new Set(authors.filter((author) => this.#isKnown(author)).map(({ policy }) => policy));
      this.#copies.push({ slot: annotation, policies: [...policies] });
      return;
    }
    if (typeof stored === 'string') {
      if (!copy && this.#unreadable !== 'newer') this.#unreadable = stored;
      if (this.#custodian.tidiesAll) this.#litter.add(annotation);
      return;
    }
    if (copy && this.#custodian.tidiesAll) this.#litter.add(annotation);
    if (whole) this.#ids = stored.ids;
    for (const id of stored.ids.values()) if (this.#mention(id) && copy) this.#litter.add(annotation);

    for (const [slot, stated] of stored.entries) {
      const known = this.#mention(stated);
      const value = values.get(slot);
      const inPlace = whole || (!copy && !isLabel(slot) && annotation === entrySlot(slot, value));
      const counts = inPlace && records(stated, value) && !isNeverWritten(slot) && !(known && this.#isApplied(slot));
      const entry = counts && this.#complete(slot, value, stated);
      if (entry) this.#entries.set(slot, entry);
      else if (known) this.#litter.add(annotation);
      // An apply can end an entry without changing its label, so the displaced value might still seem to fit.
      if (!entry && known && whole && isLabel(slot) && this.#metadata.appliers)
        this.#litter.add(displacedSlot(slot, stated.value));
    }
  }

  /** Whether an applier has since asked for the very value that Heirloom wrote, which makes it the object's own. */
  #isApplied(slot: Slot): boolean {
    return this.#metadata.applied.has(slot) && !this.#custodian.isLocked(slot);
  }

  /** Forgets the displaced values that their appliers have since dropped from their manifests. */
  #forgetDropped(): void {
    for (const slot of this.#metadata.appliers?.dropped ?? []) {
      const entry = this.#entries.get(slot);
      if (entry?.displaced === undefined || !this.#isKnown(entry) || this.#custodian.isLocked(slot)) continue;
      for (const stored of slotsOf(this.#metadata.type, { entries: new Map([[slot, entry]]), ids: emptyMap }))
        this.#litter.add(stored);
      if (entry.value === undefined) this.#entries.delete(slot);
      else this.#entries.set(slot, { ...entry, displaced: undefined });
    }
  }

  /** An entry with its value and what it displaced. A removal that has nothing to give back is no entry. */
  #complete(slot: Slot, value: string | undefined, stated: Omit<Entry, 'value'>): Entry | undefined {
    const displaced = isLabel(slot) ? this.#displacedBy(slot, value) : (stated.displaced ?? this.#ownRecords.get(slot));
    if (value === undefined && displaced === undefined) return undefined;
    const { policy, hub, fallback, via, template } = stated;
    return { policy, hub, value, displaced, fallback, via, template };
  }

  #displacedBy(slot: Slot, value: string | undefined): string | undefined {
    return this.#hasDisplaced ? this.#metadata.values.get(displacedSlot(slot, value)) : undefined;
  }

  /** Takes in the keys that have lost their entries, as in a rollback, but that `managedFields` still gives to Heirloom. */
  #hearWitness(): void {
    const { claims, values } = this.#metadata;
    for (const [slot, sole] of claims) {
      const value = values.get(slot);
      if (!sole || value === undefined || this.#entries.has(slot) || this.#ids.has(slot) || isNeverWritten(slot))
        continue;
      this.#recover(slot, value, this.#custodian.witnessed(slot, this.#metadata, this.#unreadable !== undefined));
    }
  }

  #recover(slot: Slot, value: string | undefined, author: Author | undefined): void {
    const entry = author && this.#complete(slot, value, author);
    if (!entry) return;
    this.#entries.set(slot, entry);
    this.#mention(entry);
    this.#litter.add(ledgerSlot(this.#metadata.type));
  }

  #readDisplacedLabels(labels: readonly Slot[]): void {
    const { type, values, claims } = this.#metadata;
    if (labels.length === 0 || labelMirrors.some((kind) => isKind(type, kind))) return;
    const { removable } = this.#custodian;
    const noted = new Map(labels.map((label) => [label, notedRemoval(label, values.get(label) ?? '')]));
    for (const slot of [...removable.keys(), ...noted.values()]) {
      if (slot === undefined || values.has(slot) || this.#entries.has(slot) || isNeverWritten(slot)) continue;
      if (!claims.get(displacedSlot(slot, undefined))) continue;
      const author = this.#custodian.witnessed(slot, this.#metadata, this.#unreadable !== undefined);
      const policy = removable.get(slot);
      this.#recover(slot, undefined, author ?? (policy === undefined ? undefined : { policy }));
    }
    if (!this.#custodian.tidiesAll) return;
    // One that still fits a label is kept even with no entry: `adopt` can make use of it.
    const fitting = new Set(
      [...values].filter(([slot]) => isLabel(slot)).map(([slot, value]) => displacedSlot(slot, value)),
    );
    for (const [slot, { value }] of this.#entries) fitting.add(displacedSlot(slot, value));
    for (const [label, removed] of noted) {
      if (!fitting.has(removed === undefined ? label : displacedSlot(removed, undefined))) this.#litter.add(label);
    }
  }
}

/**
 * A Deployment labels each ReplicaSet with its pod template's labels, and a Job with no labels takes its
 * template's. What Heirloom wrote in the template is then Heirloom's at the top level too.
 */
function withCopiedLabels(holdings: Holdings, template: Holdings): Holdings {
  const { mine, others, mentions } = holdings.account;
  const copies = [...template.account.mine].filter(
    ([slot, { value }]) =>
      isLabel(slot) && value !== undefined && holdings.present(slot) === value && !mine.has(slot) && !others.has(slot),
  );
  if (copies.length === 0) return holdings;
  for (const [slot, value] of template.ownValues()) {
    if (isLabel(slot) && !template.account.mine.has(slot) && holdings.get(slot) !== value) return holdings;
  }
  return new Holdings(holdings.metadata, {
    ...holdings.account,
    mine: new Map([...mine, ...copies.map(([slot, entry]) => [slot, { ...entry, derived: true }] as const)]),
    mentions: [...new Set([...mentions, ...copies.map(([, entry]) => entry.policy)])],
  });
}
