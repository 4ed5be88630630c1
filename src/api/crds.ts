import * as z from 'zod';
import { linkSpecSchema } from './link.ts';
import { apiGroup, apiVersionName } from './names.ts';
import { clusterPolicySpecSchema, namespacedPolicySpecSchema } from './policy.ts';
import { linkStatusSchema, policyStatusSchema } from './status.ts';

const ready = '.status.conditions[?(@.type=="Ready")]';
const readyColumn = { name: 'Ready', type: 'string', jsonPath: `${ready}.status` };
const lastColumns = [
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  { name: 'Message', type: 'string', jsonPath: `${ready}.message`, priority: 1 },
];
const policyColumns = [
  readyColumn,
  { name: 'Mode', type: 'string', jsonPath: '.spec.mode' },
  ...['Sources', 'Reached', 'Written', 'Problems'].map((name) => ({
    name,
    type: 'integer',
    jsonPath: `.status.counts.${name.toLowerCase()}`,
  })),
  { name: 'Waiting', type: 'integer', jsonPath: '.status.pending.objects' },
  ...lastColumns,
];

const definitions = [
  {
    names: { kind: 'ClusterMetadataPolicy', plural: 'clustermetadatapolicies', shortNames: ['cmp'] },
    scope: 'Cluster',
    description: 'Hands labels and annotations down from sources to all that hangs below them, and takes them back.',
    spec: clusterPolicySpecSchema,
    status: policyStatusSchema,
    columns: policyColumns,
  },
  {
    names: { kind: 'MetadataPolicy', plural: 'metadatapolicies', shortNames: ['mp'] },
    scope: 'Namespaced',
    description: 'Hands labels and annotations down within one namespace, with the rights of a service account.',
    spec: namespacedPolicySpecSchema,
    status: policyStatusSchema,
    columns: policyColumns,
  },
  {
    names: { kind: 'MetadataLink', plural: 'metadatalinks', shortNames: ['mlink'] },
    scope: 'Cluster',
    description: 'Says which objects hang below which. Policies follow a link by naming it in "through".',
    spec: linkSpecSchema,
    status: linkStatusSchema,
    columns: [readyColumn, { name: 'Reason', type: 'string', jsonPath: `${ready}.reason` }, ...lastColumns],
  },
];

/** A structural schema: JSON Schema without the keywords that a CRD may not have. */
function structural(schema: z.ZodType, description: string): object {
  const { $schema: _, ...result } = z.toJSONSchema(schema, {
    io: 'input',
    override({ jsonSchema }) {
      delete jsonSchema.propertyNames;
      if (jsonSchema.properties) delete jsonSchema.additionalProperties;
      if (jsonSchema.type === 'integer') {
        jsonSchema.format = jsonSchema.maximum === Number.MAX_SAFE_INTEGER ? 'int64' : 'int32';
        if (jsonSchema.format === 'int64') jsonSchema.minimum = jsonSchema.maximum = undefined;
      }
    },
  });
  return JSON.parse(JSON.stringify({ ...result, description }));
}

export interface CustomResourceDefinition {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: object;
}

export function customResourceDefinitions(): CustomResourceDefinition[] {
  return definitions.map(({ names, scope, description, spec, status, columns }) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.${apiGroup}` },
    spec: {
      group: apiGroup,
      names: { ...names, singular: names.kind.toLowerCase(), categories: ['heirloom'] },
      scope,
      versions: [
        {
          name: apiVersionName,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: columns,
          schema: {
            openAPIV3Schema: {
              type: 'object',
              description,
              required: ['spec'],
              properties: {
                spec: structural(spec, 'What is asked for.'),
                status: structural(status, 'What the controller last saw.'),
              },
            },
          },
        },
      ],
    },
  }));
}
