import { describeMissingSource, type Engine, type Observed, type Policy, unknownKeys } from '../engine/index.ts';
import { fields, keyIn } from '../model/key.ts';
import { count, someOf } from './words.ts';

/**
 * Names the policies among `ids` that have nothing to give, and says what to check. Without this, a policy with a typo
 * would get the same "Nothing to change" as one that is in step. The engine must hold every object.
 */
export function idlePolicies(engine: Engine, ids: readonly string[]): string[] {
  const reach = new Map(
    engine.config.policies
      .filter(({ id, state }) => state === 'enforce' && ids.includes(id))
      .map((policy) => [policy, { sources: [] as Observed[], below: false }]),
  );
  if (reach.size === 0) return [];
  for (const handle of engine.objects()) {
    for (const { policy, source, reached, topmost } of engine.plan(handle).matches) {
      const found = reach.get(policy);
      if (found && source) found.sources.push(handle.object);
      if (found && reached && !topmost) found.below = true;
    }
  }
  return [...reach].flatMap(([policy, { sources, below }]) => {
    const why = whyIdle(policy, sources, below);
    return why ? [`the policy ${policy.id} ${why}`] : [];
  });
}

function whyIdle(policy: Policy, sources: readonly Observed[], below: boolean): string | undefined {
  const { rules, through } = policy;
  if (policy.lacksSource) return `has no source: ${describeMissingSource(policy)}`;
  if (sources.length === 0) return 'has no source: no object matches "from"';
  if (!rules.every(({ content }) => content.kind === 'inherit' && !content.at)) return undefined;
  const its = `its ${count(sources.length, 'source')}`;
  if (!below) return `reaches nothing below ${its}: check "through" (${through.join(', ')}) with "heirloom tree"`;
  const slips = unknownKeys(policy, sources);
  const named = rules.flatMap(({ spec }) =>
    fields.flatMap((field) => (spec.inherit?.[field] ?? []).map((key) => keyIn(field, key))),
  );
  return slips.length === new Set(named).size ? `finds none of its keys on ${its}: ${someOf(slips)}` : undefined;
}
