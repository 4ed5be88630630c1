import type { StatusProblem } from '../../api/status.ts';
import { describeRefusal, isOutdated, isStale } from '../../cluster/send.ts';
import type { ObjectHandle, Write } from '../../engine/index.ts';
import { ApiError, hasStatus } from '../../kube/errors.ts';
import { describeKey } from '../../model/key.ts';
import { describeObject } from '../../model/type.ts';
import type { Clock } from '../../util/clock.ts';
import { backOff } from '../../util/retry.ts';

interface Refusal {
  /** The edits that failed. Other edits are worth trying at once. */
  readonly edits: string;
  readonly attempts: number;
  readonly problem: StatusProblem | undefined;
  paused: boolean;
  readonly cancel: () => void;
}

function problemFor(handle: ObjectHandle, write: Write, error: unknown): StatusProblem {
  const [change] = write.changes;
  const about = {
    object: describeObject(handle.object),
    key: change && describeKey(change.key),
    message: describeRefusal(error, write),
  };
  if (!isRefusal(error))
    return {
      ...about,
      reason: 'WriteFailed',
      remedy: 'It is tried again. If it lasts, check the API server and its webhooks.',
    };
  const who = write.tenant ? "the policy's service account" : 'Heirloom';
  return { ...about, reason: 'WriteRefused', remedy: `Allow ${who} to patch the object, or exclude it from the rule.` };
}

/** A webhook can deny a request with any status, even a 404 or 409, so only the message identifies a denial. */
function isDenial(error: unknown): boolean {
  return error instanceof ApiError && /admission webhook "[^"]+" denied the request/.test(error.message);
}

function isRefusal(error: unknown): boolean {
  if (isDenial(error)) return true;
  return error instanceof ApiError && error.status < 500 && ![401, 404, 429].includes(error.status) && !isStale(error);
}

function pauseAfter(error: unknown, attempts: number): number {
  if (isRefusal(error)) return backOff(attempts, 1000, 300_000);
  if (isStale(error)) return backOff(attempts, 5, 30_000);
  // After a 404, wait longer: the watch is about to report the deletion, and then no retry is needed.
  return backOff(attempts, hasStatus(error, 404) ? 5000 : 250, 30_000);
}

/** The writes that have failed, each with its own back-off, so that one object holds up no other. */
export class WriteBackoff {
  readonly #clock: Clock;
  readonly #retry: (handle: ObjectHandle) => void;
  /** For each object, by the tenant whose write failed. Heirloom's own account is `undefined`. */
  readonly #refusals = new Map<ObjectHandle, Map<string | undefined, Refusal>>();

  constructor(clock: Clock, retry: (handle: ObjectHandle) => void) {
    this.#clock = clock;
    this.#retry = retry;
  }

  /** Starts a back-off for a failed write. Returns a problem if there is a new one to log. */
  add(handle: ObjectHandle, write: Write, error: unknown): StatusProblem | undefined {
    const before = this.#find(handle, write);
    const attempts = (before?.attempts ?? 0) + 1;
    // An object that has changed or gone is no problem: its event is on the way.
    const transient = !isDenial(error) && isOutdated(error);
    const problem = transient && attempts < 8 ? undefined : problemFor(handle, write, error);
    const pauseMs = pauseAfter(error, attempts);
    const cancel = this.#clock.after(pauseMs, () => {
      refusal.paused = false;
      this.#retry(handle);
    });
    const refusal = { edits: JSON.stringify(write.edits), attempts, problem, paused: true, cancel };
    const byAccount = this.#refusals.get(handle) ?? new Map<string | undefined, Refusal>();
    byAccount.get(write.tenant)?.cancel();
    this.#refusals.set(handle, byAccount.set(write.tenant, refusal));
    return problem?.message === before?.problem?.message ? undefined : problem;
  }

  isPaused(handle: ObjectHandle, write: Write): boolean {
    return this.#find(handle, write)?.paused === true;
  }

  problem(handle: ObjectHandle, write: Write): StatusProblem | undefined {
    return this.#find(handle, write)?.problem;
  }

  /** Whether the last write under Heirloom's own account was refused. */
  isRefused(handle: ObjectHandle): boolean {
    return this.#refusals.get(handle)?.get(undefined)?.problem?.reason === 'WriteRefused';
  }

  clear(handle: ObjectHandle): void {
    for (const { cancel } of this.#refusals.get(handle)?.values() ?? []) cancel();
    this.#refusals.delete(handle);
  }

  #find(handle: ObjectHandle, write: Write): Refusal | undefined {
    const refusal = this.#refusals.get(handle)?.get(write.tenant);
    return refusal?.edits === (refusal && JSON.stringify(write.edits)) ? refusal : undefined;
  }
}
