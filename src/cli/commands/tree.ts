import { commaList, keyList } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addObjectArguments, addSnapshotFlags, allHelp, objectNamespaceHelp, outputOption } from '../flags.ts';
import type { TreeFlags } from '../inspect.ts';

const examples = `
Examples:
  heirloom tree namespace/retail
  heirloom tree sts/db -n payments -L team,example.com/cost-center
  heirloom tree namespace/retail --through namespace-tree    only the namespaces`;

export const addTree: AddCommand = (program, context) => {
  addSnapshotFlags(addObjectArguments(program.command('tree')), { namespace: objectNamespaceHelp, with: true })
    .description('Show all that hangs below an object')
    .option('-L, --label-columns <keys>', 'labels to show as columns (default: those handed down)', keyList)
    .option('--through <links>', 'follow only these links (default: all)', commaList)
    .option('--all', allHelp)
    .addOption(outputOption())
    .addHelpText('after', examples)
    .action(async (first: string, second: string | undefined, flags: TreeFlags) =>
      (await import('../inspect.ts')).runTree([first, second], flags, context),
    );
};
