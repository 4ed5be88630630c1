import { anyGlob, compileGlob, type Test } from '../../model/glob.ts';
import { type MetadataKey, nameOfKey } from '../../model/key.ts';
import { exactOnly, kubernetesDomains, neverWritten, renamable } from '../data/reserved.ts';

const never = anyGlob(neverWritten);
const onlyExactly = anyGlob(exactOnly);

export function isNeverWritten(key: MetadataKey): boolean {
  return never(nameOfKey(key));
}

/** Why a glob that matches a key does not hand it down. */
export type Reservation = 'never-written' | 'exact-only' | 'needs-prefix';

/** The bundled reserved keys, and those that `--reserved-key` adds to `neverWritten`. */
export class ReservedKeys {
  readonly #extra: Test;

  constructor(extra: readonly string[]) {
    this.#extra = anyGlob(extra);
  }

  neverWritten(key: string): boolean {
    return never(key) || this.#extra(key);
  }

  /** What stops a glob from reading a key that it matches. A key that the rule renames is named exactly. */
  reservation(key: string, glob: string, renamed: boolean): Reservation | undefined {
    if (this.neverWritten(key) && !(renamed && renamable.includes(key))) return 'never-written';
    if (renamed || glob === key) return undefined;
    if (onlyExactly(key)) return 'exact-only';
    const prefix = key.slice(0, Math.max(0, key.indexOf('/')));
    const ofKubernetes = kubernetesDomains.some((domain) => compileGlob(`*.${domain}`)(`.${prefix}`));
    return ofKubernetes && !glob.startsWith(`${prefix}/`) ? 'needs-prefix' : undefined;
  }
}
