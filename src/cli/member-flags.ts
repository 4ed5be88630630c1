import { InvalidArgumentError, Option } from 'commander';
import { labelValueProblem, labelValueRule } from '../api/keys.ts';
import { defaultHubName, localCluster } from '../api/names.ts';

/** A cluster's name must be a label value, because a member Secret gives the name in a label. */
function clusterName(name: string): string {
  if (!name || labelValueProblem(name))
    throw new InvalidArgumentError(`A cluster's name must be a label value that is not empty: ${labelValueRule}.`);
  return name;
}

function member(text: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, name, context] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!name || !context) throw new InvalidArgumentError('Expected NAME=CONTEXT, such as edge-1=kind-edge-1.');
  if (name === localCluster) throw new InvalidArgumentError(`"${localCluster}" is the hub; choose another name.`);
  if (earlier.has(name)) throw new InvalidArgumentError(`The member ${name} is already given.`);
  return new Map([...earlier, [clusterName(name), context]]);
}

/** The flags `--member` and `--hub-name`. The first is parsed into a map from member names to contexts. */
export function memberOptions(): Option[] {
  return [
    new Option('--member <name=context>', 'a member cluster (repeatable)').argParser(member),
    new Option('--hub-name <name>', `the hub's name in members' ledgers (default: ${defaultHubName})`).argParser(
      clusterName,
    ),
  ];
}

/** Says which `--member` a failure to connect is about. */
export function asMember<T>(name: string, connecting: Promise<T>): Promise<T> {
  return connecting.catch((error: Error) => Promise.reject(new Error(`--member ${name}: ${error.message}`)));
}
