/**
 * Whether an apply prunes a key depends on who owns it, and the API server works that out from the value that it sees,
 * not from the displaced one: see the known limits in docs/reference/ledger.md. This follows the writes to one object, and tells
 * a random history which keys its applier must not drop.
 */
export class Sharing {
  readonly #writers = new Map<string, 'applier' | 'other' | 'both'>();

  /** `isSame` is whether the object's own value was already the one written. */
  wrote(key: string, writer: 'applier' | 'other', isSame: boolean): void {
    this.#writers.set(key, isSame && (this.#writers.get(key) ?? 'other') !== writer ? 'both' : writer);
  }

  rolledBack(keys: readonly string[]): void {
    for (const key of keys) this.#writers.set(key, 'both');
  }

  isShared(key: string): boolean {
    return this.#writers.get(key) === 'both';
  }
}
