// The real command-line parser, with actions that do nothing.
import type { Command } from 'commander';
import { createProgram } from '../../src/cli/program.ts';

const silent = { write: () => true };

function withoutActions(): { program: Command; commands: Map<string, Command> } {
  const program = createProgram({ stdout: silent, stderr: silent, env: {} });
  const below = (parent: Command, prefix: string) =>
    parent.commands.flatMap((command) => [
      [prefix + command.name(), command.action(() => {})],
      ...below(command, `${prefix}${command.name()} `),
    ]);
  return { program, commands: new Map(below(program, '')) };
}

/** By their whole names, such as `migrate hnc`. */
export const { commands } = withoutActions();

/** What the parser has against these arguments, if anything. */
export function objectionTo(args: readonly string[]): string | undefined {
  try {
    withoutActions().program.parse(args, { from: 'user' });
  } catch (error) {
    return error.exitCode === 0 ? undefined : error.message;
  }
}

/** The arguments of each call of `heirloom` in a shell command. */
export function callsIn(text: string): string[][] {
  const calls = text
    .replaceAll('\\\n', ' ')
    .matchAll(/(?:^|[|&;(] *|\n *)heirloom ((?:'[^']*'|"[^"]*"|[^|&;#>)\n])*)/g);
  return [...calls].map(([, args]) =>
    (args.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? []).map((word) => word.replace(/['"]/g, '')),
  );
}
