import { sameMap } from '../../util/collections.ts';
import { components } from '../../util/components.ts';
import { UniqueQueue } from '../../util/queue.ts';
import type { Node } from '../links/graph.ts';
import { parentsOf } from '../links/parents.ts';
import { decideCycle } from './cycle.ts';
import { type Decision, decide, flowFrom } from './decide.ts';
import { emptyFlow, type Flow, sameFlow } from './flow.ts';
import { type EvaluationContext, lacksNamespace, matchPolicy, policiesFor, Visit } from './policy-match.ts';

/** Kept only for objects that have children. A leaf is decided afresh from its parents whenever it is asked for. */
interface State {
  flow: Flow;
  /** `stale`: it or a parent has changed. `suspect`: something further up has, which may or may not matter. */
  status: 'fresh' | 'suspect' | 'stale';
  /** Whether its flow depends on more of its ledger than which values are its own. */
  readsLedger: boolean;
  /** Whether its namespace or a parent is missing, so that every policy may have to hold its values. */
  lacksParent: boolean;
  /** A member of a cycle cannot be decided alone, so its decision is kept. */
  cycle: { readonly members: object; readonly decision: Decision } | undefined;
}

interface Listener {
  /** The object's decision may have changed. */
  affected(node: Node): void;
  /** The labels that a `namespaceSelector` reads on this Namespace have changed. */
  relabelled?(namespace: Node): void;
}

/**
 * Keeps flows up to date, lazily. A change marks what lies below it. Asking for a decision brings only that
 * object's ancestors up to date, so it is right at any moment, even halfway through a large change.
 */
export class Evaluator {
  context: EvaluationContext;
  readonly #listener: Listener;
  readonly #states = new Map<Node, State>();
  readonly #pending = new UniqueQueue<Node>();
  readonly #postponed = new Set<Node>();

  constructor(context: Omit<EvaluationContext, 'flowOf'>, listener: Listener) {
    this.context = { ...context, flowOf: (node) => this.#states.get(node)?.flow ?? emptyFlow };
    this.#listener = listener;
  }

  /** Goes on under other policies or another visibility. The caller must invalidate the nodes that this concerns. */
  update(changes: Pick<EvaluationContext, 'config' | 'visibility' | 'identities'>): void {
    this.context = { ...this.context, ...changes };
  }

  lacksParent(node: Node): boolean {
    return this.#states.get(node)?.lacksParent === true;
  }

  get busy(): boolean {
    return this.#pending.size > 0;
  }

  /** Brings one changed object up to date. */
  step(): void {
    const node = this.#pending.shift();
    if (node) this.#refresh([node]);
  }

  /** Notes that an object, or its set of parents, has changed. */
  invalidate(node: Node): void {
    const state = this.#states.get(node);
    if (!state) return;
    const below = state.status === 'fresh' ? [node] : [];
    state.status = 'stale';
    this.#pending.push(node);
    for (let next = below.pop(); next; next = below.pop()) {
      for (const child of this.context.graph.childrenOf(next)) {
        const childState = this.#states.get(child);
        if (childState?.status !== 'fresh') continue;
        childState.status = 'suspect';
        below.push(child);
        // Breaking a cycle can change a member's decision with no change to any flow.
        if (childState.cycle) this.#pending.push(child);
      }
    }
  }

  /** The decision that is kept for a member of a cycle. */
  decisionInCycle(node: Node): Decision | undefined {
    const state = this.#states.get(node);
    return state?.status === 'fresh' ? state.cycle?.decision : undefined;
  }

  /** Like `invalidate`, but takes effect only when `resume` is called. */
  postpone(node: Node): void {
    if (this.#states.has(node)) this.#postponed.add(node);
  }

  resume(): void {
    for (const node of this.#postponed) this.invalidate(node);
    this.#postponed.clear();
  }

  /** Whether the object's flow depends only on its own values, and not on what Heirloom has written. */
  ignoresLedger(node: Node): boolean {
    return this.#states.get(node)?.readsLedger === false;
  }

  forget(node: Node): void {
    this.#states.delete(node);
    this.#postponed.delete(node);
    this.#pending.delete(node);
  }

  flow(node: Node): Flow {
    this.#refresh([node]);
    return this.context.flowOf(node);
  }

  /** `seed` is for an object that has no UID yet. */
  decide(node: Node, seed?: string): Decision {
    const visit = this.#visit(node);
    this.#refresh(visit.parents.found.map((parent) => parent.node));
    return this.decisionInCycle(node) ?? this.#decideAlone(visit, seed);
  }

  inOneCycle(a: Node, b: Node): boolean {
    const members = this.#states.get(a)?.cycle?.members;
    return members !== undefined && members === this.#states.get(b)?.cycle?.members;
  }

  #visit(node: Node): Visit {
    return new Visit(node, parentsOf(node, this.context.visibility));
  }

  #decideAlone(visit: Visit, seed?: string): Decision {
    const alone = [visit];
    for (const policy of policiesFor(alone, this.context)) matchPolicy(policy, alone, this.context);
    return decide(visit, this.context, seed);
  }

  #refresh(nodes: readonly Node[]): void {
    const needsWork = (node: Node): boolean => this.#states.get(node)?.status !== 'fresh';
    if (!nodes.some(needsWork)) return;
    const visits = new Map<Node, Visit>();
    const above = (node: Node): Node[] => {
      const visit = this.#visit(node);
      visits.set(node, visit);
      return visit.parents.found.map((parent) => parent.node).filter(needsWork);
    };
    for (const members of components(nodes.filter(needsWork), above)) {
      this.#evaluate(members.map((node) => visits.get(node) as Visit));
    }
  }

  #evaluate(visits: readonly Visit[]): void {
    const [visit] = visits as [Visit];
    const { node } = visit;
    if (visits.length > 1 || visit.parents.found.some((parent) => parent.node === node)) {
      const members = {};
      const results = decideCycle(visits, this.context);
      const changed = results.filter(({ decision, flow }) => this.#store(decision, flow, { members, decision }));
      for (const { decision } of changed) this.#spread(decision.node);
      return;
    }
    const state = this.#states.get(node);
    if (state?.status === 'suspect' && !state.cycle) {
      state.status = 'fresh';
      return;
    }
    const decision = this.#decideAlone(visit);
    if (this.#store(decision, flowFrom(decision, this.context), undefined)) this.#spread(node);
  }

  /** Returns whether a flow that children may have read has changed. */
  #store(decision: Decision, flow: Flow, cycle: State['cycle']): boolean {
    const { node, matches, locks, identified } = decision;
    const before = this.#states.get(node);
    const changed = before !== undefined && !sameFlow(before.flow, flow);
    const readsLedger =
      locks.length > 0 ||
      identified.size > 0 ||
      matches.some(({ uncertain, readsWritten }) => uncertain || readsWritten);
    const lacksParent = decision.parents.missing.length > 0 || lacksNamespace(node, this.context);
    this.#states.set(node, {
      flow: before && !changed ? before.flow : flow,
      status: 'fresh',
      readsLedger,
      lacksParent,
      cycle,
    });
    this.#pending.delete(node);
    if (cycle || before?.cycle) this.#listener.affected(node);
    if (changed && !sameMap(before.flow.labels, flow.labels)) this.#listener.relabelled?.(node);
    return changed;
  }

  #spread(node: Node): void {
    for (const child of this.context.graph.childrenOf(node)) {
      if (this.inOneCycle(node, child) && this.#states.get(child)?.status === 'fresh') continue;
      this.#listener.affected(child);
      this.invalidate(child);
    }
  }
}
