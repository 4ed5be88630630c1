import { mainShard } from '../api/shards.ts';
import type { InstalledPolicy } from '../cluster/resources.ts';
import type { Jobs } from '../util/retry.ts';
import type { DryRunEvaluator } from './policy/dry-run.ts';
import { Finalizer } from './policy/finalizer.ts';
import { Statuses, type StatusSources } from './policy/status.ts';
import { StatusWriter } from './policy/status-writer.ts';
import { ReportPublisher } from './reports/publisher.ts';
import { jobsFor } from './shared.ts';
import type { Writer } from './write/writer.ts';

export interface ReporterOptions extends Omit<StatusSources, 'counts' | 'dryRun' | 'finalizer'> {
  readonly writer: Writer;
  /** Has the controller read the policies again, and not only take another turn. */
  wake(): void;
}

const statusEveryMs = 50;

/** Tells the cluster how things stand: it keeps the statuses, the finalizers and the OpenReports up to date. */
export class Reporter {
  readonly #sources: Omit<StatusSources, 'dryRun'>;
  readonly #statusWriter: StatusWriter;
  readonly #reports: ReportPublisher;
  readonly #jobs: Jobs;
  #realignments = 0;
  /** The state that the stored statuses describe. */
  #reported = '';

  constructor({ writer, wake, ...sources }: ReporterOptions) {
    const { shared, writtenKinds, shards, tenants } = sources;
    const finalizer = new Finalizer({ ...shared, wake }, writtenKinds, writer, shards);
    this.#sources = { ...sources, counts: writer.counts, finalizer };
    this.#jobs = jobsFor(shared, 'cannot work out the statuses');
    this.#statusWriter = new StatusWriter({ ...shared, wake });
    this.#reports = new ReportPublisher({
      shared,
      failures: writer.counts.failures,
      isAwaited: (policy) => this.#isAwaited(policy) || Boolean(policy.input.namespace && !tenants.accessOf(policy)),
    });
  }

  /** Call whenever policies, rights, kinds or clusters may have changed. */
  follow(leading: boolean): void {
    this.#realignments++;
    this.#reports.follow(leading);
  }

  /** Call only while leading, when every object has been planned. Statuses take a twentieth of the time at most. */
  advance(dryRun: DryRunEvaluator | undefined, dryRunPlanned: boolean): void {
    const { shared, counts } = this.#sources;
    this.#reports.advance();
    const state = `${this.#realignments} ${counts.version} ${dryRunPlanned && dryRun?.counts.version}`;
    if (state === this.#reported) return;
    this.#jobs.start('all', async () => {
      const { clock } = shared;
      const startedAt = clock.now();
      this.#reported = this.#writeStatuses(dryRun, dryRunPlanned) ? state : '';
      await new Promise<void>((resolve) =>
        clock.after(Math.max(statusEveryMs, 20 * (clock.now() - startedAt)), resolve),
      );
    });
  }

  /** What is counted for a policy is wrong until its lists and tables have come. */
  #isAwaited(policy: InstalledPolicy): boolean {
    const { clusters, tables } = this.#sources.shared;
    const { namespace } = policy.input;
    return Boolean(namespace && clusters.hub.awaitsList(namespace)) || tables.awaits(policy);
  }

  #writeStatuses(dryRun: DryRunEvaluator | undefined, dryRunPlanned: boolean): boolean {
    const { shared, counts, history, finalizer, shards } = this.#sources;
    const { engine, store, clusters } = shared;
    history.advance((id) => counts.count(id, 'pending') > 0);
    finalizer.advance();
    const statuses = new Statuses({ ...this.#sources, dryRun });
    return this.#statusWriter.publish([
      ...store.policies.flatMap((installed) => {
        const policy = engine.config.policy(installed.id);
        if (!policy || this.#isAwaited(installed) || (!dryRunPlanned && dryRun?.has(installed.id))) return [];
        return shards.place(installed, policy, statuses.ofPolicy(installed, policy));
      }),
      ...(clusters.shard === mainShard ? store.links : []).map((link) => [link, statuses.ofLink(link)] as const),
    ]);
  }
}
