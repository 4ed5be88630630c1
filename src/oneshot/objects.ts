import { type ServedKind, servedKinds } from '../cluster/served.ts';
import type { Engine, Observed, Reads } from '../engine/index.ts';
import type { KubeObject } from '../kube/objects.ts';
import { type ObjectType, objectId } from '../model/type.ts';
import { inParallel } from '../util/parallel.ts';
import type { Cluster } from './cluster.ts';
import { type Gap, gapFor, unreachable } from './gaps.ts';
import { asIfApplied, Overlays } from './overlay.ts';

/** A kind that a cluster serves, and that Heirloom could follow. */
export interface Served extends ServedKind {
  readonly cluster: Cluster;
}

export interface LoadedKind extends Served {
  readonly reads: Reads;
}

export function servedBy(cluster: Cluster): Served[] {
  return servedKinds(cluster.name, cluster.discovery).map((kind) => ({ ...kind, cluster }));
}

export interface Reading {
  readonly engine: Engine;
  readonly served: readonly Served[];
  /** What to read of a kind; undefined for nothing. It is asked again as the kinds of owners become known. */
  readonly readsOf: (type: ObjectType) => Reads | undefined;
  /** The only namespace to read, if one will do. */
  readonly namespace: string | undefined;
  /** Objects to take as applied to the hub, with their namespaces filled in. */
  readonly overlays: readonly KubeObject[];
  readonly progress: ((objects: number) => void) | undefined;
}

const kindsAtOnce = 6;
/** How the made-up UID of an overlay with no live object starts. */
const newUid = 'new:';

/** Whether an object exists only as an overlay. */
export function isImagined({ uid }: Observed): boolean {
  return uid.startsWith(newUid);
}

/** By id: each overlay's object as the cluster has it. A new one has none. */
export type Overlaid = Map<string, Observed | undefined>;

/** Puts the objects of every wanted kind into the engine. */
export async function readObjectsInto(
  reading: Reading,
): Promise<{ kinds: Map<string, LoadedKind>; gaps: Gap[]; overlaid: Overlaid }> {
  const overlaid: Overlaid = new Map();
  const kinds = new Map<string, LoadedKind>();
  const gaps: Gap[] = [];
  const lost = new Set<Cluster>();
  let count = 0;
  const counted = (): void => {
    if (++count % 500 === 0) reading.progress?.(count);
  };

  for (;;) {
    const wanted = reading.served.flatMap((served) => {
      const reads = kinds.has(served.type.id) ? undefined : reading.readsOf(served.type);
      return reads ? { ...served, reads } : [];
    });
    if (wanted.length === 0) return { kinds, gaps, overlaid };
    for (const kind of wanted) kinds.set(kind.type.id, kind);
    await inParallel(wanted, kindsAtOnce, async (kind) => {
      if (lost.has(kind.cluster)) return;
      try {
        gaps.push(...(await readKind(reading, kind, overlaid, counted)));
      } catch (error) {
        if (kind.cluster.isHub) throw error;
        if (!lost.has(kind.cluster)) gaps.push(unreachable(kind.cluster.name, error));
        lost.add(kind.cluster);
      }
    });
  }
}

async function readKind(reading: Reading, kind: LoadedKind, overlaid: Overlaid, counted: () => void): Promise<Gap[]> {
  const { engine, namespace } = reading;
  const { cluster, resource, type, reads } = kind;
  const idOf = ({ metadata }: KubeObject): string => objectId(type, metadata.namespace ?? '', metadata.name);
  const overlays = new Overlays(cluster.isHub ? reading.overlays : [], type);
  const project = (live: KubeObject | undefined, overlay: KubeObject): Observed => {
    overlaid.set(idOf(overlay), live && engine.project(live, type, reads));
    return engine.project(asIfApplied(live, overlay, newUid + idOf(overlay)), type, reads);
  };

  const { items, refusal, seenIn } = await cluster.read(resource, {
    namespace,
    metadataOnly: !reads.full,
    keep(object) {
      counted();
      const overlay = overlays.pair(object);
      return overlay ? project(object, overlay) : engine.project(object, type, reads);
    },
  });
  for (const object of items) engine.upsert(object);
  for (const overlay of overlays.unpaired) engine.upsert(project(undefined, overlay));
  // A 404 is a kind that has gone since discovery, and its objects with it.
  return refusal && refusal.status !== 404 ? [gapFor(type, refusal, seenIn)] : [];
}
