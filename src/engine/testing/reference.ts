// The rules for values, written down a second time from docs/reference/concepts.md as plain recursion, for graphs with no
// cycle and no missing parent. It shares no code with the engine.
import type { MatcherSpec } from '../../api/matcher.ts';
import type { PolicySpec, RuleSpec } from '../../api/policy.ts';
import type { PolicyInput } from '../policies/policy.ts';

export interface Thing {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Under `labels.KEY` and `annotations.KEY`. */
  readonly own: ReadonlyMap<string, string>;
  /** By link, best first. */
  readonly parents: Record<string, Thing[]>;
}

type Known = PolicyInput & { readonly spec: PolicySpec };
type Maybe = string | undefined;

const fits = (glob: string, text: string): boolean => new RegExp(`^${glob.replaceAll('*', '.*')}$`).test(text);
const firstOf = (values: Maybe[]): Maybe => values.find((value) => value !== undefined);
const selectsNamespaces = (matchers: MatcherSpec[] = []): boolean => matchers.some((each) => each.namespaceSelector);

export class Reference {
  readonly #policies: Known[];
  readonly #keys: readonly string[];
  readonly #forSelectors: Reference | undefined;
  readonly #effective = new Map<Thing, Map<string, Maybe>>();

  /** `keys` are all that occur. */
  constructor(policies: readonly PolicyInput[], keys: readonly string[], inner = false) {
    const id = (policy: Known): string => `${policy.namespace ?? ''}/${policy.name}`;
    this.#keys = keys;
    this.#policies = (policies as Known[])
      .filter((policy) => !policy.deleting)
      .sort((a, b) => (id(a) < id(b) ? -1 : 1))
      .sort((a, b) => b.spec.priority - a.spec.priority)
      .sort((a, b) => Number(Boolean(a.namespace)) - Number(Boolean(b.namespace)));
    if (inner) return;
    const plain = this.#policies
      .filter(({ spec }) => !selectsNamespaces(spec.from))
      .map(({ spec, ...rest }) => {
        const rules = spec.rules.filter((rule) => !selectsNamespaces(rule.to) && !selectsNamespaces(rule.exclude));
        return { ...rest, spec: { ...spec, rules } };
      });
    this.#forSelectors = new Reference(plain, keys, true);
  }

  /** What the object holds in the end. */
  value(thing: Thing, key: string): Maybe {
    return this.#ranker(thing, key, true);
  }

  #withoutFallbacks(thing: Thing, key: string): Maybe {
    const known = this.#effective.get(thing) ?? new Map<string, Maybe>();
    if (!known.has(key)) this.#effective.set(thing, known.set(key, this.#ranker(thing, key, false)));
    return known.get(key);
  }

  /** The expressions in tests join keys and literals with `+`. The key being computed reads as without `derive`. */
  #derived(reader: Known, thing: Thing, key: string, expression: string): Maybe {
    const terms = expression.split(' + ').map((term) => {
      if (term.startsWith("'")) return term.slice(1, -1);
      if (term.startsWith('object.')) return thing.own.get(term.slice('object.metadata.'.length));
      return term === key ? this.#ranker(thing, key, true, reader) : this.value(thing, term);
    });
    return terms.includes(undefined) ? undefined : terms.join('');
  }

  #ranker(thing: Thing, key: string, withFallbacks: boolean, computedBy?: Known): Maybe {
    const own = thing.own.get(key);
    let fallback: Maybe;
    for (const policy of this.#policies) {
      // No other policy computes a key from a tenant's value of the same key.
      if (computedBy && policy.namespace && policy !== computedBy) continue;
      for (const rule of policy.spec.rules.toReversed()) {
        if (!this.#writes(policy, rule, thing) || (rule.derive && computedBy)) continue;
        if (rule.onConflict === 'Keep' && thing.own.get('annotations.heirloom.dev/skip') === key.split('.')[1])
          continue;
        const text = literal(rule, key);
        const given = rule.derive && text !== undefined ? this.#derived(policy, thing, key, text) : text;
        const offer = rule.inherit ? this.#received(policy, rule, thing, key) : given;
        if (rule.fallback) {
          fallback ??= offer;
        } else if (rule.onConflict === 'Exclusive') {
          const named = rule.inherit ? this.#sourceKeys(rule, key).length > 0 : text !== undefined;
          if (named && (!rule.inherit || !this.#topmost(policy, thing))) return offer;
        } else if (offer !== undefined) {
          const displaces =
            rule.onConflict === 'Overwrite' || (rule.onConflict === 'KeepSources' && !this.#source(policy, thing));
          if (own === undefined || displaces) return offer;
        }
      }
    }
    return own ?? (withFallbacks ? fallback : undefined);
  }

  #received(policy: Known, rule: RuleSpec, thing: Thing, key: string): Maybe {
    return firstOf(this.#parents(policy, thing).map((parent) => this.#handed(policy, rule, parent, key)));
  }

  #handed(policy: Known, rule: RuleSpec, thing: Thing, key: string): Maybe {
    const received = this.#received(policy, rule, thing, key);
    const counts = rule.onConflict === 'Exclusive' ? this.#topmost(policy, thing) : this.#source(policy, thing);
    if (!counts) return received;
    const its = firstOf(this.#sourceKeys(rule, key).map((source) => this.#withoutFallbacks(thing, source)));
    return rule.onConflict === 'Overwrite' ? (received ?? its) : (its ?? received);
  }

  /** The keys on a source that travel under this one: renamed ones first, and labels before annotations. */
  #sourceKeys({ inherit = {} }: RuleSpec, written: string): string[] {
    const renamed = (key: string): Maybe => inherit.rename?.[key.split('.')[1] ?? ''];
    const travelling = this.#keys.filter((key) => {
      const [field, name] = key.split('.') as ['labels' | 'annotations', string];
      if (!inherit[field]?.some((glob) => fits(glob, name)) || inherit.exceptKeys?.includes(name)) return false;
      return `${inherit.into?.toLowerCase() ?? field}.${renamed(key) ?? name}` === written;
    });
    return [...travelling.filter(renamed), ...travelling.filter((key) => !renamed(key))];
  }

  #parents(policy: Known, thing: Thing): Thing[] {
    const through = policy.spec.through ?? [];
    return [...through.filter((link) => link !== 'namespace'), ...through.filter((link) => link === 'namespace')]
      .flatMap((link) => thing.parents[link] ?? [])
      .filter((parent) => covers(policy, parent));
  }

  #source(policy: Known, thing: Thing): boolean {
    return covers(policy, thing) && this.#matches(policy.spec.from, thing);
  }

  #below(policy: Known, thing: Thing): boolean {
    return this.#parents(policy, thing).some((parent) => this.#source(policy, parent) || this.#below(policy, parent));
  }

  #topmost(policy: Known, thing: Thing): boolean {
    return this.#source(policy, thing) && !this.#below(policy, thing);
  }

  #writes(policy: Known, rule: RuleSpec, thing: Thing): boolean {
    if (policy.namespace && thing.namespace !== policy.namespace) return false;
    if (!this.#source(policy, thing) && !this.#below(policy, thing)) return false;
    return (!rule.to || this.#matches(rule.to, thing)) && !this.#matches(rule.exclude ?? [], thing);
  }

  #matches(matchers: MatcherSpec[], thing: Thing): boolean {
    const namespace = thing.parents.namespace?.[0] ?? thing;
    return matchers.some(
      ({ kind = '*', name = '*', selector, namespaceSelector }) =>
        fits(kind, thing.kind) &&
        fits(name, thing.name) &&
        Object.entries(selector?.matchLabels ?? {}).every(([key, value]) => thing.own.get(`labels.${key}`) === value) &&
        Object.entries(namespaceSelector?.matchLabels ?? {}).every(
          ([key, value]) => this.#forSelectors?.value(namespace, `labels.${key}`) === value,
        ),
    );
  }
}

function covers({ namespace }: Known, thing: Thing): boolean {
  return !namespace || (thing.namespace || thing.name) === namespace;
}

function literal({ set, derive }: RuleSpec, key: string): Maybe {
  const [field, name] = key.split('.') as ['labels' | 'annotations', string];
  return (set ?? derive)?.[field]?.[name];
}
