// The guards keep Services and workloads selecting what they did. A NetworkPolicy is often meant to follow
// handed-down labels, so it is not guarded: a plan says what it would come to match.
import { namespaceNameLabel } from '../api/names.ts';
import type { Observed } from '../engine/index.ts';
import { ApiError, ConnectionError } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Labels } from '../model/key.ts';
import { type ObjectRef, refTo } from '../model/object-ref.ts';
import { type Selector, selectorFrom, selects } from '../model/selectors.ts';
import { isKind, kinds, objectId, objectType } from '../model/type.ts';
import { append } from '../util/collections.ts';
import { child } from '../util/json.ts';
import { type Gap, gapFor, unreachable } from './gaps.ts';
import type { Snapshot } from './load.ts';
import type { Written } from './outcome.ts';

/** One selector of a NetworkPolicy whose matches change. */
export interface NetworkChange {
  readonly object: ObjectRef;
  /** As in `spec.ingress[0].from[1]`. */
  readonly selector: string;
  readonly gained: readonly ObjectRef[];
  readonly lost: readonly ObjectRef[];
}

interface Peer {
  readonly path: string;
  readonly pods: Selector | undefined;
  /** Undefined for the policy's own namespace. */
  readonly namespaces: Selector | undefined;
}

type Moment = 'before' | 'after';
const networkPolicy = { group: 'networking.k8s.io', kind: 'NetworkPolicy' };

function peersOf({ spec }: KubeObject): Peer[] {
  const listAt = (holder: unknown, key: string): unknown[] => [child(holder, key) ?? []].flat();
  const selectorAt = (holder: unknown, key: string) =>
    child(holder, key) ? selectorFrom(child(holder, key)) : undefined;
  const inRules = (direction: string, side: string): Peer[] =>
    listAt(spec, direction).flatMap((rule, i) =>
      listAt(rule, side).map((peer, j) => ({
        path: `spec.${direction}[${i}].${side}[${j}]`,
        pods: selectorAt(peer, 'podSelector'),
        namespaces: selectorAt(peer, 'namespaceSelector'),
      })),
    );
  const own = { path: 'spec.podSelector', pods: selectorAt(spec, 'podSelector'), namespaces: undefined };
  return [own, ...inRules('ingress', 'from'), ...inRules('egress', 'to')];
}

/** Reads the NetworkPolicies, but only in clusters where a Pod or a Namespace is relabelled. */
export async function networkChanges(
  snapshot: Snapshot,
  written: readonly Written[],
): Promise<{ changes: NetworkChange[]; gaps: Gap[] }> {
  const changes: NetworkChange[] = [];
  const gaps: Gap[] = [];
  for (const cluster of snapshot.clusters.all.values()) {
    const relabelling = new Relabelling(snapshot, cluster.name, written);
    const resource = cluster.discovery.find(networkPolicy.group, networkPolicy.kind);
    if (!resource || relabelling.isEmpty) continue;
    const type = { cluster: cluster.name, ...networkPolicy };
    try {
      const { items, refusal, seenIn } = await cluster.read(resource, {
        keep: (policy) => {
          const { namespace = '', name } = policy.metadata;
          return peersOf(policy).flatMap((peer) => relabelling.effectOn({ ...type, namespace, name }, peer) ?? []);
        },
      });
      for (const change of items.flat()) changes.push(change);
      if (refusal) gaps.push(gapFor(type, refusal, seenIn));
    } catch (error) {
      if (!(error instanceof ConnectionError || error instanceof ApiError)) throw error;
      gaps.push({ ...unreachable(cluster.name, error), ...type });
    }
  }
  return { changes, gaps };
}

/** The label changes to one cluster's Pods and Namespaces. */
class Relabelling {
  readonly #snapshot: Snapshot;
  readonly #cluster: string;
  readonly #namespaces = new Map<string, Written>();
  readonly #pods = new Map<string, Written[]>();
  readonly #podKeys = new Set<string>();
  readonly #namespaceKeys = new Set<string>();

  constructor(snapshot: Snapshot, cluster: string, written: readonly Written[]) {
    this.#snapshot = snapshot;
    this.#cluster = cluster;
    for (const each of written) {
      const { type, namespace, name } = each.before;
      const keys = each.changes.filter(
        ({ field, template, from, to }) => field === 'labels' && !template && from !== to,
      );
      if (type.cluster !== cluster || keys.length === 0) continue;
      if (isKind(type, kinds.namespace)) {
        this.#namespaces.set(name, each);
        for (const { key } of keys) this.#namespaceKeys.add(key);
      } else if (isKind(type, kinds.pod)) {
        append(this.#pods, namespace, each);
        for (const { key } of keys) this.#podKeys.add(key);
      }
    }
  }

  get isEmpty(): boolean {
    return this.#namespaces.size + this.#pods.size === 0;
  }

  effectOn(policy: ObjectRef, { path, pods, namespaces }: Peer): NetworkChange | undefined {
    const gained: ObjectRef[] = [];
    const lost: ObjectRef[] = [];
    const compare = (each: Written, matches: (object: Observed, moment: Moment) => boolean): void => {
      const [was, is] = [matches(each.before, 'before'), matches(each.after, 'after')];
      if (was !== is) (is ? gained : lost).push(refTo(each.before));
    };
    if (namespaces?.some(({ key }) => this.#namespaceKeys.has(key))) {
      for (const each of this.#namespaces.values())
        compare(each, ({ metadata }) => selects(namespaces, metadata.values));
    }
    if (pods?.some(({ key }) => this.#podKeys.has(key))) {
      for (const name of namespaces ? this.#pods.keys() : [policy.namespace]) {
        const admits = (moment: Moment): boolean => !namespaces || selects(namespaces, this.#labelsOf(name, moment));
        const admitted = { before: admits('before'), after: admits('after') };
        if (!admitted.before && !admitted.after) continue;
        for (const each of this.#pods.get(name) ?? [])
          compare(each, ({ metadata }, moment) => admitted[moment] && selects(pods, metadata.values));
      }
    }
    return gained.length + lost.length > 0 ? { object: policy, selector: path, gained, lost } : undefined;
  }

  #labelsOf(name: string, moment: Moment): Labels {
    const id = objectId(objectType(this.#cluster, '', kinds.namespace.kind), '', name);
    const namespace = this.#namespaces.get(name)?.[moment] ?? this.#snapshot.engine.get(id)?.object;
    return namespace?.metadata.values ?? new Map([[namespaceNameLabel, name]]);
  }
}
