import { namespaceNameLabel } from '../api/names.ts';
import type { Labels } from '../model/key.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { isKind, kinds, type ObjectType } from '../model/type.ts';
import { emptyList, sameList, sameMap, sameSet } from '../util/collections.ts';
import { Impact } from './impact.ts';
import { isBookkeeping } from './ledger/names.ts';
import type { Ownership } from './ledger/ownership.ts';
import { LedgerReader } from './ledger/reader.ts';
import { identityLink } from './links/catalogue.ts';
import { Graph, type JoinUse, type Node, sameWayUp } from './links/graph.ts';
import { type IdentityFamily, identityFamilies } from './links/identity.ts';
import type { Visibility } from './links/visibility.ts';
import type { Subject } from './match/read.ts';
import { type Observed, sameApartFromMetadata } from './objects/observed.ts';
import { deploymentIdOf } from './plan/copies.ts';
import type { Configuration } from './policies/configuration.ts';
import { type Decision, plannedLabels, plannedValue } from './values/decide.ts';
import { Evaluator } from './values/evaluator.ts';

/** What a world needs of the engine's objects, which outlive it. */
interface Population {
  find(id: string): Node | undefined;
  /** The object's plan may have changed. */
  affected(node: Node): void;
  ownsNothing(type: ObjectType): boolean;
}

/** Whether an update has made only the changes that the object's decision asked for. */
function carriesOut(decision: Decision, before: Ownership): boolean {
  const after = decision.node.ownership;
  return [...before.metadata.values.keys(), ...after.metadata.values.keys()].every((key) => {
    if (isBookkeeping(key)) return true;
    const value = after.present(key);
    const wanted = value === before.present(key) || value === plannedValue(decision, key);
    return wanted && (before.get(key) === after.get(key) || decision.identified.has(key));
  });
}

/** A new world is filled a little at a time, so a cluster policy that concerns more objects than this gets one. */
const mostToAdapt = 10_000;

/** The graph and its evaluations. */
export class World {
  readonly graph: Graph;
  readonly values: Evaluator;
  /** The evaluation that `namespaceSelector` reads. It stays empty unless a policy uses one. */
  readonly #forSelectors: Evaluator;
  #ledgers: LedgerReader;
  readonly #linkUses: readonly JoinUse[];
  readonly #markAffected: (node: Node) => void;
  readonly #find: (id: string) => Node | undefined;

  constructor(config: Configuration, visibility: Visibility, { find, affected, ownsNothing }: Population) {
    this.#markAffected = affected;
    this.#find = find;
    this.#ledgers = new LedgerReader(config.settings.files ? undefined : config);
    const identities = identityFamilies(config.rules, config.followed.has(identityLink));

    // These two are always indexed: a namespace's members and a Deployment's ReplicaSets are looked up in them.
    this.#linkUses = [...new Set(['namespace', 'owner', ...config.followed])].flatMap((link) =>
      config.links.joins(link).map((join) => ({
        link,
        join,
        followed: config.followed.has(link),
        childless: link === 'owner' ? ownsNothing : undefined,
      })),
    );
    this.graph = new Graph([...this.#linkUses, ...identities.flatMap((family) => family.uses)]);

    const shared = { config, visibility, graph: this.graph, identities };
    this.values = new Evaluator(
      { ...shared, forSelectors: false, namespaceLabels: (subject) => this.#namespaceLabels(subject) },
      { affected: this.#affected },
      config.settings.mostInOneStep,
    );
    this.#forSelectors = new Evaluator(
      { ...shared, forSelectors: true, namespaceLabels: () => undefined },
      {
        affected() {},
        relabelled: (namespace) => {
          for (const node of [namespace, ...this.graph.membersOf(namespace)]) {
            this.#affected(node);
            this.values.invalidate(node);
          }
        },
      },
    );
  }

  get config(): Configuration {
    return this.values.context.config;
  }

  /** Goes on under other policies or another visibility. Returns false, and does nothing, if a new world is needed. */
  adapt(config: Configuration, visibility: Visibility, nodes: Iterable<Node>): boolean {
    const before = this.values.context;
    const identities = identityFamilies(config.rules, config.followed.has(identityLink), before.identities);
    const everywhere = (families: readonly IdentityFamily[]) => families.filter(({ uses }) => !uses[0]?.namespace);
    const sameGraph =
      config.links === before.config.links &&
      sameSet(config.followed, before.config.followed) &&
      sameSet(config.followedEverywhere, before.config.followedEverywhere) &&
      sameList(everywhere(identities), everywhere(before.identities));
    if (!sameGraph) return false;

    const impact = new Impact(before, { config, visibility });
    const concerned: Node[] = [];
    for (const node of impact.isEmpty ? [] : nodes) {
      if (impact.concerns(node) || (impact.changesClusterPolicy && this.values.lacksParent(node))) concerned.push(node);
      if ((impact.changesClusterPolicy || impact.changesTable) && concerned.length > mostToAdapt) return false;
    }
    for (const evaluator of [this.values, this.#forSelectors]) evaluator.update({ config, visibility, identities });
    this.#ledgers = new LedgerReader(config.settings.files ? undefined : config);
    if (!sameList(identities, before.identities))
      this.graph.setUses([...this.#linkUses, ...identities.flatMap((family) => family.uses)]);
    for (const node of concerned) {
      this.#touchIdentities(node);
      this.add(Object.assign(node, this.read(node.object), { indexEntries: node.indexEntries }));
    }
    return true;
  }

  get busy(): boolean {
    return this.#forSelectors.busy || this.values.busy;
  }

  step(): void {
    (this.#forSelectors.busy ? this.#forSelectors : this.values).step();
  }

  resume(): void {
    this.#forSelectors.resume();
    this.values.resume();
  }

  decide(node: Node, seed?: string): Decision {
    while (this.#forSelectors.busy) this.#forSelectors.step();
    return this.values.decide(node, seed);
  }

  ownedBy(node: Node): Iterable<Node> {
    return this.graph.childrenOf(node, ({ link }) => link === 'owner');
  }

  /** Makes a node without adding it to the graph. */
  read(object: Observed): Node {
    const templates =
      object.templates.length === 0 ? emptyList : object.templates.map(({ metadata }) => this.#ledgers.of(metadata));
    return { object, ownership: this.#ledgers.ofObject(object), templates, indexEntries: emptyList };
  }

  /** Puts a node that is new, or that another world had, into the graph. */
  add(node: Node): void {
    this.reindex(node);
    this.#touch(node);
    this.#afterChange(node);
  }

  update(node: Node, object: Observed): void {
    const { object: was, ownership: before, indexEntries } = node;
    this.#touchIdentities(node);
    const { ownership, templates } = this.read(object);
    node.object = object;
    node.ownership = ownership;
    node.templates = templates;
    const moved = this.reindex(node) && !sameWayUp(indexEntries, node.indexEntries);
    const inPlace = !moved && sameApartFromMetadata(was, object);
    const inCycle = inPlace ? this.values.decisionInCycle(node) : undefined;
    // Most updates are the echoes of Heirloom's own writes, which change nothing for the objects below.
    for (const evaluator of [this.values, this.#forSelectors]) {
      if (inPlace && evaluator.ignoresLedger(node) && this.#sameOwn(before, node.ownership)) continue;
      if (inCycle && carriesOut(inCycle, before)) evaluator.postpone(node);
      else evaluator.invalidate(node);
    }
    this.#affected(node);
    this.#afterChange(node);
  }

  /** Updates a node's index entries, and returns whether they have changed. */
  reindex(node: Node): boolean {
    return this.graph.reindex(node, this.graph.indexEntriesOf(node), this.#touch);
  }

  remove(node: Node): void {
    this.#touchIdentities(node);
    this.#affectReplicaSets(node);
    this.#affectDeployment(node);
    this.graph.reindex(node, emptyList, this.#touch);
    this.values.forget(node);
    this.#forSelectors.forget(node);
    this.#reindexMembers(node);
  }

  readonly #touch = (node: Node): void => {
    this.#affected(node);
    this.values.invalidate(node);
    this.#forSelectors.invalidate(node);
  };

  #afterChange(node: Node): void {
    this.#touchIdentities(node);
    this.#affectDeployment(node);
    this.#reindexMembers(node);
  }

  #touchIdentities(node: Node): void {
    for (const family of this.values.context.identities)
      for (const other of family.dependents(node, this.graph)) this.#touch(other);
  }

  readonly #affected = (node: Node): void => {
    this.#markAffected(node);
    this.#affectReplicaSets(node);
  };

  /** A ReplicaSet's plan depends on what its Deployment has, and on what it is about to be given. */
  #affectReplicaSets(node: Node): void {
    if (isKind(node.object.type, kinds.deployment)) for (const child of this.ownedBy(node)) this.#markAffected(child);
  }

  /** A Deployment's write may be waiting for one of its ReplicaSets. */
  #affectDeployment({ object }: Node): void {
    const id = deploymentIdOf(object);
    const deployment = id === undefined ? undefined : this.#find(id);
    if (deployment) this.#markAffected(deployment);
  }

  #reindexMembers(node: Node): void {
    if (!isKind(node.object.type, kinds.namespace)) return;
    const linksReadNamespaces =
      this.#linkUses.some(({ join }) => join.readsNamespace) ||
      this.values.context.identities.some(({ rules }) => rules.some(({ policy }) => policy.usesNamespaceSelector));
    if (!linksReadNamespaces) return;
    for (const member of [...this.graph.membersOf(node)]) {
      this.#touchIdentities(member);
      if (!this.reindex(member)) continue;
      this.#touch(member);
      this.#touchIdentities(member);
    }
  }

  #sameOwn(before: Ownership, after: Ownership): boolean {
    const plain = ({ ledger }: Ownership): boolean =>
      ledger.others.size === 0 &&
      [...ledger.mine.values()].every(
        ({ policy, via, template, tags }) =>
          !via && !template && !tags && this.config.policy(policy)?.state === 'enforce',
      );
    return plain(before) && plain(after) && sameMap(before.ownValues(), after.ownValues());
  }

  #namespaceLabels(subject: Subject): Labels | undefined {
    const namespace = this.graph.namespaceOf(subject) as Node | undefined;
    if (!namespace) {
      // Files seldom hold their Namespace, but its name is known.
      const name = namespaceOf(subject.object);
      return this.config.settings.files && name ? new Map([[namespaceNameLabel, name]]) : undefined;
    }
    const inGraph = this.#find(namespace.object.id) === namespace;
    return inGraph ? this.#forSelectors.flow(namespace).labels : plannedLabels(this.#forSelectors.decide(namespace));
  }
}
