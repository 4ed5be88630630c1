import type { Breach } from '../engine/index.ts';
import { describeProblem, type Observed, type Problem, type Verdict } from '../engine/index.ts';
import { describeKey, isLabel, type MetadataKey } from '../model/key.ts';
import { quoted } from '../util/printable.ts';

/** Showing the value leaks nothing: it is on an object that the sender may write, or soon would be. */
function heldTo(key: MetadataKey, planned: string | undefined): string {
  return `the ${describeKey(key)} ${planned === undefined ? 'as unset' : `to ${quoted(planned)}`}`;
}

/** What was refused, and what the tenant can do. */
export function describeBreach({ kind, key, planned }: Breach, policy: string, creating: boolean): string {
  const ask = `ask someone who may update the ClusterMetadataPolicy ${policy}`;
  const what = key === undefined ? 'its keys' : `the ${describeKey(key)}`;
  const locked = `policy ${policy} locks ${key === undefined || kind === 'brought' ? what : heldTo(key, planned)}`;
  const field = key !== undefined && isLabel(key) ? 'label' : 'annotation';
  const keep = `keep the parent and the fields that the policy reads as they are, or ${ask}`;
  switch (kind) {
    case 'changed':
      return `${locked} here: ${creating ? `leave the ${field} out` : 'leave it as it is'}, or ${ask}`;
    case 'replanned':
      return `${locked} here, and this change would give it another value: ${keep}`;
    case 'escaped':
      return `${locked} here, and this change would take the object out of the lock: ${keep}`;
    case 'below':
      return `${locked} below this object, and this ${creating ? 'object' : 'change'} would alter that: ${creating ? ask : keep}`;
    case 'brought':
      return `${locked}, and a new source may not bring its own value: leave it out, or ${ask}`;
    case 'forged':
      return `${locked} here, and its record with it: leave the keys under ledger.heirloom.dev and displaced.heirloom.dev ${creating ? 'out' : 'as they are'}, or ${ask}`;
    case 'crowded':
      return `${locked} here, and the annotations leave no room to record that: shorten them`;
  }
}

/** Says which key a requirement asks for, which values it allows, and where to set it. */
export function describeFinding(object: Observed, { finding, failure }: Verdict): string {
  const problem = (finding ?? failure) as Problem;
  const { key, message, remedy } = describeProblem(object, problem);
  return `${key ? `the ${key}: ` : ''}${message} (policy ${problem.policy}). ${remedy}`;
}
