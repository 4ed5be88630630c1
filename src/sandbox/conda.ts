import { basename, dirname } from 'node:path';
import { type Env, runChild } from './child.ts';
import { findOnPath } from './programs.ts';

export interface InstallOptions {
  readonly env: Env;
  readonly progress: (line: string) => void;
  readonly signal?: AbortSignal;
}

/** The quickest conda tool on PATH. */
export function findConda(env: Env): string | undefined {
  return findOnPath('micromamba', env) ?? findOnPath('mamba', env) ?? findOnPath('conda', env);
}

/** Creates the environment `prefix` from conda-forge alone, whatever channels the user has set up. */
export async function installFromConda(
  conda: string,
  specs: readonly string[],
  prefix: string,
  { env, progress, signal }: InstallOptions,
): Promise<void> {
  const name = basename(conda);
  progress(`Installing ${specs.join(', ')} from conda-forge with ${name}`);
  const started = performance.now();
  const ticker = setInterval(() => {
    progress(`  still installing (${Math.round((performance.now() - started) / 1000)} s)`);
  }, 10_000);
  const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  try {
    // Its temporary files go beside the prefix, and so are removed with an interrupted install.
    await runChild(name, [conda, 'create', ...flags, ...specs], { env: { ...env, TMPDIR: dirname(prefix) }, signal });
  } finally {
    clearInterval(ticker);
  }
}
