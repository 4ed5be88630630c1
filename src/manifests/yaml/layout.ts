import { isRecord, type Location } from '../../util/json.ts';

/**
 * A value and where its text is. This is all that outlives the parser, whose own trees are many
 * times larger. `start` is after any anchor or tag; an empty value has `start === end`.
 */
export interface Layout {
  readonly type: 'map' | 'list' | 'scalar' | 'alias';
  readonly value: unknown;
  readonly start: number;
  readonly end: number;
  readonly flow: boolean;
  /** Whether an anchor or a tag stands before it. */
  marked: boolean;
  /** A map's entries, a list's items, or the one node that an alias stands for. */
  readonly children: readonly Layout[];
  /** For an entry of a map, its key. */
  key: string | typeof mergeKey;
  keyStart: number;
  keyEnd: number;
}

/** The key `<<`, whose value's entries count as the map's own. */
export const mergeKey = Symbol('<<');

const none: readonly Layout[] = [];

export function layout(
  type: Layout['type'],
  value: unknown,
  start: number,
  end: number,
  flow: boolean,
  marked: boolean,
  children: readonly Layout[],
): Layout {
  return { type, value, start, end, flow, marked, children, key: '', keyStart: start, keyEnd: start };
}

export function scalarLayout(value: unknown, start: number, end: number): Layout {
  return layout('scalar', value, start, end, false, false, none);
}

/** Makes a node an entry of a map. */
export function keyed(node: Layout, key: Layout['key'], keyStart: number, keyEnd: number): Layout {
  node.key = key;
  node.keyStart = keyStart;
  node.keyEnd = keyEnd;
  return node;
}

/** The entries that a `<<` with this value brings: of several maps, the first wins. */
export function mergedFields(value: unknown): Record<string, unknown> | undefined {
  const maps: unknown[] = Array.isArray(value) ? value : [value];
  return maps.every(isRecord) ? Object.fromEntries(maps.toReversed().flatMap(Object.entries)) : undefined;
}

export function resolved(node: Layout): Layout {
  return (node.type === 'alias' && node.children[0]) || node;
}

/** The node that gives a map's key or a list's item its value, through aliases and merges. */
export function childLayout(parent: Layout, step: string | number): Layout | undefined {
  const { children, type } = resolved(parent);
  if (typeof step === 'number') return type === 'list' ? children[step] : undefined;
  if (type !== 'map') return undefined;
  const own = children.find((entry) => entry.key === step);
  if (own) return own;
  const merges = children.filter((entry) => entry.key === mergeKey).reverse();
  const maps = merges.flatMap((merge) => (resolved(merge).type === 'list' ? resolved(merge).children : [merge]));
  return maps.map((map) => childLayout(map, step)).find(Boolean);
}

/** The node at a path, or at the nearest part of it that is written. */
export function layoutAt(root: Layout, path: Location): Layout {
  let node = root;
  for (const step of path) {
    const next = childLayout(node, step);
    if (!next) break;
    node = next;
  }
  return node;
}
