import { localCluster } from '../api/names.ts';
import { anyMember } from '../cluster/unswept.ts';
import { type ObjectHandle, type PolicyInput, policyId } from '../engine/index.ts';
import { type ObjectRef, refTo } from '../model/object-ref.ts';
import { append, emptyMap } from '../util/collections.ts';
import { type ApplyOptions, applyOnce } from './apply.ts';
import type { Snapshot, SnapshotOptions } from './load.ts';
import type { Outcome } from './outcome.ts';
import { PolicyRecords } from './records.ts';
import { describeUnread, outOfReach, unreadFor } from './unread.ts';

/** Reads the clusters afresh, as in `(extra) => loadSnapshot(client, {...options, ...extra})`. */
export type Load = (extra: SnapshotOptions) => Promise<Snapshot>;

export interface WithdrawOptions extends Omit<ApplyOptions, 'adopt'> {
  /** By id, installed or not. `installed` is every policy on the cluster. */
  readonly policies: readonly string[] | 'installed';
  /** Leave the values as the objects' own. By default they go, unless a deleted policy says `onDelete: Retain`. */
  readonly retain?: boolean | undefined;
  /** Follow each policy's `onDelete`, as if it had been deleted. */
  readonly asDeleted?: boolean | undefined;
}

export interface Releases {
  /** The deleted policies whose finalizer was removed. */
  readonly released: readonly string[];
  /** The deleted policies whose finalizer has to stay, each with the cause. */
  readonly kept: ReadonlyMap<string, string>;
}

export const noReleases: Releases = { released: [], kept: emptyMap };

export interface Withdrawal extends Outcome, Releases {
  /** The last snapshot. Entries may remain in its `gaps`, which could not be listed. */
  readonly snapshot: Snapshot;
  /** The objects that still carry an entry, as when a selector depends on the key. */
  readonly remaining: readonly ObjectRef[];
  /** By policy: the sensitive objects on which its entries stay. They hold up nothing. */
  readonly staying: ReadonlyMap<string, readonly ObjectRef[]>;
}

const mostPasses = 3;

/** Takes back the entries of some policies only. A deleted policy that has none left loses its finalizer. */
export async function withdrawPolicies(load: Load, options: WithdrawOptions): Promise<Withdrawal> {
  const reading: SnapshotOptions = { signal: options.signal, only: (policies) => deleting(policies, options) };
  let snapshot = await load(reading);
  const ids = snapshot.inputs.policies.map(policyId);
  // The controller may at once rewrite the entries of a policy that is not deleted, so a second pass is pointless.
  const lives = [...snapshot.installed.policies.values()].some(({ id, input }) => ids.includes(id) && !input.deleting);
  const passes: Outcome[] = [];
  for (;;) {
    const outcome = await applyOnce(snapshot, { asUser: true, ...options });
    passes.push(outcome);
    const quiet = outcome.written.length === 0;
    const isLast = quiet || lives || passes.length === mostPasses || options.dryRun || outcome.stopped !== undefined;
    if (isLast) {
      const { owed, stays } = carriers(snapshot, options.allowDisruption);
      const finished = quiet && !options.dryRun && !outcome.stopped;
      const releases = finished ? await releaseFinished(snapshot, owed, options.signal) : noReleases;
      const remaining = [...new Set([...owed.values()].flat())];
      const written = passes.flatMap((pass) => pass.written);
      return { ...outcome, written, snapshot, remaining, staying: stays, ...releases };
    }
    // Only a fresh read shows the copies that Kubernetes made meanwhile.
    snapshot = await load(reading);
  }
}

function deleting(known: readonly PolicyInput[], { policies, retain, asDeleted }: WithdrawOptions): PolicyInput[] {
  const unknown = (id: string): PolicyInput => {
    const [, namespace, name = id] = /^([^/]+)\/(.*)$/s.exec(id) ?? [];
    return { name, namespace, spec: undefined };
  };
  const chosen =
    policies === 'installed' ? known : policies.map((id) => known.find((each) => policyId(each) === id) ?? unknown(id));
  return chosen.map((policy) => ({
    ...policy,
    deleting: retain ? 'Retain' : (policy.deleting ?? (asDeleted ? policy.spec?.onDelete : undefined) ?? 'Withdraw'),
    // All kinds are swept, whatever the status says.
    written: undefined,
  }));
}

type Carriers = Map<string, ObjectRef[]>;

/** By policy: the objects whose entries must still be taken back (`owed`), and those that keep them (`stays`). */
function carriers({ engine, covers }: Snapshot, allowDisruption?: boolean): Record<'owed' | 'stays', Carriers> {
  const found: Record<'owed' | 'stays', Carriers> = { owed: new Map(), stays: new Map() };
  for (const handle of engine.objects()) {
    if (!covers(handle)) continue;
    const { counts } = engine.plan(handle, { allowDisruption });
    const object = refTo(handle.object);
    for (const side of ['owed', 'stays'] as const)
      for (const policy of counts[side]) if (policy) append(found[side], policy, object);
  }
  return found;
}

/** Takes back only what the installed policies have left on sensitive objects, and touches no other object. */
export async function withdrawFromSensitive(
  load: Load,
  options: ApplyOptions,
): Promise<Outcome & { snapshot: Snapshot }> {
  const snapshot = await load({ signal: options.signal });
  const { engine } = snapshot;
  const keeps = (handle: ObjectHandle): boolean =>
    engine.plan(handle).problems.some(({ reason }) => reason === 'Sensitive');
  const chosen = new Set([...engine.objects()].filter((handle) => snapshot.covers(handle) && keeps(handle)));
  const narrowed = { ...snapshot, covers: (handle: ObjectHandle) => chosen.has(handle) };
  return { ...(await applyOnce(narrowed, { ...options, asUser: true, allowDisruption: true })), snapshot };
}

/** The deleted policies that wait on their finalizer, among those that count in a snapshot. */
export function waitingPolicies({ engine, installed }: Snapshot): string[] {
  return engine.config.policies
    .filter(({ id, deleting }) => deleting && installed.policies.get(id)?.input.deleting)
    .map(({ id }) => id);
}

/** Removes the finalizer of each deleted policy that can have no entry left. Read the snapshot after the last write. */
async function releaseFinished(snapshot: Snapshot, owed: Carriers, signal: AbortSignal | undefined): Promise<Releases> {
  const records = new PolicyRecords(snapshot, signal);
  const released: string[] = [];
  const kept = new Map<string, string>();
  for (const id of waitingPolicies(snapshot)) {
    const policy = snapshot.installed.policies.get(id);
    if (!policy) continue;
    const cause = owed.has(id)
      ? 'some of its entries remain'
      : (unreadFor(snapshot, policy)[0] ?? mayHide(snapshot, policy.input));
    if (cause) {
      kept.set(id, cause);
    } else {
      await records.release(policy);
      released.push(id);
    }
  }
  return { released, kept };
}

/** Where entries could still hide. This is stricter than `unreadFor`: the controller may see what the user may not. */
function mayHide({ gaps, namespace, clusters }: Snapshot, policy: PolicyInput): string | undefined {
  if (namespace !== undefined && namespace !== policy.namespace) return `only the namespace ${namespace} was read`;
  if (clusters.mayBeMore && !policy.written && !policy.namespace) return outOfReach(anyMember);
  const away = policy.written?.find(({ cluster = localCluster }) => !clusters.all.has(cluster));
  if (away) return outOfReach(away.cluster ?? localCluster);
  const gap = gaps.find(({ cluster, group, kind, seenIn }) => {
    if (policy.namespace && (cluster !== localCluster || seenIn?.includes(policy.namespace))) return false;
    // Kubernetes copies entries between its own kinds, so `status.kinds` can rule out only a whole API group.
    const isGroup = group !== undefined && kind === undefined;
    return !isGroup || (policy.written?.some((each) => each.group === group) ?? true);
  });
  return gap && describeUnread(gap);
}
