import { keyProblem, labelValueProblem, maxAnnotationBytes } from '../../api/keys.ts';
import { isRecord } from '../../util/json.ts';
import { apiVersionOf, type Draft, type Json, parseRef, type Strings } from './objects.ts';

interface Manager {
  manager: string;
  operation: 'Update' | 'Apply';
  fieldsV1: Json;
}

export interface Stored extends Json {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    labels?: Strings;
    annotations?: Strings;
    ownerReferences?: { apiVersion: string; kind: string; name: string; uid: string; controller: boolean }[];
    managedFields?: Manager[];
  };
}

/** RFC 7386. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** Every label and annotation outside lists, under its path as JSON. */
function keysIn(value: unknown, path: string[] = [], found = new Map<string, unknown>()): Map<string, unknown> {
  const holds = path.at(-1) === 'labels' || path.at(-1) === 'annotations';
  for (const [key, inner] of Object.entries(isRecord(value) ? value : {})) {
    if (holds) found.set(JSON.stringify([...path, key]), inner);
    else keysIn(inner, [...path, key], found);
  }
  return found;
}

function pathsIn(set: unknown, path: string[] = []): string[] {
  const steps = Object.entries(set as Json);
  if (steps.length === 0) return path.length === 0 ? [] : [JSON.stringify(path)];
  return steps.flatMap(([step, inner]) => pathsIn(inner, [...path, step.slice(2)]));
}

function fieldSet(paths: readonly string[]): Json {
  const root: Json = {};
  for (const path of paths.toSorted()) {
    let set = root;
    for (const step of JSON.parse(path)) {
      set[`f:${step}`] ??= {};
      set = set[`f:${step}`] as Json;
    }
  }
  return root;
}

function validate({ metadata: { name, labels = {}, annotations = {} } }: Stored): void {
  const bytes = Object.entries(annotations).reduce((sum, pair) => sum + Buffer.byteLength(pair.join('')), 0);
  const [problem] = [
    ...Object.keys({ ...labels, ...annotations }).map(keyProblem),
    ...Object.values(labels).map(labelValueProblem),
    bytes > maxAnnotationBytes ? 'the annotations pass 256 KiB' : undefined,
  ].filter(Boolean);
  if (problem) throw new Error(`${name} is refused: ${problem}`);
}

/**
 * What the engine relies on in an API server: merge patches, resource versions, validation, and who manages each
 * label and annotation. A stored object is never changed in place.
 */
export class Store {
  readonly objects = new Map<string, Stored>();
  /** The refs whose latest version, or deletion, has not been taken by a watcher. */
  readonly undelivered = new Set<string>();
  #version = 0;

  get(ref: string): Stored {
    const stored = this.objects.get(ref);
    if (!stored) throw new Error(`there is no ${ref}`);
    return stored;
  }

  ownerReferences(owners: readonly string[]): Stored['metadata']['ownerReferences'] {
    return owners.map((owner, index) => {
      const { kind, name } = parseRef(owner);
      const known = this.objects.get(owner);
      const apiVersion = known?.apiVersion ?? apiVersionOf(kind);
      return { apiVersion, kind, name, uid: known?.metadata.uid ?? `first-${owner}`, controller: index === 0 };
    });
  }

  /** The first object of a name has the UID that an owner reference made before it guesses. Later ones differ. */
  create({ ref, labels, annotations, owners, metadata, ...rest }: Draft, manager = 'user'): void {
    const { kind, namespace, name } = parseRef(ref);
    const uid = this.#used.has(ref) ? `uid-${++this.#version}` : `first-${ref}`;
    this.#used.add(ref);
    const creationTimestamp = new Date(1000 * ++this.#version).toISOString();
    const ownerReferences = owners && this.ownerReferences(owners);
    const own = {
      name,
      namespace: namespace || undefined,
      uid,
      creationTimestamp,
      labels,
      annotations,
      ownerReferences,
    };
    const draft = { apiVersion: apiVersionOf(kind), kind, ...rest, metadata: { ...own, ...metadata } };
    this.objects.delete(ref);
    this.#commit(ref, mergePatch({}, draft) as Stored, { manager, operation: 'Update' }, []);
  }

  readonly #used = new Set<string>();

  /** Returns false if the object has gone, or the patch names another version. */
  patch(ref: string, patch: object, manager = 'user', operation: Manager['operation'] = 'Update'): boolean {
    const before = this.objects.get(ref);
    const after = mergePatch(before, patch) as Stored;
    if (!before || after.metadata.resourceVersion !== before.metadata.resourceVersion) return false;
    this.#commit(ref, after, { manager, operation }, operation === 'Apply' ? [...keysIn(patch).keys()] : []);
    return true;
  }

  /**
   * A server-side apply of an existing object's labels and annotations, which prunes the keys that only this manager
   * owned. Without `force` it throws on a conflict.
   */
  apply(ref: string, manifest: object, manager: string, force = false): void {
    const before = this.get(ref);
    const [old, wanted] = [keysIn(before), keysIn(manifest)];
    const managers = before.metadata.managedFields ?? [];
    const own = managers.find((each) => each.manager === manager && each.operation === 'Apply');
    const others = managers.filter((each) => each !== own);
    const otherOwner = (path: string): Manager | undefined =>
      others.find((each) => pathsIn(each.fieldsV1).includes(path));
    for (const [path, value] of wanted) {
      const rival = !force && old.get(path) !== value && otherOwner(path);
      if (rival) throw new Error(`conflict with "${rival.manager}": ${path}`);
    }
    const pruned = pathsIn(own?.fieldsV1 ?? {})
      .filter((path) => old.has(path) && !otherOwner(path))
      .map((path) => (JSON.parse(path) as string[]).reduceRight<unknown>((inner, step) => ({ [step]: inner }), null));
    const after = [...pruned, manifest, { metadata: { managedFields: others } }].reduce(mergePatch, before) as Stored;
    this.#commit(ref, after, { manager, operation: 'Apply' }, [...wanted.keys()]);
  }

  remove(ref: string): void {
    if (this.objects.delete(ref)) this.undelivered.add(ref);
  }

  /** Puts an object back as a restore from backup does: with no `managedFields`, and the given identity. */
  restore(ref: string, stored: Stored, identity: Partial<Stored['metadata']> = {}): void {
    const metadata = { ...identity, managedFields: null, resourceVersion: String(++this.#version) };
    this.objects.set(ref, mergePatch(stored, { metadata }) as Stored);
    this.undelivered.add(ref);
  }

  #commit(ref: string, after: Stored, writer: Omit<Manager, 'fieldsV1'>, applied: readonly string[]): void {
    validate(after);
    const before = this.objects.get(ref);
    const [old, now] = [keysIn(before), keysIn(after)];
    const changed = [...now.keys()].filter((path) => now.get(path) !== old.get(path));
    const isWriter = (each: Manager): boolean => each.manager === writer.manager && each.operation === writer.operation;
    const managers = (after.metadata.managedFields ?? []).filter(({ manager }) => manager);
    // Once `managedFields` has been cleared, the API server tracks nothing until somebody applies.
    const tracked = !before || before.metadata.managedFields !== undefined || writer.operation === 'Apply';
    const managedFields = [...managers, ...(managers.some(isWriter) ? [] : [{ ...writer, fieldsV1: {} }])].map(
      (each) => {
        const kept = pathsIn(each.fieldsV1).filter((path) => now.get(path) === old.get(path));
        return { ...each, fieldsV1: fieldSet(isWriter(each) ? [...kept, ...changed, ...applied] : kept) };
      },
    );
    const owning = managedFields.filter(({ fieldsV1 }) => Object.keys(fieldsV1).length > 0);
    const stored = { ...after, metadata: { ...after.metadata, ...(tracked && { managedFields: owning }) } };
    if (JSON.stringify(stored) === JSON.stringify(before)) return;
    stored.metadata.resourceVersion = String(++this.#version);
    this.objects.set(ref, stored);
    this.undelivered.add(ref);
  }
}
