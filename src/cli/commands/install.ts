import { join } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { defaultNamespace } from '../../api/names.ts';
import { namespaceName, repeated, wholeNumber } from '../arguments.ts';
import { addConnectionFlags, type ConnectionFlags, connect } from '../connection.ts';
import type { AddCommand, Context } from '../context.ts';

interface InstallFlags extends ConnectionFlags {
  readonly namespace: string;
  readonly image?: string;
  readonly stockImage?: boolean;
  readonly replicas?: number;
  readonly kind?: string[];
  readonly arg?: string[];
  readonly values?: string[];
  readonly crdsOnly?: boolean;
  readonly dryRun?: boolean;
}

function imageName(text: string): string {
  if (!/^\w[-\w./:@]*$/.test(text)) throw new InvalidArgumentError('Give NAME:TAG or NAME@DIGEST.');
  return text;
}

async function run(flags: InstallFlags, context: Context): Promise<void> {
  const { crdManifests, manifests, namespaceManifest, warningsFor } = await import('../../install/manifests.ts');
  const { packProgram, stockImage, withBundle } = await import('../../install/stock-image.ts');
  const { defaultValues, overlay } = await import('../../install/values.ts');
  const { Terminal } = await import('../../report/terminal.ts');
  const { readValues } = await import('../values-files.ts');
  const terminal = new Terminal(context);
  const { namespace, image, replicas, kind: kinds, arg: args } = flags;
  const fromFiles = await readValues(flags.values ?? [], context);
  const hasImage = image !== undefined || (fromFiles.image ?? defaultValues.image) !== defaultValues.image;
  const values = overlay(fromFiles, { image, replicas, kinds, args }) as typeof fromFiles;
  if (!hasImage) values.image = flags.stockImage ? stockImage : defaultValues.image;
  const settings = { namespace, values };
  const objects = flags.stockImage
    ? withBundle(manifests(settings), packProgram(join(context.packageRoot, 'dist')), settings)
    : manifests(settings);
  for (const warning of warningsFor(settings)) terminal.warn(warning);
  if (!hasImage && !flags.stockImage && !flags.crdsOnly) {
    const remedy = 'build and push one, and name it with --image; or for a trial, add --stock-image';
    terminal.warn(`using the image ${values.image}, which is not published: ${remedy}`);
  }

  if (flags.dryRun) {
    const { toYaml } = await import('../../install/yaml.ts');
    terminal.print(
      toYaml([...crdManifests(values), ...(flags.crdsOnly ? [] : [namespaceManifest(settings), ...objects])]),
    );
    return;
  }
  const files = (flags.values ?? []).map((path) => (path === '-' ? '<stdin>' : path));
  const client = await connect(flags, context);
  const { install, installCrds } = await import('../../install/install.ts');
  try {
    await (flags.crdsOnly ? installCrds(client, terminal) : install(client, settings, objects, files, terminal));
  } finally {
    await client.close();
  }
}

const examples = `
Examples:
  heirloom install --stock-image
  heirloom install --image images.example.com/heirloom:1 --values values.yaml
  heirloom install --kind namespaces --kind deployments.apps --dry-run > heirloom.yaml`;

export const addInstall: AddCommand = (program, context) => {
  const crdsOnly = new Option('--crds-only', 'install only the CRDs, for a controller that runs elsewhere');
  const command = program
    .command('install')
    .description('Put Heirloom on a cluster, or upgrade it')
    .option('-n, --namespace <name>', "Heirloom's own namespace", namespaceName, defaultNamespace)
    .option('--image <name>', 'the image that you built from the Dockerfile and pushed', imageName)
    .option('--stock-image', 'for trials: put the program in ConfigMaps, and run it on the official Node image')
    .option('--replicas <n>', 'one leads; the others stand by', wholeNumber(0, 100), 2)
    .option('--kind <plural.group>', 'grant rights on these kinds only (repeatable)', repeated)
    .option('--arg <flag>', 'a flag for "heirloom run", as in --arg=--qps=50 (repeatable)', repeated)
    .option('-f, --values <file>', "the Helm chart's values; flags and later files win (repeatable)", repeated)
    .addOption(crdsOnly.conflicts(['image', 'stockImage', 'replicas', 'kind', 'arg', 'values']))
    .option('--dry-run', 'print the YAML, and change nothing; needs no cluster');
  addConnectionFlags(command)
    .addHelpText('after', examples)
    .action(({ replicas, ...flags }) => {
      // The flag's default must not override a values file.
      const isGiven = command.getOptionValueSource('replicas') === 'cli';
      return run(isGiven ? { ...flags, replicas } : flags, context);
    });
};
