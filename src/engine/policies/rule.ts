import type { TagFormat } from '../../api/computed.ts';
import { type Path, parsePath } from '../../api/path.ts';
import type { RuleSpec } from '../../api/policy.ts';
import { fields, keyIn, type MetadataKey } from '../../model/key.ts';
import type { TypePattern } from '../../model/type.ts';
import { emptyList } from '../../util/collections.ts';
import type { Expression } from '../computed/expression.ts';
import { type Formula, formulasOf } from '../computed/formulas.ts';
import { Matcher, usesNamespaceSelector } from '../match/matcher.ts';
import type { ReservedKeys } from '../match/reserved.ts';
import { type Requirement, requirementsOf } from '../requirements/requirement.ts';
import type { Value } from '../values/value.ts';
import { type IdentityKeys, InheritedKeys, identityKeys } from './keys.ts';
import type { Policy } from './policy.ts';

/** What a rule hands down. */
export type Content =
  /** A source's keys. They are read at the path `at`, or without one, from its effective metadata. */
  | { readonly kind: 'inherit'; readonly keys: InheritedKeys; readonly at: Path | undefined }
  | { readonly kind: 'set'; readonly values: ReadonlyMap<MetadataKey, Value> }
  | { readonly kind: 'derive'; readonly formulas: readonly Formula[] }
  | { readonly kind: 'tags'; readonly formulas: readonly Formula[]; readonly format: TagFormat }
  | { readonly kind: 'identify'; readonly keys: IdentityKeys }
  | { readonly kind: 'remove'; readonly keys: InheritedKeys }
  | { readonly kind: 'require'; readonly requirements: readonly Requirement[] };

function contentOf(rule: Rule, spec: RuleSpec, reserved: ReservedKeys): Content {
  const { inherit, set, derive, tags, identify, remove, require } = spec;
  if (derive) return { kind: 'derive', formulas: formulasOf(spec) };
  if (tags) return { kind: 'tags', formulas: formulasOf(spec), format: tags.format };
  if (identify) return { kind: 'identify', keys: identityKeys(identify) };
  if (remove) return { kind: 'remove', keys: new InheritedKeys(remove, reserved) };
  if (require) return { kind: 'require', requirements: requirementsOf(rule, require) };
  if (inherit) {
    const at = inherit.at === undefined || inherit.at === 'metadata' ? undefined : parsePath(inherit.at);
    return { kind: 'inherit', keys: new InheritedKeys(inherit, reserved), at };
  }
  const values = new Map<MetadataKey, Value>();
  for (const field of fields) {
    for (const [name, value] of Object.entries(set?.[field] ?? {})) {
      const key = keyIn(field, name);
      values.set(key, { value, origin: 'set', key, source: undefined, rule });
    }
  }
  return { kind: 'set', values };
}

export class Rule {
  readonly policy: Policy;
  readonly index: number;
  readonly spec: RuleSpec;
  readonly to: readonly Matcher[] | undefined;
  readonly exclude: readonly Matcher[];
  readonly usesNamespaceSelector: boolean;
  readonly content: Content;
  /** Whether a key or value may come out invalid, as when an annotation is written as a label. */
  readonly mayBeInvalid: boolean;
  /** Whether it leaves no own value below the topmost sources. */
  readonly exclusive: boolean;

  constructor(policy: Policy, index: number, spec: RuleSpec, reserved: ReservedKeys) {
    this.policy = policy;
    this.index = index;
    this.spec = spec;
    this.to = spec.to?.map((matcher) => new Matcher(matcher));
    this.exclude = (spec.exclude ?? []).map((matcher) => new Matcher(matcher));
    this.usesNamespaceSelector = usesNamespaceSelector(this.matchers);
    this.content = contentOf(this, spec, reserved);
    const { kind } = this.content;
    this.mayBeInvalid = this.storedAt !== undefined || this.keySpec?.into === 'Labels' || kind === 'derive';
    this.exclusive = kind === 'remove' || (spec.onConflict === 'Exclusive' && !spec.fallback && kind !== 'tags');
  }

  /** The path at which sources store what the rule hands down, if that is not their own metadata. */
  get storedAt(): Path | undefined {
    return this.content.kind === 'inherit' ? this.content.at : undefined;
  }

  /** The keys and globs that an `inherit` or `remove` rule names, as its author wrote them. */
  get keySpec(): RuleSpec['inherit'] {
    return this.spec.inherit ?? this.spec.remove;
  }

  /** Undefined for any rule but `tags`. */
  get tagFormat(): TagFormat | undefined {
    return this.content.kind === 'tags' ? this.content.format : undefined;
  }

  /** The label that the rule gives its sources as their ID, if it gives one. */
  get idLabel(): MetadataKey | undefined {
    return this.content.kind === 'identify' ? this.content.keys.id : undefined;
  }

  /** Empty for any rule but `require`, which is the one kind that writes nothing. */
  get requirements(): readonly Requirement[] {
    return this.content.kind === 'require' ? this.content.requirements : emptyList;
  }

  /** Empty for any rule but `derive` and `tags`. */
  get formulas(): readonly Formula[] {
    return 'formulas' in this.content ? this.content.formulas : emptyList;
  }

  get expressions(): Expression[] {
    return [...this.formulas, ...this.requirements].flatMap(({ expression }) => expression ?? []);
  }

  /** The paths that its expressions read on an object of this type. */
  expressionPaths(type: TypePattern): Path[] {
    const isTarget = this.to?.some((matcher) => matcher.matchesType(type)) ?? true;
    return isTarget ? this.expressions.flatMap(({ paths }) => paths) : [];
  }

  get matchers(): Matcher[] {
    return [...(this.to ?? []), ...this.exclude];
  }

  writes(key: MetadataKey): boolean {
    const { content } = this;
    switch (content.kind) {
      case 'inherit':
      case 'remove':
        return content.keys.writes(key);
      case 'require':
        return false;
      case 'set':
        return content.values.has(key);
      case 'derive':
      case 'tags':
        return content.formulas.some((formula) => formula.key === key);
      case 'identify':
        return Object.values(content.keys).includes(key);
    }
  }

  /** The key under which the rule hands on this key of a source's metadata, if it reads it. */
  handsOnAs(key: MetadataKey): MetadataKey | undefined {
    const { content } = this;
    if (content.kind === 'inherit') return content.at ? undefined : content.keys.written(key) || undefined;
    return this.idLabel === key ? key : undefined;
  }

  /** The keys of a source from which the rule may get this written key. */
  sourcesOf(key: MetadataKey): MetadataKey[] {
    return this.content.kind === 'inherit' ? this.content.keys.sourcesOf(key) : [];
  }

  /** The written keys that the rule names without a glob. */
  exactKeys(): MetadataKey[] {
    const { content } = this;
    switch (content.kind) {
      case 'inherit':
      case 'remove':
        return content.keys.exactKeys();
      case 'require':
        return [];
      case 'set':
        return [...content.values.keys()];
      case 'derive':
      case 'tags':
        return [...new Set(content.formulas.map(({ key }) => key))];
      case 'identify':
        return Object.values(content.keys);
    }
  }

  outranks(other: Rule): boolean {
    return this.policy === other.policy ? this.index > other.index : this.policy.rank < other.policy.rank;
  }
}
