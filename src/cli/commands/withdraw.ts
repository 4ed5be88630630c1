import { policyName } from '../arguments.ts';
import type { WithdrawFlags } from '../changes.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, allHelp, dryRunHelp, outputOption } from '../flags.ts';

const examples = `
Examples:
  heirloom withdraw cost --dry-run
  heirloom withdraw cost             take its values back, and restore what they displaced
  heirloom withdraw cost --retain    leave its values as the objects' own
  heirloom withdraw cost --allow-disruption    take them from sensitive objects too
  heirloom withdraw --allow-disruption         only take back what stays on sensitive objects

It is safe to interrupt and to repeat. Exit status: 0 when done, 1 if entries remain, 2 on an error.`;

export const addWithdraw: AddCommand = (program, context) => {
  addSnapshotFlags(program.command('withdraw'), { policy: "the policy's file, to find keys that lost their ledger" })
    .description('Take back all that a policy wrote')
    .argument('[policy]', 'its name, installed or not; NAMESPACE/NAME for a MetadataPolicy', policyName)
    .option('--retain', "leave the values, as the objects' own")
    .option('--allow-disruption', 'write sensitive objects too, which may restart pods or replace a secret')
    .option('--dry-run', dryRunHelp)
    .option('--all', allHelp)
    .addOption(outputOption())
    .addHelpText('after', examples)
    .action(async (policy: string | undefined, flags: WithdrawFlags) =>
      (await import('../changes.ts')).runWithdraw(policy, flags, context),
    );
};
