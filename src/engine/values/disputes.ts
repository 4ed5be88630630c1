import type { MetadataKey } from '../../model/key.ts';
import type { Node } from '../links/graph.ts';
import { keyFrom } from '../links/join.ts';
import type { Rule } from '../policies/rule.ts';
import { CyclePlaceholder, type MaybeValue } from './placeholder.ts';
import type { Dispute, PolicyMatch } from './policy-match.ts';

export type MaybeValues = ReadonlyMap<MetadataKey, MaybeValue>;

/**
 * Takes what each of a match's parents hands on, and leaves out the keys on which the parents by one link disagree, if
 * that link needs agreement. They are noted in the match. A value that comes round a cycle is not known yet, and
 * disputes nothing.
 */
export function withoutDisputed(
  rule: Rule,
  match: PolicyMatch,
  handed: readonly MaybeValues[],
): readonly MaybeValues[] {
  const { parents } = match.route;
  if (!parents.some(({ use }) => use.join.needsAgreement)) return handed;
  const firsts = new Map<string, { node: Node; value: string }>();
  const disputes = new Map<string, Dispute>();
  parents.forEach(({ node, use: { link, join } }, index) => {
    for (const [key, maybe] of (join.needsAgreement && handed[index]) || []) {
      if (maybe instanceof CyclePlaceholder) continue;
      const name = keyFrom(link, key);
      const first = firsts.get(name);
      if (!first) firsts.set(name, { node, value: maybe.value });
      else if (first.value !== maybe.value && !disputes.has(name))
        disputes.set(name, { rule, key, link, between: [first.node, node] });
    }
  });
  if (disputes.size === 0) return handed;
  match.disputes = [...(match.disputes ?? []), ...disputes.values()];
  return parents.map(
    ({ use }, index) => new Map([...(handed[index] ?? [])].filter(([key]) => !disputes.has(keyFrom(use.link, key)))),
  );
}
