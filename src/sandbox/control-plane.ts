import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Child, startChild, waitFor } from './child.ts';
import {
  auditLogIn,
  controllerManagerFlags,
  controllerManagerUser,
  etcdFlags,
  prepareApiServer,
  type ServerOptions,
  servingCertificateIn,
  type User,
} from './flags.ts';
import { freePort, retryOnPortClash } from './ports.ts';
import { probe } from './probe.ts';
import { createScratch } from './scratch.ts';
import type { Tools } from './tools.ts';

export interface ControlPlaneOptions extends ServerOptions {
  /** Users with a static token, beside `admin`. They may do only what RBAC grants them. */
  readonly users?: readonly User[];
  /** Gives up starting, and leaves nothing behind. */
  readonly signal?: AbortSignal;
  /** Default: `freePort`. */
  readonly pickPort?: () => Promise<number>;
}

export interface ControlPlane {
  readonly url: string;
  /** The certificate authority, in PEM. */
  readonly ca: string;
  /** The token of `admin`, who may do everything. */
  readonly token: string;
  /** The path of a kubeconfig for `admin`. */
  readonly kubeconfig: string;
  readonly etcdUrl: string;
  /** The path of the audit log, one JSON event a line, if `audit` was asked for. */
  readonly auditLog: string | undefined;
  /** A temporary folder, removed by `stop`. */
  readonly folder: string;
  /** Resolves, with the cause and the end of its log, if a server ends that was not told to. */
  readonly failure: Promise<Error>;
  tokenFor(user: string): string;
  /** Writes a kubeconfig and returns its path: for one of `users` by name, or with any kubeconfig `user` entry. */
  kubeconfigFor(user: string | Readonly<Record<string, unknown>>): string;
  /** Kills the API server, as a crash would. */
  stopApiServer(): Promise<void>;
  /** Starts it again, with the same port, certificate and data. */
  startApiServer(): Promise<void>;
  stop(): Promise<void>;
}

/**
 * None of the user's environment is passed on: ETCD_* and proxy variables would change what the servers do.
 * Collecting garbage less often spends a little memory on a quicker start.
 */
const serverEnv = { GOGC: '200' };

/** Starts etcd, kube-apiserver and kube-controller-manager on loopback, and returns once they are at work. */
export async function startControlPlane(tools: Tools, options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const { signal, pickPort = freePort } = options;
  const scratch = await createScratch();
  const folder = scratch.path;
  const servers = new Servers(signal);
  const stop = () => servers.stopAll().finally(scratch.remove);

  const users = [
    { name: 'admin', groups: ['system:masters'] },
    { name: controllerManagerUser, groups: ['system:masters'] },
    ...(options.users ?? []),
  ].map((user) => ({ ...user, token: randomUUID() }));
  const tokenFor = (name: string) => {
    const user = users.find((candidate) => candidate.name === name);
    if (user === undefined) throw new Error(`the control plane has no user "${name}". Name it in the option "users".`);
    return user.token;
  };
  const token = tokenFor('admin');

  try {
    const etcdUrl = await retryOnPortClash(async () => {
      const name = `etcd-${randomUUID()}`;
      const [clientUrl, peerUrl] = [`http://127.0.0.1:${await pickPort()}`, `http://127.0.0.1:${await pickPort()}`];
      // The unique name tells this etcd from another one that took the port first.
      await servers.start('etcd', [tools.etcd, ...etcdFlags(folder, name, clientUrl, peerUrl)], async () =>
        (await probe(`${clientUrl}/v3/cluster/member/list`, { body: '{}', signal })).includes(name),
      );
      return clientUrl;
    });

    const flags = await prepareApiServer(folder, etcdUrl, users, options);
    let url = '';
    let ca = '';
    const answers = (path: string) => probe(url + path, { ca, token, signal }).then(() => true);
    const startApiServer = (port: number | string) => {
      url = `https://127.0.0.1:${port}`;
      return servers.start('kube-apiserver', [tools.apiServer, `--secure-port=${port}`, ...flags], async () => {
        ca = await readFile(servingCertificateIn(folder), 'utf8');
        return (await answers('/readyz')) && (await answers('/api/v1/namespaces/default'));
      });
    };
    await retryOnPortClash(async () => startApiServer(await pickPort()));

    let kubeconfigs = 0;
    const kubeconfigFor: ControlPlane['kubeconfigFor'] = (user) => {
      const path = join(folder, kubeconfigs++ === 0 ? 'kubeconfig' : `kubeconfig-${kubeconfigs}`);
      const credentials = typeof user === 'string' ? { token: tokenFor(user) } : user;
      writeFileSync(path, kubeconfigText(url, ca, credentials), { mode: 0o600 });
      return path;
    };
    const kubeconfig = kubeconfigFor('admin');

    if (options.controllerManager !== false) {
      await servers.start(
        'kube-controller-manager',
        [tools.controllerManager, ...controllerManagerFlags(folder, kubeconfigFor(controllerManagerUser))],
        () => answers('/api/v1/namespaces/default/serviceaccounts/default'),
      );
    }
    return {
      url,
      ca,
      token,
      kubeconfig,
      etcdUrl,
      auditLog: options.audit ? auditLogIn(folder) : undefined,
      folder,
      failure: servers.failure,
      tokenFor,
      kubeconfigFor,
      stopApiServer: () => servers.stop('kube-apiserver'),
      startApiServer: () => startApiServer(new URL(url).port),
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** The servers that should be running. Their data is disposable, so they are killed rather than shut down. */
class Servers {
  readonly failure: Promise<Error>;
  readonly #running = new Map<string, Child>();
  readonly #failed = new AbortController();
  /** Aborts a start if the caller gives up, or if a server that the new one needs has died. */
  readonly #signal: AbortSignal;

  constructor(signal: AbortSignal | undefined) {
    const failed = this.#failed.signal;
    this.#signal = signal ? AbortSignal.any([signal, failed]) : failed;
    this.failure = once(failed, 'abort').then(() => failed.reason);
  }

  async start(name: string, command: readonly string[], ready: () => Promise<boolean>): Promise<void> {
    if (this.#running.get(name)?.running()) throw new Error(`${name} is already running.`);
    const child = startChild(name, command, { env: serverEnv });
    this.#running.set(name, child);
    await waitFor(child, 'be ready', ready, this.#signal);
    void child.ended.then(() => {
      if (this.#running.get(name) === child) this.#failed.abort(new Error(child.obituary()));
    });
  }

  async stop(name: string): Promise<void> {
    const child = this.#running.get(name);
    this.#running.delete(name);
    await child?.stop();
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.#running.keys()].map((name) => this.stop(name)));
  }
}

function kubeconfigText(server: string, ca: string, user: Readonly<Record<string, unknown>>): string {
  const name = 'heirloom-sandbox';
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server, 'certificate-authority-data': Buffer.from(ca).toString('base64') } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  };
  return `${JSON.stringify(config, null, 2)}\n`;
}
