// Decides whether an object is sensitive, and which rules may write it all the same.
import { localCluster } from '../../api/names.ts';
import type { MetadataKey } from '../../model/key.ts';
import { isKind, kinds, type ObjectType } from '../../model/type.ts';
import { Pool } from '../../util/pool.ts';
import { type SensitiveEntry, sensitiveObjects } from '../data/sensitive.ts';
import { Matcher } from '../match/matcher.ts';
import type { Subject } from '../match/read.ts';
import type { Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';

export interface Sensitivity extends Pick<SensitiveEntry, 'effect' | 'setting' | 'reservedLabels'> {
  /**
   * How the object is known to be sensitive: by its `kind` alone, by a `mark` such as a label, as another
   * controller's `copy`, or because a reaction was `learned` for this policy in this namespace.
   */
  readonly basis: 'kind' | 'mark' | 'copy' | 'learned';
}

function compile({ group, kinds: names, marks, effect, setting, reservedLabels }: SensitiveEntry) {
  const { owner, ...spec } = marks ?? {};
  const matcher = new Matcher(spec);
  const basis = names ? (marks ? 'mark' : 'kind') : 'copy';
  return {
    sensitivity: { basis, effect, ...(setting && { setting }), ...(reservedLabels && { reservedLabels }) } as const,
    // No controller copies Namespaces or Pods, so a tenant cannot take one out of a rule by marking it as a copy.
    covers: (type: ObjectType): boolean =>
      names
        ? type.group === group && names.includes(type.kind)
        : !isKind(type, kinds.namespace) && !isKind(type, kinds.pod),
    matches: (subject: Subject): boolean =>
      matcher.matches(subject, () => undefined) &&
      (!owner || subject.object.owners.some((each) => isKind(each, owner))),
  };
}

const table = sensitiveObjects.map(compile);
const tableByType = new Pool<typeof table>();

/** Each rule asks about the same object in turn, so the last answer is kept. */
let last: (Pick<Subject, 'object' | 'ownership'> & { readonly found: Sensitivity | undefined }) | undefined;

/** What the bundled table says of an object. */
export function knownSensitivity(subject: Subject): Sensitivity | undefined {
  const { object, ownership } = subject;
  if (last?.object !== object || last.ownership !== ownership) {
    const entries = tableByType.get(object.type.id, () => table.filter(({ covers }) => covers(object.type)));
    last = { object, ownership, found: entries.find(({ matches }) => matches(subject))?.sensitivity };
  }
  return last.found;
}

export function sensitivityOf(subject: Subject, policy: Policy | undefined): Sensitivity | undefined {
  const { type, namespace } = subject.object;
  const learned = policy?.input.disruptive?.find(
    (each) =>
      (each.namespace ?? '') === namespace && isKind(each, type) && (each.cluster ?? localCluster) === type.cluster,
  );
  return knownSensitivity(subject) ?? (learned && { basis: 'learned', effect: learned.evidence });
}

/** Whether a rule's author has accepted the reaction. */
export function acceptsDisruption({ spec, to }: Rule, type: ObjectType, { basis }: Sensitivity): boolean {
  if (spec.allowDisruption) return true;
  return basis === 'kind' && (to ?? []).some((each) => each.spec.kind === type.kind && each.matchesType(type));
}

/** A tenant can set a mark or stage a reaction, so neither may take an object out of a lock. */
export function overrides(rule: Rule, type: ObjectType, sensitivity: Sensitivity): boolean {
  return acceptsDisruption(rule, type, sensitivity) || (rule.spec.locked && sensitivity.basis !== 'kind');
}

/**
 * Whether a policy may take a key back from a sensitive object. The rules for that key decide. If the policy no
 * longer has one, any of its rules will do.
 */
export function mayTakeBack(
  policy: Policy,
  key: MetadataKey | undefined,
  type: ObjectType,
  found: Sensitivity,
): boolean {
  const forKey = policy.rules.filter((rule) => key !== undefined && rule.writes(key));
  return (forKey.length > 0 ? forKey : policy.rules).some((rule) => overrides(rule, type, found));
}
