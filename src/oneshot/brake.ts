import { parseApproval } from '../api/approval.ts';
import { approveAnnotation } from '../api/names.ts';
import { Brake, limitOf } from '../engine/index.ts';
import type { Snapshot } from './load.ts';
import type { Waiting } from './outcome.ts';

/** The brake as the controller has left it: what it has stopped stays stopped, and what is approved goes through. */
export function brakeFor({ engine, installed, namespace, gaps }: Snapshot): Brake {
  const brake = new Brake(engine);
  for (const { id } of brake.policies) {
    const policy = installed.policies.get(id);
    brake.of(id)?.restore(policy?.status.brake);
    if (namespace !== undefined || gaps.length > 0) brake.of(id)?.keepWaiting();
    brake.of(id)?.approve(parseApproval(policy?.object.metadata.annotations?.[approveAnnotation]));
  }
  return brake;
}

/** Lets the brake decide on all that has been planned, and returns what waits. With `approve`, that is then released. */
export function review(brake: Brake, { installed }: Snapshot, approve: boolean): Waiting[] {
  // A command's whole run counts as one moment.
  brake.review(0, () => '');
  return brake.policies.flatMap((policy) => {
    const pending = brake.of(policy.id)?.pending;
    if (!pending) return [];
    if (approve) brake.of(policy.id)?.approve(pending);
    const id = pending.id === installed.policies.get(policy.id)?.status.pending?.id ? pending.id : undefined;
    return { policy: policy.id, ...pending, id, maxChanges: limitOf(policy) ?? 0, deleting: Boolean(policy.deleting) };
  });
}
