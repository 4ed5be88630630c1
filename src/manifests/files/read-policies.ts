import { realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { ReadBeside } from '../label/import-reader.ts';
import { accepted, holdsPolicy, PolicyReader, type PolicySet } from '../label/policies.ts';
import { silent } from '../yaml/source.ts';
import { kustomizationIn, readYaml } from './kustomization.ts';
import { looksLikeManifest, type ReadOptions, readDocuments, type Wanted } from './read.ts';
import { skipper } from './search.ts';

const wanted: Wanted = {
  kustomizations: 'search',
  isMeant: (source) =>
    looksLikeManifest(source) ||
    /heirloom\.dev\/|\b(?:commonLabels|commonAnnotations|pairs|fieldSpecs)\b/.test(source.text),
  otherwise: 'not a policy',
};

const readBeside: ReadBeside = (kustomization, name) => {
  const path = isAbsolute(name) ? name : join(dirname(kustomization.name), name);
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readYaml(path) : undefined;
};

/**
 * Reads policy files, each once. A folder stands for its kustomization file, or else for the policies among its
 * files. One that has only other files is refused, and an empty one is a warning.
 */
export async function policyReaderFor(paths: readonly string[], options: ReadOptions): Promise<PolicyReader> {
  const report = options.report ?? silent;
  const reader = new PolicyReader(report, readBeside);
  const added = new Set<string>();
  for (const path of paths) {
    let [policies, others] = [0, 0];
    const files = readDocuments([kustomizationIn(path) ?? path], options, wanted);
    for await (const { found, source, stats, documents } of files) {
      if (!found.named && !documents.some(({ root }) => holdsPolicy(root.value))) {
        skipper(report)(found.path, wanted.otherwise);
        others++;
        continue;
      }
      policies++;
      const file = stats ? realpathSync.native(found.path) : found.path;
      if (!added.has(file)) reader.addFile(source.name, documents);
      added.add(file);
    }
    if (policies > 0) continue;
    const message = `${path}: there is no policy here; expected ${accepted}`;
    if (others > 0) throw new Error(message);
    report({ severity: 'warning', message });
  }
  if (reader.set.policies.length > 0) await (await import('../../engine/index.ts')).loadParsers(reader.set.policies);
  return reader;
}

/** The policies and links in files and folders. Errors give file and line, and suggest a mistyped field's name. */
export async function readPolicies(paths: readonly string[], options: ReadOptions = {}): Promise<PolicySet> {
  return (await policyReaderFor(paths, options)).set;
}
