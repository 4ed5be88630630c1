// Manifests are described once, as JSON with expressions in it. `evaluate` fills them in for `heirloom install`, and
// helm.ts writes the same description as a Helm template. So each expression is given in both languages.
import { child, isRecord } from '../util/json.ts';

export interface Scope {
  readonly namespace: string;
  readonly values: object;
  /** The present item of each enclosing `each`, by its variable. */
  readonly items?: ReadonlyMap<string, unknown>;
}

export class Expression {
  /** An operand in Go's template language: a literal, a variable or a pipeline in parentheses. */
  readonly helm: string;
  readonly evaluate: (scope: Scope) => unknown;

  constructor(helm: string, evaluate: (scope: Scope) => unknown) {
    this.helm = helm;
    this.evaluate = evaluate;
  }

  /** Undefined if this has no such field, or is undefined itself. */
  field(name: string): Expression {
    // Go fails on a field of nil, unless that nil is in parentheses.
    const parent = /^\$[.\w]\w*$/.test(this.helm) ? this.helm : `(${this.helm})`;
    return new Expression(`${parent}.${name}`, (scope) => child(this.evaluate(scope), name));
  }
}

export class Choice {
  readonly condition: Expression;
  readonly ifSo: unknown;
  readonly ifNot: unknown;

  constructor(condition: Expression, ifSo: unknown, ifNot: unknown) {
    this.condition = condition;
    this.ifSo = ifSo;
    this.ifNot = ifNot;
  }
}

export class Loop {
  readonly variable: string;
  readonly list: Expression;
  readonly body: unknown;

  constructor(variable: string, list: Expression, body: unknown) {
    this.variable = variable;
    this.list = list;
    this.body = body;
  }
}

export const releaseNamespace = new Expression('$.Release.Namespace', ({ namespace }) => namespace);
export const allValues = new Expression('$.Values', ({ values }) => values);

/** For a list's item or a field's value. An undefined branch leaves that out, and in a list, a list gives several. */
export function when(condition: Expression, ifSo: unknown, ifNot?: unknown): Choice {
  return new Choice(condition, ifSo, ifNot);
}

export function unless(condition: Expression, ifNot: unknown): Choice {
  return when(not(condition), ifNot);
}

export function not(operand: Expression): Expression {
  return call('not', [operand], ([value]) => !isTrue(value));
}

export function isMissing(operand: Expression): Expression {
  return call('kindIs', ['invalid', operand], ([, value]) => value === undefined);
}

/** Unlike `or`, this keeps an operand that is 0. */
export function withDefault(operand: Expression, fallback: unknown): Expression {
  return call('ternary', [fallback, operand, isMissing(operand)], ([, value]) => value ?? fallback);
}

/** The pattern must mean the same in Go and in JavaScript. */
export function matches(pattern: string, operand: Expression): Expression {
  return call('regexMatch', [pattern, operand], ([, value]) => new RegExp(pattern).test(String(value)));
}

/** Leaves a field out if its value is empty. */
export function optional(value: Expression): Choice {
  return when(value, value);
}

/** Within a list: what `body` gives for each item of another list. By default, the items themselves. */
export function each(name: string, list: Expression, body: (item: Expression) => unknown = (item) => item): Loop {
  const variable = `$${name}`;
  return new Loop(variable, list, body(new Expression(variable, ({ items }) => items?.get(variable))));
}

/** Stops the installation with this message, if it is reached. */
export function refuse(message: string | Expression): Expression {
  return call('fail', [message], ([words]) => {
    throw new Error(String(words));
  });
}

/** The first that is not empty, or else the last. */
export function or(...operands: unknown[]): Expression {
  return call('or', operands, (values) => values.find(isTrue) ?? values.at(-1));
}

/** A map's entry, even an empty one, or `fallback` if it has none. */
export function entryOf(map: Expression, key: string, fallback: unknown): Expression {
  return call('dig', [key, fallback, or(map, {})], ([, , found]) => child(found, key) ?? fallback);
}

export function and(...operands: unknown[]): Expression {
  return call('and', operands, (values) => values.every(isTrue));
}

/** Compares as text, since Helm reads a number as a float from a file and as an integer from `--set`. */
export function isOneOf(operand: unknown, ...others: unknown[]): Expression {
  const texts = [operand, ...others].map((one) => (typeof one === 'string' ? one : text`${one}`));
  return call('eq', texts, ([first, ...rest]) => rest.includes(first));
}

export function text(parts: TemplateStringsArray, ...operands: unknown[]): Expression {
  return call('printf', [parts.join('%v'), ...operands], ([, ...values]) => String.raw({ raw: parts }, ...values));
}

/** The entries of all the maps. Where several have a key, the first wins. */
export function merged(...operands: unknown[]): Expression {
  const maps = operands.toReversed().map((map) => (map instanceof Expression ? or(map, {}) : map));
  return call('mergeOverwrite', [{}, ...maps], (values) => Object.assign({}, ...values));
}

export function call(name: string, operands: readonly unknown[], apply: (values: unknown[]) => unknown): Expression {
  const helm = `(${[name, ...operands.map(operandOf)].join(' ')})`;
  return new Expression(helm, (scope) => apply(operands.map((operand) => evaluate(operand, scope))));
}

export function operandOf(value: unknown): string {
  if (value instanceof Expression) return value.helm;
  if (Array.isArray(value)) return `(${['list', ...value.map(operandOf)].join(' ')})`;
  if (isRecord(value)) return `(${['dict', ...Object.entries(value).flat().map(operandOf)].join(' ')})`;
  return JSON.stringify(value);
}

/** As in Go's templates, all that is empty is false. */
export function isTrue(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.keys(value).length > 0 : Boolean(value);
}

export function evaluate(node: unknown, scope: Scope): unknown {
  if (node instanceof Expression) return node.evaluate(scope);
  if (node instanceof Choice) return evaluate(isTrue(node.condition.evaluate(scope)) ? node.ifSo : node.ifNot, scope);
  if (node instanceof Loop) {
    const list = (node.list.evaluate(scope) ?? []) as unknown[];
    return list.flatMap((item) =>
      evaluate([node.body], { ...scope, items: new Map(scope.items).set(node.variable, item) }),
    );
  }
  if (Array.isArray(node)) return node.flatMap((item) => evaluate(item, scope) ?? []);
  if (!isRecord(node)) return node;
  const entries = Object.entries(node).map(([key, value]) => [key, evaluate(value, scope)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}
