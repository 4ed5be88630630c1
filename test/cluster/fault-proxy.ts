// A loopback proxy in front of a real API server, which misbehaves on request.
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Cluster } from '../support/cluster.ts';

export interface SeenRequest {
  method: string;
  /** With the query. */
  url: string;
  watch: boolean;
  accept: string | undefined;
}

export interface Scope {
  /** Default: every request. */
  when?: (request: SeenRequest) => boolean;
  /** Default: until `heal`. */
  times?: number;
}

/** What to do in place of passing a request on. `forward` passes it on after all. */
type Fault = (response: ServerResponse, forward: (loseAnswer?: boolean) => void) => unknown;

/** A proxy that lasts until the end of the calling test. Clients must use tokens, not certificates. */
export async function startFaultProxy(cluster: Cluster): Promise<FaultProxy> {
  const proxy = await new FaultProxy(cluster).listen();
  onTestFinished(() => proxy.close());
  return proxy;
}

export class FaultProxy {
  /** Every request so far, oldest first. */
  readonly requests: SeenRequest[] = [];
  url = '';
  readonly #cluster: Cluster;
  readonly #server: https.Server;
  readonly #agent = new https.Agent({ keepAlive: true });
  readonly #sockets = new Set<Socket>();
  readonly #silenced = new WeakSet<Socket>();
  readonly #watching = new WeakSet<Socket>();
  #silenceNew = false;
  #faults: (Required<Scope> & { fault: Fault })[] = [];
  #target: Cluster;
  #kubeconfigs = 0;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#target = cluster;
    const key = readFileSync(join(cluster.plane.folder, 'apiserver.key'));
    this.#server = https.createServer({ key, cert: cluster.plane.ca, keepAliveTimeout: 0, noDelay: true });
    this.#server.on('request', (request, response) => this.#serve(request, response));
    this.#server.on('secureConnection', (socket) => {
      this.#sockets.add(socket);
      socket.on('close', () => this.#sockets.delete(socket));
      if (this.#silenceNew) this.#silenced.add(socket);
    });
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `https://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    this.#server.close();
    this.drop();
    this.#agent.destroy();
  }

  /** The path of a kubeconfig that leads through the proxy, for the administrator or for `cluster.as(user)`. */
  kubeconfig(client: { kubeconfig: string } = this.#cluster): string {
    const { folder, url } = this.#cluster.plane;
    const path = join(folder, `proxy-${new URL(this.url).port}-${this.#kubeconfigs++}`);
    writeFileSync(path, readFileSync(client.kubeconfig, 'utf8').replace(url, this.url), { mode: 0o600 });
    return path;
  }

  /** Answers with this status, as in a storm of 429 or 500. */
  refuse(status: number, { retryAfter, ...scope }: Scope & { retryAfter?: number } = {}) {
    this.#add(scope, (response) => {
      if (retryAfter !== undefined) response.setHeader('retry-after', retryAfter);
      response.writeHead(status, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ kind: 'Status', code: status, message: `the proxy answered ${status}` }));
    });
  }

  /** Lets the API server carry the request out, then drops the connection in place of the answer. */
  loseAnswers(scope: Scope = {}) {
    this.#add(scope, (_response, forward) => forward(true));
  }

  /** Holds a request back until `action` has finished. */
  before(action: () => Promise<unknown>, scope: Scope = {}) {
    this.#add(scope, (_response, forward) => action().then(() => forward()));
  }

  /** Ends every open connection. */
  drop() {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** The open connections stay open, and never carry anything again. With `all`, nor do those made before `heal`. */
  silence({ all = false } = {}) {
    for (const socket of this.#sockets) this.#silenced.add(socket);
    this.#silenceNew = all;
  }

  /** No watch brings anything more, nor does one that starts before `heal`. All other requests are answered. */
  silenceWatches() {
    for (const socket of this.#sockets) if (this.#watching.has(socket)) this.#silenced.add(socket);
    this.#add({ when: ({ watch }) => watch }, () => {});
  }

  /** Sends later requests to another cluster, as a restore of etcd would. For the administrator only. */
  switchTo(cluster: Cluster) {
    this.#target = cluster;
  }

  heal() {
    this.#faults = [];
    this.#silenceNew = false;
  }

  #add({ when = () => true, times = Number.POSITIVE_INFINITY }: Scope, fault: Fault) {
    this.#faults.push({ when, times, fault });
  }

  #serve(request: IncomingMessage, response: ServerResponse) {
    const { method, url, headers } = request;
    const seen = { method, url, watch: /[?&]watch=/.test(url), accept: headers.accept };
    this.requests.push(seen);
    if (seen.watch) this.#watching.add(request.socket);
    if (this.#silenced.has(request.socket)) return;
    const rule = this.#faults.find(({ when, times }) => times > 0 && when(seen));
    if (!rule) return this.#forward(request, response);
    rule.times--;
    rule.fault(response, (loseAnswer) => this.#forward(request, response, loseAnswer));
  }

  #forward(request: IncomingMessage, response: ServerResponse, loseAnswer = false) {
    const { socket, method } = request;
    const { url, ca, token } = this.#target.plane;
    const headers = { ...request.headers, ...(this.#target !== this.#cluster && { authorization: `Bearer ${token}` }) };
    const pass = (action: () => unknown) => this.#silenced.has(socket) || action();
    const broken = () => pass(() => socket.destroy());
    const upstream = https.request(url + request.url, { method, headers, ca, agent: this.#agent }, (answer) => {
      if (loseAnswer) return broken();
      pass(() => response.writeHead(answer.statusCode, answer.headers).flushHeaders());
      answer.on('data', (chunk) => pass(() => response.write(chunk)));
      answer.on('end', () => pass(() => response.end()));
      answer.on('error', broken);
    });
    upstream.on('error', broken);
    response.on('close', () => response.writableFinished || upstream.destroy());
    request.pipe(upstream);
  }
}

/** Discards all of etcd's history. Only kinds without a watch cache (`--watch-cache-sizes=secrets#0`) notice at once. */
export async function compactEtcd(cluster: Cluster): Promise<void> {
  const call = async (path: string, body: object) => {
    const response = await fetch(`${cluster.plane.etcdUrl}/v3/kv/${path}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`etcd refused ${path}: ${await response.text()}`);
    return response.json();
  };
  const { header } = await call('put', { key: btoa('compaction-marker') });
  await call('compaction', { revision: header.revision, physical: true });
}
