import { fields, isLabel, keyIn, type MetadataKey, splitKey } from '../../model/key.ts';
import { describeRef, refTo } from '../../model/object-ref.ts';
import { compareText } from '../../util/collections.ts';
import type { Engine } from '../engine.ts';
import type { Outline } from '../interface.ts';
import { isBookkeeping } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import type { Change, Place } from '../plan/change.ts';
import { describeProblem } from '../plan/problems.ts';
import type { Plan } from '../plan/result.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type Decision, matchIn, plannedValue } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import { type Candidate, type Hold, type HoldCause, type Offer, type Ranking, winnerOf } from '../values/ranking.ts';
import { knownSensitivity } from '../values/sensitivity.ts';
import { type Value, valueOn } from '../values/value.ts';
import { whyNotOffered } from './absence.ts';
import { calculationsOf } from './calculations.ts';
import type {
  Explanation,
  KeyExplanation,
  KeyState,
  Loss,
  LossReason,
  Provenance,
  Step,
  Unlinked,
} from './explanation.ts';
import { namedMissingParents } from './missing-parents.ts';
import { describeMissingSource } from './missing-source.ts';
import { UnlinkedParents } from './own-only.ts';
import { ancestors, type Decide, type Hop, handedTo, trace } from './trace.ts';

export interface ExplainOptions {
  /**
   * Explain only these keys, as labels or annotations, present or not, and say why each rule makes no offer.
   * By default: the keys that policies involve, which leaves out the object's other labels and annotations.
   */
  readonly keys?: readonly string[] | undefined;
}

const losing: Record<LossReason, string> = {
  own: "the object's own value stays",
  foreign: 'the key was written by another Heirloom, or by a policy that is not in view',
  exclusive: 'an Exclusive rule outranks it',
  locked: 'the key is locked',
  invalid: 'the value is not valid here',
  outranked: 'a better offer wins',
  fallback: 'a fallback counts only where there is no other value',
  parent: 'a parent that ranks higher hands on another value',
  nearer: 'a nearer source has a value',
  renamed: 'several keys are written as this one: a renamed key wins, and of those the last in the alphabet',
};

const holding: Record<Exclude<HoldCause, 'paused' | 'out-of-sight'>, string> = {
  unserved: 'its policy names a kind that is not installed',
  table: 'its table cannot be read',
  expression: 'its expression failed',
  template: 'the object was born from a template that still has the key',
};

function whyHeld({ policy, cause }: Hold, decision: Decision, decide: Decide): string {
  if (policy.lacksSource) return `its policy has no source (SourceNotFound): ${describeMissingSource(policy)}`;
  if (cause === 'paused')
    return `its policy is ${policy.input.spec && policy.issues.length === 0 ? 'in DryRun' : 'not valid'}`;
  if (cause !== 'out-of-sight') return holding[cause];
  const lost = [decision, ...ancestors(decision, policy, decide)]
    .flatMap(namedMissingParents)
    .find(({ link }) => policy.through.includes(link));
  return `${lost ? `the parent ${describeRef(lost.object)}` : 'a parent'} is missing or out of sight`;
}

/** Explains objects from the engine's decisions. It caches ancestors, so make a new one when the engine changes. */
export class Explainer {
  readonly #engine: Engine;
  readonly #ancestors = new Map<Node, Decision>();
  #unlinkedParents: UnlinkedParents | undefined;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  explain(node: Node, options: ExplainOptions = {}): Explanation {
    const plan = this.#engine.plan(node);
    const { parents, matches } = plan.decision;
    const sensitive = knownSensitivity(node);
    const unlinked = this.#unlinked(plan.decision);
    const named = namedMissingParents(plan.decision);
    return {
      object: refTo(node.object),
      deleting: node.object.deleting,
      parents: parents.found.map((parent) => ({ object: refTo(parent.node.object), link: parent.use.link })),
      missingParents: [...new Set(parents.missing.map(({ link }) => link))],
      namedMissingParents: named.length > 0 ? named : undefined,
      unlinked: unlinked.length > 0 ? unlinked : undefined,
      policies: matches.filter(({ reached }) => reached).map(({ policy, source }) => ({ policy: policy.id, source })),
      sensitive: sensitive && { effect: sensitive.effect, setting: sensitive.setting, leftAlone: !!plan.leftAlone },
      keys: plan.places.flatMap((place) =>
        options.keys ? this.#asked(plan, place, options.keys) : this.#all(plan, place),
      ),
      problems: plan.problems.filter(({ key }) => !key).map((problem) => describeProblem(node.object, problem)),
    };
  }

  readonly #decide: Decide = (node) => {
    const decision = this.#ancestors.get(node) ?? this.#engine.plan(node).decision;
    this.#ancestors.set(node, decision);
    return decision;
  };

  readonly #unlinked = ({ node, parents }: Decision): readonly Unlinked[] => {
    this.#unlinkedParents ??= new UnlinkedParents(this.#engine.context.graph, () => this.#engine.objects());
    return this.#unlinkedParents.of(node, parents.found);
  };

  #all(plan: Plan, place: Place): KeyExplanation[] {
    const { ownership, rankings } = place;
    const changed = [...plan.changes, ...plan.withheld].filter((change) => change.place === place);
    const ruled = [...ownership.metadata.values.keys()].filter(
      (key) =>
        place.template === undefined &&
        plan.decision.matches.some(({ reached, policy }) => reached && policy.writes(key)),
    );
    const read = [...ownership.metadata.values.keys()].filter((key) => handedOn(plan, place, key).length > 0);
    const keys = [...rankings.keys(), ...ownership.ledger.others.keys(), ...changed.map(({ key }) => key)];
    return [...new Set([...keys, ...ruled, ...read])]
      .filter((key) => !isBookkeeping(key))
      .sort((a, b) => Number(isLabel(b)) - Number(isLabel(a)) || compareText(a, b))
      .map((key) => this.#key(plan, place, key));
  }

  #asked(plan: Plan, place: Place, keys: readonly string[]): KeyExplanation[] {
    const noRule = `no policy ${this.#engine.config.settings.partial ? 'in sight ' : ''}has a rule for this key`;
    const inquiry = { context: this.#engine.context, decide: this.#decide, unlinked: this.#unlinked };
    return [...new Set(keys)].flatMap((name) => {
      const both = fields.map((field) => keyIn(field, name));
      if (place.template !== undefined)
        return both.filter((key) => place.rankings.has(key)).map((key) => this.#key(plan, place, key));
      const explained = both.map((key) => ({
        ...this.#key(plan, place, key),
        notOffered: whyNotOffered(plan.decision, key, inquiry),
      }));
      const concerned = explained.filter(
        ({ value, present, lost, notOffered, displaced }) =>
          (value ?? present ?? displaced) !== undefined ||
          lost.length > 0 ||
          notOffered.some(({ rule }) => rule !== undefined),
      );
      return (concerned.length > 0 ? concerned : explained.slice(0, 1)).map((each) =>
        each.notOffered.length > 0 || each.from || each.lost.length > 0 || each.state === 'identity'
          ? each
          : { ...each, notOffered: [{ reason: 'no-rule' as const, message: noRule }] },
      );
    });
  }

  #key(plan: Plan, place: Place, key: MetadataKey): KeyExplanation {
    const { decision } = plan;
    const { ownership, template } = place;
    const ranking = place.rankings.get(key);
    const winner = winnerOf(ranking);
    const won = valueIn(winner?.maybe);
    const { state, value, change } = outcomeOf(this.#engine, plan, place, key);
    const own = ownership.get(key);
    const entry = ownership.ledger.mine.get(key) ?? ownership.ledger.others.get(key);
    const first = winner?.kind === 'offer' && won && trace({ decision, rule: winner.rule, key }, won, this.#decide);
    const handed = handedOn(plan, place, key);
    const renamed = [...new Set(handed.map(({ written }) => written))].filter((written) => written !== key);
    const above = first && won?.on && first.decision !== decision ? calculationsOf(first.decision, won.key) : [];
    const computed = [...above, ...calculationsOf(decision, key)];
    return {
      ...splitKey(key),
      template,
      state,
      value,
      present: ownership.present(key),
      change: change && { action: change.action, withheld: plan.withheld.includes(change) },
      from: first ? { ...provenance(winner.rule, key, won), path: pathFrom(first) } : undefined,
      writtenBy: entry && { policy: entry.policy, hub: entry.hub },
      displaced: own !== value && winner?.kind !== 'own' ? own : state === 'foreign' ? entry?.displaced : undefined,
      held: this.#held(decision, winner),
      heldAbove: first ? this.#heldAbove(won) : undefined,
      lockedBy: ranking?.lock?.policy.id,
      handedOnBy: [...new Set(handed.map(({ policy }) => policy))],
      handedOnAs: renamed.length > 0 ? renamed.map(splitKey) : undefined,
      lost: [...(ranking ? lostOffers(ranking, key, winner) : []), ...(first ? this.#lostOnTheWay(first, won) : [])],
      computed: computed.length > 0 ? computed : undefined,
      notOffered: [],
      problems: plan.problems
        .filter((problem) => problem.key === key && problem.template === template)
        .map((problem) => describeProblem(decision.node.object, problem)),
    };
  }

  #held(decision: Decision, winner: Candidate | undefined): KeyExplanation['held'] {
    if (winner?.kind !== 'held') return undefined;
    return { policy: winner.policy.id, cause: winner.cause, message: whyHeld(winner, decision, this.#decide) };
  }

  #heldAbove({ source, key, origin, on }: Value): KeyExplanation['heldAbove'] {
    // A value that is held for a table or an expression travels as a derived one.
    if (!source || on || (origin !== 'held' && origin !== 'derived')) return undefined;
    const above = this.#decide(source);
    const held = this.#held(above, winnerOf(above.rankings.get(key)));
    return held && { ...held, object: refTo(source.object) };
  }

  /** The other values that reached some object on the path, and went no further. */
  #lostOnTheWay(first: Hop, won: Value): Loss[] {
    const losses = new Map<string, Loss>();
    for (let hop: Hop | undefined = first; hop; hop = hop.below?.hop) {
      if (hop.rule.content.kind === 'set') continue;
      for (const { value } of handedTo(hop, this.#decide)) {
        if (!value || value.value === won.value) continue;
        const id = `${value.source?.object.id} ${value.value}`;
        const reason = hop === first ? 'nearer' : 'parent';
        if (!losses.has(id)) losses.set(id, loss(hop.rule, hop.key, value, reason));
      }
    }
    return [...losses.values(), ...lostInRenaming(first, won)];
  }
}

export function outlineOf(engine: Engine, plan: Plan): Outline {
  const { parents, rankings } = plan.decision;
  return {
    parents: parents.found.map(({ node, use }) => ({ handle: node, link: use.link })),
    offered: [...rankings.keys()],
    outcome: (key) => outcomeOf(engine, plan, plan.places[0] as Place, key),
  };
}

/** A key's effective value and whose it is, without the reasons, which cost more to find. */
function outcomeOf(
  { config }: Engine,
  { decision, changes, withheld }: Plan,
  place: Place,
  key: MetadataKey,
): { state: KeyState; value: string | undefined; change: Change | undefined } {
  const change = [...changes, ...withheld].find((each) => each.place === place && each.key === key);
  const value = change ? change.to : place.ownership.present(key);
  const stateOf = (): KeyState => {
    if (value === undefined) return 'absent';
    if (place.template === undefined && decision.identified.has(key)) return 'identity';
    const winner = winnerOf(place.rankings.get(key));
    if (winner?.kind === 'offer') return winner.rule.spec.fallback ? 'fallback' : 'handed-down';
    if (winner?.kind === 'held') return 'held';
    const other = place.ownership.ledger.others.get(key);
    const custody = other && config.custody(other, decision.node.object.type.cluster);
    return custody === 'orphan' || custody === 'foreign' ? custody : 'own';
  };
  return { state: stateOf(), value, change };
}

function provenance(rule: Rule, key: MetadataKey, value: Value): Provenance {
  const source = value.on ?? value.source;
  return {
    value: value.value,
    policy: rule.policy.id,
    rule: rule.index,
    origin: value.origin,
    source: source && refTo(source.object),
    sourceKey: value.key === key ? undefined : splitKey(value.key),
  };
}

function loss(rule: Rule, key: MetadataKey, value: Value, reason: LossReason): Loss {
  return { ...provenance(rule, key, value), reason, message: losing[reason] };
}

/** The source's other keys that its rule writes under the same name. */
function lostInRenaming({ decision, rule, key }: Hop, won: Value): Loss[] {
  return rule.sourcesOf(key).flatMap((read) => {
    const value = rule.handsOnAs(read) === key && read !== won.key ? plannedValue(decision, read) : undefined;
    if (value === undefined || value === won.value || won.source !== decision.node) return [];
    return loss(rule, key, valueOn(decision.node, read, value, 'own'), 'renamed');
  });
}

function lostOffers({ candidates, fallbacks, barred }: Ranking, key: MetadataKey, winner?: Candidate): Loss[] {
  const isOffer = (candidate: Candidate): candidate is Offer => candidate.kind === 'offer' && candidate !== winner;
  const fallbackWon = winner !== undefined && fallbacks.includes(winner);
  return [
    ...candidates.filter(isOffer).map((offer) => [offer, 'outranked'] as const),
    ...barred.map(({ offer, why }) => [offer, why === 'own' && offer.rule.spec.fallback ? 'fallback' : why] as const),
    ...fallbacks.filter(isOffer).map((offer) => [offer, fallbackWon ? 'outranked' : 'fallback'] as const),
  ].flatMap(([{ rule, maybe }, reason]) => {
    const value = valueIn(maybe);
    if (!value) return [];
    const lost = loss(rule, key, value, reason);
    const isOutranked = reason === 'outranked' && winner?.kind === 'offer';
    return isOutranked ? { ...lost, message: `${lost.message}: ${whyBetter(winner.rule.policy, rule.policy)}` } : lost;
  });
}

function whyBetter(better: Policy, worse: Policy): string {
  if (better === worse) return 'that of a later rule';
  if (!better.input.namespace && worse.input.namespace) return `${better.id} is a cluster policy`;
  return better.input.spec?.priority === worse.input.spec?.priority
    ? `${better.id} has the same priority, and its name sorts first`
    : `${better.id} has a higher priority`;
}

function pathFrom(first: Hop): Step[] {
  const path: Step[] = [{ object: refTo(first.decision.node.object) }];
  for (let { below } = first; below; below = below.hop.below) {
    if (below.link !== undefined) path.push({ object: refTo(below.hop.decision.node.object), link: below.link });
  }
  return path;
}

/** The policies by which a source hands on its value of a key, each with the key under which the value travels. */
function handedOn({ decision }: Plan, place: Place, key: MetadataKey): { policy: string; written: MetadataKey }[] {
  if (place.template !== undefined) return [];
  return decision.matches
    .filter(({ source }) => source)
    .flatMap(({ policy }) =>
      policy.rules.flatMap((rule) => {
        const written = rule.handsOnAs(key);
        const value = written && valueIn(matchIn(decision, policy)?.handed[rule.index]?.get(written));
        return value && (value.on ?? value.source) === decision.node && value.key === key
          ? { policy: policy.id, written }
          : [];
      }),
    );
}
