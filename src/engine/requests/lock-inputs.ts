// What a plan depends on in one kind of object. A host uses it to pass over the updates that cannot matter.

import { skipAnnotation } from '../../api/names.ts';
import type { Path } from '../../api/path.ts';
import { isExact } from '../../model/glob.ts';
import { type Field, fieldOf, fields, keyIn, nameOfKey } from '../../model/key.ts';
import { selectorFrom } from '../../model/selectors.ts';
import { hnc } from '../../model/tenancy.ts';
import { isKind, kinds, type ObjectType } from '../../model/type.ts';
import { kubernetesDomains } from '../data/reserved.ts';
import { Matcher } from '../match/matcher.ts';
import { readsBody } from '../match/read.ts';
import type { Configuration } from '../policies/configuration.ts';
import { lockedRules, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';

export interface KeyPattern {
  readonly field: Field;
  readonly glob: string;
  readonly except: readonly string[];
}

export interface LockInputs {
  /** The keys for which a change of the value, or of its ledger entry, matters. */
  readonly keys: KeyPattern[];
  /** The `keys` that are read but not locked. For these, a change to `managedFields` matters too. */
  readonly witnessed: KeyPattern[];
  /** The paths that matter outside the labels and annotations. */
  readonly paths: Path[];
}

const owners: Path = ['metadata', 'ownerReferences'];

function pattern(field: Field, glob: string, except: readonly string[] = []): KeyPattern {
  return { field, glob, except };
}

function selectorKeys(selector: unknown): KeyPattern[] {
  return selectorFrom(selector).map(({ key }) => pattern('labels', key));
}

/** The keys that a rule reads or writes. The patterns may cover more, never less. */
function keysOf(rule: Rule): KeyPattern[] {
  const exact = rule.exactKeys().map((key) => pattern(fieldOf(key), nameOfKey(key)));
  const inherit = rule.keySpec;
  if (!inherit) return exact;
  const into = inherit.into === 'Labels' ? 'labels' : inherit.into && 'annotations';
  const globs = fields.flatMap((field) =>
    (inherit[field] ?? []).flatMap((glob) => {
      const unspelled = isExact(glob) ? [] : kubernetesDomains.filter((domain) => !glob.includes(`${domain}/`));
      const except = [...(inherit.exceptKeys ?? []), ...unspelled.flatMap((each) => [`${each}/*`, `*.${each}/*`])];
      const renamed = Object.keys(inherit.rename ?? {}).map((key) => pattern(field, key));
      return [pattern(field, glob, except), pattern(into ?? field, glob, except), ...renamed];
    }),
  );
  return [...exact, ...globs];
}

/** Whether a rule may write a key that a pattern covers. */
function mayWrite(rule: Rule, { field, glob }: KeyPattern): boolean {
  if (isExact(glob)) return rule.writes(keyIn(field, glob));
  const start = (text: string): string => text.split('*')[0] ?? '';
  return keysOf(rule).some(
    (key) => key.field === field && (key.glob.startsWith(start(glob)) || glob.startsWith(start(key.glob))),
  );
}

function isTarget(rule: Rule, type: ObjectType): boolean {
  const reached = rule.policy.mayBeSource(type) || rule.policy.joins.some((join) => join.childType(type));
  return reached && (rule.to?.some((matcher) => matcher.matchesType(type)) ?? true);
}

/** The keys and paths that a rule's links and matchers read on an object of this type. */
function placement(rule: Rule, type: ObjectType): { keys: KeyPattern[]; paths: Path[] } {
  const { policy } = rule;
  const ofLinks = policy.joins.flatMap(({ parent, child }) => [parent, child]).flatMap((spec) => spec ?? []);
  const matchers = [...policy.from, ...rule.matchers, ...ofLinks.map((spec) => new Matcher(spec))];
  const matching = matchers.filter((matcher) => matcher.matchesType(type));
  const at = rule.storedAt;
  const read = [
    ...matching.flatMap((matcher) => matcher.paths),
    ...policy.joins.flatMap((join) => join.reads?.(type) ?? []),
    ...rule.expressionPaths(type),
    ...(at && policy.mayBeSource(type) ? fields.map((field) => [...at, field]) : []),
  ];
  const keys = [
    ...matching.flatMap(({ spec }) => selectorKeys(spec.selector)),
    ...rule.formulas.flatMap(({ expression }) => expression.keys.map((key) => pattern(fieldOf(key), nameOfKey(key)))),
    ...read.flatMap(([first, field, key = '*']) =>
      first === 'metadata' && (field === 'labels' || field === 'annotations') && typeof key === 'string'
        ? [pattern(field, key)]
        : [],
    ),
  ];
  if (isKind(type, kinds.namespace)) {
    keys.push(...matchers.flatMap(({ spec }) => selectorKeys(spec.namespaceSelector)));
    if (policy.through.includes('hnc')) keys.push(pattern('labels', `*${hnc.depthSuffix}`));
  }
  const byOwner = policy.through.includes('owner') || rule.spec.podTemplates;
  return { keys, paths: [...read.filter(readsBody), ...(byOwner ? [owners] : [])] };
}

/** The paths outside the labels and annotations on which these rules' offers to a type depend. */
export function pathsRead(rules: readonly Rule[], type: ObjectType): Path[] {
  return rules.flatMap((rule) => placement(rule, type).paths);
}

/**
 * Everything in an object of this type that can change a locked key on it or below it. Undefined if the type has no
 * part in the policy's locks.
 */
export function lockInputsOf(config: Configuration, policy: Policy, type: ObjectType): LockInputs | undefined {
  const locks = lockedRules(policy);
  const covering = locks.filter((rule) => policy.mayBeSource(type) || isTarget(rule, type));
  const passes = policy.joins.some((join) => join.parentType(type));
  const selected = isKind(type, kinds.namespace) && policy.usesNamespaceSelector;
  if (covering.length === 0 && !passes && !selected) return undefined;

  const locked = covering.flatMap(keysOf);
  const selectors = [...policy.from, ...locks.flatMap((rule) => rule.matchers)];
  const selectedBy = selected ? selectors.flatMap(({ spec }) => selectorKeys(spec.namespaceSelector)) : [];
  // Another cluster policy's offer can win a locked key, or give a namespace the label that a matcher reads.
  const rivals = config.rules.filter(
    (rule) =>
      !rule.policy.input.namespace &&
      !locks.includes(rule) &&
      isTarget(rule, type) &&
      [...(rule.policy.mayOfferLocked ? locked : []), ...selectedBy].some((key) => mayWrite(rule, key)),
  );
  const placements = [...locks, ...rivals].map((rule) => placement(rule, type));
  const read = placements.flatMap(({ keys }) => keys);
  const renamed = covering.filter(({ keySpec }) => keySpec?.rename || keySpec?.into).flatMap(keysOf);
  const skipped = rivals.some(({ spec }) => spec.onConflict === 'Keep') ? [pattern('annotations', skipAnnotation)] : [];
  return {
    keys: [...locked, ...read, ...skipped],
    witnessed: [...read, ...renamed],
    paths: placements.flatMap(({ paths }) => paths),
  };
}
