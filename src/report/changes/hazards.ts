// Changes that Heirloom may make, but to which another system reacts badly.
import { ownershipIn, trackingKeys } from '../../engine/index.ts';
import { describeKey, fields, keyIn } from '../../model/key.ts';
import { type ObjectRef, refTo } from '../../model/object-ref.ts';
import { describeObject, isKind } from '../../model/type.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import type { KeyChange, Written } from '../../oneshot/outcome.ts';
import { reportedProblems } from '../../oneshot/reported.ts';

export interface Hazard {
  readonly object: ObjectRef;
  readonly key?: string | undefined;
  /** `ReplacesBalancer`, `OutOfSync`, or the reason in a policy's status. */
  readonly reason: string;
  readonly message: string;
  readonly remedy: string;
}

/** The AWS load balancer controller cannot change a scheme in place. */
const schemes = [
  { group: '', kind: 'Service', key: 'service.beta.kubernetes.io/aws-load-balancer-scheme' },
  { group: '', kind: 'Service', key: 'service.beta.kubernetes.io/aws-load-balancer-internal' },
  { group: 'networking.k8s.io', kind: 'Ingress', key: 'alb.ingress.kubernetes.io/scheme' },
];

const replacesBalancer = {
  reason: 'ReplacesBalancer',
  message: 'if this changes its scheme, an existing AWS load balancer is deleted, and a new one has another address',
  remedy: "Check each balancer's present scheme. To keep the key when its rule goes, withdraw it with --retain.",
};

const outOfSync = {
  reason: 'OutOfSync',
  message: 'if Git sets this key, Argo CD will show the Application as OutOfSync, and self-heal will keep undoing it',
  remedy: 'Take the key out of Git, use onConflict: Keep, or list it in the ignoreDifferences of the Application.',
};

/** Whether a change leaves an object that Argo CD tracks with another value than its own. */
function departsFromGit({ engine }: Snapshot, { before }: Written, { field, key, template, to }: KeyChange): boolean {
  const handle = engine.get(before.id);
  const own = handle && ownershipIn(handle, template)?.get(keyIn(field, key));
  // Marks are copied to what an object makes, so they count only on an object that nothing controls.
  if (!handle || own === undefined || own === to || before.owners.some(({ controller }) => controller)) return false;
  return trackingKeys.some((mark) => fields.some((each) => handle.ownership.get(keyIn(each, mark)) !== undefined));
}

function hazardsOf(snapshot: Snapshot, written: Written, change: KeyChange) {
  const { field, key, from, to, template } = change;
  if (from === to) return [];
  const setsScheme =
    field === 'annotations' &&
    !template &&
    schemes.some((each) => each.key === key && isKind(written.before.type, each));
  return [...(setsScheme ? [replacesBalancer] : []), ...(departsFromGit(snapshot, written, change) ? [outOfSync] : [])];
}

/** For a plan, these include what the controller has met in trying the same writes. */
export function hazardsIn(snapshot: Snapshot, written: readonly Written[], planned: boolean): Hazard[] {
  const reported = planned ? reportedProblems(snapshot) : undefined;
  return written.flatMap((each) => {
    const foreseen = each.changes.flatMap((change) =>
      hazardsOf(snapshot, each, change).map((hazard) => ({
        key: describeKey(keyIn(change.field, change.key)),
        ...hazard,
      })),
    );
    const met = (reported?.size && reported.get(describeObject(each.before))) || [];
    return [...foreseen, ...met].map(({ key, reason, message, remedy }) => ({
      object: refTo(each.before),
      key,
      reason,
      message,
      remedy,
    }));
  });
}
