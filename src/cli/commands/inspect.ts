// The flags of the commands that answer questions: explain, tree and audit.
import type { Command } from 'commander';
import { commaList, keyList } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, allHelp, outputOption } from '../flags.ts';
import type { AuditFlags, ExplainFlags, TreeFlags } from '../inspect.ts';
import { addSelectionFlags } from '../selection-flags.ts';

const host = () => import('../inspect.ts');

/** Adds the arguments and flags of a command that is about one object. */
function addObjectFlags(command: Command): Command {
  command
    .usage('[options] KIND/NAME')
    .argument('<kind/name>', 'the object, as kubectl names it: deploy/web, namespace/shop')
    .argument('[name]', 'the name, if only the kind came first')
    .option('--in <member>', 'the member cluster that the object is in');
  return addSnapshotFlags(command, {
    namespace: "the object's namespace (default: the context's)",
    with: true,
    from: true,
  });
}

const explainHelp = `
Examples:
  heirloom explain deploy/web -n shop
  heirloom explain pod/db-0 -n payments --key team    also says why a key is not there
  heirloom explain namespace/shop --policy cost.yaml -o json`;

export const addExplain: AddCommand = (program, context) => {
  addObjectFlags(program.command('explain'))
    .description("Say where each of an object's values came from")
    .option('--key <key>', 'only this label or annotation, present or not (repeatable)', keyList)
    .addOption(outputOption())
    .addHelpText('after', explainHelp)
    .action(async (first: string, second: string | undefined, flags: ExplainFlags) =>
      (await host()).runExplain([first, second], flags, context),
    );
};

const treeHelp = `
Examples:
  heirloom tree namespace/retail
  heirloom tree sts/db -n payments -L team,example.com/cost-center
  heirloom tree namespace/retail --through namespace-tree    only the namespaces`;

export const addTree: AddCommand = (program, context) => {
  addObjectFlags(program.command('tree'))
    .description('Show all that hangs below an object')
    .option('-L, --label-columns <keys>', 'labels to show as columns (default: those handed down)', keyList)
    .option('--through <links>', 'follow only these links (default: all)', commaList)
    .option('--all', allHelp)
    .addOption(outputOption())
    .addHelpText('after', treeHelp)
    .action(async (first: string, second: string | undefined, flags: TreeFlags) =>
      (await host()).runTree([first, second], flags, context),
    );
};

const auditHelp = `
Examples:
  heirloom audit                                            conflicts, orphans and held values
  heirloom audit --require-label team --kind pods -o csv    one row for each pod without a team
  heirloom audit --require-label team --policy cost.yaml    what would be left once the policy is applied

Exit status: 0 if there are no findings, 1 if there are, 2 on an error.`;

export const addAudit: AddCommand = (program, context) => {
  const policy = 'audit the cluster as it would be once these are applied';
  addSelectionFlags(addSnapshotFlags(program.command('audit'), { policy, from: true }))
    .description('Report missing keys, conflicts and orphans')
    .option('--require <key>', 'a key that each object must have, as a label or annotation (repeatable)', keyList)
    .option('--require-label <key>', 'a label that each object must have, and not empty (repeatable)', keyList)
    .option('--require-annotation <key>', 'the same for an annotation (repeatable)', keyList)
    .option('--all', allHelp)
    .addOption(outputOption('csv'))
    .addHelpText('after', auditHelp)
    .action(async (flags: AuditFlags) => (await host()).runAudit(flags, context));
};
