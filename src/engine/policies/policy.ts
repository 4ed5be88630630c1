import { isDeepStrictEqual } from 'node:util';
import type { TableSpec } from '../../api/computed.ts';
import type { MatcherSpec } from '../../api/matcher.ts';
import { localCluster } from '../../api/names.ts';
import type { Issue } from '../../api/parse.ts';
import { lockableLinks, type PolicySpec } from '../../api/policy.ts';
import type { DisruptiveKind, WrittenKind } from '../../api/status.ts';
import type { MetadataKey } from '../../model/key.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { type GroupKind, isKind, kinds, type ObjectType, type TypePattern } from '../../model/type.ts';
import type { Expression } from '../computed/expression.ts';
import type { Supplied } from '../computed/tables.ts';
import type { LinkCatalogue } from '../links/catalogue.ts';
import type { Join } from '../links/join.ts';
import { Matcher, usesNamespaceSelector } from '../match/matcher.ts';
import type { ReservedKeys } from '../match/reserved.ts';
import type { Observed } from '../objects/observed.ts';
import { isTooCostly } from './cost.ts';
import { Rule } from './rule.ts';
import { policyIssues } from './validate.ts';

export interface PolicyInput {
  readonly name: string;
  /** Set for a MetadataPolicy. */
  readonly namespace?: string | undefined;
  /** Undefined if it could not be parsed: the policy then holds all that it wrote. */
  readonly spec: PolicySpec | undefined;
  /** Set while the policy is being deleted. */
  readonly deleting?: 'Withdraw' | 'Retain' | undefined;
  /** The kinds that it has written. They stay in scope even if it no longer names them. */
  readonly written?: readonly WrittenKind[] | undefined;
  /** The kinds whose controller has reacted to its writes, each in one namespace. */
  readonly disruptive?: readonly DisruptiveKind[] | undefined;
  /**
   * The `from` that was last in force, or `unknown` if there is no record of it. If the present one differs, names a
   * missing object and matches nothing, what the policy wrote is held. Omit it where nothing has been written.
   */
  readonly lastFrom?: readonly MatcherSpec[] | 'unknown' | undefined;
  /** Set by the engine while entries are held for the reason that `lastFrom` describes. */
  readonly lacksSource?: boolean | undefined;
  /** Set by the engine if its expressions close a loop with those of a better-ranked policy. */
  readonly loop?: Issue | undefined;
  /** By the table's name: the ConfigMaps that `tableSources` asks for. */
  readonly tables?: ReadonlyMap<string, Supplied> | undefined;
  /** For a MetadataPolicy: whether its service account may list a kind in its namespace. By default it may. */
  readonly mayList?: ((kind: GroupKind) => boolean) | undefined;
}

/** In the state `hold`, a policy makes no offers and keeps what it wrote. It is in DryRun or is not valid. */
type PolicyState = 'enforce' | 'hold' | 'withdraw' | 'retain';

/** A policy's name in ledgers and reports. */
export function policyId({ name, namespace }: Pick<PolicyInput, 'name' | 'namespace'>): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function isTenant(id: string): boolean {
  return id.includes('/');
}

export class Policy {
  readonly id: string;
  /** This and the next two are set by each configuration that the policy is part of. */
  input: PolicyInput;
  /** Its place among all policies; lower wins. */
  rank = 0;
  /** For a MetadataPolicy: the number of globs in all the enforced policies of its namespace. */
  globsInNamespace = 0;
  readonly state: PolicyState;
  /** What makes it invalid, beyond its schema. */
  readonly issues: readonly Issue[];
  /** Whether `from` names a missing object and has never had a source. See `PolicyInput.lastFrom`. */
  readonly lacksSource: boolean;
  /** While it lacks its source, a policy with a lock also has its last sources here, so that the lock stays. */
  readonly from: readonly Matcher[];
  /** While the policy lacks its source, its entries are held on and below the objects that these match. */
  readonly heldFrom: readonly Matcher[];
  /** Best first. */
  readonly through: readonly string[];
  /** Equal for policies that follow the same links. */
  readonly route: string;
  readonly joins: readonly Join[];
  readonly rules: readonly Rule[];
  /** Its `require` rules. */
  readonly requiring: readonly Rule[];
  readonly expressions: readonly Expression[];
  readonly tableSpecs: readonly TableSpec[];
  readonly usesNamespaceSelector: boolean;

  constructor(input: PolicyInput, links: LinkCatalogue, reserved: ReservedKeys) {
    this.id = policyId(input);
    this.input = input;
    const issues = input.spec ? policyIssues(input.spec, links, reserved, input.namespace) : [];
    this.issues = issues.length === 0 && input.loop ? [input.loop] : issues;
    const spec = this.issues.length === 0 ? input.spec : undefined;
    if (input.deleting) this.state = input.deleting === 'Retain' ? 'retain' : 'withdraw';
    else this.state = spec?.mode === 'Enforce' ? 'enforce' : 'hold';

    const through = [...new Set(spec?.through)];
    this.through = through.sort((a, b) => Number(a === 'namespace') - Number(b === 'namespace'));
    this.route = this.through.join();
    this.joins = this.through.flatMap((link) => links.joins(link));
    this.lacksSource = spec !== undefined && input.lacksSource === true;
    const from = spec?.from ?? [];
    const last = (this.lacksSource && input.lastFrom) || [];
    const lockedFrom = last !== 'unknown' && spec?.rules.some((rule) => rule.locked) ? last : [];
    this.from = [...from, ...lockedFrom].map((matcher) => new Matcher(matcher, localCluster));
    // With no record, the source may have been deleted rather than mistyped. Then only its kind says where it was.
    const heldFrom =
      last === 'unknown' ? from.map(({ group, kind }) => ({ group, kind })) : last.length > 0 ? [{}] : [];
    this.heldFrom = heldFrom.map((matcher) => new Matcher(matcher));
    this.rules = (spec?.rules ?? []).map((rule, index) => new Rule(this, index, rule, reserved));
    this.requiring = this.rules.filter((rule) => rule.requirements.length > 0);
    this.expressions = this.rules.flatMap((rule) => rule.expressions);
    this.tableSpecs = (!input.deleting && spec?.tables) || [];
    this.usesNamespaceSelector =
      usesNamespaceSelector(this.from) || this.rules.some((rule) => rule.usesNamespaceSelector);
  }

  get deleting(): boolean {
    return this.input.deleting !== undefined;
  }

  /** Whether its offers count for a locked key. Most links would let a tenant choose the parent, and so the value. */
  get mayOfferLocked(): boolean {
    return !this.input.namespace && this.through.every((link) => lockableLinks.includes(link));
  }

  writes(key: MetadataKey): boolean {
    return this.rules.some((rule) => rule.writes(key));
  }

  /** Whether an object lies where the policy may look. A MetadataPolicy is confined to its namespace. */
  covers(object: Observed): boolean {
    const { namespace } = this.input;
    return !namespace || (object.type.cluster === localCluster && namespaceOf(object) === namespace);
  }

  /** Whether `from` could match an object of this type. */
  mayBeSource(type: TypePattern): boolean {
    return this.from.some((matcher) => matcher.matchesType(type));
  }

  mayRead(type: ObjectType): boolean {
    return isKind(type, kinds.namespace) || (this.input.mayList?.(type) ?? true);
  }

  /** Whether the policy may read an object, and can match it without holding up everybody else. */
  mayMatch(object: Observed): boolean {
    return this.mayRead(object.type) && !isTooCostly(object, this.globsInNamespace);
  }

  /** Whether the policy would decide everything the same way with this input. */
  isUnchangedBy(input: PolicyInput): boolean {
    const decisive = ({
      spec,
      deleting,
      disruptive = [],
      mayList,
      lacksSource,
      lastFrom,
      loop,
    }: PolicyInput): unknown[] => [spec, loop, deleting, disruptive, mayList, lacksSource ? lastFrom : undefined];
    return isDeepStrictEqual(decisive(this.input), decisive(input));
  }

  /** Whether `from` names this namespace exactly, which lets the policy into a system namespace. */
  namesNamespace(namespace: string): boolean {
    return this.from.some(
      ({ spec }) => spec.namespace === namespace || (spec.name === namespace && isKind(spec, kinds.namespace)),
    );
  }

  /** Whether a matcher names this kind exactly, which lets a rule write a kind that is otherwise left alone. */
  namesKind(kind: string, rule: Rule): boolean {
    return (
      [...this.from, ...(rule.to ?? [])].some(({ spec }) => spec.kind === kind) ||
      this.joins.some((join) => join.child?.kind === kind)
    );
  }
}

export function lockedRules(policy: Policy): Rule[] {
  return policy.state === 'enforce' ? policy.rules.filter((rule) => rule.spec.locked) : [];
}

export function isDryRun({ spec, deleting }: PolicyInput): boolean {
  return spec?.mode === 'DryRun' && !deleting;
}

/** The policy as it would be with `mode: Enforce`. */
export function enforced(policy: PolicyInput): PolicyInput {
  return policy.spec ? { ...policy, spec: { ...policy.spec, mode: 'Enforce' } } : policy;
}
