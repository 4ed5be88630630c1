export interface Clock {
  /** Monotonic milliseconds. */
  now(): number;
  /** The time of day, as Kubernetes writes it. */
  timestamp(): string;
  /** Calls back once, unless cancelled. It does not keep the process alive. */
  after(ms: number, callback: () => void): () => void;
}

export const systemClock: Clock = {
  now: () => performance.now(),
  timestamp: () => new Date().toISOString().replace(/\.\d+Z$/, 'Z'),
  after(ms, callback) {
    const timer = setTimeout(callback, ms).unref();
    return () => clearTimeout(timer);
  },
};

/** Doubles from `firstMs`, for the first attempt, up to `mostMs`. */
export function doubling(attempt: number, firstMs: number, mostMs: number): number {
  return Math.min(mostMs, firstMs * 2 ** Math.max(0, attempt - 1));
}
