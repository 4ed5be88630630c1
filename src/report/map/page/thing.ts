import type { MapData, MapKind, MapStanding, Note } from '../data.ts';

/** An object of the map, with its indexes replaced by what they refer to. */
export interface Thing extends MapKind {
  readonly namespace: string;
  readonly name: string;
  /** Unique, and the same in every map. */
  readonly id: string;
  readonly notes: readonly Note[];
  readonly standing: MapStanding;
}

export function at<T>(list: readonly T[], index: number): T {
  const item = list[index];
  if (item === undefined) throw new Error("the map's data is damaged; run heirloom map again");
  return item;
}

/** In the order of `data.objects`. */
export function thingsOf(data: MapData): Thing[] {
  return data.objects.map(({ kind: kindIndex, namespace, name, notes, standing }) => {
    const { cluster, group, kind } = at(data.kinds, kindIndex);
    const id = [cluster ?? '', group, kind, namespace, name].join('/');
    const followed = { notes: notes.map((index) => at(data.notes, index)), standing: at(data.standings, standing) };
    return { cluster, group, kind, namespace, name, id, ...followed };
  });
}

export function isNamespace({ group, kind }: MapKind): boolean {
  return kind === 'Namespace' && group === '';
}

export function fullName({ namespace, name, cluster }: Thing): string {
  return `${namespace && `${namespace}/`}${name}${cluster ? ` in ${cluster}` : ''}`;
}
