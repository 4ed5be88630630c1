import type { Issue } from '../../api/parse.ts';
import type { PolicySpec } from '../../api/policy.ts';
import type { AllowedValues, RequireSpec } from '../../api/requirement.ts';
import { fields, keyIn, type MetadataKey } from '../../model/key.ts';
import type { Expression } from '../computed/expression.ts';
import { expressionProblem, unknownTable } from '../computed/formulas.ts';
import { expressionOf, parsers } from '../computed/parsers.ts';
import type { Pattern } from '../computed/pattern.ts';
import { rowKey, type Table } from '../computed/table.ts';
import type { Rule } from '../policies/rule.ts';

/** One key that a `require` rule asks for, or the rule's expression. */
export interface Requirement {
  readonly rule: Rule;
  readonly action: RequireSpec['action'];
  readonly key: MetadataKey | undefined;
  readonly allowed: AllowedValues;
  readonly pattern?: Pattern | undefined;
  readonly expression?: Expression | undefined;
}

const mostChoicesShown = 12;
/** Looking for a near miss takes time for each choice. */
const mostChoicesSearched = 256;

function describeChoices(choices: readonly string[], count = choices.length): string {
  const shown = choices
    .slice(0, mostChoicesShown)
    .map((choice) => (/^[\w.-]+$/.test(choice) ? choice : JSON.stringify(choice)));
  if (count > shown.length) shown.push(`one of ${count - shown.length} more`);
  const last = shown.pop();
  return shown.length === 0 ? `${last}` : `${shown.join(', ')} or ${last}`;
}

/** The values that are listed, from which a near miss gets its hint. */
export function choicesOf({ allowed }: Requirement, table: Table | undefined): readonly string[] {
  const keys: string[] = [];
  for (const { key } of table?.rows.values() ?? []) if (keys.push(key) === mostChoicesSearched) break;
  return allowed.oneOf ?? keys;
}

/** What the value must be, as in `must be dev or prod`. Empty if any value will do. */
export function demandOf(requirement: Requirement, table: Table | undefined): string {
  const { oneOf, pattern, table: name } = requirement.allowed;
  const rows = table && !oneOf ? ` (${describeChoices(choicesOf(requirement, table), table.rows.size)})` : '';
  const demands = [
    oneOf && `be ${describeChoices(oneOf)}`,
    pattern && `match ${pattern}`,
    name && `be in the table ${name}${rows}`,
  ];
  return demands.some(Boolean) ? `must ${demands.filter(Boolean).join(' and ')}` : '';
}

/** A table that cannot be read allows any value. */
export function allows({ allowed: { oneOf }, pattern }: Requirement, value: string, table: Table | undefined): boolean {
  return (
    (oneOf ? oneOf.includes(value) : value !== '') &&
    (pattern?.matchesWhole(value) ?? true) &&
    (table?.rows.has(rowKey(value)) ?? true)
  );
}

/** Only for a rule that has no `requirementIssues`. */
export function requirementsOf(rule: Rule, spec: RequireSpec): Requirement[] {
  const { action, expression } = spec;
  const ofKeys = fields.flatMap((field) =>
    Object.entries(spec[field] ?? {}).map(([name, allowed]) => {
      const pattern =
        allowed.pattern === undefined ? undefined : (parsers().compilePattern(allowed.pattern) as Pattern);
      return { rule, action, key: keyIn(field, name), allowed, pattern };
    }),
  );
  if (expression === undefined) return ofKeys;
  return [
    ...ofKeys,
    { rule, action, key: undefined, allowed: {}, expression: expressionOf(expression, 'test') as Expression },
  ];
}

/** What the schema cannot know: whether each pattern and expression compiles, and each table is declared. */
export function requirementIssues(policy: PolicySpec, spec: RequireSpec, at: Issue['path']): Issue[] {
  const issue = (message: unknown, ...path: Issue['path']): Issue[] =>
    typeof message === 'string' ? [{ path: [...at, ...path], message }] : [];
  const ofKeys = fields.flatMap((field) =>
    Object.entries(spec[field] ?? {}).flatMap(([name, { pattern, table }]) => [
      ...issue(pattern && parsers().compilePattern(pattern), field, name, 'pattern'),
      ...issue(table && unknownTable(policy, table), field, name, 'table'),
    ]),
  );
  return [
    ...ofKeys,
    ...issue(spec.expression && expressionProblem(policy, expressionOf(spec.expression, 'test')), 'expression'),
  ];
}
