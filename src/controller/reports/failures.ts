import type { ObjectHandle, Verdict } from '../../engine/index.ts';

/** The objects of one namespace, or the cluster-scoped ones, with the requirements that each fails. */
export type Failing = ReadonlyMap<ObjectHandle, readonly Verdict[]>;

/** The failed requirements in one cluster. */
export class ClusterFailures {
  readonly byNamespace = new Map<string, Map<ObjectHandle, readonly Verdict[]>>();
  /** While reports are published: the namespaces whose reports may be out of date. The publisher empties it. */
  changed: Set<string> | undefined;
}

/** Keeps the failed requirements by cluster and namespace, one plan at a time. */
export class Failures {
  readonly #clusters = new Map<string, ClusterFailures>();

  in(cluster: string): ClusterFailures {
    const found = this.#clusters.get(cluster) ?? new ClusterFailures();
    this.#clusters.set(cluster, found);
    return found;
  }

  record(handle: ObjectHandle, verdicts: readonly Verdict[]): void {
    const { type, namespace } = handle.object;
    if (verdicts.some(({ finding }) => finding)) {
      const { byNamespace, changed } = this.in(type.cluster);
      const failed = verdicts.filter(({ finding }) => finding);
      byNamespace.set(namespace, (byNamespace.get(namespace) ?? new Map()).set(handle, failed));
      changed?.add(namespace);
      return;
    }
    const cluster = this.#clusters.get(type.cluster);
    const failing = cluster?.byNamespace.get(namespace);
    if (!cluster || !failing?.delete(handle)) return;
    if (failing.size === 0) cluster.byNamespace.delete(namespace);
    cluster.changed?.add(namespace);
  }
}
