import { finalizer } from '../api/names.ts';
import type { WrittenKind } from '../api/status.ts';
import type { Node } from '../engine/links/graph.ts';
import type { ObjectType } from '../engine/objects/type.ts';
import type { Change } from '../engine/plan/change.ts';
import { append, compareText } from '../engine/structures/collections.ts';
import { hasStatus } from '../kube/errors.ts';
import { doubling } from './clock.ts';
import { messageOf } from './log.ts';
import { hasFinalizer, type InstalledPolicy } from './resources.ts';
import type { Shared } from './shared.ts';
import { sweep, writtenKind } from './sweep.ts';

function nameOf({ cluster = '', group, kind }: WrittenKind): string {
  return `${cluster}/${group}/${kind}`;
}

export function includesKind(record: readonly WrittenKind[] | undefined, wanted: WrittenKind): boolean {
  const known = record?.find(
    ({ cluster, group, kind }) => kind === wanted.kind && group === wanted.group && cluster === wanted.cluster,
  );
  return known !== undefined && (wanted.templates ?? []).every((path) => known.templates?.includes(path));
}

export function mergeKinds(kinds: readonly WrittenKind[]): WrittenKind[] {
  const merged = new Map<string, WrittenKind>();
  for (const kind of kinds) {
    const templates = [...new Set([...(merged.get(nameOf(kind))?.templates ?? []), ...(kind.templates ?? [])])].sort();
    merged.set(nameOf(kind), { ...kind, templates: templates.length > 0 ? templates : undefined });
  }
  return [...merged].sort(([a], [b]) => compareText(a, b)).map(([, kind]) => kind);
}

interface Progress {
  readonly uid: string | undefined;
  /** `blocking`: it has written before and lost its record, so no new record may hide that until the sweep is done. */
  sweep: 'blocking' | 'due' | 'done';
  wanted: WrittenKind[];
  busy: boolean;
  failures: number;
}

/** Gives each policy its finalizer and its record of the kinds written, before anything is written in its name. */
export class Records {
  readonly #shared: Shared;
  readonly #progress = new Map<string, Progress>();
  #sweeping = false;
  /** Grows when a sweep has added to a record: the engine must then take those kinds into view. */
  version = 0;

  constructor(shared: Shared) {
    this.#shared = shared;
  }

  /** Whether a change could be taken back if it were made now. If not, this sees to it; ask again later. */
  secure(change: Change, type: ObjectType): boolean {
    if (!change.entry && !change.issued) return true;
    const policy = this.#shared.store.policy(change.policy);
    if (!policy || policy.input.ending) return change.policy === '';
    const kind = writtenKind(type, change.place.template);
    if (includesKind(policy.status.kinds, kind)) return hasFinalizer(policy);
    this.want(policy, [kind]);
    return false;
  }

  /** Records a kind that has a copy of a policy's ledger, so that it stays in view until the copy can be removed. */
  noteCopies({ object, holdings }: Node): void {
    for (const id of holdings.account.copies.flatMap(({ policies }) => policies)) {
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
    const recorded =
      policy.status.kinds !== undefined && progress.wanted.every((kind) => includesKind(policy.status.kinds, kind));
    return (
      recorded && (policy.input.ending !== undefined || hasFinalizer(policy)) && (!swept || progress.sweep === 'done')
    );
  }

  /** Starts whatever is outstanding. */
  advance(): void {
    const { policies } = this.#shared.store;
    for (const id of this.#progress.keys()) if (!this.#shared.store.policy(id)) this.#progress.delete(id);
    for (const policy of policies) {
      const progress = this.#progressOf(policy);
      if (!progress.busy && progress.sweep !== 'blocking' && !this.isComplete(policy, false))
        void this.#store(policy, progress);
    }
    const due = policies.filter((policy) => this.#progressOf(policy).sweep !== 'done' && this.#canSweep(policy));
    if (due.length > 0 && !this.#sweeping) void this.#sweep(due);
  }

  #progressOf(policy: InstalledPolicy): Progress {
    const { uid } = policy.object.metadata;
    const lost = policy.status.kinds === undefined && hasFinalizer(policy);
    let progress = this.#progress.get(policy.id);
    if (!progress || progress.uid !== uid) {
      progress = { uid, sweep: policy.status.kinds ? 'done' : 'due', wanted: [], busy: false, failures: 0 };
      this.#progress.set(policy.id, progress);
      if (lost) progress.sweep = 'blocking';
    }
    return progress;
  }

  async #store(policy: InstalledPolicy, progress: Progress): Promise<void> {
    const { store, log, clock, term } = this.#shared;
    const release = (): void => {
      progress.busy = false;
      this.#shared.wake();
    };
    progress.busy = true;
    try {
      // The record comes first, so that a finalizer with no record always means that one was lost.
      const { kinds } = policy.status;
      if (kinds === undefined || !progress.wanted.every((kind) => includesKind(kinds, kind))) {
        await store.patch(
          policy,
          { status: { kinds: mergeKinds([...(kinds ?? []), ...progress.wanted]) } },
          true,
          term(),
        );
      } else {
        await store.patch(
          policy,
          { metadata: { finalizers: [...(policy.object.metadata.finalizers ?? []), finalizer] } },
          true,
          term(),
        );
      }
      progress.failures = 0;
      release();
    } catch (error) {
      if (!hasStatus(error, 404, 409))
        log.warn({ policy: policy.id, error: messageOf(error) }, 'cannot update the policy');
      clock.after(doubling(++progress.failures, 20, 30_000), release);
    }
  }

  /** A policy that is going must have been looked for in every member. Any other makes do with those in reach. */
  #canSweep(policy: InstalledPolicy): boolean {
    const { input } = policy;
    const { clusters } = this.#shared;
    if (input.namespace) return true;
    // The list of members may be forbidden for good, so only a lost record waits for it.
    return (
      (clusters.complete || this.#progressOf(policy).sweep !== 'blocking') &&
      clusters.members.every(({ state }) => state === 'Ready' || (state !== 'Syncing' && !input.ending))
    );
  }

  async #sweep(policies: readonly InstalledPolicy[]): Promise<void> {
    const { engine, clusters, log, clock, term } = this.#shared;
    const release = (): void => {
      this.#sweeping = false;
      this.#shared.wake();
    };
    this.#sweeping = true;
    const byNamespace = new Map<string | undefined, InstalledPolicy[]>();
    for (const policy of policies) append(byNamespace, policy.input.namespace, policy);
    try {
      for (const [namespace, group] of byNamespace) {
        const views = namespace ? [clusters.hub] : clusters.views.filter(({ state }) => state !== 'unreachable');
        const found = await sweep(engine, views, namespace, term());
        for (const policy of group) this.#swept(policy, found.get(policy.id) ?? []);
      }
      release();
    } catch (error) {
      log.warn({ error: messageOf(error) }, 'cannot sweep the cluster for entries');
      clock.after(5000, release);
    }
  }

  #swept(swept: InstalledPolicy, kinds: readonly WrittenKind[]): void {
    const policy = this.#shared.store.policy(swept.id);
    if (policy?.object.metadata.uid !== swept.object.metadata.uid || !policy) return;
    const progress = this.#progressOf(policy);
    const known = [...(policy.status.kinds ?? []), ...progress.wanted];
    if (!kinds.every((kind) => includesKind(mergeKinds(known), kind))) this.version++;
    progress.sweep = 'done';
    this.want(policy, kinds);
  }

  /** The kinds that a policy has written, recorded yet or not. */
  kindsOf(policy: InstalledPolicy): WrittenKind[] {
    return mergeKinds([...(policy.status.kinds ?? []), ...this.#progressOf(policy).wanted]);
  }
}
