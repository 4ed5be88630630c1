// Whether a create or an update would get round a lock. Who is exempt is for the host to say.

import type { Slot } from '../model/key.ts';
import { selectorFrom, selects } from '../model/selectors.ts';
import { isKind, kinds } from '../model/type.ts';
import { sameList } from '../util/collections.ts';
import type { Engine } from './engine.ts';
import type { Observed } from './objects/observed.ts';
import type { Change } from './plan/change.ts';
import { type Plan, placesOf } from './plan/plan.ts';
import { type Edit, editsFor } from './plan/write.ts';
import type { Policy } from './policies/policy.ts';
import type { Rule } from './policies/rule.ts';
import { type Decision, plannedValue } from './values/decide.ts';
import { valueIn } from './values/placeholder.ts';
import type { Route } from './values/policy-match.ts';
import { winnerOf } from './values/ranking.ts';
import type { Value } from './values/value.ts';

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
  readonly slot: Slot | undefined;
  /** The value that the lock holds the key to; undefined for none. */
  readonly planned?: string | undefined;
}

export function lockedRules(policy: Policy): Rule[] {
  return policy.state === 'enforce' ? policy.rules.filter((rule) => rule.spec.locked) : [];
}

export function isLocked({ locks }: Decision, slot: Slot): boolean {
  return locks.some((rule) => rule.writes(slot));
}

/** An object with these edits made to its top level. */
export function edited(object: Observed, edits: readonly Edit[]): Observed {
  if (edits.length === 0) return object;
  const values = new Map(object.metadata.values);
  for (const { slot, value } of edits) value === undefined ? values.delete(slot) : values.set(slot, value);
  return { ...object, metadata: { ...object.metadata, values } };
}

/** The edits that give top-level keys these values and these records in the ledger, whatever the rules want. */
export function forcedEdits(
  decision: Decision,
  goals: readonly Pick<Change, 'slot' | 'to' | 'entry' | 'issued'>[],
): Edit[] {
  const [place] = placesOf(decision);
  if (!place || goals.length === 0) return [];
  const rest = { place, action: 'record', from: undefined, policy: '', tenant: undefined } as const;
  return editsFor(
    place,
    goals.map((goal) => ({ ...rest, ...goal })),
    () => false,
  );
}

/** Why an update gets round one of a policy's locks, if it does. */
export function breachByUpdate(engine: Engine, policy: Policy, old: Observed, updated: Observed): Breach | undefined {
  const before = engine.preview(old).decision;
  const plan = engine.preview(updated);
  const after = plan.decision;
  const locks = [...before.locks, ...after.locks].filter((rule) => rule.policy === policy);

  const slots = slotsOf(locks, before, after);
  for (const slot of slots) {
    const planned = plannedValue(before, slot);
    const value = after.node.holdings.present(slot);
    if (value === before.node.holdings.present(slot) || value === planned) continue;
    // The mutating webhook has already given a moved object its new value, which the sender never asked for.
    const own =
      value === undefined ? before.node.holdings.get(slot) === planned : after.node.holdings.get(slot) === value;
    const handedDown = value === plannedValue(after, slot) && !own;
    return { kind: handedDown ? 'replanned' : 'changed', slot, planned };
  }
  for (const slot of slots) {
    const planned = plannedValue(before, slot);
    if (plannedValue(after, slot) !== planned) return { kind: 'replanned', slot, planned };
    if (isLocked(before, slot) && !isLocked(after, slot)) return { kind: 'escaped', slot, planned };
    if (isForged(before, plan, slot)) return { kind: 'forged', slot, planned };
  }
  if (locks.length > 0 && after.locks.length === 0) return { kind: 'escaped', slot: undefined };
  // Under a parent that does not exist the values would be held as they are, and never follow again.
  const [was, is] = [before, after].map(({ standings }) => standings.find((each) => each.policy === policy));
  if (was?.reached && !was.uncertain && is?.uncertain) return { kind: 'escaped', slot: undefined };
  // While the source is missing every value is held, so what a move would change cannot be judged.
  if (policy.lacksSource && locks.length > 0 && !sameRoute(was?.route, is?.route))
    return { kind: 'escaped', slot: undefined };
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
  const claimed = slotsOf(rules, after).map((slot) => ({ slot, to: undefined }));
  const stripped = edited(created, forcedEdits(after, claimed));
  const bare = engine.preview(stripped).decision;
  const locks = [...bare.locks, ...after.locks].filter((rule) => rule.policy === policy);
  const standing = after.standings.find((each) => each.policy === policy);

  for (const slot of slotsOf(locks, bare, after)) {
    const planned = plannedValue(bare, slot);
    const value = after.node.holdings.present(slot);
    const ranking = after.rankings.get(slot);
    const offered = ranking !== undefined && winnerOf(ranking)?.kind === 'offer';
    if (value !== undefined && standing?.topmost && !offered) return { kind: 'brought', slot, planned };
    if (value !== undefined && value !== planned) return { kind: 'changed', slot, planned };
    if (plannedValue(after, slot) !== planned) return { kind: 'forged', slot, planned };
    if (after.node.holdings.account.others.has(slot)) return { kind: 'forged', slot, planned };
    if (plan.problems.some((problem) => problem.slot === slot && problem.reason === 'TooLarge'))
      return { kind: 'crowded', slot, planned };
  }
  for (const rule of rules) {
    for (const [slot, { source }] of handedOn(after, rule)) if (source === after.node) return { kind: 'brought', slot };
  }
  return changeToOrphans(engine, policy, after);
}

/** The keys that these rules lock, of all that the decisions know. */
function slotsOf(rules: readonly Rule[], ...decisions: readonly Decision[]): Slot[] {
  const known = decisions.flatMap(({ node: { holdings }, rankings }) => [
    ...holdings.metadata.values.keys(),
    ...holdings.account.others.keys(),
    ...rankings.keys(),
  ]);
  return [...new Set(known)].filter((slot) => rules.some((rule) => rule.writes(slot))).sort();
}

/** A value that passes for own, or for another Heirloom's, would stay when the planned one next changes. */
function isForged(before: Decision, { decision, changes, withheld }: Plan, slot: Slot): boolean {
  const [was, is] = [before.node.holdings, decision.node.holdings];
  const same = (side: 'mine' | 'others'): boolean =>
    JSON.stringify(was.account[side].get(slot)) === JSON.stringify(is.account[side].get(slot));
  if (!same('others') && is.account.others.has(slot)) return true;
  if (same('mine')) return false;
  if (!is.account.mine.has(slot)) return is.present(slot) !== undefined && is.present(slot) === was.present(slot);
  return [...changes, ...withheld].some((change) => change.slot === slot && change.place.template === undefined);
}

/** What a locked rule gives the objects below one. */
function handedOn({ standings }: Decision, rule: Rule): ReadonlyMap<Slot, Value> {
  const standing = standings.find(({ policy }) => policy === rule.policy);
  if (!standing?.reached) return new Map();
  if (rule.spec.set) return rule.literals;
  return new Map(
    [...(standing.handed[rule.index] ?? [])].flatMap(([slot, cell]) => {
      const value = valueIn(cell);
      return value ? [[slot, value] as const] : [];
    }),
  );
}

/** An object that no lock covers may still pass a locked value on, or be the namespace that a matcher reads. */
function changeBelow(engine: Engine, policy: Policy, before: Decision, after: Decision): Breach | undefined {
  const { type } = after.node.object;
  const rules = lockedRules(policy);
  const reaches = ({ standings }: Decision): boolean =>
    standings.some((each) => each.policy === policy && each.reached);

  if (policy.joins.some((join) => join.parentType(type))) {
    for (const rule of rules) {
      const [was, is] = [handedOn(before, rule), handedOn(after, rule)];
      const slot = [...was.keys(), ...is.keys()].find((each) => was.get(each)?.value !== is.get(each)?.value);
      if (slot !== undefined) return { kind: 'below', slot, planned: was.get(slot)?.value };
    }
    if (reaches(before) && !reaches(after)) return { kind: 'below', slot: undefined };
  }

  if (!isKind(type, kinds.namespace)) return undefined;
  const sourcesInside = policy.from.some(({ spec }) => spec.kind !== kinds.namespace.kind);
  if (!sourcesInside && !reaches(before) && !reaches(after)) return undefined;
  const [was, is] = [before, after].map(({ node }) => engine.surroundings.namespaceLabels(node) ?? new Map());
  const flips = [...policy.from, ...rules.flatMap((rule) => rule.matchers)].some(({ spec }) => {
    const selector = selectorFrom(spec.namespaceSelector);
    return spec.kind !== kinds.namespace.kind && was && is && selects(selector, was) !== selects(selector, is);
  });
  return flips ? { kind: 'below', slot: undefined } : undefined;
}

/** Objects that name a missing parent hold their values. Whoever takes that name must not change them. */
function changeToOrphans(engine: Engine, policy: Policy, parent: Decision): Breach | undefined {
  if (engine.get(parent.node.object.id)) return undefined;
  const rules = lockedRules(policy).filter((rule) => !rule.spec.fallback);
  for (const child of engine.childrenOf(parent.node)) {
    // What is left in a namespace of that name is on its way out.
    if (child.object.namespace) continue;
    const { rankings } = engine.plan(child).decision;
    for (const [slot, ranking] of rankings) {
      const held = ranking.candidates.find((candidate) => candidate.kind === 'held' && candidate.policy === policy);
      const planned = valueIn(held?.cell)?.value;
      const locking = rules.filter((rule) => rule.writes(slot));
      if (held && locking.length > 0 && !locking.some((rule) => handedOn(parent, rule).get(slot)?.value === planned))
        return { kind: 'below', slot, planned };
    }
  }
  return undefined;
}
