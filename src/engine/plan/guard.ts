import { parsePath } from '../../api/path.ts';
import { isLabel, type Labels } from '../../model/key.ts';
import { select } from '../../model/paths.ts';
import { type Selecting, selecting } from '../../model/selecting.ts';
import { type Selector, selectorFrom, selectorFromMap, selects } from '../../model/selectors.ts';
import { describeObject, describeType, isKind, type ObjectType } from '../../model/type.ts';
import { addCount, setOrDelete } from '../../util/collections.ts';
import { MultiMap } from '../../util/multimap.ts';
import { Pool } from '../../util/pool.ts';
import { Waiters } from '../../util/waiters.ts';
import type { Node } from '../links/graph.ts';
import { keyFrom } from '../links/join.ts';
import { isUnlistable, type Visibility } from '../links/visibility.ts';
import type { Change } from './change.ts';
import type { Problem } from './problems.ts';

interface Indexed {
  readonly node: Node;
  readonly kind: Selecting;
  readonly selector: Selector;
  readonly buckets: readonly string[];
}

const selectorPaths = new Map(selecting.map((kind) => [kind, parsePath(kind.path)]));

export type Withhold = (change: Change, reason: Problem['reason'], detail?: string, remedy?: string) => void;

const selectorsByType = new Pool<readonly Selecting[]>();

function selectorsOf(type: ObjectType): readonly Selecting[] {
  return selectorsByType.get(type.id, () =>
    selecting.filter(({ selects }) => selects.some((kind) => isKind(type, kind))),
  );
}

/** Keeps label changes from changing what a Service, a workload controller or a disruption budget selects. */
export class SelectorGuard {
  readonly #indexed = new Map<Node, Indexed>();
  /** Each selector is filed under one label that it requires, so only those that could match are tried. */
  readonly #buckets = new MultiMap<string, Indexed>();
  /** How many selectors read each key. Most handed-down keys are read by none. */
  readonly #readers = new Map<string, number>();
  /** The objects that each selector holds back. */
  readonly #blocked = new Waiters<Node, Node>();
  readonly #isAdded: (node: Node) => boolean;

  constructor(isAdded: (node: Node) => boolean) {
    this.#isAdded = isAdded;
  }

  /** Indexes an object's selector, if it has one. Returns the objects that its previous selector held back. */
  put(node: Node): Iterable<Node> {
    const { type, namespace, body } = node.object;
    const kind = selecting.find((each) => isKind(type, each));
    if (!kind) return [];
    const [stored] = select(body, selectorPaths.get(kind) ?? []);
    const selector = kind.form === 'map' ? selectorFromMap(stored) : selectorFrom(stored);
    if (JSON.stringify(selector) === JSON.stringify(this.#indexed.get(node)?.selector ?? [])) return [];
    const released = this.remove(node);

    const scope = keyFrom(type.cluster, namespace);
    const sizeOf = (buckets: readonly string[]): number =>
      buckets.reduce((sum, name) => sum + this.#buckets.count(name), 0);
    const [buckets = [scope]] = selector
      .filter(({ operator }) => operator === 'In')
      .map(({ key, values }) => values.map((value) => keyFrom(scope, key, value)))
      .sort((a, b) => sizeOf(a) - sizeOf(b));
    const indexed = { node, kind, selector, buckets };
    this.#indexed.set(node, indexed);
    for (const name of buckets) this.#buckets.add(name, indexed);
    for (const { key } of selector) addCount(this.#readers, key, 1);
    return released;
  }

  remove(node: Node): Iterable<Node> {
    this.#blocked.forget(node);
    const indexed = this.#indexed.get(node);
    if (!indexed) return [];
    this.#indexed.delete(node);
    for (const name of indexed.buckets) this.#buckets.delete(name, indexed);
    for (const { key } of indexed.selector) addCount(this.#readers, key, -1);
    return this.#blocked.release(node);
  }

  /** Returns the changes that may be made together. All must be in one place. */
  allow(node: Node, changes: readonly Change[], visibility: Visibility, withhold: Withhold): readonly Change[] {
    const relabels = (change: Change): boolean => isLabel(change.key) && change.from !== change.to;
    const metadata = changes.find(relabels)?.place.ownership.metadata;
    if (!metadata) return changes;
    const { cluster } = metadata.type;
    const kinds = selectorsOf(metadata.type);
    if (kinds.length === 0) return changes;

    let allowed = changes;
    const drop = (blocks: (change: Change) => boolean, reason: Problem['reason'], detail: string): void => {
      for (const change of allowed) if (relabels(change) && blocks(change)) withhold(change, reason, detail);
      allowed = allowed.filter((change) => !(relabels(change) && blocks(change)));
    };
    const unlistable = kinds.find((kind) => isUnlistable(visibility, { cluster, ...kind }));
    if (unlistable) drop(() => true, 'SelectorUnknown', describeType({ cluster, ...unlistable }));

    // Dropping one key can make the others change another selection, so look again each time.
    while (allowed.some((change) => relabels(change) && this.#readers.has(change.key))) {
      const after = new Map(metadata.values);
      for (const { key, to } of allowed) setOrDelete(after, key, to);
      const changed = this.#changedSelector(keyFrom(cluster, node.object.namespace), kinds, metadata.values, after);
      if (!changed) break;
      if (this.#isAdded(node)) this.#blocked.add(changed.node, node);
      const isRead = (change: Change): boolean => changed.selector.some(({ key }) => key === change.key);
      drop(isRead, 'SelectorGuard', describeObject(changed.node.object));
    }
    return allowed;
  }

  /** Finds a selector that matches only one of the two sets of labels. It takes the first by name, to be stable. */
  #changedSelector(
    scope: string,
    kinds: readonly Selecting[],
    before: Labels & Iterable<[string, string]>,
    after: Labels & Iterable<[string, string]>,
  ): Indexed | undefined {
    const labels = [...before, ...after].filter(([key]) => this.#readers.has(key));
    let found: Indexed | undefined;
    for (const name of new Set([scope, ...labels.map(([key, value]) => keyFrom(scope, key, value))])) {
      for (const indexed of this.#buckets.get(name)) {
        if (!kinds.includes(indexed.kind) || selects(indexed.selector, before) === selects(indexed.selector, after))
          continue;
        if (!found || indexed.node.object.id < found.node.object.id) found = indexed;
      }
    }
    return found;
  }
}
