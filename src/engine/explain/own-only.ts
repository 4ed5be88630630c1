// Links and selectors read only own values. This finds what they would match if handed-down values counted too.
import { describeKey, type MetadataKey } from '../../model/key.ts';
import { refTo } from '../../model/object-ref.ts';
import { describeObject } from '../../model/type.ts';
import { append } from '../../util/collections.ts';
import { Ownership } from '../ledger/ownership.ts';
import { identityLink } from '../links/catalogue.ts';
import type { Graph, JoinIndex, Node } from '../links/graph.ts';
import type { Parent } from '../links/parents.ts';
import { type Matcher, matchesAny, type NamespaceLabels } from '../match/matcher.ts';
import type { Subject } from '../match/read.ts';
import type { EvaluationContext } from '../values/policy-match.ts';
import type { Unlinked } from './explanation.ts';

type View = (subject: Subject) => Subject;

/** Reads an object's handed-down values as its own, but for one key. */
function asOwn(subject: Subject, except?: MetadataKey): Subject {
  const { metadata, ledger } = subject.ownership;
  if (ledger.mine.size === 0) return subject;
  const mine = new Map([...ledger.mine].filter(([key]) => key === except));
  return {
    object: subject.object,
    templates: subject.templates,
    ownership: new Ownership(metadata, { ...ledger, mine }),
  };
}

/** If a test passes once handed-down values count, this names the first without which it does not. */
function decisive(holders: readonly (Subject | undefined)[], passes: (view: View) => boolean): string | undefined {
  if (!passes(asOwn)) return undefined;
  for (const holder of holders) {
    for (const key of holder?.ownership.ledger.mine.keys() ?? []) {
      if (holder && !passes((each) => asOwn(each, each === holder ? key : undefined)))
        return `the ${describeKey(key)} of ${describeObject(holder.object)} is handed down`;
    }
  }
  return undefined;
}

/** The end of the message that some matchers do not match an object. It is empty unless own values are the cause. */
export function ownOnlyNote(matchers: readonly Matcher[], node: Node, { namespaceLabels }: EvaluationContext): string {
  const cause = decisive([node], (view) => matchesAny(matchers, view(node), namespaceLabels));
  return cause ? `: ${cause}, and matchers read only own values` : '';
}

/** Finds the parents that objects lack for this reason. It caches, so make a new one when the engine changes. */
export class UnlinkedParents {
  readonly #graph: Graph;
  readonly #nodes: () => Iterable<Node>;
  readonly #parents = new Map<JoinIndex, Map<string, Node[]>>();

  constructor(graph: Graph, nodes: () => Iterable<Node>) {
    this.#graph = graph;
    this.#nodes = nodes;
  }

  of(child: Node, found: readonly Parent[]): Unlinked[] {
    const graph = this.#graph;
    const labelsIn =
      (view: View): NamespaceLabels =>
      (subject) => {
        const namespace = graph.namespaceOf(subject);
        return namespace && view(namespace).ownership;
      };
    return graph.indexes.flatMap((index) => {
      const { link, join, followed } = index.use;
      // The identity link is the one that does read handed-down values.
      if (!followed || link === identityLink || !join.childType(child.object.type)) return [];
      const candidates = join
        .childKeys(asOwn(child), labelsIn(asOwn))
        .flatMap((key) => [...index.parents.get(key), ...index.bystanders.get(key), ...this.#byHandedDown(index, key)]);
      return [...new Set(candidates)].flatMap((parent) => {
        if (parent === child || found.some(({ node, use }) => node === parent && use.link === link)) return [];
        const cause = decisive([child, parent, graph.namespaceOf(child), graph.namespaceOf(parent)], (view) => {
          const [above, below, labels] = [view(parent), view(child), labelsIn(view)];
          const keys = join.parentKeys(above, labels);
          return (
            join.childKeys(below, labels).some((key) => keys.includes(key)) &&
            join.isParent?.(above, labels) !== false &&
            join.accepts?.(above, below, [above]) !== false
          );
        });
        return cause
          ? { object: refTo(parent.object), link, message: `${cause}, and links match only own values` }
          : [];
      });
    });
  }

  /** The objects that would be indexed as parents under a key, but are not. */
  #byHandedDown(index: JoinIndex, key: string): readonly Node[] {
    let byKey = this.#parents.get(index);
    if (!byKey) {
      byKey = new Map();
      this.#parents.set(index, byKey);
      const { join } = index.use;
      const labels = this.#graph.ownNamespaceLabels;
      for (const node of this.#nodes()) {
        if (node.ownership.ledger.mine.size === 0 || !join.parentType(node.object.type)) continue;
        const own = new Set(join.parentKeys(node, labels));
        for (const each of join.parentKeys(asOwn(node), labels)) if (!own.has(each)) append(byKey, each, node);
      }
    }
    return byKey.get(key) ?? [];
  }
}
