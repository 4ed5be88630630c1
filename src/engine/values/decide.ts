import { isLabel, type Slot } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptyList, emptyMap, emptySet } from '../../util/collections.ts';
import type { Entry } from '../ledger/format.ts';
import type { Node } from '../links/graph.ts';
import type { Kin } from '../links/parents.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import type { CycleHolds } from './cycle-holds.ts';
import { type Flow, type Reach, sameFlow, sameReach, templateMark } from './flow.ts';
import { handOn, receive } from './hand-on.ts';
import { type Cell, valueIn } from './placeholder.ts';
import type { Standing, Surroundings, Visit } from './policy-match.ts';
import { Contest, type Hold, type Ranking, winnerOf } from './ranking.ts';
import { knownSensitivity } from './sensitivity.ts';
import { hasWritableTemplates, skips, sparedBy, templatePathsOf, whyUnwritten } from './targets.ts';
import { mayHaveDroppedOut } from './unserved.ts';
import { valueOn } from './value.ts';

export type Rankings = ReadonlyMap<Slot, Ranking>;

/** What the policies want of one object, with all the reasons. */
export interface Decision {
  readonly node: Node;
  readonly kin: Kin;
  readonly standings: readonly Standing[];
  readonly rankings: Rankings;
  /** Parallel to the object's templates; empty if they are never written. */
  readonly templates: readonly Rankings[];
  /** For a source: the rule that identifies it under each ID label. The ID is that label's own value. */
  readonly identified: ReadonlyMap<Slot, Rule>;
  /** The locked rules of which it is a source or a target. */
  readonly locks: readonly Rule[];
  /** The rules that have something for it, and leave it alone because it is sensitive. */
  readonly spared: readonly Rule[];
}

interface Applied {
  readonly rule: Rule;
  readonly standing: Standing;
  readonly received: ReadonlyMap<Slot, Cell>;
  readonly written: boolean;
}

/**
 * Ranks an object's keys, and fills in what its standings hand on. `seed` is what a new ID is made from.
 * `cycle` is given for a member of a cycle.
 */
export function decide(visit: Visit, around: Surroundings, seed = visit.node.object.uid, cycle?: CycleHolds): Decision {
  const { node, kin, standings } = visit;
  const contest = new Contest(node, node.holdings, around.config);
  const applied: Applied[] = [];
  let spared: readonly Rule[] = emptyList;

  for (const standing of standings) {
    standing.handed = standing.policy.rules.map(() => emptyMap);
    standing.readsWritten = false;
    for (const rule of standing.policy.rules.toReversed()) {
      if (around.forSelectors && rule.usesNamespaceSelector) continue;
      const received = rule.spec.set ? literalsOf(rule, standing) : receive(rule, standing, around);
      const why = whyUnwritten(rule, node, standing, around);
      const written = !why;
      if (why === 'sensitive' && (received.size > 0 || (rule.identity && standing.source))) spared = [...spared, rule];
      const each = { rule, standing, received, written };
      applied.push(each);
      if (rule.spec.locked && standing.reached && standing.open && (written || standing.source))
        contest.locks.push(rule);
      if (!written || (rule.identity && standing.source)) continue;
      enter(contest, node, each, Boolean(rule.inherited) && standing.topmost);
    }
  }

  const holdOf = (slot: Slot, entry: Entry): Hold | undefined => holdOn(visit, slot, entry, around);
  const holdAtTop = (slot: Slot, entry: Entry): Hold | undefined => unlessLocked(holdOf(slot, entry), slot, contest);
  const rankings = cycle ? cycle.rank(node, contest, holdAtTop) : contest.rank(holdAtTop);
  // A key with no ranking goes back to its own value, whatever is offered or held.
  if (!around.config.settings.files)
    for (const slot of knownSensitivity(node)?.reservedLabels ?? []) rankings.delete(slot);
  const identified = identify(node, applied, rankings, around, around.config.settings.files ? '' : seed);

  for (const { rule, standing, received } of applied) {
    if (!rule.spec.set) standing.handed[rule.index] = handOn({ node, rule, standing, received, rankings });
  }

  const templates = hasWritableTemplates(node.object)
    ? node.templates.map((_, index) => templateContest(node, index, applied, around).rank(holdOf))
    : emptyList;
  return { node, kin, standings, rankings, templates, identified, locks: contest.locks, spared };
}

function literalsOf(rule: Rule, standing: Standing): ReadonlyMap<Slot, Cell> {
  return standing.reached ? rule.literals : emptyMap;
}

function enter(contest: Contest, node: Node, { rule, standing, received }: Applied, keepsOwn: boolean): void {
  for (const [slot, cell] of received) {
    const noNamespace = rule.identity?.namespace === slot && valueIn(cell)?.value === '';
    if (!noNamespace && !skips(node, rule, slot)) contest.offer(slot, cell, rule, standing);
  }
  if (rule.exclusive && standing.reached && !keepsOwn) contest.exclude(rule, standing);
}

/** A template is offered what its workload hands on, which is what the pods would be. */
function templateContest(node: Node, index: number, applied: readonly Applied[], around: Surroundings): Contest {
  const { type, templates } = node.object;
  const contest = new Contest(node, node.templates[index] ?? node.holdings, around.config);
  for (const each of applied) {
    const { rule, standing } = each;
    if (!each.written || !rule.spec.podTemplates) continue;
    if (!templatePathsOf(rule.policy, type).includes(templates[index]?.path ?? '')) continue;
    const received = rule.spec.set ? each.received : (standing.handed[rule.index] ?? emptyMap);
    enter(contest, node, { ...each, received }, false);
  }
  return contest;
}

/** Makes a source's ID its own value, which no offer displaces. */
function identify(
  node: Node,
  applied: readonly Applied[],
  rankings: Map<Slot, Ranking>,
  around: Surroundings,
  seed: string,
): ReadonlyMap<Slot, Rule> {
  let identified: Map<Slot, Rule> | undefined;
  for (const { rule, standing } of applied) {
    const slot = rule.identity?.id;
    if (slot === undefined || !standing.source || identified?.has(slot)) continue;
    // `to` picks what is written below a source. The source itself needs its ID all the same.
    const why = whyUnwritten(rule, node, standing, around);
    if ((why && why !== 'not-in-to' && why !== 'pod-not-named') || sparedBy(rule, node, around)) continue;
    const family = around.identities.find(({ rules }) => rules.includes(rule));
    const id = family?.idOf(node, around.graph, node.object.deleting ? '' : seed);
    if (id === undefined) continue;
    const cell = valueOn(node, slot, id, 'identity');
    const nothingElse = { fallbacks: [], barred: [], clearedBy: undefined, lock: undefined };
    rankings.set(slot, { ...nothingElse, candidates: [{ kind: 'own', cell }], effective: cell, own: id });
    identified = (identified ?? new Map<Slot, Rule>()).set(slot, rule);
  }
  return identified ?? emptyMap;
}

function holdOn(visit: Visit, slot: Slot, entry: Entry, around: Surroundings): Hold | undefined {
  const { config } = around;
  if (around.forSelectors) return undefined;
  // An entry known only from `managedFields` could be any policy's that has a rule for the key.
  const authors = entry.policy
    ? [config.policy(entry.policy)]
    : config.policies.filter((policy) => policy.rules.length === 0 || policy.writes(slot));
  for (const policy of authors) {
    if (policy?.state === 'hold') return { policy, cause: 'paused' };
    if (policy?.state !== 'enforce' || !policy.writes(slot)) continue;
    if (visit.standings.some((standing) => standing.policy === policy && standing.uncertain))
      return { policy, cause: 'out-of-sight' };
    if (mayHaveDroppedOut(visit, policy, slot, around)) return { policy, cause: 'unserved' };
    if (entry.template && isTemplated(visit, policy, slot, around)) return { policy, cause: 'template' };
  }
  return undefined;
}

/** A value is held for a parent that may still hand it down. Nothing is held where a lock would bar that offer. */
function unlessLocked(hold: Hold | undefined, slot: Slot, { locks }: Contest): Hold | undefined {
  if (hold?.cause !== 'out-of-sight' || hold.policy.mayOfferLocked) return hold;
  return locks.some((rule) => rule.writes(slot)) ? undefined : hold;
}

/** Whether the template that an object was born from is, or may be, still given this key. */
function isTemplated({ kin }: Visit, policy: Policy, slot: Slot, around: Surroundings): boolean {
  if (!policy.rules.some((rule) => rule.spec.podTemplates && rule.writes(slot))) return false;
  const marks = ownersMarks(kin, around);
  return marks.has(unknownMark) || marks.has(templateMark(policy, slot));
}

/** Stands for any mark, below an owner that is missing. */
const unknownMark = '?';

function ownersMarks({ parents, missing }: Kin, around: Surroundings): ReadonlySet<string> {
  const sets = parents.filter(({ use }) => use.link === 'owner').map(({ node }) => around.flowOf(node).templated);
  if (missing.some(({ link }) => link === 'owner')) sets.push(new Set([unknownMark]));
  return sets.length <= 1 ? (sets[0] ?? emptySet) : new Set(sets.flatMap((set) => [...set]));
}

/** What a decided object passes to its children. Whatever equals a parent's is that parent's, to save memory. */
export function flowFrom(decision: Decision, around: Surroundings): Flow {
  const { node, kin } = decision;
  const reach = new Map<Policy, Reach>();
  for (const { policy, route, reached, open, uncertain, handed } of decision.standings) {
    const own = { reached, open, uncertain, handed };
    const above = route.parents[0] && around.flowOf(route.parents[0].node).reach.get(policy);
    reach.set(policy, above && sameReach(above, own) ? above : own);
  }

  const marks = decision.templates.flatMap((rankings) =>
    [...rankings].flatMap(([slot, ranking]) => {
      const winner = winnerOf(ranking);
      if (!winner || winner.kind === 'own') return [];
      return templateMark(winner.kind === 'held' ? winner.policy : winner.rule.policy, slot);
    }),
  );
  const inherited = ownersMarks(kin, around);
  const flow = {
    reach,
    templated: marks.length === 0 ? inherited : new Set([...inherited, ...marks]),
    labels: around.forSelectors && isKind(node.object.type, kinds.namespace) ? plannedLabels(decision) : emptyMap,
  };
  return kin.parents.map((parent) => around.flowOf(parent.node)).find((above) => sameFlow(above, flow)) ?? flow;
}

/** The value that a key has once all policies are applied. */
export function plannedValue({ node, rankings }: Decision, slot: Slot): string | undefined {
  const ranking = rankings.get(slot);
  return ranking ? valueIn(winnerOf(ranking)?.cell)?.value : node.holdings.get(slot);
}

export function plannedLabels({ node, rankings }: Decision): Map<Slot, string> {
  const labels = node.holdings.ownValues();
  for (const [slot, ranking] of rankings) {
    const value = valueIn(winnerOf(ranking)?.cell)?.value;
    if (value === undefined) labels.delete(slot);
    else labels.set(slot, value);
  }
  return new Map([...labels].filter(([slot]) => isLabel(slot)));
}
