import type * as z from 'zod';
import { issuesOf } from '../../api/parse.ts';
import { fields } from '../../model/key.ts';
import type { Location } from '../../util/json.ts';
import { type ParsedDocument, parseDocuments } from '../yaml/documents.ts';
import { layoutAt, resolved } from '../yaml/layout.ts';
import type { Report, Source } from '../yaml/source.ts';
import { child, fieldsAt, valueAt, withValue } from '../yaml/values.ts';
import { type CommonMetadata, configurationSchema, type Importer, importerFor, kustomization } from './imports.ts';
import { type Part, positionOf } from './objects.ts';
import { refusal } from './refusal.ts';

/** Reads a file that a kustomization names. Undefined if there is no such file. */
export type ReadBeside = (kustomization: Source, name: string) => readonly ParsedDocument[] | undefined;

interface ImportContext {
  readonly report: Report;
  readonly readBeside?: ReadBeside | undefined;
}

/** What another tool's configuration writes, in the order in which that tool does. Throws with file and line. */
export function readImports(part: Part, importer: Importer, context: ImportContext): CommonMetadata[] {
  const value = importer.takesAnyScalar ? withScalarsAsText(part) : partValue(part);
  const own = parse(part, importer.schema, value).filter(({ pairs }) => pairs.size > 0);
  for (const [key, text] of own.flatMap(({ pairs }) => [...pairs])) {
    const variable = (importer === kustomization || importer.takesAnyScalar) && /\$\([\w.-]+\)/.exec(text ?? '')?.[0];
    if (variable)
      warn(part, [], `vars are not followed, so ${key} gets the text ${variable}; write the value itself`, context);
  }
  const imports = importer === kustomization ? withFilesOf(part, own, context) : own;
  if (imports.length === 0) warn(part, [], `this policy sets nothing: it has no ${importer.wanted}`, context);
  return imports;
}

const partValue = ({ document, path }: Part): unknown => valueAt(document.root.value, path);

function warn(part: Part, field: Location, message: string, { report }: ImportContext): void {
  report({ severity: 'warning', message, position: positionOf(part, field) });
}

function parse<Result>(part: Part, schema: z.ZodType<Result>, value = partValue(part)): Result {
  const result = schema.safeParse(value);
  if (!result.success) throw refusal(part, result.error.issues.flatMap(issuesOf), schema);
  return result.data;
}

/** Adds the places that a kustomization's `configurations` name, and then the keys of its `transformers`. */
function withFilesOf(part: Part, own: readonly CommonMetadata[], context: ImportContext): CommonMetadata[] {
  const listed = (field: string): Part[] => {
    const names = child(partValue(part), field);
    return (Array.isArray(names) ? names.map(String) : []).flatMap((name, index) => {
      const { source } = part.document;
      const documents = name.includes('\n')
        ? parseDocuments({ name: `${source.name} (${field}[${index}])`, text: name })
        : context.readBeside?.(source, name);
      const remedy = 'pass a LabelTransformer or AnnotationsTransformer with --policy';
      if (!documents) warn(part, [field, index], `${field}: ${name} is not followed; ${remedy}`, context);
      return documents?.map((document) => ({ document, path: [] })) ?? [];
    });
  };
  const configurations = listed('configurations').map((each) => parse(each, configurationSchema));
  const configured = own.map((each) => {
    const more = configurations.flatMap((lists) => each.configuredBy?.flatMap((name) => lists[name] ?? []) ?? []);
    return { ...each, specs: [...each.specs, ...more] };
  });
  const transformers = listed('transformers').flatMap((each) => {
    const importer = importerFor(fieldsAt(partValue(each), []));
    return importer?.takesAnyScalar && child(partValue(each), 'fieldSpecs') ? readImports(each, importer, context) : [];
  });
  return [...configured, ...transformers];
}

/** A transformer with its values as kustomize spells them. To it `yes` is a word, and a fraction has 32 bits. */
function withScalarsAsText(part: Part): unknown {
  const { root, source } = part.document;
  let transformer = partValue(part);
  for (const field of fields) {
    for (const [key, value] of Object.entries(fieldsAt(transformer, [field]))) {
      if (typeof value !== 'number' && typeof value !== 'boolean') continue;
      const { start, end } = resolved(layoutAt(root, [...part.path, field, key]));
      transformer = withValue(transformer, [field, key], spelled(value, source.text.slice(start, end)));
    }
  }
  return transformer;
}

function spelled(value: number | boolean, written: string): string {
  if (typeof value === 'boolean') return /^(?:true|false)$/i.test(written) ? String(value) : written;
  if (Number.isInteger(value)) return /^[1-9]\d*$/.test(written) ? written : String(value);
  const single = Math.fround(value);
  const roundings = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((digits) => Number(single.toPrecision(digits)));
  return String(roundings.find((each) => Math.fround(each) === single));
}
