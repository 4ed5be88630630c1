import { InvalidArgumentError, Option } from 'commander';
import { defaultNamespace } from '../../api/names.ts';
import { namespaceName, repeated, wholeNumber } from '../arguments.ts';
import { addConnectionFlags, type ConnectionFlags, connect } from '../connection.ts';
import type { AddCommand, Context } from '../context.ts';

interface InstallFlags extends ConnectionFlags {
  readonly namespace: string;
  readonly image?: string;
  readonly replicas: number;
  readonly kind?: string[];
  readonly arg?: string[];
  readonly crdsOnly?: boolean;
  readonly dryRun?: boolean;
}

function imageName(text: string): string {
  if (!/^\w[-\w./:@]*$/.test(text)) throw new InvalidArgumentError('Give NAME:TAG or NAME@DIGEST.');
  return text;
}

async function run(flags: InstallFlags, context: Context): Promise<void> {
  const { allManifests, crdManifests, defaultSettings } = await import('../../install/manifests.ts');
  const { parseKinds } = await import('../../install/rbac.ts');
  const { Terminal } = await import('../../report/terminal.ts');
  const terminal = new Terminal(context);
  const { namespace, replicas, image = defaultSettings.image, arg: args = [] } = flags;
  const settings = { ...defaultSettings, namespace, replicas, image, args, kinds: parseKinds(flags.kind ?? []) };
  if (!flags.image && !flags.crdsOnly)
    terminal.warn(`using the image ${image}, which is not published: build and push one, and name it with --image`);

  if (flags.dryRun) {
    const { toYaml } = await import('../../install/yaml.ts');
    terminal.print(toYaml(flags.crdsOnly ? crdManifests() : allManifests(settings)));
    return;
  }
  const client = await connect(flags, context);
  const { install, installCrds } = await import('../../install/install.ts');
  try {
    await (flags.crdsOnly ? installCrds(client, terminal) : install(client, settings, terminal));
  } finally {
    await client.close();
  }
}

const examples = `
Examples:
  heirloom install --image images.example.com/heirloom:1
  heirloom install --kind namespaces --kind deployments.apps --dry-run > heirloom.yaml`;

export const addInstall: AddCommand = (program, context) => {
  const crdsOnly = new Option('--crds-only', 'install only the CRDs, for a controller that runs elsewhere');
  const command = program
    .command('install')
    .description('Put Heirloom on a cluster, or upgrade it')
    .option('-n, --namespace <name>', "Heirloom's own namespace", namespaceName, defaultNamespace)
    .option('--image <name>', 'the image that you built from the Dockerfile and pushed', imageName)
    .option('--replicas <n>', 'one leads; the others stand by', wholeNumber(0, 100), 2)
    .option('--kind <plural.group>', 'grant rights on these kinds only (repeatable)', repeated)
    .option('--arg <flag>', 'a flag for "heirloom run", as in --arg=--qps=50 (repeatable)', repeated)
    .addOption(crdsOnly.conflicts(['image', 'replicas', 'kind', 'arg']))
    .option('--dry-run', 'print the YAML, and change nothing; needs no cluster');
  addConnectionFlags(command)
    .addHelpText('after', examples)
    .action((flags) => run(flags, context));
};
