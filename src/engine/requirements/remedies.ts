// Tells whoever fails a requirement where the key can be set.
import { describeKey, type MetadataKey } from '../../model/key.ts';
import { describeObject, isKind, kinds } from '../../model/type.ts';
import type { Node } from '../links/graph.ts';
import { parentsOf } from '../links/parents.ts';
import { matchesAny } from '../match/matcher.ts';
import type { Rule } from '../policies/rule.ts';
import type { Decision } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import type { EvaluationContext } from '../values/policy-match.ts';
import { winnerOf } from '../values/ranking.ts';
import { whyUnwritten } from '../values/targets.ts';

const mostPlaces = 2;
/** The search for sources ends after this many ancestors. */
const mostAncestors = 32;

function itself({ object }: Node): string {
  const owner = isKind(object.type, kinds.pod) && object.owners.some(({ controller }) => controller);
  return owner ? "in its workload's pod template" : `on the ${object.type.kind} itself`;
}

function onSource({ object }: Node, read: MetadataKey, written: MetadataKey): string {
  return `on ${describeObject(object)}${read === written ? '' : ` (as the ${describeKey(read)})`}`;
}

/** The sources above an object from which a rule would hand a key down, nearest first. */
function* sourcesAbove(
  { node: start, parents }: Decision,
  { policy }: Rule,
  context: EvaluationContext,
): Iterable<Node> {
  const seen = new Set([start]);
  for (const node of seen) {
    if (node !== start && matchesAny(policy.from, node, context.namespaceLabels)) yield node;
    if (seen.size > mostAncestors) continue;
    for (const parent of (node === start ? parents : parentsOf(node, context)).found)
      if (policy.through.includes(parent.use.link) && policy.covers(parent.node.object)) seen.add(parent.node);
  }
}

/** For a key that is missing. */
export function whereToSet(decision: Decision, key: MetadataKey, context: EvaluationContext): string {
  const places = new Set<string>();
  for (const match of decision.matches) {
    for (const rule of match.reached ? match.policy.rules : []) {
      const read = rule.sourcesOf(key).find((each) => rule.handsOnAs(each) === key);
      if (read === undefined || whyUnwritten(rule, decision.node, match, context)) continue;
      const sources = [...sourcesAbove(decision, rule, context)];
      for (const source of rule.exclusive ? sources.slice(-1) : sources) places.add(onSource(source, read, key));
    }
  }
  const above = [...places].slice(0, mostPlaces).join(' or ');
  const here = decision.rankings.get(key)?.clearedBy ? undefined : itself(decision.node);
  if (above) return `Set it ${above}, from where it is handed down${here ? `, or ${here}` : ''}.`;
  return here ? `Set it ${here}.` : `The policy ${decision.rankings.get(key)?.clearedBy?.id} removes it here.`;
}

/** For a key whose value is not allowed. */
export function whereToCorrect({ node, rankings }: Decision, key: MetadataKey): string {
  const winner = winnerOf(rankings.get(key));
  if (winner?.kind !== 'offer') return `Correct it ${itself(node)}.`;
  const value = valueIn(winner.maybe);
  if (value?.source && value.source !== node && !value.rule)
    return `Correct it ${onSource(value.source, value.key, key)}, from where it is handed down.`;
  const { policy, index, spec } = value?.rule ?? winner.rule;
  const given = `The value comes from the policy ${policy.id}, rules[${index}]`;
  return spec.fallback
    ? `${given}, as a fallback: set your own ${itself(node)} or above it.`
    : `${given}: correct it there.`;
}
