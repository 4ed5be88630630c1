import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { waitFor } from '../../src/sandbox/child.ts';
import { createScratch } from '../../src/sandbox/scratch.ts';
import { startHeirloom } from '../support/heirloom.ts';
import { run } from '../support/run.ts';
import { kubernetesTools } from '../support/tools.ts';

/** Starts `heirloom sandbox` for a user with a home, a kubeconfig and a temporary folder of their own. */
export async function startOwnSandbox(...flags: string[]) {
  const scratch = await createScratch();
  const [HOME, TMPDIR] = [join(scratch.path, 'home'), join(scratch.path, 'tmp')];
  const KUBECONFIG = join(HOME, '.kube', 'config');
  mkdirSync(dirname(KUBECONFIG), { recursive: true });
  mkdirSync(TMPDIR);
  writeFileSync(KUBECONFIG, 'their own');
  const HEIRLOOM_TOOLS = join(scratch.path, 'tools');
  mkdirSync(HEIRLOOM_TOOLS);
  for (const tool of Object.values(await kubernetesTools())) symlinkSync(tool, join(HEIRLOOM_TOOLS, basename(tool)));
  // With neither kubectl nor heirloom on PATH, the sandbox has to supply them.
  const sandbox = startHeirloom(['sandbox', ...flags], {
    HOME,
    TMPDIR,
    KUBECONFIG,
    HEIRLOOM_TOOLS,
    PATH: scratch.path,
  });

  /** Its children and their watchdogs: all in a process group that one of its children has led. */
  const groups = new Set<string>();
  async function processes() {
    const { stdout } = await run('ps', ['-Aww', '-o', 'pid=,ppid=,pgid=,stat=,args=']);
    const all = stdout.split('\n').map((line) => {
      const [pid, parent, group, state = '', ...args] = line.trim().split(/\s+/);
      return { pid: Number(pid), parent: Number(parent), group, state, command: args.join(' ') };
    });
    for (const { pid, parent } of all) if (parent === sandbox.pid) groups.add(String(pid));
    return all.filter(
      ({ group, state, command }) => (groups.has(group) || command.includes(TMPDIR)) && state[0] !== 'Z',
    );
  }
  const find = async (text: string) =>
    (await processes()).find(({ parent, command }) => parent === sandbox.pid && command.includes(text));

  return {
    ...sandbox,
    folder: scratch.path,
    remove: () => sandbox.stop().then(scratch.remove),
    find,
    says: (text: string) => waitFor(sandbox, `say "${text}"`, async () => sandbox.log().includes(text)),
    runs: (text: string) => waitFor(sandbox, `run ${text}`, async () => Boolean(await find(text))),
    leftovers: async () => [...(await processes()).map(({ command }) => command), ...readdirSync(TMPDIR)],
    home: () => [readdirSync(HOME, { recursive: true }), readFileSync(KUBECONFIG, 'utf8')],
  };
}

export const untouchedHome = [['.kube', '.kube/config'], 'their own'];
