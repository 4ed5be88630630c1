import { RE2JS } from '@bufbuild/re2';
import type { Issue } from '../../api/parse.ts';
import type { AllowedValues, RequireSpec } from '../../api/requirement.ts';
import { fields, keyIn, type MetadataKey } from '../../model/key.ts';
import type { Rule } from '../policies/rule.ts';

/** One key that a `require` rule asks for. */
export interface Requirement {
  readonly rule: Rule;
  readonly action: RequireSpec['action'];
  /** Undefined for the rule's `expression`. */
  readonly key: MetadataKey | undefined;
  /** What the value must be, as in `must be dev or prod`. Empty if any value will do. */
  readonly demand: string;
  /** The values that are listed, from which a near miss gets its hint. */
  readonly choices: readonly string[];
  allows(value: string): boolean;
}

const mostChoicesShown = 12;

function describeChoices(choices: readonly string[]): string {
  const shown = choices
    .slice(0, mostChoicesShown)
    .map((choice) => (/^[\w.-]+$/.test(choice) ? choice : JSON.stringify(choice)));
  if (choices.length > shown.length) shown.push(`one of ${choices.length - shown.length} more`);
  const last = shown.pop();
  return shown.length === 0 ? `${last}` : `${shown.join(', ')} or ${last}`;
}

function keyRequirement(rule: Rule, { action }: RequireSpec, key: MetadataKey, allowed: AllowedValues): Requirement {
  const { oneOf, pattern } = allowed;
  const expression = pattern === undefined ? undefined : RE2JS.compile(pattern);
  const demands = [oneOf && `be ${describeChoices(oneOf)}`, pattern && `match ${pattern}`].filter(Boolean);
  return {
    rule,
    action,
    key,
    demand: demands.length === 0 ? '' : `must ${demands.join(' and ')}`,
    choices: oneOf ?? [],
    allows: (value) => (oneOf ? oneOf.includes(value) : value !== '') && (expression?.testExact(value) ?? true),
  };
}

export function requirementsOf(rule: Rule, spec: RequireSpec): Requirement[] {
  return fields.flatMap((field) =>
    Object.entries(spec[field] ?? {}).map(([name, allowed]) => keyRequirement(rule, spec, keyIn(field, name), allowed)),
  );
}

/** What the schema cannot know: whether each pattern compiles. */
export function requirementIssues(spec: RequireSpec, at: Issue['path']): Issue[] {
  return fields.flatMap((field) =>
    Object.entries(spec[field] ?? {}).flatMap(([name, { pattern }]) => {
      try {
        if (pattern !== undefined) RE2JS.compile(pattern);
        return [];
      } catch (error) {
        const message = `${(error as Error).message}: write a regular expression in RE2's syntax, such as [a-z]+`;
        return [{ path: [...at, field, name, 'pattern'], message }];
      }
    }),
  );
}
