import { type Path, parsePath } from '../../api/path.ts';
import type { RuleSpec } from '../../api/policy.ts';
import { fields, keyIn, type MetadataKey } from '../../model/key.ts';
import { Matcher, usesNamespaceSelector } from '../match/matcher.ts';
import type { ReservedKeys } from '../match/reserved.ts';
import type { Value } from '../values/value.ts';
import { type IdentityKeys, InheritedKeys, identityKeys } from './keys.ts';
import type { Policy } from './policy.ts';

export class Rule {
  readonly policy: Policy;
  readonly index: number;
  readonly spec: RuleSpec;
  readonly to: readonly Matcher[] | undefined;
  readonly exclude: readonly Matcher[];
  readonly usesNamespaceSelector: boolean;

  readonly inherited: InheritedKeys | undefined;
  /** Undefined when a source's effective metadata is read. */
  readonly at: Path | undefined;
  readonly literals: ReadonlyMap<MetadataKey, Value>;
  readonly identity: IdentityKeys | undefined;
  /** Whether a key or value may come out invalid, as when an annotation is written as a label. */
  readonly mayBeInvalid: boolean;
  /** Whether it leaves no own value below the topmost sources. */
  readonly exclusive: boolean;

  constructor(policy: Policy, index: number, spec: RuleSpec, reserved: ReservedKeys) {
    const { inherit, set, identify } = spec;
    this.policy = policy;
    this.index = index;
    this.spec = spec;
    this.to = spec.to?.map((matcher) => new Matcher(matcher));
    this.exclude = (spec.exclude ?? []).map((matcher) => new Matcher(matcher));
    this.usesNamespaceSelector = usesNamespaceSelector(this.matchers);
    this.inherited = inherit && new InheritedKeys(inherit, reserved);
    this.at = inherit?.at === undefined || inherit.at === 'metadata' ? undefined : parsePath(inherit.at);
    this.identity = identify && identityKeys(identify);
    this.mayBeInvalid = this.at !== undefined || inherit?.into === 'Labels';
    this.exclusive = spec.onConflict === 'Exclusive' && !spec.fallback;
    this.literals = new Map(
      fields.flatMap((field) =>
        Object.entries(set?.[field] ?? {}).map(([key, value]) => {
          const metadataKey = keyIn(field, key);
          return [metadataKey, { value, origin: 'set', key: metadataKey, source: undefined, rule: this }] as const;
        }),
      ),
    );
  }

  get matchers(): Matcher[] {
    return [...(this.to ?? []), ...this.exclude];
  }

  /** Whether this is a rule for that key. */
  writes(key: MetadataKey): boolean {
    if (this.inherited) return this.inherited.writes(key);
    return this.identity ? Object.values(this.identity).includes(key) : this.literals.has(key);
  }

  /** The written keys that the rule spells out. */
  exactKeys(): MetadataKey[] {
    return this.inherited?.exactKeys() ?? (this.identity ? Object.values(this.identity) : [...this.literals.keys()]);
  }

  outranks(other: Rule): boolean {
    return this.policy === other.policy ? this.index > other.index : this.policy.rank < other.policy.rank;
  }
}
