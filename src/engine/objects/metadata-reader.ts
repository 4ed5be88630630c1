import { fieldManager } from '../../api/names.ts';
import { keyIn, type MetadataKey } from '../../model/key.ts';
import type { ObjectType } from '../../model/type.ts';
import { emptyMap, emptySet, sameList } from '../../util/collections.ts';
import { CompactMap } from '../../util/compact-map.ts';
import { child, isRecord, type Location, textOf } from '../../util/json.ts';
import { Pool } from '../../util/pool.ts';
import { isLedger } from '../ledger/names.ts';
import { FieldOwnership, hasApplier, isOurs, type Values, valuesAt } from './field-ownership.ts';
import { fieldSet, type ManagedFieldsEntry, ownedKeys, owns } from './managed-fields.ts';
import { type Metadata, settledAppliers } from './observed.ts';

/** This annotation is dropped because it holds a copy of the whole object, including a Secret's data. */
const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';

/** One set of keys, and where each one's value is. */
interface KeySet {
  readonly labels: readonly string[];
  readonly annotations: readonly string[];
  readonly positions: ReadonlyMap<MetadataKey, number>;
  readonly hasLedger: boolean;
}

interface Result {
  readonly keySet: KeySet;
  readonly values: readonly string[];
  readonly metadata: Metadata;
}

type Owned = Pick<Metadata, 'claims' | 'applied' | 'appliers'>;

const neverWritten: Owned = { claims: emptyMap, applied: emptySet, appliers: settledAppliers };

/** What the reader needs to know of the object whose labels and annotations it reads. */
export interface Home {
  readonly type: ObjectType;
  readonly namespace: string;
  readonly managed: readonly ManagedFieldsEntry[];
}

/** Reads labels, annotations and their managers. Siblings, which arrive together and are alike, get one result. */
export class MetadataReader {
  readonly #strings = new Pool<string>();
  readonly #keySets = new Pool<KeySet>();
  /** The last few results in each namespace. Namespaces take turns to be written, so their updates are interleaved. */
  readonly #recent = new Pool<Result[]>(1024);
  readonly #claimed = new Pool<readonly MetadataKey[]>();
  readonly #claims = new Pool<ReadonlyMap<MetadataKey, boolean>>();
  readonly #owned = new Pool<Owned>();
  #last:
    | { managed: readonly ManagedFieldsEntry[]; location: Location; claims: ReadonlyMap<MetadataKey, boolean> }
    | undefined;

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

    const recent = this.#recent.get(namespace, () => []);
    const keySet =
      recent.find(({ keySet }) => sameList(keySet.labels, labelKeys) && sameList(keySet.annotations, annotationKeys))
        ?.keySet ??
      this.#keySets.get(JSON.stringify([labelKeys, annotationKeys]), () => keySetOf(labelKeys, annotationKeys));
    const { claims, applied, appliers } = hasApplier(managed, location)
      ? this.#withApplier(managed, location, valuesAt(holder, []), keySet.hasLedger)
      : { claims: this.#sharedClaims(managed, location), applied: emptySet, appliers: undefined };

    const known = recent.find(
      ({ keySet: keys, values: others, metadata }) =>
        keys === keySet &&
        sameList(others, values) &&
        metadata.type.id === type.id &&
        metadata.claims === claims &&
        metadata.droppedBytes === droppedBytes &&
        metadata.applied === applied &&
        metadata.appliers === appliers,
    );
    if (known) return known.metadata;
    const shared = values.map((value) => this.share(value));
    const metadata = {
      type,
      values: new CompactMap(keySet.positions, shared),
      claims,
      applied,
      appliers,
      droppedBytes,
    };
    if (recent.unshift({ keySet, values: shared, metadata }) > 8) recent.pop();
    return metadata;
  }

  #withApplier(managed: readonly ManagedFieldsEntry[], location: Location, values: Values, hasLedger: boolean): Owned {
    if (!hasLedger && !managed.some(isOurs)) return neverWritten;
    const owners = new FieldOwnership(managed, location, values).settle();
    const { others, wrote, displaced } = owners;
    const ownsValue = (key: MetadataKey): boolean =>
      others.some((other) => other.keys.has(key) && !other.displaced.has(key));
    const claims = [...wrote.keys()].map((key) => [key, !ownsValue(key)] as const);
    const applied = others.flatMap(({ keys }) => [...keys]).filter((key) => owners.isApplied(key));
    const updated = others.flatMap(({ role, keys }) => (role === 'updates' ? [...keys] : []));
    const dropped = [...displaced].filter((key) => !others.some((other) => other.displaced.has(key)));
    const unsettled = !sameList(owners.entries(), managed);
    return this.#owned.get(JSON.stringify([claims, applied, updated, dropped, unsettled]), () => ({
      claims: new Map(claims),
      applied: new Set(applied),
      appliers: { unsettled, dropped: new Set(dropped), updated: new Set(updated) },
    }));
  }

  /** A host may give siblings the very same field sets, which then need no reading. */
  #sharedClaims(managed: readonly ManagedFieldsEntry[], location: Location): ReadonlyMap<MetadataKey, boolean> {
    if (this.#last?.location !== location || !sameList(this.#last.managed, managed, sameOwnership))
      this.#last = { managed, location, claims: this.#claimsOf(managed, location) };
    return this.#last.claims;
  }

  #claimsOf(managed: readonly ManagedFieldsEntry[], location: Location): ReadonlyMap<MetadataKey, boolean> {
    const ours = managed.filter(isHeirlooms);
    if (ours.length === 0) return emptyMap;
    const name = JSON.stringify(ours.map((entry) => fieldSet(entry, location)));
    const keys = this.#claimed.get(name, () => ours.flatMap((entry) => ownedKeys(entry, location)));
    const others = managed.filter((entry) => !isHeirlooms(entry)).map((entry) => fieldSet(entry, location));
    const shared = keys.filter((key) => others.some((set) => owns(set, key)));
    return this.#claims.get(shared.length === 0 ? name : JSON.stringify([name, shared]), () => {
      const sharedSet = new Set(shared);
      return new Map(keys.map((key) => [key, !sharedSet.has(key)]));
    });
  }
}

function keySetOf(labels: readonly string[], annotations: readonly string[]): KeySet {
  // An invalid label, as a file may have, must not take an annotation's place.
  const keys = [
    ...labels.map((key) => key.replace(/^@/, '\0@')),
    ...annotations.map((key) => keyIn('annotations', key)),
  ];
  const positions = new Map(keys.map((key, position) => [key, position]));
  return { labels, annotations, positions, hasLedger: keys.some(isLedger) };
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
