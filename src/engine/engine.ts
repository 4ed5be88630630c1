import { defaultHubName, defaultNamespace, localCluster } from '../api/names.ts';
import { groupOf, type ObjectType, objectType } from '../model/type.ts';
import { emptyList } from '../util/collections.ts';
import { Pool } from '../util/pool.ts';
import { FairQueue, UniqueQueue } from '../util/queue.ts';
import type { Node } from './links/graph.ts';
import { OwnerTypes } from './links/owner-types.ts';
import { fullVisibility, type Visibility } from './links/visibility.ts';
import { nextVersion, type Observed, sameObserved } from './objects/observed.ts';
import { Projector, type RawObject, type Reads } from './objects/project.ts';
import { SelectorGuard } from './plan/guard.ts';
import { LedgerOriginals } from './plan/originals.ts';
import { type Plan, type PlanOptions, planFor } from './plan/plan.ts';
import { Configuration, type Inputs, type Settings } from './policies/configuration.ts';
import { SourceSearch } from './policies/sources.ts';
import { Scope } from './scope.ts';
import type { EvaluationContext } from './values/policy-match.ts';
import { World } from './world.ts';

const defaults: Settings = {
  files: false,
  namespace: defaultNamespace,
  hubName: defaultHubName,
  reservedKeys: [],
  partial: false,
};

/**
 * Turns objects, links and policies into plans with reasons. It does no I/O, and has no clock and no randomness.
 *
 * A host configures it, shows it the kinds in its `scope`, and asks for the plan of each object that
 * `takeAffected` returns. A plan is that of the present state, whatever work is still outstanding, but see `rest`.
 */
export class Engine {
  readonly #settings: Settings;
  readonly #nodes = new Map<string, Node>();
  readonly #affected = new FairQueue<Node>((node) => node.object.namespace);
  readonly #guard = new SelectorGuard();
  readonly #originals = new LedgerOriginals((id) => this.#nodes.get(id));
  readonly #projector = new Projector();
  readonly #types = new Pool<ObjectType>();
  readonly #ownerTypes = new OwnerTypes();
  readonly #sources = new SourceSearch();
  #visibility: Visibility = fullVisibility;
  #scope: Scope;
  #world: World;
  /** The nodes that have not moved into the present world yet. */
  #behind = new UniqueQueue<Node>();

  constructor(settings: Partial<Settings> = {}) {
    this.#settings = { ...defaults, ...settings };
    const config = new Configuration({ policies: [], links: [] }, this.#settings);
    this.#scope = new Scope(config, this.#ownerTypes.named);
    this.#world = this.#newWorld(config);
  }

  get config(): Configuration {
    return this.#world.config;
  }

  /** Read it again when `config` changes, as it can when a missing source arrives, and when `ownerTypeCount` grows. */
  get scope(): Scope {
    return this.#scope;
  }

  get ownerTypeCount(): number {
    return this.#ownerTypes.named.size;
  }

  /** Whether some object has named this type as its owner's. */
  isOwnerType(type: ObjectType): boolean {
    return this.#ownerTypes.named.has(type.id);
  }

  get visibility(): Visibility {
    return this.#visibility;
  }

  get size(): number {
    return this.#nodes.size;
  }

  /** Replaces all policies and links. Every object is then affected. */
  configure(inputs: Inputs): void {
    this.#sources.configure(inputs, this.#nodes.values());
    this.#compile();
  }

  #compile(): void {
    const config = new Configuration(this.#sources.inputs, this.#settings);
    this.#scope = new Scope(config, this.#ownerTypes.named);
    this.#world = this.#newWorld(config);
  }

  /** Says what is out of sight. If that has changed, every object is affected. */
  setVisibility(visibility: Visibility): void {
    if (JSON.stringify(visibility) === JSON.stringify(this.#visibility)) return;
    this.#visibility = visibility;
    this.#world = this.#newWorld(this.config);
  }

  typeOf(raw: RawObject, cluster = localCluster): ObjectType {
    const { apiVersion = '', kind = '' } = raw;
    return this.#types.get(`${cluster}/${apiVersion}/${kind}`, () => objectType(cluster, groupOf(apiVersion), kind));
  }

  project(raw: RawObject, type = this.typeOf(raw), reads: Reads = this.#scope.reads(type)): Observed {
    return this.#projector.project(raw, type, reads);
  }

  /** Adds an object, or replaces the one of the same name. */
  put(seen: Observed): Node {
    let node = this.#nodes.get(seen.id);
    if (node && sameObserved(node.object, seen)) {
      node.object = nextVersion(node.object, node.object, seen.resourceVersion);
      return node;
    }
    const object = node?.object.uid === seen.uid ? nextVersion(node.object, seen, seen.resourceVersion) : seen;
    this.#ownerTypes.add(object);
    this.#indexOwnersOf(object);
    for (const copy of this.#originals.update(node?.object, object)) this.#affect(copy);
    if (node && !this.#behind.has(node)) {
      this.#world.update(node, object);
    } else {
      node = node ? Object.assign(node, this.#world.read(object)) : this.#world.read(object);
      this.#nodes.set(object.id, node);
      this.#behind.delete(node);
      this.#world.add(node);
    }
    for (const released of this.#guard.put(node)) this.#affect(released);
    if (this.#sources.see(node)) this.#compile();
    return node;
  }

  remove(node: Node): void {
    if (!this.has(node)) return;
    if (!this.#behind.delete(node)) this.#world.remove(node);
    this.#nodes.delete(node.object.id);
    this.#affected.delete(node);
    this.#originals.forget(node);
    for (const copy of this.#originals.update(node.object, undefined)) this.#affect(copy);
    for (const released of this.#guard.remove(node)) this.#affect(released);
  }

  get(id: string): Node | undefined {
    return this.#nodes.get(id);
  }

  has(node: Node): boolean {
    return this.#nodes.get(node.object.id) === node;
  }

  nodes(): Iterable<Node> {
    return this.#nodes.values();
  }

  /** Whether `step` has work left, which may affect more objects. */
  get busy(): boolean {
    return this.#behind.size > 0 || this.#world.busy;
  }

  /** Whether a plan would first have to go over every object, as it must just after `configure`. */
  get rebuilding(): boolean {
    return this.#behind.size > 0;
  }

  /** Does a small piece of the outstanding work, so that a host can spread it over time. */
  step(): void {
    const node = this.#behind.shift();
    if (node) this.#world.add(Object.assign(node, this.#world.read(node.object)));
    else this.#world.step();
  }

  get affectedCount(): number {
    return this.#affected.size;
  }

  /** Takes one object out of turn, and returns whether it was affected. */
  takeIfAffected(node: Node): boolean {
    return this.#affected.delete(node);
  }

  /** The next object whose plan may have changed. Namespaces take turns. */
  takeAffected(): Node | undefined {
    return this.#affected.shift();
  }

  /** Has an object planned again, for a reason that only the host knows. */
  revisit(node: Node): void {
    this.#affect(node);
  }

  /**
   * Call when no write is due. A cycle is decided as a whole, so the writes to its members do not have it decided
   * again one by one, but here. Until then they are planned as they were decided together.
   */
  rest(): void {
    this.#world.resume();
  }

  /** Finishes all outstanding work, and gives each affected object. */
  *drain(): Iterable<Node> {
    for (;;) {
      if (this.#affected.size === 0) this.rest();
      while (this.busy) this.step();
      const node = this.takeAffected();
      if (!node) return;
      yield node;
    }
  }

  plan(node: Node, options: PlanOptions = {}): Plan {
    return this.#plan(node, options);
  }

  /**
   * The plan that an object would get, without adding it: for admission, and for reading a ledger.
   * `seed` stands in for a UID, should it need a new ID and have none.
   */
  preview(object: Observed, options: PlanOptions = {}, seed?: string): Plan {
    return this.#plan(this.visitor(object), options, object.uid || seed);
  }

  /** A node that knows where it would hang, and that is not added. */
  visitor(object: Observed): Node {
    this.#catchUp();
    this.#indexOwnersOf(object);
    const node = this.#world.read(object);
    node.indexEntries = this.#world.graph.indexEntriesOf(node);
    return node;
  }

  /** The objects that may hang directly below one; a child's `decision.kin` has the last word. */
  childrenOf(node: Node): Iterable<Node> {
    this.#catchUp();
    return this.#world.graph.childrenOf(node);
  }

  /** The parents that should be written before an object: all but those in its own cycle. */
  parentsOf({ decision }: Plan): readonly Node[] {
    if (decision.parents.found.length === 0) return emptyList;
    return decision.parents.found
      .map(({ node }) => node)
      .filter((node) => !this.#world.values.inOneCycle(node, decision.node));
  }

  /** For explaining a decision. Valid for the parents of an object that was just planned. */
  get context(): EvaluationContext {
    return this.#world.values.context;
  }

  #plan(node: Node, options: PlanOptions, seed?: string): Plan {
    this.#catchUp();
    const context = {
      config: this.config,
      guard: this.#guard,
      originals: this.#originals,
      visibility: this.#visibility,
      ...this.#lookUps,
    };
    return planFor(this.#world.decide(node, seed), context, options);
  }

  #indexOwnersOf(object: Observed): void {
    for (const id of this.#ownerTypes.promotedBy(object)) {
      for (const node of this.#nodes.values())
        if (node.object.type.id === id && !this.#behind.has(node)) this.#world.reindex(node);
    }
  }

  #catchUp(): void {
    while (this.rebuilding) this.step();
  }

  readonly #find = (id: string): Node | undefined => this.#nodes.get(id);

  readonly #lookUps = {
    find: this.#find,
    decide: (node: Node) => this.#world.decide(node),
    ownedBy: (node: Node) => this.#world.ownedBy(node),
  };

  readonly #affect = (node: Node): void => {
    if (this.has(node)) this.#affected.push(node);
  };

  #newWorld(config: Configuration): World {
    this.#behind = new UniqueQueue();
    for (const node of this.#nodes.values()) this.#behind.push(node);
    return new World(config, this.#visibility, {
      find: this.#find,
      affected: this.#affect,
      ownsNothing: this.#ownerTypes.ownsNothing,
    });
  }
}
