import { createReadStream, readFileSync, type Stats, statSync } from 'node:fs';
import { isEncrypted, type Manifest, notAnObject, objectsOf, positionOf } from '../label/objects.ts';
import { type ParsedDocument, parseDocuments } from '../yaml/documents.ts';
import { checkSize, type Decoded, decode, readBytes } from '../yaml/encoding.ts';
import {
  InputError,
  lineEnd,
  lineStart,
  type Position,
  type Remark,
  type Report,
  type Source,
  silent,
} from '../yaml/source.ts';
import type { Fields } from '../yaml/values.ts';
import { build, type Environment } from './kustomization.ts';
import { type Found, search } from './search.ts';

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

export const skipper = (report: Report) => (path: string, why: string) =>
  report({ severity: 'notice', message: `${path}: skipped: ${why}` });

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

/** The parsed texts at the paths, one at a time. What a search turns up may be a template or other JSON, and is skipped. */
export async function* readDocuments(paths: readonly string[], options: ReadOptions, enterKustomizations: boolean) {
  const skip = skipper(options.report ?? silent);
  for (const found of search(paths, { enterKustomizations, skip })) {
    const { source, stats } = await load(found, options);
    if (!found.named && isOtherJson(source)) {
      skip(found.path, notAnObject);
      continue;
    }
    try {
      yield { found, source, stats, documents: parseDocuments(source) };
    } catch (error) {
      if (found.named || !(error instanceof InputError) || !failsAtTemplate(error)) throw error;
      skip(found.path, 'a template; render it first');
    }
  }
}

/** Whether a JSON file holds no manifest or policy. It is not parsed, since it may be large or have comments. */
function isOtherJson({ name, text }: Source): boolean {
  return /\.json$/i.test(name) && !/"(?:apiVersion|commonLabels|commonAnnotations|pairs|fieldSpecs)"/.test(text);
}

/** Whether the text failed to parse at a `{{ … }}`, or on the line after one. */
function failsAtTemplate({ position: { source, offset } }: InputError): boolean {
  const start = lineStart(source.text, offset);
  const previous = source.text.slice(lineStart(source.text, Math.max(0, start - 1)), start);
  return (
    /^\s*\{\{-? *(?:if|else|end|range|with|define|include)\b/.test(previous) ||
    /^\s*(?:- +)*(?:[\w./-]+: +)?\{\{/.test(source.text.slice(start, lineEnd(source.text, offset)))
  );
}

/**
 * Reads files, folders and standard input. A file with no objects in it is skipped. Standard input is
 * always returned whole, since a pipeline has no other copy of it.
 */
export async function readInputs(
  paths: readonly string[],
  options: ReadOptions,
  enterKustomizations = false,
): Promise<Input[]> {
  const report = options.report ?? silent;
  const skip = skipper(report);
  const inputs: Input[] = [];
  for await (const { found, source, stats, documents } of readDocuments(paths, options, enterKustomizations)) {
    const remarks: Remark[] = [];
    const manifests = documents.flatMap((document) => objectsOf(document, (remark) => remarks.push(remark)));
    if (stats && documents.some(({ root }) => isEncrypted(root.value))) skip(found.path, 'encrypted with SOPS');
    else if (stats && manifests.length === 0 && remarks[0]) skip(found.path, remarks[0].message.replace(/^.*?: /, ''));
    else {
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
