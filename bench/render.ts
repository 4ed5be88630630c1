// `heirloom render --include-templates` as a whole process: against `kustomize build`, and on each form of input.
// Run from the repository's root, after `npm run build`.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { forms } from '../src/manifests/testing/forms.ts';
import { condaTool } from '../test/support/tools.ts';
import { count, median, rounds, table } from './support/figures.ts';

const sizes = (process.env.BENCH_RENDER_SIZES ?? '100,2000,5000,20000,50000').split(',').map(Number);
/** Whether kustomize always runs to its end. */
const whole = Boolean(process.env.BENCH_RENDER_WHOLE);
/** The least that kustomize's time may be, as a multiple of Heirloom's. kustomize is quadratic, and runs at no other size. */
const targets = new Map([
  [100, 1 / 3],
  [2000, 5],
  [5000, 50],
]);
/** A short run is noisy and cheap, so there are more of them. */
const roundsAt = (size: number) => (size <= 100 ? 21 : rounds);

/** The shell's `time` counts all the threads of any program. `$0` is a limit in CPU-seconds. */
const timed = 'TIMEFORMAT="%3U %3S"; ulimit -t $0; time "$@"';

/**
 * CPU-seconds for one run, which must have labelled every object, or the limit if it is stopped there.
 * NODE_* variables would slow Node's start.
 */
function cpu(command: string[], size: number, limit?: number): number {
  const args = ['--norc', '-c', timed, String(limit ?? 'unlimited'), ...command];
  const { status, stdout, stderr } = spawnSync('/bin/bash', args, { maxBuffer: 2 ** 30, env: {} });
  const [user = 0, system = 0] = stderr.toString().trim().split(/\s/).slice(-2).map(Number);
  if (limit && status !== 0 && user + system > limit - 1) return limit;
  const written = stdout.toString().match(/team"?: ?"?shop/g)?.length ?? 0;
  if (status !== 0 || written < size) throw new Error(`${command[0]} wrote ${written} labels: ${stderr}`);
  return user + system;
}

const render = (input: string) => [
  resolve('dist/heirloom.js'),
  'render',
  input,
  '--label',
  'team=shop',
  '--include-templates',
];

/** One run of Heirloom, with its peak RSS in MiB. */
function probed(input: string, size: number, ...flags: string[]): { seconds: number; peak: number } {
  const [probe, peak] = [`${input}.cjs`, `${input}.peak`];
  writeFileSync(
    probe,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
  );
  const seconds = cpu([process.execPath, ...flags, '-r', probe, ...render(input)], size);
  return { seconds, peak: Math.round(Number(readFileSync(peak, 'utf8')) / 1024) };
}

async function againstKustomize(folder: string): Promise<void> {
  const kustomize = await condaTool('kustomize=5.8', 'kustomize');
  const input = join(folder, 'all.yaml');
  writeFileSync(
    join(folder, 'kustomization.yaml'),
    'resources: [all.yaml]\nlabels: [{pairs: {team: shop}, includeTemplates: true}]\n',
  );
  const row = table('Objects', '`heirloom render`', 'Peak RSS', '`kustomize build`', 'Times as fast', 'Target');
  for (const size of sizes) {
    writeFileSync(input, forms['Separate YAML documents'](size));
    const target = targets.get(size);
    // This run also warms the file cache.
    const first = probed(input, size);
    // Once kustomize is well past the target, the rest of its minutes would tell nothing more.
    const limit = target && !whole ? Math.ceil(Math.max(20, first.seconds * target * 1.3)) : undefined;
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < roundsAt(size); round++) {
      ours.push(cpu([process.execPath, ...render(input)], size));
      if (target && theirs[0] !== (limit ?? 0)) theirs.push(cpu([kustomize, 'build', folder], size, limit));
    }
    const [seconds, reference] = [median(ours), median(theirs)];
    const over = reference === limit ? 'over ' : '';
    row(
      count(size),
      `${seconds.toFixed(3)} s`,
      `${first.peak} MiB`,
      ...(target
        ? [
            `${over}${reference.toFixed(3)} s`,
            `${over}${(reference / seconds).toFixed(2)}`,
            `${Number(target.toFixed(2))}: ${reference / seconds >= target ? 'met' : over ? 'not shown' : 'missed'}`,
          ]
        : ['not run', '', '']),
    );
  }
}

/** Each form at 20,000 objects, and then at just under the limit of one document, on a heap of 512 MiB. */
function byForm(folder: string): void {
  const size = 20_000;
  const inputs = Object.entries(forms).map(([name, write], index) => {
    const path = join(folder, `form-${index}`);
    writeFileSync(path, write(size));
    return { name, write, path, bytes: statSync(path).size, times: [] as number[], peaks: [] as number[] };
  });
  for (let round = 0; round < rounds; round++) {
    for (const { path, times, peaks } of inputs) {
      const { seconds, peak } = probed(path, size);
      times.push(seconds);
      peaks.push(peak);
    }
  }
  const row = table(
    'Form',
    'Size',
    'CPU',
    'Peak RSS',
    'CPU a byte (target 3)',
    'RSS a byte (target 2)',
    'Peak RSS at 31 MiB',
  );
  const [first] = inputs;
  for (const input of inputs) {
    const { name, write, path, bytes, times, peaks } = input;
    const ratio = (of: 'times' | 'peaks') =>
      first ? (median(input[of]) / bytes / (median(first[of]) / first.bytes)).toFixed(2) : '';
    const most = Math.floor((size * 31 * 2 ** 20) / bytes);
    writeFileSync(path, write(most));
    const { peak } = probed(path, most, '--max-old-space-size=512');
    const cost = [`${median(times).toFixed(1)} s`, `${median(peaks)} MiB`, ratio('times'), ratio('peaks')];
    row(name, `${(bytes / 1e6).toFixed(0)} MB`, ...cost, `${peak} MiB`);
  }
}

export default async function run(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'heirloom-bench-'));
  try {
    await againstKustomize(folder);
    byForm(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
