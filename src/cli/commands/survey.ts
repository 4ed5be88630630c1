import { Option } from 'commander';
import { keyName } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, outputOption } from '../flags.ts';
import { addSelectionFlags } from '../selection-flags.ts';
import type { SurveyFlags } from '../survey.ts';

const help = `
Examples:
  heirloom survey                               the keys in use, and those that look alike
  heirloom survey --key team                    one key: its coverage by kind, and all its values
  heirloom survey --suggest team > team.yaml    a policy that makes it clean and complete`;

export const addSurvey: AddCommand = (program, context) => {
  addSelectionFlags(addSnapshotFlags(program.command('survey'), { policy: false, from: true }))
    .description('Show the keys in use, and suggest a first policy')
    .option('--key <key>', 'only this key and its other spellings', keyName)
    .addOption(
      new Option('--suggest <key>', 'print a policy that makes this key clean and complete')
        .argParser(keyName)
        .conflicts(['key', 'output']),
    )
    .option('--all', 'list every key and value')
    .addOption(outputOption('csv'))
    .addHelpText('after', help)
    .action(async (flags: SurveyFlags) => (await import('../survey.ts')).runSurvey(flags, context));
};
