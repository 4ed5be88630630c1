import { isDeepStrictEqual } from 'node:util';
import { reportApi, reportLabel } from '../../api/reports.ts';
import type { InstalledPolicy } from '../../cluster/resources.ts';
import { unlessStatus } from '../../kube/errors.ts';
import type { ResourceAddress } from '../../kube/objects.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { append, emptyMap } from '../../util/collections.ts';
import { messageOf } from '../../util/message.ts';
import { Jobs } from '../../util/retry.ts';
import { onAbort, pause } from '../../util/waiting.ts';
import type { Shared } from '../shared.ts';
import type { ClusterView } from '../watch/cluster-view.ts';
import type { ClusterFailures, Failures } from './failures.ts';
import { readReport, reportName, reportOf, type StoredReport } from './report.ts';

/** Findings that keep changing, as with pods that come and go, cost each report one write in this time. */
const gapMs = 5000;
/** If it were `heirloom`, the reports' labels would look handed down. */
const fieldManager = 'heirloom-reports';

const addresses = {
  namespaced: { ...reportApi, kind: 'Report', plural: 'reports', namespaced: true },
  cluster: { ...reportApi, kind: 'ClusterReport', plural: 'clusterreports', namespaced: false },
} as const satisfies Record<string, ResourceAddress>;

export interface ReportSources {
  readonly shared: Shared;
  readonly failures: Failures;
  /** Whether a policy's findings are incomplete for now. Its reports then stay as they are. */
  isAwaited(policy: InstalledPolicy): boolean;
}

/** Keeps the reports in one cluster equal to the failed requirements there. */
class ClusterReports {
  readonly stop = new AbortController();
  readonly #sources: ReportSources;
  readonly #view: ClusterView;
  readonly #reporter: string;
  readonly #failures: ClusterFailures;
  readonly #changed: Set<string>;
  readonly #caches: readonly WatchCache<StoredReport>[];
  /** The reports as they were last seen, by namespace. */
  #stored = new Map<string, StoredReport[]>();
  #storedChanged = true;

  constructor(sources: ReportSources, view: ClusterView) {
    const { engine, log, wake } = sources.shared;
    this.#sources = sources;
    this.#view = view;
    this.#reporter = engine.config.hubIn(view.name) ?? '';
    this.#failures = sources.failures.in(view.name);
    this.#changed = new Set(this.#failures.byNamespace.keys());
    this.#failures.changed = this.#changed;
    onAbort(this.stop.signal, () => {
      if (this.#failures.changed === this.#changed) this.#failures.changed = undefined;
    });
    this.#caches = Object.values(addresses).map(
      (address) =>
        new WatchCache(view.client, address, {
          signal: this.stop.signal,
          labelSelector: `${reportLabel}=${this.#reporter}`,
          read: readReport,
          onError: (error) => log.warn({ cluster: view.name, error: error.message }, 'cannot list the reports'),
          onChange: () => {
            this.#storedChanged = true;
            wake();
          },
        }),
    );
  }

  get isDue(): boolean {
    return (this.#storedChanged || this.#changed.size > 0) && this.#caches.every(({ synced }) => synced);
  }

  /** A namespace that fails holds up no other, and is tried again. */
  async publish(): Promise<void> {
    const changed = this.#changed;
    const signal = AbortSignal.any([this.stop.signal, this.#sources.shared.leaderSignal()]);
    const errors: unknown[] = [];
    this.#readStored();
    for (const namespace of [...changed]) {
      changed.delete(namespace);
      await this.#publishIn(namespace, signal).catch((error) => {
        changed.add(namespace);
        errors.push(error);
      });
      // Making reports takes time even when none is written, so the controller's other work gets a turn.
      await pause(0);
    }
    if (errors.length > 0) throw errors[0];
    await pause(gapMs, signal);
  }

  /** Notes the namespaces in which a report has come, gone or been edited. */
  #readStored(): void {
    const [before, now] = [this.#stored, new Map<string, StoredReport[]>()];
    for (const cache of this.#caches) for (const report of cache.values()) append(now, report.namespace, report);
    for (const namespace of new Set([...before.keys(), ...now.keys()]))
      if (!isDeepStrictEqual(before.get(namespace), now.get(namespace))) this.#changed.add(namespace);
    this.#stored = now;
    this.#storedChanged = false;
  }

  async #publishIn(namespace: string, signal: AbortSignal): Promise<void> {
    const { store, clock } = this.#sources.shared;
    const { client, discovery } = this.#view;
    const address = namespace ? addresses.namespaced : addresses.cluster;
    const failing = this.#failures.byNamespace.get(namespace) ?? emptyMap;
    const unwanted = new Map(this.#stored.get(namespace)?.map((report) => [report.name, report]));
    const now = Math.floor(Date.parse(clock.timestamp()) / 1000);
    for (const policy of store.policies.filter(({ input }) => (input.namespace ?? namespace) === namespace)) {
      const name = reportName(policy, this.#reporter);
      if (this.#sources.isAwaited(policy)) {
        if (unwanted.delete(name) || failing.size > 0) this.#changed.add(namespace);
        continue;
      }
      const stored = unwanted.get(name);
      const report = reportOf({ policy, reporter: this.#reporter, namespace, failing }, discovery, stored, now);
      if (!report) continue;
      unwanted.delete(name);
      if (!isDeepStrictEqual(readReport(report), stored))
        await client.apply(address, report, { fieldManager, force: true, metadataOnly: true, signal });
    }
    for (const name of unwanted.keys()) {
      await client.delete(address, { namespace, name }, { signal }).catch(unlessStatus(404));
    }
  }
}

/** Publishes failed requirements as OpenReports, in each cluster that has those CRDs. */
export class ReportPublisher {
  readonly #sources: ReportSources;
  readonly #clusters = new Map<ClusterView, ClusterReports>();
  readonly #jobs: Jobs;

  constructor(sources: ReportSources) {
    const { clock, log, leaderSignal, wake } = sources.shared;
    this.#sources = sources;
    const onError = (cluster: string, error: unknown): void => {
      if (!leaderSignal().aborted) log.warn({ cluster, error: messageOf(error) }, 'cannot write a report');
    };
    this.#jobs = new Jobs({ clock, firstMs: gapMs, mostMs: 60_000, onError, onFree: wake });
  }

  /** Starts and ends the watches of reports, as clusters and CRDs come and go. */
  follow(leading: boolean): void {
    const { clusters } = this.#sources.shared;
    const wanted = clusters.views.filter(
      ({ name, discovery }) =>
        leading &&
        clusters.serves(name) &&
        Object.values(addresses).every(({ group, kind }) => discovery.find(group, kind)),
    );
    for (const [view, { stop }] of this.#clusters)
      if (!wanted.includes(view) && this.#clusters.delete(view)) stop.abort();
    for (const view of wanted)
      if (!this.#clusters.has(view)) this.#clusters.set(view, new ClusterReports(this.#sources, view));
  }

  /** Call only while leading, when every object has been planned. */
  advance(): void {
    for (const [view, reports] of this.#clusters)
      if (view.state === 'ready' && reports.isDue) this.#jobs.start(view.name, () => reports.publish());
  }
}
