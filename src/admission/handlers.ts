// The webhooks' answers. The engine decides; this waits for it, feeds it, and words what it says.
import { parentLabel } from '../api/names.ts';
import { clusterPolicies } from '../cluster/resources.ts';
import type { Controller } from '../controller/controller.ts';
import type { KindInformer } from '../controller/watch/kind-informer.ts';
import { admit, displacedValues } from '../engine/admit.ts';
import { breachByCreate, breachByUpdate, lockedRules } from '../engine/locks.ts';
import { fieldSet, owns } from '../engine/objects/managed-fields.ts';
import type { Observed } from '../engine/objects/observed.ts';
import { topLevel } from '../engine/objects/project.ts';
import type { Change } from '../engine/plan/change.ts';
import type { Policy } from '../engine/policies/policy.ts';
import { namespaces } from '../kube/core.ts';
import { hasStatus } from '../kube/errors.ts';
import type { KubeObject, ResourceAddress } from '../kube/objects.ts';
import { describeKey, fields, keyIn, type MetadataKey } from '../model/key.ts';
import { type GroupKind, isKind, kinds, objectType } from '../model/type.ts';
import type { Clock } from '../util/clock.ts';
import { pause } from '../util/waiting.ts';
import { Ancestry, isPathSegment } from './ancestry.ts';
import { managers } from './conditions.ts';
import { patchFor } from './patch.ts';
import { describeBreach, quoted } from './refusals.ts';
import type { Answer, Review } from './review.ts';
import type { Handler } from './server.ts';

export const probeAnswer = (revision: string): string => `revision ${revision} is in effect`;

const notReady: Answer = {
  refusal: { code: 503, message: 'Heirloom cannot check the locked keys at this moment: try again' },
};

/** Whether the condition came to hold before the deadline. */
async function until(holds: () => boolean, deadline: AbortSignal): Promise<boolean> {
  while (!holds() && !deadline.aborted) await pause(5, deadline);
  return holds();
}

export class Handlers {
  readonly #controller: Controller;
  readonly #clock: Clock;
  readonly #newSeed: () => string;
  readonly #ownUser: () => string;
  readonly #ancestry: Ancestry;

  constructor(controller: Controller, clock: Clock, newSeed: () => string, ownUser: () => string) {
    this.#ownUser = ownUser;
    this.#controller = controller;
    this.#clock = clock;
    this.#newSeed = newSeed;
    this.#ancestry = new Ancestry(controller);
  }

  /** By the first segment of their paths. */
  get routes(): Map<string, Handler> {
    return new Map<string, Handler>([
      ['mutate', (review, deadline) => this.#mutate(review, deadline)],
      ['lock', (review, deadline, policy) => this.#lock(review, deadline, policy)],
      ['tree', (review, deadline) => this.#tree(review, deadline)],
      ['probe', async (_, __, revision) => ({ refusal: { code: 403, message: probeAnswer(revision) } })],
    ]);
  }

  /** Whatever cannot be done in time is left to the controller. */
  async #mutate(review: Review, deadline: AbortSignal): Promise<Answer> {
    const { engine, writtenKinds, writer } = this.#controller;
    const keepsLedger = managers.includes(review.fieldManager);
    if (keepsLedger && review.user === this.#ownUser()) return this.#settle(review);
    if (!(await until(() => this.#controller.inSync && !engine.rebuilding, deadline))) return {};
    const informer = this.#informer(review.kind);
    // In another version, the fields that a policy reads may lie elsewhere.
    if (!informer || (informer.reads.full && informer.resource.version !== review.kind.version)) return {};
    const { object, old } = this.#observe(review, informer);

    return this.#ancestry.with([object], { deadline, afresh: isMove(review) }, () => {
      const admitted = admit(engine, {
        object,
        old,
        seed: this.#newSeed(),
        keepsLedger,
        wasApplied: (key) => wasApplied(review, key),
        ensureRecorded: (change: Change) => writtenKinds.ensureRecorded(change, informer.type),
        refused: (policy) => writer.wasRefused(object, policy),
      });
      return {
        patch: patchFor(review, object, admitted, this.#clock.timestamp()),
        warnings: admitted.keptIds.map((key) => `the ${describeKey(key)} is a permanent ID, and keeps its value`),
      };
    });
  }

  /** The controller has decided its own write. All that is left is to give up its claims, which saves it a second one. */
  #settle(review: Review): Answer {
    const informer = this.#informer(review.kind);
    if (!informer) return {};
    const object = this.#controller.engine.project(review.object, informer.type);
    return { patch: patchFor(review, object, { edits: [] }, this.#clock.timestamp()) };
  }

  /** The API server has already let through those who may update the policy. */
  async #lock(review: Review, deadline: AbortSignal, name: string): Promise<Answer> {
    const { engine } = this.#controller;
    // A create that cannot be judged is let through, as with the webhook down, unless it plainly brings a locked key.
    const mustBeSure = (): boolean => review.old !== undefined || bringsLockedKey(review, engine.config.policy(name));
    if (!engine.config.policy(name)) {
      // Either this replica has not seen the policy yet, or the registration has not caught up with its deletion.
      const live = await this.#get(clusterPolicies, name, deadline).catch(() => true);
      if (!live) return {};
    }
    // Only namespaces and anchors lie above a locked object, so a kind that a tenant's policy adds is no cause to wait.
    const inView = (): boolean =>
      this.#controller.ready &&
      engine.config.policy(name) !== undefined &&
      [review.kind, kinds.namespace].every((kind) => this.#informer(kind)?.state !== 'syncing');
    if (!(await until(inView, deadline))) return mustBeSure() ? notReady : {};
    const informer = this.#informer(review.kind);
    if (!informer) return {};
    const { object, old } = this.#observe(review, informer);

    // A watch that has failed may have missed a change above.
    const afresh = isMove(review) || this.#informer(kinds.namespace)?.state === 'failed';
    return this.#ancestry.with(old ? [object, old] : [object], { deadline, afresh }, (complete) => {
      const policy = engine.config.policy(name);
      if (!policy || lockedRules(policy).length === 0) return {};
      if (!complete) return mustBeSure() ? notReady : {};
      const breach = old ? breachByUpdate(engine, policy, old, object) : breachByCreate(engine, policy, object);
      return { refusal: breach && { code: 403, message: describeBreach(breach, name, !old) } };
    });
  }

  /** Refuses a cycle, and warns of the values that a new parent displaces. */
  async #tree(review: Review, deadline: AbortSignal): Promise<Answer> {
    const { engine } = this.#controller;
    const cycle = await this.#cycleThrough(review.object, deadline);
    if (cycle) {
      const message = `${parentLabel} would close a cycle (${cycle.join(' under ')}): choose a parent that is not this namespace or below it`;
      return { refusal: { code: 403, message } };
    }
    const informer = this.#informer(kinds.namespace);
    if (!informer || !this.#controller.inSync || engine.rebuilding) return {};
    const { object, old } = this.#observe(review, informer);
    return this.#ancestry.with([object], { deadline, afresh: false }, () => {
      const before = old && displacedValues(engine, old);
      const warnings = [...displacedValues(engine, object)]
        .filter(([key, value]) => before?.get(key) !== value)
        .map(
          ([key, value]) => `under ${parentOf(review.object)}, the ${describeKey(key)}=${quoted(value)} is displaced`,
        );
      return { warnings };
    });
  }

  /** Reads the namespaces above as they are now: no policy need be watching them. */
  async #cycleThrough(namespace: KubeObject, deadline: AbortSignal): Promise<string[] | undefined> {
    const { name } = namespace.metadata;
    const path = new Set([name]);
    let parent = parentOf(namespace);
    while (parent && !path.has(parent)) {
      path.add(parent);
      parent = parentOf(await this.#get(namespaces, parent, deadline).catch(() => undefined));
    }
    return parent && parent === name ? [...path, name] : undefined;
  }

  async #get(resource: ResourceAddress, name: string, signal: AbortSignal): Promise<KubeObject | undefined> {
    if (!isPathSegment(name)) return undefined;
    const options = { metadataOnly: true, signal, retry: false, unthrottled: true };
    return this.#controller.clusters.hub.client
      .get(resource, { name }, options)
      .catch((error) => (hasStatus(error, 404) ? undefined : Promise.reject(error)));
  }

  #informer({ group, kind }: GroupKind): KindInformer | undefined {
    const { hub } = this.#controller.clusters;
    return hub.informer(objectType(hub.name, group, kind));
  }

  #observe({ object, old }: Review, { type }: KindInformer): { object: Observed; old: Observed | undefined } {
    const { engine } = this.#controller;
    // Under generateName only the start of the name is known, which is all that a glob can sensibly test.
    const { name, generateName = '' } = object.metadata as { name?: string; generateName?: string };
    const named = name ? object : { ...object, metadata: { ...object.metadata, name: `${generateName}?????` } };
    return { object: engine.project(named, type), old: old && engine.project(old, type) };
  }
}

function bringsLockedKey({ object }: Review, policy: Policy | undefined): boolean {
  const keys = fields.flatMap((field) => Object.keys(object.metadata[field] ?? {}).map((key) => keyIn(field, key)));
  return (policy ? lockedRules(policy) : []).some((rule) => keys.some((metadataKey) => rule.writes(metadataKey)));
}

function wasApplied({ old, fieldManager }: Review, key: MetadataKey): boolean {
  return (old?.metadata.managedFields ?? []).some(
    (entry) => entry.manager === fieldManager && entry.operation === 'Apply' && owns(fieldSet(entry, topLevel), key),
  );
}

function parentOf(namespace: KubeObject | undefined): string | undefined {
  return namespace?.metadata.labels?.[parentLabel];
}

/** A namespace is placed seldom, and often just after its parent was labelled. */
function isMove({ kind, object, old }: Review): boolean {
  return isKind(kind, kinds.namespace) && (!old || parentOf(old) !== parentOf(object));
}
