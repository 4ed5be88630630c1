import { existsSync } from 'node:fs';
import { lstat, mkdir, mkdtemp, readdir, readlink, rm, symlink } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import type { Env } from './child.ts';
import { isProgram } from './programs.ts';

const abandonedAfterMs = 24 * 60 * 60 * 1000;

export function cacheFolder(env: Env): string {
  return resolve(env.HEIRLOOM_CACHE || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), '.cache'), 'heirloom'));
}

/**
 * Returns the cache entry's `bin` folder, which holds `programs`, after calling `install` if it is not there yet.
 *
 * Each install fills a folder of its own, and is published by creating one symbolic link. So nobody sees half an
 * install, there is no lock to go stale, and of two racing installs the first to finish wins. The folder is not
 * renamed, because conda writes its path into what it installs.
 */
export async function cached(
  env: Env,
  name: string,
  programs: readonly string[],
  install: (prefix: string) => Promise<void>,
): Promise<string> {
  const cache = cacheFolder(env);
  const entry = join(cache, name);
  const missingFrom = (prefix: string) => programs.filter((program) => !isProgram(join(prefix, 'bin', program)));
  if (missingFrom(entry).length === 0) return join(entry, 'bin');

  const attempt = await mkdir(cache, { recursive: true })
    .then(() => mkdtemp(join(cache, `.${name}@`)))
    .catch((error: NodeJS.ErrnoException) => {
      throw new Error(`cannot write in ${cache} (${error.code}). Set HEIRLOOM_CACHE to a writable folder.`);
    });
  let published = false;
  try {
    const prefix = join(attempt, 'prefix');
    await install(prefix);
    const missing = missingFrom(prefix);
    if (missing.length > 0) throw new Error(`the install of ${name} brought no ${missing.join(' and no ')}.`);

    // An entry that has lost files, perhaps to a cache cleaner, is replaced.
    const present = await lstat(entry).then(Boolean, () => false);
    if (present && missingFrom(entry).length > 0) await rm(entry, { recursive: true, force: true });
    try {
      await symlink(join(basename(attempt), 'prefix'), entry);
      published = true;
    } catch (error) {
      if (!existsSync(entry)) throw error;
    }
  } finally {
    if (!published) await rm(attempt, { recursive: true, force: true, maxRetries: 3 });
  }
  await sweep(cache, name);
  return join(entry, 'bin');
}

/** Removes what killed installs left, once it is too old to be an install in progress. */
async function sweep(cache: string, name: string): Promise<void> {
  const live = await readlink(join(cache, name)).catch(() => '');
  for (const attempt of await readdir(cache)) {
    if (!attempt.startsWith(`.${name}@`) || live.startsWith(attempt)) continue;
    const stats = await lstat(join(cache, attempt)).catch(() => undefined);
    if (stats && Date.now() - stats.mtimeMs > abandonedAfterMs) {
      await rm(join(cache, attempt), { recursive: true, force: true });
    }
  }
}
