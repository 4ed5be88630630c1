import { once } from 'node:events';
import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { defaultNamespace } from '../api/names.ts';
import { installName } from '../install/names.ts';
import { type Child, type Env, runChild, startChild, waitFor } from './child.ts';
import { isSettled, readCompany } from './company.ts';
import { type ControlPlane, startControlPlane } from './control-plane.ts';
import { freePort, retryOnPortClash } from './ports.ts';
import { probe } from './probe.ts';
import { prepareShell } from './shell.ts';
import { ensureTools, type Tools } from './tools.ts';
import { messyWelcome, welcome } from './welcome.ts';

interface SandboxOptions {
  readonly env: Env;
  /** The arguments that start Heirloom. */
  readonly self: readonly string[];
  readonly packageRoot: string;
  /** The folder of `examples` to apply. */
  readonly example: 'company' | 'messy';
  readonly print: (text: string) => void;
  readonly progress: (line: string) => void;
  readonly signal: AbortSignal;
}

/**
 * The installed service account, as RBAC and the webhooks know it. It gets a static token, which unlike an issued
 * one never expires, and outlasts an uninstall.
 */
const account = {
  name: `system:serviceaccount:${defaultNamespace}:${installName}`,
  groups: ['system:serviceaccounts', `system:serviceaccounts:${defaultNamespace}`],
};

/** Runs until the signal aborts, or throws when one of its programs dies. Either way it leaves nothing behind. */
export async function runSandbox(options: SandboxOptions): Promise<void> {
  const { env, progress, signal } = options;
  const examples = join(options.packageRoot, 'examples', options.example);
  if (!existsSync(examples)) throw new Error(`${examples} is missing. Install Heirloom again.`);

  try {
    const tools = await ensureTools({ env, progress, signal });
    progress('Starting etcd, kube-apiserver and kube-controller-manager on 127.0.0.1');
    const plane = await startControlPlane(tools, { signal, users: [account], admissionPlugins: ['PodNodeSelector'] });
    try {
      await serve(plane, tools, examples, options);
    } finally {
      await plane.stop();
    }
  } catch (error) {
    if (!signal.aborted || (error instanceof Error && error.name !== 'AbortError')) throw error;
  }
  progress('The sandbox is stopped, and its data removed');
}

/** Never returns: it throws the reason for stopping. */
async function serve(plane: ControlPlane, tools: Tools, examples: string, options: SandboxOptions): Promise<never> {
  const { self, progress } = options;
  const failure = new AbortController();
  const signal = AbortSignal.any([options.signal, failure.signal]);
  void plane.failure.then((error) => failure.abort(error));
  const env = childEnv(options.env, plane);
  const kubectl = (...args: string[]) => runChild('kubectl', [tools.kubectl, ...args], { env, signal });

  progress('Installing Heirloom');
  // There are no nodes to run the controller's pods, so it runs as a child process instead.
  await runChild('heirloom install', [...self, 'install', '--replicas=0'], { env, signal });

  const log = join(plane.folder, 'heirloom.log');
  let controller: Child | undefined;
  try {
    progress('Starting the controller');
    const ready = await retryOnPortClash(async () => {
      const [address, webhooks] = [`127.0.0.1:${await freePort()}`, `127.0.0.1:${await freePort()}`];
      const command = [
        ...self,
        'run',
        `--kubeconfig=${plane.kubeconfigFor(account.name)}`,
        '--leader-elect',
        `--health-address=${address}`,
        '--metrics-address=0',
        `--webhook-address=${webhooks}`,
        `--webhook-url=https://${webhooks}`,
      ];
      controller = startChild('heirloom run', command, { env, onOutput: (text) => appendFileSync(log, text) });
      const isReady = () => probe(`http://${address}/readyz`, { signal }).then(() => true);
      await waitFor(controller, 'be ready', isReady, signal);
      return controller;
    });
    void ready.ended.then(() => failure.abort(new Error(ready.obituary())));

    progress(`Applying examples/${options.example}`);
    await kubectl('apply', '--filename', examples);
    await waitFor(ready, 'label the examples', async () => isSettled(await readCompany(plane, signal)), signal);

    const exports = await prepareShell(plane, tools.kubectl, self, options.env);
    const greet = options.example === 'messy' ? messyWelcome : welcome;
    options.print(greet({ company: await readCompany(plane, signal), exports, examples, log }));
    if (!signal.aborted) await once(signal, 'abort');
    throw signal.reason;
  } catch (error) {
    // When a server dies, whatever was talking to it fails too. Report the server's death, which is the cause.
    throw signal.aborted ? signal.reason : error;
  } finally {
    await controller?.stop();
  }
}

/** The user's environment, without what could lead a child to another cluster or write in their home folder. */
function childEnv(env: Env, plane: ControlPlane): Env {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !/^KUBE|_proxy$/i.test(name))),
    KUBECONFIG: plane.kubeconfig,
    KUBECACHEDIR: join(plane.folder, 'kubectl-cache'),
    KUBERC: 'off',
  };
}
