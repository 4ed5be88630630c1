import { compareText } from '../../util/collections.ts';
import type { Observed } from '../objects/observed.ts';
import type { JoinIndex, JoinUse, Node } from './graph.ts';
import { hidesParents, type Visibility } from './visibility.ts';

export interface Parent {
  readonly node: Node;
  readonly use: JoinUse;
  readonly leads: boolean;
}

/** What lies directly above an object, by the links that some policy follows on it. */
export interface Parents {
  /** Within each link, the best parent comes first. */
  readonly found: Parent[];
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

interface LinkContext {
  readonly visibility: Visibility;
  readonly config: { isFollowedOn(object: Observed, link: string): boolean };
}

/** The graph also has links that only other namespaces' policies follow. Here they would close cycles that none has. */
export function parentsOf(node: Node, { visibility, config }: LinkContext): Parents {
  const parents: Parents = { found: [], missing: [] };
  const { indexEntries } = node;
  let keys: string[] = [];
  indexEntries.forEach(({ index, side, key }, position) => {
    if (side === 'children' && index.use.followed) keys.push(key);
    if (keys.length === 0 || indexEntries[position + 1]?.index === index) return;
    if (config.isFollowedOn(node.object, index.use.link)) addJoin(parents, node, index, keys, visibility);
    keys = [];
  });
  if (parents.found.length > 1) parents.found.sort(byPrecedence);
  return parents;
}

function addJoin(parents: Parents, child: Node, index: JoinIndex, keys: string[], visibility: Visibility): void {
  const { use } = index;
  const { join } = use;
  const { closeness } = join;
  if (closeness) keys.sort((a, b) => closeness(b) - closeness(a));

  let matched: string | undefined;
  let missing = 0;
  for (const key of keys) {
    if (closeness && matched !== undefined && closeness(key) < closeness(matched)) break;
    const before = parents.found.length;
    const rivals = index.parents.get(key);
    for (const node of rivals) {
      if (join.accepts?.(node, child, rivals) !== false)
        parents.found.push({ node, use, leads: join.leads?.(node, child) ?? false });
    }
    if (parents.found.length > before) matched = key;
    else if (join.isMissing?.(child, index.bystanders.get(key)) ?? index.bystanders.count(key) === 0) missing++;
  }

  // With a separator, all the keys are guesses at one parent. Without one, each key names a parent of its own.
  const named = closeness ? missing === keys.length : missing > 0;
  if (join.naming === 'named' ? named : hidesParents(visibility, join, child.object.type)) parents.missing.push(use);
}
