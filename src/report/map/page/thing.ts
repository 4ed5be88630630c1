import type { MapFinding, MapGraph, MapKind, MapStanding, Note } from '../data.ts';

/** An object of the map, with its indexes replaced by what they refer to. */
export interface Thing extends MapKind {
  readonly namespace: string;
  readonly name: string;
  /** Unique, and the same in every map. */
  readonly id: string;
  readonly notes: readonly Note[];
  readonly standing: MapStanding;
  readonly findings: readonly MapFinding[];
  readonly counted: boolean;
  readonly context: boolean;
}

export function at<T>(list: readonly T[], index: number): T {
  const item = list[index];
  if (item === undefined) throw new Error("the map's data is damaged; run heirloom map again");
  return item;
}

/** In the order of `graph.objects`. */
export function thingsOf(graph: MapGraph): Thing[] {
  return graph.objects.map(({ kind: kindIndex, namespace, name, notes, standing, findings, counted, context }) => {
    const { cluster, group, kind, names } = at(graph.kinds, kindIndex);
    return {
      cluster,
      group,
      kind,
      names,
      namespace,
      name,
      id: [cluster ?? '', group, kind, namespace, name].join('/'),
      notes: notes.map((index) => at(graph.notes, index)),
      standing: at(graph.standings, standing),
      findings: findings.map((index) => at(graph.findings, index)),
      counted,
      context: context === true,
    };
  });
}

/** As in `labels:team`. It is the same in every map. */
export function keyId({ keys }: MapGraph, index: number): string {
  const found = keys[index];
  return found ? `${found.field}:${found.key}` : '';
}

/** As in `team`, or `note (annotation)`. */
export function keyName({ keys }: MapGraph, index: number): string {
  const { field, key } = at(keys, index);
  return field === 'labels' ? key : `${key} (annotation)`;
}

/** The namespace that an object is in, or is. */
export function homeOf(thing: Thing): string {
  return isNamespace(thing) ? thing.name : thing.namespace;
}

export function isNamespace({ group, kind }: MapKind): boolean {
  return kind === 'Namespace' && group === '';
}

export function fullName({ namespace, name, cluster }: Thing): string {
  return `${namespace && `${namespace}/`}${name}${cluster ? ` in ${cluster}` : ''}`;
}
