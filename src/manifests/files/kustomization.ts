import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseDocuments } from '../yaml/documents.ts';
import { checkSize, decode } from '../yaml/encoding.ts';
import { limits, type Report } from '../yaml/source.ts';
import { child } from '../yaml/values.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

export function kustomizationIn(folder: string): string | undefined {
  return ['kustomization.yaml', 'kustomization.yml', 'Kustomization']
    .map((name) => join(folder, name))
    .find(existsSync);
}

const builders = [
  ['kustomize', 'build'],
  ['kubectl', 'kustomize'],
] as const;

/** Builds a folder with the user's own kustomize, so that the result is the one they would get. */
export function build(folder: string, env: Environment | undefined, report: Report): Buffer {
  for (const [program, verb] of builders) {
    const { error, status, stdout, stderr } = spawnSync(program, [verb, resolve(folder)], {
      env,
      maxBuffer: limits.fileBytes,
    });
    if (child(error, 'code') === 'ENOENT') continue;
    if (child(error, 'code') === 'ENOBUFS') checkSize(folder, Infinity);
    const said = error?.message ?? stderr.toString().trim();
    if (error || status !== 0) throw new Error(`${folder}: ${program} ${verb} failed: ${said}`);
    for (const line of said.split('\n').filter(Boolean))
      report({ severity: 'notice', message: `${folder}: ${program}: ${line}` });
    return stdout;
  }
  throw new Error(
    `${folder}: building its kustomization needs kustomize or kubectl on the PATH; install one, or name the files`,
  );
}

/** The files that a kustomization uses as patches or as data: they may look like manifests, and are not. */
export function ingredientsOf(file: string): string[] {
  const value = parseDocuments(decode(file, readFileSync(file)))[0]?.root.value;
  const list = (parent: unknown, field: string): unknown[] => [child(parent, field)].flat();
  const generators = [...list(value, 'configMapGenerator'), ...list(value, 'secretGenerator')];
  return [
    ...list(value, 'patchesStrategicMerge'),
    ...[...list(value, 'patches'), ...list(value, 'patchesJson6902')].map((patch) => child(patch, 'path') ?? patch),
    ...generators.flatMap((generator) => list(generator, 'files')),
  ]
    .filter((name) => typeof name === 'string')
    .map((name) => resolve(dirname(file), name.slice(name.indexOf('=') + 1)));
}
