import { type Command, Option } from 'commander';
import type { Client, ClientOptions } from '../kube/client.ts';
import type { ConnectionFlags } from '../kube/connection.ts';
import { repeated } from './arguments.ts';
import type { Context } from './context.ts';

export type { ConnectionFlags };

/** Adds kubectl's connection flags. Each command declares `-n` itself, since its meaning differs. */
export function addConnectionFlags(command: Command): Command {
  const options = [
    new Option('--kubeconfig <file>', 'the kubeconfig to use, in place of $KUBECONFIG or ~/.kube/config'),
    new Option('--context <name>', 'the kubeconfig context to use'),
    new Option('--cluster <name>', 'the kubeconfig cluster to use'),
    new Option('--user <name>', 'the kubeconfig user to use'),
    new Option('--server <url>', 'the address of the API server'),
    new Option('--token <token>', 'a bearer token for the API server'),
    new Option('--certificate-authority <file>', "the authority that signed the server's certificate"),
    new Option('--insecure-skip-tls-verify', "do not check the server's certificate"),
    new Option('--as <user>', 'the user to impersonate'),
    new Option('--as-group <group>', 'a group to impersonate (repeatable)').argParser(repeated),
    new Option('--request-timeout <duration>', 'how long to wait for one request; 0 for no limit (default: 1m)'),
  ];
  for (const option of options) command.addOption(option.helpGroup('Connection options:'));
  return command;
}

/** A client for the cluster that the flags and the environment name. Sends nothing yet. The caller closes it. */
export async function connect(options: ConnectionFlags, context: Context, extra?: ClientOptions): Promise<Client> {
  const { loadConnection } = await import('../kube/connection.ts');
  const { Client } = await import('../kube/client.ts');
  const connection = await loadConnection(options, context.env, { interactive: context.stdin.isTTY === true });
  return new Client(connection, extra);
}
