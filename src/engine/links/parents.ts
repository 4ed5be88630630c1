import { compareText } from '../../util/collections.ts';
import type { JoinIndex, JoinUse, Node } from './graph.ts';
import { hidesParents, type Sight } from './visibility.ts';

export interface Parent {
  readonly node: Node;
  readonly use: JoinUse;
  readonly leads: boolean;
}

/** What lies directly above an object, by all followed links. */
export interface Kin {
  /** Within each link, best first. */
  readonly parents: Parent[];
  /** The joins by which it has a parent that does not exist or cannot be seen. */
  readonly missing: JoinUse[];
}

function byPrecedence(a: Parent, b: Parent): number {
  const [x, y] = [a.node.object, b.node.object];
  return (
    Number(b.leads) - Number(a.leads) ||
    compareText(x.type.kind, y.type.kind) ||
    compareText(x.name, y.name) ||
    compareText(x.id, y.id)
  );
}

export function kinOf(node: Node, sight: Sight): Kin {
  const kin: Kin = { parents: [], missing: [] };
  const { ties } = node;
  let keys: string[] = [];
  ties.forEach(({ index, side, key }, position) => {
    if (side === 'children' && index.use.followed) keys.push(key);
    if (keys.length === 0 || ties[position + 1]?.index === index) return;
    addJoin(kin, node, index, keys, sight);
    keys = [];
  });
  if (kin.parents.length > 1) kin.parents.sort(byPrecedence);
  return kin;
}

function addJoin(kin: Kin, child: Node, index: JoinIndex, keys: string[], sight: Sight): void {
  const { use } = index;
  const { join } = use;
  const { closeness } = join;
  if (closeness) keys.sort((a, b) => closeness(b) - closeness(a));

  let matched: string | undefined;
  let missing = 0;
  for (const key of keys) {
    if (closeness && matched !== undefined && closeness(key) < closeness(matched)) break;
    const before = kin.parents.length;
    const rivals = index.parents.get(key);
    for (const node of rivals) {
      if (join.accepts?.(node, child, rivals) !== false)
        kin.parents.push({ node, use, leads: join.leads?.(node, child) ?? false });
    }
    if (kin.parents.length > before) matched = key;
    else if (join.isMissing?.(child, index.bystanders.get(key)) ?? index.bystanders.count(key) === 0) missing++;
  }

  // With a separator the keys are guesses at one parent. Without, each names a parent.
  const named = closeness ? missing === keys.length : missing > 0;
  if (join.naming === 'named' ? named : hidesParents(sight, join, child.object.type)) kin.missing.push(use);
}
