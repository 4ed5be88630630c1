import type { MetadataKey } from '../../model/key.ts';
import { findComponents } from '../../util/components.ts';
import { mapInSteps, type Steps } from '../../util/steps.ts';
import type { Node } from '../links/graph.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { CycleHolds } from './cycle-holds.ts';
import { type Decision, decide, flowFrom } from './decide.ts';
import { emptyFlow, type Flow, type Reach } from './flow.ts';
import { CyclePlaceholder, type MaybeValue, settle, settledValues } from './placeholder.ts';
import { type EvaluationContext, matchPolicy, type PolicyMatch, policiesFor, type Visit } from './policy-match.ts';
import { allCandidates } from './ranking.ts';

/**
 * Decides objects that are each other's ancestors. Each is decided by the same code as any other object, but
 * against placeholders for what its fellow members hand on; the placeholders are then settled together.
 */
export function* decideCycle(
  visits: readonly Visit[],
  outside: EvaluationContext,
): Steps<{ decision: Decision; flow: Flow }[]> {
  const flows = new Map(visits.map(({ node }) => [node, { ...emptyFlow, reach: new Map<Policy, Reach>() }]));
  const context: EvaluationContext = { ...outside, flowOf: (node) => flows.get(node) ?? outside.flowOf(node) };
  const publish = (node: Node, match: PolicyMatch, handed: Reach['handed']): void => {
    flows.get(node)?.reach.set(match.policy, { ...match, handed });
  };

  const byNode = new Map(visits.map((visit) => [visit.node, visit]));
  for (const policy of policiesFor(visits, context)) {
    const above = (visit: Visit): Visit[] =>
      visit.routeOf(policy).parents.flatMap(({ node }) => byNode.get(node) ?? []);
    for (const members of findComponents(visits, above)) {
      yield;
      if (!members) continue;
      matchPolicy(policy, members, context);
      for (const { node, matches } of members) {
        const match = matches.at(-1);
        if (match?.policy === policy) publish(node, match, []);
      }
    }
  }

  const holds = new CycleHolds();
  const keysByRule = new Map<Rule, Set<MetadataKey>>();
  const placeholders = (rule: Rule): Map<MetadataKey, MaybeValue> =>
    new Map([...(keysByRule.get(rule) ?? [])].map((key) => [key, new CyclePlaceholder([])]));
  let decisions: Decision[];
  do {
    // With globs, the keys that go round the cycle are not known in advance. Repeat until no new key turns up.
    do {
      for (const { node, matches } of visits) {
        for (const match of matches) publish(node, match, match.policy.rules.map(placeholders));
        yield;
      }
      decisions = yield* mapInSteps(visits, (visit) => decide(visit, context, undefined, holds));
    } while (noteKeys(decisions, keysByRule));
    const read = yield* mapInSteps(decisions, (decision) => bind(decision, context.flowOf(decision.node)));
    yield* settle(read.flat());
  } while (holds.admitsMore(decisions));

  for (const { node, matches } of decisions) {
    for (const match of matches) {
      match.handed = match.handed.map(settledValues);
      publish(node, match, match.handed);
    }
    yield;
  }
  for (const { resume } of decisions) {
    resume?.();
    yield;
  }
  const unshared: EvaluationContext = {
    ...outside,
    flowOf: (node) => (flows.has(node) ? emptyFlow : outside.flowOf(node)),
  };
  return yield* mapInSteps(decisions, (decision) => ({ decision, flow: flowFrom(decision, unshared) }));
}

/**
 * Returns whether any key was new. A key that a source computes counts even if it has no value yet, since that can depend
 * on what has been written, and the set of keys must not.
 */
function noteKeys(decisions: readonly Decision[], keysByRule: Map<Rule, Set<MetadataKey>>): boolean {
  let grew = false;
  for (const { matches, computed } of decisions) {
    for (const { policy, handed, source } of matches) {
      for (const rule of policy.rules) {
        const keys = keysByRule.get(rule) ?? new Set();
        const before = keys.size;
        for (const key of handed[rule.index]?.keys() ?? []) keys.add(key);
        for (const key of source ? computed.flatMap(({ formula }) => rule.handsOnAs(formula.key) ?? []) : [])
          keys.add(key);
        keysByRule.set(rule, keys);
        grew ||= keys.size > before;
      }
    }
  }
  return grew;
}

/** Points a member's placeholders at what it hands on, and returns every value that its decision will read. */
function bind({ matches, rankings, templates }: Decision, placeholders: Flow): (MaybeValue | undefined)[] {
  const values: (MaybeValue | undefined)[] = [];
  for (const { policy, handed } of matches) {
    placeholders.reach.get(policy)?.handed.forEach((keys, index) => {
      for (const [key, placeholder] of keys) {
        const maybe = handed[index]?.get(key);
        if (maybe && placeholder instanceof CyclePlaceholder) placeholder.candidates = [maybe];
        values.push(placeholder);
      }
    });
  }
  for (const ranking of [rankings, ...templates].flatMap((each) => [...each.values()]))
    values.push(ranking.effective, ...allCandidates(ranking).map(({ maybe }) => maybe));
  return values;
}
