import type { MetadataKey } from '../../model/key.ts';
import { append, compareText, emptyMap, setOrDelete } from '../../util/collections.ts';
import type { Node } from '../links/graph.ts';
import { metadataAt } from '../match/read.ts';
import type { IdentityKeys, InheritedKeys } from '../policies/keys.ts';
import { isTenant, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type MaybeValues, withoutDisputed } from './disputes.ts';
import { CyclePlaceholder, first, type MaybeValue, settledValues, valueIn } from './placeholder.ts';
import type { EvaluationContext, PolicyMatch } from './policy-match.ts';
import { type Ranking, winnerOf } from './ranking.ts';
import { valueOn } from './value.ts';

/** Takes each key from the first map that has it. If the other maps add nothing, the first is returned uncopied. */
function merge(maps: readonly MaybeValues[], receiving: boolean): MaybeValues {
  if (maps.length === 1) return maps[0] as MaybeValues;
  const filled = maps.filter((map) => map.size > 0);
  const [head = emptyMap] = filled;
  if (filled.every((map) => map === head || isShadowed(map, head))) return head;
  const candidates = new Map<MetadataKey, MaybeValue[]>();
  for (const map of filled) for (const [key, maybe] of map) append(candidates, key, maybe);
  return firstOfEach(candidates, receiving);
}

function isShadowed(map: MaybeValues, by: MaybeValues): boolean {
  for (const key of map.keys()) {
    const maybe = by.get(key);
    if (maybe === undefined || maybe instanceof CyclePlaceholder) return false;
  }
  return true;
}

function firstOfEach(candidates: ReadonlyMap<MetadataKey, MaybeValue[]>, receiving: boolean): MaybeValues {
  return new Map([...candidates].map(([key, values]) => [key, first(values, receiving) as MaybeValue]));
}

/** What an object receives by one rule: for each key, the value of the first parent that hands one on. */
export function receive(rule: Rule, match: PolicyMatch, context: EvaluationContext): MaybeValues {
  if (rule.content.kind === 'set') return handedOn(rule, match);
  if (rule.content.kind !== 'inherit' && rule.content.kind !== 'identify') return emptyMap;
  const { route, policy } = match;
  const handed = route.parents.map(
    ({ node }) => context.flowOf(node).reach.get(policy)?.handed[rule.index] ?? emptyMap,
  );
  return merge(route.parents.length > 1 ? withoutDisputed(rule, match, handed) : handed, true);
}

/** The inputs from which `handOn` works out what an object hands on by one rule. */
export interface Passage {
  readonly node: Node;
  readonly rule: Rule;
  readonly match: PolicyMatch;
  readonly received: MaybeValues;
  readonly rankings: ReadonlyMap<MetadataKey, Ranking>;
}

export function handOn(passage: Passage): MaybeValues {
  const { rule, match, received } = passage;
  const { content, spec } = rule;
  switch (content.kind) {
    case 'set':
      // Every object that is reached gets the same values, so none need travel.
      return emptyMap;
    case 'derive':
    case 'tags':
    case 'remove':
    case 'require':
      return emptyMap;
    case 'identify':
      return match.source ? identityOf(passage, content.keys) : passedOn(passage);
    case 'inherit': {
      if (!match.source || (spec.onConflict === 'Exclusive' && !match.topmost)) return passedOn(passage);
      const [read, held] = [readSource(passage, content.keys), heldBy(passage)];
      return merge(spec.onConflict === 'Overwrite' ? [received, read, held] : [read, received, held], false);
    }
  }
}

/** Hands on the keys that were derived after their cycle was settled. Only objects outside the cycle receive them. */
export function handOnLate(passage: Passage, late: ReadonlySet<MetadataKey>): void {
  const { rule, match, received } = passage;
  const keys = [...late].flatMap((key) => (match.source && rule.handsOnAs(key)) || []);
  if (keys.length === 0) return;
  const again = handOn({ ...passage, received: settledValues(received) });
  const handed = new Map(match.handed[rule.index]);
  for (const key of keys) setOrDelete(handed, key, valueIn(again.get(key)));
  match.handed[rule.index] = handed;
}

/** What a rule gives to the objects below one that has been decided. */
export function handedOn({ content, index }: Rule, match: PolicyMatch): MaybeValues {
  return content.kind === 'set' && match.reached ? content.values : (match.handed[index] ?? emptyMap);
}

function passedOn(passage: Passage): MaybeValues {
  const held = heldBy(passage);
  return held.size === 0 ? passage.received : merge([passage.received, held], false);
}

/** The policy's held values that win. One that an offer replaces is not handed on, or each write would spread. */
function heldBy({ rule, match, rankings }: Passage): MaybeValues {
  if (!match.uncertain) return emptyMap;
  const held = new Map<MetadataKey, MaybeValue>();
  for (const [key, ranking] of rankings) {
    const winner = winnerOf(ranking);
    if (winner?.kind !== 'held' || winner.policy !== rule.policy || !rule.writes(key)) continue;
    if ((rule.spec.fallback ? ranking.fallbacks : ranking.candidates).includes(winner)) held.set(key, winner.maybe);
  }
  return held;
}

/** All four keys travel together, so that no two sources are mixed. A cluster-scoped source's namespace is empty. */
function identityOf({ node, rankings }: Passage, keys: IdentityKeys): MaybeValues {
  const id = rankings.get(keys.id)?.own ?? node.ownership.get(keys.id);
  if (!id) return emptyMap;
  const { name, namespace, type } = node.object;
  const values = [
    [keys.id, id],
    [keys.name, name],
    [keys.namespace, namespace],
    [keys.kind, type.kind],
  ] as const;
  return new Map(values.map(([key, value]) => [key, valueOn(node, key, value, 'identity')]));
}

/** A source's values, under the keys by which they are handed down. */
function readSource(passage: Passage, keys: InheritedKeys): MaybeValues {
  const { node, rule, rankings } = passage;
  const stored = rule.storedAt && metadataAt(node, rule.storedAt);
  const metadataKeys = stored ? stored.keys() : new Set([...node.ownership.metadata.values.keys(), ...rankings.keys()]);
  const read = [...metadataKeys].filter((key) => keys.written(key));
  read.sort((a, b) => Number(keys.renames(b)) - Number(keys.renames(a)) || compareText(b, a));

  const candidates = new Map<MetadataKey, MaybeValue[]>();
  for (const key of read) {
    const maybe = stored ? valueOn(node, key, stored.get(key) ?? '', 'stored') : effectiveFor(passage, key);
    if (maybe) append(candidates, keys.written(key) as MetadataKey, maybe);
  }
  return firstOfEach(candidates, false);
}

/**
 * A source's effective value, as a rule reads it. A tenant's offer counts for other policies only once the tenant's
 * service account has written it. Otherwise a policy with more rights would carry it to where the tenant may not write.
 */
function effectiveFor({ node, rule, match, rankings }: Passage, key: MetadataKey): MaybeValue | undefined {
  const ranking = rankings.get(key);
  if (!ranking) return valueOn(node, key, node.ownership.get(key) ?? '', 'own');
  const { candidates, clearedBy, effective, own } = ranking;
  const unproven = (policy: Policy | undefined): boolean => policy !== rule.policy && Boolean(policy?.input.namespace);
  const sure = candidates.filter((candidate) => candidate.kind !== 'offer' || !unproven(candidate.rule.policy));
  if (sure.length === candidates.length && !unproven(clearedBy)) return effective;

  const values = sure.map(({ maybe }) => maybe);
  if (unproven(clearedBy) && own !== undefined) values.push(valueOn(node, key, own, 'own'));
  // In a cycle a tenant's offer never counts. It would come back round, displace itself, and so stop counting.
  if (ranking.postponed || candidates.some(({ maybe }) => maybe instanceof CyclePlaceholder)) return first(values);
  match.readsWritten = true;
  const present = node.ownership.present(key);
  if (valueIn(effective)?.value === present || (sure[0] && sure[0] === candidates[0])) return effective;
  // Until the new value is written, the one that a tenant wrote before stands.
  const entry = node.ownership.ledger.mine.get(key);
  if (!entry || entry.fallback || !isTenant(entry.policy)) return first(values);
  return present === undefined ? undefined : valueOn(node, key, present, 'held');
}
