import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, vi } from 'vitest';
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from '../../src/sandbox/control-plane.ts';
import { Client } from './client.ts';
import { kubernetesTools } from './tools.ts';

export { ApiError, Client } from './client.ts';

/** A request, as the API server's audit log has it. */
export interface AuditedRequest {
  verb: string;
  /** `shop/deployments/web` or `namespaces/team-a`, which is a valid ref; the path, if it names no resource. */
  object: string;
  /** The plural: `deployments`. */
  resource?: string;
  subresource?: string;
  status: number;
  /** The impersonated user, if there is one. */
  user: string;
  uri: string;
  /** The body of a patch. */
  patch?: unknown;
}

const writeVerbs = new Set(['create', 'update', 'patch', 'delete', 'deletecollection']);
const isProbe = ({ uri }: AuditedRequest) => uri.includes('dryRun=All') && uri.includes('=heirloom-admission');
const started = new Set<ControlPlane>();
afterAll(() => Promise.all([...started].map((plane) => plane.stop())).then(() => {}));

/** A real control plane, with a client for its administrator. `plane` has the URL, the CA, the token and the rest. */
export class Cluster extends Client {
  /** A client for one of the option `users`, by token; for anyone else, or with `groups`, by impersonation. */
  as(user: string, groups?: string[]): Client {
    if (!groups && this.#hasToken(user)) return new Client(() => this.plane, user);
    return new Client(() => this.plane, { token: this.plane.token, as: user, 'as-groups': groups });
  }

  /** A client with a real token of an existing service account. */
  async asServiceAccount(namespace: string, name: string): Promise<Client> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const { status, body } = await this.request('POST', path, { body: { spec: {} } });
    if (status !== 201) throw new Error(`no token for ${namespace}/${name}: ${body.message}`);
    return new Client(() => this.plane, { token: body.status.token });
  }

  /** Every request so far whose user agent starts so, oldest first. A watch is listed once, when it starts. */
  async requestsBy(userAgentPrefix: string): Promise<AuditedRequest[]> {
    const { auditLog } = this.plane;
    if (auditLog === undefined) throw new Error('this cluster was started with audit: false');
    // An event is logged just after its response is sent. Waiting for a later request's lets earlier ones land.
    const marker = randomUUID();
    await this.request('GET', `/version?marker=${marker}`);
    const log = await vi.waitUntil(
      () => readFile(auditLog, 'utf8').then((content) => content.includes(marker) && content),
      { timeout: 30_000, interval: 10 },
    );
    return log
      .split('\n')
      .slice(0, -1)
      .filter((line) => line.includes(`"userAgent":"${userAgentPrefix}`))
      .map((line) => JSON.parse(line))
      .filter(({ verb, stage }) => stage === (verb === 'watch' ? 'ResponseStarted' : 'ResponseComplete'))
      .map(toRequest);
  }

  /**
   * The writes among `requestsBy`, refused ones included, but not the dry runs that probe the webhooks. Heirloom's
   * user agent starts with `heirloom/`.
   */
  async writesBy(userAgentPrefix: string): Promise<AuditedRequest[]> {
    return (await this.requestsBy(userAgentPrefix)).filter((each) => writeVerbs.has(each.verb) && !isProbe(each));
  }

  stop(): Promise<void> {
    started.delete(this.plane);
    return this.plane.stop();
  }

  #hasToken(user: string) {
    try {
      return Boolean(this.plane.tokenFor(user));
    } catch {
      return false;
    }
  }
}

/** A cluster for the enclosing file or `describe`: started before its first test, stopped after its last. */
export function useCluster(options: ControlPlaneOptions = {}): Cluster {
  let plane: ControlPlane | undefined;
  const cluster = new Cluster(() => {
    if (!plane) throw new Error('the cluster has not started: use it inside a test or a hook');
    return plane;
  });
  beforeAll(async () => {
    plane = await startPlane(options);
  });
  afterAll(() => plane && cluster.stop());
  return cluster;
}

/** A cluster that runs until `stop()`, or to the end of the test file. */
export async function startCluster(options: ControlPlaneOptions = {}): Promise<Cluster> {
  const plane = await startPlane(options);
  return new Cluster(() => plane);
}

async function startPlane(options: ControlPlaneOptions) {
  const plane = await startControlPlane(await kubernetesTools(), { audit: true, ...options });
  started.add(plane);
  void plane.failure.then((error) => console.error(error.message));
  return plane;
}

function toRequest(event): AuditedRequest {
  const { resource, subresource, name, namespace } = event.objectRef ?? {};
  const parts = [resource === 'namespaces' ? undefined : namespace, resource, name];
  return {
    verb: event.verb,
    object: resource ? parts.filter(Boolean).join('/') : event.requestURI,
    resource,
    subresource,
    status: event.responseStatus?.code,
    user: (event.impersonatedUser ?? event.user).username,
    uri: event.requestURI,
    patch: event.requestObject,
  };
}
