import { skipAnnotation } from '../../api/names.ts';
import { describeKey, type MetadataKey } from '../../model/key.ts';
import { describeRef } from '../../model/object-ref.ts';
import { describeObject } from '../../model/type.ts';
import { describeDispute } from '../plan/sharing.ts';
import type { Unread } from '../policies/keys.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import { type Decision, matchIn } from '../values/decide.ts';
import type { EvaluationContext, PolicyMatch } from '../values/policy-match.ts';
import { allCandidates, winnerOf } from '../values/ranking.ts';
import { knownSensitivity } from '../values/sensitivity.ts';
import { skips, sparedBy, type Unwritten, whyUnwritten } from '../values/targets.ts';
import { whyNoResult } from './calculations.ts';
import type { Absence, Unlinked } from './explanation.ts';
import { describeMissingSource } from './missing-source.ts';
import { ownOnlyNote } from './own-only.ts';
import { ancestors, type Decide } from './trace.ts';

type Why = Pick<Absence, 'reason' | 'message'>;

/** What an explanation needs to know of other objects. */
interface Inquiry {
  readonly context: EvaluationContext;
  readonly decide: Decide;
  unlinked(decision: Decision): readonly Unlinked[];
}

const unwritten: Record<Exclude<Unwritten, 'sensitive'>, string> = {
  'system-namespace': 'system namespaces are left alone unless "from" names them exactly',
  'left-alone-kind': 'this kind is left alone unless a matcher names it',
  'not-the-tenants': 'a MetadataPolicy writes only what its service account may list, inside its namespace',
  'too-costly': 'the object is too large for the number of globs in the policies of its namespace',
  'namespace-unknown': "the rule has a namespaceSelector, and the object's Namespace is out of sight",
  excluded: '"exclude" matches the object',
  'not-in-to': '"to" does not match the object',
  'pod-not-named': 'pods get an identity only where "to" names them',
};

const unread: Record<Exclude<Unread, 'not-named'>, Why> = {
  excepted: { reason: 'excepted', message: '"exceptKeys" matches the key' },
  'never-written': { reason: 'reserved', message: 'the key is reserved, and no rule writes it' },
  'exact-only': { reason: 'reserved', message: 'the key is copied only when it is named exactly, not by a glob' },
  'needs-prefix': { reason: 'reserved', message: 'a Kubernetes key matches only a glob that spells out its prefix' },
};

/** Why each rule that has to do with a key makes no offer for it. */
export function whyNotOffered(decision: Decision, key: MetadataKey, inquiry: Inquiry): Absence[] {
  const ranking = decision.rankings.get(key);
  const candidates = ranking ? allCandidates(ranking) : [];
  const offering = new Set(candidates.flatMap((candidate) => (candidate.kind === 'offer' ? candidate.rule : [])));

  return inquiry.context.config.policies.flatMap((policy): Absence[] => {
    if (policy.rules.length === 0 && !policy.deleting && policy.covers(decision.node.object))
      return [
        { policy: policy.id, reason: 'invalid-policy', message: 'the policy is not valid, so it offers nothing' },
      ];
    return policy.rules.flatMap((rule) => {
      if (offering.has(rule) || decision.identified.get(key) === rule || !policy.covers(decision.node.object))
        return [];
      const notRead = rule.writes(key) ? undefined : whyNotRead(rule, key);
      if (!rule.writes(key) && !notRead) return [];
      const why = whyOutOfReach(decision, policy, inquiry) ?? notRead ?? whyNoOffer(decision, rule, key, inquiry);
      return { policy: policy.id, rule: rule.index, ...why };
    });
  });
}

function whyNotRead({ content }: Rule, key: MetadataKey): Why | undefined {
  if (content.kind !== 'inherit') return undefined;
  const why = content.keys.whyUnread(key);
  if (why) return why === 'not-named' ? undefined : unread[why];
  const written = content.keys.written(key);
  return written ? { reason: 'no-rule', message: `it is handed down as the ${describeKey(written)}` } : undefined;
}

/** If a policy does not act on an object at all, what its rules say of the key is beside the point. */
function whyOutOfReach(decision: Decision, policy: Policy, inquiry: Inquiry): Why | undefined {
  if (policy.deleting) return { reason: 'ending', message: 'the policy is being deleted' };
  if (policy.state === 'hold') return { reason: 'dry-run', message: 'the policy is in DryRun' };
  if (policy.lacksSource) return { reason: 'not-reached', message: describeMissingSource(policy) };
  const match = matchIn(decision, policy);
  if (match?.reached) return undefined;
  const message = ownOnlyCause(decision, policy, inquiry) ?? notReached(policy, match?.uncertain === true);
  return { reason: 'not-reached', message };
}

/** Names the nearest link or source that fails only because a value that it matches on is handed down. */
function ownOnlyCause(decision: Decision, policy: Policy, { context, decide, unlinked }: Inquiry): string | undefined {
  for (const each of [decision, ...ancestors(decision, policy, decide)]) {
    const name = each === decision ? 'the object' : describeObject(each.node.object);
    const lacking = unlinked(each).find(({ link }) => policy.through.includes(link));
    if (lacking) return `${name} is not below ${describeRef(lacking.object)} (${lacking.link}): ${lacking.message}`;
    const note = !matchIn(each, policy)?.source && ownOnlyNote(policy.from, each.node, context);
    if (note) return `"from" does not match ${name}${note}`;
  }
  return undefined;
}

function whyNoOffer(decision: Decision, rule: Rule, key: MetadataKey, inquiry: Inquiry): Why {
  const { context } = inquiry;
  const match = matchIn(decision, rule.policy) as PolicyMatch;
  if (knownSensitivity(decision.node)?.reservedLabels?.includes(key))
    return { reason: 'reserved', message: "the object's controller finds it by this label, so no rule writes it" };
  const why = whyUnwritten(rule, decision.node, match, context);
  if (why === 'sensitive') {
    const { effect, basis } = sparedBy(rule, decision.node, context) ?? {};
    const named = basis === 'kind' ? 'names its kind in "to" or ' : '';
    return { reason: why, message: `it is left alone unless the rule ${named}has allowDisruption: ${effect}` };
  }
  const note = why === 'not-in-to' ? ownOnlyNote(rule.to ?? [], decision.node, context) : '';
  if (why) return { reason: why, message: unwritten[why] + note };
  if (skips(decision.node, rule, key))
    return { reason: 'skipped', message: `the object's ${skipAnnotation} annotation matches the key` };
  if (rule.content.kind === 'remove') return { reason: 'no-value', message: 'the rule removes the key' };
  if (rule.formulas.length > 0) {
    const results = decision.computed.filter((each) => each.rule === rule && each.formula.key === key);
    const message = results.map(({ computation }) => whyNoResult(computation)).find(Boolean);
    return { reason: 'no-value', message: message ?? 'its result would change nothing here' };
  }
  const dispute = match.disputes?.find((each) => each.rule === rule && each.key === key);
  if (dispute) return { reason: 'no-value', message: describeDispute(dispute) };
  return { reason: 'no-value', message: noValue(decision, rule, key, match.uncertain, inquiry) };
}

function notReached({ through }: Policy, uncertain: boolean): string {
  if (uncertain) return 'a parent is missing or out of sight, and no source is in sight above the object';
  const below = through.length > 0 ? `, and no link leads to it from one (${through.join(', ')})` : '';
  return `the object is not a source${below}`;
}

/** Names the nearest object above that has the key but does not hand it on, since that is the usual surprise. */
function noValue(decision: Decision, rule: Rule, key: MetadataKey, uncertain: boolean, inquiry: Inquiry): string {
  const { decide, context } = inquiry;
  const keys =
    rule.content.kind === 'inherit' ? rule.sourcesOf(key).filter((each) => rule.handsOnAs(each) === key) : [key];
  const isSource = matchIn(decision, rule.policy)?.source && !rule.storedAt;
  const renamed = isSource && keys.find((each) => each !== key && decision.node.ownership.present(each) !== undefined);
  if (renamed)
    return `its ${describeKey(renamed)} is handed down under this key only to the objects below: "rename" and "into" do not write on the source itself`;
  const sources: string[] = [];
  for (const above of ancestors(decision, rule.policy, decide)) {
    const name = describeObject(above.node.object);
    const match = matchIn(above, rule.policy);
    if (match?.source) sources.push(name);
    if (rule.storedAt) continue;
    if (keys.some((each) => above.node.ownership.get(each) !== undefined)) {
      if (!match?.source)
        return `${name} has the key, but "from" does not match it, so it is not a source${ownOnlyNote(rule.policy.from, above.node, context)}`;
      if (rule.exclusive && !match.topmost) return `${name} has the key, but only a topmost source counts`;
    }
    const winner = winnerOf(above.rankings.get(key));
    if (match?.source && winner?.kind === 'offer' && winner.rule.spec.fallback)
      return `${name} has the key from a fallback, which is never handed on`;
  }
  const ownOnly = ownOnlyCause(decision, rule.policy, inquiry);
  if (ownOnly) return ownOnly;
  if (uncertain) return 'no source in sight above the object has the key, and a parent is missing or out of sight';
  if (sources.length === 0) return 'the object is a topmost source, so nothing is handed down to it';
  const more = sources.length > 3 ? ` and ${sources.length - 3} more` : '';
  return `no source above the object has the key: ${sources.slice(0, 3).join(', ')}${more}`;
}
