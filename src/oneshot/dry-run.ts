import { enforced, isDryRun, policyId } from '../engine/index.ts';
import { applyOnce } from './apply.ts';
import type { Snapshot } from './load.ts';
import type { Outcome } from './outcome.ts';

/** What the policies in DryRun would change if they were enforced too. */
export interface DryRunOutcome {
  readonly policies: readonly string[];
  readonly outcome: Outcome;
}

/** From now on the snapshot's engine takes these policies as enforced, whatever their mode. */
export function enforce({ engine, inputs }: Snapshot, ids: readonly string[]): void {
  const policies = inputs.policies.map((policy) => (ids.includes(policyId(policy)) ? enforced(policy) : policy));
  engine.configure({ ...inputs, policies });
}

/** Undefined if no policy is in DryRun. This changes the snapshot, which must not be used afterwards. */
export async function tryDryRuns(snapshot: Snapshot): Promise<DryRunOutcome | undefined> {
  const policies = snapshot.inputs.policies.filter(isDryRun).map(policyId);
  if (policies.length === 0) return undefined;
  enforce(snapshot, policies);
  const outcome = await applyOnce(snapshot, { dryRun: true });
  const problems = outcome.problems.filter(({ policy }) => policies.includes(policy));
  return { policies, outcome: { ...outcome, problems } };
}
