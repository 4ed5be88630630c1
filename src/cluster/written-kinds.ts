// A policy's `status.kinds` lists the kinds that it has written, so that its entries can be found again later.

import { finalizer, localCluster } from '../api/names.ts';
import type { WrittenKind } from '../api/status.ts';
import type { ObjectMeta } from '../kube/objects.ts';
import type { ObjectType } from '../model/type.ts';
import { compareText } from '../util/collections.ts';

export function writtenKind({ cluster, group, kind }: ObjectType, template: string | undefined): WrittenKind {
  return {
    cluster: cluster === localCluster ? undefined : cluster,
    group,
    kind,
    templates: template === undefined ? undefined : [template],
  };
}

function nameOf({ cluster = '', group, kind }: WrittenKind): string {
  return `${cluster}/${group}/${kind}`;
}

export function includesKind(record: readonly WrittenKind[] | undefined, wanted: WrittenKind): boolean {
  const known = record?.find(
    ({ cluster, group, kind }) => kind === wanted.kind && group === wanted.group && cluster === wanted.cluster,
  );
  return known !== undefined && (wanted.templates ?? []).every((path) => known.templates?.includes(path));
}

export function mergeKinds(kinds: readonly WrittenKind[]): WrittenKind[] {
  const merged = new Map<string, WrittenKind>();
  for (const kind of kinds) {
    const templates = [...new Set([...(merged.get(nameOf(kind))?.templates ?? []), ...(kind.templates ?? [])])].sort();
    merged.set(nameOf(kind), { ...kind, templates: templates.length > 0 ? templates : undefined });
  }
  return [...merged].sort(([a], [b]) => compareText(a, b)).map(([, kind]) => kind);
}

/**
 * The next patch that a policy needs before anything is written for it. Pass `status` if its kinds are not stored yet.
 * They are stored first, so that a finalizer without `status.kinds` always means that the status was lost.
 */
export function recordingPatch({ finalizers = [] }: ObjectMeta, status: object | undefined): PolicyPatch | undefined {
  if (status) return { status };
  return finalizers.includes(finalizer) ? undefined : { metadata: { finalizers: [...finalizers, finalizer] } };
}

/** The patch that removes Heirloom's finalizer. */
export function releasingPatch({ finalizers = [] }: ObjectMeta): PolicyPatch {
  return { metadata: { finalizers: finalizers.filter((each) => each !== finalizer) } };
}

export type PolicyPatch = { readonly metadata?: object; readonly status?: object };
