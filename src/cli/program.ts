import { Command, CommanderError } from 'commander';
import { printableLines } from '../util/printable.ts';
import { version } from '../version.ts';
import { addApprove, addHistory } from './commands/brake.ts';
import { addAdopt, addPlan, addSync, addWithdraw } from './commands/changes.ts';
import { addCompletion } from './commands/completion.ts';
import { addAudit, addExplain, addTree } from './commands/inspect.ts';
import { addInstall } from './commands/install.ts';
import { addMap } from './commands/map.ts';
import { addMigrateHnc } from './commands/migrate-hnc.ts';
import { addMigrateLabels } from './commands/migrate-labels.ts';
import { addSchema, addTest } from './commands/offline.ts';
import { addRender } from './commands/render.ts';
import { addRun } from './commands/run.ts';
import { addSandbox } from './commands/sandbox.ts';
import { addSurvey } from './commands/survey.ts';
import { addUninstall } from './commands/uninstall.ts';
import type { AddCommand, Context } from './context.ts';

const addMigrate: AddCommand = (program, context) => {
  const migrate = program.command('migrate').description('Move labels to annotations, or import an HNC tree');
  addMigrateLabels(migrate, context);
  addMigrateHnc(migrate, context);
};

/** The commands, under their headings in `--help`. */
const commands: Record<string, AddCommand[]> = {
  'Start here:': [addSurvey, addSandbox],
  'Write and check a policy:': [addPlan, addTest, addSchema],
  'Change labels:': [addSync, addApprove, addAdopt, addWithdraw, addMigrate, addRender],
  'Find out why:': [addExplain, addTree, addAudit, addMap, addHistory],
  'Run the controller:': [addInstall, addUninstall, addRun],
  'Other:': [addCompletion],
};

const firstSteps = `
New here? These need only read access, and nothing installed on the cluster:
  heirloom survey                              the labels that you have today
  heirloom survey --suggest team > team.yaml   a first policy for one of them
  heirloom plan --policy team.yaml             what that policy would change`;

/** Users of kubectl tend to give a file as an argument or after `-f`, so those errors point to `--policy`. */
function pointToPolicyFlag(command: Command): void {
  if (command.registeredArguments.length > 0 || !command.options.some(({ long }) => long === '--policy')) return;
  const slip = /too many arguments|unknown option '(-f|--filename)'/;
  command.configureOutput({
    outputError: (text, write) => write(slip.test(text) ? `${text}(Give policies with --policy FILE.)\n` : text),
  });
}

/** All the commands and their flags. The context is not used until a command line is parsed. */
export function createProgram(context: Context): Command {
  const program = new Command('heirloom')
    .description(
      'Hand Kubernetes labels and annotations down, keep them in step, and take back exactly what was given.',
    )
    .version(version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .exitOverride()
    .configureOutput({
      writeOut: (text) => context.stdout.write(text),
      writeErr: (text) => context.stderr.write(text),
    });
  for (const [heading, group] of Object.entries(commands)) {
    program.commandsGroup(heading);
    for (const add of group) add(program, context);
  }
  program.helpCommand(true).addHelpText('after', firstSteps);
  program.commands.forEach(pointToPolicyFlag);
  return program;
}

/** Runs one command line, and returns whether it failed. */
export async function runProgram(args: readonly string[], context: Context): Promise<boolean> {
  try {
    await createProgram(context).parseAsync(args, { from: 'user' });
    return false;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode !== 0;
    const message = error instanceof Error ? error.message : String(error);
    context.stderr.write(`error: ${printableLines(message)}\n`);
    return true;
  }
}
