// A policy's record of the kinds that it has written, which is where its entries are looked for later.

import { localCluster } from '../api/names.ts';
import type { WrittenKind } from '../api/status.ts';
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
