import { Option } from 'commander';
import { keyList } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags } from '../flags.ts';
import type { MapFlags } from '../map.ts';
import { addSelectionFlags } from '../selection-flags.ts';

const examples = `
Examples:
  heirloom map --out map.html
  heirloom map --out shop.html -n shop --key team
  heirloom map --out pods.html --kind pods --summary    who has how many pods
  heirloom map --out preview.html --policy cost.yaml    how it would look`;

export const addMap: AddCommand = (program, context) => {
  const command = program
    .command('map')
    .description('Draw the graph as one web page that needs no network')
    .option('--out <file>', 'where to write it; - is standard output')
    .option('--key <key>', 'colour by this key, in place of the most used (repeatable)', keyList)
    .option('--summary', 'have the page open on its summary, in place of the graph')
    .addOption(
      new Option('-o, --output <format>', 'the page, or its data').choices(['html', 'json', 'yaml']).default('html'),
    );
  addSelectionFlags(addSnapshotFlags(command, { with: true, from: true }))
    .addHelpText('after', examples)
    .action(async (flags: MapFlags) => (await import('../map.ts')).runMap(flags, context));
};
