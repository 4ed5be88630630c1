import { isRecord, type Location } from '../../util/json.ts';

/** Parsed documents are plain JSON values and are never changed: an update copies the maps on its path. */
export type Fields = Readonly<Record<string, unknown>>;

/** Reads own keys only: `constructor` is a valid label key. */
export function child(value: unknown, step: string | number): unknown {
  if (typeof step === 'number') return Array.isArray(value) ? value[step] : undefined;
  return isRecord(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

export function valueAt(root: unknown, path: Location): unknown {
  let value = root;
  for (const step of path) value = child(value, step);
  return value;
}

/** The map at a path; anything else reads as empty. */
export function fieldsAt(root: unknown, path: Location): Fields {
  const value = valueAt(root, path);
  return isRecord(value) ? value : {};
}

/** A copy of `root` with a new value at `path`. Missing maps are created. */
export function withValue(root: unknown, path: Location, value: unknown, depth = 0): unknown {
  const step = path[depth];
  if (step === undefined) return value;
  const next = withValue(child(root, step), path, value, depth + 1);
  if (typeof step === 'number' && Array.isArray(root)) return root.with(step, next);
  return { ...(isRecord(root) ? root : {}), [step]: next };
}

/** A string; anything else reads as empty. */
export function text(value: unknown): string {
  return typeof value === 'string' ? value : '';
}
