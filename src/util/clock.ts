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
