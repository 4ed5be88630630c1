import { isLabel, type MetadataKey } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptyList, emptyMap, emptySet, setOrDelete } from '../../util/collections.ts';
import type { Entry } from '../ledger/format.ts';
import type { Node } from '../links/graph.ts';
import type { Parents } from '../links/parents.ts';
import { lockedRules, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import type { CycleHolds } from './cycle-holds.ts';
import { type Flow, type Reach, sameFlow, sameReach, templateMark } from './flow.ts';
import { type Computed, FormulaRanker, type Setting } from './formulas.ts';
import { handedOn, handOn, handOnLate, receive } from './hand-on.ts';
import { type MaybeValue, valueIn } from './placeholder.ts';
import type { EvaluationContext, PolicyMatch, Visit } from './policy-match.ts';
import { type Hold, type HoldOf, Ranker, type Ranking, winnerOf, writerOf } from './ranking.ts';
import { knownSensitivity } from './sensitivity.ts';
import { hasWritableTemplates, skips, sparedBy, templatePathsOf, whyUnwritten } from './targets.ts';
import { mayHaveDroppedOut } from './unserved.ts';
import { valueOn } from './value.ts';

export type Rankings = ReadonlyMap<MetadataKey, Ranking>;

/** What the policies want of one object, with all the reasons. */
export interface Decision {
  readonly node: Node;
  readonly parents: Parents;
  readonly matches: readonly PolicyMatch[];
  readonly rankings: Rankings;
  /** Parallel to the object's templates; empty if they are never written. */
  readonly templates: readonly Rankings[];
  /** For a source: the rule that identifies it under each ID label. The ID is that label's own value. */
  readonly identified: ReadonlyMap<MetadataKey, Rule>;
  /** The locked rules for which the object is a source or a target. */
  readonly locks: readonly Rule[];
  /** The rules that have something for it, and leave it alone because it is sensitive. */
  readonly spared: readonly Rule[];
  /** The `derive` and `tags` formulas that were evaluated on it. */
  readonly computed: readonly Computed[];
  /** Set if some formula reads a value that comes round a cycle. Call it once the cycle is settled. */
  readonly resume?: (() => void) | undefined;
  /** Set if its ancestors are not up to date yet, so that nothing may be written because of it. */
  readonly provisional?: true;
}

interface Applied {
  readonly rule: Rule;
  readonly match: PolicyMatch;
  readonly received: ReadonlyMap<MetadataKey, MaybeValue>;
  readonly written: boolean;
}

/**
 * Ranks an object's keys, and fills in what it hands on under each policy. A new ID is made from `seed`. `cycle` is
 * given for a member of a cycle.
 */
export function decide(
  visit: Visit,
  context: EvaluationContext,
  seed = visit.node.object.uid,
  cycle?: CycleHolds,
): Decision {
  const { node, parents, matches } = visit;
  const ranker = new Ranker(node, node.ownership, context.config);
  const applied: Applied[] = [];
  let spared: readonly Rule[] = emptyList;

  for (const match of matches) {
    match.handed = match.policy.rules.map(() => emptyMap);
    match.readsWritten = false;
    if (match.disputes) match.disputes = undefined;
    for (const rule of match.policy.rules.toReversed()) {
      if (context.forSelectors && rule.usesNamespaceSelector) continue;
      const received = receive(rule, match, context);
      const why = whyUnwritten(rule, node, match, context);
      const written = !why;
      const isIdentified = rule.idLabel !== undefined && match.source;
      if (why === 'sensitive' && (received.size > 0 || isIdentified)) spared = [...spared, rule];
      const each = { rule, match, received, written };
      applied.push(each);
      if (rule.spec.locked && match.reached && match.open && (written || match.source)) ranker.locks.push(rule);
      if (!written || isIdentified) continue;
      enter(ranker, node, each, rule.content.kind === 'inherit' && match.topmost);
    }
  }

  const holdOf = (key: MetadataKey, entry: Entry): Hold | undefined => holdOn(visit, key, entry, context);
  const holdAtTop = (key: MetadataKey, entry: Entry): Hold | undefined => unlessLocked(holdOf(key, entry), key, ranker);
  const rankings = cycle ? cycle.rank(node, ranker, holdAtTop) : ranker.rank(holdAtTop);
  // A key with no ranking goes back to its own value, whatever is offered or held.
  const reserved = (!context.config.settings.files && knownSensitivity(node)?.reservedLabels) || emptyList;
  for (const key of reserved) rankings.delete(key);
  const identified = identify(node, applied, rankings, context, context.config.settings.files ? '' : seed);

  const isFixed = (key: MetadataKey): boolean => identified.has(key) || reserved.includes(key);
  const top = withFormulas(ranker, rankings, applied, holdAtTop, isFixed, { cycle });

  for (const { rule, match, received } of applied) {
    match.handed[rule.index] = handOn({ node, rule, match, received, rankings });
  }

  const formulas = top ? [top] : [];
  const rankTemplate = (index: number): Rankings => {
    const given = givenToTemplate(node, index, applied);
    const inTemplate = new Ranker(node, node.templates[index] ?? node.ownership, context.config);
    for (const each of given) enter(inTemplate, node, each, false);
    const ranked = inTemplate.rank(holdOf);
    formulas.push(...[withFormulas(inTemplate, ranked, given, holdOf, () => false, { top }) ?? []].flat());
    return ranked;
  };
  const templates = hasWritableTemplates(node.object)
    ? node.templates.map((_, index) => rankTemplate(index))
    : emptyList;

  const noteRows = (): void => {
    if (!context.forSelectors && (node.rows || top?.rows.length)) node.rows = top?.rows ?? emptyList;
  };
  noteRows();
  const resume = (): void => {
    for (const each of formulas) each.resume();
    for (const each of applied) handOnLate({ node, rankings, ...each }, top?.postponed ?? emptySet);
    noteRows();
  };
  return {
    node,
    parents,
    matches,
    rankings,
    templates,
    identified,
    locks: ranker.locks,
    spared,
    computed: top?.computed ?? emptyList,
    resume: formulas.some(({ postponed }) => postponed.size > 0) ? resume : undefined,
  };
}

/** Undefined if the place has nothing to do with `derive` or `tags`. */
function withFormulas(
  ranker: Ranker,
  rankings: Map<MetadataKey, Ranking>,
  applied: readonly Applied[],
  holdOf: HoldOf,
  isFixed: (key: MetadataKey) => boolean,
  setting: Setting,
): FormulaRanker | undefined {
  let needed = applied.some(computes);
  if (!needed) for (const { tags } of ranker.ownership.ledger.mine.values()) needed ||= tags !== undefined;
  return needed
    ? new FormulaRanker(ranker, rankings, holdOf, setting).rank(applied.filter(computes), isFixed)
    : undefined;
}

function computes({ rule, written, match }: Applied): boolean {
  return written && match.reached && rule.formulas.length > 0;
}

function enter(ranker: Ranker, node: Node, { rule, match, received }: Applied, keepsOwn: boolean): void {
  for (const [key, maybe] of received) {
    const noNamespace =
      rule.content.kind === 'identify' && rule.content.keys.namespace === key && valueIn(maybe)?.value === '';
    if (!noNamespace && !skips(node, rule, key)) ranker.offer(key, maybe, rule, match);
  }
  if (rule.exclusive && rule.content.kind !== 'derive' && match.reached && !keepsOwn) ranker.exclude(rule, match);
}

/** A template is offered what its workload hands on, since that is what the pods would be offered. */
function givenToTemplate({ object: { type, templates } }: Node, index: number, applied: readonly Applied[]): Applied[] {
  const path = templates[index]?.path ?? '';
  return applied
    .filter(
      ({ rule, written }) => written && rule.spec.podTemplates && templatePathsOf(rule.policy, type).includes(path),
    )
    .map((each) => ({ ...each, received: handedOn(each.rule, each.match) }));
}

/** Makes a source's ID its own value, which no offer displaces. */
function identify(
  node: Node,
  applied: readonly Applied[],
  rankings: Map<MetadataKey, Ranking>,
  context: EvaluationContext,
  seed: string,
): ReadonlyMap<MetadataKey, Rule> {
  let identified: Map<MetadataKey, Rule> | undefined;
  for (const { rule, match } of applied) {
    const key = rule.idLabel;
    if (key === undefined || !match.source || identified?.has(key)) continue;
    // `to` picks what is written below a source. The source itself needs its ID all the same.
    const why = whyUnwritten(rule, node, match, context);
    if ((why && why !== 'not-in-to' && why !== 'pod-not-named') || sparedBy(rule, node, context)) continue;
    const family = context.identities.find(({ rules }) => rules.includes(rule));
    const id = family?.idOf(node, context.graph, node.object.deleting ? '' : seed);
    if (id === undefined) continue;
    const maybe = valueOn(node, key, id, 'identity');
    const nothingElse = { fallbacks: [], barred: [], clearedBy: undefined, lock: undefined };
    rankings.set(key, { ...nothingElse, candidates: [{ kind: 'own', maybe }], effective: maybe, own: id });
    identified = (identified ?? new Map<MetadataKey, Rule>()).set(key, rule);
  }
  return identified ?? emptyMap;
}

function holdOn(visit: Visit, key: MetadataKey, entry: Entry, context: EvaluationContext): Hold | undefined {
  const { config } = context;
  // An entry known only from `managedFields` could be any policy's that has a rule for the key.
  const authors = entry.policy
    ? [config.policy(entry.policy)]
    : config.policies.filter((policy) => policy.rules.length === 0 || policy.writes(key));
  for (const policy of authors) {
    // Selectors read no held value. They need a lock's all the same, to know which own values it will displace.
    if (context.forSelectors && !(policy && lockedRules(policy).some((rule) => rule.writes(key)))) continue;
    if (policy?.state === 'hold') return { policy, cause: 'paused' };
    if (policy?.state !== 'enforce' || !policy.writes(key)) continue;
    if (visit.matches.some((match) => match.policy === policy && match.uncertain))
      return { policy, cause: 'out-of-sight' };
    if (mayHaveDroppedOut(visit, policy, key, context)) return { policy, cause: 'unserved' };
    if (entry.template && isTemplated(visit, policy, key, context)) return { policy, cause: 'template' };
  }
  return undefined;
}

/** A value is held for a parent that may still hand it down. Nothing is held where a lock would bar that offer. */
function unlessLocked(hold: Hold | undefined, key: MetadataKey, { locks }: Ranker): Hold | undefined {
  if (hold?.cause !== 'out-of-sight' || hold.policy.mayOfferLocked) return hold;
  return locks.some((rule) => rule.writes(key)) ? undefined : hold;
}

/** Whether the pod template that an object was created from is still given this key, or may be. */
function isTemplated({ parents }: Visit, policy: Policy, key: MetadataKey, context: EvaluationContext): boolean {
  if (!policy.rules.some((rule) => rule.spec.podTemplates && rule.writes(key))) return false;
  const marks = ownersMarks(parents, context);
  return marks.has(unknownMark) || marks.has(templateMark(policy, key));
}

/** Stands for any mark, below an owner that is missing. */
const unknownMark = '?';

function ownersMarks({ found: parents, missing }: Parents, context: EvaluationContext): ReadonlySet<string> {
  const sets = parents.filter(({ use }) => use.link === 'owner').map(({ node }) => context.flowOf(node).templated);
  if (missing.some(({ link }) => link === 'owner')) sets.push(new Set([unknownMark]));
  return sets.length <= 1 ? (sets[0] ?? emptySet) : new Set(sets.flatMap((set) => [...set]));
}

/** What a decided object passes to its children. Parts that equal a parent's are shared with it, to save memory. */
export function flowFrom(decision: Decision, context: EvaluationContext): Flow {
  const { node, parents } = decision;
  const reach = new Map<Policy, Reach>();
  for (const { policy, route, reached, open, uncertain, handed } of decision.matches) {
    const own = { reached, open, uncertain, handed };
    const above = route.parents[0] && context.flowOf(route.parents[0].node).reach.get(policy);
    reach.set(policy, above && sameReach(above, own) ? above : own);
  }

  const marks = decision.templates.flatMap((rankings) =>
    [...rankings].flatMap(([key, ranking]) => {
      const policy = writerOf(ranking);
      return policy ? templateMark(policy, key) : [];
    }),
  );
  const inherited = ownersMarks(parents, context);
  const flow = {
    reach,
    templated: marks.length === 0 ? inherited : new Set([...inherited, ...marks]),
    labels: context.forSelectors && isKind(node.object.type, kinds.namespace) ? plannedLabels(decision) : emptyMap,
  };
  return parents.found.map((parent) => context.flowOf(parent.node)).find((above) => sameFlow(above, flow)) ?? flow;
}

export function matchIn(decision: Decision, policy: Policy): PolicyMatch | undefined {
  return decision.matches.find((match) => match.policy === policy);
}

/** The value that a key has once all policies are applied. */
export function plannedValue({ node, rankings }: Decision, key: MetadataKey): string | undefined {
  const ranking = rankings.get(key);
  return ranking ? valueIn(winnerOf(ranking)?.maybe)?.value : node.ownership.get(key);
}

/** The labels that a `namespaceSelector` reads. They are the same before and after Heirloom's writes. */
export function plannedLabels({ node, rankings }: Decision): Map<MetadataKey, string> {
  const labels = node.ownership.ownValues();
  for (const [key, ranking] of rankings) setOrDelete(labels, key, withoutHeld(ranking));
  return new Map([...labels].filter(([key]) => isLabel(key)));
}

/** A key's value if held values are left out. An own value that a lock displaces with a held one is left out too. */
function withoutHeld(ranking: Ranking): string | undefined {
  const winner = valueIn(winnerOf(ranking)?.maybe);
  if (winner?.origin !== 'held' || winner.value === ranking.own) return winner?.value;
  const others = [...ranking.candidates, ...ranking.fallbacks].filter(({ kind }) => kind !== 'own' || !ranking.lock);
  return others.map(({ maybe }) => valueIn(maybe)).find((each) => each && each.origin !== 'held')?.value;
}
