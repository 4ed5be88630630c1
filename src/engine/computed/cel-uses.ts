// Finds what an expression reads, from its syntax tree.
import type { ASTNode } from '@marcbachmann/cel-js';
import type { Path } from '../../api/path.ts';
import { type Field, keyIn, type MetadataKey } from '../../model/key.ts';
import type { Purpose, Uses } from './expression.ts';

/** Something that CEL allows and Heirloom does not. */
export class Misuse extends Error {
  readonly range: { readonly start: number };

  constructor(message: string, { start }: ASTNode) {
    super(message);
    this.range = { start };
  }
}

const variables = ['labels', 'annotations', 'object', 'tables'];
/** The macros whose first argument names a new variable. */
const binders = ['all', 'exists', 'exists_one', 'map', 'filter', 'bind'];
/** Every write changes these, so a value that was computed from one would never come to rest. */
const restless = ['resourceVersion', 'generation', 'managedFields'];

function isNode(value: unknown): value is ASTNode {
  return typeof value === 'object' && value !== null && 'op' in value;
}

export function childrenOf({ op, args }: ASTNode): ASTNode[] {
  return op === 'value' ? [] : ([args] as unknown[]).flat(3).filter(isNode);
}

export function literalOf(node: ASTNode | undefined): string | undefined {
  return node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

/** A variable and the fields that are selected from it. A step is undefined if it is computed. */
export interface Chain {
  readonly variable: string;
  readonly steps: readonly (string | undefined)[];
  readonly indexes: readonly ASTNode[];
}

export function chainOf(node: ASTNode): Chain | undefined {
  if (node.op === 'id') return { variable: node.args, steps: [], indexes: [] };
  if (node.op !== '.' && node.op !== '.?' && node.op !== '[]' && node.op !== '[?]') return undefined;
  const [holder, step] = node.args;
  const chain = chainOf(holder);
  if (!chain) return undefined;
  if (typeof step === 'string') return { ...chain, steps: [...chain.steps, step] };
  return { ...chain, steps: [...chain.steps, literalOf(step)], indexes: [...chain.indexes, step] };
}

/** The map and the keys, for `'team' in labels` and `first(labels, ['team', 'Team'])`. */
function namedKeys(node: ASTNode): [ASTNode, (string | undefined)[]] | undefined {
  if (node.op === 'in') return [node.args[1], [literalOf(node.args[0])]];
  if (node.op !== 'call' || node.args[0] !== 'first') return undefined;
  const [map, keys] = node.args[1];
  return map && keys?.op === 'list' ? [map, keys.args.map(literalOf)] : undefined;
}

export function usesOf(root: ASTNode, purpose: Purpose): Uses {
  const keys = new Set<MetadataKey>();
  const paths = new Map<string, Path>();
  const tables = new Map<string, { read: Set<string>; indexes: Set<string> }>();
  let allKeys = false;

  const note = ({ variable, steps, indexes }: Chain, node: ASTNode): void => {
    const [first, second, third] = steps;
    if (variable === 'labels' || variable === 'annotations') {
      if (first !== undefined) keys.add(keyIn(variable satisfies Field, first));
      else if (purpose === 'test') allKeys = true;
      else
        throw new Misuse(`name the key that is read, as in ${variable}.team or ${variable}['example.com/team']`, node);
    } else if (variable === 'tables') {
      if (first === undefined) throw new Misuse('name the table, as in tables.teams[labels.team].owner', node);
      const use = tables.get(first) ?? { read: new Set(), indexes: new Set() };
      tables.set(first, use);
      if (third !== undefined) use.read.add(third);
      for (const index of indexes.map(chainOf))
        if (index?.steps.length === 1 && index.steps[0] !== undefined) use.indexes.add(index.steps[0]);
    } else if (variable === 'object') {
      if (first === undefined || (first === 'metadata' && second === undefined))
        throw new Misuse('name the field that is read, as in object.metadata.name or object.spec.type', node);
      if (first === 'metadata' && restless.includes(second ?? ''))
        throw new Misuse(`metadata.${second} changes with each write, so it cannot be read`, node);
      const path = steps.slice(0, steps.includes(undefined) ? steps.indexOf(undefined) : undefined) as string[];
      paths.set(JSON.stringify(path), path);
    }
  };

  const visit = (node: ASTNode): void => {
    const chain = chainOf(node);
    const [map, names = []] = namedKeys(node) ?? [];
    const holder = map && !names.includes(undefined) ? chainOf(map) : undefined;
    if (node.op === 'rcall' && binders.includes(node.args[0])) {
      const [name] = node.args[2];
      if (name?.op === 'id' && variables.includes(name.args))
        throw new Misuse(`${name.args} is taken: use another name`, name);
    }
    if (chain) note(chain, node);
    else if (holder) for (const name of names) note({ ...holder, steps: [...holder.steps, name] }, node);
    for (const next of (chain ?? holder)?.indexes ?? childrenOf(node)) visit(next);
  };
  visit(root);
  return { keys: [...keys], allKeys, paths: [...paths.values()], tables };
}
