import { isDeepStrictEqual } from 'node:util';
import { localCluster } from '../../api/names.ts';
import { mainShard } from '../../api/shards.ts';
import type { Unswept, WrittenKind } from '../../api/status.ts';
import { hasFinalizer, type InstalledPolicy } from '../../cluster/resources.ts';
import { anyMember, everything, overlaps } from '../../cluster/unswept.ts';
import { includesKind, mergeKinds, recordingPatch, writtenKind } from '../../cluster/written-kinds.ts';
import { type Change, entersCluster, leavesEntry, type ObjectHandle } from '../../engine/index.ts';
import type { ObjectType } from '../../model/type.ts';
import { append, flatMap } from '../../util/collections.ts';
import { backOff, type Jobs } from '../../util/retry.ts';
import { jobsFor, refusalOf, type Shared } from '../shared.ts';
import { type Swept, sweep } from './sweep.ts';

interface Progress {
  readonly uid: string | undefined;
  /**
   * Set if the policy has a finalizer but no `status.kinds`, as after a restore. Writing a new list would hide that
   * loss, so none is written until a sweep has run.
   */
  lost: boolean;
  /** What is still to be searched for its entries, by any shard. */
  unswept: readonly Unswept[];
  /** That list as it was last seen in the status, and as it was last sent there. They show what other shards have done. */
  stored: readonly Unswept[];
  sent: readonly Unswept[];
  /** How many sweeps in a row could not list everything. The next one starts no earlier than `sweepAt`. */
  misses: number;
  sweepAt: number;
  wanted: WrittenKind[];
}

function hasKinds({ status }: InstalledPolicy, { wanted }: Progress): boolean {
  return status.kinds !== undefined && wanted.every((kind) => includesKind(status.kinds, kind));
}

function without(parts: readonly Unswept[], ...others: (readonly Unswept[])[]): Unswept[] {
  return parts.filter((part) => !others.some((list) => list.some((each) => isDeepStrictEqual(each, part))));
}

function hasUnswept({ status }: InstalledPolicy, { unswept }: Progress): boolean {
  const stored = status.unswept ?? [];
  return without(stored, unswept).length + without(unswept, stored).length === 0;
}

function isFirstSweep(unswept: readonly Unswept[]): boolean {
  return unswept.some(({ cluster }) => cluster === undefined);
}

/** Gives each policy its finalizer, and lists a kind in its `status.kinds`, before that kind is written for it. */
export class WrittenKinds {
  readonly #shared: Shared;
  readonly #progress = new Map<string, Progress>();
  /** First sweeps and retries are separate jobs, so that a kind that keeps failing delays no new policy. */
  readonly #sweeps: Jobs;
  readonly #patches: Jobs;
  /** Grows when a sweep has found more kinds, which the controller must then start to watch. */
  version = 0;

  constructor(shared: Shared) {
    this.#shared = shared;
    this.#sweeps = jobsFor(shared, 'cannot sweep for entries');
    this.#patches = jobsFor(shared, 'cannot update the policy', 20);
  }

  /**
   * Whether the policy has its finalizer and lists this kind, so that the change could be taken back later. If not,
   * this starts to add them, and the caller should ask again. A kind that is not listed is not added, since no entry
   * on it could be found again.
   */
  ensureRecorded(change: Change, type: ObjectType, isListed = true): boolean {
    if (!leavesEntry(change)) return true;
    const policy = this.#shared.store.policy(change.policy);
    if (!policy) return change.policy === '';
    const kind = writtenKind(type, change.place.template);
    // While a deletion waits for approval, a new object still gets what its siblings have.
    if (policy.input.deleting) return policy.status.pending !== undefined && includesKind(policy.status.kinds, kind);
    if (includesKind(policy.status.kinds, kind)) return hasFinalizer(policy);
    if (isListed) this.want(policy, [kind]);
    return false;
  }

  /** Adds the kind of an object that has a copy of a policy's ledger, so that it is watched until the copy is gone. */
  noteCopies({ object, ownership }: ObjectHandle): void {
    for (const id of flatMap(ownership.ledger.copies, ({ policies }) => policies)) {
      const policy = this.#shared.store.policy(id);
      if (policy && (policy.input.namespace ?? object.namespace) === object.namespace)
        this.want(policy, [writtenKind(object.type, undefined)]);
    }
  }

  /** Asks for kinds to be added to a policy's `status.kinds`. */
  want(policy: InstalledPolicy, kinds: readonly WrittenKind[]): void {
    const progress = this.#progressOf(policy);
    const lacking = kinds.filter(
      (kind) => !includesKind(policy.status.kinds, kind) && !includesKind(progress.wanted, kind),
    );
    if (lacking.length === 0) return;
    progress.wanted = mergeKinds([...progress.wanted, ...lacking]);
    this.#shared.wake();
  }

  /** Whether the finalizer and all wanted kinds are stored. With `swept`, the policy's sweep must be complete too. */
  isComplete(policy: InstalledPolicy, swept: boolean): boolean {
    const progress = this.#progressOf(policy);
    const secured = policy.input.deleting !== undefined || hasFinalizer(policy);
    return hasKinds(policy, progress) && secured && (!swept || this.unswept(policy).length === 0);
  }

  /** Call on becoming the leader, which must start from the stored statuses and not from what it saw as a standby. */
  forget(): void {
    this.#progress.clear();
  }

  /** Starts the patches and sweeps that are due. */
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
      if (!patch) continue;
      this.#patches.start(policy.id, () => {
        progress.sent = progress.unswept;
        return store.patch(policy, patch, true, leaderSignal());
      });
    }
    this.#sweepDue('first');
    this.#sweepDue('again');
  }

  #progressOf(policy: InstalledPolicy): Progress {
    const { uid } = policy.object.metadata;
    const { kinds, unswept = [] } = policy.status;
    const stored = kinds ? unswept : [everything];
    let progress = this.#progress.get(policy.id);
    if (!progress || progress.uid !== uid) {
      const lost = kinds === undefined && hasFinalizer(policy);
      progress = { uid, lost, unswept: stored, stored, sent: [], misses: 0, sweepAt: 0, wanted: [] };
      this.#progress.set(policy.id, progress);
    }
    if (!isDeepStrictEqual(stored, progress.stored)) {
      const added = without(stored, progress.stored, progress.sent, progress.unswept);
      progress.unswept = [...without(progress.unswept, without(progress.stored, stored)), ...added];
      progress.stored = stored;
    }
    progress.lost &&= kinds === undefined;
    return progress;
  }

  /** What this process must sweep. The main process begins, and leaves each other shard its members. */
  #toSweep(policy: InstalledPolicy): Unswept[] {
    return this.#progressOf(policy).unswept.filter(({ cluster = localCluster }) =>
      this.#shared.clusters.serves(cluster),
    );
  }

  /** Starts a sweep for the policies that are due one, unless one of that sort is under way. */
  #sweepDue(sort: 'first' | 'again'): void {
    const { store, clusters, clock } = this.#shared;
    const syncing = clusters.members.some(({ state }) => state === 'Syncing');
    const due = store.policies.filter((policy) => {
      const { sweepAt } = this.#progressOf(policy);
      const unswept = this.#toSweep(policy);
      if (unswept.length === 0 || sweepAt > clock.now() || (syncing && !policy.input.namespace)) return false;
      return isFirstSweep(unswept) === (sort === 'first');
    });
    if (due.length > 0) this.#sweeps.start(`${sort} sweep`, () => this.#sweep(due));
  }

  async #sweep(policies: readonly InstalledPolicy[]): Promise<void> {
    const byNamespace = new Map<string | undefined, InstalledPolicy[]>();
    for (const policy of policies) append(byNamespace, policy.input.namespace, policy);
    for (const [namespace, group] of byNamespace) {
      const asked = group.flatMap(({ id }) => {
        const policy = this.#shared.store.policy(id);
        return policy ? [{ policy, parts: this.#toSweep(policy) }] : [];
      });
      const swept = await sweep(
        this.#shared,
        asked.flatMap(({ parts }) => parts),
        namespace,
      );
      for (const { policy, parts } of asked) this.#swept(policy, parts, swept);
    }
  }

  #swept({ id, object }: InstalledPolicy, parts: readonly Unswept[], { found, unread }: Swept): void {
    const { engine, store, clusters, clock, wake } = this.#shared;
    const policy = store.policy(id);
    if (!policy || policy.object.metadata.uid !== object.metadata.uid) return;
    const progress = this.#progressOf(policy);
    const kinds = found.get(id) ?? [];
    const known = this.kindsOf(policy);
    if (!kinds.every((kind) => includesKind(known, kind))) this.version++;
    // An API group or a member can be down for months. A policy that shows no sign of earlier writes need not wait.
    const isNew = isFirstSweep(parts) && !progress.lost && kinds.length === 0;
    const compiled = engine.config.policy(id);
    const isLeftToShard = ({ cluster = localCluster }: Unswept): boolean =>
      !clusters.serves(cluster) && compiled !== undefined && entersCluster(compiled, cluster);
    const gaps = unread.filter(
      (gap) => parts.some((part) => overlaps(part, gap)) && (!isNew || gap.kind !== undefined || isLeftToShard(gap)),
    );
    progress.unswept = [...without(progress.unswept, parts, gaps), ...gaps];
    progress.lost = false;
    this.want(policy, kinds);
    if (this.#toSweep(policy).length === 0) return;
    const waitMs = backOff(++progress.misses, 500, 30_000);
    progress.sweepAt = clock.now() + waitMs;
    // A timer can fire a little early.
    clock.after(waitMs + 10, wake);
  }

  /** Why the policy cannot be given its finalizer or `status.kinds`. Nothing is written in its name meanwhile. */
  refusal({ id }: InstalledPolicy): string | undefined {
    return refusalOf(this.#patches, id);
  }

  /** What has not been searched for a policy's entries yet, in the clusters that this process serves. */
  unswept(policy: InstalledPolicy): readonly Unswept[] {
    return this.#progressOf(policy).unswept.filter(
      ({ cluster }) => cluster === undefined || cluster === anyMember || this.#shared.clusters.serves(cluster),
    );
  }

  /** Whether this process has tried to sweep for a policy, and could not list everything. */
  hasMissed(policy: InstalledPolicy): boolean {
    return this.#progressOf(policy).misses > 0;
  }

  /** Whether a policy may have entries in a cluster that another process serves. */
  mayBeElsewhere(policy: InstalledPolicy): boolean {
    const { clusters } = this.#shared;
    if (policy.input.namespace || (clusters.shard === mainShard && clusters.elsewhere.size === 0)) return false;
    const isElsewhere = ({ cluster = localCluster }: WrittenKind): boolean => !clusters.serves(cluster);
    return this.#progressOf(policy).unswept.length > 0 || this.kindsOf(policy).some(isElsewhere);
  }

  /** The kinds that a policy has written, recorded yet or not. */
  kindsOf(policy: InstalledPolicy): WrittenKind[] {
    return mergeKinds([...(policy.status.kinds ?? []), ...this.#progressOf(policy).wanted]);
  }
}
