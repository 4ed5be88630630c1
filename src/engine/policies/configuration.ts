import { isDeepStrictEqual } from 'node:util';
import { localCluster } from '../../api/names.ts';
import { isLabel, type MetadataKey } from '../../model/key.ts';
import { systemNamespaces } from '../../model/left-alone.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { append, compareText, emptyList, emptyMap, sameMap } from '../../util/collections.ts';
import { Pool } from '../../util/pool.ts';
import { loopsAmong } from '../computed/formulas.ts';
import { type Tables, tablesOf } from '../computed/tables.ts';
import type { Author } from '../ledger/format.ts';
import type { Custodian, Custody } from '../ledger/ownership.ts';
import { LinkCatalogue, type LinkInput } from '../links/catalogue.ts';
import { ReservedKeys } from '../match/reserved.ts';
import type { Metadata, Observed } from '../objects/observed.ts';
import { globsOf } from './cost.ts';
import { Policy, type PolicyInput, policyId } from './policy.ts';
import type { Rule } from './rule.ts';

export interface Settings {
  /** Set when planning files. There is then no ledger and no guard, nothing is left alone, and no ID is made. */
  readonly files: boolean;
  /** Heirloom's own namespace. */
  readonly namespace: string;
  readonly hubName: string;
  readonly reservedKeys: readonly string[];
  /** Set when only some of the policies are given. The entries of other policies are then not touched. */
  readonly partial: boolean;
  /**
   * The most objects that one plan may have to evaluate. An object with more ancestors to bring up to date is planned
   * with no change, and comes out of `changed` again when they are. Only a host that must stay responsive sets this.
   */
  readonly mostInOneStep?: number;
}

export interface Inputs {
  readonly policies: readonly PolicyInput[];
  readonly links: readonly LinkInput[];
}

function byRank(a: PolicyInput, b: PolicyInput): number {
  return (
    Number(Boolean(a.namespace)) - Number(Boolean(b.namespace)) ||
    (b.spec?.priority ?? 0) - (a.spec?.priority ?? 0) ||
    compareText(policyId(a), policyId(b))
  );
}

/** A key in a pod template comes to the pods through their owners. */
function linksOf({ through, rules }: Policy): readonly string[] {
  return rules.some((rule) => rule.spec.podTemplates) ? [...through, 'owner'] : through;
}

/** One compiled set of policies and links. */
export class Configuration implements Custodian {
  readonly settings: Settings;
  readonly links: LinkCatalogue;
  /** Best first. */
  readonly policies: readonly Policy[];
  readonly enforced: readonly Policy[];
  /** The rules of the enforced policies. */
  readonly rules: readonly Rule[];
  /** The links that cluster policies follow. */
  readonly followedEverywhere: ReadonlySet<string>;
  /** Those, and each link that a tenant has ever followed, so that no tenant can have the graph rebuilt again and again. */
  readonly followed: ReadonlySet<string>;
  readonly removable: ReadonlyMap<MetadataKey, string>;
  readonly tidiesAll: boolean;
  /** The annotations in which some rule keeps tags. */
  readonly tagged: ReadonlySet<MetadataKey>;
  readonly #tables = new Map<Policy, Tables>();
  readonly #byId: ReadonlyMap<string, Policy>;
  readonly #sourcing = new Pool<readonly Policy[]>();
  readonly #linkInputs: Inputs['links'];
  readonly #followedByTenants: ReadonlySet<string>;
  /** The enforced policies by namespace, with the cluster policies under the empty name. */
  readonly #enforcedBy = new Map<string, Policy[]>();

  /** It takes over the policies of the `previous` configuration that have not changed, which ends the use of that one. */
  constructor(inputs: Inputs, settings: Settings, previous?: Configuration) {
    const reserved = new ReservedKeys(settings.reservedKeys);
    const kept = previous && isDeepStrictEqual(previous.#linkInputs, inputs.links) ? previous : undefined;
    this.settings = settings;
    this.#linkInputs = inputs.links;
    this.links = kept?.links ?? new LinkCatalogue(inputs.links, settings.files);
    const ranked = inputs.policies.toSorted(byRank);
    const loops = loopsAmong(ranked);
    this.policies = ranked.map((given, rank) => {
      const input = { ...given, loop: loops.get(given) };
      const known = kept?.policy(policyId(input));
      return Object.assign(known?.isUnchangedBy(input) ? known : new Policy(input, this.links, reserved), {
        input,
        rank,
      });
    });
    for (const policy of this.policies.filter(
      ({ expressions, tableSpecs }) => expressions.length + tableSpecs.length > 0,
    )) {
      const [before, now] = [kept ? kept.#tables.get(policy) : undefined, tablesOf(policy)];
      this.#tables.set(policy, before && sameMap(before, now) ? before : now);
    }
    const tagging = this.policies.flatMap(({ rules }) => rules.filter((rule) => rule.content.kind === 'tags'));
    this.tagged = new Set(tagging.flatMap((rule) => rule.exactKeys()));
    this.enforced = this.policies.filter((policy) => policy.state === 'enforce');
    this.rules = this.enforced.flatMap((policy) => policy.rules);
    for (const policy of this.enforced) append(this.#enforcedBy, policy.input.namespace ?? '', policy);
    for (const [namespace, policies] of settings.files ? [] : this.#enforcedBy) {
      const globs = namespace ? policies.reduce((sum, policy) => sum + globsOf(policy), 0) : 0;
      for (const policy of policies) policy.globsInNamespace = globs;
    }
    const ofTenants = this.enforced.filter(({ input }) => input.namespace).flatMap(linksOf);
    this.#followedByTenants = new Set([...(kept ? kept.#followedByTenants : []), ...ofTenants]);
    this.followedEverywhere = new Set(this.#enforcedBy.get('')?.flatMap(linksOf));
    this.followed = new Set([...this.followedEverywhere, ...this.#followedByTenants]);
    const exclusive = this.policies.flatMap((policy) => policy.rules.filter((rule) => rule.exclusive));
    const named = exclusive.flatMap((rule) => rule.exactKeys().map((key) => [key, rule.policy.id] as const));
    this.removable = new Map(named.filter(([key]) => isLabel(key)));
    this.tidiesAll = !settings.partial;
    this.#byId = new Map(this.policies.map((policy) => [policy.id, policy]));
  }

  policy(id: string): Policy | undefined {
    return this.#byId.get(id);
  }

  /** The result is the same object for as long as the policy and its tables stay the same. */
  tablesOf(policy: Policy): Tables {
    return this.#tables.get(policy) ?? emptyMap;
  }

  /** Why one of a policy's tables cannot be read, if one cannot. */
  tableProblem(policy: Policy): string | undefined {
    return [...this.tablesOf(policy).values()].find((table) => typeof table === 'string');
  }

  /** The enforced policies that cover an object. */
  enforcedOn(object: Observed): readonly Policy[] {
    return [...(this.#enforcedBy.get('') ?? []), ...this.#tenantsOn(object)];
  }

  /** Those of them whose `from` could match its type. */
  sourcing(object: Observed): readonly Policy[] {
    const mayBeSource = (policy: Policy): boolean => policy.mayBeSource(object.type);
    const everywhere = this.#sourcing.get(object.type.id, () => this.#enforcedBy.get('')?.filter(mayBeSource) ?? []);
    const tenants = this.#tenantsOn(object);
    return tenants.length === 0 ? everywhere : [...everywhere, ...tenants.filter(mayBeSource)];
  }

  isFollowedOn(object: Observed, link: string): boolean {
    return this.followedEverywhere.has(link) || this.#tenantsOn(object).some((each) => linksOf(each).includes(link));
  }

  #tenantsOn(object: Observed): readonly Policy[] {
    const namespace = object.type.cluster === localCluster && namespaceOf(object);
    return (namespace && this.#enforcedBy.get(namespace)) || emptyList;
  }

  isSystemNamespace(namespace: string): boolean {
    return !this.settings.files && (namespace === this.settings.namespace || systemNamespaces.includes(namespace));
  }

  /** The hub name that this Heirloom records in its entries in a cluster. */
  hubIn(cluster: string): string | undefined {
    return cluster === localCluster ? undefined : this.settings.hubName;
  }

  custody({ policy, hub }: Author, cluster: string): Custody {
    if (!policy) return 'mine';
    if (hub !== this.hubIn(cluster)) return 'foreign';
    const state = this.policy(policy)?.state;
    if (state === undefined) return this.settings.partial ? 'foreign' : 'orphan';
    return state === 'retain' ? 'retained' : 'mine';
  }

  isLocked(key: MetadataKey): boolean {
    return this.policies.some(
      ({ deleting, rules }) => !deleting && rules.some((rule) => rule.spec.locked && rule.writes(key)),
    );
  }

  witnessed(key: MetadataKey, { type }: Metadata, doubtful: boolean): Author | undefined {
    const rules = this.policies.flatMap((policy) => policy.rules.filter((rule) => rule.writes(key)));
    // Anyone may write under any manager's name, so `managedFields` is not trusted for a locked key or a source's ID.
    const isId = (rule: Rule): boolean => rule.idLabel === key && rule.policy.mayBeSource(type);
    // Heirloom's claim on an annotation with tags covers entries that are not its own.
    if (this.isLocked(key) || rules.some(isId) || this.tagged.has(key)) return undefined;
    const [first] = rules;
    if (!first) return doubtful || this.settings.partial || type.cluster !== localCluster ? undefined : { policy: '' };
    const retained = rules.every((rule) => rule.policy.state === 'retain');
    return retained ? { policy: first.policy.id, hub: this.hubIn(type.cluster) } : { policy: '' };
  }
}
