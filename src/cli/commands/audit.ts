import { commaList, keyList } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, allHelp, outputOption } from '../flags.ts';
import type { AuditFlags } from '../inspect.ts';

const examples = `
Examples:
  heirloom audit                                      conflicts and orphans
  heirloom audit --require team --kind pods -o csv    one row for each pod without a team
  heirloom audit --require team --policy cost.yaml    what would be left once the policy is applied

Exit status: 0 if there are no findings, 1 if there are, 2 on an error.`;

export const addAudit: AddCommand = (program, context) => {
  addSnapshotFlags(program.command('audit'), { policy: 'audit the cluster as it would be once these are applied' })
    .description('Report missing keys, conflicts and orphans')
    .option('--require <key>', 'a key that each object must have, as a label or annotation (repeatable)', keyList)
    .option('--kind <kind>', 'look only at this kind (repeatable)', commaList)
    .option('--all', allHelp)
    .addOption(outputOption('csv'))
    .addHelpText('after', examples)
    .action(async (flags: AuditFlags) => (await import('../inspect.ts')).runAudit(flags, context));
};
