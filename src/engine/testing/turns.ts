/**
 * - `rollout`, `rollback`, `return`: the template changes to a new one, by `rollout undo`, or by an edit to an earlier one.
 * - `deletion`: a user deletes an annotation.
 * - `drop`: a server-side apply leaves out an annotation that it had.
 * - `removal`: a user sets an annotation that `Exclusive` may remove before Kubernetes has copied it.
 */
export type DeploymentEvent = 'rollout' | 'rollback' | 'return' | 'deletion' | 'drop' | 'removal';

/**
 * Kubernetes can overwrite a ReplicaSet's annotations before Heirloom can act: see the known limits in docs/reference/ledger.md.
 * This tells a random history when to let Heirloom catch up, so that it stays just within those limits.
 */
export class Turns {
  readonly #unlistable = new Set<DeploymentEvent>();

  note(event: DeploymentEvent): void {
    this.#unlistable.add(event);
  }

  isDueBefore(change: 'rollout' | 'rollback' | 'return'): boolean {
    if (this.#unlistable.has('return') || this.#unlistable.has('removal')) return true;
    if (change !== 'rollout' && this.#unlistable.has('drop')) return true;
    return change === 'return' && (this.#unlistable.has('rollback') || this.#unlistable.has('deletion'));
  }

  taken(): void {
    this.#unlistable.clear();
  }
}
