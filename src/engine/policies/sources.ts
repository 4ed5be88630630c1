// Tells a policy whose `from` was edited to name a missing object from one whose source has been deleted.
import type { MatcherSpec } from '../../api/matcher.ts';
import { localCluster } from '../../api/names.ts';
import { isExact } from '../../model/glob.ts';
import { kinds } from '../../model/type.ts';
import type { Node } from '../links/graph.ts';
import { Matcher } from '../match/matcher.ts';
import type { Inputs } from './configuration.ts';
import { type PolicyInput, policyId } from './policy.ts';

/** The one object that a matcher needs by name, if there is one: the source itself, or else its namespace. */
export function namedBy({ cluster, group, kind, name, namespace }: MatcherSpec): MatcherSpec | undefined {
  if (name !== undefined && isExact(name)) return { cluster, group, kind, name, namespace };
  if (namespace !== undefined && isExact(namespace)) return { cluster, ...kinds.namespace, name: namespace };
  return undefined;
}

/** Looks for a source that matches one `from`. It also ends once every object that `from` names has been seen. */
class Search {
  readonly from: string;
  readonly #sources: readonly Matcher[];
  #unseen: readonly Matcher[];

  constructor(from: readonly MatcherSpec[], isTenants: boolean) {
    this.from = JSON.stringify(from);
    // A namespaceSelector needs an evaluation, which in turn depends on this search, so it is taken to match.
    // So are a tenant's `fields`, whose cost only the evaluation limits.
    const ignored = { namespaceSelector: undefined, ...(isTenants && { fields: undefined }) };
    this.#sources = from.map((spec) => new Matcher({ ...spec, ...ignored }, localCluster));
    this.#unseen = from.flatMap((spec) => namedBy(spec) ?? []).map((spec) => new Matcher(spec, localCluster));
  }

  get over(): boolean {
    return this.#unseen.length === 0;
  }

  see(node: Node, policy: PolicyInput): void {
    const { namespace, type, name } = node.object;
    if (policy.namespace && (type.cluster !== localCluster || (namespace || name) !== policy.namespace)) return;
    const matches = (matcher: Matcher): boolean => matcher.matches(node, () => undefined);
    this.#unseen = this.#sources.some(matches) ? [] : this.#unseen.filter((matcher) => !matches(matcher));
  }
}

/**
 * A policy lacks its source from the moment that its `from` differs from `lastFrom` until a source is seen. After that
 * it has had one, and deleting that source is an ordinary change.
 */
export class SourceSearch {
  #inputs: Inputs = { policies: [], links: [] };
  #searches = new Map<string, Search>();
  #open: (readonly [Search, PolicyInput])[] = [];

  /** The inputs, with `lacksSource` set on the policies whose search is still open. */
  get inputs(): Inputs {
    const lacking = new Set(this.#open.map(([, policy]) => policy));
    const policies = this.#inputs.policies.map((each) => ({ ...each, lacksSource: lacking.has(each) }));
    return { ...this.#inputs, policies };
  }

  configure(inputs: Inputs, nodes: Iterable<Node>): void {
    const before = this.#searches;
    this.#inputs = inputs;
    this.#searches = new Map();
    this.#open = [];
    for (const policy of inputs.policies) {
      const { spec, lastFrom, deleting } = policy;
      const from = JSON.stringify(spec?.from);
      if (!spec || deleting || lastFrom === undefined || JSON.stringify(lastFrom) === from) continue;
      const known = before.get(policyId(policy));
      const search = known?.from === from ? known : new Search(spec.from, policy.namespace !== undefined);
      this.#searches.set(policyId(policy), search);
      if (!search.over) this.#open.push([search, policy]);
    }
    for (const node of nodes) {
      if (this.#open.length === 0) break;
      this.see(node);
    }
  }

  /** Returns whether this object has ended a search, so that `inputs` has changed. */
  see(node: Node): boolean {
    if (this.#open.length === 0) return false;
    for (const [search, policy] of this.#open) search.see(node, policy);
    if (!this.#open.some(([search]) => search.over)) return false;
    this.#open = this.#open.filter(([search]) => !search.over);
    return true;
  }
}
