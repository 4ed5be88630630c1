import { fileURLToPath } from 'node:url';
import { afterAll, afterEach, inject } from 'vitest';
import { type Child, startChild, waitFor } from '../../src/sandbox/child.ts';
import { freePort, retryOnPortClash } from '../../src/sandbox/ports.ts';
import { probe } from '../../src/sandbox/probe.ts';
import { type RunOptions, run, testEnv } from './run.ts';

export { freePort };

/** A cluster, or one user's client for it. */
interface Connection {
  readonly kubeconfig: string;
}

export const entryFile = fileURLToPath(new URL('../../dist/heirloom.js', import.meta.url));

/** The soak provides the image's flags, so that it measures the program as users run it. */
const nodeArgs = [...(inject('nodeFlags') ?? []), entryFile];
/** Node parses these certificates at every start. The tests' servers have their own authorities. */
export const noExtraCertificates = { NODE_EXTRA_CA_CERTS: undefined };

const background = new Set<Child>();
afterEach(({ task }) => {
  for (const child of background) {
    if (task.result?.state === 'fail') {
      console.error(`The log of ${child.name} (pid ${child.pid}) ends:\n${child.log().slice(-12_000)}`);
    }
    if (!child.running()) background.delete(child);
  }
});
afterAll(() => Promise.all([...background].map((child) => child.stop())).then(() => {}));

/** Runs the built program to its end. Without `cluster` it finds no kubeconfig. */
export function heirloom(args: readonly string[], options: RunOptions & { cluster?: Connection } = {}) {
  const env = {
    ...noExtraCertificates,
    ...(options.cluster && { KUBECONFIG: options.cluster.kubeconfig }),
    ...options.env,
  };
  return run(process.execPath, [...nodeArgs, ...args], { ...options, env });
}

/** Starts the built program. It is killed at the end of the test file, and its log is printed if a test fails. */
export function startHeirloom(args: readonly string[], env: RunOptions['env'] = {}): Child {
  const child = startChild(`heirloom ${args[0]}`, [process.execPath, ...nodeArgs, ...args], {
    env: testEnv({ ...noExtraCertificates, ...env }),
    logLimit: 16_000_000,
  });
  background.add(child);
  return child;
}

/** Starts `heirloom run`, and returns once /readyz answers 200 (or /healthz, with `ready: false`). */
export function startController(
  cluster: Connection,
  args: readonly string[] = [],
  { env, ready = true }: { env?: RunOptions['env']; ready?: boolean } = {},
) {
  return retryOnPortClash(async () => {
    const [health, metrics] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
    const child = startHeirloom(['run', '--health-address', health, '--metrics-address', metrics, ...args], {
      KUBECONFIG: cluster.kubeconfig,
      ...env,
    });
    const path = ready ? '/readyz' : '/healthz';
    await waitFor(child, `answer ${path}`, () => probe(`http://${health}${path}`).then(() => true));
    return {
      pid: child.pid,
      healthUrl: `http://${health}`,
      metricsAddress: metrics,
      /** Resolves to `{status, signal}`. */
      ended: child.ended,
      /** Standard output and standard error so far. */
      logs: child.log,
      /** The text of /metrics. */
      metrics: () => probe(`http://${metrics}/metrics`),
      /** Sends SIGTERM, and resolves to `{status, signal}`. */
      stop: () => child.stop('SIGTERM', 30_000),
      /** Sends a signal. After SIGKILL, the default, it also waits for the end. */
      async kill(signal: NodeJS.Signals = 'SIGKILL') {
        if (signal === 'SIGKILL') await child.stop();
        else if (child.running()) process.kill(child.pid, signal);
      },
    };
  });
}
