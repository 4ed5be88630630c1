import { clusterPath, type Path } from '../../api/path.ts';
import { fields, keyIn, type MetadataKey } from '../../model/key.ts';
import { select } from '../../model/paths.ts';
import { child, isRecord, textOf } from '../../util/json.ts';
import type { Ownership } from '../ledger/ownership.ts';
import type { Observed } from '../objects/observed.ts';

/** An object with its ledger read. Matchers, links and rules look at this. */
export interface Subject {
  readonly object: Observed;
  readonly ownership: Ownership;
  /** Parallel to `object.templates`. */
  readonly templates: readonly Ownership[];
}

/** The ledger of the top level, or of the pod template with this path. */
export function ownershipIn({ object, ownership, templates }: Subject, template?: string): Ownership | undefined {
  return template === undefined ? ownership : templates[object.templates.findIndex(({ path }) => path === template)];
}

/** Whether a path reads only the object's cluster, kind, namespace or name. */
export function readsIdentity([first, second]: Path): boolean {
  if (first === 'metadata') return second === 'name' || second === 'namespace';
  return first === clusterPath || first === 'kind';
}

/** Whether a path is answered from `Observed.body`, which must then keep it. */
export function readsBody(path: Path): boolean {
  if (readsIdentity(path)) return false;
  const [first, second] = path;
  return (
    first !== 'metadata' || ![undefined, 'uid', 'labels', 'annotations', 'managedFields'].includes(second as string)
  );
}

/** Whether a metadata-only read has the path. */
export function isInMetadata([first]: Path): boolean {
  return first === 'metadata' || first === 'apiVersion' || first === 'kind' || first === clusterPath;
}

/** The ownership of the metadata that lies at the first `length` steps of a path. */
function ownershipAt(subject: Subject, path: Path, length: number): Ownership | undefined {
  if (length === 1 && path[0] === 'metadata') return subject.ownership;
  const index = subject.object.templates.findIndex(
    ({ location }) => location.length === length && location.every((step, at) => step === path[at]),
  );
  return subject.templates[index];
}

export function scalars(values: readonly unknown[]): string[] {
  return values.map(textOf).filter((text) => text !== undefined);
}

/** The scalars at a path. Labels and annotations are the object's own, so no policy can switch itself on and off. */
export function valuesAt(subject: Subject, path: Path): string[] {
  const { object } = subject;
  const [first, second] = path;
  if (first === clusterPath) return [object.type.cluster];
  if (first === 'kind' && path.length === 1) return [object.type.kind];
  if (first === 'metadata' && (second === 'name' || second === 'namespace' || second === 'uid'))
    return [object[second]];

  const [field, key] = [path.at(-2), path.at(-1)];
  if ((field === 'labels' || field === 'annotations') && typeof key === 'string') {
    const ownership = ownershipAt(subject, path, path.length - 2);
    if (ownership) return scalars([ownership.get(keyIn(field, key))]);
  }
  return scalars(select(object.body, path));
}

/** Whether a path leads to anything but null. An empty map or list counts. */
export function isPresent(subject: Subject, path: Path): boolean {
  const isStructure = (value: unknown): boolean => typeof value === 'object';
  return valuesAt(subject, path).length > 0 || select(subject.object.body, path).some(isStructure);
}

/** The labels and annotations stored under a path, each a map or a list of `{key, value}`. */
export function metadataAt(subject: Subject, path: Path): Map<MetadataKey, string> {
  const ownership = ownershipAt(subject, path, path.length);
  if (ownership) return ownership.ownValues();
  const found = new Map<MetadataKey, string>();
  for (const holder of select(subject.object.body, path)) {
    for (const field of fields) {
      for (const [key, value] of pairsOf(child(holder, field))) {
        if (key && key[0] !== '@' && value !== undefined) found.set(keyIn(field, key), value);
      }
    }
  }
  return found;
}

function pairsOf(stored: unknown): (readonly [string | undefined, string | undefined])[] {
  if (Array.isArray(stored))
    return stored.map((item) => [textOf(child(item, 'key')), textOf(child(item, 'value') ?? '')]);
  return isRecord(stored) ? Object.entries(stored).map(([key, value]) => [key, textOf(value)]) : [];
}
