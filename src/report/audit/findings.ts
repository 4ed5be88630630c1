// What is wrong with one object. The audit lists these findings, and the map marks them.
import { hasWritableTemplates, knownSensitivity, type ObjectHandle, type Sides } from '../../engine/index.ts';
import { describeKey, type Field, fields, keyIn, splitKey } from '../../model/key.ts';
import { describeRef, type ObjectRef, refTo } from '../../model/object-ref.ts';
import type { Forecast, Moment } from '../../oneshot/forecast.ts';
import { leftCopies } from './copies.ts';

export interface Finding extends Sides {
  /** `Missing`, `Orphan`, `Held`, `LeftCopy`, or a problem's reason, such as `Conflict`. */
  readonly finding: string;
  readonly object: ObjectRef;
  /** Undefined for a missing key if a label or an annotation would do. */
  readonly field?: Field | undefined;
  readonly key?: string | undefined;
  readonly template?: string | undefined;
  readonly policy?: string | undefined;
  /** For a value that comes from a held one: the object that holds that. */
  readonly heldOn?: ObjectRef | undefined;
  readonly message: string;
  readonly remedy: string;
}

/** All but the keys that are missing. `keys` are those that the user has asked about. */
export function findingsOf(
  forecast: Forecast,
  moment: Moment,
  handle: ObjectHandle,
  keys: readonly string[],
): Finding[] {
  return [
    ...problems(forecast, moment, handle),
    ...orphans(forecast, forecast.at(moment, handle)),
    ...held(forecast, handle),
    ...leftCopies(forecast.snapshot.engine, handle, keys),
  ];
}

function problems(forecast: Forecast, moment: Moment, handle: ObjectHandle): Finding[] {
  return forecast.problemsAt(moment, handle).map((problem) => {
    const { reason, object, key: described = '', policy, message, remedy, withheld } = problem;
    const [, key, template] = /^\w+ (\S+)(?: in (.+))?$/.exec(described) ?? [];
    const field = key ? fields.find((each) => described.startsWith(describeKey(keyIn(each, key)))) : undefined;
    const { value, offered } = withheld ? { value: withheld.from, offered: withheld.to } : problem;
    return { finding: reason, object, field, key, template, value, offered, policy, message, remedy };
  });
}

/** How to take back an entry whose policy is not installed. `effect` is set on a sensitive object. */
export function orphanRemedy(policy: string, effect: string | undefined): string {
  return effect
    ? `When a write is safe, run "heirloom withdraw ${policy} --allow-disruption": ${effect}.`
    : `Run "heirloom withdraw ${policy}". If it is synced from a file, give the file with --policy.`;
}

function orphans({ snapshot: { engine } }: Forecast, handle: ObjectHandle): Finding[] {
  const { object, ownership, templates } = handle;
  const inTemplates = hasWritableTemplates(object) ? templates : [];
  return [ownership, ...inTemplates].flatMap(({ ledger }, index) =>
    [...ledger.others]
      .filter(([, entry]) => engine.config.custody(entry, object.type.cluster) === 'orphan')
      .map(([key, { value, policy }]) => ({
        finding: 'Orphan',
        object: refTo(object),
        ...splitKey(key),
        template: object.templates[index - 1]?.path,
        value,
        policy,
        message: `it was written by the policy ${policy}, which is not installed`,
        remedy: orphanRemedy(policy, knownSensitivity(handle)?.effect),
      })),
  );
}

function held(forecast: Forecast, handle: ObjectHandle): Finding[] {
  if (!forecast.hasHolds) return [];
  // A parent that only this user may not see is no reason to doubt a value.
  const isDoubtful = (cause: string): boolean =>
    cause !== 'template' &&
    (cause !== 'out-of-sight' || forecast.snapshot.gaps.every(({ reason }) => reason !== 'Forbidden'));
  return forecast.explain(handle).keys.flatMap(({ field, key, template, after, held, heldAbove }) => {
    const hold = held ?? heldAbove;
    if (!hold || !isDoubtful(hold.cause)) return [];
    const standing = heldAbove ? `comes from a value that is held on ${describeRef(heldAbove.object)}` : 'is held';
    return {
      finding: 'Held',
      object: refTo(handle.object),
      field,
      key,
      template,
      value: after,
      policy: hold.policy,
      heldOn: heldAbove?.object,
      message: `it ${standing}, and may be stale: ${hold.message}`,
      remedy: 'Bring back what is missing, or mend or enforce the policy. The value then follows its source again.',
    };
  });
}
