import { policyId } from '../engine/index.ts';
import { type ApplyOptions, applyOnce } from './apply.ts';
import type { Snapshot } from './load.ts';
import type { Outcome } from './outcome.ts';
import { PolicyRecords } from './records.ts';
import { type Load, noReleases, type Releases, waitingPolicies, withdrawPolicies } from './withdraw.ts';

export type Synced = Outcome & Releases;

/** A lock is enforced at admission, which a command cannot do. Writing its keys would only look like one. */
export function refuseLocks({ engine }: Snapshot): void {
  const rule = engine.config.rules.find(({ spec }) => spec.locked);
  if (!rule) return;
  throw new Error(
    `the policy ${rule.policy.id} has a locked rule (spec.rules[${rule.index}]), which only the controller and its ` +
      'webhook can enforce; leave it to them (see "heirloom install"), and sync other policies with --policy',
  );
}

/** Applies a snapshot, and then withdraws the deleted policies that are waiting on their finalizer. */
export async function sync(snapshot: Snapshot, load: Load, options: ApplyOptions): Promise<Synced> {
  if (!options.dryRun) await new PolicyRecords(snapshot, options.signal).recordSources();
  const outcome = await applyOnce(snapshot, options);
  const waiting = waitingPolicies(snapshot).filter(
    (id) => options.pastLimit === 'approve' || !outcome.waiting.some(({ policy }) => policy === id),
  );
  if (waiting.length === 0 || options.dryRun || outcome.stopped) return { ...outcome, ...noReleases };
  // One that has been created again since must not be withdrawn.
  const stillWaiting: Load = (extra) =>
    load({
      ...extra,
      only: (policies) =>
        extra.only?.(policies.filter((each) => each.deleting && waiting.includes(policyId(each)))) ?? [],
    });
  const last = await withdrawPolicies(stillWaiting, { ...options, policies: 'installed', asUser: false });
  const failures = new Map([...outcome.failures, ...last.failures].map((each) => [JSON.stringify(each.object), each]));
  const { written, stopped, released, kept } = last;
  return {
    ...outcome,
    written: [...outcome.written, ...written],
    failures: [...failures.values()],
    stopped,
    released,
    kept,
  };
}
