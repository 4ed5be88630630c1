import { isDeepStrictEqual } from 'node:util';
import { defaultHubName, defaultNamespace, localCluster } from '../api/names.ts';
import type { MetadataKey } from '../model/key.ts';
import { groupOf, type ObjectType, objectType } from '../model/type.ts';
import { Pool } from '../util/pool.ts';
import { FairQueue, UniqueQueue } from '../util/queue.ts';
import { Explainer, type ExplainOptions, outlineOf } from './explain/explain.ts';
import type { Explanation } from './explain/explanation.ts';
import type { Outline, Engine as PublicEngine, Verdict } from './interface.ts';
import type { Node } from './links/graph.ts';
import { OwnerTypes } from './links/owner-types.ts';
import { fullVisibility, type Visibility } from './links/visibility.ts';
import { nextVersion, type Observed, sameObserved } from './objects/observed.ts';
import { Projector, type RawObject, type Reads } from './objects/project.ts';
import { SelectorGuard } from './plan/guard.ts';
import { LedgerOriginals } from './plan/originals.ts';
import { type PlanContext, type PlanOptions, planFor } from './plan/plan.ts';
import type { Plan } from './plan/result.ts';
import { Configuration, type Inputs, type Settings } from './policies/configuration.ts';
import type { Policy } from './policies/policy.ts';
import { SourceSearch } from './policies/sources.ts';
import { admit, newlyDisplaced } from './requests/admit.ts';
import { type Breach, breachByCreate, breachByUpdate } from './requests/locks.ts';
import { missingParents, type ParentRef } from './requests/parents.ts';
import type { AdmissionRequest, Admitted, Arrival } from './requests/request.ts';
import { newFindings } from './requests/requirements.ts';
import { type ClusterFacts, Scope } from './scope.ts';
import type { EvaluationContext } from './values/policy-match.ts';
import { World } from './world.ts';

const defaults: Settings = {
  files: false,
  namespace: defaultNamespace,
  hubName: defaultHubName,
  reservedKeys: [],
  partial: false,
};

/** See interface.ts for the public members. The others are for admission and explanations. */
export class Engine implements PublicEngine {
  readonly #settings: Settings;
  readonly #nodes = new Map<string, Node>();
  readonly #affected = new FairQueue<Node>((node) => node.object.namespace, 64);
  readonly #guard = new SelectorGuard((node) => this.has(node));
  readonly #originals = new LedgerOriginals((id) => this.get(id));
  readonly #projector = new Projector();
  readonly #types = new Pool<ObjectType>();
  readonly #ownerTypes = new OwnerTypes();
  readonly #sources = new SourceSearch();
  #facts: ClusterFacts = { served: new Map(), unlistable: [] };
  #visibility: Visibility = fullVisibility;
  #scope: Scope;
  #explainer: Explainer | undefined;
  #planning: PlanContext | undefined;
  #world: World;
  /** The nodes that have yet to be added to the present `World`. */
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

  get scope(): Scope {
    return this.#scope;
  }

  get visibility(): Visibility {
    return this.#visibility;
  }

  get size(): number {
    return this.#nodes.size;
  }

  configure(inputs: Inputs): void {
    this.#sources.configure(inputs, this.#nodes.values());
    this.#compile();
  }

  #compile(): void {
    const config = new Configuration(this.#sources.inputs, this.#settings, this.config);
    this.#scope = new Scope(config, this.#ownerTypes.named);
    this.#adapt(config);
  }

  setVisibility(facts: ClusterFacts): void {
    this.#facts = facts;
    if (!isDeepStrictEqual(this.#scope.visibility(facts), this.#visibility)) this.#adapt(this.config);
  }

  #adapt(config: Configuration): void {
    this.#explainer = undefined;
    this.#visibility = this.#scope.visibility(this.#facts);
    const all = this.#nodes.values();
    const added = this.#behind.size === 0 ? all : [...all].filter((node) => !this.#behind.has(node));
    if (!this.#world.adapt(config, this.#visibility, added)) this.#world = this.#newWorld(config);
  }

  typeOf(raw: RawObject, cluster = localCluster): ObjectType {
    const { apiVersion = '', kind = '' } = raw;
    return this.#types.get(`${cluster}/${apiVersion}/${kind}`, () => objectType(cluster, groupOf(apiVersion), kind));
  }

  project(raw: RawObject, type = this.typeOf(raw), reads: Reads = this.#scope.reads(type)): Observed {
    return this.#projector.project(raw, type, reads);
  }

  upsert(seen: Observed): Node {
    let node = this.#nodes.get(seen.id);
    if (node && sameObserved(node.object, seen)) {
      node.object = nextVersion(node.object, node.object, seen.resourceVersion);
      return node;
    }
    const object = node?.object.uid === seen.uid ? nextVersion(node.object, seen, seen.resourceVersion) : seen;
    this.#explainer = undefined;
    const ownerTypes = this.#ownerTypes.named.size;
    this.#ownerTypes.add(object);
    if (this.#ownerTypes.named.size > ownerTypes) this.#scope = new Scope(this.config, this.#ownerTypes.named);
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
    this.#explainer = undefined;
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

  objects(): Iterable<Node> {
    return this.#nodes.values();
  }

  get state(): PublicEngine['state'] {
    if (this.#behind.size > 0) return 'rebuilding';
    if (this.#world.busy) return 'evaluating';
    return this.#affected.size > 0 || this.#world.values.backlog.state === 'working' ? 'planning' : 'idle';
  }

  get lagging(): boolean {
    return this.#world.values.backlog.state === 'lagging';
  }

  *changed(hasTime = (): boolean => true): Iterable<Node> {
    while (hasTime()) {
      if (this.#moveOne()) continue;
      if (this.#world.busy) {
        this.#world.step();
        continue;
      }
      this.#world.values.backlog.step();
      const node = this.#affected.shift();
      if (node) yield node;
      else if (this.state === 'idle' && !this.lagging) return;
    }
  }

  takeChanged(node: Node): boolean {
    return this.#affected.delete(node);
  }

  revisit(node: Node): void {
    this.#affect(node);
  }

  writesFinished(): void {
    this.#explainer = undefined;
    this.#world.resume();
  }

  plan(node: Node, options: PlanOptions = {}, seed?: string): Plan {
    this.#catchUp();
    if (this.#planning?.evaluation !== this.context) this.#planning = this.#planContext();
    return planFor(this.#world.decide(node, seed), this.#planning, options);
  }

  explain(node: Node, options?: ExplainOptions): Explanation {
    this.#explainer ??= new Explainer(this);
    return this.#explainer.explain(node, options);
  }

  outline(node: Node): Outline {
    return outlineOf(this, this.plan(node));
  }

  missingParents(request: AdmissionRequest, afresh: boolean): ParentRef[] {
    return this.#with(request, () => missingParents(this, request, afresh));
  }

  admit(request: Arrival): Admitted {
    return this.#with(request, () => admit(this, request));
  }

  checkLock(request: AdmissionRequest, policy: Policy): Breach | undefined {
    const { old, object } = request;
    return this.#with(request, () =>
      old ? breachByUpdate(this, policy, old, object) : breachByCreate(this, policy, object),
    );
  }

  newFindings(request: AdmissionRequest): Verdict[] {
    return this.#with(request, () => newFindings(this, request));
  }

  displacedValues(request: AdmissionRequest): Map<MetadataKey, string> {
    return this.#with(request, () => newlyDisplaced(this, request));
  }

  /** Adds a request's parents only while the work runs. No watch would remove one later if it were deleted. */
  #with<T>({ parents }: AdmissionRequest, work: () => T): T {
    const added = parents.filter(({ id }) => !this.#nodes.has(id)).map((parent) => this.upsert(parent));
    try {
      return work();
    } finally {
      for (const node of added) this.remove(node);
    }
  }

  /** Plans an object without adding it. If it needs a new ID and has no UID, the ID is made from `seed`. */
  preview(object: Observed, options: PlanOptions = {}, seed?: string): Plan {
    return this.plan(this.visitor(object), options, object.uid || seed);
  }

  /** Makes a node whose parents and children can be looked up, without adding it to the graph. */
  visitor(object: Observed): Node {
    this.#catchUp();
    this.#indexOwnersOf(object);
    const node = this.#world.read(object);
    node.indexEntries = this.#world.graph.indexEntriesOf(node);
    return node;
  }

  children(node: Node): Iterable<Node> {
    this.#catchUp();
    return this.#world.graph.childrenOf(node);
  }

  /** For explaining a decision. Valid for the parents of an object that was just planned. */
  get context(): EvaluationContext {
    return this.#world.values.context;
  }

  #indexOwnersOf(object: Observed): void {
    for (const id of this.#ownerTypes.promotedBy(object)) {
      for (const node of this.#nodes.values())
        if (node.object.type.id === id && !this.#behind.has(node)) this.#world.reindex(node);
    }
  }

  #catchUp(): void {
    while (this.#moveOne());
  }

  /** Moves one node into the present world. Returns false if none was left. */
  #moveOne(): boolean {
    const node = this.#behind.size > 0 ? this.#behind.shift() : undefined;
    if (node) this.#world.add(Object.assign(node, this.#world.read(node.object)));
    return node !== undefined;
  }

  readonly #find = (id: string): Node | undefined => this.#nodes.get(id);

  #planContext(): PlanContext {
    return {
      config: this.config,
      guard: this.#guard,
      originals: this.#originals,
      visibility: this.#visibility,
      evaluation: this.context,
      find: this.#find,
      decide: (node) => this.#world.decide(node),
      ownedBy: (node) => this.#world.ownedBy(node),
      inOneCycle: (a, b) => this.#world.values.inOneCycle(a, b),
    };
  }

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
