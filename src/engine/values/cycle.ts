import type { Slot } from '../../model/key.ts';
import { components } from '../../util/components.ts';
import type { Node } from '../links/graph.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { CycleHolds } from './cycle-holds.ts';
import { type Decision, decide, flowFrom } from './decide.ts';
import { emptyFlow, type Flow, type Reach } from './flow.ts';
import { type Cell, Choice, settle, valueIn } from './placeholder.ts';
import { policiesFor, type Standing, type Surroundings, stand, type Visit } from './policy-match.ts';

/**
 * Decides objects that are each other's ancestors. Each is decided by the same code as any other object, but
 * against placeholders for what its fellow members hand on; the placeholders are then settled together.
 */
export function decideCycle(visits: readonly Visit[], outside: Surroundings): { decision: Decision; flow: Flow }[] {
  const flows = new Map(visits.map(({ node }) => [node, { ...emptyFlow, reach: new Map<Policy, Reach>() }]));
  const around: Surroundings = { ...outside, flowOf: (node) => flows.get(node) ?? outside.flowOf(node) };
  const publish = (node: Node, standing: Standing, handed: Reach['handed']): void => {
    flows.get(node)?.reach.set(standing.policy, { ...standing, handed });
  };

  const byNode = new Map(visits.map((visit) => [visit.node, visit]));
  for (const policy of policiesFor(visits, around)) {
    const above = (visit: Visit): Visit[] =>
      visit.routeOf(policy).parents.flatMap(({ node }) => byNode.get(node) ?? []);
    for (const members of components(visits, above)) {
      stand(policy, members, around);
      for (const { node, standings } of members) {
        const standing = standings.at(-1);
        if (standing?.policy === policy) publish(node, standing, []);
      }
    }
  }

  const holds = new CycleHolds();
  const travelling = new Map<Rule, Set<Slot>>();
  const placeholders = (rule: Rule): Map<Slot, Cell> =>
    new Map([...(travelling.get(rule) ?? [])].map((slot) => [slot, new Choice([])]));
  let decisions: Decision[];
  do {
    // Globs leave open which keys go round, so go over the members until no new key turns up.
    do {
      for (const { node, standings } of visits) {
        for (const standing of standings) publish(node, standing, standing.policy.rules.map(placeholders));
      }
      decisions = visits.map((visit) => decide(visit, around, undefined, holds));
    } while (noteKeys(decisions, travelling));
    settle(decisions.flatMap((decision) => bind(decision, around.flowOf(decision.node))));
  } while (holds.admitsMore(decisions));

  for (const { node, standings } of decisions) {
    for (const standing of standings) {
      standing.handed = standing.handed.map(settledValues);
      publish(node, standing, standing.handed);
    }
  }
  const unshared: Surroundings = { ...outside, flowOf: (node) => (flows.has(node) ? emptyFlow : outside.flowOf(node)) };
  return decisions.map((decision) => ({ decision, flow: flowFrom(decision, unshared) }));
}

/** Returns whether any key was new. */
function noteKeys(decisions: readonly Decision[], travelling: Map<Rule, Set<Slot>>): boolean {
  let grew = false;
  for (const { policy, handed } of decisions.flatMap((decision) => decision.standings)) {
    for (const rule of policy.rules) {
      const slots = travelling.get(rule) ?? new Set();
      const before = slots.size;
      for (const slot of handed[rule.index]?.keys() ?? []) slots.add(slot);
      travelling.set(rule, slots);
      grew ||= slots.size > before;
    }
  }
  return grew;
}

/** Points a member's placeholders at what it hands on, and returns every cell that its decision will read. */
function bind({ standings, rankings, templates }: Decision, placeholders: Flow): (Cell | undefined)[] {
  const cells: (Cell | undefined)[] = [];
  for (const { policy, handed } of standings) {
    placeholders.reach.get(policy)?.handed.forEach((slots, index) => {
      for (const [slot, placeholder] of slots) {
        const cell = handed[index]?.get(slot);
        if (cell && placeholder instanceof Choice) placeholder.candidates = [cell];
        cells.push(placeholder);
      }
    });
  }
  for (const { effective, candidates, fallbacks, barred } of [rankings, ...templates].flatMap((each) => [
    ...each.values(),
  ])) {
    cells.push(
      effective,
      ...[...candidates, ...fallbacks, ...barred.map(({ offer }) => offer)].map(({ cell }) => cell),
    );
  }
  return cells;
}

function settledValues(cells: ReadonlyMap<Slot, Cell>): Map<Slot, Cell> {
  return new Map(
    [...cells].flatMap(([slot, cell]) => {
      const value = valueIn(cell);
      return value ? [[slot, value] as const] : [];
    }),
  );
}
