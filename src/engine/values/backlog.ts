import { FairQueue } from '../../util/queue.ts';
import type { Steps } from '../../util/steps.ts';
import type { Node } from '../links/graph.ts';

interface Job {
  readonly root: Node;
  readonly steps: Steps;
  /** The objects that it has read and has yet to evaluate. */
  readonly reading: ReadonlyMap<Node, unknown>;
}

/**
 * The objects with too many ancestors to evaluate in one step, such as the members of a very large cycle. They are
 * evaluated one after another, a little at a time, and namespaces take turns.
 */
export class Backlog {
  readonly #start: (root: Node) => Omit<Job, 'root'>;
  readonly #queue = new FairQueue<Node>((node) => node.object.namespace);
  #job: Job | undefined;
  #restarted = false;

  constructor(start: (root: Node) => Omit<Job, 'root'>) {
    this.#start = start;
  }

  /** `lagging` means that an object changed while it was being evaluated. That can go on for ever, so nothing should wait. */
  get state(): 'empty' | 'working' | 'lagging' {
    if (!this.#job && this.#queue.size === 0) return 'empty';
    return this.#restarted ? 'lagging' : 'working';
  }

  has(node: Node): boolean {
    return this.#queue.size > 0 && this.#queue.has(node);
  }

  isReading(node: Node): boolean {
    return this.#job?.reading.has(node) === true;
  }

  add(node: Node): void {
    if (this.state === 'empty') this.#restarted = false;
    this.#queue.push(node);
  }

  /** Starts again later if the work in hand has read the object. */
  noteChange(node: Node): void {
    if (!this.#job?.reading.has(node)) return;
    this.#queue.push(this.#job.root);
    this.#job = undefined;
    this.#restarted = true;
  }

  forget(node: Node): void {
    this.noteChange(node);
    if (this.#job?.root === node) this.#job = undefined;
    this.#queue.delete(node);
  }

  step(): void {
    if (this.#job?.steps.next().done === false) return;
    const root = this.#queue.shift();
    this.#job = root && { root, ...this.#start(root) };
  }
}
