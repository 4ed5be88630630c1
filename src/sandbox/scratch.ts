import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';

export interface Scratch {
  readonly path: string;
  remove(): Promise<void>;
}

/** Removes the folder once this process has gone. The pause lets the programs that write in it end first. */
const sweepAfterParent = 'read -r _; sleep 1; rm -rf -- "$1"';

/** A private temporary folder that goes away even if this process is killed. */
export async function createScratch(): Promise<Scratch> {
  const path = resolve(tmpdir(), `heirloom-${randomBytes(6).toString('hex')}`);
  const sweeper = spawn('/bin/sh', ['-c', sweepAfterParent, 'sh', path], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const swept = new Promise((done) => sweeper.on('close', done).on('error', done));
  const dismiss = async () => {
    sweeper.kill('SIGKILL');
    await swept;
  };

  try {
    await mkdir(path, { mode: 0o700 });
  } catch (error) {
    await dismiss();
    throw new Error(
      `cannot create ${path} (${(error as NodeJS.ErrnoException).code}). Set TMPDIR to a writable folder.`,
    );
  }
  return { path, remove: () => rm(path, { recursive: true, force: true, maxRetries: 3 }).finally(dismiss) };
}
