// Compiles and runs CEL. The library has no limit on cost and matches by backtracking, so both are added here.
import { type ASTNode, Environment, EvaluationError, Optional } from '@marcbachmann/cel-js';
import { child, textOf } from '../../util/json.ts';
import { messageOf } from '../../util/message.ts';
import { Pool } from '../../util/pool.ts';
import { chainOf, childrenOf, literalOf, Misuse, usesOf } from './cel-uses.ts';
import {
  costLimit,
  type Evaluated,
  type Expression,
  type Lookup,
  type Outcome,
  type Purpose,
  type Variables,
} from './expression.ts';
import { compilePattern, type Pattern } from './pattern.ts';
import { slug } from './slug.ts';
import { rowKey, type Table } from './table.ts';

/** The parts of a node that the library's types leave out. */
interface Hooks {
  readonly meta: { evaluate(evaluator: unknown, node: unknown, context: unknown): unknown };
  handle?: (operands: unknown[], evaluator: unknown, node: unknown) => unknown;
}

const tooCostly = new Error(`it costs more than the limit of ${costLimit} steps`);
const noneIsSet = new Error('none of the keys has a value');
/** What the evaluation in hand has cost. Evaluations are synchronous, and never nested. */
let spent = 0;

function charge(cost: number): void {
  spent += cost;
  if (spent > costLimit) throw tooCostly;
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length / 16;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + 1 + sizeOf(item), 0);
  return 0;
}

const patterns = new Pool<Pattern | string>(256);

function matches(text: string, source: string): boolean {
  const pattern = patterns.get(source, compilePattern) as Pattern;
  charge((text.length * pattern.size) / 64);
  return pattern.finds(text);
}

function first(map: unknown, keys: readonly string[]): unknown {
  for (const key of keys) {
    const value = map instanceof Map ? map.get(key) : child(map, key);
    if (value !== undefined && value !== null && value !== '') return value;
  }
  throw noneIsSet;
}

function replace(text: string, from: string, to: string, most = -1n): string {
  let done = 0n;
  return text.replaceAll(from, () => (most < 0 || done++ < most ? to : from));
}

const environment = new Environment({
  enableOptionalTypes: true,
  homogeneousAggregateLiterals: false,
  limits: { maxAstNodes: 512, maxDepth: 32 },
})
  .registerVariable('labels', 'map<string, string>')
  .registerVariable('annotations', 'map<string, string>')
  .registerVariable('object', 'dyn')
  .registerVariable('tables', 'map<string, map<string, map<string, string>>>')
  .registerFunction('first(map, list<string>): dyn', first)
  .registerFunction('slug(string): string', slug)
  .registerFunction('matches(string, string): bool', matches)
  .registerFunction('string.matchesRe2(string): bool', matches)
  .registerFunction('string.replace(string, string): string', replace)
  .registerFunction('string.replace(string, string, int): string', replace);

function everyNode(node: ASTNode): ASTNode[] {
  return [node, ...childrenOf(node).flatMap(everyNode)];
}

/** Sends `matches` to RE2. A literal pattern is checked now, and is compiled only once. */
function useRe2(node: ASTNode): void {
  if ((node.op !== 'rcall' && node.op !== 'call') || !node.args[0].startsWith('matches')) return;
  const source = literalOf((node.op === 'rcall' ? node.args[2] : node.args[1]).at(-1));
  const pattern = source === undefined ? 'give matches its pattern in quotes' : patterns.get(source, compilePattern);
  if (typeof pattern === 'string') throw new Misuse(pattern, node);
  if (node.op === 'rcall' && node.args[0] === 'matches') node.args[0] = 'matchesRe2';
}

/** A method can take the size of its receiver times that of its arguments, so that is charged before it runs. */
function meter(node: ASTNode): void {
  const hooks = node as unknown as Hooks;
  const { meta, handle } = hooks;
  const { evaluate } = meta;
  meta.evaluate = (evaluator, self, context) => {
    charge(1);
    const value = evaluate(evaluator, self, context);
    charge(sizeOf(value));
    return value;
  };
  if (node.op !== 'rcall' || !handle) return;
  hooks.handle = (operands, evaluator, self) => {
    charge(sizeOf(operands[0]) * sizeOf(operands.slice(1)));
    return handle(operands, evaluator, self);
  };
}

/** CEL takes only a real `Map`, so one stands in front of the table, to note the look-ups and ignore letter case. */
function noting(table: string, { rows }: Table, lookups: Lookup[]): Map<string, unknown> {
  const get = (key: unknown): unknown => {
    const row = rows.get(rowKey(String(key)));
    lookups.push({ table, key: String(key), row });
    return row?.cells;
  };
  return Object.assign(new Map(), { get });
}

function outcomeOf(result: unknown): Outcome {
  const value = result instanceof Optional ? result.orValue(null) : result;
  if (value === null) return { kind: 'nothing' };
  const text = typeof value === 'bigint' ? String(value) : textOf(value);
  if (text !== undefined) return { kind: 'value', value: text };
  return { kind: 'failed', message: 'it gives something other than a string, a number or a boolean' };
}

function failureOf(error: unknown, lookups: readonly Lookup[]): Outcome {
  if (error === noneIsSet) return { kind: 'nothing' };
  if (!(error instanceof EvaluationError)) return { kind: 'failed', message: messageOf(error) };
  if (error.code === 'optional_value_missing') return { kind: 'nothing' };
  // The library's own words can quote an annotation's value.
  if (error.code !== 'no_such_key')
    return { kind: 'failed', message: `${error.code.replaceAll('_', ' ')} at column ${(error.range?.start ?? 0) + 1}` };
  const chain = error.node && chainOf(error.node);
  const lookup = chain?.variable === 'tables' && chain.steps.length === 2 && lookups.findLast(({ row }) => !row);
  return lookup ? { kind: 'no-row', lookup } : { kind: 'nothing' };
}

function run(program: (variables: object) => unknown, variables: Variables): Evaluated {
  const lookups: Lookup[] = [];
  const tables = new Map([...variables.tables].map(([name, table]) => [name, noting(name, table, lookups)]));
  let outcome: Outcome;
  spent = 0;
  // A missing key is an error in CEL, and a common one. Its stack would cost more than the evaluation.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    outcome = outcomeOf(program({ ...variables, tables }));
  } catch (error) {
    outcome = failureOf(error, lookups);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
  // `||` and `exists` swallow errors, this one too.
  return { outcome: spent > costLimit ? failureOf(tooCostly, lookups) : outcome, lookups, cost: spent };
}

const resultTypes: Record<Purpose, readonly [RegExp, string]> = {
  value: [/^(optional<)?(string|int|uint|double|bool|null|dyn)>?$|^optional$/, 'a string, a number or a boolean'],
  test: [/^(bool|dyn)$/, 'true or false'],
};

/** The remedy for the commonest slips: a template's syntax, a key with a dot, and another language's functions. */
function hintFor(code: string | undefined, text: string): string {
  if (code === 'unknown_variable' || /\{\{|\$\{|\b(labels|annotations)\.\w+[./-]\w+(?![\w(])/.test(text))
    return `; read a label as labels.team or labels['example.com/team'], and put literal text in single quotes`;
  return code === 'no_matching_overload' ? '; text has lowerAscii, upperAscii, trim, replace, split and substring' : '';
}

export function compileExpression(text: string, purpose: Purpose): Expression | string {
  try {
    const program = environment.parse(text);
    const uses = usesOf(program.ast, purpose);
    const nodes = everyNode(program.ast);
    nodes.forEach(useRe2);
    const { error, type = '' } = program.check();
    if (error) throw error;
    const [allowed, wanted] = resultTypes[purpose];
    if (!allowed.test(type)) throw new Misuse(`it must give ${wanted}, and gives ${type}`, program.ast);
    nodes.forEach(meter);
    return { ...uses, text, evaluate: (variables) => run(program, variables) };
  } catch (error) {
    const { range, summary, code } = error as Partial<EvaluationError>;
    return `column ${(range?.start ?? 0) + 1}: ${summary ?? messageOf(error)}${hintFor(code, text)}`;
  }
}
