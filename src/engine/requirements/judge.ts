// Judges an object's effective values against the `require` rules that cover it.
import { reportApi, reportLabel } from '../../api/reports.ts';
import { isLabel, type MetadataKey } from '../../model/key.ts';
import { emptyList } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';
import { quoted } from '../../util/printable.ts';
import { Computer } from '../computed/computer.ts';
import type { Expression } from '../computed/expression.ts';
import { rowMark } from '../computed/tables.ts';
import type { Verdict } from '../interface.ts';
import type { Change } from '../plan/change.ts';
import type { Problem } from '../plan/problems.ts';
import { type Decision, plannedValue } from '../values/decide.ts';
import type { EvaluationContext } from '../values/policy-match.ts';
import { whyUnwritten } from '../values/targets.ts';
import { whereToCorrect, whereToSet } from './remedies.ts';
import { allows, choicesOf, demandOf, type Requirement } from './requirement.ts';

/** A key whose change is `withheld` is judged by the value that stays. */
export function judge(decision: Decision, withheld: readonly Change[], context: EvaluationContext): readonly Verdict[] {
  const { node, matches } = decision;
  let verdicts: Verdict[] | undefined;
  let computer: Computer | undefined;
  for (const match of node.object.deleting || isOwnReport(node) ? emptyList : matches) {
    for (const rule of match.reached ? match.policy.requiring : emptyList) {
      // What no rule would write is not judged either, or it could never pass.
      if (whyUnwritten(rule, node, match, context)) continue;
      verdicts ??= [];
      computer ??= new Computer(node, context.config);
      const subject = { decision, withheld, context, computer };
      for (const each of rule.requirements) verdicts.push((each.expression ? byExpression : byKey)(subject, each));
    }
  }
  if (node.judgedRows || computer?.rows.length) node.judgedRows = computer?.rows ?? emptyList;
  return verdicts ?? emptyList;
}

/** A report that had to list itself would never go away, and `Deny` would refuse it. */
function isOwnReport({ object, ownership }: Decision['node']): boolean {
  return object.type.group === reportApi.group && ownership.present(reportLabel) !== undefined;
}

interface Judged {
  readonly decision: Decision;
  readonly withheld: readonly Change[];
  readonly context: EvaluationContext;
  readonly computer: Computer;
}

function finalValue({ decision, withheld }: Judged, key: MetadataKey): { value: string | undefined; stopped: boolean } {
  const stopped = withheld.find((change) => change.key === key && change.place.template === undefined);
  return { value: stopped ? stopped.from : plannedValue(decision, key), stopped: stopped !== undefined };
}

/** An expression that reads a key which the object lacks is not met. One that cannot be evaluated fails open. */
function byExpression(subject: Judged, requirement: Requirement): Verdict {
  const { node, rankings } = subject.decision;
  const { policy, spec } = requirement.rule;
  const expression = requirement.expression as Expression;
  const all = expression.allKeys ? [...node.ownership.ownValues().keys(), ...rankings.keys()] : [];
  const keys = new Map([...all, ...expression.keys].map((key) => [key, finalValue(subject, key).value]));
  const { outcome } = subject.computer.compute(policy, expression, keys);
  const passed = { requirement, value: undefined, finding: undefined };
  if (outcome.kind === 'failed')
    return { ...passed, failure: { reason: 'ExpressionFailed', policy: policy.id, detail: outcome.message } };
  if (outcome.kind === 'no-table' || (outcome.kind === 'value' && outcome.value === 'true')) return passed;
  const detail = spec.require?.message ?? `it must satisfy ${expression.text}`;
  return { ...passed, finding: { reason: 'NotAllowed', policy: policy.id, detail } };
}

function byKey(subject: Judged, requirement: Requirement): Verdict {
  const { decision, context, computer } = subject;
  const { rule, allowed } = requirement;
  const key = requirement.key as MetadataKey;
  const { value, stopped } = finalValue(subject, key);
  const found = allowed.table === undefined ? undefined : context.config.tablesOf(rule.policy).get(allowed.table);
  const table = typeof found === 'string' ? undefined : found;
  if (allowed.table)
    computer.note([rowMark(rule.policy, allowed.table), rowMark(rule.policy, allowed.table, value ?? '')]);
  if (value !== undefined && allows(requirement, value, table)) return { requirement, value, finding: undefined };

  const [demand, choices] = [demandOf(requirement, table), choicesOf(requirement, table)];
  const about = { policy: rule.policy.id, key };
  const blocked = stopped
    ? 'Heirloom has a value for it, but cannot write that: see the other problem with this key.'
    : undefined;
  const finding: Problem = value
    ? {
        ...about,
        reason: 'NotAllowed',
        // A problem never holds an annotation's value.
        detail: isLabel(key) ? `it ${demand}, not ${quoted(value)}${didYouMean(value, choices)}` : `it ${demand}`,
        remedy: blocked ?? whereToCorrect(decision, key),
      }
    : {
        ...about,
        reason: 'Missing',
        detail: demand || (value === '' ? 'must not be empty' : ''),
        remedy: blocked ?? (value === '' ? whereToCorrect(decision, key) : whereToSet(decision, key, context)),
      };
  return { requirement, value, finding };
}
