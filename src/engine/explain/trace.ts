import type { MetadataKey } from '../../model/key.ts';
import type { Node } from '../links/graph.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type Decision, matchIn } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import { winnerOf } from '../values/ranking.ts';
import { sameValue, type Value } from '../values/value.ts';

export type Decide = (node: Node) => Decision;

/** An object on the way, and the link by which the value left it for the one below. */
export interface Hop {
  readonly decision: Decision;
  /** The rule and the key by which this object received the value, or would have. */
  readonly rule: Rule;
  readonly key: MetadataKey;
  readonly below?: { readonly hop: Hop; readonly link: string | undefined } | undefined;
}

/** What each of an object's parents hands on under one key, best first. */
export function* handedTo({ decision, rule, key }: Hop, decide: Decide) {
  const here = matchIn(decision, rule.policy);
  for (const { node, use } of here?.route.parents ?? []) {
    if (here?.disputes?.some((each) => each.rule === rule && each.key === key && each.link === use.link)) continue;
    const parent = decide(node);
    const match = matchIn(parent, rule.policy);
    if (match?.reached || match?.uncertain)
      yield { parent, link: use.link, match, value: valueIn(match.handed[rule.index]?.get(key)) };
  }
}

/**
 * Follows a value back from where it arrived to where it started, and returns that first hop. A `set` value starts
 * at a source of its policy. The search is depth-first by the engine's order of parents, and enters no cycle twice.
 */
export function trace(start: Hop, value: Value, decide: Decide): Hop {
  const seen = new Map<Node, Set<string>>();
  const stack = [start];
  for (let hop = stack.pop(); hop; hop = stack.pop()) {
    const { decision, rule, key } = hop;
    const visits = seen.get(decision.node) ?? new Set();
    const visit = `${rule.policy.id} ${rule.index} ${key}`;
    if (visits.has(visit)) continue;
    seen.set(decision.node, visits.add(visit));

    const source = matchIn(decision, rule.policy)?.source === true;
    const isSet = rule.content.kind === 'set';
    if (isSet ? source : decision.node === (value.on ?? value.source)) return hop;
    const received = [...handedTo(hop, decide)]
      .filter((each) => (isSet ? each.match.reached : each.value && sameValue(each.value, value)))
      .map(({ parent, link }): Hop => ({ decision: parent, rule, key, below: { hop, link } }));
    const read = source && hop !== start ? readFromOtherRules(hop, value) : [];
    stack.push(...[...received, ...read].reverse());
  }
  return start;
}

/** A source hands on its effective value, which another rule may have given it. */
function readFromOtherRules(hop: Hop, value: Value): Hop[] {
  const { decision, rule } = hop;
  return rule.sourcesOf(hop.key).flatMap((key) => {
    const winner = winnerOf(decision.rankings.get(key));
    const won = valueIn(winner?.maybe);
    if (winner?.kind !== 'offer' || !won || !sameValue(won, value)) return [];
    return { decision, rule: winner.rule, key, below: { hop, link: undefined } };
  });
}

/** The objects above one by a policy's links, nearest first. */
export function* ancestors(decision: Decision, policy: Policy, decide: Decide): Iterable<Decision> {
  const found = new Set([decision.node]);
  for (const node of found) {
    const above = node === decision.node ? decision : decide(node);
    if (above !== decision) yield above;
    for (const parent of above.parents.found) if (policy.through.includes(parent.use.link)) found.add(parent.node);
  }
}
