import { policyName } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, allHelp, type ChangeFlags, dryRunHelp, outputOption } from '../flags.ts';

const examples = `
Own values that equal the policy's offers are recorded as Heirloom's. No value changes now; from then
on they follow their source, and are taken back with the policy.

Examples:
  heirloom adopt cost --dry-run
  heirloom adopt cost --policy cost.yaml -n shop`;

export const addAdopt: AddCommand = (program, context) => {
  addSnapshotFlags(program.command('adopt'), { policy: "the policy's file, if it is not installed" })
    .description('Take over the labels and annotations that another tool left behind')
    .argument('<policy>', 'its name; NAMESPACE/NAME for a MetadataPolicy', policyName)
    .option('--dry-run', dryRunHelp)
    .option('--all', allHelp)
    .addOption(outputOption())
    .addHelpText('after', examples)
    .action(async (policy: string, flags: ChangeFlags) =>
      (await import('../changes.ts')).runAdopt(policy, flags, context),
    );
};
