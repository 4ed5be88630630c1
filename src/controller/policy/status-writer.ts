import { isDeepStrictEqual } from 'node:util';
import type { Condition, LinkStatus, PolicyStatus } from '../../api/status.ts';
import { type Installed, readyCondition } from '../../cluster/resources.ts';
import { backOff, type Jobs } from '../../util/retry.ts';
import { jobsFor, type Shared } from '../shared.ts';
import { type Notice, postEvent } from './events.ts';

type Status = PolicyStatus | LinkStatus;

interface Pace {
  /** Writes in close succession. Counts that keep changing are written less and less often. */
  streak: number;
  wroteAt: number;
  /** The verdict last written, and how often in a row somebody has replaced it. */
  readyReason: string;
  overruled: number;
}

/** After so many, the other writer is no accident. */
const overruledByRival = 3;

function reasonOf(ready: Condition | undefined): string {
  return `${ready?.reason} ${ready?.observedGeneration}`;
}

const passing = ['Applying', 'Withdrawing'];

/** In a merge patch, null removes a field. */
function withNulls(value: object): object {
  const isMap = (each: unknown): each is object => typeof each === 'object' && each !== null && !Array.isArray(each);
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, isMap(each) ? withNulls(each) : (each ?? null)]),
  );
}

/** What is news in a status: a new verdict, and the first problem of each sort that was not there before. */
function noticesFor(item: Installed, status: Status): Notice[] {
  const before = readyCondition(item);
  const [ready] = status.conditions ?? [];
  const known = new Set([ready?.reason, ...(item.status.problems ?? []).map(({ reason }) => reason)]);
  const notices: Notice[] = [];
  if (
    ready &&
    !passing.includes(ready.reason) &&
    (ready.reason !== before?.reason || ready.observedGeneration !== before.observedGeneration)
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
  readonly #paces = new Map<string | undefined, Pace>();

  constructor(shared: Shared) {
    this.#shared = shared;
    this.#jobs = jobsFor(shared, 'cannot write the status', 250);
  }

  /** Returns whether all are stored, or on their way. If not, call again shortly. */
  publish(statuses: readonly (readonly [Installed, Status])[]): boolean {
    const uids = new Set(statuses.map(([item]) => item.object.metadata.uid));
    for (const uid of this.#paces.keys()) if (!uids.has(uid)) this.#paces.delete(uid);
    return statuses.map(([item, status]) => this.#publish(item, status)).every(Boolean);
  }

  #publish(item: Installed, status: Status): boolean {
    const { kinds: _, unswept: __, ...stored } = item.status as PolicyStatus;
    if (isDeepStrictEqual(JSON.parse(JSON.stringify(status)), stored)) return true;
    const { uid } = item.object.metadata;
    const name = item.kind === 'policy' ? item.id : `MetadataLink ${item.input.name}`;
    const pace = this.#paces.get(uid) ?? { streak: 0, wroteAt: -Infinity, readyReason: '', overruled: 0 };
    this.#paces.set(uid, pace);

    const since = this.#shared.clock.now() - pace.wroteAt;
    const readyReason = reasonOf(status.conditions?.[0]);
    const differs = readyReason !== reasonOf(readyCondition(item));
    const overruled = differs && readyReason === pace.readyReason;
    const gapMs = overruled ? backOff(pace.overruled + 1, 100, 300_000) : backOff(pace.streak, 100, 5000);
    const urgent = differs && !overruled;
    if (this.#jobs.isBusy(name) || (!urgent && since < gapMs)) return false;
    pace.streak = since > 2 * gapMs ? 1 : pace.streak + 1;
    pace.overruled = overruled ? pace.overruled + 1 : 0;
    this.#jobs.start(name, () => this.#write(item, status, pace));
    return true;
  }

  async #write(item: Installed, status: Status, pace: Pace): Promise<void> {
    const { store, clock, log, leaderSignal } = this.#shared;
    const about = item.kind === 'policy' ? { policy: item.id } : { link: item.input.name };
    if (pace.overruled === overruledByRival)
      log.warn(about, 'another Heirloom keeps changing this status: stop one, or run both with --leader-elect');
    await store.patch(item, { status: withNulls(status) }, false, leaderSignal());
    pace.wroteAt = clock.now();
    pace.readyReason = reasonOf(status.conditions?.[0]);
    for (const notice of noticesFor(item, status)) {
      log[notice.type === 'Normal' ? 'info' : 'warn']({ ...about, reason: notice.reason }, notice.message);
      void postEvent(this.#shared, item, notice);
    }
  }
}
