import { Option } from 'commander';
import { defaultNamespace } from '../../api/names.ts';
import { address, namespaceName, wholeNumber } from '../arguments.ts';
import { addConnectionFlags } from '../connection.ts';
import type { AddCommand } from '../context.ts';
import { reservedKeyOption } from '../flags.ts';
import { admission } from '../run/admission.ts';
import { leadership } from '../run/leadership.ts';
import { members } from '../run/members.ts';

/** Leadership comes last: nothing is written until the others have started. */
const parts = [members, admission, leadership];

function addressFlag(name: string, description: string, port: number): Option {
  const fallback = `127.0.0.1:${port}`;
  return new Option(`${name} <host:port>`, `${description}; 0 for none`)
    .argParser(address)
    .default(address(fallback), fallback);
}

export const addRun: AddCommand = (program, context) => {
  const command = program
    .command('run')
    .description('Run the controller')
    .option('-n, --namespace <name>', "Heirloom's own namespace", namespaceName, defaultNamespace)
    .addOption(addressFlag('--health-address', 'where to serve /healthz and /readyz', 8081))
    .addOption(addressFlag('--metrics-address', 'where to serve /metrics', 8080))
    .option('--concurrency <n>', 'writes in flight, in each cluster', wholeNumber(1, 1024), 16)
    .option('--qps <n>', 'requests a second to each cluster; 0 for no limit', wholeNumber(0, 1_000_000), 0)
    .addOption(reservedKeyOption())
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .addOption(new Option('--silence-seconds <n>').argParser(wholeNumber(1, 3600)).hideHelp());
  for (const part of parts) part.addFlags(command);
  addConnectionFlags(command)
    .addHelpText(
      'after',
      '\nExamples:\n  heirloom install --crds-only && heirloom run\n  heirloom run --context staging --concurrency 4 --qps 50',
    )
    .action(async (flags) => {
      const { serve } = await import('../run/serve.ts');
      await serve(flags, parts, context);
    });
};
