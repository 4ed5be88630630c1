import { child, isRecord, textOf } from '../util/json.ts';
import type { Labels } from './key.ts';

interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values: readonly string[];
}

/** All the requirements must hold. An empty selector selects everything. */
export type Selector = readonly Requirement[];

/** From a plain map of labels, as a Service has. */
export function selectorFromMap(map: unknown): Selector {
  if (!isRecord(map)) return [];
  return Object.entries(map).map(([key, value]) => ({ key, operator: 'In', values: [textOf(value) ?? ''] }));
}

/** From a LabelSelector. */
export function selectorFrom(labelSelector: unknown): Selector {
  const expressions = child(labelSelector, 'matchExpressions');
  return [
    ...selectorFromMap(child(labelSelector, 'matchLabels')),
    ...(Array.isArray(expressions) ? expressions : []).map((expression) => {
      const values = child(expression, 'values');
      return {
        key: textOf(child(expression, 'key')) ?? '',
        operator: textOf(child(expression, 'operator')) ?? '',
        values: Array.isArray(values) ? values.map(String) : [],
      };
    }),
  ];
}

export function selects(selector: Selector, labels: Labels): boolean {
  return selector.every(({ key, operator, values }) => {
    const value = labels.get(key);
    if (operator === 'Exists') return value !== undefined;
    if (operator === 'DoesNotExist') return value === undefined;
    return (value !== undefined && values.includes(value)) === (operator === 'In');
  });
}
