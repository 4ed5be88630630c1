import { keyList } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addObjectArguments, addSnapshotFlags, type ObjectFlags, objectNamespaceHelp, outputOption } from '../flags.ts';

const examples = `
Examples:
  heirloom explain deploy/web -n shop
  heirloom explain pod/db-0 -n payments --key team    also says why a key is not there
  heirloom explain namespace/shop --policy cost.yaml -o json`;

export const addExplain: AddCommand = (program, context) => {
  addSnapshotFlags(addObjectArguments(program.command('explain')), { namespace: objectNamespaceHelp, with: true })
    .description("Say where each of an object's values came from")
    .option('--key <key>', 'only this label or annotation, present or not (repeatable)', keyList)
    .addOption(outputOption())
    .addHelpText('after', examples)
    .action(async (first: string, second: string | undefined, flags: ObjectFlags & { key?: string[] }) =>
      (await import('../inspect.ts')).runExplain([first, second], flags, context),
    );
};
