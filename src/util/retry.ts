import type { Clock } from './clock.ts';

/** The pause after a number of failures in a row. It starts at `firstMs`, and doubles up to `mostMs`. */
export function backOff(failures: number, firstMs: number, mostMs: number): number {
  return Math.min(mostMs, firstMs * 2 ** Math.max(0, failures - 1));
}

/** Takes up to half off a pause, so that clients that failed together do not try again together. */
export function jitter(ms: number): number {
  return ms * (1 - Math.random() / 2);
}

export interface JobOptions {
  readonly clock: Clock;
  readonly firstMs: number;
  readonly mostMs: number;
  onError(name: string, error: unknown): void;
  /** Called when a job has ended, and its back-off too. The owner should then see what is still to be done. */
  onFree(): void;
}

/** Runs one job of each name at a time. After a failure, that name stays busy for a back-off. */
export class Jobs {
  readonly #options: JobOptions;
  readonly #busy = new Set<string>();
  readonly #failures = new Map<string, { readonly count: number; readonly error: unknown }>();

  constructor(options: JobOptions) {
    this.#options = options;
  }

  isBusy(name: string): boolean {
    return this.#busy.has(name);
  }

  /** What the last job of this name threw, until one succeeds. */
  lastError(name: string): unknown {
    return this.#failures.get(name)?.error;
  }

  /** Starts the job, unless its name is busy. */
  start(name: string, job: () => Promise<void>): void {
    if (this.#busy.has(name)) return;
    const { clock, firstMs, mostMs, onError, onFree } = this.#options;
    const count = (this.#failures.get(name)?.count ?? 0) + 1;
    const free = (): void => {
      this.#busy.delete(name);
      onFree();
    };
    const succeeded = (): void => {
      this.#failures.delete(name);
      free();
    };
    const failed = (error: unknown): void => {
      const failure = { count, error };
      this.#failures.set(name, failure);
      onError(name, error);
      clock.after(backOff(count, firstMs, mostMs), free);
      // A job that is never tried again, as for a deleted policy, must not be remembered for ever.
      clock.after(2 * mostMs, () => this.#failures.get(name) === failure && this.#failures.delete(name));
    };
    this.#busy.add(name);
    job().then(succeeded, failed);
  }
}
