import { isDeepStrictEqual } from 'node:util';
import type { MetadataKey } from '../../model/key.ts';
import type { ObjectType } from '../../model/type.ts';
import { emptySet, sameList, sameMap, sameSet } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';

/** The small projection of an object that the engine keeps. Objects share its parts, so never change one. */
export interface Observed {
  readonly id: string;
  readonly type: ObjectType;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  /** In seconds since 1970. */
  readonly created: number;
  readonly deleting: boolean;
  readonly owners: readonly Owner[];
  readonly metadata: Metadata;
  readonly templates: readonly Template[];
  /** The object, pruned to the paths that something reads. */
  readonly body: unknown;
}

export interface Owner {
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
  readonly controller: boolean;
}

/** The labels and annotations of an object or a template, ledger included, and what `managedFields` says of them. */
export interface Metadata {
  /** The object's type; a pod's, for a template. */
  readonly type: ObjectType;
  readonly values: ReadonlyMap<MetadataKey, string>;
  /** The keys that the manager `heirloom` owns or has a note of. Each maps to true if nobody else owns its value. */
  readonly claims: ReadonlyMap<MetadataKey, boolean>;
  /** The keys that another manager has applied server-side, without the ledger. */
  readonly applied: ReadonlySet<MetadataKey>;
  /** Set if someone applies the object server-side. */
  readonly appliers?: Appliers | undefined;
  /** The size of the annotations that were dropped on reading; they still count towards the limit. */
  readonly droppedBytes: number;
}

/** What else `managedFields` says of an object that has an applier. */
interface Appliers {
  /** Whether Heirloom has claims to give up, or notes that no longer hold. */
  readonly unsettled: boolean;
  /** The keys whose displaced value its applier no longer applies. */
  readonly dropped: ReadonlySet<MetadataKey>;
  /** The keys that a manager owns through an update, rather than an apply. */
  readonly updated: ReadonlySet<MetadataKey>;
}

export const settledAppliers: Appliers = { unsettled: false, dropped: emptySet, updated: emptySet };

export interface Template {
  /** The path as the table or the policy gives it. */
  readonly path: string;
  readonly location: Location;
  readonly metadata: Metadata;
}

/**
 * A later version of an object. It reuses the first version's name strings, which the indexes keep in memory anyway.
 */
export function nextVersion(first: Observed, later: Observed, resourceVersion: string): Observed {
  const { id, type, namespace, name, uid } = first;
  const { created, deleting, owners, metadata, templates, body } = later;
  return { id, type, namespace, name, uid, resourceVersion, created, deleting, owners, metadata, templates, body };
}

function sameMetadata(a: Metadata, b: Metadata): boolean {
  return (
    a === b ||
    (sameMap(a.values, b.values) &&
      sameMap(a.claims, b.claims) &&
      sameSet(a.applied, b.applied) &&
      (a.appliers === b.appliers || isDeepStrictEqual(a.appliers, b.appliers)) &&
      a.droppedBytes === b.droppedBytes)
  );
}

function sameJson(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** Whether two versions differ at most in their top-level labels and annotations. */
export function sameApartFromMetadata(a: Observed, b: Observed): boolean {
  return (
    a.uid === b.uid &&
    a.deleting === b.deleting &&
    sameJson(a.owners, b.owners) &&
    sameJson(a.body, b.body) &&
    sameList(a.templates, b.templates, (x, y) => x.path === y.path && sameMetadata(x.metadata, y.metadata))
  );
}

/** Whether two versions differ in nothing that the engine reads, as after a status update. */
export function sameObserved(a: Observed, b: Observed): boolean {
  return sameMetadata(a.metadata, b.metadata) && sameApartFromMetadata(a, b);
}
