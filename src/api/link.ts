import * as z from 'zod';
import { constrained, list, path } from './fields.ts';
import { matcherSchema } from './matcher.ts';

const pair = z.strictObject({
  parent: path.describe('A path on the parent, or on the item of "each".'),
  child: path.describe('A path on the child.'),
  separator: z
    .string()
    .min(1)
    .max(16)
    .optional()
    .describe("The child's value may also be the parent's, then this, then anything. The longest parent value wins."),
  selector: z
    .enum(['Parent', 'Child'])
    .optional()
    .describe('The side whose path leads to a label selector. The other path leads to the labels that it must select.'),
});

const match = constrained(pair, {
  message: 'give separator or selector, not both',
  cel: '!has(self.separator) || !has(self.selector)',
  holds: ({ separator, selector }) => !separator || !selector,
});

const sides = z.strictObject({
  parent: matcherSchema.describe('The objects that can be parents.'),
  child: matcherSchema.describe(
    "The objects that can be children. They are in the parent's cluster unless cluster is given.",
  ),
  each: path.optional().describe("A list on the parent. The parent's paths are then read from each item."),
  match: list(match, 8).describe('Pairs of values that must all be equal.'),
});

const join = constrained(sides, {
  message: 'a selector cannot be used with "each": put [*] in its path instead',
  cel: '!has(self.each) || self.match.all(m, !has(m.selector))',
  holds: ({ each, match }) => !each || match.every(({ selector }) => !selector),
});

export const linkSpecSchema = z.strictObject({
  joins: list(join, 32).describe('The ways in which a parent and a child are matched; any one links them.'),
});

export type LinkSpec = z.output<typeof linkSpecSchema>;
export type JoinSpec = z.output<typeof join>;
