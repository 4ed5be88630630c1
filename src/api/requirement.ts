import * as z from 'zod';
import { expression, tableName } from './computed.ts';
import { constrained, keyed, list } from './fields.ts';

const allowedValues = z.strictObject({
  oneOf: list(z.string().max(1024), 256).optional().describe('The values that are allowed.'),
  pattern: z.string().min(1).max(1024).optional().describe('An RE2 expression that the whole value must match.'),
  table: tableName.optional().describe('A table of the policy, which must have a row for the value.'),
});

export const requireSchema = constrained(
  z.strictObject({
    labels: keyed(allowedValues)
      .optional()
      .describe('The labels that must be there. {} allows any but an empty value.'),
    annotations: keyed(allowedValues).optional().describe('The annotations that must be there, in the same form.'),
    expression: expression.optional().describe('A CEL expression that must be true.'),
    message: z.string().min(1).max(512).optional().describe('What to tell whoever fails the expression.'),
    action: z
      .enum(['Report', 'Warn', 'Deny'])
      .default('Report')
      .describe('Every failure is reported. Warn and Deny also act on a request that adds one.'),
  }),
  {
    message: 'give labels, annotations or an expression',
    cel: 'has(self.labels) || has(self.annotations) || has(self.expression)',
    holds: (value) => Boolean(value.labels ?? value.annotations ?? value.expression),
  },
  {
    message: 'message goes with expression',
    cel: '!has(self.message) || has(self.expression)',
    holds: (value) => !value.message || Boolean(value.expression),
  },
);

export type RequireSpec = z.output<typeof requireSchema>;
export type AllowedValues = z.output<typeof allowedValues>;
