// The flags of approve and history.
import { Option } from 'commander';
import { namespaceName, policyName } from '../arguments.ts';
import type { ApproveFlags, HistoryFlags } from '../brake.ts';
import { addConnectionFlags } from '../connection.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, allHelp, dryRunHelp, outputOption } from '../flags.ts';

const host = () => import('../brake.ts');
const policyHelp = 'its name; NAMESPACE/NAME for a MetadataPolicy';

const approveHelp = `
Examples:
  heirloom approve team                                show what waits, and ask
  heirloom approve team --namespace-selector env=dev   release only a part
  heirloom approve team --yes

Exit status: 0 if it was approved or nothing waits, 1 if you said no, 2 on an error.`;

export const addApprove: AddCommand = (program, context) => {
  addSnapshotFlags(program.command('approve'), { policy: false, namespace: false })
    .description("Release the changes that are past a policy's safety.maxChanges")
    .argument('<policy>', policyHelp, policyName)
    .option('-n, --namespace <name>', 'only those in this namespace', namespaceName)
    .addOption(
      new Option('--namespace-selector <selector>', 'only those in the namespaces with these labels').conflicts(
        'namespace',
      ),
    )
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', dryRunHelp)
    .option('--all', allHelp)
    .addHelpText('after', approveHelp)
    .action(async (policy: string, flags: ApproveFlags) => (await host()).runApprove(policy, flags, context));
};

export const addHistory: AddCommand = (program, context) => {
  addConnectionFlags(program.command('history'))
    .description('List what the controller has changed, when, and why')
    .argument('[policy]', `${policyHelp}. Default: all`, policyName)
    .option('-n, --namespace <name>', "only this namespace's MetadataPolicies", namespaceName)
    .addOption(outputOption())
    .action(async (policy: string | undefined, flags: HistoryFlags) =>
      (await host()).runHistory(policy, flags, context),
    );
};
