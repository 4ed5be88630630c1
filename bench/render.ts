// `heirloom render --include-templates` against `kustomize build`, as whole processes on the same file.
// Run from the repository's root, after `npm run build`.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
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

const deployment = (name: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app: ${name}
spec:
  replicas: 2 # one a zone
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: app
          image: example.com/${name}:1.4.2
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef:
                name: ${name}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
`;
const service = (name: string) => `apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app: ${name}
  ports:
    - port: 80
      targetPort: 8080
`;
const configMap = (name: string) => `apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
data:
  LOG_LEVEL: info
  UPSTREAM: "http://${name}:80"
`;

function manifests(size: number): string {
  const apps = Array.from({ length: Math.ceil(size / 3) }, (_, index) => `app-${index}`);
  return apps
    .flatMap((name) => [deployment(name), service(name), configMap(name)])
    .slice(0, size)
    .join('---\n');
}

/**
 * Seconds for one run, which must have labelled every object and template, or the limit if it is stopped there.
 * NODE_* variables would slow Node's start.
 */
function time(program: string, args: string[], size: number, limit?: number): number {
  const start = performance.now();
  const timeout = limit && Math.ceil(limit * 1000);
  const { status, stdout, stderr } = spawnSync(program, args, { maxBuffer: 2 ** 30, env: {}, timeout });
  const seconds = (performance.now() - start) / 1000;
  if (limit && seconds >= limit) return limit;
  const written = stdout.toString().split('team: shop').length - 1;
  if (status !== 0 || written !== size + Math.ceil(size / 3))
    throw new Error(`${program} wrote ${written} labels: ${stderr}`);
  return seconds;
}

export default async function run(): Promise<void> {
  const kustomize = await condaTool('kustomize=5.8', 'kustomize');
  const folder = mkdtempSync(join(tmpdir(), 'heirloom-bench-'));
  const [input, probe, peak] = [join(folder, 'all.yaml'), join(folder, 'probe.cjs'), join(folder, 'peak')];
  const render = [resolve('dist/heirloom.js'), 'render', input, '--label', 'team=shop', '--include-templates'];
  try {
    writeFileSync(
      probe,
      `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
    );
    writeFileSync(
      join(folder, 'kustomization.yaml'),
      'resources: [all.yaml]\nlabels: [{pairs: {team: shop}, includeTemplates: true}]\n',
    );
    const row = table(
      'Objects',
      '`heirloom render`',
      'Per 1,000',
      'Peak RSS',
      '`kustomize build`',
      'Times as fast',
      'Target',
    );
    for (const size of sizes) {
      writeFileSync(input, manifests(size));
      const target = targets.get(size);
      // An untimed run gives the memory, and warms the file cache.
      const first = time(process.execPath, ['-r', probe, ...render], size);
      // Once kustomize is well past the target, the rest of its minutes would tell nothing more.
      const limit = target && !whole ? Math.max(20, first * target * 1.3) : undefined;
      const [ours, theirs]: [number[], number[]] = [[], []];
      for (let round = 0; round < roundsAt(size); round++) {
        ours.push(time(process.execPath, render, size));
        if (target) theirs.push(time(kustomize, ['build', folder], size, limit));
      }
      const [seconds, reference] = [median(ours), median(theirs)];
      const over = reference === limit ? 'over ' : '';
      row(
        count(size),
        `${seconds.toFixed(2)} s`,
        `${((seconds / size) * 1000).toFixed(2)} s`,
        `${Math.round(Number(readFileSync(peak, 'utf8')) / 1024)} MiB`,
        ...(target
          ? [
              `${over}${reference.toFixed(2)} s`,
              `${over}${(reference / seconds).toFixed(2)}`,
              `${Number(target.toFixed(2))}: ${reference / seconds >= target ? 'met' : over ? 'not shown' : 'missed'}`,
            ]
          : ['not run', '', '']),
      );
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
