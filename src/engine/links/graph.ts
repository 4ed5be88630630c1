import { localCluster } from '../../api/names.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { isKind, kinds, type ObjectType } from '../../model/type.ts';
import { emptyList, sameList } from '../../util/collections.ts';
import { MultiMap } from '../../util/multimap.ts';
import { Pool } from '../../util/pool.ts';
import type { Ownership } from '../ledger/ownership.ts';
import type { NamespaceLabels } from '../match/matcher.ts';
import type { Subject } from '../match/read.ts';
import type { Observed } from '../objects/observed.ts';
import { namespaceJoin, namespaceKey } from './builtin.ts';
import { type Join, keyFrom } from './join.ts';

/** One object in the graph. It stays the same node through every version of the object. */
export interface Node extends Subject {
  object: Observed;
  ownership: Ownership;
  templates: readonly Ownership[];
  indexEntries: readonly IndexEntry[];
  /** The marks of the tables and rows that its last evaluation read. */
  rows?: readonly string[];
  /** The same for its requirements, which are judged apart from that. */
  judgedRows?: readonly string[];
}

export interface JoinUse {
  readonly link: string;
  readonly join: Join;
  /** Whether values flow along the join. Some joins are indexed only for lookups. */
  readonly followed: boolean;
  /** Counts only for a child to which no other link gives a parent. */
  readonly weak?: boolean;
  /** Set if it comes from a MetadataPolicy. It then joins only objects of that namespace, and only for its policies. */
  readonly namespace?: string | undefined;
  /** The types that no child names. Their objects are not indexed as parents. */
  readonly childless?: ((type: ObjectType) => boolean) | undefined;
}

/** Both sides of one join, by key. Edges are never stored: they are the pairs that share a key. */
export class JoinIndex {
  readonly use: JoinUse;
  readonly parents = new MultiMap<string, Node>();
  readonly bystanders = new MultiMap<string, Node>();
  readonly children = new MultiMap<string, Node>();

  constructor(use: JoinUse) {
    this.use = use;
  }
}

/** A node's place in an index. */
interface IndexEntry {
  readonly index: JoinIndex;
  readonly side: 'parents' | 'bystanders' | 'children';
  readonly key: string;
}

interface Sides {
  readonly index: JoinIndex;
  readonly parent: boolean;
  readonly child: boolean;
  /** Siblings have equal index entries, and share them. */
  readonly childEntries: Pool<IndexEntry>;
}

function sameIndexEntry(a: IndexEntry, b: IndexEntry): boolean {
  return a.index === b.index && a.side === b.side && a.key === b.key;
}

/** Whether two lists of index entries lead to the same parents. */
export function sameWayUp(a: readonly IndexEntry[], b: readonly IndexEntry[]): boolean {
  const leadsUp = ({ index, side }: IndexEntry): boolean => side === 'children' && index.use.followed;
  return sameList(a.filter(leadsUp), b.filter(leadsUp), sameIndexEntry);
}

/** Indexes parents and children. `uses` must include the `namespace` join. */
export class Graph {
  indexes: readonly JoinIndex[] = emptyList;
  readonly #namespaces: JoinIndex | undefined;
  #sides = new Pool<readonly Sides[]>();
  #lastEntries: readonly IndexEntry[] = emptyList;

  constructor(uses: readonly JoinUse[]) {
    this.setUses(uses);
    this.#namespaces = this.indexes.find(({ use }) => use.join === namespaceJoin);
  }

  /** Keeps the indexes of the uses that stay. The caller must reindex the nodes that the others concern. */
  setUses(uses: readonly JoinUse[]): void {
    const known = new Map(this.indexes.map((index) => [index.use, index]));
    this.indexes = uses.map((use) => known.get(use) ?? new JoinIndex(use));
    this.#sides = new Pool();
  }

  /** The Namespace that a subject is in, or is. */
  namespaceOf(subject: Subject): Subject | undefined {
    const { object } = subject;
    if (isKind(object.type, kinds.namespace)) return subject;
    const [namespace] =
      this.#namespaces?.parents.get(namespaceKey(object.type.cluster, namespaceOf(object))) ?? emptyList;
    return namespace;
  }

  membersOf({ object }: Subject): Iterable<Node> {
    return this.#namespaces?.children.get(namespaceKey(object.type.cluster, object.name)) ?? emptyList;
  }

  /** Links read only own values, and that goes for a namespace's labels too. */
  readonly ownNamespaceLabels: NamespaceLabels = (subject) => this.namespaceOf(subject)?.ownership;

  /** Where a subject belongs in the indexes. The entries of one index are adjacent. */
  indexEntriesOf(subject: Subject): readonly IndexEntry[] {
    const indexEntries: IndexEntry[] = [];
    for (const { index, parent, child, childEntries } of this.#sidesOf(subject.object.type)) {
      const { join, namespace } = index.use;
      if (namespace && (namespace !== namespaceOf(subject.object) || subject.object.type.cluster !== localCluster))
        continue;
      if (child) {
        for (const key of join.childKeys(subject, this.ownNamespaceLabels)) {
          indexEntries.push(childEntries.get(key, () => ({ index, side: 'children', key })));
        }
      }
      if (parent && !index.use.childless?.(subject.object.type)) {
        const side = join.isParent?.(subject, this.ownNamespaceLabels) === false ? 'bystanders' : 'parents';
        for (const key of join.parentKeys(subject, this.ownNamespaceLabels)) indexEntries.push({ index, side, key });
      }
    }
    // Siblings arrive together, and share one list. It is copied to drop the array's spare capacity.
    if (!sameList(indexEntries, this.#lastEntries)) this.#lastEntries = indexEntries.slice();
    return this.#lastEntries;
  }

  /**
   * Replaces a node's index entries, and calls `touch` for each child that gained or lost it as a parent. Returns
   * whether the entries changed.
   */
  reindex(node: Node, indexEntries: readonly IndexEntry[], touch: (child: Node) => void): boolean {
    const before = node.indexEntries;
    if (sameList(before, indexEntries, sameIndexEntry)) return false;
    for (const { index, side, key } of before) index[side].delete(key, node);
    for (const { index, side, key } of indexEntries) index[side].add(key, node);
    node.indexEntries = indexEntries;
    for (const { index, side, key } of [...this.#onlyIn(before, indexEntries), ...this.#onlyIn(indexEntries, before)]) {
      // A child depends only on whether there is a bystander, and not on how many there are.
      if (side === 'bystanders' && !index.use.join.isMissing && index.bystanders.count(key) > 1) continue;
      for (const child of index.children.get(key)) touch(child);
    }
    return true;
  }

  /** A node's possible children by the followed joins, or by the `wanted` ones. A child may come up twice. */
  *childrenOf(node: Node, wanted?: (use: JoinUse) => boolean): Iterable<Node> {
    for (const { index, side, key } of node.indexEntries) {
      if (side === 'parents' && (wanted ? wanted(index.use) : index.use.followed)) yield* index.children.get(key);
    }
  }

  /** The parent entries that have children, and that are in the first list but not in the second, or retested. */
  #onlyIn(indexEntries: readonly IndexEntry[], others: readonly IndexEntry[]): IndexEntry[] {
    const relevant = indexEntries.filter(
      ({ index, side, key }) => side !== 'children' && index.children.count(key) > 0,
    );
    if (relevant.length === 0 || others.length === 0) return relevant;
    const name = ({ index, side, key }: IndexEntry): string => keyFrom(String(this.indexes.indexOf(index)), side, key);
    const known = new Set(others.map(name));
    return relevant.filter((entry) => entry.index.use.join.retests || !known.has(name(entry)));
  }

  #sidesOf(type: ObjectType): readonly Sides[] {
    return this.#sides.get(type.id, () =>
      this.indexes
        .map((index) => ({
          index,
          parent: index.use.join.parentType(type),
          child: index.use.join.childType(type),
          childEntries: new Pool<IndexEntry>(256),
        }))
        .filter(({ parent, child }) => parent || child),
    );
  }
}
