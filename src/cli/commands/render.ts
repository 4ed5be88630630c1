import { InvalidArgumentError, Option } from 'commander';
import type { RenderFlags } from '../../manifests/files/run.ts';
import { namespaceName, repeated } from '../arguments.ts';
import type { AddCommand } from '../context.ts';

function collectPair(pair: string, earlier: [string, string][] = []): [string, string][] {
  const at = pair.indexOf('=');
  if (at < 0) throw new InvalidArgumentError('Write it as KEY=VALUE.');
  return [...earlier, [pair.slice(0, at), pair.slice(at + 1)]];
}

const examples = `
Examples:
  heirloom render apps/ --label team=shop --include-templates
  helm template ./chart | heirloom render -n shop --policy team.yaml --with namespaces.yaml
  heirloom render apps/ --policy apps/kustomization.yaml --check`;

export const addRender: AddCommand = (program, context) => {
  program
    .command('render')
    .description('Label manifests without breaking a selector or disturbing a byte')
    .argument('[path...]', 'files, and folders to search; with none, or with -, standard input')
    .option('--label <key=value>', 'set a label on every object (repeatable)', collectPair)
    .option('--annotation <key=value>', 'set an annotation on every object (repeatable)', collectPair)
    .option('--remove-label <key>', 'remove a label from every object (repeatable)', repeated)
    .option('--remove-annotation <key>', 'remove an annotation from every object (repeatable)', repeated)
    .option(
      '--policy <file>',
      "apply Heirloom policies, or kustomize's or Flux's common metadata (repeatable)",
      repeated,
    )
    .option('--with <file>', 'objects to read but not print, such as parents (repeatable)', repeated)
    .option('-n, --namespace <name>', 'where objects that name no namespace will go; it is not written', namespaceName)
    .option('--include-templates', 'also write pod and job templates')
    .option('--include-claim-templates', 'also write volume claim templates')
    .option('--include-selectors', "also write templates, and workloads' and Services' own selectors")
    .option('--in-place', 'replace the files instead of printing')
    .addOption(new Option('--check', 'print a diff, and exit with 1 if a file would change').conflicts('inPlace'))
    .option('--dry-run', 'print the diff of what --in-place would change')
    .addHelpText('after', examples)
    .action(async (paths: string[], flags: RenderFlags) => {
      const { runRender } = await import('../../manifests/files/run.ts');
      if (await runRender(paths, flags, context)) context.reportFindings();
    });
};
