import type { Engine } from '../../engine/engine.ts';
import { outcomeOf } from '../../engine/explain/explain.ts';
import { type KeyState, type ObjectRef, refTo } from '../../engine/explain/explanation.ts';
import { bundledLinkNames, LinkCatalogue, type LinkInput } from '../../engine/links/catalogue.ts';
import type { Node } from '../../engine/links/graph.ts';
import type { Parent } from '../../engine/links/parents.ts';
import type { PolicyInput } from '../../engine/policies/policy.ts';
import { isLeftAloneKind } from '../../engine/values/targets.ts';
import { isLabel } from '../../model/key.ts';
import { isKind, kinds, type ObjectType } from '../../model/type.ts';
import { append, compareText } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';

export interface TreeLabel {
  readonly key: string;
  readonly state: KeyState;
  /** The effective value. */
  readonly value?: string | undefined;
  readonly present?: string | undefined;
}

export interface TreeRow {
  readonly object: ObjectRef;
  readonly depth: number;
  /** The index of the row that it hangs below, and by which link. The root has neither. */
  readonly parent?: number | undefined;
  readonly link?: string | undefined;
  /** One for each column. */
  readonly labels: readonly TreeLabel[];
}

export interface Tree {
  readonly columns: readonly string[];
  /** Each object once, under its best parent, in the order in which they are drawn. */
  readonly objects: readonly TreeRow[];
}

/** No policy can have this name. */
const probeName = '(tree)';
const defaultColumns = 4;

/** A policy that offers nothing, so that the engine follows links that no real policy does. By default, all. */
export function linkProbe(
  root: ObjectType,
  declared: readonly LinkInput[],
  wanted: readonly string[] | undefined,
): PolicyInput {
  const catalogue = new LinkCatalogue(declared, false);
  const known = [...bundledLinkNames, ...declared.map(({ name }) => name)].filter((name) => !catalogue.problem(name));
  const unknown = wanted?.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw new Error(
      `--through: there is no link "${unknown}"${didYouMean(unknown, known) || `; there are ${known.join(', ')}`}`,
    );
  const { cluster, group, kind } = root;
  return {
    name: probeName,
    spec: {
      from: [{ cluster, group, kind }],
      through: [...(wanted ?? known)],
      rules: [{ set: {}, onConflict: 'Keep', fallback: true, podTemplates: false, locked: false }],
      priority: 0,
      mode: 'Enforce',
      onDelete: 'Withdraw',
      admission: false,
    },
  };
}

/** The engine must have a `linkProbe`. By default the columns are the labels that policies give to most of the tree. */
export function treeBelow(engine: Engine, root: Node, keys: readonly string[] | undefined): Tree {
  const { children, handedDown } = walk(engine, root);
  const commonest = [...handedDown].sort(([a, m], [b, n]) => n - m || compareText(a, b)).slice(0, defaultColumns);
  const columns = keys ?? commonest.map(([key]) => key).sort();
  const labelsOf = (node: Node): TreeLabel[] => {
    const plan = columns.length === 0 ? undefined : engine.plan(node);
    const top = plan?.places[0];
    if (!plan || !top) return [];
    return columns.map((key) => {
      const { state, value } = outcomeOf(engine, plan, top, key);
      return { key, state, value, present: node.ownership.present(key) };
    });
  };

  const objects: TreeRow[] = [];
  const stack: { node: Node; depth: number; parent?: number; link?: string }[] = [{ node: root, depth: 0 }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { node, depth, parent, link } = next;
    const index = objects.push({ object: refTo(node.object), depth, parent, link, labels: labelsOf(node) }) - 1;
    for (const child of (children.get(node) ?? []).sort((a, b) => drawingOrder(b.node, a.node)))
      stack.push({ ...child, depth: depth + 1, parent: index });
  }
  return { columns, objects };
}

function drawingOrder({ object: a }: Node, { object: b }: Node): number {
  return (
    Number(isKind(a.type, kinds.namespace)) - Number(isKind(b.type, kinds.namespace)) ||
    compareText(a.type.kind, b.type.kind) ||
    compareText(a.id, b.id)
  );
}

function walk(engine: Engine, root: Node) {
  const through = engine.config.policy(probeName)?.through ?? [];
  const handedDown = new Map<string, number>();
  const parents = new Map<Node, Parent[]>();
  const parentsOf = (node: Node): Parent[] => {
    const { parents: above, rankings } = engine.plan(node).decision;
    for (const key of rankings.keys()) if (isLabel(key)) handedDown.set(key, (handedDown.get(key) ?? 0) + 1);
    const linked = above.found.filter(({ use, node: parent }) => through.includes(use.link) && parent !== node);
    return linked.sort((a, b) => Number(a.use.link === 'namespace') - Number(b.use.link === 'namespace'));
  };

  /** In the order of discovery, with the parent that led to each. */
  const found = new Map<Node, Parent | undefined>([[root, undefined]]);
  for (const node of found.keys()) {
    for (const child of engine.childrenOf(node)) {
      if (found.has(child) || isLeftAloneKind(child.object.type)) continue;
      const above = parents.get(child) ?? parentsOf(child);
      parents.set(child, above);
      const edge = above.find((parent) => parent.node === node);
      if (edge) found.set(child, edge);
    }
  }

  const preferred = new Map<Node, { node: Node; link: string }[]>();
  for (const node of found.keys()) {
    const best = node === root ? undefined : parents.get(node)?.find((parent) => found.has(parent.node));
    if (best) append(preferred, best.node, { node, link: best.use.link });
  }
  // Objects that are each other's best parents would hang from nothing: the first goes below the one that led to it.
  const children = new Map<Node, { node: Node; link: string }[]>();
  const placed = new Set<Node>();
  for (const [start, edge] of found) {
    if (placed.has(start)) continue;
    if (edge) append(children, edge.node, { node: start, link: edge.use.link });
    const below = [start];
    placed.add(start);
    for (const node of below) {
      for (const child of preferred.get(node) ?? []) {
        if (placed.has(child.node)) continue;
        placed.add(child.node);
        below.push(child.node);
        append(children, node, child);
      }
    }
  }
  return { children, handedDown };
}
