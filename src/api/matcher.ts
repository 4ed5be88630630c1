import * as z from 'zod';
import { constrained, filled, glob, key, keyed, labelValue, list, map, path } from './fields.ts';

const requirement = constrained(
  z.strictObject({
    key: key.describe('The label key.'),
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']).describe('How the label is tested.'),
    values: z.array(labelValue).max(64).optional().describe('The values for In and NotIn.'),
  }),
  {
    message: 'In and NotIn need values; Exists and DoesNotExist take none',
    cel: "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
    holds: ({ operator, values }) => operator.endsWith('In') === Boolean(values?.length),
  },
);

const selector = filled(
  z.strictObject({
    matchLabels: keyed(labelValue).optional().describe('Labels that must have these values.'),
    matchExpressions: list(requirement, 16).optional().describe('Requirements that must all hold.'),
  }),
);

/** In `fields`, this tests only that the path leads somewhere. Any other glob needs a string, number or boolean. */
export const anyField = '**';

const fieldTest = z
  .string({ error: `must be a glob in quotes; to test only that the field is there, write "${anyField}"` })
  .max(1024);

export const matcherSchema = filled(
  z.strictObject({
    group: z.string().max(253).optional().describe('API group glob. "" is the core group; omitted matches any.'),
    kind: glob.optional().describe('Kind glob, such as Deployment.'),
    builtIn: z
      .boolean()
      .optional()
      .describe('True for the kinds that Kubernetes itself serves, false for custom resources.'),
    name: glob.optional().describe('Name glob.'),
    namespace: glob.optional().describe('Namespace glob. A Namespace object is tested by its own name.'),
    cluster: glob.optional().describe('Cluster name glob. The hub is "local", which is the default in "from".'),
    selector: selector.optional().describe("Label selector over the object's own labels."),
    namespaceSelector: selector.optional().describe("Label selector over the labels of the object's namespace."),
    fields: map(path, fieldTest, 16)
      .optional()
      .describe(
        `A map from path to glob; all must match. "${anyField}" matches whatever is there, a map or a list too.`,
      ),
  }),
);

export type MatcherSpec = z.output<typeof matcherSchema>;
