import type { MetadataKey } from '../../model/key.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { identityLink } from '../links/catalogue.ts';
import type { Graph, JoinUse, Node } from '../links/graph.ts';
import type { IdentityFamily } from '../links/identity.ts';
import type { Parent, Parents } from '../links/parents.ts';
import type { Visibility } from '../links/visibility.ts';
import { matchesAny, type NamespaceLabels } from '../match/matcher.ts';
import type { Configuration } from '../policies/configuration.ts';
import { lockedRules, type Policy } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import type { Flow, Reach } from './flow.ts';
import type { MaybeValue } from './placeholder.ts';

/** What an evaluation reads. */
export interface EvaluationContext {
  readonly config: Configuration;
  readonly graph: Graph;
  readonly visibility: Visibility;
  readonly identities: readonly IdentityFamily[];
  /** Set for the evaluation that a `namespaceSelector` reads. It holds only locked keys, and skips the rules that use one. */
  readonly forSelectors: boolean;
  readonly namespaceLabels: NamespaceLabels;
  flowOf(parent: Node): Flow;
}

/** An object's parents by one policy's links. */
export interface Route {
  /** Best first. */
  readonly parents: readonly Parent[];
  /** Whether one of them is missing or cannot be listed. */
  readonly broken: boolean;
  /** A link that found a parent by name alone. The object's entries record it. */
  readonly via: string | undefined;
}

/** How one policy applies to one object. */
export interface PolicyMatch extends Reach {
  readonly policy: Policy;
  readonly route: Route;
  readonly source: boolean;
  /** A source with no source above it, outside its own cycle. */
  readonly topmost: boolean;
  handed: ReadonlyMap<MetadataKey, MaybeValue>[];
  /** Whether `handed` depends on what a tenant's service account has managed to write here. */
  readsWritten: boolean;
  /** Set while it is decided, if the parents that share it disagree. */
  disputes?: readonly Dispute[] | undefined;
}

/** A key for which two parents by one link hand on different values. */
export interface Dispute {
  readonly rule: Rule;
  readonly key: MetadataKey;
  readonly link: string;
  readonly between: readonly [Node, Node];
}

/** One object during one evaluation. */
export class Visit {
  readonly node: Node;
  readonly parents: Parents;
  /** By the rank of their policies. */
  readonly matches: PolicyMatch[] = [];
  readonly #routes = new Map<string, Route>();

  constructor(node: Node, parents: Parents) {
    this.node = node;
    this.parents = parents;
  }

  routeOf(policy: Policy): Route {
    if (policy.input.namespace) return route(policy, this.parents);
    const known = this.#routes.get(policy.route) ?? route(policy, this.parents);
    this.#routes.set(policy.route, known);
    return known;
  }
}

function route(policy: Policy, above: Parents): Route {
  const follows = (use: JoinUse): boolean =>
    policy.through.includes(use.link) && (use.namespace === undefined || use.namespace === policy.input.namespace);
  const linked = above.found.filter(({ use, node }) => follows(use) && policy.covers(node.object));
  const weakCounts = linked.every(({ use }) => use.link === identityLink);
  const counts = (use: JoinUse): boolean => weakCounts || !use.weak;
  const all = linked.filter(({ use }) => counts(use));
  const parents = all
    .filter(({ node }) => policy.mayRead(node.object.type))
    .sort((a, b) => policy.through.indexOf(a.use.link) - policy.through.indexOf(b.use.link));
  return {
    parents,
    broken: parents.length < all.length || above.missing.some((use) => follows(use) && counts(use)),
    via: parents.find(({ use }) => use.join.naming === 'implied')?.use.link,
  };
}

/** The policies that may have something to say about these objects, best first. */
export function policiesFor(visits: readonly Visit[], context: EvaluationContext): Policy[] {
  const { config } = context;
  const found = new Set<Policy>();
  for (const { node, parents } of visits) {
    for (const parent of parents.found)
      for (const policy of context.flowOf(parent.node).reach.keys()) found.add(policy);
    for (const policy of config.sourcing(node.object)) found.add(policy);
    if (parents.missing.length > 0 || lacksNamespace(node, context))
      for (const policy of config.enforcedOn(node.object)) found.add(policy);
    for (const entry of node.ownership.ledger.mine.values()) {
      const policy = config.policy(entry.policy);
      if (policy?.state === 'enforce') found.add(policy);
    }
  }
  const policies = [...found].sort((a, b) => a.rank - b.rank);
  if (!context.forSelectors) return policies;
  return policies.filter(
    (policy) => !policy.input.namespace && policy.from.every(({ spec }) => !spec.namespaceSelector),
  );
}

export function lacksNamespace(node: Node, { config, graph }: EvaluationContext): boolean {
  return !config.settings.files && node.object.namespace !== '' && !graph.namespaceOf(node);
}

/** While a policy lacks its source, its lock goes on covering the objects that have its entries. */
function staysLocked({ node }: Visit, { id, lacksSource, rules }: Policy): boolean {
  return lacksSource && rules.some(({ spec }) => spec.locked) && node.ownership.ledger.mentions.includes(id);
}

function isUncertain(visit: Visit, policy: Policy, context: EvaluationContext): boolean {
  const { node } = visit;
  const { parents, broken } = visit.routeOf(policy);
  if (broken || !policy.mayMatch(node.object)) return true;
  if (policy.input.namespace && context.visibility.awaiting.has(policy.input.namespace)) return true;
  if (matchesAny(policy.heldFrom, node, context.namespaceLabels)) return true;
  if (policy.usesNamespaceSelector && lacksNamespace(node, context)) return true;
  for (const { policy: author, via } of node.ownership.ledger.mine.values()) {
    if (via === undefined || author !== policy.id || !policy.through.includes(via)) continue;
    if (parents.some(({ use }) => use.link === via && use.join.naming === 'implied')) continue;
    // An object that no longer fits the link as a child has left its parent, and has not lost it.
    const fits = node.indexEntries.some(({ index, side }) => side === 'children' && index.use.link === via);
    if (fits || lacksNamespace(node, context)) return true;
  }
  return false;
}

/**
 * Adds a policy's match to an object, or to all the members of one of that policy's cycles. The members' own flows must
 * not have this policy yet.
 */
export function matchPolicy(policy: Policy, members: readonly Visit[], context: EvaluationContext): void {
  const { config } = context;
  const isSource = ({ node }: Visit): boolean =>
    policy.mayMatch(node.object) && matchesAny(policy.from, node, context.namespaceLabels);
  const isOrdinary = ({ node }: Visit): boolean => {
    const namespace = namespaceOf(node.object);
    return !config.isSystemNamespace(namespace) || policy.namesNamespace(namespace);
  };
  const covered = members.filter(({ node }) => policy.covers(node.object));
  const sources = covered.map(isSource);

  let below = false;
  let letIn = covered.length > 1 && covered.some(isOrdinary);
  let uncertain = false;
  for (const visit of covered) {
    uncertain ||= isUncertain(visit, policy, context);
    for (const { node, use } of visit.routeOf(policy).parents) {
      const reach = context.flowOf(node).reach.get(policy);
      if (!reach) continue;
      below ||= reach.reached;
      letIn ||= reach.reached && reach.open && use.link !== 'node';
      uncertain ||= reach.uncertain;
    }
  }
  uncertain &&= !config.settings.files && (!context.forSelectors || lockedRules(policy).length > 0);
  const reached = below || sources.includes(true) || covered.some((visit) => staysLocked(visit, policy));
  if (!reached && !uncertain) return;

  covered.forEach((visit, index) => {
    const source = sources[index] === true;
    const open = letIn || isOrdinary(visit);
    const route = visit.routeOf(policy);
    visit.matches.push({
      policy,
      route,
      source,
      topmost: source && !below,
      reached,
      open,
      uncertain,
      handed: [],
      readsWritten: false,
    });
  });
}
