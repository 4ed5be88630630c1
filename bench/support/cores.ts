// Linux only.
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';

function withDescendants(root: number): number[] {
  const table = execFileSync('ps', ['-e', '-o', 'pid=,ppid=,comm='], { encoding: 'utf8' });
  const processes = [...table.matchAll(/(\d+) +(\d+) (.*)/g)].filter(([, , , name]) => name !== 'ps');
  const found = new Set([root]);
  for (const parent of found)
    for (const [, pid, ppid] of processes) if (Number(ppid) === parent) found.add(Number(pid));
  return [...found];
}

function pin(pid: number, cores: string): void {
  execFileSync('taskset', ['--all-tasks', '--cpu-list', '--pid', cores, String(pid)]);
}

/** Does some work while one child has a core to itself, as if the control plane were on another machine. */
export async function withOwnCore<T>(child: number, work: () => Promise<T>): Promise<T> {
  const last = cpus().length - 1;
  const all = withDescendants(process.pid);
  for (const pid of all) pin(pid, pid === child ? String(last) : `0-${last - 1}`);
  try {
    return await work();
  } finally {
    for (const pid of all) pin(pid, `0-${last}`);
  }
}
