import { type Path, parsePath } from '../../api/path.ts';
import { shapeOf } from '../../model/paths.ts';
import { isKind, kinds, type ObjectType } from '../../model/type.ts';
import { isInMetadata, readsBody } from '../match/read.ts';
import type { Reads } from './project.ts';

export function readsOf(type: ObjectType, wanted: readonly Path[], templatePaths: readonly string[]): Reads {
  const allowed = (path: Path): boolean => !isKind(type, kinds.secret) || isInMetadata(path);
  const paths = wanted.filter((path) => readsBody(path) && allowed(path));
  const templates = new Map(
    templatePaths
      .map((text) => [text, parsePath(text)] as const)
      .filter(([, path]) => !isInMetadata(path) && allowed(path)),
  );
  const names = (texts: Iterable<string>): string[] => [...new Set(texts)].sort();
  return {
    signature: JSON.stringify([names(paths.map((path) => path.map(String).join('\0'))), names(templates.keys())]),
    full: templates.size > 0 || !paths.every(isInMetadata),
    paths,
    shape: paths.length === 0 ? undefined : shapeOf(paths),
    templates,
  };
}

/** Reads all that any of these do. */
export function unionOf(type: ObjectType, all: readonly Reads[]): Reads {
  const paths = new Map(all.flatMap((reads) => reads.paths).map((path) => [path.map(String).join('\0'), path]));
  return readsOf(
    type,
    [...paths.values()],
    all.flatMap(({ templates }) => [...templates.keys()]),
  );
}
