// A real control plane, the built controller, and a bare client to compare it with.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { Pool } from 'undici';
import { startChild, waitFor } from '../../src/sandbox/child.ts';
import { type ControlPlane, startControlPlane } from '../../src/sandbox/control-plane.ts';
import { freePort } from '../../src/sandbox/ports.ts';
import { probe } from '../../src/sandbox/probe.ts';
import { inParallel as atOnce } from '../../src/util/parallel.ts';
import { kubernetesTools } from '../../test/support/tools.ts';
import { nodeFlags } from './node-flags.ts';

/** Another build, such as the last release, can be measured in place of this one. */
const program = process.env.BENCH_PROGRAM ?? 'dist/heirloom.js';
/** The controller's default. */
const inFlight = 16;
export const metadataList = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

export function inParallel<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  return atOnce(items, inFlight, async (item) => void (await work(item)));
}

export function pathOf({ apiVersion, kind, metadata }, named = true): string {
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}${scope}/${plural}${named ? `/${metadata.name}` : ''}`;
}

/** The most memory that a process has had resident, on Linux. */
export function peakMiB(pid: number | undefined): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export class Rig {
  readonly plane: ControlPlane;
  readonly pool: Pool;

  /** There is no controller manager: it would take a share of the cores from whichever side it met. */
  static async start(): Promise<Rig> {
    const apiServerFlags = ['--disable-admission-plugins=ServiceAccount', '--etcd-compaction-interval=1m'];
    const rig = new Rig(await startControlPlane(await kubernetesTools(), { controllerManager: false, apiServerFlags }));
    execFileSync(process.execPath, [program, 'install'], {
      env: { KUBECONFIG: rig.plane.kubeconfig },
      stdio: 'ignore',
    });
    return rig;
  }

  constructor(plane: ControlPlane) {
    this.plane = plane;
    this.pool = new Pool(plane.url, { connect: { ca: plane.ca }, connections: 64 });
  }

  async stop(): Promise<void> {
    await this.pool.destroy();
    await this.plane.stop();
  }

  async open(method: string, path: string, body?: object, accept = 'application/json') {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${this.plane.token}`, 'content-type': type, accept };
    const response = await this.pool.request({
      method,
      path,
      headers,
      body: body && JSON.stringify(body),
      bodyTimeout: 0,
    });
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${await response.body.text()}`);
    return response.body;
  }

  async send(method: string, path: string, body?: object, accept?: string) {
    return JSON.parse(await (await this.open(method, path, body, accept)).text());
  }

  create(object) {
    return this.send('POST', pathOf(object, false), object);
  }

  /** One bare merge patch. The answer is not even parsed. */
  async label(object, labels: object): Promise<void> {
    await (await this.open('PATCH', pathOf(object), { metadata: { labels } })).dump();
  }

  async kubectl(...args: string[]): Promise<void> {
    await this.#run('kubectl', [(await kubernetesTools()).kubectl, ...args]);
  }

  async heirloom(...args: string[]): Promise<void> {
    await this.#run('heirloom', [process.execPath, program, ...args]);
  }

  async #run(name: string, command: string[]): Promise<void> {
    const child = startChild(name, command, { env: { KUBECONFIG: this.plane.kubeconfig, HOME: this.plane.folder } });
    if ((await child.ended).status !== 0) throw new Error(child.obituary());
  }

  /** Starts `heirloom run`, and returns once it is ready. */
  async controller(...args: string[]) {
    const address = `127.0.0.1:${await freePort()}`;
    const flags = process.env.BENCH_NODE_FLAGS?.split(' ').filter(Boolean) ?? nodeFlags;
    const command = [
      process.execPath,
      ...flags,
      program,
      'run',
      '--health-address',
      address,
      '--metrics-address',
      address,
      ...args,
    ];
    const child = startChild('heirloom run', command, { env: { KUBECONFIG: this.plane.kubeconfig } });
    await waitFor(child, 'be ready', () => probe(`http://${address}/readyz`).then(() => true));

    const metrics = (): Promise<string> => probe(`http://${address}/metrics`);
    const metric = async (name: string): Promise<number> =>
      (await metrics())
        .split('\n')
        .filter((line) => line.startsWith(name))
        .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    return {
      metrics,
      metric,
      health: () => probe(`http://${address}/healthz`),
      /** Every patch of an object, whatever its answer. */
      writes: () => metric('heirloom_writes_total'),
      /** Waits until it has made this many writes in all. It asks seldom until the end is near. */
      async written(total: number): Promise<void> {
        for (;;) {
          const left = total - (await metric('heirloom_writes_total{result="written"}'));
          if (left <= 0) return;
          await pause(Math.min(1000, Math.max(20, left / 4)));
        }
      },
      peakMiB: () => peakMiB(child.pid),
      stop: () => child.stop('SIGTERM', 60_000),
    };
  }

  /** Waits until a policy's present generation is Ready. */
  async applied(policy): Promise<void> {
    for (; ; await pause(20)) {
      const { metadata, status } = await this.send('GET', pathOf(policy));
      if (status?.observedGeneration === metadata.generation && status.conditions?.[0].status === 'True') return;
    }
  }
}
