import { fieldManager, restoreManager } from '../../api/names.ts';
import { isLabel, type MetadataKey } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptyList, flatMap } from '../../util/collections.ts';
import type { Deferral, PlanOptions as PublicOptions } from '../interface.ts';
import { ledgerKey } from '../ledger/names.ts';
import type { LedgerCopy } from '../ledger/ownership.ts';
import type { Node } from '../links/graph.ts';
import { keyFrom } from '../links/join.ts';
import type { Visibility } from '../links/visibility.ts';
import { topLevel } from '../objects/project.ts';
import { judge } from '../requirements/judge.ts';
import type { Decision } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import type { EvaluationContext } from '../values/policy-match.ts';
import { invalidity } from '../values/ranking.ts';
import { type Sensitivity, sensitivityOf } from '../values/sensitivity.ts';
import { exposedTracking, protectionKeys, trackingMetadataKeys, withProtections } from './argocd.ts';
import { type Change, Changes, handsDown, type Place } from './change.ts';
import { isAddressable, isUnsettled } from './claims.ts';
import { deploymentIdOf, isCopiedFrom, isCurrent, underCopy, withCopiedRemovals } from './copies.ts';
import { DisruptionGuard } from './disruption.ts';
import { formulaProblems } from './formula-problems.ts';
import type { SelectorGuard, Withhold } from './guard.ts';
import type { LedgerOriginals } from './originals.ts';
import { awaitingOwnRecords, ownRecordChanges, type Relatives } from './own-records.ts';
import type { Problem } from './problems.ts';
import { rankingProblems } from './ranking-problems.ts';
import { Plan, type Remains } from './result.ts';
import { sharingProblems } from './sharing.ts';
import { excess } from './size.ts';
import { type Edit, editsFor, Write } from './write.ts';

export interface PlanOptions extends Omit<PublicOptions, 'defer'> {
  readonly defer?: ((change: Change) => Deferral | undefined) | undefined;
  /**
   * Keeps only what a webhook may do. It leaves out tenants' policies and those that opt out, and gives nothing back.
   */
  readonly admission?: boolean | undefined;
}

export interface PlanContext extends Relatives {
  readonly guard: SelectorGuard;
  readonly originals: LedgerOriginals;
  readonly visibility: Visibility;
  readonly evaluation: EvaluationContext;
  find(id: string): Node | undefined;
  inOneCycle(a: Node, b: Node): boolean;
}

export function placesOf({ node, rankings, templates }: Decision): Place[] {
  const places: Place[] = [{ location: topLevel, template: undefined, ownership: node.ownership, rankings }];
  templates.forEach((each, index) => {
    const [template, ownership] = [node.object.templates[index], node.templates[index]];
    if (template && ownership)
      places.push({ location: template.location, template: template.path, ownership, rankings: each });
  });
  return places;
}

export function planFor(decision: Decision, context: PlanContext, options: PlanOptions): Plan {
  return new Planning(decision, context, options).plan();
}

/** On a cluster, what a source holds as a label or an annotation, and what a policy sets, has been checked already. */
function mayBeInvalid({ offer }: Change): boolean {
  const origin = valueIn(offer?.maybe)?.origin;
  return !offer || offer.rule.mayBeInvalid || (origin !== 'own' && origin !== 'set');
}

/** The policies that a place's ledger names, and those that some copies of other ledgers name. */
function authorsOf({ ownership: { ledger } }: Place, copies: readonly LedgerCopy[]): readonly string[] {
  return copies.length === 0 ? ledger.mentions : [...ledger.mentions, ...copies.flatMap(({ policies }) => policies)];
}

class Planning {
  readonly #decision: Decision;
  readonly #node: Node;
  readonly #context: PlanContext;
  readonly #options: PlanOptions;
  readonly #deployment: Node | undefined;
  /** Set if the object is this Deployment's current ReplicaSet. */
  readonly #copiedFrom: Node | undefined;
  readonly #lacksDeployment: boolean;
  readonly #disruption: DisruptionGuard;
  readonly #problems: Problem[] = [];
  readonly #withheld = new Map<string, Change>();
  readonly #deferred: Change[] = [];
  /** For each policy, why one of its keys must stay on this object. */
  readonly #staying = new Map<string, Sensitivity>();

  constructor(decision: Decision, context: PlanContext, options: PlanOptions) {
    this.#decision = decision;
    this.#node = decision.node;
    this.#context = context;
    this.#options = options;
    this.#disruption = new DisruptionGuard(decision.node, context.config, options.allowDisruption === true);
    const id = context.config.settings.files ? undefined : deploymentIdOf(this.#node.object);
    const deployment = id === undefined ? undefined : context.find(id);
    this.#deployment = deployment;
    this.#copiedFrom = deployment && isCurrent(this.#node, deployment) ? deployment : undefined;
    this.#lacksDeployment = id !== undefined && !deployment;
  }

  plan(): Plan {
    const decision = this.#decision;
    const { files } = this.#context.config.settings;
    const places = placesOf(decision);
    // After a rollback the Deployment can carry a ReplicaSet's ledger. Kubernetes copies that over any written here.
    const frozen = this.#frozen(ledgerKey(kinds.replicaSet));
    const untouchable = !files && (this.#node.object.deleting || frozen || decision.provisional);
    const changes = untouchable ? emptyList : flatMap(places, (place) => this.#changesIn(place));
    const writes = untouchable || files ? emptyList : this.#writes(places, changes);
    this.#problems.push(...formulaProblems(decision), ...sharingProblems(decision, this.#context.evaluation));
    this.#reportLearned();
    this.#reportCost();
    const withheld = [...this.#withheld.values()];
    const verdicts = judge(decision, withheld, this.#context.evaluation);
    for (const { finding, failure } of verdicts)
      if (finding ?? failure) this.#problems.push((finding ?? failure) as Problem);
    const waiting = decision.parents.missing.length > 0 || this.#lacksDeployment;
    return new Plan({
      decision,
      places,
      changes,
      withheld,
      verdicts,
      deferred: this.#deferred,
      problems: this.#problems,
      writes,
      waiting,
      remains: this.#remains(places, changes),
      inOneCycle: this.#context.inOneCycle,
    });
  }

  /** Sorts the policies that the bookkeeping names into those that will take it back and those that cannot. */
  #remains(places: readonly Place[], changes: readonly Change[]): Remains {
    const [owed, stays]: [string[], string[]] = [[], []];
    const note = (list: string[], policy: string): unknown => list.includes(policy) || list.push(policy);
    for (const place of this.#node.object.deleting ? emptyList : places) {
      const copies = this.#abandonedCopies(place);
      for (const policy of authorsOf(place, copies)) {
        const found = this.#staying.get(policy) ?? this.#disruption.forbids(policy);
        if (!found || changes.some((change) => change.policy === policy)) note(owed, policy);
        else if (found.basis !== 'copy') note(stays, policy);
      }
    }
    return { owed, stays };
  }

  /** The copies of other kinds' ledgers whose original has gone. Removing one from a template would start a rollout. */
  #abandonedCopies({ ownership, template }: Place): readonly LedgerCopy[] {
    const { copies } = ownership.ledger;
    const { originals, visibility } = this.#context;
    if (copies.length === 0 || this.#options.admission) return emptyList;
    if (template !== undefined && !this.#options.allowDisruption) return emptyList;
    return copies.filter(({ key, policies }) => policies.length > 0 && !originals.exists(this.#node, key, visibility));
  }

  #reportCost(): void {
    const { object } = this.#node;
    for (const { policy } of this.#decision.matches) {
      if (policy.globsInNamespace > 0 && policy.mayRead(object.type) && !policy.mayMatch(object))
        this.#problems.push({ reason: 'TooCostly', policy: policy.id, detail: String(policy.globsInNamespace) });
    }
  }

  #reportLearned(): void {
    for (const { policy } of this.#decision.spared) {
      const found = sensitivityOf(this.#node, policy);
      const known = this.#problems.some((each) => each.reason === 'Disruptive' && each.policy === policy.id);
      if (found?.basis === 'learned' && !known)
        this.#problems.push({ reason: 'Disruptive', policy: policy.id, detail: found.effect });
    }
  }

  readonly #withhold: Withhold = (change, reason, detail, remedy) => {
    const { place, key, policy } = change;
    const name = keyFrom(place.location.join('.'), key);
    if (this.#withheld.has(name)) return;
    this.#withheld.set(name, change);
    this.#problems.push({ reason, policy, key, template: place.template, detail, ...(remedy && { remedy }) });
  };

  #frozen(key: MetadataKey): boolean {
    return this.#copiedFrom !== undefined && isCopiedFrom(this.#copiedFrom, key);
  }

  #changesIn(place: Place): readonly Change[] {
    const { config, guard, visibility } = this.#context;
    this.#problems.push(...rankingProblems(place, this.#decision));
    const planner = new Changes(this.#decision, place, config, this.#options);
    const screened = this.#withCopies(place, planner).map((change) => this.#screen(change));
    let wanted = planner.together(screened.filter((change) => change !== undefined));
    if (config.settings.files) return wanted;

    let retreated = false;
    for (;;) {
      const guarded = guard.allow(this.#node, wanted, visibility, this.#withhold);
      const changes = withProtections(place, guarded, planner);
      const isUnfit = (change: Change): boolean =>
        protectionKeys.has(change.key) && !guarded.includes(change) && !this.#screen(change);
      const unfit = changes === guarded ? [] : changes.filter(isUnfit);
      const tooLarge = unfit.length > 0 ? [] : excess(place, changes);
      if (unfit.length + tooLarge.length === 0) return changes;
      for (const change of tooLarge) this.#withhold(change, 'TooLarge');
      const lost = new Set([...unfit, ...tooLarge].map(({ key }) => key));
      // A tracking key goes in one patch with its protections, or not at all.
      const unprotected = [...protectionKeys.keys()].some((key) => lost.has(key));
      const isLost = (change: Change): boolean =>
        lost.has(change.key) || (unprotected && trackingMetadataKeys.includes(change.key) && handsDown(change));
      const rest = wanted.filter((change) => !isLost(change));
      if (unprotected && !retreated) {
        retreated = true;
        const retreat = exposedTracking(place, planner).flatMap((change) => this.#screen(change) ?? []);
        wanted = [...rest.filter(({ key }) => !retreat.some((change) => change.key === key)), ...retreat];
        continue;
      }
      if (rest.length === wanted.length) return guarded.filter(({ key }) => !protectionKeys.has(key));
      wanted = rest;
    }
  }

  /** A place's changes, with those that a ReplicaSet needs because Kubernetes copies annotations to it. */
  #withCopies(place: Place, planner: Changes): Change[] {
    const changes = planner.all();
    if (place.template !== undefined || !isKind(this.#node.object.type, kinds.replicaSet)) return changes;
    if (this.#context.config.settings.files || this.#options.admission) return changes;
    return [
      ...(this.#copiedFrom ? withCopiedRemovals(changes, this.#node, this.#copiedFrom, planner) : changes),
      ...ownRecordChanges(this.#node, place, this.#deployment, this.#context),
    ];
  }

  /** Applies the rules that look at one change alone. */
  #screen(change: Change): Change | undefined {
    const { place, key, to } = change;
    const { config } = this.#context;
    const refuse = (reason: Problem['reason'], detail?: string): undefined =>
      void this.#withhold(change, reason, detail);

    if (this.#options.admission && !this.#admissible(change)) return undefined;
    if (this.#disruption.skips(change)) return undefined;
    const sensitive = change.offer ? undefined : this.#disruption.forbids(change.policy, key);
    if (sensitive) {
      this.#staying.set(change.policy, sensitive);
      // The ledger on another controller's copy describes the original, and follows it.
      return sensitive.basis === 'copy' ? undefined : refuse('Sensitive', sensitive.effect);
    }
    if (place.ownership.ledger.unreadable === 'newer' && !place.rankings.get(key)?.lock) return refuse('NewerLedger');
    if (this.#copiedFrom && this.#frozen(key)) return underCopy(change, this.#copiedFrom);
    if (!config.settings.files && !isAddressable(place.location)) return refuse('TemplateInList');
    const invalid =
      to !== undefined && to !== change.from && (config.settings.files || mayBeInvalid(change)) && invalidity(key, to);
    if (invalid) return refuse('InvalidValue', invalid);
    const deferral = this.#options.defer?.(change);
    if (!deferral) return change;
    this.#deferred.push(change);
    if (deferral.reason) this.#withhold(change, deferral.reason, deferral.detail, deferral.remedy);
    return undefined;
  }

  #admissible({ action, tenant, policy }: Change): boolean {
    if (tenant || action === 'restore' || action === 'release') return false;
    return this.#context.config.policy(policy)?.input.spec?.admission === true;
  }

  #writes(places: readonly Place[], planned: readonly Change[]): readonly Write[] {
    const untidy = places.filter((place) => this.#needsTidying(place));
    const unsettled = !this.#options.admission && places.some(isUnsettled);
    if (planned.length === 0 && untidy.length === 0 && !unsettled) return emptyList;
    const awaiting = awaitingOwnRecords(this.#decision, this.#context);
    const awaits = ({ template }: Place, key: MetadataKey): boolean => template === undefined && awaiting.has(key);
    const changes = planned.filter(({ place, key }) => !awaits(place, key));
    const writes: Write[] = [];
    for (const tenant of new Set([undefined, ...changes.map((change) => change.tenant)])) {
      const ofTenant = changes.filter((change) => change.tenant === tenant);
      const step = this.#step(places, ofTenant, changes.length);
      // If a tenant has a write, that write also tidies the ledger, which saves a request.
      if (step.length === 0 && (tenant !== undefined || changes.length > 0)) continue;
      // The Deployment may have changed by the time that the edits are asked for.
      const copied = this.#copiedFrom && { ...this.#copiedFrom };
      const frozen = (key: MetadataKey): boolean => copied !== undefined && isCopiedFrom(copied, key);
      const abandoned = flatMap(untidy, (place) =>
        this.#abandonedCopies(place).map(({ key }) => ({ location: place.location, key, value: undefined })),
      );
      const edits = (): Edit[] => [
        ...flatMap(places, (place) => {
          const here = step.filter((change) => change.place === place);
          const stays = (key: MetadataKey): boolean => frozen(key) || awaits(place, key);
          return here.length > 0 || untidy.includes(place) ? editsFor(place, here, stays) : [];
        }),
        ...abandoned.filter(({ key }) => !frozen(key)),
      ];
      const manager =
        step.some(({ action }) => action === 'restore') || this.#bringsDefaults(step) ? restoreManager : fieldManager;
      const write = new Write(manager, tenant, step, edits, places);
      if (!write.isEmpty) writes.push(write);
    }
    return writes;
  }

  /**
   * Picks the changes for one patch. A patch that restores values hands nothing down, because the manager that owns
   * restored values would own the new ones too.
   */
  #step(places: readonly Place[], changes: readonly Change[], total: number): readonly Change[] {
    const restores = changes.some(({ action }) => action === 'restore');
    if (!restores && changes.length === total) return changes;
    // The guard has allowed the changes as a whole, but a part of them may still change a selection.
    const { guard, visibility } = this.#context;
    const guarded = (part: readonly Change[]): Change[] =>
      places.flatMap((place) => {
        const here = part.filter((change) => change.place === place);
        return guard.allow(this.#node, here, visibility, this.#withhold);
      });
    const takingBack = restores ? guarded(changes.filter((change) => !handsDown(change))) : [];
    return takingBack.length > 0 ? takingBack : guarded(changes.filter(({ action }) => action !== 'restore'));
  }

  #needsTidying(place: Place): boolean {
    const { staleLedgerKeys } = place.ownership.ledger;
    const copies = this.#abandonedCopies(place);
    if (staleLedgerKeys.length + copies.length === 0 || this.#options.admission) return false;
    const authors = authorsOf(place, copies);
    if ((authors.length > 0 ? authors : ['']).some((policy) => this.#disruption.forbids(policy))) return false;
    if (this.#deferred.some((change) => change.place === place)) return false;
    // Writing a template starts a rollout, which is only worth it to remove what a known policy has left there.
    return place.template === undefined || (authors.length > 0 && isAddressable(place.location));
  }

  /** A Job or ReplicationController that loses its last label takes its template's, which are not Heirloom's. */
  #bringsDefaults(step: readonly Change[]): boolean {
    const { object, ownership } = this.#node;
    if (!isKind(object.type, kinds.job) && !isKind(object.type, kinds.replicationController)) return false;
    const gone = (key: MetadataKey): boolean =>
      step.some((change) => change.key === key && change.action === 'withdraw');
    return !step.some(handsDown) && [...ownership.metadata.values.keys()].filter(isLabel).every(gone);
  }
}
