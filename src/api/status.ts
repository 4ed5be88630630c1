import * as z from 'zod';
import { brakeRecordSchema, historyEntrySchema, pendingSchema } from './brake.ts';
import { list } from './fields.ts';
import { matcherSchema } from './matcher.ts';

const count = z.int32().optional();

const condition = z.object({
  type: z.string(),
  status: z.enum(['True', 'False']),
  reason: z.string(),
  message: z.string(),
  observedGeneration: z.int().optional(),
  lastTransitionTime: z.string().meta({ format: 'date-time' }),
});

const problem = z.object({
  object: z.string().optional().describe('The object or kind concerned.'),
  key: z.string().optional().describe('The label or annotation concerned.'),
  reason: z.string().describe('The sort of problem, in one word.'),
  message: z.string().describe('The cause.'),
  remedy: z.string().describe('What to do about it.'),
});

const writtenKind = z.object({
  cluster: z.string().optional().describe('The member cluster; omitted for the hub.'),
  group: z.string(),
  kind: z.string(),
  templates: z.array(z.string()).optional().describe('The paths of the pod templates written.'),
});

const disruptiveKind = writtenKind.omit({ templates: true }).extend({
  namespace: z.string().optional().describe('Omitted for a cluster-scoped kind.'),
  evidence: z.string().describe('What happened after a write.'),
});

const unswept = z.object({
  cluster: z.string().optional().describe('The cluster: "local" for the hub, "*" for any member, omitted for all.'),
  group: z.string().optional().describe('Omitted for the whole cluster.'),
  kind: z.string().optional().describe('Omitted for the whole group.'),
});

const common = {
  observedGeneration: z.int().optional().describe('The generation that this status describes.'),
  conditions: z
    .array(condition)
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] })
    .optional()
    .describe('Ready is true once this generation is applied. Problems with single objects do not make it false.'),
  problems: z.array(problem).optional().describe('The first few problems.'),
};

/** What one process has to say about a policy. */
const report = z.object({
  ...common,
  counts: z
    .object({
      sources: count.describe('Objects that "from" matches.'),
      reached: count.describe('Sources, and all that hangs below them.'),
      written: count.describe('Objects that carry an entry of this policy.'),
      held: count.describe('Objects on which an entry is held.'),
      wouldChange: count.describe('In DryRun: objects that enforcing the policy would change.'),
      problems: count.describe('All problems, listed or not.'),
    })
    .optional()
    .describe('Numbers of objects and problems.'),
  changes: z
    .array(z.object({ object: z.string(), key: z.string(), action: z.string(), value: z.string().optional() }))
    .optional()
    .describe("In DryRun: the first few changes that enforcing would make. Annotations' values are not shown."),
  pending: pendingSchema.optional().describe('The changes that wait for approval.'),
  brake: brakeRecordSchema.optional().describe('What the brake must remember across a restart.'),
  history: z.array(historyEntrySchema).optional().describe('The last 50 waves of changes, oldest first.'),
  members: z
    .array(
      z.object({ name: z.string(), state: z.string(), message: z.string().optional(), shard: z.string().optional() }),
    )
    .optional()
    .describe('The state of each member cluster that the policy involves.'),
});

const shardReport = report.extend({
  withdrawn: z
    .object({ members: z.array(z.string()), sensitive: count.describe('Sensitive objects that keep its entries.') })
    .optional()
    .describe('The members from which the shard has taken back a deleted policy.'),
  served: z
    .array(z.object({ cluster: z.string(), group: z.string(), kind: z.string() }))
    .optional()
    .describe("The kinds that the policy names, that the hub lacks, and that the shard's members have."),
});

export const policyStatusSchema = report.extend({
  kinds: z
    .array(writtenKind)
    .optional()
    .describe('The kinds written, each recorded before its first write. Without this list, all kinds are swept.'),
  disruptive: z
    .array(disruptiveKind)
    .optional()
    .describe('The kinds whose controller has reacted to a write. The policy now leaves them alone in that namespace.'),
  unswept: z
    .array(unswept)
    .optional()
    .describe('What the sweep has not been able to read yet. Until it has, "kinds" may be incomplete.'),
  lastFrom: list(matcherSchema, 32)
    .optional()
    .describe('The "from" that was last in force. It tells a mistyped source from one that has been deleted.'),
  shards: z
    .record(z.string(), shardReport)
    .optional()
    .describe(
      'The report of each shard involved, and as "local" that of the main process. The other fields cover all.',
    ),
});

export const linkStatusSchema = z.object({
  ...common,
  policies: z.array(z.string()).optional().describe('The cluster policies that follow this link.'),
});

export type Condition = z.output<typeof condition>;
export type StatusProblem = z.output<typeof problem>;
export type WrittenKind = z.output<typeof writtenKind>;
export type DisruptiveKind = z.output<typeof disruptiveKind>;
export type Unswept = z.output<typeof unswept>;
export type Report = z.output<typeof report>;
export type ShardReport = z.output<typeof shardReport>;
export type PolicyStatus = z.output<typeof policyStatusSchema>;
export type LinkStatus = z.output<typeof linkStatusSchema>;
