// The expressions in a policy's rules, and what can be wrong with them.
import type { Issue } from '../../api/parse.ts';
import type { PolicySpec, RuleSpec } from '../../api/policy.ts';
import { describeKey, fields, keyIn, type MetadataKey } from '../../model/key.ts';
import { didYouMean } from '../../util/nearest.ts';
import type { Expression } from './expression.ts';
import { expressionOf } from './parsers.ts';
import { tagProblem } from './tag-text.ts';

type At = Issue['path'];

/** An expression that gives a key, or one tag inside it. */
export interface Formula {
  readonly key: MetadataKey;
  readonly tag: string | undefined;
  readonly expression: Expression;
}

interface Written extends Omit<Formula, 'expression'> {
  readonly text: string;
  /** Its place in the rule. */
  readonly path: At;
}

const mostExpressions = 256;

function writtenIn({ derive, tags }: RuleSpec): Written[] {
  if (tags) {
    const key = keyIn('annotations', tags.annotation);
    return Object.entries(tags.values).map(([tag, text]) => ({ key, tag, text, path: ['tags', 'values', tag] }));
  }
  return fields.flatMap((field) =>
    Object.entries(derive?.[field] ?? {}).map(([name, text]) => ({
      key: keyIn(field, name),
      tag: undefined,
      text,
      path: ['derive', field, name],
    })),
  );
}

/** Those that do not compile are left out. */
export function formulasOf(rule: RuleSpec): (Formula & Pick<Written, 'path'>)[] {
  return writtenIn(rule).flatMap(({ text, ...rest }) => {
    const expression = expressionOf(text, 'value');
    return typeof expression === 'string' ? [] : { ...rest, expression };
  });
}

export function unknownTable({ tables = [] }: PolicySpec, name: string): string | undefined {
  const names = tables.map((table) => table.name);
  return names.includes(name) ? undefined : `there is no table ${name} in spec.tables${didYouMean(name, names)}`;
}

export function expressionProblem(spec: PolicySpec, expression: Expression | string): string | undefined {
  if (typeof expression === 'string') return expression;
  return [...expression.tables.keys()].map((name) => unknownTable(spec, name)).find(Boolean);
}

function tableIssues({ tables = [] }: PolicySpec, home: string | undefined): Issue[] {
  return tables.flatMap(({ name, configMap }, index) => {
    const issue = (message: string, ...path: At): Issue[] => [{ path: ['spec', 'tables', index, ...path], message }];
    if (tables.findIndex((other) => other.name === name) < index)
      return issue('an earlier table has this name', 'name');
    if (configMap && !home && !configMap.namespace) return issue('is required', 'configMap', 'namespace');
    if (!home || (configMap?.namespace ?? home) === home) return [];
    return issue(
      'a MetadataPolicy reads only the tables of its own namespace: leave this out',
      'configMap',
      'namespace',
    );
  });
}

/** Compiling is one unbroken step, so a policy that has too much is refused before any of it is compiled. */
export function excessOf({ rules }: PolicySpec): Issue | undefined {
  const patterns = rules.flatMap(({ require }) => fields.flatMap((field) => Object.values(require?.[field] ?? {})));
  const count = rules.flatMap(writtenIn).length + patterns.filter(({ pattern }) => pattern).length;
  const message = `it has ${count} expressions and patterns, and a policy may have ${mostExpressions}: split it`;
  return count > mostExpressions ? { path: ['spec', 'rules'], message } : undefined;
}

/** `home` is the namespace of a MetadataPolicy. */
export function formulaIssues(spec: PolicySpec, home: string | undefined): Issue[] {
  const issues = spec.rules.flatMap((rule, index) =>
    writtenIn(rule).flatMap(({ text, tag, path }) => {
      const message =
        (rule.tags && tagProblem(rule.tags.format, tag ?? '', '')) ??
        expressionProblem(spec, expressionOf(text, 'value'));
      return message ? { path: ['spec', 'rules', index, ...path], message } : [];
    }),
  );
  return [...tableIssues(spec, home), ...issues];
}

/** Which keys each computed key reads. */
export class Dependencies {
  readonly #reads: Map<MetadataKey, ReadonlySet<MetadataKey>>;

  constructor(base?: Dependencies) {
    this.#reads = new Map(base ? base.#reads : []);
  }

  /** Adds a policy's formulas. Returns the first that closes a loop, and is then of no further use. */
  add(spec: PolicySpec): Issue | undefined {
    for (const [index, rule] of spec.rules.entries()) {
      for (const { key, expression, path } of formulasOf(rule)) {
        const others = expression.keys.filter((read) => read !== key);
        const loop = this.#way(others, key, new Set());
        const message = `keys depend on each other in a loop: ${[key, ...(loop ?? [])].map(describeKey).join(' reads ')}; read one of them from object.metadata`;
        if (loop) return { path: ['spec', 'rules', index, ...path], message };
        this.#reads.set(key, new Set([...(this.#reads.get(key) ?? []), ...others]));
      }
    }
    return undefined;
  }

  #way(from: Iterable<MetadataKey>, to: MetadataKey, seen: Set<MetadataKey>): MetadataKey[] | undefined {
    for (const key of from) {
      if (key === to) return [key];
      const rest = !seen.has(key) && this.#way(this.#reads.get(key) ?? [], to, seen.add(key));
      if (rest) return [key, ...rest];
    }
    return undefined;
  }
}

/**
 * Finds the policies whose formulas close a loop with those of better-ranked policies. Give the policies best first.
 * A tenant's policy meets only the cluster policies and those of its own namespace.
 */
export function loopsAmong<
  T extends { namespace?: string | undefined; spec: PolicySpec | undefined; deleting?: unknown },
>(policies: readonly T[]): Map<T, Issue> {
  const loops = new Map<T, Issue>();
  const byNamespace = new Map<string, Dependencies>();
  for (const policy of policies) {
    const { spec, namespace = '', deleting } = policy;
    if (!spec?.rules.some((rule) => rule.derive ?? rule.tags) || deleting || excessOf(spec)) continue;
    const dependencies = new Dependencies(byNamespace.get(namespace) ?? byNamespace.get(''));
    const loop = dependencies.add(spec);
    if (loop) loops.set(policy, loop);
    else if (spec.mode === 'Enforce') byNamespace.set(namespace, dependencies);
  }
  return loops;
}
