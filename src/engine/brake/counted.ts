// Which changes the brake counts, and against which policy's limit.
import type { Change, ObjectHandle } from '../interface.ts';
import { records, type StoredEntry } from '../ledger/format.ts';
import { isBookkeeping } from '../ledger/names.ts';
import { ownershipIn } from '../match/read.ts';
import type { Configuration } from '../policies/configuration.ts';
import type { Policy } from '../policies/policy.ts';

export function limitOf(policy: Policy | undefined): number | undefined {
  return policy?.input.spec?.safety?.maxChanges;
}

/** What Heirloom last wrote in a change's key, if someone else has changed that since. */
export function undoneBefore(handle: ObjectHandle, { place, key }: Change): StoredEntry | undefined {
  return ownershipIn(handle, place.template)?.ledger.undone.find(([each]) => each === key)?.[1];
}

/** Whether a change only puts back what Heirloom wrote and someone else has changed. */
export function mendsDrift(handle: ObjectHandle, change: Change): boolean {
  const undone = ownershipIn(handle, change.place.template)?.ledger.undone;
  return undone?.some(([key, stated]) => key === change.key && records(stated, change.to)) ?? false;
}

/** Whether a change alters or removes a value that is there, or starts a rollout. */
function isRisky({ place, key, from, to, tags }: Change): boolean {
  if (isBookkeeping(key)) return false;
  if (place.template !== undefined) return true;
  return (tags ?? [{ from, to }]).some((each) => each.from !== undefined && each.from !== each.to);
}

/**
 * The policy whose limit a change counts against, if any. The one that loses the key counts too, or a typo in it would
 * go unchecked wherever another policy has a fallback. A tenant's limit never holds up a cluster policy.
 */
export function brakedBy(config: Configuration, handle: ObjectHandle, change: Change): Policy | undefined {
  if (!isRisky(change) || mendsDrift(handle, change)) return undefined;
  const before = change.tags ? undefined : ownershipIn(handle, change.place.template)?.ledger.mine.get(change.key);
  const [gives, loses] = [config.policy(change.policy), before && config.policy(before.policy)];
  const braking = [loses, gives].filter(
    (policy): policy is Policy =>
      policy !== undefined &&
      limitOf(policy) !== undefined &&
      policy.covers(handle.object) &&
      (!policy.input.namespace || Boolean(gives?.input.namespace)),
  );
  const byTenancy = (a: Policy, b: Policy): number => Number(!b.input.namespace) - Number(!a.input.namespace);
  return braking.sort((a, b) => byTenancy(a, b) || (limitOf(a) ?? 0) - (limitOf(b) ?? 0))[0];
}

/** The object from which a change's value is handed down. A value that a rule sets or computes has none. */
export function sourceOf(config: Configuration, { policy, rule = -1, source }: Change): ObjectHandle | undefined {
  const kind = config.policy(policy)?.rules[rule]?.content.kind;
  return kind === 'inherit' || kind === 'identify' ? source : undefined;
}
