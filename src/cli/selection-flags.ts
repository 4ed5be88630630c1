import { type Command, InvalidArgumentError } from 'commander';
import { commaList } from './arguments.ts';

/** The flags that narrow what survey, audit and the map count. */
export interface SelectionFlags {
  readonly kind?: readonly string[];
  readonly exemptNamespace?: readonly string[];
}

function namespaceGlobs(text: string, earlier?: readonly string[]): string[] {
  const globs = commaList(text, earlier);
  if (globs.every((glob) => /^[-a-z0-9*]+$/.test(glob))) return globs;
  throw new InvalidArgumentError('Give the name of a namespace, in lower case. "*" matches any run of characters.');
}

export function addSelectionFlags(command: Command): Command {
  return command
    .option('--kind <kind>', 'look only at this kind (repeatable)', commaList)
    .option('--exempt-namespace <glob>', 'leave out these namespaces (repeatable)', namespaceGlobs);
}
