import { namespaceNameLabel } from '../api/names.ts';
import type { Observed } from '../engine/index.ts';
import { ApiError, ConnectionError } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { isLabel, type Labels } from '../model/key.ts';
import { type GroupKind, isKind, kinds, objectId, objectType } from '../model/type.ts';
import { append } from '../util/collections.ts';
import type { Cluster } from './cluster.ts';
import { type Gap, gapFor, unreachable } from './gaps.ts';
import type { Snapshot } from './load.ts';
import { asIfApplied, Overlays } from './overlay.ts';

/** An object before and after the changes. A new one has no `before`. */
export interface Versions {
  readonly before: Observed | undefined;
  readonly after: Observed;
}

/** The label changes to one cluster's Namespaces and Pods, which is what other objects select by. */
export class Relabelling {
  readonly cluster: Cluster;
  /** By name. */
  readonly namespaces = new Map<string, Versions>();
  /** By namespace. */
  readonly pods = new Map<string, Versions[]>();
  /** The labels that change on any of them. */
  readonly namespaceKeys = new Set<string>();
  readonly podKeys = new Set<string>();
  /** What `read` could not list. */
  readonly gaps: Gap[] = [];
  readonly #snapshot: Snapshot;

  constructor(snapshot: Snapshot, cluster: Cluster, changed: Iterable<Versions>) {
    this.#snapshot = snapshot;
    this.cluster = cluster;
    for (const each of changed) {
      const { type, namespace, name } = each.after;
      const isPod = isKind(type, kinds.pod);
      const keys = type.cluster === cluster.name && (isPod || isKind(type, kinds.namespace)) ? changedLabels(each) : [];
      if (keys.length === 0) continue;
      if (isPod) append(this.pods, namespace, each);
      else this.namespaces.set(name, each);
      for (const key of keys) (isPod ? this.podKeys : this.namespaceKeys).add(key);
    }
  }

  labelsOf(namespace: string, moment: keyof Versions): Labels {
    const id = objectId(objectType(this.cluster.name, '', kinds.namespace.kind), '', namespace);
    const object = this.namespaces.get(namespace)?.[moment] ?? this.#snapshot.engine.get(id)?.object;
    return object?.metadata.values ?? new Map([[namespaceNameLabel, namespace]]);
  }

  /** Lists whole objects, with those of `--with` taken as applied, and keeps what `find` returns for each. */
  async read<T>({ group, kind }: GroupKind, find: (object: KubeObject) => T[], namespace?: string): Promise<T[]> {
    const { cluster } = this;
    const resource = cluster.discovery.find(group, kind);
    if (!resource) return [];
    const given = (cluster.isHub ? this.#snapshot.overlays : []).filter(
      ({ metadata }) => namespace === undefined || metadata.namespace === namespace,
    );
    const overlays = new Overlays(given, { group, kind });
    const keep = (live: KubeObject): T[] => {
      const overlay = overlays.pair(live);
      return find(overlay ? asIfApplied(live, overlay, '') : live);
    };
    const type = { cluster: cluster.name, group, kind };
    try {
      const { items, refusal, seenIn } = await cluster.read(resource, { namespace, keep });
      if (refusal) this.gaps.push(gapFor(type, refusal, seenIn));
      return [...items.flat(), ...[...overlays.unpaired].flatMap(find)];
    } catch (error) {
      if (!(error instanceof ConnectionError || error instanceof ApiError)) throw error;
      this.gaps.push({ ...unreachable(cluster.name, error), ...type });
      return [];
    }
  }
}

/** A new namespace's name does not count, or every selector that leaves out a few names would be listed. */
function changedLabels({ before, after }: Versions): string[] {
  const [was, is] = [before?.metadata.values, after.metadata.values];
  return [...new Set([...(was?.keys() ?? []), ...is.keys()])].filter(
    (key) => isLabel(key) && key !== namespaceNameLabel && was?.get(key) !== is.get(key),
  );
}
