// Edits to a `fieldsV1` set that leave it in the form that the API server would have written.
import { compareText } from '../../util/collections.ts';
import { isRecord } from '../../util/json.ts';

export type Steps = readonly string[];
export type FieldSet = Record<string, unknown>;

export function fieldPath(steps: readonly (string | number)[]): Steps {
  return steps.map((step) => `f:${step}`);
}

/** A copy that may be changed along these paths. The rest, which is most of a pod's field set, is shared. */
export function copyAlong<T>(value: T, paths: readonly Steps[]): T {
  if (!isRecord(value)) return value;
  const copy: FieldSet = Object.assign({}, value);
  for (const step of new Set(paths.map(([first]) => first))) {
    if (step === undefined || !Object.hasOwn(value, step)) continue;
    const below = paths.filter(([first]) => first === step).map((path) => path.slice(1));
    copy[step] = copyAlong(value[step], below);
  }
  return copy as T;
}

export function claim(set: FieldSet, [step, ...rest]: Steps): void {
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
export function disclaim(set: unknown, [step = '', ...rest]: Steps): boolean {
  if (!isRecord(set) || !Object.hasOwn(set, step)) return false;
  if (rest.length === 0 || disclaim(set[step], rest)) delete set[step];
  else if (Object.keys(set[step] ?? {}).join() === '.') set[step] = {};
  return Object.keys(set).length === 0;
}
