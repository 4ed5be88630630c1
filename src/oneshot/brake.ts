import { parseApproval } from '../api/approval.ts';
import { approveAnnotation } from '../api/names.ts';
import { Brake, isDryRun, limitOf, type ObjectHandle } from '../engine/index.ts';
import type { Snapshot } from './load.ts';
import type { Waiting } from './outcome.ts';

/** Whether a limit could hold up a change in a narrow snapshot. Only a count of the whole cluster can tell. */
export function needsWholeCount({ engine, namespace, swept, covers }: Snapshot): boolean {
  const limited = engine.config.policies.filter((policy) => limitOf(policy) !== undefined);
  if (limited.length === 0 || (namespace === undefined && swept)) return false;
  if (engine.config.policies.some(({ input }) => isDryRun(input))) return true;
  return [...engine.objects()].some((handle) => covers(handle) && engine.plan(handle).changes.length > 0);
}

/** The brake as the controller has left it: what it has stopped stays stopped, and what is approved goes through. */
export function brakeFor({ engine, installed, namespace, countsAll, gaps }: Snapshot): Brake {
  const brake = new Brake(engine);
  for (const { id } of brake.policies) {
    const policy = installed.policies.get(id);
    brake.of(id)?.restore(policy?.status.brake);
    if ((namespace !== undefined && !countsAll) || gaps.length > 0) brake.of(id)?.keepWaiting();
    brake.of(id)?.approve(parseApproval(policy?.object.metadata.annotations?.[approveAnnotation]));
  }
  return brake;
}

/**
 * Lets the brake decide on all that has been planned, and returns the waits that stop a covered object, each with those
 * objects. With `approve`, they are then released.
 */
export function review(
  brake: Brake,
  { installed, covers }: Snapshot,
  approve: boolean,
): { waiting: Waiting; stopped: ObjectHandle[] }[] {
  // A command's whole run counts as one moment.
  brake.review(0, () => '');
  return brake.policies.flatMap((policy) => {
    const pending = brake.of(policy.id)?.pending;
    const stopped = [...(brake.of(policy.id)?.groups() ?? [])].flatMap(({ held }) => [...held].filter(covers));
    if (!pending || stopped.length === 0) return [];
    if (approve) brake.of(policy.id)?.approve(pending);
    const id = pending.id === installed.policies.get(policy.id)?.status.pending?.id ? pending.id : undefined;
    const maxChanges = limitOf(policy) ?? 0;
    return { waiting: { policy: policy.id, ...pending, id, maxChanges, deleting: Boolean(policy.deleting) }, stopped };
  });
}
