import * as z from 'zod';
import { keyProblem, labelValueProblem } from '../../api/keys.ts';
import { type Field, fields } from '../../model/key.ts';
import { isRecord } from '../../util/json.ts';
import { child, type Fields, text } from '../yaml/values.ts';
import type { Pairs } from './draft.ts';
import { claimTemplates, type FieldSpec, selectors, templates, topLevel } from './field-specs.ts';
import { groupIn } from './objects.ts';

/** Literal values from another tool's configuration, and the places where that tool writes them. */
export interface CommonMetadata {
  readonly field: Field;
  readonly pairs: Pairs;
  readonly specs: readonly FieldSpec[];
  /** Whether Helm's hooks go without. */
  readonly sparesHooks?: boolean;
  /** The lists in a kustomization's `configurations` that add to `specs`. */
  readonly configuredBy?: readonly (keyof Configuration)[];
}

/** Reads one kind of configuration. `wanted` names the fields that it looks for. */
export interface Importer {
  readonly schema: z.ZodType<CommonMetadata[]>;
  readonly wanted: string;
  /** Whether its numbers and booleans count as text. */
  readonly takesAnyScalar?: boolean;
}

function pairsOf(field: Field) {
  return z
    .record(z.string(), z.string().nullable())
    .nullish()
    .transform((given, context): Pairs => {
      const pairs = new Map(Object.entries(given ?? {}).map(([key, value]) => [key, value ?? '']));
      for (const [key, value] of pairs) {
        const message = keyProblem(key) ?? (field === 'labels' ? labelValueProblem(value) : undefined);
        if (message) context.addIssue({ code: 'custom', path: [key], message });
      }
      return pairs;
    });
}

const [labels, annotations] = [pairsOf('labels'), pairsOf('annotations')];
const flag = z.boolean().optional();
const word = z.string().optional();
const fieldSpecs = z.array(
  z.strictObject({ group: word, version: word, kind: word, path: z.string().min(1), create: flag }),
);

const extraSpecs = fieldSpecs.nullish();

/** What bears on labels in one file of a kustomization's `configurations`. */
export const configurationSchema = z.object({
  commonLabels: extraSpecs,
  commonAnnotations: extraSpecs,
  labels: extraSpecs,
  templateLabels: extraSpecs,
  volumeClaimTemplateLabels: extraSpecs,
});
type Configuration = z.infer<typeof configurationSchema>;

const labelsEntry = z
  .strictObject({
    pairs: labels,
    includeSelectors: flag,
    includeTemplates: flag,
    includeVolumeClaimTemplates: flag,
    fields: fieldSpecs.nullish(),
  })
  .transform((entry): CommonMetadata => {
    const specs = [...topLevel('labels'), ...(entry.fields ?? [])];
    if (entry.includeSelectors) specs.push(...selectors);
    if (entry.includeSelectors || entry.includeTemplates) specs.push(...templates('labels'));
    if (entry.includeSelectors || entry.includeVolumeClaimTemplates) specs.push(claimTemplates);
    else if (entry.includeTemplates) specs.push({ ...claimTemplates, caution: 'unaskedClaims' });
    const configuredBy: (keyof Configuration)[] = ['labels'];
    if (entry.includeSelectors) configuredBy.push('commonLabels');
    else {
      if (entry.includeTemplates) configuredBy.push('templateLabels');
      if (entry.includeVolumeClaimTemplates) configuredBy.push('volumeClaimTemplateLabels');
    }
    return { field: 'labels', pairs: entry.pairs, specs, configuredBy };
  });

const kustomizationFields = ['labels', 'commonLabels', 'commonAnnotations'];

export const kustomization: Importer = {
  wanted: 'labels, commonLabels or commonAnnotations',
  schema: z
    .looseObject({ labels: z.array(labelsEntry).nullish(), commonLabels: labels, commonAnnotations: annotations })
    .superRefine((file, context) => {
      // The rest of a kustomization is kustomize's business, but a misspelling of these would lose labels.
      const keys = Object.keys(file).filter(
        (key) => /^common|label|annot/i.test(key) && !kustomizationFields.includes(key),
      );
      if (keys.length > 0) context.addIssue({ code: 'unrecognized_keys', keys, input: file });
    })
    .transform((file): CommonMetadata[] => [
      ...(file.labels ?? []),
      {
        field: 'labels',
        pairs: file.commonLabels,
        specs: [...topLevel('labels'), ...selectors, ...templates('labels'), claimTemplates],
        configuredBy: ['commonLabels'],
      },
      {
        field: 'annotations',
        pairs: file.commonAnnotations,
        specs: [...topLevel('annotations'), ...templates('annotations')],
        configuredBy: ['commonAnnotations'],
      },
    ]),
};

const transformer = { apiVersion: word, kind: word, metadata: z.unknown().optional(), fieldSpecs: fieldSpecs.min(1) };

const labelTransformer: Importer = {
  wanted: 'labels',
  takesAnyScalar: true,
  schema: z
    .strictObject({ ...transformer, labels })
    .transform((file): CommonMetadata[] => [{ field: 'labels', pairs: file.labels, specs: file.fieldSpecs }]),
};

const annotationsTransformer: Importer = {
  wanted: 'annotations',
  takesAnyScalar: true,
  schema: z
    .strictObject({ ...transformer, annotations })
    .transform((file): CommonMetadata[] => [{ field: 'annotations', pairs: file.annotations, specs: file.fieldSpecs }]),
};

const onTop = (field: Field, pairs: Pairs = new Map()): CommonMetadata => ({ field, pairs, specs: topLevel(field) });

const commonMetadata = z.strictObject({ labels, annotations }).nullish();

const flux: Importer = {
  wanted: 'spec.commonMetadata',
  schema: z
    .object({ apiVersion: word, kind: word, spec: z.object({ commonMetadata, postRenderStrategy: word }) })
    .transform(({ apiVersion, kind, spec }) => {
      // A HelmRelease's is a post-renderer. The controllers that served the beta versions gave those no hooks.
      const sparesHooks =
        kind === 'HelmRelease' && (spec.postRenderStrategy === 'nohooks' || Boolean(apiVersion?.includes('beta')));
      return fields.map((field) => ({ ...onTop(field, spec.commonMetadata?.[field]), sparesHooks }));
    }),
};

/** How `kpt fn eval -- KEY=VALUE` passes its arguments to a function. */
export const functionArguments: Importer = {
  wanted: 'data',
  schema: z.object({ data: labels }).transform(({ data }) => [onTop('labels', data)]),
};

export function importerFor(document: Fields): Importer | undefined {
  const group = groupIn(document);
  const kind = text(document.kind);
  if (kind === 'LabelTransformer') return labelTransformer;
  if (kind === 'AnnotationsTransformer') return annotationsTransformer;
  if (group === 'kustomize.toolkit.fluxcd.io' && kind === 'Kustomization') return flux;
  if (group === 'helm.toolkit.fluxcd.io' && kind === 'HelmRelease') return flux;
  if (group === 'kustomize.config.k8s.io' || (group === '' && kind === 'Kustomization')) return kustomization;
  // A kustomization file need not say what it is.
  const untyped = !kind && ['resources', ...kustomizationFields].some((key) => child(document, key));
  return untyped ? kustomization : undefined;
}

const otherKustomizationFields =
  /^(?:apiVersion|bases|buildMetadata|components|configurations|crds|helm[A-Z].*|images|metadata|name(?:Prefix|Suffix|space)|openapi|patches.*|replacements|replicas|resources|sortOptions|.*[gG]enerator(?:s|Options)?|transformers|validators|vars)$/;

/** A chart's values often have `resources` or `commonLabels` too, but beside fields that no kustomization has. */
export function isHelmValues(document: Fields): boolean {
  const isKnown = (key: string) => kustomizationFields.includes(key) || otherKustomizationFields.test(key);
  return !document.kind && (isRecord(document.resources) || !Object.keys(document).every(isKnown));
}
