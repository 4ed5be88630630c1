import { keyProblem, labelValueProblem } from '../api/keys.ts';
import { namespaceNameLabel } from '../api/names.ts';
import { formatPath } from '../api/path.ts';
import type { KubeObject } from '../kube/objects.ts';
import { fields } from '../model/key.ts';
import { type GroupKind, groupOf, isKind, kinds } from '../model/type.ts';
import { child, isRecord } from '../util/json.ts';

const lastApplied = 'kubectl.kubernetes.io/last-applied-configuration';
/** What a file may carry from an earlier read, and applying it would not change. */
const serverSet = ['uid', 'resourceVersion', 'managedFields', 'creationTimestamp', 'deletionTimestamp'];

/** Maps are merged, null removes, and so does leaving out what was applied last time. Lists are replaced. */
function merge(live: unknown, given: unknown, before: unknown): unknown {
  if (!isRecord(given)) return given;
  const merged = new Map(Object.entries(isRecord(live) ? live : {}));
  for (const [key, was] of Object.entries(isRecord(before) ? before : {})) {
    if (Object.hasOwn(given, key)) continue;
    if (isRecord(was)) merged.set(key, merge(merged.get(key), {}, was));
    else merged.delete(key);
  }
  for (const [key, value] of Object.entries(given)) {
    if (value !== null) merged.set(key, merge(merged.get(key), value, child(before, key)));
    else merged.delete(key);
  }
  return Object.fromEntries(merged);
}

function lastAppliedTo(live: KubeObject | undefined): unknown {
  try {
    return JSON.parse(live?.metadata.annotations?.[lastApplied] ?? '{}');
  } catch {
    return undefined;
  }
}

/** Why the API server would refuse the labels or annotations that a file gives, if it would. Null removes a key. */
export function metadataProblem({ metadata }: KubeObject): string | undefined {
  for (const field of fields) {
    const pairs = child(metadata, field) ?? {};
    if (!isRecord(pairs)) return `metadata.${field}: give a map from key to value`;
    for (const [key, value] of Object.entries(pairs)) {
      if (value === null) continue;
      const problem =
        typeof value === 'string'
          ? (keyProblem(field === 'labels' ? key : key.toLowerCase()) ??
            (field === 'labels' && labelValueProblem(value)))
          : 'a value must be a string; quote it';
      if (problem) return `${formatPath(['metadata', field, key])}: ${problem}`;
    }
  }
  return undefined;
}

/** The objects of `--with` that are of one kind, to be paired with a list of the live ones. */
export class Overlays {
  readonly #byName: ReadonlyMap<string, KubeObject>;
  /** Those for which no live object has been met. */
  readonly unpaired: Set<KubeObject>;

  constructor(given: readonly KubeObject[], kind: GroupKind) {
    const ofKind = given.filter((each) => isKind(kind, { group: groupOf(each.apiVersion), kind: each.kind }));
    this.#byName = new Map(ofKind.map((each) => [nameOf(each), each]));
    this.unpaired = new Set(this.#byName.values());
  }

  pair(live: KubeObject): KubeObject | undefined {
    const overlay = this.#byName.size > 0 ? this.#byName.get(nameOf(live)) : undefined;
    if (overlay) this.unpaired.delete(overlay);
    return overlay;
  }
}

function nameOf({ metadata }: KubeObject): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`;
}

/** An object as it would be after `kubectl apply` of `given`. A new one gets `uid`. */
export function asIfApplied(live: KubeObject | undefined, given: KubeObject, uid: string): KubeObject {
  const object = merge(live, given, lastAppliedTo(live)) as KubeObject;
  const kept = Object.fromEntries(serverSet.map((field) => [field, child(live?.metadata, field)]));
  // Whoever changes a key owns it afterwards, so `managedFields` must stop vouching for it as Heirloom's alone.
  const changed = fields.map((field) => {
    const keys = Object.keys(object.metadata[field] ?? {}).filter(
      (key) => child(object.metadata[field], key) !== child(live?.metadata[field], key),
    );
    return [`f:${field}`, Object.fromEntries(keys.map((key) => [`f:${key}`, {}]))];
  });
  const applier = { manager: 'kubectl', operation: 'Update', fieldsV1: { 'f:metadata': Object.fromEntries(changed) } };
  const isNamespace = isKind({ group: groupOf(given.apiVersion), kind: given.kind }, kinds.namespace);
  const metadata = {
    ...object.metadata,
    ...(isNamespace && { labels: { ...object.metadata.labels, [namespaceNameLabel]: given.metadata.name } }),
    ...kept,
    name: given.metadata.name,
    namespace: given.metadata.namespace,
    uid: live?.metadata.uid ?? uid,
    managedFields: [...(live?.metadata.managedFields ?? []), applier],
  };
  return { ...object, metadata };
}
