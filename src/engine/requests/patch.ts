// Turns edits into a JSON patch, and records the keys written in `managedFields`.
import { isDeepStrictEqual } from 'node:util';
import { fieldManager } from '../../api/names.ts';
import { fieldOf, nameOfKey } from '../../model/key.ts';
import { compareText, sameList } from '../../util/collections.ts';
import { child, isRecord, type Location } from '../../util/json.ts';
import { ownsItself, settled, type Values, valuesAt } from '../objects/field-ownership.ts';
import { claim, copyAlong, disclaim, type FieldSet, fieldPath, type Steps } from '../objects/field-sets.ts';
import type { ManagedFieldsEntry } from '../objects/managed-fields.ts';
import type { Observed } from '../objects/observed.ts';
import { type RawObject, topLevel } from '../objects/project.ts';
import { isAddressable, managedFieldsFor } from '../plan/claims.ts';
import type { Edit, Write } from '../plan/write.ts';
import type { PatchOperation, RawReview } from './request.ts';

function pointer(steps: Steps): string {
  return steps.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

function at(root: unknown, steps: Steps): unknown {
  return steps.reduce(child, root);
}

/** The patch for one of the controller's own writes. Its values are decided already, so this only gives up claims. */
export function settleClaims(review: RawReview, object: Observed, now: string): PatchOperation[] {
  return patchFor(review, object, now, []);
}

/** A later edit of a key replaces an earlier one, and an edit that changes nothing is left out. */
export function patchFor(
  review: RawReview,
  object: Observed,
  now: string,
  edits: readonly Edit[],
  write?: Write,
): PatchOperation[] {
  const last = new Map<string, { steps: Steps; value: string | undefined }>();
  for (const { location, key, value } of edits) {
    const steps = [...location.map(String), fieldOf(key), nameOfKey(key)];
    last.set(pointer(steps), { steps, value });
  }
  const real = [...last.values()].filter(({ steps, value }) => at(review.object, steps) !== value);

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

  const sent = entriesOf(review.object);
  if (review.old && entriesOf(review.old).length === 0 && sent.length === 0) return patch;
  const valuesAfter =
    (location: Location): Values =>
    (key) => {
      const edit = last.get(pointer([...location.map(String), fieldOf(key), nameOfKey(key)]));
      return edit ? edit.value : valuesAt(review.object, location)(key);
    };
  const locations = [topLevel, ...object.templates.map(({ location }) => location)].filter(isAddressable);
  const noted = write ? managedFieldsFor(write, sent) : sent;
  const claimed = real.length === 0 ? noted : withClaims(review, noted, real, now);
  const entries = settled(claimed, locations, valuesAfter);
  if (sameList(entries, sent)) return patch;
  return [...patch, { op: 'add', path: '/metadata/managedFields', value: asStored(entries, review.old) }];
}

function entriesOf(object: RawObject | undefined): readonly ManagedFieldsEntry[] {
  return object?.metadata?.managedFields ?? [];
}

function nameOf({ manager = '', operation = '', apiVersion = '', subresource = '' }: ManagedFieldsEntry): string {
  return [manager, operation, apiVersion, subresource].join('\0');
}

/**
 * The API server has already given the request's fields to its sender, and gives a webhook's to nobody. This does
 * what it would have done for a patch by the controller.
 */
function withClaims(
  { object, old }: RawReview,
  sent: readonly ManagedFieldsEntry[],
  edits: readonly { steps: Steps; value: string | undefined }[],
  now: string,
): ManagedFieldsEntry[] {
  const updaters = entriesOf(old).filter(({ operation }) => operation !== 'Apply');
  const paths = edits.map(({ steps }) => ['fieldsV1', ...fieldPath(steps)]);
  const entries = new Map(sent.map((entry) => [nameOf(entry), copyAlong(entry, paths)]));
  const setOf = (like: ManagedFieldsEntry): FieldSet => {
    const known = entries.get(nameOf(like));
    const entry = known?.fieldsV1 ? known : { ...(known ?? like), fieldsV1: {} };
    entries.set(nameOf(entry), entry);
    return entry.fieldsV1 as FieldSet;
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
    // An applier may have dropped the key on purpose, and gets neither.
    const owners = at(old, steps) === value ? updaters.filter((entry) => at(entry.fieldsV1, path)) : [];
    for (const owner of owners.length > 0 ? owners : [ours]) claim(setOf(owner), path);
    const map = path.slice(0, -1);
    if (at(object, steps.slice(0, -1)) !== undefined) continue;
    for (const owner of updaters) if (ownsItself(at(owner.fieldsV1, map))) claim(setOf(owner), [...map, '.']);
  }
  for (const entry of entries.values()) for (const { steps } of edits) tidy(entry, steps);
  return [...entries.values()];
}

/**
 * Sorts the list as the API server does, since it sees that an update changes nothing only if the order is the same.
 */
function asStored(list: readonly ManagedFieldsEntry[], old: RawObject | undefined): readonly ManagedFieldsEntry[] {
  const before = entriesOf(old);
  const entries = new Map(list.map((entry) => [nameOf(entry), entry]));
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
