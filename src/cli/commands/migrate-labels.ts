import type { MigrationOptions } from '../../migrate/labels.ts';
import type { Format } from '../../report/data.ts';
import type { Terminal } from '../../report/terminal.ts';
import { addConnectionFlags, type ConnectionFlags, connect } from '../connection.ts';
import type { AddCommand, Context } from '../context.ts';
import { addScopeFlags, dryRunHelp, outputOption } from '../flags.ts';

interface Flags extends ConnectionFlags {
  readonly namespace?: string;
  readonly keepLabels?: boolean;
  readonly dryRun?: boolean;
  readonly output: Format;
}

/** Without a terminal to draw a bar on, a line of progress is printed each time this many objects are done. */
const lineEvery = 200;

function progressOn(terminal: Terminal, lines: boolean): MigrationOptions['progress'] {
  return (step, done, total) => {
    if (step === 'reading') terminal.status(`Reading… ${done} of ${total} kinds`);
    else if (!lines) terminal.bar('Migrating', done, total);
    else if (done % lineEvery === 0) terminal.warn(`${done} of ${total} objects done`, 'notice');
  };
}

async function migrate(given: string[], flags: Flags, context: Context): Promise<void> {
  const { checkKeys, migrateLabels } = await import('../../migrate/labels.ts');
  const { formatMigration } = await import('../../migrate/labels-text.ts');
  const { Terminal } = await import('../../report/terminal.ts');
  const keys = checkKeys(given);
  const { namespace, keepLabels = false, dryRun = false, output } = flags;
  const terminal = new Terminal(context);
  const client = await connect(flags, context);
  try {
    const progress = progressOn(terminal, !context.stderr.isTTY && !dryRun);
    const migration = await migrateLabels(client, { keys, namespace, keepLabels, dryRun, progress });
    terminal.print(formatMigration(migration, output));
    const { changes, kept, unseen, problems } = migration;
    if ([kept, unseen, problems, dryRun ? changes : []].some(({ length }) => length > 0)) context.reportFindings();
  } finally {
    terminal.clear();
    await client.close();
  }
}

const examples = `
Examples:
  heirloom migrate labels-to-annotations example.com/owner --keep-labels
  heirloom migrate labels-to-annotations example.com/owner`;

export const addMigrateLabels: AddCommand = (parent, context) => {
  const command = parent
    .command('labels-to-annotations')
    .description('Move labels to annotations of the same keys, unless something still uses them')
    .argument('<key...>', 'the label keys, in full')
    .option('--keep-labels', 'only add the annotations; a later run removes the labels')
    .option('--dry-run', dryRunHelp)
    .addOption(outputOption());
  addConnectionFlags(addScopeFlags(command))
    .addHelpText('after', examples)
    .action((keys: string[], flags: Flags) => migrate(keys, flags, context));
};
