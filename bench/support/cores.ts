// Linux only.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';

function withDescendants(pid: number): number[] {
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return [pid, ...children.flatMap((child) => withDescendants(Number(child)))];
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
