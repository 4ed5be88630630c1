// The parts of a policy's status that are about the brake and the history of changes.
import * as z from 'zod';

export const mostHistory = 50;

const time = z.string().meta({ format: 'date-time' });

const changeGroup = z.object({
  key: z.string().describe('The label or annotation.'),
  from: z.string().optional().describe("A label's old value. Omitted if it had none, and for an annotation."),
  to: z.string().optional().describe("A label's new value. Omitted if it is removed, and for an annotation."),
  source: z.string().optional().describe('The object on which the new value is read.'),
  objects: z.int32().describe('The number of objects.'),
});

export const pendingSchema = z.object({
  id: z.string().describe('Names what waits. It changes whenever a new sort of change joins.'),
  objects: z.int32().describe('The objects that wait.'),
  changes: z.array(changeGroup).describe('The largest groups of changes.'),
  omitted: z.int32().optional().describe('The number of groups that are not listed.'),
});

const digests = z.string().describe('Digests of groups of changes.');

export const brakeRecordSchema = z.object({
  wait: z
    .object({ id: z.string(), since: time, maxChanges: z.int32(), groups: digests, stopped: digests })
    .optional()
    .describe('The present wait: all its groups, and those that stay stopped until they are approved or undone.'),
  approvals: z
    .array(z.object({ groups: digests, namespaces: z.array(z.string()).optional() }))
    .optional()
    .describe('The approvals whose changes have not all been written yet.'),
});

export const historyEntrySchema = changeGroup.extend({
  time: time.describe('When the last object was written.'),
  action: z.enum(['add', 'change', 'remove']).describe('What happened to the key.'),
  source: z.string().optional().describe('The object whose change was the cause.'),
  manager: z.string().optional().describe('The field manager that changed the source.'),
  generation: z.int().optional().describe("The policy's generation, if its edit or deletion was the cause."),
  groups: z.int32().optional().describe('Set if the entry sums up this many groups, with other values or sources.'),
  approved: z.boolean().optional().describe('Whether the changes were approved.'),
  undo: z.string().optional().describe("The command that undoes the source's change."),
});

export type ChangeGroup = z.output<typeof changeGroup>;
export type Pending = z.output<typeof pendingSchema>;
export type BrakeRecord = z.output<typeof brakeRecordSchema>;
export type HistoryEntry = z.output<typeof historyEntrySchema>;
