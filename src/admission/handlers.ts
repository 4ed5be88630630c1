// The webhook handlers. They wait for the engine, give it the request's objects, and turn its decision into an answer.
import { localCluster, parentLabel } from '../api/names.ts';
import type { AdmissionHost, WatchedKind } from '../cluster/admission-host.ts';
import { clusterPolicies } from '../cluster/resources.ts';
import { lockedRules, type Observed, type Policy, settleClaims, type Verdict } from '../engine/index.ts';
import { namespaces } from '../kube/core.ts';
import { type KubeObject, qualifiedName, type ResourceAddress } from '../kube/objects.ts';
import { describeKey, fields, keyIn } from '../model/key.ts';
import { type GroupKind, isKind, kinds, objectType } from '../model/type.ts';
import type { Clock } from '../util/clock.ts';
import { ExpiringMap } from '../util/expiring-map.ts';
import type { Logger } from '../util/log.ts';
import { messageOf } from '../util/message.ts';
import { quoted } from '../util/printable.ts';
import { pause } from '../util/waiting.ts';
import { Ancestry, isPathSegment, type Objects } from './ancestry.ts';
import { managers } from './conditions.ts';
import { isAdmitted } from './needs.ts';
import { editWarnings } from './policy-edits.ts';
import { describeBreach, describeFinding } from './refusals.ts';
import type { Answer, Review } from './review.ts';
import type { Handler } from './server.ts';

export const probeAnswer = (revision: string): string => `revision ${revision} is in effect`;

interface Judged {
  readonly parents: readonly Observed[];
  readonly failed: readonly Verdict[];
}

const notReady: Answer = {
  refusal: { code: 503, message: 'Heirloom cannot check the locked keys at this moment: try again' },
};

/** Whether the condition came to hold before the deadline. */
async function until(holds: () => boolean, deadline: AbortSignal): Promise<boolean> {
  while (!holds() && !deadline.aborted) await pause(5, deadline);
  return holds();
}

export class Handlers {
  readonly #host: AdmissionHost;
  readonly #clock: Clock;
  readonly #newSeed: () => string;
  readonly #ownUser: () => string;
  readonly #ancestry: Ancestry;
  readonly #log: Logger;
  /** The kinds for which a failed read has been logged in the last minute. */
  readonly #logged: ExpiringMap<true>;

  constructor(host: AdmissionHost, clock: Clock, log: Logger, newSeed: () => string, ownUser: () => string) {
    this.#ownUser = ownUser;
    this.#host = host;
    this.#clock = clock;
    this.#newSeed = newSeed;
    this.#log = log;
    this.#logged = new ExpiringMap(clock, 60_000);
    this.#ancestry = new Ancestry(host, this.#failedToRead);
  }

  /** By the first segment of their paths. */
  get routes(): Map<string, Handler> {
    return new Map<string, Handler>([
      ['mutate', (review, deadline) => this.#mutate(review, deadline)],
      ['lock', (review, deadline, policy) => this.#lock(review, deadline, policy)],
      ['tree', (review, deadline) => this.#tree(review, deadline)],
      ['require', (review, deadline) => this.#require(review, deadline)],
      ['policy', async (review, deadline) => ({ warnings: await editWarnings(this.#host, review, deadline) })],
      ['probe', async (_, __, revision) => ({ refusal: { code: 403, message: probeAnswer(revision) } })],
    ]);
  }

  /** Whatever cannot be done in time is left to the controller. */
  async #mutate(review: Review, deadline: AbortSignal): Promise<Answer> {
    const { engine, writtenKinds, brake } = this.#host;
    const keepsLedger = managers.includes(review.fieldManager);
    if (keepsLedger && review.user === this.#ownUser()) return this.#settle(review);
    const informer = await this.#inView(review, deadline);
    if (!informer) return {};
    const objects = this.#observe(review, informer);

    const { parents } = await this.#judge(objects, deadline, isMove(review));
    const { patch, keptIds } = engine.admit({
      ...objects,
      parents,
      review,
      now: this.#clock.timestamp(),
      seed: this.#newSeed(),
      keepsLedger,
      brake,
      ensureRecorded: (change) => writtenKinds.ensureRecorded(change, informer.type, informer.state === 'synced'),
      refused: (policy) => this.#host.wasRefused(objects.object, policy),
    });
    return { patch, warnings: keptIds.map((key) => `the ${describeKey(key)} is a permanent ID, and keeps its value`) };
  }

  /** The watch of a request's kind, once the engine can judge the request. */
  async #inView({ kind }: Review, deadline: AbortSignal): Promise<WatchedKind | undefined> {
    if (!(await until(() => this.#host.inSync && this.#host.engine.state !== 'rebuilding', deadline))) return undefined;
    const informer = this.#informer(kind);
    // In another version, the fields that a policy reads may lie elsewhere.
    return informer?.reads.full && informer.resource.version !== kind.version ? undefined : informer;
  }

  /** Whatever cannot be judged is allowed, and the report catches up. */
  async #require(review: Review, deadline: AbortSignal): Promise<Answer> {
    const informer = await this.#inView(review, deadline);
    if (!informer) return {};
    const objects = this.#observe(review, informer);
    const { failed } = await this.#judge(objects, deadline, false);
    const of = (action: string): string[] =>
      failed
        .filter(({ requirement, finding }) => (finding ? requirement.action : 'Warn') === action)
        .map((each) => describeFinding(objects.object, each));
    const denied = of('Deny');
    return { refusal: denied.length > 0 ? { code: 403, message: denied.join('\n') } : undefined, warnings: of('Warn') };
  }

  /**
   * Reads a request's parents, and finds the requirements that it fails. A failure has the namespaces read afresh: a
   * developer who has just labelled one, as a refusal told them to, must get the key and not be refused again.
   */
  async #judge(objects: Objects, deadline: AbortSignal, afresh: boolean): Promise<Judged> {
    const { parents, complete } = await this.#ancestry.fetch({ ...objects, old: undefined }, deadline, afresh);
    const found = complete ? this.#host.engine.newFindings({ ...objects, parents }) : [];
    const failed = found.filter(({ requirement }) => isAdmitted(requirement.rule.policy));
    return failed.length > 0 && !afresh ? this.#judge(objects, deadline, true) : { parents, failed };
  }

  /** The controller's own write is already planned. Giving up its claims here saves it a second patch. */
  #settle(review: Review): Answer {
    const informer = this.#informer(review.kind);
    if (!informer) return {};
    const object = this.#host.engine.project(review.object, informer.type);
    return { patch: settleClaims(review, object, this.#clock.timestamp()) };
  }

  /** Checks a policy's locks. A match condition has already exempted the users who may update the policy. */
  async #lock(review: Review, deadline: AbortSignal, name: string): Promise<Answer> {
    const { engine } = this.#host;
    // A create that cannot be checked is allowed, as it is when the webhook is down, unless it sets a locked key.
    const mustBeSure = (): boolean => review.old !== undefined || bringsLockedKey(review, engine.config.policy(name));
    if (!engine.config.policy(name)) {
      // Either this replica has not seen the policy yet, or the registration has not caught up with its deletion.
      const live = await this.#get(clusterPolicies, name, deadline).catch(() => true);
      if (!live) return {};
    }
    // A locked object's parents can only be namespaces and anchors, so there is no need to wait for other kinds.
    const inView = (): boolean =>
      this.#host.ready &&
      engine.config.policy(name) !== undefined &&
      [review.kind, kinds.namespace]
        .map((kind) => this.#informer(kind))
        .every((each) => each?.state !== 'syncing' || !each.blocking);
    if (!(await until(inView, deadline))) return mustBeSure() ? notReady : {};
    const informer = this.#informer(review.kind);
    if (!informer) return {};
    const objects = this.#observe(review, informer);

    // A watch that has failed may have missed a change above.
    const afresh = isMove(review) || this.#informer(kinds.namespace)?.state === 'failed';
    const { parents, complete } = await this.#ancestry.fetch(objects, deadline, afresh);
    const policy = engine.config.policy(name);
    if (!policy || lockedRules(policy).length === 0) return {};
    if (!complete) return mustBeSure() ? notReady : {};
    const breach = engine.checkLock({ ...objects, parents }, policy);
    return { refusal: breach && { code: 403, message: describeBreach(breach, name, !objects.old) } };
  }

  /** Refuses a cycle, and warns of the values that a new parent displaces. */
  async #tree(review: Review, deadline: AbortSignal): Promise<Answer> {
    const { engine } = this.#host;
    const cycle = await this.#cycleThrough(review.object, deadline);
    if (cycle) {
      const message = `${parentLabel} would close a cycle (${cycle.join(' under ')}): choose a parent that is not this namespace or below it`;
      return { refusal: { code: 403, message } };
    }
    const informer = this.#informer(kinds.namespace);
    if (!informer || !this.#host.inSync || engine.state === 'rebuilding') return {};
    const objects = this.#observe(review, informer);
    const { parents } = await this.#ancestry.fetch({ ...objects, old: undefined }, deadline, false);
    const warnings = [...engine.displacedValues({ ...objects, parents })].map(
      ([key, value]) => `under ${parentOf(review.object)}, the ${describeKey(key)}=${quoted(value)} is displaced`,
    );
    return { warnings };
  }

  /** Reads the ancestors from the API server, since namespaces are watched only if a policy needs them. */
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
    return isPathSegment(name) ? this.#ancestry.get(resource, { name }, { metadataOnly: true, signal }) : undefined;
  }

  readonly #failedToRead = (resource: ResourceAddress, error: unknown): void => {
    const kind = qualifiedName(resource);
    if (this.#logged.get(kind)) return;
    this.#logged.set(kind, true);
    this.#log.warn({ kind, error: messageOf(error) }, 'cannot read an object that a webhook needs');
  };

  #informer({ group, kind }: GroupKind): WatchedKind | undefined {
    return this.#host.hub.informer(objectType(localCluster, group, kind));
  }

  #observe({ object, old }: Review, { type }: WatchedKind): Objects {
    const { engine } = this.#host;
    // Under generateName only the start of the name is known, which is all that a glob can sensibly test.
    const { name, generateName = '' } = object.metadata as { name?: string; generateName?: string };
    const named = name ? object : { ...object, metadata: { ...object.metadata, name: `${generateName}?????` } };
    return { object: engine.project(named, type), old: old && engine.project(old, type) };
  }
}

function bringsLockedKey({ object }: Review, policy: Policy | undefined): boolean {
  const keys = fields.flatMap((field) => Object.keys(object.metadata[field] ?? {}).map((key) => keyIn(field, key)));
  return (policy ? lockedRules(policy) : []).some((rule) => keys.some((key) => rule.writes(key)));
}

function parentOf(namespace: KubeObject | undefined): string | undefined {
  return namespace?.metadata.labels?.[parentLabel];
}

/**
 * Whether a namespace is created or moved. That is rare, and often comes just after its parent was labelled, so its
 * ancestors are worth reading afresh.
 */
function isMove({ kind, object, old }: Review): boolean {
  return isKind(kind, kinds.namespace) && (!old || parentOf(old) !== parentOf(object));
}
