import {
  bundledLinkNames,
  type Engine,
  type Inputs,
  isLeftAloneKind,
  type KeyState,
  LinkCatalogue,
  type ObjectHandle,
  type Outline,
  type PolicyInput,
  reservedLinkNames,
} from '../../engine/index.ts';
import { isLabel } from '../../model/key.ts';
import { type ObjectRef, refTo } from '../../model/object-ref.ts';
import { isKind, kinds, type ObjectType } from '../../model/type.ts';
import type { Forecast } from '../../oneshot/forecast.ts';
import { append, compareText } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';

export interface TreeLabel {
  readonly key: string;
  readonly state: KeyState;
  /** The effective value. */
  readonly value?: string | undefined;
  readonly present?: string | undefined;
  /** Set if a sync would not write the effective value. */
  readonly withheld?: boolean | undefined;
}

export interface TreeRow {
  readonly object: ObjectRef;
  readonly depth: number;
  /** The index of the parent's row. The root has no `parent` and no `link`. */
  readonly parent?: number | undefined;
  readonly link?: string | undefined;
  /** There is one label for each column. */
  readonly labels: readonly TreeLabel[];
}

export interface Tree {
  readonly columns: readonly string[];
  /** Each object once, under its best parent, in the order in which they are drawn. */
  readonly objects: readonly TreeRow[];
}

type Parent = Outline['parents'][number];
type Below = { handle: ObjectHandle; link: string };

/** No policy can have this name. */
const probeName = '(tree)';
const defaultColumns = 4;

/**
 * A policy that offers nothing. It makes the engine follow the wanted links even if no real policy does. By default
 * those are all links but the everyday ones, which would move objects in a tree and so count only if a policy names them.
 */
export function linkProbe(
  root: ObjectType,
  { policies, links: declared }: Inputs,
  wanted: readonly string[] | undefined,
): PolicyInput {
  const catalogue = new LinkCatalogue(declared, false);
  const usable = (names: readonly string[]): string[] =>
    [...new Set([...names, ...declared.map(({ name }) => name)])].filter((name) => !catalogue.problem(name));
  const known = usable(bundledLinkNames);
  const named = policies.flatMap(({ spec }) => spec?.through ?? []).filter((name) => catalogue.isBundled(name));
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
      through: [...(wanted ?? usable([...reservedLinkNames, ...named]))],
      rules: [{ set: {}, onConflict: 'Keep', fallback: true, podTemplates: false, locked: false }],
      priority: 0,
      mode: 'Enforce',
      onDelete: 'Withdraw',
      admission: false,
    },
  };
}

/** The engine must be configured with a `linkProbe`. The default columns are the labels offered to the most objects. */
export function treeBelow(forecast: Forecast, root: ObjectHandle, keys: readonly string[] | undefined): Tree {
  const { engine } = forecast.snapshot;
  const { children, handedDown } = walk(engine, root);
  const commonest = [...handedDown].sort(([a, m], [b, n]) => n - m || compareText(a, b)).slice(0, defaultColumns);
  const columns = keys ?? commonest.map(([key]) => key).sort();
  const labelsOf = (handle: ObjectHandle): TreeLabel[] => {
    if (columns.length === 0) return [];
    const { outcome } = engine.outline(handle);
    return columns.map((key) => {
      const { state, value } = outcome(key);
      const withheld = value !== forecast.at('after', handle).ownership.present(key) || undefined;
      return { key, state, value, present: forecast.at('now', handle).ownership.present(key), withheld };
    });
  };

  const objects: TreeRow[] = [];
  const stack: { handle: ObjectHandle; depth: number; parent?: number; link?: string }[] = [{ handle: root, depth: 0 }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { handle, depth, parent, link } = next;
    const index = objects.push({ object: refTo(handle.object), depth, parent, link, labels: labelsOf(handle) }) - 1;
    for (const child of (children.get(handle) ?? []).sort((a, b) => drawingOrder(b.handle, a.handle)))
      stack.push({ ...child, depth: depth + 1, parent: index });
  }
  return { columns, objects };
}

function drawingOrder({ object: a }: ObjectHandle, { object: b }: ObjectHandle): number {
  return (
    Number(isKind(a.type, kinds.namespace)) - Number(isKind(b.type, kinds.namespace)) ||
    compareText(a.type.kind, b.type.kind) ||
    compareText(a.id, b.id)
  );
}

function walk(engine: Engine, root: ObjectHandle) {
  const through = engine.config.policy(probeName)?.through ?? [];
  const handedDown = new Map<string, number>();
  const parents = new Map<ObjectHandle, Parent[]>();
  const parentsOf = (handle: ObjectHandle): Parent[] => {
    const { parents: above, offered } = engine.outline(handle);
    for (const key of offered) if (isLabel(key)) handedDown.set(key, (handedDown.get(key) ?? 0) + 1);
    const linked = above.filter(({ link, handle: parent }) => through.includes(link) && parent !== handle);
    return linked.sort((a, b) => Number(a.link === 'namespace') - Number(b.link === 'namespace'));
  };

  /** The objects in the order in which they were found, each with the parent that led to it. */
  const found = new Map<ObjectHandle, Parent | undefined>([[root, undefined]]);
  for (const handle of found.keys()) {
    for (const child of engine.children(handle)) {
      if (found.has(child) || isLeftAloneKind(child.object.type)) continue;
      const above = parents.get(child) ?? parentsOf(child);
      parents.set(child, above);
      const edge = above.find((parent) => parent.handle === handle);
      if (edge) found.set(child, edge);
    }
  }

  const preferred = new Map<ObjectHandle, Below[]>();
  for (const handle of found.keys()) {
    const best = handle === root ? undefined : parents.get(handle)?.find((parent) => found.has(parent.handle));
    if (best) append(preferred, best.handle, { handle, link: best.link });
  }
  // Objects that are each other's best parents would be cut off from the root. So the first one that was found goes
  // below the object that led to it.
  const children = new Map<ObjectHandle, Below[]>();
  const placed = new Set<ObjectHandle>();
  for (const [start, edge] of found) {
    if (placed.has(start)) continue;
    if (edge) append(children, edge.handle, { handle: start, link: edge.link });
    const below = [start];
    placed.add(start);
    for (const handle of below) {
      for (const child of preferred.get(handle) ?? []) {
        if (placed.has(child.handle)) continue;
        placed.add(child.handle);
        below.push(child.handle);
        append(children, handle, child);
      }
    }
  }
  return { children, handedDown };
}
