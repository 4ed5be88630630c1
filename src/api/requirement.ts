import * as z from 'zod';
import { constrained, keyed, list } from './fields.ts';

const allowedValues = z.strictObject({
  oneOf: list(z.string().max(1024), 256).optional().describe('The values that are allowed.'),
  pattern: z.string().min(1).max(1024).optional().describe('An RE2 expression that the whole value must match.'),
});

export const requireSchema = constrained(
  z.strictObject({
    labels: keyed(allowedValues)
      .optional()
      .describe('The labels that must be there. {} allows any but an empty value.'),
    annotations: keyed(allowedValues).optional().describe('The annotations that must be there, in the same form.'),
    action: z
      .enum(['Report', 'Warn', 'Deny'])
      .default('Report')
      .describe('Every failure is reported. Warn and Deny also act on a request that adds one.'),
  }),
  {
    message: 'give labels, annotations or both',
    cel: 'has(self.labels) || has(self.annotations)',
    holds: ({ labels, annotations }) => Boolean(labels ?? annotations),
  },
);

export type RequireSpec = z.output<typeof requireSchema>;
export type AllowedValues = z.output<typeof allowedValues>;
