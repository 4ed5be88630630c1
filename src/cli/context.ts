import type { Command } from 'commander';

/** All that a command may know of the process. Only `main.ts` reads the real one. */
export interface Context {
  readonly stdin: NodeJS.ReadStream;
  /** For the command's result. */
  readonly stdout: NodeJS.WriteStream;
  /** For progress, notices, logs and errors. */
  readonly stderr: NodeJS.WriteStream;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The folder that holds package.json, dist/ and examples/. */
  readonly packageRoot: string;
  /** The arguments that start this program again: Node and the entry file. */
  readonly self: readonly [string, string];
  /** From this call on, SIGINT, SIGTERM and SIGHUP abort the signal instead of ending the process. */
  stopSignal(): AbortSignal;
  /** Sets the exit status to 1, for differences or findings. To exit with status 2, throw an Error. */
  reportFindings(): void;
}

/** Adds one command. Its action imports the code that does the work on demand, which keeps `--help` quick. */
export type AddCommand = (program: Command, context: Context) => void;
