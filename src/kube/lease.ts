import { Alarm, onAbort } from '../util/waiting.ts';
import type { Client } from './client.ts';
import { asError, hasStatus, unlessStatus } from './errors.ts';
import type { KubeObject, ResourceAddress } from './objects.ts';
import { listAndWatch } from './watch.ts';

export const leases: ResourceAddress = {
  group: 'coordination.k8s.io',
  version: 'v1',
  kind: 'Lease',
  plural: 'leases',
  namespaced: true,
};

export interface Durations {
  /** How long others wait after they last saw the Lease change. Default 15 s; rounded up to whole seconds. */
  readonly leaseMs: number;
  /** How long we lead after sending a renewal. Default 10 s. The rest of the lease is for writes in flight. */
  readonly renewDeadlineMs: number;
  /** Between attempts. Default 2 s. */
  readonly retryMs: number;
}

export interface ElectionOptions {
  readonly client: Client;
  readonly namespace: string;
  readonly name: string;
  /** Must be unique to this process. */
  readonly identity: string;
  readonly durations?: Partial<Durations> | undefined;
  /** Releases the Lease, and a standby starts at once: abort it only when no write is in flight. */
  readonly signal: AbortSignal;
  /** Called with true and false in turn, starting with true. It may be called from within `isLeader`. */
  onChange(leading: boolean): void;
  /** An attempt failed, and will be repeated. */
  onError?(error: Error): void;
  /** A monotonic clock in milliseconds. */
  readonly now?: () => number;
}

export interface Election {
  /** Ask before every write. It reads the clock, so it is false at once in a process that was frozen for too long. */
  isLeader(): boolean;
  /** The holder when the Lease was last read. */
  holder(): string | undefined;
  /** Resolves after the signal has aborted and the Lease is released. Close the client only then. */
  readonly done: Promise<void>;
}

interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

/** Stands for election until the signal aborts, by client-go's rules. A leader that loses becomes a standby. */
export function runElection(options: ElectionOptions): Election {
  return new Candidate(options);
}

class Candidate implements Election {
  readonly done: Promise<void>;
  readonly #options: ElectionOptions;
  readonly #durations: Durations;
  readonly #now: () => number;
  #leading = false;
  #deadline = 0;
  #deadlineTimer: NodeJS.Timeout | undefined;
  /** Set before a write, since one whose answer is lost may still have taken the Lease. */
  #mayHold = false;
  /** The record as last read, and when we first saw it so. The times inside it are never compared with ours. */
  #seen: { spec: LeaseSpec; at: number } = { spec: {}, at: 0 };

  constructor(options: ElectionOptions) {
    const { leaseMs = 15_000, renewDeadlineMs = 10_000, retryMs = 2000 } = options.durations ?? {};
    if (!(retryMs > 0 && retryMs < renewDeadlineMs && renewDeadlineMs < leaseMs)) {
      throw new Error('leader election needs 0 < retry period < renew deadline < lease duration');
    }
    if (!options.identity) throw new Error('leader election needs an identity');
    this.#options = options;
    this.#durations = { leaseMs, renewDeadlineMs, retryMs };
    this.#now = options.now ?? (() => performance.now());
    this.done = this.#run();
  }

  isLeader(): boolean {
    if (this.#leading && this.#now() >= this.#deadline) this.#stepDown();
    return this.#leading;
  }

  holder(): string | undefined {
    return this.#seen.spec.holderIdentity || undefined;
  }

  async #run(): Promise<void> {
    const { client, namespace, name, identity, signal } = this.#options;
    const alarm = new Alarm();
    const forget = onAbort(signal, () => this.#stepDown());
    // The watch only makes us look sooner. If it fails, the polling below is enough.
    const watch = listAndWatch(
      client,
      leases,
      { namespace, fieldSelector: `metadata.name=${name}`, signal },
      {
        upsert: (lease) => specOf(lease).holderIdentity === identity || alarm.ring(),
        remove: () => alarm.ring(),
        listStarted() {},
        listed() {},
        failed() {},
      },
    );

    const stopped = () => signal.aborted || client.closed.aborted;
    while (!stopped()) {
      try {
        await this.#attempt();
      } catch (error) {
        // A conflict is another candidate's write, which the next attempt reads.
        if (!stopped() && !hasStatus(error, 409)) this.#options.onError?.(asError(error));
      }
      const { retryMs } = this.#durations;
      await alarm.sleep(Math.min(retryMs, this.#othersTimeLeft() || retryMs), signal, client.closed);
    }
    forget();
    this.#stepDown();
    await Promise.all([watch.done, this.#release()]);
  }

  /** Takes or renews the Lease, unless another holds it. */
  async #attempt(): Promise<void> {
    const { client, namespace, name, identity, signal } = this.#options;
    const lease = await this.#read(signal);
    // A deleted Lease keeps its last record: its holder may not know yet, and is waited out.
    if (lease) this.#observe(specOf(lease));
    const before = this.#seen.spec;
    const ours = before.holderIdentity === identity;
    if (!ours) {
      this.#mayHold = false;
      this.#stepDown();
    }
    if (this.#othersTimeLeft() > 0 || signal.aborted) return;

    const time = microTime();
    const spec: LeaseSpec = {
      ...before,
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(this.#durations.leaseMs / 1000),
      acquireTime: ours ? before.acquireTime : time,
      renewTime: time,
      leaseTransitions: (before.leaseTransitions ?? 0) + (lease && !ours ? 1 : 0),
    };
    // Others start counting no sooner than this.
    const sentAt = this.#now();
    this.#mayHold = true;
    const written = lease
      ? await client.update(leases, { ...lease, spec }, this.#call())
      : await client.create(leases, { metadata: { namespace, name }, spec }, this.#call());
    this.#observe(specOf(written));
    if (!signal.aborted) this.#leadUntil(sentAt + this.#durations.renewDeadlineMs);
  }

  #leadUntil(deadline: number): void {
    // A lapse is reported even if nobody took the Lease meanwhile.
    const wasLeading = this.isLeader();
    const leftMs = deadline - this.#now();
    if (leftMs <= 0) return;
    this.#deadline = deadline;
    this.#leading = true;
    clearTimeout(this.#deadlineTimer);
    this.#deadlineTimer = setTimeout(() => this.#stepDown(), leftMs);
    if (!wasLeading) this.#options.onChange(true);
  }

  #stepDown(): void {
    if (!this.#leading) return;
    this.#leading = false;
    clearTimeout(this.#deadlineTimer);
    this.#options.onChange(false);
  }

  async #release(): Promise<void> {
    const { client, identity } = this.#options;
    if (!this.#mayHold || client.closed.aborted) return;
    try {
      const lease = await this.#read();
      if (!lease || specOf(lease).holderIdentity !== identity) return;
      const spec = { ...specOf(lease), holderIdentity: '', leaseDurationSeconds: 1, renewTime: microTime() };
      await client.update(leases, { ...lease, spec }, this.#call());
    } catch (error) {
      this.#options.onError?.(asError(error));
    }
  }

  async #read(signal?: AbortSignal): Promise<KubeObject | undefined> {
    const { client, namespace, name } = this.#options;
    return client.get(leases, { namespace, name }, { ...this.#call(), signal }).catch(unlessStatus(404));
  }

  /** The timeout leaves room for a second attempt, on a new connection, before the deadline. */
  #call() {
    return { timeoutMs: Math.round(this.#durations.renewDeadlineMs / 3), retry: false, unthrottled: true };
  }

  #observe(spec: LeaseSpec): void {
    if (JSON.stringify(spec) !== JSON.stringify(this.#seen.spec)) this.#seen = { spec, at: this.#now() };
  }

  /** How much longer another holder's lease runs, by the duration that it recorded. */
  #othersTimeLeft(): number {
    const { spec, at } = this.#seen;
    if (!spec.holderIdentity || spec.holderIdentity === this.#options.identity) return 0;
    const durationMs = spec.leaseDurationSeconds ? spec.leaseDurationSeconds * 1000 : this.#durations.leaseMs;
    return Math.max(0, at + durationMs - this.#now());
  }
}

export function specOf(lease: KubeObject): LeaseSpec {
  return (lease.spec as LeaseSpec | undefined) ?? {};
}

/** A MicroTime must have exactly six decimals. */
function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}
