import type { MetadataKey } from '../../model/key.ts';
import { refTo } from '../../model/object-ref.ts';
import { type Computation, valuesRead } from '../computed/computer.ts';
import { describeMissingRow } from '../plan/formula-problems.ts';
import type { Decision } from '../values/decide.ts';
import type { Calculation } from './explanation.ts';

export function whyNoResult(computation: Computation): string | undefined {
  const { outcome } = computation;
  if (outcome.kind === 'value') return undefined;
  if (outcome.kind === 'nothing') return 'the expression reads something that is not there, or gives null';
  return outcome.kind === 'no-row' ? describeMissingRow(outcome.lookup, computation) : outcome.message;
}

export function calculationsOf({ computed, node }: Decision, key: MetadataKey): Calculation[] {
  return computed
    .filter(({ formula }) => formula.key === key)
    .map(({ formula, rule, computation }) => ({
      policy: rule.policy.id,
      rule: rule.index,
      on: refTo(node.object),
      tag: formula.tag,
      expression: formula.expression.text,
      read: valuesRead(computation, node),
      rows: computation.lookups.map(({ table, key, row }) => ({
        table,
        key,
        line: row?.line,
        cells: row && Object.fromEntries(row.cells),
      })),
      value: computation.outcome.kind === 'value' ? computation.outcome.value : undefined,
      message: whyNoResult(computation),
    }));
}
