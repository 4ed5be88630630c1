import type { Pending } from '../../api/brake.ts';
import { describeGroup, waysOut } from '../../cluster/change-words.ts';
import { type Inputs, policyId } from '../../engine/index.ts';
import type { Waiting } from '../../oneshot/outcome.ts';
import { printable } from '../../util/printable.ts';
import { callout } from '../table.ts';
import type { Style } from '../terminal.ts';
import { count, grouped } from '../words.ts';

export function pendingBlock(heading: string, { changes, omitted }: Omit<Pending, 'id'>, style: Style): string[] {
  // A status has no annotation's values, so groups that differ only in those would read the same.
  const distinct = grouped(changes, ({ key, from, to, source }) => JSON.stringify([key, from, to, source])).map(
    (alike) => ({ ...alike[0], objects: alike.reduce((sum, { objects }) => sum + objects, 0) }),
  );
  const lines = callout(
    heading,
    distinct,
    (group) => [
      count(group.objects, 'object'),
      printable(describeGroup(group)),
      printable(group.source ? `from ${group.source}` : ''),
    ],
    style,
  );
  return omitted ? [...lines, `  … and ${count(omitted, 'smaller group')}`] : lines;
}

/** What a command was given. A sync makes the same changes only if it is given the same. */
export interface Given {
  readonly policy?: readonly string[] | undefined;
  readonly with?: readonly string[] | undefined;
  readonly namespace?: string | undefined;
  /** What the files of `--policy` hold. */
  readonly files?: Inputs | undefined;
  /** The policies in DryRun that are taken as enforced. */
  readonly dryRuns?: readonly string[] | undefined;
}

function shellWord(word: string): string {
  return /^[\w./@:=+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function remedyFor({ policy, id, deleting }: Waiting, given: Given): string {
  const narrowed = given.namespace ? ` -n ${given.namespace}` : '';
  const approve = `heirloom approve ${policy}${narrowed}`;
  if (id) return waysOut(approve, deleting);
  // `sync --policy` applies only the files' policies, so it releases nothing of an installed one.
  const isInFile = given.files?.policies.some((each) => policyId(each) === policy);
  const files = (given.policy ?? []).map((path) => ` --policy ${shellWord(path)}`).join('');
  const first = [
    ...(given.dryRuns?.length ? [`set the mode of ${given.dryRuns.join(' and ')} to Enforce`] : []),
    ...(given.with ? ['apply the objects of --with'] : []),
    ...(files && !isInFile ? ['apply the files of --policy'] : []),
  ];
  return [
    ...(first.length > 0 ? [`It waits once you ${first.join(', and ')}.`] : []),
    waysOut(`heirloom sync --approve${isInFile ? files : ''}${narrowed}`, deleting),
    `With a controller, ${isInFile ? 'apply the policy and ' : ''}run "${approve}".`,
  ].join(' ');
}

/** `withheld` is set if the changes are left out of the rest of the output. */
export function waitingBlock(
  waiting: Waiting,
  withheld: boolean,
  planned: boolean,
  given: Given,
  style: Style,
): string[] {
  const { policy, objects, maxChanges, id } = waiting;
  const limit = `${count(objects, 'object')} under the policy ${printable(policy)}, whose safety.maxChanges is ${maxChanges}`;
  if (!withheld && !planned) return pendingBlock(`Approved: ${limit}`, waiting, style);
  const heading = id || !planned ? 'Waiting for approval' : 'Would wait for approval';
  const remedy = printable(remedyFor(waiting, given));
  return [...pendingBlock(`${heading}: ${limit}`, waiting, style), `  ${style.colours.dim(remedy)}`];
}
