// The engine as a host sees it.
import type { MetadataKey } from '../model/key.ts';
import type { ObjectType } from '../model/type.ts';
import type { ExplainOptions } from './explain/explain.ts';
import type { Explanation, KeyState } from './explain/explanation.ts';
import type { Entry, IssuedId } from './ledger/format.ts';
import type { Tag } from './ledger/tags.ts';
import type { Visibility } from './links/visibility.ts';
import type { Subject } from './match/read.ts';
import type { Observed } from './objects/observed.ts';
import type { RawObject, Reads } from './objects/project.ts';
import type { Action, Place } from './plan/change.ts';
import type { Problem, Reason } from './plan/problems.ts';
import type { Edit } from './plan/write.ts';
import type { Configuration, Inputs } from './policies/configuration.ts';
import type { Policy } from './policies/policy.ts';
import type { Breach } from './requests/locks.ts';
import type { ParentRef } from './requests/parents.ts';
import type { AdmissionRequest, Admitted, Arrival } from './requests/request.ts';
import type { Requirement } from './requirements/requirement.ts';
import type { ClusterFacts, Scope } from './scope.ts';
import type { PolicyMatch } from './values/policy-match.ts';
import type { Sensitivity } from './values/sensitivity.ts';

/** One object in the engine, with its ledger read. It stays the same handle through every version of the object. */
export type ObjectHandle = Subject;

/**
 * Turns objects, links and policies into plans. It does no I/O, and has no clock and no randomness. A host configures
 * it, gives it the objects of the kinds in its `scope`, and asks for the plan of each object that has `changed`.
 */
export interface Engine {
  /** Replaces all policies and links. The objects that the differences can reach then count as changed. */
  configure(inputs: Inputs): void;
  setVisibility(facts: ClusterFacts): void;
  readonly config: Configuration;
  readonly visibility: Visibility;
  /** The kinds and paths that the host must supply. It becomes a new object whenever they may have changed. */
  readonly scope: Scope;

  /** Keeps only what the engine reads of an object. */
  project(raw: RawObject, type?: ObjectType, reads?: Reads): Observed;
  /** Adds an object, or replaces the one of the same name. */
  upsert(object: Observed): ObjectHandle;
  remove(handle: ObjectHandle): void;
  get(id: string): ObjectHandle | undefined;
  has(handle: ObjectHandle): boolean;
  objects(): Iterable<ObjectHandle>;
  readonly size: number;

  /** Gives the objects whose plan may have changed, for as long as there is time. Namespaces take turns. */
  changed(hasTime?: () => boolean): Iterable<ObjectHandle>;
  /** Takes one object out of the queue behind `changed`, and returns whether it was there. */
  takeChanged(handle: ObjectHandle): boolean;
  /** Counts an object as changed, for a reason that only the host knows. */
  revisit(handle: ObjectHandle): void;
  /**
   * What `changed` still has to do: go over every object after a change of links, let values flow down, or only give out
   * objects. A plan is right in any state, but in the first two it may have to finish that work first.
   */
  readonly state: 'rebuilding' | 'evaluating' | 'planning' | 'idle';
  /** Whether `changed` has work that `state` leaves out: a very large cycle or chain, which may never stop changing. */
  readonly lagging: boolean;
  /** Call this when no write is due. A cycle is decided as a whole, and is decided again only after all its writes. */
  writesFinished(): void;

  plan(handle: ObjectHandle, options?: PlanOptions): Plan;
  explain(handle: ObjectHandle, options?: ExplainOptions): Explanation;
  outline(handle: ObjectHandle): Outline;
  /** The objects that may be directly below one. Each child's outline says whether it is. */
  children(handle: ObjectHandle): Iterable<ObjectHandle>;

  /** What must be read before a request can be judged. With `afresh`, that includes every namespace above it. */
  missingParents(request: AdmissionRequest, afresh: boolean): ParentRef[];
  admit(request: Arrival): Admitted;
  /** Says how a request would get round one of a policy's locks, if it would. */
  checkLock(request: AdmissionRequest, policy: Policy): Breach | undefined;
  /** The failed `Warn` and `Deny` requirements that a request would add. */
  newFindings(request: AdmissionRequest): Verdict[];
  /** The own values that would be displaced after a request, and were not before. */
  displacedValues(request: AdmissionRequest): Map<MetadataKey, string>;
}

export interface PlanOptions {
  readonly defer?: Gate | undefined;
  /** Record the own values that equal this policy's offers as its entries. */
  readonly adopt?: string | undefined;
  /** Take keys back from sensitive objects too. */
  readonly allowDisruption?: boolean | undefined;
  /** While a change waits for approval, a new object gets the values that its siblings still have. The brake sets them. */
  readonly interim?: Interim | undefined;
}

export type Interim = ReadonlyMap<MetadataKey, Earlier>;

/** What a key was before a change that waits. */
export interface Earlier {
  readonly entry: Entry;
  /** In an annotation with tags, only these wait. One that was not there before maps to undefined. */
  readonly tags?: ReadonlyMap<string, Tag | undefined>;
}

/** Lets a host put off a change. The plan leaves it out, and also whatever would be harmful without it. */
export type Gate = (change: Change) => Deferral | undefined;

/** With a reason, the change is also reported as a problem. */
export interface Deferral {
  readonly reason?: Reason;
  readonly detail?: string;
  /** Replaces the reason's usual remedy. */
  readonly remedy?: string | undefined;
}

/** What should happen to one object. */
export interface Plan {
  readonly handle: ObjectHandle;
  readonly changes: readonly Change[];
  /** The next patch for each service account, with Heirloom's own first. Send one of them, and then plan again. */
  readonly writes: readonly Write[];
  /** The changes that a problem stops. */
  readonly withheld: readonly Change[];
  /** The changes that the gate put off. */
  readonly deferred: readonly Change[];
  /** These include the findings of the `verdicts`. */
  readonly problems: readonly Problem[];
  /** One for each requirement that covers the object, passed or failed. */
  readonly verdicts: readonly Verdict[];
  /** The parents to write first, which are all but those in the object's own cycle. */
  readonly writeAfter: readonly ObjectHandle[];
  /** Whether a parent is missing. Its watch may only be a moment behind. */
  readonly waiting: boolean;
  readonly matches: readonly Pick<PolicyMatch, 'policy' | 'source' | 'topmost' | 'reached' | 'open'>[];
  readonly counts: PolicyCounts;
  /** Set if a rule would write the object but for the table of sensitive objects. */
  readonly leftAlone: Sensitivity | undefined;
  sidesOf(problem: Problem): Sides;
}

/** How an object's effective values meet one requirement. */
export interface Verdict {
  readonly requirement: Requirement;
  /** The value that was judged. */
  readonly value: string | undefined;
  /** `Missing` or `NotAllowed`; undefined if the object passes. */
  readonly finding: Problem | undefined;
  /** Set if the requirement's expression failed. The object then passes. */
  readonly failure?: Problem | undefined;
}

/** The ids of the policies that count an object in each way. An id may repeat. */
export interface PolicyCounts {
  readonly written: readonly string[];
  /** These keep a value here because something is missing, cannot be listed or is paused. */
  readonly held: readonly string[];
  /** These cannot be deleted yet, because they have bookkeeping here to take back. */
  readonly owed: readonly string[];
  /** These leave their bookkeeping here, because taking it back would be disruptive. */
  readonly stays: readonly string[];
}

/** What an object has under a problem's key, and what is handed down to it. */
export interface Sides {
  readonly value?: string | undefined;
  readonly offered?: string | undefined;
}

export interface Change {
  readonly place: Pick<Place, 'location' | 'template'>;
  readonly key: MetadataKey;
  readonly action: Action;
  readonly from: string | undefined;
  readonly to: string | undefined;
  /** The id of the policy that hands the value down, or that did. */
  readonly policy: string;
  /** The MetadataPolicy under whose service account it must be written, if any. */
  readonly tenant: string | undefined;
  /** The index of the rule whose offer won, and the object on which the value was read. */
  readonly rule?: number | undefined;
  readonly source?: ObjectHandle | undefined;
  /** The key's entry and ID record in the ledger afterwards. */
  readonly entry?: Entry | undefined;
  readonly issued?: IssuedId | undefined;
  /** Set if the annotation holds tags: those that this policy changes. */
  readonly tags?: readonly TagChange[] | undefined;
}

export interface TagChange {
  readonly name: string;
  readonly from: string | undefined;
  readonly to: string | undefined;
}

/** One patch, which changes keys and the ledger together. */
export interface Write {
  readonly manager: string;
  readonly tenant: string | undefined;
  readonly changes: readonly Change[];
  readonly edits: readonly Edit[];
  /** Whether it gives up claims that Heirloom still has beside a server-side applier. */
  readonly settlesClaims: boolean;
  /** Whether `mergePatch` must be given the object as it is now. */
  readonly needsManagedFields: boolean;
  /** The patch is conditional on the version that was read. */
  mergePatch(object: Observed, live?: RawObject): object;
  /** The patch that must follow on an object with an applier, given the object as the first one left it. */
  settlingPatch(written: RawObject): object | undefined;
  /** The object as the API server would return it after this write. */
  simulate(object: Observed): Observed;
}

/** An object's parents and values without the reasons, which take longer to find. */
export interface Outline {
  /** Best first. */
  readonly parents: readonly { readonly handle: ObjectHandle; readonly link: string }[];
  readonly offered: readonly MetadataKey[];
  outcome(key: MetadataKey): { readonly state: KeyState; readonly value: string | undefined };
}
