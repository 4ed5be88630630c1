import type { DisruptiveKind } from '../../api/status.ts';
import type { InstalledPolicy } from '../../cluster/resources.ts';
import { writtenKind } from '../../cluster/written-kinds.ts';
import type { Observed } from '../../engine/index.ts';
import type { Shared } from '../shared.ts';

/** Keeps a status well below the size limit of an object. Further kinds are remembered only until a restart. */
const mostStored = 2000;

function isSame(a: DisruptiveKind, b: DisruptiveKind): boolean {
  return a.kind === b.kind && a.group === b.group && a.namespace === b.namespace && a.cluster === b.cluster;
}

/**
 * The kinds whose controllers were seen to react to a policy's writes. Each takes effect at once, and is then stored in
 * the policy's status.
 */
export class DisruptiveKinds {
  readonly #shared: Pick<Shared, 'store' | 'log' | 'wake'>;
  /** The kinds that a policy's status does not have yet, by the policy's UID. */
  readonly #unstored = new Map<string | undefined, DisruptiveKind[]>();

  constructor(shared: Pick<Shared, 'store' | 'log' | 'wake'>) {
    this.#shared = shared;
  }

  readonly learn = (id: string, { type, namespace }: Observed, evidence: string): void => {
    const policy = this.#shared.store.policy(id);
    if (!policy?.input.spec?.rules.some((rule) => !rule.allowDisruption && !rule.locked)) return;
    const { cluster, group, kind } = writtenKind(type, undefined);
    const learned = { cluster, group, kind, namespace: namespace || undefined, evidence };
    if (this.of(policy).some((each) => isSame(each, learned))) return;
    const { uid } = policy.object.metadata;
    this.#unstored.set(uid, [...(this.#unstored.get(uid) ?? []), learned]);
    this.#shared.log.warn(
      { policy: id, kind, namespace, evidence },
      'a controller reacts to writes: leaving the kind alone',
    );
    this.#shared.wake();
  };

  of(policy: InstalledPolicy): DisruptiveKind[] {
    return [...(policy.status.disruptive ?? []), ...this.#notIn(policy)];
  }

  toStore(policy: InstalledPolicy): DisruptiveKind[] | undefined {
    const all = this.of(policy);
    return all.length > 0 ? all.slice(0, mostStored) : undefined;
  }

  /** Forgets what the statuses now hold, so that a user can remove an entry there. */
  prune(): void {
    const left = this.#shared.store.policies.map(
      (policy) => [policy.object.metadata.uid, this.#notIn(policy)] as const,
    );
    this.#unstored.clear();
    for (const [uid, kinds] of left) if (kinds.length > 0) this.#unstored.set(uid, kinds);
  }

  #notIn({ object, status }: InstalledPolicy): DisruptiveKind[] {
    const unstored = this.#unstored.get(object.metadata.uid) ?? [];
    return unstored.filter((learned) => !status.disruptive?.some((each) => isSame(each, learned)));
  }
}
