import { repeated } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, dryRunHelp, type SnapshotFlags } from '../flags.ts';

interface Flags extends SnapshotFlags {
  readonly label?: readonly string[];
  readonly annotation?: readonly string[];
  readonly dryRun?: boolean;
}

const examples = `
It changes no value and deletes nothing, so it can run beside HNC and be repeated.

Examples:
  heirloom migrate hnc --dry-run
  heirloom migrate hnc
  heirloom migrate hnc --label team --annotation example.com/on-call`;

export const addMigrateHnc: AddCommand = (migrate, context) => {
  const command = migrate
    .command('hnc')
    .description("Turn HNC's tree into parent labels, and its managed keys into a policy")
    .option('--label <key>', 'import this label, in place of the keys found (repeatable)', repeated)
    .option('--annotation <key>', 'import this annotation, likewise (repeatable)', repeated)
    .option('--dry-run', dryRunHelp);
  addSnapshotFlags(command, { namespace: false, policy: false })
    .addHelpText('after', examples)
    .action(async (flags: Flags) => {
      const { withSession } = await import('../session.ts');
      const { migrateHnc } = await import('../../migrate/hnc.ts');
      const { chosenKeys } = await import('../../migrate/hnc-policy.ts');
      const keys = chosenKeys({ labels: flags.label, annotations: flags.annotation });
      await withSession(flags, context, (session) => migrateHnc({ ...session, keys, dryRun: flags.dryRun === true }));
    });
};
