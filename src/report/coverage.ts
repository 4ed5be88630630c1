// Which objects are counted, and what it means to have a key. The audit and the map both count by these rules.
import { isLeftAloneKind, knownSensitivity, type ObjectHandle } from '../engine/index.ts';
import { anyGlob } from '../model/glob.ts';
import { type Field, fields, keyIn } from '../model/key.ts';
import { namespaceOf } from '../model/object-ref.ts';
import type { ObjectType } from '../model/type.ts';
import type { Snapshot } from '../oneshot/load.ts';
import { compareText } from '../util/collections.ts';

/** How a user has narrowed a report, besides by `-n`. */
export interface Selection {
  /** `--kind`. */
  readonly types?: readonly ObjectType[] | undefined;
  /** `--exempt-namespace`: names or globs. */
  readonly exempt?: readonly string[] | undefined;
}

/** A key that each object should have. With a field, it must be there and not be empty. */
export interface RequiredKey {
  readonly key: string;
  readonly field?: Field | undefined;
}

/** The objects that a report is about, by namespace. */
export function selectedObjects({ engine, covers }: Snapshot, { types, exempt = [] }: Selection): ObjectHandle[] {
  const isExempt = anyGlob(exempt);
  return [...engine.objects()]
    .filter((handle) => covers(handle) && !handle.object.deleting)
    .filter(({ object }) => types?.some(({ id }) => id === object.type.id) ?? true)
    .filter(({ object }) => namespaceOf(object) === '' || !isExempt(namespaceOf(object)))
    .sort(({ object: a }, { object: b }) => compareText(namespaceOf(a), namespaceOf(b)) || compareText(a.id, b.id));
}

/**
 * Whether a selected object counts towards coverage. Kubernetes' own objects would drown out the rest, so they count
 * only if the user asks for them or a policy reaches them.
 */
export function isCounted(
  { engine, namespace: chosen }: Snapshot,
  handle: ObjectHandle,
  { types }: Selection,
): boolean {
  const { object } = handle;
  const namespace = namespaceOf(object);
  const isReached = (): boolean => engine.plan(handle).matches.some((match) => match.reached && match.open);
  if (engine.config.isSystemNamespace(namespace) && namespace !== chosen && !isReached()) return false;
  // Helm's release records never count, since no policy is meant to label them.
  if (knownSensitivity(handle)?.reservedLabels) return false;
  return types !== undefined || (!isLeftAloneKind(object.type) && (namespace !== '' || isReached()));
}

export function isBlank(value: string | undefined): boolean {
  return !value?.trim();
}

export function hasKey({ ownership }: ObjectHandle, { key, field }: RequiredKey): boolean {
  if (field) return !isBlank(ownership.present(keyIn(field, key)));
  return fields.some((each) => ownership.present(keyIn(each, key)) !== undefined);
}
