// A reader of the manual: a sandbox, and a terminal in a clone in which to type a page's commands.
import { cpSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { startOwnSandbox } from '../cluster/sandbox-user.ts';
import { noExtraCertificates } from '../support/heirloom.ts';
import { run } from '../support/run.ts';
import { condaTool } from '../support/tools.ts';
import { arrangementFor } from './arrangements.ts';
import { commandsOf } from './pages.ts';

/** All of the output, however it is wrapped and aligned. `…` stands for any text. */
function asShown(output: string) {
  const escaped = output.trim().replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  return expect.stringMatching(new RegExp(`^${escaped.replace(/\s*…\s*/g, '.*').replace(/\s+/g, '\\s+')}\\s*$`, 's'));
}

export async function startReader(...flags: string[]) {
  const sandbox = await startOwnSandbox(...flags);
  afterAll(sandbox.remove);
  const [clone, bin] = [join(sandbox.folder, 'clone'), join(sandbox.folder, 'bin')];
  const env = { ...noExtraCertificates, HOME: sandbox.folder, PATH: `${bin}:${process.env.PATH}` };
  // Helm and kubectl would otherwise keep files in the developer's own folders.
  for (const name of Object.keys(process.env)) if (/^(XDG|HELM)_/.test(name)) env[name] = undefined;
  for (const folder of ['examples', 'charts']) cpSync(folder, join(clone, folder), { recursive: true });
  mkdirSync(bin);

  /** Another terminal, in a clone, with the lines that the sandbox printed for it. */
  async function shell(script: string, stdin = '') {
    const lines = ['exec 2>&1', ...sandbox.log().match(/^ *export .*/gm), script];
    const { status, stdout } = await run('bash', ['-eo', 'pipefail', '-c', lines.join('\n')], {
      cwd: clone,
      env,
      stdin,
    });
    return { status, output: stdout };
  }

  async function type(script: string, expected = 0, stdin = '') {
    const { status, output } = await shell(script, stdin);
    expect(status, `${script}\n${output}`).toBe(expected);
    return output;
  }

  async function follow(page: string) {
    for (const { text, output } of commandsOf(page)) {
      const { notRun, given, status = 0, helm } = arrangementFor(page, text);
      if (notRun) continue;
      if (given) await type(given);
      const path = helm ? `PATH='${dirname(await condaTool(`kubernetes-helm=${helm}`, 'helm'))}':$PATH\n` : '';
      // A reader is slower than a test: what the page shows may take the controller a moment.
      if (output)
        await expect.poll(() => shell(path + text), { message: text }).toEqual({ status, output: asShown(output) });
      else await type(path + text, status);
    }
  }

  return { sandbox, clone, bin, type, follow };
}
