import type { Pending } from '../../api/brake.ts';
import { describeGroup, waysOut } from '../../cluster/change-words.ts';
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

/** `withheld` is set if the changes are left out of the rest of the output. */
export function waitingBlock(waiting: Waiting, withheld: boolean, planned: boolean, style: Style): string[] {
  const { policy, objects, maxChanges, id, deleting } = waiting;
  const limit = `${count(objects, 'object')} under the policy ${printable(policy)}, whose safety.maxChanges is ${maxChanges}`;
  if (!withheld && !planned) return pendingBlock(`Approved: ${limit}`, waiting, style);
  const command = id ? `heirloom approve ${printable(policy)}` : 'heirloom sync --approve';
  const remedy = waysOut(command, deleting) + (id ? '' : ' With a controller, it is "heirloom approve".');
  const heading = id || !planned ? 'Waiting for approval' : 'Would wait for approval';
  return [...pendingBlock(`${heading}: ${limit}`, waiting, style), `  ${style.colours.dim(remedy)}`];
}
