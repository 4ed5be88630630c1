import type { StatusProblem } from '../../api/status.ts';
import { describeKey, type MetadataKey } from '../../model/key.ts';
import { describeObject } from '../../model/type.ts';
import type { Observed } from '../objects/observed.ts';

export type Reason =
  | 'Conflict'
  | 'Shared'
  | 'InvalidValue'
  | 'SelectorGuard'
  | 'SelectorUnknown'
  | 'TooLarge'
  | 'Contested'
  | 'Pruned'
  | 'CorruptLedger'
  | 'NewerLedger'
  | 'TemplateInList'
  | 'TooCostly'
  | 'Sensitive'
  | 'Disruptive'
  | 'NotInTable'
  | 'ExpressionFailed'
  | 'UnreadableTags'
  | 'AwaitingApproval'
  | 'Missing'
  | 'NotAllowed';

/** Why something was not written, or deserves a look. It never holds an annotation's value. */
export interface Problem {
  readonly reason: Reason;
  /** The id of the policy concerned; empty if it is not known. */
  readonly policy: string;
  readonly key?: MetadataKey | undefined;
  /** The path of the pod template concerned, if it is not the object's top level. */
  readonly template?: string | undefined;
  /** The selector's object, the other writer, or the rule that a value breaks. */
  readonly detail?: string | undefined;
  /** Set if the remedy depends on the object. */
  readonly remedy?: string | undefined;
}

/** Whether a problem is a failed requirement, and not something that Heirloom could not do. */
export function isFinding({ reason }: { readonly reason: string }): boolean {
  return reason === 'Missing' || reason === 'NotAllowed';
}

const wording: Record<Reason, (detail: string, policy: string) => readonly [message: string, remedy: string]> = {
  Conflict: (detail) => [
    `${detail} differs from the one handed down, and stays`,
    'Remove it, choose another onConflict, or list the key in the annotation heirloom.dev/skip.',
  ],
  Shared: (detail) => [detail, 'Set the key on the object itself, or give each of them an object of its own.'],
  InvalidValue: (detail) => [
    `what is handed down is not valid here: ${detail}`,
    'Correct it at the source or in the table, clean it with slug() in a derive rule, or write it as an annotation.',
  ],
  SelectorGuard: (detail) => [
    `changing it would change what ${detail} selects, so it is left as it is`,
    'Change that selector, or exclude the object from the rule. To let a deleted policy go, set onDelete: Retain.',
  ],
  SelectorUnknown: (detail) => [
    `${detail} cannot be listed, so there is no telling what a change would select`,
    'Allow Heirloom to list and watch that kind.',
  ],
  TooLarge: () => [
    "with it and its ledger entry, the object's annotations would pass 256 KiB",
    'Shorten the value or the annotations that the object has.',
  ],
  Contested: (detail) => [
    `${detail} keeps reverting it, so Heirloom has backed off`,
    'Set the key through that writer, turn on the admission webhook, or exclude the object from the rule.',
  ],
  Pruned: (detail) => [
    `${detail} is not in the kind's schema, so the API server pruned it`,
    'Add that field to the schema in the CRD, or take the path out of templatePaths.',
  ],
  CorruptLedger: () => [
    "the ledger cannot be read, so it is rebuilt; keys that are no longer handed down stay as the object's own",
    'Find out what edits the ledger.heirloom.dev annotations. "heirloom adopt" takes keys over again.',
  ],
  NewerLedger: () => ['a newer Heirloom wrote the ledger, so the object is left as it is', 'Upgrade Heirloom.'],
  TemplateInList: () => [
    'the template lies inside a list, which a merge patch can only replace whole',
    'Label the pods instead, or write the template with "heirloom render".',
  ],
  TooCostly: (detail) => [
    `it is too large to match against the ${detail} globs in the policies of its namespace, so its values are held`,
    'Use fewer globs in those policies, or have "fields" and "at" read less of the object.',
  ],
  Sensitive: (detail, policy) => [
    `it stays as it is, because any write has an effect here: ${detail}`,
    `When that is safe, run "heirloom withdraw --allow-disruption", or if the policy has gone, "heirloom withdraw ${policy} --allow-disruption".`,
  ],
  Disruptive: (detail) => [
    `${detail}, so this kind is now left alone in this namespace`,
    'Leave the kind out of the rule with "exclude", or accept the reaction with allowDisruption: true.',
  ],
  NotInTable: (detail) => [
    `${detail}, so it gets no value from there`,
    'Add the row, or correct the value that is looked up.',
  ],
  ExpressionFailed: (detail) => [
    `its expression failed: ${detail}. What was written before is held`,
    'Correct the expression. "heirloom explain" shows the values that it read.',
  ],
  UnreadableTags: (format) => [
    `it does not hold tags in the format ${format}, so it is left as it is`,
    "Correct the annotation, or the rule's format.",
  ],
  AwaitingApproval: (policy) => [
    `the change is past safety.maxChanges of the policy ${policy}, and waits`,
    `Undo its cause, or run "heirloom approve ${policy}".`,
  ],
  Missing: (detail) => [`it is required${detail && `, and ${detail}`}`, 'Set it.'],
  NotAllowed: (detail) => [detail, 'Correct it.'],
};

export function describeProblem(object: Observed, problem: Problem): StatusProblem {
  const { reason, template, policy, detail = '' } = problem;
  const [message, remedy] = wording[reason](detail, policy);
  const key = problem.key === undefined ? undefined : describeKey(problem.key) + (template ? ` in ${template}` : '');
  return { object: describeObject(object), key, reason, message, remedy: problem.remedy ?? remedy };
}
