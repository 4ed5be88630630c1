import { Brake } from '../brake/brake.ts';
import '../eager.ts';
import type { Pending } from '../../api/brake.ts';
import type { WrittenKind } from '../../api/status.ts';
import { Engine } from '../engine.ts';
import type { LinkInput } from '../links/catalogue.ts';
import type { Node } from '../links/graph.ts';
import type { Observed } from '../objects/observed.ts';
import type { PlanOptions } from '../plan/plan.ts';
import type { Plan } from '../plan/result.ts';
import type { Write } from '../plan/write.ts';
import type { Settings } from '../policies/configuration.ts';
import { type PolicyInput, policyId } from '../policies/policy.ts';
import { type Draft, formatRef, parseRef, type Strings } from './objects.ts';
import { Store } from './store.ts';

type Edits = Record<string, string | null>;

export function refOf({ type, namespace, name }: Observed): string {
  return formatRef(type.cluster, type.kind, namespace, name);
}

function withoutBookkeeping(values: Strings = {}): Strings {
  return Object.fromEntries(Object.entries(values).filter(([key]) => !/^([a-z]+\.)?heirloom\.dev\//.test(key)));
}

/**
 * The smallest host: an engine over a `Store`. Like the controller, it shows the engine only the kinds in its scope,
 * plans only what is affected, and sends conditional patches. Every method that changes something then settles,
 * unless `paused` is set.
 */
export class Bench {
  readonly store: Store;
  engine: Engine;
  brake: Brake;
  /** The time that the brake is told, in milliseconds. */
  now = 0;
  policies: readonly PolicyInput[] = [];
  links: readonly LinkInput[] = [];
  /** Every write that was accepted. Empty it to count from a point. */
  writes: (Write & { readonly ref: string })[] = [];
  options: PlanOptions = {};
  paused = false;
  /** Whether a write is refused, as for a tenant's account that lacks the right. */
  refuses: (ref: string, write: Write) => boolean = () => false;
  /** Stands for other controllers: called with each ref that is shown to the engine. */
  react: (ref: string) => void = () => {};
  /** The last plan that was made for each object. */
  readonly plans = new Map<string, Plan>();
  readonly #settings: Partial<Settings>;
  readonly #nodes = new Map<string, Node>();
  readonly #written = new Map<string, Map<string, WrittenKind>>();
  #facts: ClusterFacts = { served: new Map(), unlistable: [] };
  #scope: Scope | undefined;

  constructor(settings: Partial<Settings> = {}, store = new Store()) {
    this.#settings = settings;
    this.store = store;
    this.engine = new Engine(settings);
    this.brake = new Brake(this.engine);
  }

  /** Replaces all policies. One that is left out leaves orphans: see `deletePolicy`. */
  configure(policies: readonly PolicyInput[], links = this.links): this {
    this.policies = policies;
    this.links = links;
    const written = (input: PolicyInput): WrittenKind[] => [...(this.#written.get(policyId(input))?.values() ?? [])];
    this.engine.configure({ policies: policies.map((input) => ({ written: written(input), ...input })), links });
    for (const ref of new Set([...this.store.objects.keys(), ...this.#nodes.keys()])) this.#show(ref);
    return this.#changed();
  }

  /** Ends a policy as its `onDelete` says. It stays known until the next `configure`. */
  deletePolicy(id: string): this {
    const end = (input: PolicyInput): PolicyInput => ({ ...input, deleting: input.spec?.onDelete ?? 'Withdraw' });
    return this.configure(this.policies.map((input) => (policyId(input) === id ? end(input) : input)));
  }

  /** Objects of the `unlistable` kinds leave the engine's view. */
  setVisibility(facts: Partial<ClusterFacts>): this {
    this.#facts = { served: new Map(), unlistable: [], ...facts };
    this.engine.setVisibility(this.#facts);
    return this.configure(this.policies);
  }

  /** A new engine, which lists everything again. Of the brake, only what a status holds is kept. */
  restart(): this {
    const { brake, paused } = this;
    this.engine = new Engine(this.#settings);
    this.brake = new Brake(this.engine);
    this.#nodes.clear();
    this.plans.clear();
    this.paused = true;
    this.setVisibility(this.#facts);
    for (const { id } of brake.policies) this.brake.of(id)?.restore(brake.of(id)?.record);
    this.paused = paused;
    return this.#changed();
  }

  pending(id: string): Pending | undefined {
    return this.brake.of(id)?.pending;
  }

  /** Approves what waits now, or the part of it in some namespaces. */
  approve(id: string, namespaces?: readonly string[]): this {
    this.brake.of(id)?.approve({ id: this.pending(id)?.id ?? '', namespaces });
    return this.#changed();
  }

  /** A second engine with the same configuration, settled on the same store. */
  twin(): Bench {
    const twin = new Bench(this.#settings, this.store);
    for (const [id, kinds] of this.#written) twin.#written.set(id, new Map(kinds));
    Object.assign(twin, { policies: this.policies, links: this.links, refuses: this.refuses });
    return twin.setVisibility(this.#facts);
  }

  add(...drafts: readonly (Draft | readonly Draft[])[]): this {
    for (const draft of drafts.flat()) this.store.create(draft);
    return this.#changed();
  }

  patch(ref: string, patch: object, manager = 'user', operation: 'Update' | 'Apply' = 'Update'): this {
    if (!this.store.patch(ref, patch, manager, operation)) throw new Error(`${ref} could not be patched`);
    return this.#changed();
  }

  /** A server-side apply of labels and annotations. It throws on a conflict. */
  apply(ref: string, metadata: object, manager = 'helm'): this {
    this.store.apply(ref, { metadata }, manager);
    return this.#changed();
  }

  label(ref: string, labels: Edits, manager?: string): this {
    return this.patch(ref, { metadata: { labels } }, manager);
  }

  annotate(ref: string, annotations: Edits, manager?: string): this {
    return this.patch(ref, { metadata: { annotations } }, manager);
  }

  remove(...refs: readonly string[]): this {
    for (const ref of refs) this.store.remove(ref);
    return this.#changed();
  }

  /** Without the keys under `heirloom.dev`; `store.get(ref)` has all. */
  labels(ref: string): Strings {
    return withoutBookkeeping(this.store.get(ref).metadata.labels);
  }

  annotations(ref: string): Strings {
    return withoutBookkeeping(this.store.get(ref).metadata.annotations);
  }

  node(ref: string): Node {
    const node = this.#nodes.get(ref);
    if (!node) throw new Error(`${ref} is not in the engine's view`);
    return node;
  }

  plan(ref: string, options = this.options): Plan {
    return this.engine.plan(this.node(ref), options);
  }

  /** As `Reason key`, with `@` before an annotation's key. */
  problems(ref: string): string[] {
    return this.plan(ref).problems.map(({ reason, key }) => (key ? `${reason} ${key}` : reason));
  }

  /** Shows the engine one object as it is now. */
  deliver(ref: string): void {
    this.store.undelivered.delete(ref);
    this.#show(ref);
    this.react(ref);
  }

  /** Plans one affected object, from a view that may be stale, and sends its first write. False if there is none. */
  work(): boolean {
    const [node] = this.engine.changed();
    if (!node) {
      this.engine.writesFinished();
      if (this.engine.state === 'idle' && this.store.undelivered.size === 0)
        this.brake.review(this.now, () => String(this.now));
      return this.engine.state !== 'idle';
    }
    const ref = refOf(node.object);
    const plan = this.brake.plan(node, this.options);
    this.plans.set(ref, plan);
    const write = plan.writes.find((each) => !this.refuses(ref, each));
    if (!write) return true;
    this.#record(node.object, write);
    const live = this.store.objects.get(ref);
    if (this.store.patch(ref, write.mergePatch(node.object, live), write.manager)) {
      if (this.store.get(ref) === live) throw new Error(`a write to ${ref} changed nothing`);
      const unapproved = write.changes.filter((change) => !this.brake.approvalOf(node, change));
      this.brake.wrote(node, unapproved, this.now);
      this.writes.push(Object.assign(write, { ref }));
      const settling = write.settlingPatch(this.store.get(ref));
      if (settling) this.store.patch(ref, settling, write.manager);
    }
    this.#show(ref);
    this.engine.revisit(node);
    return true;
  }

  /** Lets the engine take a few steps, and leaves the objects that it gives out for later. */
  step(steps: number): void {
    let left = steps;
    for (const node of [...this.engine.changed(() => left-- > 0)]) this.engine.revisit(node);
  }

  /** Works until at rest, and throws if that takes implausibly many writes. */
  settle(): this {
    const most = this.writes.length + 200 + 20 * this.store.objects.size;
    do {
      for (const ref of this.store.undelivered) this.deliver(ref);
      while (this.#scope !== this.engine.scope) {
        this.#scope = this.engine.scope;
        for (const ref of this.store.objects.keys()) if (!this.#nodes.has(ref)) this.#show(ref);
      }
      while (this.work()) {
        if (this.writes.length > most)
          throw new Error(`no rest: ${this.writes.at(-1)?.ref} is written again and again`);
      }
    } while (this.store.undelivered.size > 0);
    return this;
  }

  #changed(): this {
    return this.paused ? this : this.settle();
  }

  #show(ref: string): void {
    const stored = this.store.objects.get(ref);
    const type = stored && this.engine.typeOf(stored, parseRef(ref).cluster);
    const hidden = this.#facts.unlistable.some(
      ({ cluster, group, kind }) =>
        cluster === type?.cluster && (group ?? type.group) === type.group && (kind ?? type.kind) === type.kind,
    );
    if (stored && type && !hidden && this.engine.scope.wants(type)) {
      this.#nodes.set(ref, this.engine.upsert(this.engine.project(stored, type)));
      return;
    }
    const node = this.#nodes.get(ref);
    if (node) {
      this.engine.remove(node);
      this.brake.forget(node);
    }
    this.#nodes.delete(ref);
    this.plans.delete(ref);
  }

  #record({ type: { id, cluster, group, kind } }: Observed, { changes }: Write): void {
    for (const { policy, place } of changes) {
      const kinds = this.#written.get(policy) ?? new Map<string, WrittenKind>();
      const templates = new Set([...(kinds.get(id)?.templates ?? []), ...(place.template ? [place.template] : [])]);
      this.#written.set(policy, kinds.set(id, { cluster, group, kind, templates: [...templates] }));
    }
  }
}
