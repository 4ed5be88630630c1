import { everyItem, type Path, type Step } from '../api/path.ts';
import { child, isRecord, type Location } from '../util/json.ts';

/** The values at a path. */
export function select(root: unknown, path: Path): unknown[] {
  return locate(root, path).map(({ value }) => value);
}

export function locate(root: unknown, path: Path): { value: unknown; location: Location }[] {
  let found: { value: unknown; location: Location }[] = [{ value: root, location: [] }];
  for (const step of path) {
    found = found.flatMap(({ value, location }) => {
      if (step === everyItem) {
        return Array.isArray(value)
          ? value.map((item, index) => ({ value: item, location: [...location, index] }))
          : [];
      }
      const next = child(value, step);
      return next === undefined || next === null ? [] : [{ value: next, location: [...location, step] }];
    });
  }
  return found;
}

/** The parts of a document to keep. `true` keeps everything below. */
export type Shape = true | Map<Step, Shape>;

export function shapeOf(paths: readonly Path[]): Shape {
  if (paths.some((path) => path.length === 0)) return true;
  const steps = new Set(paths.map((path) => path[0] as Step));
  return new Map(
    [...steps].map((step) => [step, shapeOf(paths.filter((path) => path[0] === step).map((path) => path.slice(1)))]),
  );
}

export function prune(value: unknown, shape: Shape): unknown {
  if (shape === true) return value;
  const items = shape.get(everyItem);
  if (Array.isArray(value)) return items && value.map((item) => prune(item, items));
  if (!isRecord(value)) return undefined;
  const kept: [string, unknown][] = [];
  for (const [step, inner] of shape) {
    if (step !== everyItem && Object.hasOwn(value, step)) kept.push([step, prune(value[step], inner)]);
  }
  return Object.fromEntries(kept);
}
