import { setMaxListeners } from 'node:events';

/** Calls `listener` on abort, which must not have happened yet. Returns how to stop listening. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => {};
  // One signal can serve hundreds of requests and watches, so Node's warning about a leak would be wrong.
  setMaxListeners(Number.MAX_SAFE_INTEGER, signal);
  signal.addEventListener('abort', listener, { once: true });
  return () => signal.removeEventListener('abort', listener);
}

/** Settles as `work` does, or rejects as soon as the signal aborts. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    const forget = onAbort(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(forget);
  });
}

/** Waits for the time to pass or any signal to abort. Never rejects. */
export function pause(ms: number, ...signals: (AbortSignal | undefined)[]): Promise<void> {
  if (signals.some((signal) => signal?.aborted)) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      for (const forget of listeners) forget();
      resolve();
    };
    const timer = setTimeout(finish, ms);
    const listeners = signals.map((signal) => onAbort(signal, finish));
  });
}

/** A sleep that `ring` ends early. If nobody is sleeping then, the next sleep ends at once, so no ring is lost. */
export class Alarm {
  #rung = new AbortController();

  ring(): void {
    this.#rung.abort();
  }

  /** Returns whether it rang. */
  async sleep(ms: number, ...signals: AbortSignal[]): Promise<boolean> {
    await pause(ms, ...signals, this.#rung.signal);
    if (!this.#rung.signal.aborted) return false;
    this.#rung = new AbortController();
    return true;
  }
}

/** Spaces requests evenly, after a burst of one second's worth. */
export class RateLimit {
  readonly #intervalMs: number;
  readonly #burstMs: number;
  #nextAt = Number.NEGATIVE_INFINITY;

  constructor(perSecond: number) {
    this.#intervalMs = 1000 / perSecond;
    this.#burstMs = Math.max(0, 1000 - this.#intervalMs);
  }

  /** Takes a turn, and returns how long to wait for it. */
  reserve(now: number): number {
    const at = Math.max(this.#nextAt, now - this.#burstMs);
    this.#nextAt = at + this.#intervalMs;
    return Math.max(0, at - now);
  }
}
