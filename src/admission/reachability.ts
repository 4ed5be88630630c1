import type { Clock } from '../util/clock.ts';

const probeEveryMs = 10_000;
/** Longer than a new pod takes to pass its readiness probe and appear behind the Service. */
const lostAfterMs = 10_000;
/** A path that answers only now and then must not have the webhooks put back each time. */
const regainedAfterMs = 3000;

/** Whether the API server can call the webhooks, as one leader's probes show. */
export class Reachability {
  /** Undefined until the probes have shown either. */
  reachable: boolean | undefined;
  /** The API server's error for the call that made them count as unreachable. */
  cause: string | undefined;
  /** Calls that have failed in a row. */
  failures = 0;
  readonly #clock: Pick<Clock, 'now'>;
  #probedAt = Number.NEGATIVE_INFINITY;
  /** Since when every probe has contradicted `reachable`. */
  #doubtedSince: number | undefined;

  constructor(clock: Pick<Clock, 'now'>, lost = false) {
    this.#clock = clock;
    if (lost) this.reachable = false;
  }

  get lost(): boolean {
    return this.reachable === false;
  }

  /** Whether to probe now. There is no pause while anything is amiss. */
  get due(): boolean {
    return this.lost || this.failures > 0 || this.#clock.now() - this.#probedAt >= probeEveryMs;
  }

  answered(): void {
    this.failures = 0;
    this.#note(true, this.lost ? regainedAfterMs : 0);
    if (!this.lost) this.cause = undefined;
  }

  failed(cause: string): void {
    this.failures++;
    this.#note(false, lostAfterMs);
    if (this.lost) this.cause ??= cause;
  }

  /** The probe did not get as far as the webhook, as when the API server is away. */
  inconclusive(): void {
    this.failures = 0;
    this.#probedAt = this.#clock.now();
    this.#doubtedSince = undefined;
  }

  #note(reachable: boolean, patienceMs: number): void {
    const now = this.#clock.now();
    this.#probedAt = now;
    this.#doubtedSince ??= now;
    if (now - this.#doubtedSince >= patienceMs) this.reachable = reachable;
    if (this.reachable === reachable) this.#doubtedSince = undefined;
  }
}
