import type { Path } from '../../api/path.ts';
import { locate, prune, type Shape } from '../../model/paths.ts';
import { groupOf, kinds, type ObjectType, objectId, objectType } from '../../model/type.ts';
import { emptyList } from '../../util/collections.ts';
import { child, isRecord, type Location, textOf } from '../../util/json.ts';
import { Pool } from '../../util/pool.ts';
import type { ManagedFieldsEntry } from './managed-fields.ts';
import { type Home, MetadataReader } from './metadata-reader.ts';
import type { Observed, Owner, Template } from './observed.ts';

/** An object as Kubernetes or a file gives it. */
export interface RawObject {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata?: {
    readonly name?: string;
    readonly namespace?: string;
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly creationTimestamp?: string | null;
    readonly deletionTimestamp?: string | null;
    readonly ownerReferences?: unknown;
    readonly managedFields?: readonly ManagedFieldsEntry[];
  };
}

/** What is read of one kind, beyond names, owners, labels and annotations. */
export interface Reads {
  /** Identifies what is read. Objects that were projected under another signature must be read again. */
  readonly signature: string;
  /** Whether the whole object must be watched, and not only its metadata. */
  readonly full: boolean;
  readonly paths: readonly Path[];
  readonly shape: Shape | undefined;
  readonly templates: ReadonlyMap<string, Path>;
}

export const topLevel: Location = ['metadata'];

/** Makes projections, sharing whatever is equal between them. */
export class Projector {
  readonly #metadata = new MetadataReader();
  readonly #owners = new Pool<readonly Owner[]>();
  readonly #bodies = new Pool<unknown>();

  project(raw: RawObject, type: ObjectType, reads: Reads): Observed {
    const meta = raw.metadata ?? {};
    const namespace = this.#metadata.share(textOf(meta.namespace) ?? '');
    const name = textOf(meta.name) ?? '';
    const managed = Array.isArray(meta.managedFields) ? meta.managedFields : emptyList;
    const home = { type, namespace, managed };
    return {
      id: objectId(type, namespace, name),
      type,
      namespace,
      name,
      uid: meta.uid ?? '',
      resourceVersion: meta.resourceVersion ?? '',
      created: Math.floor(Date.parse(meta.creationTimestamp ?? '') / 1000) || 0,
      deleting: Boolean(meta.deletionTimestamp),
      owners: this.#ownersOf(meta.ownerReferences),
      metadata: this.#metadata.read(meta, home, topLevel),
      templates: reads.templates.size === 0 ? emptyList : this.#templatesOf(raw, reads, home),
      body: reads.shape && this.#bodies.get(JSON.stringify(prune(raw, reads.shape)), JSON.parse),
    };
  }

  #ownersOf(references: unknown): readonly Owner[] {
    if (!Array.isArray(references) || references.length === 0) return emptyList;
    const owners = references.map((reference) => {
      const text = (key: string): string => textOf(child(reference, key)) ?? '';
      return {
        group: groupOf(text('apiVersion')),
        kind: text('kind'),
        name: text('name'),
        uid: text('uid'),
        controller: text('controller') === 'true',
      };
    });
    return this.#owners.get(JSON.stringify(owners), () => owners);
  }

  #templatesOf(raw: RawObject, reads: Reads, { type, namespace, managed }: Home): Template[] {
    const home = { type: objectType(type.cluster, kinds.pod.group, kinds.pod.kind), namespace, managed };
    return [...reads.templates].flatMap(([path, steps]) => {
      const last = steps.at(-1);
      // A template exists when the map that would hold its metadata does.
      return locate(raw, typeof last === 'string' ? steps.slice(0, -1) : steps)
        .filter(({ value }) => isRecord(value))
        .map((found) => {
          const location = typeof last === 'string' ? [...found.location, last] : found.location;
          const holder = typeof last === 'string' ? child(found.value, last) : found.value;
          return { path, location, metadata: this.#metadata.read(holder, home, location) };
        });
    });
  }
}
