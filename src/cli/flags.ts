import { type Command, Option } from 'commander';
import { defaultNamespace } from '../api/names.ts';
import type { Format } from '../report/data.ts';
import { namespaceName, repeated } from './arguments.ts';
import { addConnectionFlags, type ConnectionFlags } from './connection.ts';
import { memberOptions } from './member-flags.ts';

/** The flags of the commands that read a cluster once. */
export interface SnapshotFlags extends ConnectionFlags {
  readonly namespace?: string;
  readonly policy?: readonly string[];
  readonly with?: readonly string[];
  readonly from?: readonly string[];
  readonly reservedKey?: readonly string[];
  /** The kubeconfig context of each member, by the member's name. */
  readonly member?: ReadonlyMap<string, string>;
  readonly hubName?: string;
  readonly heirloomNamespace?: string;
}

interface FlagChoices {
  /** The help for `-n`, or false to leave it out. By default the flags of `addScopeFlags` are added. */
  readonly namespace?: string | false;
  /** The help for `--policy`, or false to leave it out. */
  readonly policy?: string | false;
  readonly with?: boolean;
  /** Whether manifests may stand for the cluster, as they can for a command that writes nothing. */
  readonly from?: boolean;
}

/** Adds `-n`, which narrows a command that covers all namespaces, and `-A`, which kubectl's users expect. */
export function addScopeFlags(command: Command): Command {
  return command
    .option('-n, --namespace <name>', 'only this namespace', namespaceName)
    .addOption(new Option('-A, --all-namespaces', 'all namespaces, which is the default').conflicts('namespace'));
}

export function reservedKeyOption(): Option {
  return new Option('--reserved-key <glob>', 'a key that no rule may write (repeatable)').argParser(repeated);
}

function fromOption(): Option {
  return new Option('--from <path>', 'read these manifests in place of a cluster (repeatable)')
    .argParser(repeated)
    .conflicts(['member', 'kubeconfig', 'context', 'cluster', 'user', 'server', 'token', 'as', 'asGroup']);
}

/** Adds the flags that `withSession` reads, the connection flags included. */
export function addSnapshotFlags(command: Command, choices: FlagChoices = {}): Command {
  const { namespace, policy = 'use these policies in place of installed ones of the same name' } = choices;
  if (policy) command.option('--policy <file>', `${policy} (repeatable)`, repeated);
  if (choices.with) command.option('--with <file>', 'act as if these objects were applied (repeatable)', repeated);
  if (choices.from) command.addOption(fromOption());
  if (namespace === undefined) addScopeFlags(command);
  else if (namespace) command.option('-n, --namespace <name>', namespace, namespaceName);

  const shared = [
    reservedKeyOption(),
    ...memberOptions(),
    new Option('--heirloom-namespace <name>', `where Heirloom runs (default: ${defaultNamespace})`).argParser(
      namespaceName,
    ),
  ];
  for (const option of shared) command.addOption(option.helpGroup('Options that should match the controller:'));
  return addConnectionFlags(command);
}

export function outputOption(...more: string[]): Option {
  return new Option('-o, --output <format>', 'the output format')
    .choices(['text', 'json', 'yaml', ...more])
    .default('text');
}

/** The flags of the commands that print changes. */
export interface ChangeFlags extends SnapshotFlags {
  readonly output: Format;
  readonly all?: boolean;
  readonly dryRun?: boolean;
}

export const allHelp = 'list every object, and fold nothing';
export const dryRunHelp = 'print what would be done, and write nothing';
