import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type ParsedDocument, parseDocuments } from '../yaml/documents.ts';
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

export function readYaml(file: string): ParsedDocument[] {
  checkSize(file, statSync(file).size);
  return parseDocuments(decode(file, readFileSync(file)));
}

export function readKustomization(file: string): unknown {
  return readYaml(file)[0]?.root.value;
}

export function listIn(parent: unknown, field: string): unknown[] {
  return [child(parent, field) ?? []].flat();
}

/** The fields by which a kustomization makes objects that are in no file of its own. */
export function generatingFields(kustomization: unknown): string[] {
  const isRemote = (name: unknown) => /:\/\/|^git@|^github\.com\//.test(String(name));
  const generators = ['configMapGenerator', 'secretGenerator', 'generators', 'helmCharts'];
  return [
    ...generators.filter((field) => listIn(kustomization, field).length > 0),
    ...['resources', 'bases', 'components']
      .filter((field) => listIn(kustomization, field).some(isRemote))
      .map((field) => `remote ${field}`),
  ];
}
