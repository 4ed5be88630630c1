import { createHash } from 'node:crypto';
import { labelValueProblem } from '../../api/keys.ts';
import { localCluster } from '../../api/names.ts';
import { addCount, compareText, sameList } from '../../util/collections.ts';
import { matchesAny, type NamespaceLabels } from '../match/matcher.ts';
import type { Subject } from '../match/read.ts';
import type { Observed } from '../objects/observed.ts';
import type { IdentityKeys } from '../policies/keys.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { identityLink } from './catalogue.ts';
import type { Graph, JoinIndex, JoinUse, Node } from './graph.ts';
import { type Join, keyFrom } from './join.ts';

/** The name that a source's ledger records with its ID. */
export function issuedName({ namespace, name }: Observed): string {
  return namespace ? `${namespace}/${name}` : name;
}

/**
 * A new ID is a hash of the source's UID, in the form of a random UUID. So the engine needs no randomness, and every
 * replica, plan and retry arrives at the same ID. Once it is written, it stays even if the UID changes.
 */
function newId(...seed: string[]): string {
  const hex = createHash('sha256')
    .update(keyFrom(...seed))
    .digest('hex');
  const variant = '89ab'[Number.parseInt(hex.charAt(16), 16) % 4];
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-4${hex.slice(13, 16)}-${variant}${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}

/** The sources that share one ID label, and the objects that carry their IDs. */
export class IdentityFamily {
  readonly rules: readonly Rule[];
  readonly uses: readonly JoinUse[];
  readonly #keys: IdentityKeys;
  readonly #holders: Join;
  readonly #seekers: Join;

  constructor(keys: IdentityKeys, rules: readonly Rule[], followed: boolean) {
    this.#keys = keys;
    this.rules = rules;
    const namespace = rules[0]?.policy.input.namespace;
    const carried =
      (written: boolean): Join['childKeys'] =>
      (subject, labels) => {
        const id = subject.ownership.present(keys.id);
        return id && subject.ownership.ledger.mine.has(keys.id) === written && !this.#isSource(subject, labels)
          ? [id]
          : [];
      };
    const anyType = { naming: 'named', crosses: true, parentType: () => true, childType: () => true } as const;

    // An object that has stopped being a source keeps its ID. It is then no parent, but it is not missing.
    const namesakes: Join = {
      ...anyType,
      parentKeys({ object: { type, name }, ownership }) {
        const id = ownership.get(keys.id);
        return id && ownership.present(keys.name) !== name ? [keyFrom(id, type.kind, name)] : [];
      },
      childKeys({ ownership }) {
        const [id, kind, name] = [keys.id, keys.kind, keys.name].map((key) => ownership.present(key));
        return id && kind && name ? [keyFrom(id, kind, name)] : [];
      },
    };
    this.#holders = {
      ...anyType,
      parentKeys: (subject, labels) => {
        const id = subject.ownership.get(keys.id);
        return id && this.#isSource(subject, labels) ? [id] : [];
      },
      childKeys: carried(false),
      accepts: (parent, _, rivals) => this.#keeper(rivals) === parent,
      isMissing(child) {
        const { ownership, indexEntries } = child as Node;
        const entry = indexEntries.find(({ index, side }) => index.use.join === namesakes && side === 'children');
        if (entry && entry.index.parents.count(entry.key) > 0) return false;
        return ownership.present(keys.name) !== undefined || ownership.ledger.mine.has(keys.id);
      },
    };
    this.#seekers = {
      ...anyType,
      isParent: (subject, labels) => this.#isSource(subject, labels),
      parentType: (type) => rules.some((rule) => rule.policy.mayBeSource(type)),
      parentKeys: ({ object, ownership }) => (ownership.get(keys.id) ? [] : [seekerKey(object)]),
      childKeys({ ownership }) {
        const [kind, name] = [ownership.present(keys.kind), ownership.present(keys.name)];
        return kind && name && ownership.present(keys.id)
          ? [keyFrom(kind, ownership.present(keys.namespace) ?? '', name)]
          : [];
      },
    };
    this.uses = [
      { link: identityLink, join: this.#holders, followed, namespace },
      { link: identityLink, join: { ...this.#holders, childKeys: carried(true) }, followed, namespace, weak: true },
      { link: identityLink, join: this.#seekers, followed: false, namespace },
      { link: identityLink, join: namesakes, followed: false, namespace },
    ];
  }

  /** The ID that a source has, or is to be given. With no `seed`, none is invented. */
  idOf(source: Node, graph: Graph, seed: string): string | undefined {
    const { object, ownership } = source;
    const own = ownership.get(this.#keys.id);
    const rivalsFor = (id: string): Subject[] =>
      [...this.#index(graph, this.#holders).parents.get(id)].filter((rival) => rival.object.id !== object.id);

    if (own) {
      if (!seed || this.#keeper([source, ...rivalsFor(own)]) === source) return own;
    } else {
      const issued = ownership.ledger.ids.get(this.#keys.id);
      const remembered = issued?.issuedTo === issuedName(object) ? [issued.id] : this.#idsBelow(source, graph);
      const recovered = remembered.find((id) => !labelValueProblem(id) && rivalsFor(id).length === 0);
      if (recovered) return recovered;
    }
    return seed ? newId(seed, this.#keys.id, own ?? '') : undefined;
  }

  /** The nodes whose ID or parent may depend on this one. Call it both before and after the node is reindexed. */
  *dependents(node: Node, graph: Graph): Iterable<Node> {
    for (const { index, side, key } of node.indexEntries) {
      if (index.use.join === this.#seekers && side === 'children') yield* index.parents.get(key);
      if (index.use.join !== this.#holders || side !== 'parents' || index.parents.count(key) < 2) continue;
      yield* index.parents.get(key);
      yield* graph.childrenOf(node, (use) => this.uses.includes(use));
    }
  }

  /** The IDs on the objects whose annotations name a source, commonest first. */
  #idsBelow(source: Node, graph: Graph): string[] {
    const votes = new Map<string, number>();
    for (const { object, ownership } of this.#index(graph, this.#seekers).children.get(seekerKey(source.object))) {
      if (!this.rules.some(({ policy }) => sees(policy, object))) continue;
      addCount(votes, ownership.present(this.#keys.id) ?? '', 1);
    }
    return [...votes].sort(([a, x], [b, y]) => y - x || compareText(a, b)).map(([id]) => id);
  }

  /** Picks which source keeps a shared ID: the one it was issued to, or else the hub's, or else the oldest. */
  #keeper(holders: Iterable<Subject>): Subject | undefined {
    const doubt = ({ object, ownership }: Subject): number => {
      const issued = ownership.ledger.ids.get(this.#keys.id);
      if (!issued || issued.id !== ownership.get(this.#keys.id)) return 1;
      return issued.issuedTo === issuedName(object) ? 0 : 2;
    };
    const remote = ({ object }: Subject): number => Number(object.type.cluster !== localCluster);
    const age = ({ object }: Subject): number => object.created || Number.MAX_SAFE_INTEGER;
    return [...holders].sort(
      (a, b) =>
        doubt(a) - doubt(b) || remote(a) - remote(b) || age(a) - age(b) || compareText(a.object.id, b.object.id),
    )[0];
  }

  #isSource(subject: Subject, labels: NamespaceLabels): boolean {
    return this.rules.some(({ policy }) => sees(policy, subject.object) && matchesAny(policy.from, subject, labels));
  }

  #index(graph: Graph, join: Join): JoinIndex {
    return graph.indexes.find((index) => index.use.join === join) as JoinIndex;
  }
}

/** A tenant's policy learns nothing from an object that its service account may not list. */
function sees(policy: Policy, object: Observed): boolean {
  return policy.covers(object) && policy.mayMatch(object);
}

function seekerKey({ type, namespace, name }: Observed): string {
  return keyFrom(type.kind, namespace, name);
}

/** Makes one family for each ID label. A tenant's sources get their own, so that they cannot take another's ID. */
export function identityFamilies(
  rules: readonly Rule[],
  followed: boolean,
  known: readonly IdentityFamily[] = [],
): IdentityFamily[] {
  const families = new Map<string, { keys: IdentityKeys; rules: Rule[] }>();
  for (const rule of rules) {
    if (rule.content.kind !== 'identify') continue;
    const { keys } = rule.content;
    const name = keyFrom(rule.policy.input.namespace ?? '', keys.id);
    const family = families.get(name) ?? { keys, rules: [] };
    families.set(name, family);
    family.rules.push(rule);
  }
  return [...families.values()].map(
    ({ keys, rules: its }) =>
      known.find((each) => sameList(each.rules, its)) ?? new IdentityFamily(keys, its, followed),
  );
}
