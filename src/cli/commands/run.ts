import { InvalidArgumentError, Option } from 'commander';
import { defaultNamespace } from '../../api/names.ts';
import { isShardName, shardNameRule } from '../../api/shards.ts';
import { address, namespaceName, wholeNumber } from '../arguments.ts';
import { addConnectionFlags } from '../connection.ts';
import type { AddCommand } from '../context.ts';
import { reservedKeyOption } from '../flags.ts';
import { memberOptions } from '../member-flags.ts';

function origin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError('Give https://HOST:PORT with no path, such as https://127.0.0.1:9443.');
}

function shardName(name: string): string {
  if (isShardName(name)) return name;
  throw new InvalidArgumentError(`A shard's name is ${shardNameRule}.`);
}

function addressFlag(name: string, description: string, port: number): Option {
  const fallback = `127.0.0.1:${port}`;
  return new Option(`${name} <host:port>`, `${description}; 0 for none`)
    .argParser(address)
    .default(address(fallback), fallback);
}

const examples = `
Examples:
  heirloom install --crds-only && heirloom run
  heirloom run --context staging --concurrency 4 --qps 50`;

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
  for (const option of memberOptions()) command.addOption(option);
  command
    .addOption(
      new Option('--shard <name>', 'serve only the members whose Secret has the label heirloom.dev/shard=NAME')
        .argParser(shardName)
        .conflicts(['member', 'webhookAddress', 'webhookUrl', 'webhookCertDir']),
    )
    .option(
      '--webhook-address <host:port>',
      'where to serve the admission webhooks; without it there are none',
      address,
    )
    .option('--webhook-url <url>', 'where the API server reaches the webhooks, if not through their Service', origin)
    .option('--webhook-cert-dir <folder>', 'serve tls.crt and tls.key from here, in place of certificates of its own')
    .option('--leader-elect', 'write only while holding the Lease "heirloom" in its namespace; for several replicas')
    .addOption(new Option('--lease-seconds <n>').argParser(wholeNumber(2, 600)).hideHelp());
  addConnectionFlags(command)
    .addHelpText('after', examples)
    .action(async (flags) => (await import('../run/serve.ts')).serve(flags, context));
};
