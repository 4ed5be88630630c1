import type { Slot } from '../../model/key.ts';
import { append, compareText, emptyMap } from '../../util/collections.ts';
import type { Node } from '../links/graph.ts';
import { metadataAt } from '../match/read.ts';
import type { IdentityKeys, InheritedKeys } from '../policies/keys.ts';
import { isTenant, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type Cell, Choice, first, valueIn } from './placeholder.ts';
import type { Standing, Surroundings } from './policy-match.ts';
import { type Ranking, winnerOf } from './ranking.ts';
import { valueOn } from './value.ts';

type Cells = ReadonlyMap<Slot, Cell>;

/** For each key, the first of these that has it. The first map itself is returned wherever it will do. */
function merge(maps: readonly Cells[], receiving: boolean): Cells {
  if (maps.length === 1) return maps[0] as Cells;
  const filled = maps.filter((map) => map.size > 0);
  const [head = emptyMap] = filled;
  if (filled.every((map) => map === head || isShadowed(map, head))) return head;
  const candidates = new Map<Slot, Cell[]>();
  for (const map of filled) for (const [slot, cell] of map) append(candidates, slot, cell);
  return firstOfEach(candidates, receiving);
}

function isShadowed(map: Cells, by: Cells): boolean {
  for (const slot of map.keys()) {
    const cell = by.get(slot);
    if (cell === undefined || cell instanceof Choice) return false;
  }
  return true;
}

function firstOfEach(candidates: ReadonlyMap<Slot, Cell[]>, receiving: boolean): Cells {
  return new Map([...candidates].map(([slot, cells]) => [slot, first(cells, receiving) as Cell]));
}

/** What an object receives by one rule: for each key, the value of the first parent that hands one on. */
export function receive(rule: Rule, { policy, route }: Standing, around: Surroundings): Cells {
  const handed = route.parents.map(({ node }) => around.flowOf(node).reach.get(policy)?.handed[rule.index] ?? emptyMap);
  return merge(handed, true);
}

/** An object's side of one rule, once its own keys are ranked. */
export interface Passage {
  readonly node: Node;
  readonly rule: Rule;
  readonly standing: Standing;
  readonly received: Cells;
  readonly rankings: ReadonlyMap<Slot, Ranking>;
}

/** What an object hands on by one rule. */
export function handOn(passage: Passage): Cells {
  const { rule, standing, received } = passage;
  if (standing.source && rule.identity) return identityOf(passage, rule.identity);
  const held = standing.uncertain ? heldBy(passage) : emptyMap;
  const counts = standing.source && (rule.spec.onConflict !== 'Exclusive' || standing.topmost);
  if (!counts || !rule.inherited) return held.size === 0 ? received : merge([received, held], false);
  const read = readSource(passage, rule.inherited);
  return merge(rule.spec.onConflict === 'Overwrite' ? [received, read, held] : [read, received, held], false);
}

/** The policy's held values that stand. One that an offer replaces is not handed on, or each write would spread. */
function heldBy({ rule, rankings }: Passage): Cells {
  const held = new Map<Slot, Cell>();
  for (const [slot, ranking] of rankings) {
    const winner = winnerOf(ranking);
    if (winner?.kind !== 'held' || winner.policy !== rule.policy || !rule.writes(slot)) continue;
    if ((rule.spec.fallback ? ranking.fallbacks : ranking.candidates).includes(winner)) held.set(slot, winner.cell);
  }
  return held;
}

/** All four keys travel together, so that no two sources are mixed. A cluster-scoped source's namespace is empty. */
function identityOf({ node, rankings }: Passage, keys: IdentityKeys): Cells {
  const id = rankings.get(keys.id)?.own ?? node.holdings.get(keys.id);
  if (!id) return emptyMap;
  const { name, namespace, type } = node.object;
  const values = [
    [keys.id, id],
    [keys.name, name],
    [keys.namespace, namespace],
    [keys.kind, type.kind],
  ] as const;
  return new Map(values.map(([slot, value]) => [slot, valueOn(node, slot, value, 'identity')]));
}

/** A source's values, under the keys they travel by. */
function readSource(passage: Passage, keys: InheritedKeys): Cells {
  const { node, rule, rankings } = passage;
  const stored = rule.at && metadataAt(node, rule.at);
  const slots = stored ? stored.keys() : new Set([...node.holdings.metadata.values.keys(), ...rankings.keys()]);
  const read = [...slots].filter((slot) => keys.written(slot));
  read.sort((a, b) => Number(keys.renames(b)) - Number(keys.renames(a)) || compareText(b, a));

  const candidates = new Map<Slot, Cell[]>();
  for (const slot of read) {
    const cell = stored ? valueOn(node, slot, stored.get(slot) ?? '', 'stored') : effectiveFor(passage, slot);
    if (cell) append(candidates, keys.written(slot) as Slot, cell);
  }
  return firstOfEach(candidates, false);
}

/**
 * A source's effective value, as a rule reads it. What a tenant's policy wants counts for other policies only once
 * its account has managed to write it: otherwise a policy with more rights would carry it to where the tenant may not go.
 */
function effectiveFor({ node, rule, standing, rankings }: Passage, slot: Slot): Cell | undefined {
  const ranking = rankings.get(slot);
  if (!ranking) return valueOn(node, slot, node.holdings.get(slot) ?? '', 'own');
  const { candidates, clearedBy, effective, own } = ranking;
  const unproven = (policy: Policy | undefined): boolean => policy !== rule.policy && Boolean(policy?.input.namespace);
  const sure = candidates.filter((candidate) => candidate.kind !== 'offer' || !unproven(candidate.rule.policy));
  if (sure.length === candidates.length && !unproven(clearedBy)) return effective;

  const cells = sure.map(({ cell }) => cell);
  if (unproven(clearedBy) && own !== undefined) cells.push(valueOn(node, slot, own, 'own'));
  // In a cycle it never counts. It would come back round, take the key from the tenant, and so stop counting.
  if (candidates.some(({ cell }) => cell instanceof Choice)) return first(cells);
  standing.readsWritten = true;
  const present = node.holdings.present(slot);
  if (valueIn(effective)?.value === present || (sure[0] && sure[0] === candidates[0])) return effective;
  // Until the new value is written, the one that a tenant wrote before stands.
  const entry = node.holdings.account.mine.get(slot);
  if (!entry || entry.fallback || !isTenant(entry.policy)) return first(cells);
  return present === undefined ? undefined : valueOn(node, slot, present, 'held');
}
