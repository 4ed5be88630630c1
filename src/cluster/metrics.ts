import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';

export type WriteResult = 'written' | 'stale' | 'failed';
export type AdmissionResult = 'allowed' | 'patched' | 'refused' | 'error';

/** Every label has a bounded set of values. */
export class Metrics {
  readonly registry = new Registry();
  readonly #writes = new Counter({
    name: 'heirloom_writes_total',
    help: 'Patches of objects, by result: written, stale (the object had changed or gone) or failed.',
    labelNames: ['result'],
    registers: [this.registry],
  });
  readonly #lag = new Histogram({
    name: 'heirloom_write_lag_seconds',
    help: 'From finding that an object must change to its write.',
    buckets: [0.01, 0.05, 0.1, 0.5, 1, 5, 30, 120, 600],
    registers: [this.registry],
  });
  readonly #plans = new Counter({
    name: 'heirloom_evaluations_total',
    help: 'Objects planned because something that bears on them changed.',
    registers: [this.registry],
  });
  readonly #requests = new Counter({
    name: 'heirloom_api_requests_total',
    help: "Requests to the hub's API server, retries included, by HTTP status; 0 if there was no answer.",
    labelNames: ['status'],
    registers: [this.registry],
  });
  readonly #admission = new Histogram({
    name: 'heirloom_admission_duration_seconds',
    help: 'Time to answer an admission request, by webhook and result.',
    labelNames: ['webhook', 'result'],
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5],
    registers: [this.registry],
  });

  /** Admission sets this. */
  webhookReachable: () => boolean | undefined = () => undefined;

  constructor() {
    collectDefaultMetrics({ register: this.registry });
    for (const result of ['written', 'stale', 'failed'] satisfies WriteResult[]) this.#writes.inc({ result }, 0);
    this.gauge('heirloom_webhook_reachable', 'On the leader: whether the API server can call the webhooks.', () => {
      const reachable = this.webhookReachable();
      return reachable === undefined ? undefined : Number(reachable);
    });
  }

  wrote(result: WriteResult, lagSeconds?: number): void {
    this.#writes.inc({ result });
    if (lagSeconds !== undefined) this.#lag.observe(lagSeconds);
  }

  evaluated(objects: number): void {
    this.#plans.inc(objects);
  }

  requested(status: number): void {
    this.#requests.inc({ status });
  }

  admitted(webhook: 'mutate' | 'validate', result: AdmissionResult, seconds: number): void {
    this.#admission.observe({ webhook, result }, seconds);
  }

  /** A gauge that is read when scraped: one number or none, or with labels, one for each of their values. */
  gauge(
    name: string,
    help: string,
    read: () => number | ReadonlyMap<string | string[], number> | undefined,
    ...labelNames: string[]
  ): void {
    new Gauge({
      name,
      help,
      labelNames,
      registers: [this.registry],
      collect() {
        const value = read();
        this.reset();
        if (value === undefined) this.remove({});
        else if (typeof value === 'number') this.set(value);
        else for (const [key, each] of value) this.labels(...[key].flat()).set(each);
      },
    });
  }
}
