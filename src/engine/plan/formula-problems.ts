import { isLabel } from '../../model/key.ts';
import { emptyList } from '../../util/collections.ts';
import { quoted } from '../../util/printable.ts';
import type { Computation } from '../computed/computer.ts';
import type { Lookup } from '../computed/expression.ts';
import type { Decision } from '../values/decide.ts';
import type { Problem } from './problems.ts';

/** The row is named only if it is a label's value, since a problem never holds an annotation's. */
export function describeMissingRow({ table, key }: Lookup, { keys }: Computation): string {
  const isShown = [...keys].some(([read, value]) => isLabel(read) && value === key);
  return `the table ${table} has no row for ${isShown ? quoted(key) : 'the value that was looked up'}`;
}

/** A table that cannot be read is a problem of its policy, and not of each object. */
export function formulaProblems({ computed }: Decision): readonly Problem[] {
  if (computed.every(({ offer }) => offer)) return emptyList;
  return computed.flatMap(({ computation, rule, formula: { key } }): Problem[] => {
    const { outcome } = computation;
    const policy = rule.policy.id;
    if (outcome.kind === 'no-row')
      return [{ reason: 'NotInTable', policy, key, detail: describeMissingRow(outcome.lookup, computation) }];
    return outcome.kind === 'failed' ? [{ reason: 'ExpressionFailed', policy, key, detail: outcome.message }] : [];
  });
}
