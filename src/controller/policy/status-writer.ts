import { isDeepStrictEqual } from 'node:util';
import { mainShard } from '../../api/shards.ts';
import type { LinkStatus, PolicyStatus } from '../../api/status.ts';
import { type Installed, readyCondition } from '../../cluster/resources.ts';
import { child, isRecord } from '../../util/json.ts';
import { backOff, type Jobs } from '../../util/retry.ts';
import { jobsFor, type Shared } from '../shared.ts';
import { type Notice, postEvent } from './events.ts';
import { reportOf } from './shard-status.ts';

type Status = PolicyStatus | LinkStatus;

interface WriteRate {
  /** How many writes came in quick succession. A status that keeps changing is written less and less often. */
  streak: number;
  wroteAt: number;
  /** The Ready reason that was last written. `overwritten` counts how often in a row somebody has replaced it. */
  readyReason: string;
  overwritten: number;
}

/** A status that is overwritten this often in a row points to a second Heirloom. */
const overwritesByRival = 3;

/** The Ready reason and generation that a shard answers for. The main process answers for the whole. */
function reasonOf(status: Status, shard: string): string {
  const ready = (shard === mainShard ? status : reportOf(status, shard))?.conditions?.[0];
  return `${ready?.reason} ${ready?.observedGeneration}`;
}

const transientReasons = ['Applying', 'Withdrawing'];

/** The merge patch from one status to another. It has only what differs, so it leaves other shards' reports alone. */
function difference(before: object, after: object): object {
  return Object.fromEntries(
    Object.keys({ ...before, ...after }).flatMap((key) => {
      const [from, to] = [child(before, key), child(after, key)];
      if (isDeepStrictEqual(from, to)) return [];
      return [[key, isRecord(from) && isRecord(to) ? difference(from, to) : (to ?? null)]];
    }),
  );
}

/** The Events for a new status: one for a new Ready reason, and one for the first problem with each new reason. */
function noticesFor(item: Installed, status: Status): Notice[] {
  const before = readyCondition(item);
  const [ready] = status.conditions ?? [];
  const known = new Set([ready?.reason, ...(item.status.problems ?? []).map(({ reason }) => reason)]);
  const waitOf = (each: Status): string | undefined => (each as PolicyStatus).pending?.id;
  const isNewWait = waitOf(status) !== undefined && waitOf(status) !== waitOf(item.status);
  const notices: Notice[] = [];
  if (
    ready &&
    !transientReasons.includes(ready.reason) &&
    (ready.reason !== before?.reason || ready.observedGeneration !== before.observedGeneration || isNewWait)
  ) {
    notices.push({
      type: ready.status === 'True' ? 'Normal' : 'Warning',
      reason: ready.reason,
      message: ready.message,
    });
  }
  for (const { object, key, reason, message, remedy } of status.problems ?? []) {
    if (!known.has(reason))
      notices.push({
        type: 'Warning',
        reason,
        message: `${[object, key, message].filter(Boolean).join(': ')}. ${remedy}`,
      });
    known.add(reason);
  }
  return notices;
}

/** Writes statuses that differ from those stored, so a restart writes none. */
export class StatusWriter {
  readonly #shared: Shared;
  readonly #jobs: Jobs;
  readonly #rates = new Map<string | undefined, WriteRate>();

  constructor(shared: Shared) {
    this.#shared = shared;
    this.#jobs = jobsFor(shared, 'cannot write the status', 250);
  }

  /** Returns whether all are stored, or on their way. If not, call again shortly. */
  publish(statuses: readonly (readonly [Installed, Status])[]): boolean {
    const uids = new Set(statuses.map(([item]) => item.object.metadata.uid));
    for (const uid of this.#rates.keys()) if (!uids.has(uid)) this.#rates.delete(uid);
    return statuses.map(([item, status]) => this.#publish(item, status)).every(Boolean);
  }

  #publish(item: Installed, status: Status): boolean {
    const { kinds: _, unswept: __, ...stored } = item.status as PolicyStatus;
    const patch = difference(stored, JSON.parse(JSON.stringify(status)));
    if (Object.keys(patch).length === 0) return true;
    const { shard } = this.#shared.clusters;
    const { uid } = item.object.metadata;
    const name = item.kind === 'policy' ? item.id : `MetadataLink ${item.input.name}`;
    const rate = this.#rates.get(uid) ?? { streak: 0, wroteAt: -Infinity, readyReason: '', overwritten: 0 };
    this.#rates.set(uid, rate);

    const since = this.#shared.clock.now() - rate.wroteAt;
    const readyReason = reasonOf(status, shard);
    const differs = readyReason !== reasonOf(item.status, shard);
    const overwritten = differs && readyReason === rate.readyReason;
    const gapMs = overwritten ? backOff(rate.overwritten + 1, 100, 300_000) : backOff(rate.streak, 100, 5000);
    const urgent = differs && !overwritten;
    if (this.#jobs.isBusy(name) || (!urgent && since < gapMs)) return false;
    rate.streak = since > 2 * gapMs ? 1 : rate.streak + 1;
    rate.overwritten = overwritten ? rate.overwritten + 1 : 0;
    this.#jobs.start(name, () => this.#write(item, status, patch, rate));
    return true;
  }

  async #write(item: Installed, status: Status, patch: object, rate: WriteRate): Promise<void> {
    const { store, clusters, clock, log, leaderSignal } = this.#shared;
    const about = item.kind === 'policy' ? { policy: item.id } : { link: item.input.name };
    if (rate.overwritten === overwritesByRival)
      log.warn(about, 'another Heirloom keeps changing this status: stop one, or run both with --leader-elect');
    // Any shard may write these two fields, so none may do so from an outdated copy.
    const conditional = child(status, 'shards') !== undefined && ('lastFrom' in patch || 'disruptive' in patch);
    await store.patch(item, { status: patch }, conditional, leaderSignal());
    rate.wroteAt = clock.now();
    rate.readyReason = reasonOf(status, clusters.shard);
    for (const notice of noticesFor(item, status)) {
      log[notice.type === 'Normal' ? 'info' : 'warn']({ ...about, reason: notice.reason }, notice.message);
      void postEvent(this.#shared, item, notice);
    }
  }
}
