// The flags of the commands that need no cluster: test and schema.
import type { AddCommand } from '../context.ts';

const testHelp = `
Examples:
  heirloom test policies/               every *.test.yaml below that folder
  heirloom test team.test.yaml

Exit status: 0 if all tests pass, 1 if one fails, 2 on an error.`;

export const addTest: AddCommand = (program, context) => {
  program
    .command('test')
    .description('Check policies against files of objects and expected values')
    .argument('<path...>', 'test files, or folders that hold files named *.test.yaml')
    .addHelpText('after', testHelp)
    .action(async (paths: string[]) => (await import('../policy-test.ts')).runTests(paths, context));
};

const schemaHelp = `
Examples:
  heirloom schema > heirloom.schema.json`;

export const addSchema: AddCommand = (program, context) => {
  program
    .command('schema')
    .description('Print the JSON Schema of policies, links and test files, for editors')
    .addHelpText('after', schemaHelp)
    .action(async () => {
      const { editorSchema } = await import('../../api/editor-schema.ts');
      context.stdout.write(`${JSON.stringify(editorSchema(), null, 2)}\n`);
    });
};
