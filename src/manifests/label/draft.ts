import { formatPath } from '../../api/path.ts';
import { emptyList, sameList } from '../../util/collections.ts';
import { isRecord, type Location } from '../../util/json.ts';
import { InputError, type Remark } from '../yaml/source.ts';
import { child, type Fields, fieldsAt, valueAt, withValue } from '../yaml/values.ts';
import { describe, type Manifest, positionOf } from './objects.ts';

/** Keys to write; null removes one. */
export type Pairs = ReadonlyMap<string, string | null>;

/** An object with its changes. The parts that have not been written are shared with the manifest, not copied. */
export class Draft {
  readonly manifest: Manifest;
  /** The maps that have been changed, each once. */
  changed: readonly Location[] = emptyList;
  object: unknown;

  constructor(manifest: Manifest) {
    this.manifest = manifest;
    this.object = manifest.object;
  }

  /** Whether `write` would change anything. */
  differs(path: Location, pairs: Pairs): boolean {
    const fields = valueAt(this.object, path);
    for (const [key, value] of pairs) if (child(fields, key) !== (value ?? undefined)) return true;
    return false;
  }

  /** Writes to the map at `path`, creating it, and the maps above it, only if there is something to put in it. */
  write(path: Location, pairs: Pairs): void {
    if (!this.differs(path, pairs)) return;
    let value = this.object;
    for (const [depth, step] of path.entries()) {
      value = child(value, step);
      if (value == null || isRecord(value) || typeof path[depth + 1] === 'number') continue;
      const field = path.slice(0, depth + 1);
      throw this.error(
        field,
        `${formatPath(field)} is ${Array.isArray(value) ? 'a list' : `a ${typeof value}`}; write it as a map of "key: value" lines`,
      );
    }
    if (!this.changed.some((other) => sameList(other, path))) this.changed = this.changed.concat([path]);
    // No valid key is `__proto__`, so these assignments are plain.
    const after: Record<string, unknown> = { ...this.after(path) };
    for (const [key, wanted] of pairs) {
      if (wanted === null) delete after[key];
      else after[key] = wanted;
    }
    this.object = withValue(this.object, path, after);
  }

  before(path: Location): Fields {
    return fieldsAt(this.manifest.object, path);
  }

  after(path: Location): Fields {
    return fieldsAt(this.object, path);
  }

  /** The keys of a map that were added, changed or removed. */
  changedKeys(path: Location): string[] {
    const [before, after] = [this.before(path), this.after(path)];
    if (before === after) return [];
    const added = Object.keys(after).filter((key) => !Object.hasOwn(before, key));
    return Object.keys(before)
      .filter((key) => before[key] !== child(after, key))
      .concat(added);
  }

  error(field: Location, cause: string): InputError {
    return new InputError(positionOf(this.manifest, field), `${describe(this.manifest)}: ${cause}`);
  }

  warning(field: Location, message: string): Remark {
    const position = positionOf(this.manifest, field);
    return { severity: 'warning', message: `${describe(this.manifest)}: ${message}`, position };
  }
}
