// The fields for computed values: expressions, tables and tags.
import * as z from 'zod';
import { constrained, key, keyed, list, map, namesKeys, subdomain } from './fields.ts';

const maxExpressionLength = 1024;
/** This is also the most that a ConfigMap can hold. */
export const maxTableBytes = 2 ** 20;

export const expression = z
  .string({ error: 'must be a CEL expression, in quotes' })
  .min(1)
  .max(maxExpressionLength, `an expression has at most ${maxExpressionLength} characters`);

export const tableName = z
  .string()
  .max(63)
  .regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'a table\'s name has letters, digits and "_", and does not start with a digit');

export const deriveSchema = constrained(
  z.strictObject({
    labels: keyed(expression).optional().describe('For each label, the CEL expression that gives its value.'),
    annotations: keyed(expression).optional().describe('The same for annotations.'),
  }),
  namesKeys,
);

export const tagsSchema = z.strictObject({
  annotation: key.describe('The annotation that holds the tags.'),
  format: z.enum(['KeyValue', 'JSON']).default('KeyValue').describe('KeyValue is k=v,k=v. JSON is one object.'),
  values: map(z.string().min(1).max(128), expression, 50).describe('For each tag, the CEL expression for its value.'),
});

const table = constrained(
  z.strictObject({
    name: tableName.describe('Expressions read it as tables.NAME.'),
    configMap: z
      .strictObject({
        namespace: subdomain.optional().describe("Required in a cluster policy. A MetadataPolicy's is its own."),
        name: subdomain.describe('The name of the ConfigMap.'),
        key: z.string().min(1).max(253).optional().describe('The entry that holds the table, if there are several.'),
      })
      .optional()
      .describe('The ConfigMap that holds the CSV.'),
    csv: z.string().max(maxTableBytes).optional().describe('The CSV itself.'),
    keyColumn: z
      .string()
      .min(1)
      .max(253)
      .optional()
      .describe('The column by which rows are found. Default: the first.'),
  }),
  {
    message: 'a table has exactly one of configMap and csv',
    cel: 'has(self.configMap) != has(self.csv)',
    holds: ({ configMap, csv }) => (configMap === undefined) !== (csv === undefined),
  },
);

export const tablesSchema = list(table, 8);

export type TableSpec = z.output<typeof table>;
export type TagsSpec = z.output<typeof tagsSchema>;
export type TagFormat = TagsSpec['format'];
