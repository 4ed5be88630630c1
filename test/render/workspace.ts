import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { entryFile, heirloom } from '../support/heirloom.ts';
import { run } from '../support/run.ts';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

/** A temporary folder of files, in which `heirloom` and the given programs are on the PATH. */
export function workspace(files: Record<string, string | Buffer>, programs: string[] = []) {
  const home = mkdtempSync(join(tmpdir(), 'heirloom-render-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  const [cwd, bin] = [join(home, 'work'), join(home, 'bin')];
  for (const folder of [cwd, bin]) mkdirSync(folder);
  symlinkSync(entryFile, join(bin, 'heirloom'));
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  }
  const PATH = [bin, ...programs.map((program) => dirname(program)), process.env.PATH].join(delimiter);
  const env = {
    PATH,
    HOME: home,
    HELM_DATA_HOME: home,
    HELM_CACHE_HOME: home,
    HELM_CONFIG_HOME: home,
    HELM_PLUGINS: undefined,
  };
  return {
    cwd,
    render: (args: string[], options = {}) => heirloom(['render', ...args], { cwd, env, ...options }),
    run: (program: string, args: string[], options = {}) => run(program, args, { cwd, env: { ...env, ...options } }),
    sh: (command: string) => run('sh', ['-c', command], { cwd, env }),
    /** Every file's present text, by name. */
    files: () =>
      Object.fromEntries(
        readdirSync(cwd, { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map((entry) => join(entry.parentPath, entry.name))
          .map((path) => [relative(cwd, path), readFileSync(path, 'utf8')]),
      ),
  };
}
