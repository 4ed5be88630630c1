// The flags of the commands that print changes: plan, sync, adopt and withdraw.
import { policyName } from '../arguments.ts';
import type { SyncFlags, WithdrawFlags } from '../changes.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, allHelp, type ChangeFlags, dryRunHelp, outputOption } from '../flags.ts';

const host = () => import('../changes.ts');

const planHelp = `
Examples:
  heirloom plan --policy cost.yaml        what a policy would do; nothing need be installed
  heirloom plan --with moved-shop.yaml    what moving a namespace would do
  heirloom plan -n shop -o json
  heirloom plan --from apps/ --policy cost.yaml    on manifests, with no cluster

Exit status: 0 if there is nothing to change, 1 if there is, 2 on an error.`;

export const addPlan: AddCommand = (program, context) => {
  addSnapshotFlags(program.command('plan'), { with: true, from: true })
    .description('Show what would change on the cluster, and write nothing')
    .option('--all', allHelp)
    .addOption(outputOption())
    .addHelpText('after', planHelp)
    .action(async (flags: ChangeFlags) => (await host()).runPlan(flags, context));
};

const syncHelp = `
Examples:
  heirloom sync --policy cost.yaml              nothing need be installed
  heirloom sync --policy cost.yaml --dry-run
  heirloom sync -n shop                         the installed policies, in one namespace

It is safe to interrupt and to repeat. Exit status: 0 when done, 1 if changes wait for approval, 2 if a write failed
or it was cut short.`;

export const addSync: AddCommand = (program, context) => {
  addSnapshotFlags(program.command('sync'), { policy: "apply only these policies, and touch no other's entries" })
    .description('Apply policies once, and exit')
    .option('--approve', "also write the changes that are past a policy's safety.maxChanges")
    .option('--dry-run', dryRunHelp)
    .option('--all', allHelp)
    .addOption(outputOption())
    .addHelpText('after', syncHelp)
    .action(async (flags: SyncFlags) => (await host()).runSync(flags, context));
};

const adoptHelp = `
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
    .addHelpText('after', adoptHelp)
    .action(async (policy: string, flags: ChangeFlags) => (await host()).runAdopt(policy, flags, context));
};

const withdrawHelp = `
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
    .addHelpText('after', withdrawHelp)
    .action(async (policy: string | undefined, flags: WithdrawFlags) =>
      (await host()).runWithdraw(policy, flags, context),
    );
};
