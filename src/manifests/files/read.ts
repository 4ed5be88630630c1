import { createReadStream, readFileSync, type Stats, statSync } from 'node:fs';
import { isEncrypted, type Manifest, notAnObject, objectsOf, positionOf, toolIn } from '../label/objects.ts';
import { type ParsedDocument, parseDocuments } from '../yaml/documents.ts';
import { checkSize, type Decoded, decode, readBytes } from '../yaml/encoding.ts';
import { InputError, lineOf, type Position, type Remark, type Report, type Source, silent } from '../yaml/source.ts';
import type { Fields } from '../yaml/values.ts';
import { refuseIfBroken } from './broken.ts';
import { build, type Environment } from './kustomization.ts';
import { type Found, type Kustomizations, search, skipper, unrendered } from './search.ts';
import { failsAtTemplate, hasTemplatedMetadata, isYttTemplate } from './templates.ts';

export interface ReadOptions {
  /** Read for the path `-`. */
  readonly stdin?: AsyncIterable<Buffer | string>;
  /** For running kustomize. */
  readonly env?: Environment;
  /** Told of each thing that is skipped. */
  readonly report?: Report;
}

/** A text that holds manifests. */
export interface Input {
  readonly source: Decoded;
  readonly documents: readonly ParsedDocument[];
  readonly manifests: readonly Manifest[];
  /** For a regular file, its state before it was read. */
  readonly stats?: Stats | undefined;
}

async function load({ type, path }: Found, options: ReadOptions): Promise<Pick<Input, 'source' | 'stats'>> {
  if (type === 'kustomization')
    return { source: decode(`${path} (as built)`, build(path, options.env, options.report ?? silent)) };
  if (type === 'stdin') {
    if (!options.stdin) throw new Error('standard input cannot be read here; name a file');
    return { source: decode('<stdin>', await readBytes('<stdin>', options.stdin)) };
  }
  const stats = statSync(path);
  if (!stats.isFile()) return { source: decode(path, await readBytes(path, createReadStream(path))) };
  checkSize(path, stats.size);
  return { source: decode(path, readFileSync(path)), stats };
}

/** What a search is for. */
export interface Wanted {
  readonly kustomizations: Kustomizations;
  /** Whether a file is meant as one of the things wanted, going by its name and text alone: it may be broken. */
  isMeant(source: Source): boolean;
  /** The notice for any other file. */
  readonly otherwise: string;
}

const anyFile: Wanted = { kustomizations: 'search', isMeant: () => true, otherwise: '' };

/** A manifest has two of its three top keys, even if a slip has spoilt the third. */
export function looksLikeManifest({ text }: Source): boolean {
  const keys = [/\bapiVersion["']?\s*:/, /\bkind["']?\s*:/, /\bmetadata["']?\s*:/];
  return keys.filter((key) => key.test(text)).length >= 2;
}

/**
 * The parsed texts at the paths, one at a time. A file that a search turns up, and that does not parse, is skipped if it
 * is a template or is not what is wanted.
 */
export async function* readDocuments(paths: readonly string[], options: ReadOptions, wanted = anyFile) {
  const report = options.report ?? silent;
  const skip = skipper(report);
  for (const found of search(paths, wanted.kustomizations, report)) {
    const isOptional = found.type === 'file' && !found.named;
    try {
      const { source, stats } = await load(found, options);
      // Other JSON is not parsed, since it may be large.
      if (isOptional && /\.json$/i.test(found.path) && !wanted.isMeant(source)) skip(found.path, wanted.otherwise);
      else yield { found, source, stats, documents: parseDocuments(source) };
    } catch (error) {
      if (!isOptional || !(error instanceof InputError)) throw error;
      const { source } = error.position;
      if (!wanted.isMeant(source))
        skip(found.path, `${wanted.otherwise}, and not valid YAML at line ${lineOf(error.position)}`);
      else if (failsAtTemplate(error)) skip(found.path, unrendered);
      else throw error;
    }
  }
}

/**
 * Reads files, folders and standard input. A file with no objects in it is skipped. Standard input is
 * always returned whole, since a pipeline has no other copy of it.
 */
export async function readInputs(
  paths: readonly string[],
  options: ReadOptions,
  kustomizations: Kustomizations = 'build',
): Promise<Input[]> {
  const report = options.report ?? silent;
  const skip = skipper(report);
  const inputs: Input[] = [];
  const wanted = { kustomizations, isMeant: looksLikeManifest, otherwise: notAnObject };
  for await (const { found, source, stats, documents } of readDocuments(paths, options, wanted)) {
    const remarks: Remark[] = [];
    const manifests = documents.flatMap((document) => objectsOf(document, (remark) => remarks.push(remark)));
    const notice = remarks.find(({ severity }) => severity === 'notice');
    if (stats && documents.some(({ root }) => isEncrypted(root.value))) skip(found.path, 'encrypted with SOPS');
    else if (stats && isYttTemplate(source, documents)) skip(found.path, 'a ytt template; render it first');
    else if (stats && !found.named && hasTemplatedMetadata(documents, manifests)) skip(found.path, unrendered);
    else {
      if (stats && notice) for (const document of documents) refuseIfBroken(document);
      if (stats && manifests.length === 0 && notice && !documents.some(({ root }) => toolIn(root.value)?.isPiped)) {
        skip(found.path, notice.message.replace(/^.*?: /, ''));
        continue;
      }
      for (const remark of remarks) report(remark);
      inputs.push({ source, documents, manifests, stats });
    }
  }
  return inputs;
}

/** The objects in files and folders as plain JSON, with lists opened. `kinds` is told where each one's kind is. */
export async function readObjects(
  paths: readonly string[],
  options: ReadOptions = {},
  kinds?: Map<object, Position>,
): Promise<Fields[]> {
  const manifests = (await readInputs(paths, options)).flatMap((input) => input.manifests);
  return manifests.map((manifest) => {
    const object = { ...manifest.object, apiVersion: manifest.apiVersion, kind: manifest.kind };
    kinds?.set(object, positionOf(manifest, ['kind']));
    return object;
  });
}
