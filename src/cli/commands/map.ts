import { Option } from 'commander';
import type { MapRequest } from '../../report/map/run.ts';
import { keyList } from '../arguments.ts';
import type { AddCommand } from '../context.ts';
import { addSnapshotFlags, type SnapshotFlags } from '../flags.ts';

interface Flags extends SnapshotFlags {
  readonly out?: string;
  readonly key?: readonly string[];
  readonly output: MapRequest['format'];
}

const examples = `
Examples:
  heirloom map --out map.html
  heirloom map --out shop.html -n shop --key team
  heirloom map --out trial.html --policy cost.yaml`;

export const addMap: AddCommand = (program, context) => {
  const command = program
    .command('map')
    .description('Draw the graph as one web page that needs no network')
    .option('--out <file>', 'where to write it; - is standard output')
    .option('--key <key>', 'colour by this key, in place of the most used (repeatable)', keyList)
    .addOption(
      new Option('-o, --output <format>', 'the page, or its data').choices(['html', 'json', 'yaml']).default('html'),
    );
  addSnapshotFlags(command, { with: true, from: true })
    .addHelpText('after', examples)
    .action(async (flags: Flags) => {
      const out = flags.out ?? (flags.output === 'html' ? '' : '-');
      if (!out) throw new Error('say where to write the page, as in: heirloom map --out map.html');
      const { withSession } = await import('../session.ts');
      const { checkDestination, writeMap } = await import('../../report/map/run.ts');
      await checkDestination(out);
      await withSession(flags, context, async ({ client, load, terminal }) => {
        const title = client.connection.context ?? 'this cluster';
        const { output: format, key: keys } = flags;
        const request = { out, format, keys, title, time: new Date(), packageRoot: context.packageRoot };
        await writeMap(await load({ sweep: 'never' }), request, terminal);
      });
    });
};
