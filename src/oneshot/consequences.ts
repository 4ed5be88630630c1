// What changed labels mean to the rest of the cluster.
import { type Gap, newGaps } from './gaps.ts';
import type { Snapshot } from './load.ts';
import type { Written } from './outcome.ts';
import { type Tightening, tightenings } from './pod-security.ts';
import { Relabelling, type Versions } from './relabelling.ts';
import { type SelectionChange, selectionChanges } from './selections.ts';

export interface Consequences {
  readonly selections: readonly SelectionChange[];
  readonly podSecurity: readonly Tightening[];
  /** The kinds that could not be checked, beyond the snapshot's own gaps. */
  readonly gaps: readonly Gap[];
}

/** What `--with` itself changes counts too, unless `overlaid` leaves it out. */
export async function consequencesOf(
  snapshot: Snapshot,
  written: readonly Written[],
  overlaid = snapshot.overlaid,
): Promise<Consequences> {
  const changed = new Map<string, Versions>();
  for (const [id, before] of overlaid) {
    const handle = snapshot.engine.get(id);
    if (handle && snapshot.covers(handle)) changed.set(id, { before, after: handle.object });
  }
  for (const { before, after } of written) changed.set(before.id, { before, ...changed.get(before.id), after });

  const found = await Promise.all(
    [...snapshot.clusters.all.values()].map(async (cluster) => {
      const relabelling = new Relabelling(snapshot, cluster, changed.values());
      const [selections, podSecurity] = await Promise.all([selectionChanges(relabelling), tightenings(relabelling)]);
      return { selections, podSecurity, gaps: relabelling.gaps };
    }),
  );
  return {
    selections: found.flatMap(({ selections }) => selections),
    podSecurity: found.flatMap(({ podSecurity }) => podSecurity),
    gaps: newGaps(
      snapshot.gaps,
      found.flatMap(({ gaps }) => gaps),
    ),
  };
}
