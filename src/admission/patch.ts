// Turns edits into a JSON patch, and gives the keys written to Heirloom in `managedFields`.
import { isDeepStrictEqual } from 'node:util';
import { fieldManager } from '../api/names.ts';
import { child, isRecord } from '../engine/objects/json.ts';
import { fieldOf, keyOf } from '../engine/objects/slot.ts';
import type { Edit } from '../engine/plan/write.ts';
import { compareText } from '../engine/structures/collections.ts';
import type { KubeObject, ManagedFieldsEntry } from '../kube/objects.ts';
import type { PatchOperation, Review } from './review.ts';

type Steps = readonly string[];
type FieldSet = Record<string, unknown>;

function pointer(steps: Steps): string {
  return steps.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function at(root: unknown, steps: Steps): unknown {
  return steps.reduce(child, root);
}

/** `now` is the time of day. Edits that change nothing are left out. */
export function patchFor(review: Review, edits: readonly Edit[], now: string): PatchOperation[] {
  const last = new Map<string, { steps: Steps; value: string | undefined }>();
  for (const { location, slot, value } of edits) {
    const steps = [...location.map(String), fieldOf(slot), keyOf(slot)];
    last.set(pointer(steps), { steps, value });
  }
  const real = [...last.values()].filter(({ steps, value }) => at(review.object, steps) !== value);
  if (real.length === 0) return [];

  const patch: PatchOperation[] = [];
  const made = new Set<string>();
  for (const { steps, value } of real) {
    for (let length = 1; length < steps.length; length++) {
      const path = pointer(steps.slice(0, length));
      if (made.has(path) || isRecord(at(review.object, steps.slice(0, length)))) continue;
      made.add(path);
      patch.push({ op: 'add', path, value: {} });
    }
    patch.push(
      value === undefined ? { op: 'remove', path: pointer(steps) } : { op: 'add', path: pointer(steps), value },
    );
  }
  const managedFields = withClaims(review, real, now);
  return managedFields ? [...patch, { op: 'add', path: '/metadata/managedFields', value: managedFields }] : patch;
}

function entriesOf(object: KubeObject | undefined): ManagedFieldsEntry[] {
  return object?.metadata.managedFields ?? [];
}

function nameOf({ manager = '', operation = '', apiVersion = '', subresource = '' }: ManagedFieldsEntry): string {
  return [manager, operation, apiVersion, subresource].join('\0');
}

function fieldPath(steps: Steps): Steps {
  return steps.map((step) => `f:${step}`);
}

/** A copy that may be changed along these paths. The rest, which is most of a pod's field set, is shared. */
function copyAlong<T>(value: T, paths: readonly Steps[]): T {
  if (!isRecord(value)) return value;
  const copy: FieldSet = Object.assign({}, value);
  for (const step of new Set(paths.map(([first]) => first))) {
    if (step === undefined || !Object.hasOwn(value, step)) continue;
    const below = paths.filter(([first]) => first === step).map((path) => path.slice(1));
    copy[step] = copyAlong(value[step], below);
  }
  return copy as T;
}

function claim(set: FieldSet, [step, ...rest]: Steps): void {
  if (step === undefined) return;
  const inner = set[step];
  // An empty set claims the field itself. Once it has members, "." says so.
  const filled = isRecord(inner) && rest.length > 0 && Object.keys(inner).length === 0 ? { '.': {} } : inner;
  set[step] = isRecord(filled) ? filled : {};
  claim(set[step] as FieldSet, rest);
  // The set is stored as it is sent, and compared as text with the sorted one that the next update brings.
  for (const [key, value] of Object.entries(set).sort(([a], [b]) => compareText(a, b))) {
    delete set[key];
    set[key] = value;
  }
}

/** Returns whether that has emptied the set. */
function disclaim(set: unknown, [step = '', ...rest]: Steps): boolean {
  if (!isRecord(set) || !Object.hasOwn(set, step)) return false;
  if (rest.length === 0 || disclaim(set[step], rest)) delete set[step];
  else if (isDeepStrictEqual(set[step], { '.': {} })) set[step] = {};
  return Object.keys(set).length === 0;
}

function claimsMap(entry: ManagedFieldsEntry, map: Steps): boolean {
  const set = at(entry.fieldsV1, map);
  return isRecord(set) && ('.' in set || Object.keys(set).length === 0);
}

/**
 * The API server has already given the request's fields to its sender, and gives a webhook's to nobody. This does
 * what it would have done for a patch by the controller. Undefined if the object's fields are not tracked.
 */
function withClaims(
  { object, old }: Review,
  edits: readonly { steps: Steps; value: string | undefined }[],
  now: string,
): ManagedFieldsEntry[] | undefined {
  const before = entriesOf(old);
  if (old && before.length === 0 && entriesOf(object).length === 0) return undefined;
  const paths = edits.map(({ steps }) => ['fieldsV1', ...fieldPath(steps)]);
  const entries = new Map(entriesOf(object).map((entry) => [nameOf(entry), copyAlong(entry, paths)]));
  const setOf = (like: ManagedFieldsEntry): FieldSet => {
    const entry = entries.get(nameOf(like)) ?? { ...like, fieldsV1: {} };
    entries.set(nameOf(entry), entry);
    entry.fieldsV1 ??= {};
    return entry.fieldsV1;
  };
  const ours = {
    manager: fieldManager,
    operation: 'Update',
    apiVersion: object.apiVersion,
    time: now,
    fieldsType: 'FieldsV1',
  };

  for (const { steps, value } of edits) {
    const path = fieldPath(steps);
    for (const [name, entry] of entries) if (disclaim(entry.fieldsV1, path)) entries.delete(name);
    if (value === undefined) continue;
    // A key that is only put back goes back to its owners, and so does its map if the request had dropped that.
    const owners = at(old, steps) === value ? before.filter((entry) => at(entry.fieldsV1, path)) : [];
    for (const owner of owners.length > 0 ? owners : [ours]) claim(setOf(owner), path);
    const map = path.slice(0, -1);
    if (at(object, steps.slice(0, -1)) !== undefined) continue;
    for (const owner of before) if (claimsMap(owner, map)) claim(setOf(owner), [...map, '.']);
  }
  for (const entry of entries.values()) for (const { steps } of edits) tidy(entry, steps);

  // Only with the same list in the same order does the API server see that an update changes nothing.
  const unchanged = (entry: ManagedFieldsEntry): boolean =>
    isDeepStrictEqual(entry.fieldsV1, entries.get(nameOf(entry))?.fieldsV1);
  if (before.length === entries.size && before.every(unchanged)) return before;
  const order = (entry: ManagedFieldsEntry): string => [entry.operation, entry.time, nameOf(entry)].join('\0');
  return [...entries.values()].sort((a, b) => compareText(order(a), order(b)));
}

/** A map that is claimed without any key is written as an empty set. */
function tidy({ fieldsV1 }: ManagedFieldsEntry, steps: Steps): void {
  const set = at(fieldsV1, fieldPath(steps.slice(0, -1)));
  if (isRecord(set) && Object.keys(set).join() === '.') delete set['.'];
}
