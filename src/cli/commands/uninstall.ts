import type { AddCommand, Context } from '../context.ts';
import { addSnapshotFlags, dryRunHelp, type SnapshotFlags } from '../flags.ts';

interface UninstallFlags extends SnapshotFlags {
  readonly retain?: boolean;
  readonly dryRun?: boolean;
}

const examples = `
Examples:
  heirloom uninstall --dry-run
  heirloom uninstall             delete every policy, take its values back, and remove Heirloom
  heirloom uninstall --retain    the same, but the values stay as the objects' own

It needs no running controller, and is safe to interrupt and to repeat.`;

async function run({ namespace, ...flags }: UninstallFlags, context: Context): Promise<void> {
  const { withSession } = await import('../session.ts');
  const { uninstall } = await import('../../install/uninstall.ts');
  const { printOutcome } = await import('../../report/changes/print.ts');
  const { retain, dryRun, hubName } = flags;
  await withSession(flags, context, ({ client, terminal, load }) =>
    uninstall(client, {
      namespace: namespace ?? flags.heirloomNamespace,
      hubName,
      retain,
      dryRun,
      load,
      output: terminal,
      progress: (done, total) => terminal.bar('Withdrawing', done, total),
      report: (withdrawal) =>
        printOutcome(terminal, withdrawal.snapshot, { ...withdrawal, released: [] }, { output: 'text', dryRun }),
    }),
  );
}

export const addUninstall: AddCommand = (program, context) => {
  const namespace = "Heirloom's own namespace; by default, where it is installed";
  addSnapshotFlags(program.command('uninstall'), { namespace, policy: false })
    .description('Take Heirloom, its policies and all that they wrote off a cluster')
    .option('--retain', "leave the values, as the objects' own")
    .option('--dry-run', dryRunHelp)
    .addHelpText('after', examples)
    .action((flags) => run(flags, context));
};
