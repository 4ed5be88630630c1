import { sameMap } from '../../util/collections.ts';
import { findComponents } from '../../util/components.ts';
import { UniqueQueue } from '../../util/queue.ts';
import { finish, type Steps } from '../../util/steps.ts';
import type { Node } from '../links/graph.ts';
import { parentsOf } from '../links/parents.ts';
import { Backlog } from './backlog.ts';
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
 * object's ancestors up to date, so it is right at any moment, even halfway through a large change. If they are more
 * than `mostInOneStep`, they go to the backlog, and the decision is provisional until their turn.
 */
export class Evaluator {
  context: EvaluationContext;
  readonly backlog = new Backlog((root) => {
    const reading = new Map<Node, Visit>();
    return { reading, steps: this.#catchUp(root, reading) };
  });
  readonly #listener: Listener;
  readonly #mostInOneStep: number;
  readonly #states = new Map<Node, State>();
  readonly #pending = new UniqueQueue<Node>();
  readonly #postponed = new Set<Node>();

  constructor(context: Omit<EvaluationContext, 'flowOf'>, listener: Listener, mostInOneStep = Infinity) {
    this.#mostInOneStep = mostInOneStep;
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
    this.backlog.noteChange(node);
    this.#markStale(node);
  }

  #markStale(node: Node): void {
    const state = this.#states.get(node);
    if (!state) return;
    const below = state.status === 'fresh' ? [node] : [];
    state.status = 'stale';
    this.#pending.push(node);
    for (let next = below.pop(); next; next = below.pop()) {
      for (const child of this.context.graph.childrenOf(next)) {
        this.backlog.noteChange(child);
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
    return this.#states.get(node)?.readsLedger === false && !this.backlog.isReading(node);
  }

  forget(node: Node): void {
    this.#states.delete(node);
    this.#postponed.delete(node);
    this.#pending.delete(node);
    this.backlog.forget(node);
  }

  flow(node: Node): Flow {
    this.#refresh([node]);
    return this.context.flowOf(node);
  }

  /** `seed` is for an object that has no UID yet. */
  decide(node: Node, seed?: string): Decision {
    const visit = this.#visit(node);
    if (!this.#refresh(visit.parents.found.map((parent) => parent.node)))
      return { ...this.#decideAlone(visit, seed), provisional: true };
    return this.decisionInCycle(node) ?? this.#decideAlone(visit, seed);
  }

  inOneCycle(a: Node, b: Node): boolean {
    const members = this.#states.get(a)?.cycle?.members;
    return members !== undefined && members === this.#states.get(b)?.cycle?.members;
  }

  #visit(node: Node): Visit {
    return new Visit(node, parentsOf(node, this.context));
  }

  #decideAlone(visit: Visit, seed?: string): Decision {
    const alone = [visit];
    for (const policy of policiesFor(alone, this.context)) matchPolicy(policy, alone, this.context);
    return decide(visit, this.context, seed);
  }

  readonly #needsWork = (node: Node): boolean => this.#states.get(node)?.status !== 'fresh';

  /** Brings objects and their ancestors up to date. Returns false if that is too much work, and is left to the backlog. */
  #refresh(nodes: readonly Node[]): boolean {
    if (!nodes.some(this.#needsWork)) return true;
    const reading = new Map<Node, Visit>();
    let read = 0;
    for (const members of this.#walk(nodes, reading, (node) => (read += this.backlog.has(node) ? Infinity : 1))) {
      if (read > this.#mostInOneStep) {
        // The first that were read have almost as long a way above them. The last may be one that many others need.
        const nearest = [...reading.keys()].slice(0, reading.size / 2);
        for (const node of [...nodes, ...nearest].filter(this.#needsWork)) this.backlog.add(node);
        return false;
      }
      if (members) finish(this.#evaluate(members, reading));
    }
    return true;
  }

  /** The backlog's work on one object. Its children may have had provisional decisions meanwhile. */
  *#catchUp(root: Node, reading: Map<Node, Visit>): Steps {
    for (const members of this.#walk([root], reading)) {
      // A plan may have evaluated them meanwhile. The walk then stopped at those, and may have found only part of a cycle.
      if (members?.some(this.#needsWork)) yield* this.#evaluate(members, reading);
      else for (const node of members ?? []) reading.delete(node);
      yield;
    }
    for (const child of this.context.graph.childrenOf(root)) this.#listener.affected(child);
  }

  /** Finds the objects and ancestors that need work, parents first, and each cycle's members together. */
  #walk(
    nodes: readonly Node[],
    reading: Map<Node, Visit>,
    onRead?: (node: Node) => void,
  ): Iterable<Node[] | undefined> {
    return findComponents(nodes.filter(this.#needsWork), (node) => {
      const visit = this.#visit(node);
      reading.set(node, visit);
      onRead?.(node);
      return visit.parents.found.map((parent) => parent.node).filter(this.#needsWork);
    });
  }

  *#evaluate(nodes: readonly Node[], reading: Map<Node, Visit>): Steps {
    const visits = nodes.map((node) => reading.get(node) as Visit);
    const [visit] = visits as [Visit];
    const isCycle = visits.length > 1 || visit.parents.found.some((parent) => parent.node === visit.node);
    const results = isCycle ? yield* decideCycle(visits, this.context) : undefined;
    for (const node of nodes) reading.delete(node);
    if (!results) return this.#evaluateAlone(visit);
    const members = {};
    const changed = results.filter(({ decision, flow }) => this.#store(decision, flow, { members, decision }));
    for (const { decision } of changed) this.#spread(decision.node);
  }

  #evaluateAlone(visit: Visit): void {
    const { node } = visit;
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
      this.#markStale(child);
    }
  }
}
