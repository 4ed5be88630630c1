import type { MatcherSpec } from '../api/matcher.ts';
import { localCluster } from '../api/names.ts';
import { type Path, parsePath } from '../api/path.ts';
import { isBuiltIn } from '../model/built-in.ts';
import { isExact } from '../model/glob.ts';
import { fields } from '../model/key.ts';
import { selecting } from '../model/selecting.ts';
import { type GroupKind, isKind, kinds, type ObjectType, objectType, type TypePattern } from '../model/type.ts';
import { Pool } from '../util/pool.ts';
import { copyPaths } from './copied-keys.ts';
import { identityLink, type LinkCatalogue } from './links/catalogue.ts';
import type { Visibility } from './links/visibility.ts';
import type { Reads } from './objects/project.ts';
import { readsOf, unionOf } from './objects/reads.ts';
import type { Configuration } from './policies/configuration.ts';
import type { Policy } from './policies/policy.ts';
import type { Rule } from './policies/rule.ts';
import { bundledTemplatePaths, isLeftAloneKind, templatePathsOf } from './values/targets.ts';

/** A kind that a policy or one of its links spells out. */
export interface NamedKind {
  readonly group: string | undefined;
  readonly kind: string;
  readonly builtIn?: boolean | undefined;
  /** The link that names it; undefined if the policy does. */
  readonly link: string | undefined;
}

/** What a long-running host should read of one type. */
export interface Watch {
  /** In the whole cluster. It has no path that a tenant has chosen. */
  readonly reads: Reads;
  /** The signature of what the cluster policies alone need. Undefined if only tenants need the type. */
  readonly required: string | undefined;
  /** What the tenants of each namespace need to be read there as well. */
  readonly inNamespaces: ReadonlyMap<string, Reads>;
}

/** Which kinds a host must show the engine, and how much of each. Policies in DryRun count, so that they can be tried. */
export class Scope {
  readonly #config: Configuration;
  readonly #ownerTypes: ReadonlySet<string>;
  readonly #policies: readonly Policy[];
  readonly #live: readonly Policy[];
  readonly #templates: boolean;
  readonly #reads = new Pool<Reads>();
  readonly #wants = new Pool<boolean>(65_536);

  /** `ownerTypes` grows as objects are seen: it has the id of each type that one names as its owner. */
  constructor(config: Configuration, ownerTypes: ReadonlySet<string>, policies = config.policies) {
    this.#policies = policies;
    this.#config = config;
    this.#ownerTypes = ownerTypes;
    this.#live = policies.filter((policy) => !policy.deleting);
    this.#templates = policies.some(usesTemplates);
  }

  wants(type: ObjectType): boolean {
    return this.#wants.get(`${type.id} ${this.#ownerTypes.has(type.id)}`, () =>
      this.#policies.some((policy) => this.involves(policy, type)),
    );
  }

  watches(served: readonly ObjectType[]): Map<ObjectType, Watch> {
    const ofCluster = this.#policies.filter(({ input }) => !input.namespace);
    const required = new Scope(this.#config, this.#ownerTypes, ofCluster).#watched(served);
    return new Map(
      [...this.#watched(served)].map(([type, reads]) => [
        type,
        { reads, required: required.get(type)?.signature, inNamespaces: this.#tenantsReads(type) },
      ]),
    );
  }

  /** This includes the workloads and Services in which an operator's reaction to a write would show. */
  #watched(served: readonly ObjectType[]): Map<ObjectType, Reads> {
    const writesCustom = served.some(
      (type) => !isBuiltIn(type.group) && this.#live.some((policy) => targets(policy, type)),
    );
    const watched = new Map<ObjectType, Reads>();
    for (const type of served) {
      const wanted = this.wants(type) ? this.#readsWith(type, []) : undefined;
      const copies = writesCustom || wanted?.full ? copyPaths(type) : [];
      const reads = copies.length > 0 ? this.#readsWith(type, copies) : wanted;
      if (reads) watched.set(type, reads);
    }
    return watched;
  }

  /** Whether this type must be watched to apply a policy or to take it back. */
  involves(policy: Policy, type: ObjectType): boolean {
    const writes = (kind: GroupKind): boolean => this.mayWrite(policy, objectType(type.cluster, kind.group, kind.kind));
    if (writes(type) || this.judges(policy, type)) return true;
    if (isKind(type, kinds.deployment) && writes(kinds.replicaSet)) return true;
    if (selecting.find((kind) => isKind(type, kind))?.selects.some(writes)) return true;
    if (policy.deleting || !entersCluster(policy, type.cluster)) return false;
    if (isKind(type, kinds.namespace) || isSourceType(policy, type)) return true;
    if (this.#ownerTypes.has(type.id) && (policy.through.includes('owner') || usesTemplates(policy))) return true;
    // Values pass through any kind that can be both a child and a parent.
    const passes = policy.through.some(
      (link) =>
        link !== 'owner' &&
        this.#config.links
          .joins(link)
          .some((join) => join.parentType(type) && (join.parent?.kind !== undefined || isChildType(policy, type))),
    );
    return (
      passes &&
      policy.mayRead(type) &&
      (!isLeftAloneKind(type) || policy.joins.some((join) => join.parent?.kind === type.kind))
    );
  }

  /** Whether a policy can write this type or has written it, or Kubernetes copies its writes there. */
  mayWrite(policy: Policy, type: ObjectType): boolean {
    const direct = (kind: GroupKind): boolean => {
      const each = objectType(type.cluster, kind.group, kind.kind);
      return hasWritten(policy, each) !== undefined || (!policy.deleting && targets(policy, each));
    };
    if (direct(type) || (isKind(type, kinds.replicaSet) && direct(kinds.deployment))) return true;
    const bornFromTemplates = [kinds.pod, kinds.replicaSet, kinds.job].some((kind) => isKind(type, kind));
    return bornFromTemplates && usesTemplates(policy) && entersCluster(policy, type.cluster);
  }

  /** Whether one of a policy's `require` rules, or of the given ones, may cover objects of this type. */
  judges(policy: Policy, type: ObjectType, rules = policy.requiring): boolean {
    return !policy.deleting && covers(policy, rules, type);
  }

  /** All that any policy reads of a type, in any namespace. */
  reads(type: ObjectType): Reads {
    return this.#reads.get(`${type.id} all`, () =>
      unionOf(type, [this.#readsWith(type, []), ...this.#tenantsReads(type).values()]),
    );
  }

  #tenantsReads(type: ObjectType): Map<string, Reads> {
    const byNamespace = new Map<string, Reads>();
    for (const policy of type.cluster === localCluster ? this.#policies : []) {
      const { namespace } = policy.input;
      if (!namespace) continue;
      const paths = policy.mayRead(type) ? chosenPaths(policy, type) : [];
      const templates = usesTemplates(policy) ? chosenTemplates(policy, type) : [];
      const reads = paths.length + templates.length > 0 ? readsOf(type, paths, templates) : undefined;
      if (!reads || reads.paths.length + reads.templates.size === 0) continue;
      byNamespace.set(namespace, unionOf(type, [reads, byNamespace.get(namespace) ?? reads]));
    }
    return byNamespace;
  }

  #readsWith(type: ObjectType, more: readonly Path[]): Reads {
    return this.#reads.get(more.length > 0 ? `${type.id} +` : type.id, () =>
      readsOf(
        type,
        [...this.#paths(type), ...more],
        this.#templates ? this.#templatePaths(type, ({ input }) => !input.namespace) : [],
      ),
    );
  }

  /** What to read of a type to find every entry on it, for a policy that has lost its record of the kinds written. */
  sweepReads(type: ObjectType): Reads {
    return readsOf(
      type,
      [],
      this.#templatePaths(type, () => true),
    );
  }

  namedKinds(policy: Policy): NamedKind[] {
    return namedKinds(policy, this.#config.links);
  }

  isOwnerType({ id }: ObjectType): boolean {
    return this.#ownerTypes.has(id);
  }

  /** Adds to the facts the kinds that the policies name but that are not served. */
  visibility({ served, unlistable, awaiting = [] }: ClusterFacts): Visibility {
    const { followed, links } = this.#config;
    const entered = (policies: readonly Policy[]) =>
      [...served].filter(([cluster]) => policies.some((policy) => entersCluster(policy, cluster)));
    const uninstalled = entered(this.#live).flatMap(([cluster, each]) =>
      kindsInLinks(followed, links).flatMap(({ group, kind, ...rest }) =>
        isServed({ group, kind, ...rest }, each) ? [] : { cluster, group, kind },
      ),
    );
    const unserved = this.#live.flatMap((policy) => {
      const clusters = entered([policy]);
      const isLacking = (named: NamedKind): boolean => clusters.every(([, each]) => !isServed(named, each));
      return clusters.length === 0 ? [] : this.namedKinds(policy).filter(isLacking);
    });
    return { unlistable, uninstalled, unserved, awaiting: new Set(awaiting) };
  }

  #paths(type: ObjectType): Path[] {
    const paths = this.#live.flatMap((policy) => [
      ...(policy.input.namespace ? [] : chosenPaths(policy, type)),
      ...policy.joins.flatMap((join) => join.reads?.(type) ?? []),
    ]);
    const selector = selecting.find((kind) => isKind(type, kind));
    const guards = selector?.selects.some(({ group, kind }) =>
      this.#policies.some((policy) => this.mayWrite(policy, objectType(type.cluster, group, kind))),
    );
    return selector && guards ? [...paths, parsePath(selector.path)] : paths;
  }

  #templatePaths(type: ObjectType, counts: (policy: Policy) => boolean): string[] {
    const chosen = this.#policies.filter(counts).flatMap((policy) => chosenTemplates(policy, type));
    return [...bundledTemplatePaths(type), ...chosen];
  }
}

/** The paths that a policy itself names, as opposed to those that links and safety rules read. */
function chosenPaths(policy: Policy, type: ObjectType): Path[] {
  if (policy.deleting) return [];
  const matchers = [...policy.from, ...policy.rules.flatMap((rule) => rule.matchers)];
  const stored = (isSourceType(policy, type) ? policy.rules : []).flatMap(({ storedAt: at }) =>
    at ? fields.map((field) => [...at, field]) : [],
  );
  const computed = policy.rules.flatMap((rule) => rule.expressionPaths(type));
  return [
    ...matchers.filter((matcher) => matcher.matchesType(type)).flatMap(({ paths }) => paths),
    ...stored,
    ...computed,
  ];
}

function chosenTemplates(policy: Policy, type: ObjectType): string[] {
  const named = policy.mayRead(type) ? templatePathsOf(policy, type) : [];
  const all = [...named, ...(hasWritten(policy, type)?.templates ?? [])];
  return all.filter((path) => !bundledTemplatePaths(type).includes(path));
}

function spelledOut(spec: MatcherSpec | undefined, link?: string): NamedKind[] {
  const { group, kind, builtIn } = spec ?? {};
  return kind !== undefined && isExact(kind) && isExact(group ?? '') ? [{ group, kind, builtIn, link }] : [];
}

function kindsInLinks(names: Iterable<string>, links: LinkCatalogue): NamedKind[] {
  return [...names].flatMap((link) =>
    links.joins(link).flatMap(({ parent, child }) => [...spelledOut(parent, link), ...spelledOut(child, link)]),
  );
}

export function namedKinds({ from, rules, through }: Policy, links: LinkCatalogue): NamedKind[] {
  const matchers = [...from, ...rules.flatMap((rule) => rule.to ?? [])];
  return [...matchers.flatMap(({ spec }) => spelledOut(spec)), ...kindsInLinks(through, links)];
}

function usesTemplates({ rules, input }: Policy): boolean {
  return rules.some((rule) => rule.spec.podTemplates) || (input.written ?? []).some((kind) => kind.templates?.length);
}

function hasWritten({ input }: Policy, type: ObjectType): { templates?: string[] | undefined } | undefined {
  return input.written?.find((kind) => (kind.cluster ?? localCluster) === type.cluster && isKind(type, kind));
}

export function isServed(named: NamedKind, served: readonly GroupKind[]): boolean {
  return served.some((type) => isKind(named, type) && named.builtIn !== !isBuiltIn(type.group));
}

/** Whether a policy can reach into a cluster. */
export function entersCluster(policy: Policy, cluster: string): boolean {
  if (cluster === localCluster) return true;
  if (policy.input.namespace) return false;
  return (
    policy.mayBeSource({ cluster }) ||
    policy.joins.some((join) => join.crosses) ||
    policy.through.includes(identityLink)
  );
}

function isSourceType(policy: Policy, type: ObjectType): boolean {
  const named = !isLeftAloneKind(type) || policy.from.some(({ spec }) => spec.kind === type.kind);
  return named && policy.mayRead(type) && policy.mayBeSource(type);
}

function isChildType(policy: Policy, type: ObjectType): boolean {
  return policy.through.includes(identityLink) || policy.joins.some((join) => join.childType(type));
}

function targets(policy: Policy, type: ObjectType): boolean {
  const writing = policy.rules.filter((rule) => !policy.requiring.includes(rule));
  return covers(policy, writing, type);
}

function covers(policy: Policy, rules: readonly Rule[], type: ObjectType): boolean {
  if (rules.length === 0 || !entersCluster(policy, type.cluster) || !policy.mayRead(type)) return false;
  const source = isSourceType(policy, type);
  if (!source && !isChildType(policy, type)) return false;
  return rules.some(
    (rule) =>
      (!isLeftAloneKind(type) || policy.namesKind(type.kind, rule)) &&
      ((rule.idLabel && source) || !rule.to || rule.to.some((matcher) => matcher.matchesType(type))),
  );
}

/** What a host has found out about its clusters. */
export interface ClusterFacts {
  /** The kinds that each cluster serves, by its name. A cluster that has not answered is left out. */
  readonly served: ReadonlyMap<string, readonly GroupKind[]>;
  /** The kinds, groups and clusters that cannot be listed in full. */
  readonly unlistable: readonly TypePattern[];
  /** The namespaces whose MetadataPolicies still wait for a list. */
  readonly awaiting?: readonly string[];
}
