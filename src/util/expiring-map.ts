import type { Clock } from './clock.ts';

/** A map that forgets each entry a fixed time after it was set. It needs no timer: a new entry clears out old ones. */
export class ExpiringMap<V> {
  readonly #clock: Clock;
  readonly #lifetimeMs: number;
  /** Oldest first. */
  readonly #entries = new Map<string, { readonly value: V; readonly until: number }>();
  #nextSweep = 0;

  constructor(clock: Clock, lifetimeMs: number) {
    this.#clock = clock;
    this.#lifetimeMs = lifetimeMs;
  }

  get(key: string): V | undefined {
    const entry = this.#entries.get(key);
    return entry && entry.until > this.#clock.now() ? entry.value : undefined;
  }

  take(key: string): V | undefined {
    const value = this.get(key);
    this.#entries.delete(key);
    return value;
  }

  set(key: string, value: V): void {
    const now = this.#clock.now();
    this.#entries.delete(key);
    // V8 stores a whole number without an allocation.
    this.#entries.set(key, { value, until: Math.ceil(now + this.#lifetimeMs) });
    if (now < this.#nextSweep) return;
    this.#nextSweep = now + 1000;
    for (const [old, { until }] of this.#entries) {
      if (until > now) break;
      this.#entries.delete(old);
    }
  }
}
