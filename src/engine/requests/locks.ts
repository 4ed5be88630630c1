// Decides whether a create or an update would get round a lock. The host decides who is exempt.

import type { MetadataKey } from '../../model/key.ts';
import { selectorFrom, selects } from '../../model/selectors.ts';
import { isKind, kinds } from '../../model/type.ts';
import { emptyMap, sameList, setOrDelete } from '../../util/collections.ts';
import type { Engine } from '../engine.ts';
import type { Observed } from '../objects/observed.ts';
import type { Change } from '../plan/change.ts';
import { placesOf } from '../plan/plan.ts';
import type { Plan } from '../plan/result.ts';
import { type Edit, editsFor } from '../plan/write.ts';
import { lockedRules, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type Decision, matchIn, plannedValue } from '../values/decide.ts';
import { handedOn } from '../values/hand-on.ts';
import { settledValues, valueIn } from '../values/placeholder.ts';
import type { Route } from '../values/policy-match.ts';
import { winnerOf } from '../values/ranking.ts';
import type { Value } from '../values/value.ts';

/**
 * - `changed`: the key is set to something other than its planned value.
 * - `replanned`: the key's planned value would change, as by a move.
 * - `escaped`: the lock would no longer cover the object.
 * - `below`: what the objects below are given would change.
 * - `brought`: a new source has a value of its own.
 * - `forged`: the ledger would say something else of the key.
 * - `crowded`: the annotations leave no room to record the key.
 */
export interface Breach {
  readonly kind: 'changed' | 'replanned' | 'escaped' | 'below' | 'brought' | 'forged' | 'crowded';
  /** Undefined if it concerns all that a rule locks. */
  readonly key: MetadataKey | undefined;
  /** The value that the lock requires. Undefined if the key must be absent. */
  readonly planned?: string | undefined;
}

export function isLocked({ locks }: Decision, key: MetadataKey): boolean {
  return locks.some((rule) => rule.writes(key));
}

/** An object with these edits made to its top level. */
export function edited(object: Observed, edits: readonly Edit[]): Observed {
  if (edits.length === 0) return object;
  const values = new Map(object.metadata.values);
  for (const { key, value } of edits) setOrDelete(values, key, value);
  return { ...object, metadata: { ...object.metadata, values } };
}

/** The edits that give top-level keys these values and these records in the ledger, whatever the rules want. */
export function forcedEdits(
  decision: Decision,
  goals: readonly Pick<Change, 'key' | 'to' | 'entry' | 'issued'>[],
): Edit[] {
  const [place] = placesOf(decision);
  if (!place || goals.length === 0) return [];
  const common = { place, action: 'record', from: undefined, policy: '', tenant: undefined } as const;
  const changes = goals.map((goal) => ({ ...common, ...goal }));
  return editsFor(place, changes);
}

/** Why an update gets round one of a policy's locks, if it does. */
export function breachByUpdate(engine: Engine, policy: Policy, old: Observed, updated: Observed): Breach | undefined {
  const before = engine.preview(old).decision;
  const plan = engine.preview(updated);
  const after = plan.decision;
  const locks = [...before.locks, ...after.locks].filter((rule) => rule.policy === policy);

  const keys = keysOf(locks, before, after);
  for (const key of keys) {
    const planned = plannedValue(before, key);
    const value = after.node.ownership.present(key);
    if (value === before.node.ownership.present(key) || value === planned) continue;
    // The mutating webhook has already given a moved object its new value, which the sender never asked for.
    const own =
      value === undefined ? before.node.ownership.get(key) === planned : after.node.ownership.get(key) === value;
    const handedDown = value === plannedValue(after, key) && !own;
    return { kind: handedDown ? 'replanned' : 'changed', key, planned };
  }
  for (const key of keys) {
    const planned = plannedValue(before, key);
    if (plannedValue(after, key) !== planned) return { kind: 'replanned', key, planned };
    if (isLocked(before, key) && !isLocked(after, key)) return { kind: 'escaped', key, planned };
    if (isForged(before, plan, key)) return { kind: 'forged', key, planned };
  }
  if (locks.length > 0 && after.locks.length === 0) return { kind: 'escaped', key: undefined };
  // Under a parent that does not exist the values would be held as they are, and never follow again.
  const [was, is] = [before, after].map((decision) => matchIn(decision, policy));
  if (was?.reached && !was.uncertain && is?.uncertain) return { kind: 'escaped', key: undefined };
  // While the source is missing every value is held, so what a move would change cannot be judged.
  if (policy.lacksSource && locks.length > 0 && !sameRoute(was?.route, is?.route))
    return { kind: 'escaped', key: undefined };
  return changeBelow(engine, policy, before, after);
}

function sameRoute(a: Route | undefined, b: Route | undefined): boolean {
  const parents = (route: Route | undefined) => route?.parents.map(({ node }) => node) ?? [];
  return a?.broken === b?.broken && sameList(parents(a), parents(b));
}

/** Why a new object gets round one of a policy's locks, if it does. A key that it lacks is the controller's to add. */
export function breachByCreate(engine: Engine, policy: Policy, created: Observed): Breach | undefined {
  const plan = engine.preview(created);
  const after = plan.decision;
  const rules = lockedRules(policy);
  const claimed = keysOf(rules, after).map((key) => ({ key, to: undefined }));
  const stripped = edited(created, forcedEdits(after, claimed));
  const bare = engine.preview(stripped).decision;
  const locks = [...bare.locks, ...after.locks].filter((rule) => rule.policy === policy);
  const match = matchIn(after, policy);

  for (const key of keysOf(locks, bare, after)) {
    const planned = plannedValue(bare, key);
    const value = after.node.ownership.present(key);
    const offered = winnerOf(after.rankings.get(key))?.kind === 'offer';
    if (value !== undefined && match?.topmost && !offered) return { kind: 'brought', key, planned };
    if (value !== undefined && value !== planned) return { kind: 'changed', key, planned };
    if (plannedValue(after, key) !== planned) return { kind: 'forged', key, planned };
    if (after.node.ownership.ledger.others.has(key)) return { kind: 'forged', key, planned };
    if (plan.problems.some((problem) => problem.key === key && problem.reason === 'TooLarge'))
      return { kind: 'crowded', key, planned };
  }
  for (const rule of rules) {
    for (const [key, { source }] of valuesBelow(after, rule))
      if (source === after.node) return { kind: 'brought', key };
  }
  return changeToOrphans(engine, policy, after);
}

/** The keys in these decisions that these rules lock. */
function keysOf(rules: readonly Rule[], ...decisions: readonly Decision[]): MetadataKey[] {
  const known = decisions.flatMap(({ node: { ownership }, rankings }) => [
    ...ownership.metadata.values.keys(),
    ...ownership.ledger.others.keys(),
    ...rankings.keys(),
  ]);
  return [...new Set(known)].filter((key) => rules.some((rule) => rule.writes(key))).sort();
}

/**
 * Whether the ledger was edited to make a value look like an own one or another Heirloom's. Such a value would stay
 * when the planned one next changes.
 */
function isForged(before: Decision, { decision, changes, withheld }: Plan, key: MetadataKey): boolean {
  const [was, is] = [before.node.ownership, decision.node.ownership];
  const same = (side: 'mine' | 'others'): boolean =>
    JSON.stringify(was.ledger[side].get(key)) === JSON.stringify(is.ledger[side].get(key));
  if (!same('others') && is.ledger.others.has(key)) return true;
  if (same('mine')) return false;
  if (!is.ledger.mine.has(key)) return is.present(key) !== undefined && is.present(key) === was.present(key);
  return [...changes, ...withheld].some((change) => change.key === key && change.place.template === undefined);
}

/** What a locked rule gives the objects below one. */
function valuesBelow(decision: Decision, rule: Rule): ReadonlyMap<MetadataKey, Value> {
  const match = matchIn(decision, rule.policy);
  return match?.reached ? settledValues(handedOn(rule, match)) : emptyMap;
}

/** An object that no lock covers may still pass a locked value on, or be the namespace that a matcher reads. */
function changeBelow(engine: Engine, policy: Policy, before: Decision, after: Decision): Breach | undefined {
  const { type } = after.node.object;
  const rules = lockedRules(policy);
  const reaches = ({ matches }: Decision): boolean => matches.some((each) => each.policy === policy && each.reached);

  if (policy.joins.some((join) => join.parentType(type))) {
    for (const rule of rules) {
      const [was, is] = [valuesBelow(before, rule), valuesBelow(after, rule)];
      const key = [...was.keys(), ...is.keys()].find((each) => was.get(each)?.value !== is.get(each)?.value);
      if (key !== undefined) return { kind: 'below', key, planned: was.get(key)?.value };
    }
    if (reaches(before) && !reaches(after)) return { kind: 'below', key: undefined };
  }

  if (!isKind(type, kinds.namespace)) return undefined;
  const sourcesInside = policy.from.some(({ spec }) => spec.kind !== kinds.namespace.kind);
  if (!sourcesInside && !reaches(before) && !reaches(after)) return undefined;
  const [was, is] = [before, after].map(({ node }) => engine.context.namespaceLabels(node) ?? new Map());
  const flips = [...policy.from, ...rules.flatMap((rule) => rule.matchers)].some(({ spec }) => {
    const selector = selectorFrom(spec.namespaceSelector);
    return spec.kind !== kinds.namespace.kind && was && is && selects(selector, was) !== selects(selector, is);
  });
  return flips ? { kind: 'below', key: undefined } : undefined;
}

/** Objects that name a missing parent hold their values. A new object with that name must not change them. */
function changeToOrphans(engine: Engine, policy: Policy, parent: Decision): Breach | undefined {
  if (engine.get(parent.node.object.id)) return undefined;
  const rules = lockedRules(policy).filter((rule) => !rule.spec.fallback);
  for (const child of engine.children(parent.node)) {
    // Objects that remain in a deleted namespace of that name are about to be deleted too.
    if (child.object.namespace) continue;
    const { rankings } = engine.plan(child).decision;
    for (const [key, ranking] of rankings) {
      const held = ranking.candidates.find((candidate) => candidate.kind === 'held' && candidate.policy === policy);
      const planned = valueIn(held?.maybe)?.value;
      const locking = rules.filter((rule) => rule.writes(key));
      if (held && locking.length > 0 && !locking.some((rule) => valuesBelow(parent, rule).get(key)?.value === planned))
        return { kind: 'below', key, planned };
    }
  }
  return undefined;
}
