import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { printable } from '../util/printable.ts';

export type Env = Readonly<Record<string, string | undefined>>;

interface Ending {
  readonly status: number | null;
  readonly signal: NodeJS.Signals | null;
}

/** A program that cannot outlive this process, however this process ends. */
export interface Child {
  readonly name: string;
  readonly pid: number | undefined;
  /** Settles once the program has ended and all its output is read. Never rejects. */
  readonly ended: Promise<Ending>;
  running(): boolean;
  /** The end of standard output and standard error, interleaved. */
  log(): string;
  /** Says how the program ended, with the last lines of its log. */
  obituary(): string;
  /** Sends the signal, and SIGKILL if the program is still there after `graceMs`. */
  stop(signal?: NodeJS.Signals, graceMs?: number): Promise<Ending>;
}

interface ChildOptions {
  readonly env: Env;
  /** How many characters of the log to keep. */
  readonly logLimit?: number;
  readonly onOutput?: (text: string) => void;
}

/**
 * The shell forks a watchdog and then becomes the program. The watchdog reads a pipe that only this process holds
 * open, so it wakes even after a SIGKILL, and ends the program's whole process group. Node closes the pipe too when
 * the program exits, which clears away the watchdog and anything that the program started.
 */
const tether = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-';

/** The program gets a process group of its own, so Ctrl-C reaches only this process, which stops things in order. */
export function startChild(name: string, command: readonly string[], options: ChildOptions): Child {
  const { env, logLimit = 64_000, onOutput } = options;
  const child = spawn('/bin/sh', ['-c', tether, 'sh', ...command], { env, detached: true });
  let log = '';
  let ending: Ending | undefined;

  const record = (text: string) => {
    log += text;
    if (log.length > 2 * logLimit) log = log.slice(-logLimit);
    onOutput?.(text);
  };
  child.stdout.setEncoding('utf8').on('data', record);
  child.stderr.setEncoding('utf8').on('data', record);
  child.on('error', (error) => record(`${error.message}\n`));
  const ended = new Promise<Ending>((resolve) => {
    child.on('close', (status, signal) => {
      ending = { status, signal };
      resolve(ending);
    });
  });

  return {
    name,
    pid: child.pid,
    ended,
    running: () => ending === undefined,
    log: () => log,
    obituary() {
      const how = ending?.signal ? `was ended by ${ending.signal}` : `ended with status ${ending?.status}`;
      return `${name} ${how}.${logTail(log)}`;
    },
    async stop(signal = 'SIGKILL', graceMs = 5_000) {
      child.kill(signal);
      const timer = setTimeout(() => child.kill('SIGKILL'), graceMs);
      return await ended.finally(() => clearTimeout(timer));
    },
  };
}

/** Runs a program to its end and returns its output. Throws if it fails. An abort ends it first. */
export async function runChild(
  name: string,
  command: readonly string[],
  options: ChildOptions & { readonly signal?: AbortSignal },
): Promise<string> {
  const { signal } = options;
  signal?.throwIfAborted();
  const child = startChild(name, command, options);
  const stop = () => void child.stop();
  signal?.addEventListener('abort', stop);
  const { status } = await child.ended;
  signal?.removeEventListener('abort', stop);
  signal?.throwIfAborted();
  if (status !== 0) throw new Error(child.obituary());
  return child.log();
}

const patienceMs = 120_000;

/**
 * Polls until `probe` is true. A probe that throws counts as "not yet". `subject` is what is waited on: a name, or a
 * child, whose end is an error at once.
 */
export async function waitFor(
  subject: Child | string,
  goal: string,
  probe: () => Promise<boolean>,
  signal?: AbortSignal,
): Promise<void> {
  const child = typeof subject === 'string' ? undefined : subject;
  const deadline = performance.now() + patienceMs;
  for (let lastFailure = ''; ; await sleep(50)) {
    signal?.throwIfAborted();
    if (child && !child.running()) throw new Error(child.obituary());
    try {
      if (await probe()) return;
    } catch (error) {
      lastFailure = ` (${error instanceof Error ? error.message : error})`;
    }
    if (performance.now() > deadline) {
      const waited = `waited ${patienceMs / 1000} seconds for ${child?.name ?? subject} to ${goal}`;
      throw new Error(`${waited}${lastFailure}.${child ? logTail(child.log()) : ''}`);
    }
  }
}

function logTail(log: string): string {
  if (log.trim() === '') return ' Its log is empty.';
  const lines = log.trimEnd().split(/\r?\n/).slice(-15);
  return ` Its log ends:\n${lines.map((line) => `  ${printable(line.slice(0, 400))}`).join('\n')}`;
}
