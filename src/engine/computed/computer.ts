import { formatPath } from '../../api/path.ts';
import { isLabel, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { emptyList, emptyMap } from '../../util/collections.ts';
import { Pool } from '../../util/pool.ts';
import type { Node } from '../links/graph.ts';
import { valuesAt } from '../match/read.ts';
import type { Configuration } from '../policies/configuration.ts';
import type { Policy } from '../policies/policy.ts';
import { costLimit, type Evaluated, type Expression, type Lookup, type Outcome } from './expression.ts';
import { objectVariable } from './object.ts';
import type { Table } from './table.ts';
import { rowMark, type Tables } from './tables.ts';

/** One evaluation of an expression. Objects on which it read the same values share one. */
export interface Computation {
  readonly expression: Expression;
  readonly outcome: Outcome | { readonly kind: 'no-table'; readonly message: string };
  /** The effective values that it was given. */
  readonly keys: ReadonlyMap<MetadataKey, string | undefined>;
  readonly lookups: readonly Lookup[];
  readonly cost: number;
  /** The marks of the tables and rows on which it depends. */
  readonly rows: readonly string[];
}

const overBudget: Evaluated = {
  outcome: {
    kind: 'failed',
    message: `the expressions of its namespace's policies together cost more than ${costLimit} steps`,
  },
  lookups: emptyList,
  cost: 0,
};

type Results = Pool<Computation, string | undefined>;

/** A policy's tables are a new object whenever one of them has changed, which ends the results that were kept. */
const results = new WeakMap<Tables, Map<Expression, Results>>();

function resultsOf(tables: Tables, expression: Expression): Results {
  const known = results.get(tables)?.get(expression);
  if (known) return known;
  const pool: Results = new Pool(8192);
  results.set(tables, (results.get(tables) ?? new Map()).set(expression, pool));
  return pool;
}

/** Most expressions read one key, whose value then needs no encoding. */
function nameOf(keys: Computation['keys']): string | undefined {
  return keys.size === 1 ? keys.values().next().value : JSON.stringify([...keys.values()]);
}

/** Evaluates expressions for one object. */
export class Computer {
  readonly #node: Node;
  readonly #config: Configuration;
  /** What tenants' expressions have cost on this object. They share one limit, however many they are. */
  #tenantsCost = 0;
  /** The marks of all the tables and rows that were read. */
  rows: readonly string[] = emptyList;

  constructor(node: Node, config: Configuration) {
    this.#node = node;
    this.#config = config;
  }

  compute(policy: Policy, expression: Expression, keys: Computation['keys']): Computation {
    const tables = this.#config.tablesOf(policy);
    const isTenant = policy.input.namespace !== undefined;
    const evaluate = (): Computation => this.#evaluate(policy, tables, expression, keys);
    let computation: Computation;
    if (isTenant && this.#tenantsCost > costLimit) computation = { ...overBudget, expression, keys, rows: emptyList };
    else if (expression.paths.length > 0 || expression.allKeys) computation = evaluate();
    else computation = resultsOf(tables, expression).get(nameOf(keys), evaluate);
    if (isTenant) this.#tenantsCost += computation.cost;
    this.note(computation.rows);
    return computation;
  }

  note(rows: readonly string[]): void {
    if (this.rows.length === 0) this.rows = rows;
    else if (rows.length > 0 && !rows.every((row) => this.rows.includes(row)))
      this.rows = [...new Set([...this.rows, ...rows])];
  }

  #evaluate(policy: Policy, all: Tables, expression: Expression, keys: Computation['keys']): Computation {
    const names = [...expression.tables.keys()];
    const marks = names.map((name) => rowMark(policy, name));
    const message = names.map((name) => all.get(name)).find((table) => typeof table === 'string');
    if (message !== undefined)
      return { expression, keys, outcome: { kind: 'no-table', message }, lookups: emptyList, cost: 0, rows: marks };

    const [labels, annotations] = [new Map<string, string>(), new Map<string, string>()];
    for (const [key, value] of keys)
      if (value !== undefined) (isLabel(key) ? labels : annotations).set(nameOfKey(key), value);
    const evaluated = expression.evaluate({
      labels,
      annotations,
      object: expression.paths.length > 0 ? objectVariable(this.#node, expression.paths) : emptyMap,
      tables: new Map(names.map((name) => [name, all.get(name) as Table])),
    });
    const rows = [...marks, ...evaluated.lookups.map(({ table, key }) => rowMark(policy, table, key))];
    return { ...evaluated, expression, keys, rows };
  }
}

/** What a computation read on an object, as the expression names it. A field that is no scalar has no value here. */
export function valuesRead(
  { expression, keys }: Computation,
  node: Node,
): { name: string; value?: string | undefined }[] {
  return [
    ...[...keys].map(([key, value]) => ({
      name: formatPath([isLabel(key) ? 'labels' : 'annotations', nameOfKey(key)]),
      value,
    })),
    ...expression.paths.map((path) => ({
      name: formatPath(['object', ...path.map(String)]),
      value: valuesAt(node, path)[0],
    })),
  ];
}
