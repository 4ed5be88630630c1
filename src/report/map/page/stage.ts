// The moments at which the page can show the cluster.
import type { MapData, MapGraph, Note, ValueIndex } from '../data.ts';

export type Stage = 'now' | 'after' | 'approved' | 'enforced';

/** The stages that differ from each other in this map. */
export function stagesOf({ preview, written, waiting, ifEnforced }: MapData): Stage[] {
  const stages = { now: true, after: preview || written > 0, approved: waiting.length > 0, enforced: ifEnforced };
  return Object.entries(stages).flatMap(([stage, differs]) => (differs ? (stage as Stage) : []));
}

/** A preview opens on what it would do, and any other map on what is there. */
export function firstStage({ preview, written, waiting, ifEnforced }: MapData): Stage {
  if (!preview) return 'now';
  return ifEnforced && written + waiting.length === 0 ? 'enforced' : 'after';
}

/** Whether the page shows something other than the cluster as it is. */
export function isPreview({ preview }: MapData, stage: Stage): boolean {
  return preview !== undefined || stage !== 'now';
}

export function stageName({ preview }: MapData, stage: Stage): string {
  // The objects of `--with` are in every stage, so the first is not the cluster as it is.
  const now = preview?.with.length ? 'Before a sync' : 'Now';
  return { now, after: 'After a sync', approved: 'Once approved', enforced: 'If enforced' }[stage];
}

export function graphAt(data: MapData, stage: Stage): MapGraph {
  return (stage === 'enforced' && data.ifEnforced) || data;
}

export function isWaiting({ problems }: Note): boolean {
  return problems.some(({ reason }) => reason === 'AwaitingApproval');
}

/** What the object has. A write that is withheld is never taken as made. */
export function valueAt(note: Note, stage: Stage): ValueIndex | undefined {
  if (stage === 'now') return note.present;
  return stage === 'approved' && isWaiting(note) ? note.value : note.after;
}
