import { fieldManager } from '../../api/names.ts';
import { isLedger } from '../ledger/names.ts';
import { emptyList, emptyMap, emptySet, sameList } from '../structures/collections.ts';
import { CompactMap } from '../structures/compact-map.ts';
import { Pool } from '../structures/pool.ts';
import { child, isRecord, type Location, textOf } from './json.ts';
import { fieldSet, type ManagedFieldsEntry, ownedSlots, owns } from './managed-fields.ts';
import type { Metadata } from './observed.ts';
import { type Slot, slotOf } from './slot.ts';
import type { ObjectType } from './type.ts';

/** It holds a copy of the whole object, a Secret's data included. */
const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';

/** One set of keys, and where each one's value is. */
interface KeySet {
  readonly positions: ReadonlyMap<Slot, number>;
  readonly hasLedger: boolean;
}

interface Result {
  readonly keySet: KeySet;
  readonly values: readonly string[];
  readonly metadata: Metadata;
}

/** Where the labels and annotations that are read lie. */
export interface Home {
  readonly type: ObjectType;
  readonly namespace: string;
  readonly managed: readonly ManagedFieldsEntry[];
}

/** Reads labels, annotations and their managers. Siblings, which arrive together and are alike, get one result. */
export class MetadataReader {
  readonly #strings = new Pool<string>();
  readonly #keySets = new Pool<KeySet>();
  /** The last few results in each namespace. Namespaces take turns to be written, so their answers are interleaved. */
  readonly #recent = new Pool<Result[]>(1024);
  readonly #claimed = new Pool<readonly Slot[]>();
  readonly #claims = new Pool<ReadonlyMap<Slot, boolean>>();
  readonly #applied = new Pool<ReadonlySet<Slot>>();
  #last: { managed: readonly ManagedFieldsEntry[]; location: Location; claims: ReadonlyMap<Slot, boolean> } | undefined;

  share(text: string): string {
    return this.#strings.get(text, String);
  }

  /** `holder` is the map with `labels` and `annotations`, found at `location`. */
  read(holder: unknown, { type, namespace, managed }: Home, location: Location): Metadata {
    const [labels, annotations] = [mapOf(child(holder, 'labels')), mapOf(child(holder, 'annotations'))];
    const labelKeys = Object.keys(labels);
    const annotationKeys = Object.keys(annotations).filter((key) => key !== lastApplied);
    const values: string[] = [];
    for (const key of labelKeys) values.push(textOf(labels[key]) ?? '');
    for (const key of annotationKeys) values.push(textOf(annotations[key]) ?? '');
    const dropped = textOf(annotations[lastApplied]);
    const droppedBytes = dropped === undefined ? 0 : lastApplied.length + Buffer.byteLength(dropped);

    const keySet = this.#keySets.get(JSON.stringify([labelKeys, annotationKeys]), () => {
      // An invalid label, as a file may have, must not take an annotation's place.
      const slots = [
        ...labelKeys.map((key) => key.replace(/^@/, '\0@')),
        ...annotationKeys.map((key) => slotOf('annotations', key)),
      ];
      return {
        positions: new Map(slots.map((slot, position) => [slot, position])),
        hasLedger: slots.some(isLedger),
      };
    });
    const claims = this.#sharedClaims(managed, location);
    const applied = keySet.hasLedger || claims.size > 0 ? this.#appliedAt(managed, location) : emptySet;

    const recent = this.#recent.get(namespace, () => []);
    const known = recent.find(
      ({ keySet: keys, values: others, metadata }) =>
        keys === keySet &&
        sameList(others, values) &&
        metadata.type.id === type.id &&
        metadata.claims === claims &&
        metadata.droppedBytes === droppedBytes &&
        metadata.applied === applied,
    );
    if (known) return known.metadata;
    const shared = values.map((value) => this.share(value));
    const metadata = { type, values: new CompactMap(keySet.positions, shared), claims, applied, droppedBytes };
    if (recent.unshift({ keySet, values: shared, metadata }) > 8) recent.pop();
    return metadata;
  }

  #appliedAt(managed: readonly ManagedFieldsEntry[], location: Location): ReadonlySet<Slot> {
    const slots = appliedByOthers(managed, location);
    return slots.length === 0 ? emptySet : this.#applied.get(JSON.stringify(slots), () => new Set(slots));
  }

  /** A host may give siblings the very same field sets, which then need no reading. */
  #sharedClaims(managed: readonly ManagedFieldsEntry[], location: Location): ReadonlyMap<Slot, boolean> {
    if (this.#last?.location !== location || !sameList(this.#last.managed, managed, sameOwnership))
      this.#last = { managed, location, claims: this.#claimsOf(managed, location) };
    return this.#last.claims;
  }

  #claimsOf(managed: readonly ManagedFieldsEntry[], location: Location): ReadonlyMap<Slot, boolean> {
    const ours = managed.filter(isHeirlooms);
    if (ours.length === 0) return emptyMap;
    const name = JSON.stringify(ours.map((entry) => fieldSet(entry, location)));
    const slots = this.#claimed.get(name, () => ours.flatMap((entry) => ownedSlots(entry, location)));
    const others = managed.filter((entry) => !isHeirlooms(entry)).map((entry) => fieldSet(entry, location));
    const shared = slots.filter((slot) => others.some((set) => owns(set, slot)));
    return this.#claims.get(shared.length === 0 ? name : JSON.stringify([name, shared]), () => {
      const sharedSet = new Set(shared);
      return new Map(slots.map((slot) => [slot, !sharedSet.has(slot)]));
    });
  }
}

function mapOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

function sameOwnership(a: ManagedFieldsEntry, b: ManagedFieldsEntry): boolean {
  return a?.fieldsV1 === b?.fieldsV1 && a?.manager === b?.manager;
}

function isHeirlooms(entry: ManagedFieldsEntry): boolean {
  return entry?.manager === fieldManager;
}

function appliedByOthers(managed: readonly ManagedFieldsEntry[], location: Location): readonly Slot[] {
  let applied: readonly Slot[] = emptyList;
  for (const entry of managed) {
    if (entry?.operation !== 'Apply' || isHeirlooms(entry)) continue;
    const slots = ownedSlots(entry, location);
    // Whoever applies the ledger too is applying a copy of the object, not stating a wish of their own.
    if (!slots.some(isLedger)) applied = applied.concat(slots);
  }
  return applied;
}
