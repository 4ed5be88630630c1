import { isDeepStrictEqual } from 'node:util';
import type { Unswept, WrittenKind } from '../../api/status.ts';
import { hasFinalizer, type InstalledPolicy } from '../../cluster/resources.ts';
import { everything, overlaps } from '../../cluster/unswept.ts';
import { includesKind, mergeKinds, recordingPatch, writtenKind } from '../../cluster/written-kinds.ts';
import type { Change, ObjectHandle } from '../../engine/index.ts';
import type { ObjectType } from '../../model/type.ts';
import { append } from '../../util/collections.ts';
import { backOff, type Jobs } from '../../util/retry.ts';
import { jobsFor, type Shared } from '../shared.ts';
import { type Swept, sweep } from './sweep.ts';

interface Progress {
  readonly uid: string | undefined;
  /** Set if it has written before and lost its record. No new record may then hide that until it has been swept once. */
  lost: boolean;
  /** What is still to be searched for its entries. */
  unswept: readonly Unswept[];
  /** Sweeps in a row that left something unread, and the time before which no other is made. */
  misses: number;
  sweepAt: number;
  wanted: WrittenKind[];
}

function hasKinds({ status }: InstalledPolicy, { wanted }: Progress): boolean {
  return status.kinds !== undefined && wanted.every((kind) => includesKind(status.kinds, kind));
}

function hasUnswept({ status }: InstalledPolicy, { unswept }: Progress): boolean {
  return isDeepStrictEqual(status.unswept ?? [], unswept);
}

function isFirstSweep(unswept: readonly Unswept[]): boolean {
  return unswept.some(({ cluster }) => cluster === undefined);
}

/** Gives each policy its finalizer and its record of the kinds written, before anything is written in its name. */
export class WrittenKinds {
  readonly #shared: Shared;
  readonly #progress = new Map<string, Progress>();
  /** A kind that keeps failing is tried again apart, so that it delays no new policy's sweep. */
  readonly #sweeps: Jobs;
  readonly #patches: Jobs;
  /** Grows when a sweep has added to a record: the engine must then take those kinds into view. */
  version = 0;

  constructor(shared: Shared) {
    this.#shared = shared;
    this.#sweeps = jobsFor(shared, 'cannot sweep for entries');
    this.#patches = jobsFor(shared, 'cannot update the policy', 20);
  }

  /** Whether a change could be taken back if it were made now. If not, this sees to it; ask again later. */
  ensureRecorded(change: Change, type: ObjectType): boolean {
    if (!change.entry && !change.issued) return true;
    const policy = this.#shared.store.policy(change.policy);
    if (!policy || policy.input.deleting) return change.policy === '';
    const kind = writtenKind(type, change.place.template);
    if (includesKind(policy.status.kinds, kind)) return hasFinalizer(policy);
    this.want(policy, [kind]);
    return false;
  }

  /** Records a kind that has a copy of a policy's ledger, so that it stays in view until the copy can be removed. */
  noteCopies({ object, ownership }: ObjectHandle): void {
    for (const id of ownership.ledger.copies.flatMap(({ policies }) => policies)) {
      const policy = this.#shared.store.policy(id);
      if (policy && (policy.input.namespace ?? object.namespace) === object.namespace)
        this.want(policy, [writtenKind(object.type, undefined)]);
    }
  }

  /** Adds kinds to a policy's record. */
  want(policy: InstalledPolicy, kinds: readonly WrittenKind[]): void {
    const progress = this.#progressOf(policy);
    const lacking = kinds.filter(
      (kind) => !includesKind(policy.status.kinds, kind) && !includesKind(progress.wanted, kind),
    );
    if (lacking.length === 0) return;
    progress.wanted = mergeKinds([...progress.wanted, ...lacking]);
    this.#shared.wake();
  }

  /** Whether the policy's record has all that it is known to need. With `swept`, its sweep must be over too. */
  isComplete(policy: InstalledPolicy, swept: boolean): boolean {
    const progress = this.#progressOf(policy);
    const secured = policy.input.deleting !== undefined || hasFinalizer(policy);
    return hasKinds(policy, progress) && secured && (!swept || progress.unswept.length === 0);
  }

  /** A replica that takes the lead must go by the statuses, not by what it saw of them as a standby. */
  forget(): void {
    this.#progress.clear();
  }

  /** Starts whatever is outstanding. */
  advance(): void {
    const { store, leaderSignal } = this.#shared;
    for (const id of this.#progress.keys()) if (!store.policy(id)) this.#progress.delete(id);
    for (const policy of store.policies) {
      const progress = this.#progressOf(policy);
      const recorded = hasKinds(policy, progress) && hasUnswept(policy, progress);
      if (progress.lost || (recorded && policy.input.deleting)) continue;
      const unswept = progress.unswept.length > 0 ? progress.unswept : null;
      const patch = recordingPatch(
        policy.object.metadata,
        recorded ? undefined : { kinds: this.kindsOf(policy), unswept },
      );
      if (patch) this.#patches.start(policy.id, () => store.patch(policy, patch, true, leaderSignal()));
    }
    this.#sweepDue('first');
    this.#sweepDue('again');
  }

  #progressOf(policy: InstalledPolicy): Progress {
    const { uid } = policy.object.metadata;
    const { kinds, unswept = [] } = policy.status;
    let progress = this.#progress.get(policy.id);
    if (!progress || progress.uid !== uid) {
      const lost = kinds === undefined && hasFinalizer(policy);
      const toSweep = kinds ? unswept : [everything];
      progress = { uid, lost, unswept: toSweep, misses: 0, sweepAt: 0, wanted: [] };
      this.#progress.set(policy.id, progress);
    }
    return progress;
  }

  /** Starts a sweep for the policies that are due one, unless one of that sort is under way. */
  #sweepDue(sort: 'first' | 'again'): void {
    const { store, clusters, clock } = this.#shared;
    const syncing = clusters.members.some(({ state }) => state === 'Syncing');
    const due = store.policies.filter((policy) => {
      const { unswept, sweepAt } = this.#progressOf(policy);
      if (unswept.length === 0 || sweepAt > clock.now() || (syncing && !policy.input.namespace)) return false;
      return isFirstSweep(unswept) === (sort === 'first');
    });
    if (due.length > 0) this.#sweeps.start(`${sort} sweep`, () => this.#sweep(due));
  }

  async #sweep(policies: readonly InstalledPolicy[]): Promise<void> {
    const byNamespace = new Map<string | undefined, InstalledPolicy[]>();
    for (const policy of policies) append(byNamespace, policy.input.namespace, policy);
    for (const [namespace, group] of byNamespace) {
      const parts = group.flatMap(({ id }) => this.#progress.get(id)?.unswept ?? []);
      const swept = await sweep(this.#shared, parts, namespace);
      for (const policy of group) this.#swept(policy, swept);
    }
  }

  #swept({ id, object }: InstalledPolicy, { found, unread }: Swept): void {
    const { store, clock, wake } = this.#shared;
    const policy = store.policy(id);
    if (!policy || policy.object.metadata.uid !== object.metadata.uid) return;
    const progress = this.#progressOf(policy);
    const kinds = found.get(id) ?? [];
    const known = this.kindsOf(policy);
    if (!kinds.every((kind) => includesKind(known, kind))) this.version++;
    // An API group or a member may be away for months. That is no concern of a policy with no sign of a past.
    const isNew = isFirstSweep(progress.unswept) && !progress.lost && kinds.length === 0;
    progress.unswept = unread.filter(
      (gap) => progress.unswept.some((part) => overlaps(part, gap)) && (!isNew || gap.kind !== undefined),
    );
    progress.lost = false;
    this.want(policy, kinds);
    if (progress.unswept.length === 0) return;
    const waitMs = backOff(++progress.misses, 500, 30_000);
    progress.sweepAt = clock.now() + waitMs;
    // A timer can fire a little early.
    clock.after(waitMs + 10, wake);
  }

  /** What has not been searched for a policy's entries yet. */
  unswept(policy: InstalledPolicy): readonly Unswept[] {
    return this.#progressOf(policy).unswept;
  }

  /** The kinds that a policy has written, recorded yet or not. */
  kindsOf(policy: InstalledPolicy): WrittenKind[] {
    return mergeKinds([...(policy.status.kinds ?? []), ...this.#progressOf(policy).wanted]);
  }
}
