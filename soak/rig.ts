// Heirloom as it is installed, in two replicas under its own service account, each behind a proxy that can misbehave.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { FaultProxy, type SeenRequest } from '../test/cluster/fault-proxy.ts';
import type { Cluster } from '../test/support/cluster.ts';
import { heirloom, startController } from '../test/support/heirloom.ts';
import { Estate, policy, widgetDefinition } from './estate.ts';

/** Without its watch cache, a kind feels a compaction at once. */
export const clusterOptions = { audit: false, apiServerFlags: ['--watch-cache-sizes=configmaps#0'] };
const patience = { timeout: 90_000, interval: 200 };
export const leaseRef = 'heirloom-system/lease/heirloom';
/** Shorter than the defaults, so that a fault is over in seconds. */
const flags = ['--leader-elect', '--lease-seconds=6', '--silence-seconds=8', '--request-timeout=8s'];
const churnEveryMs = 100;
/** A token, or the value of one of the estate's annotations. No log may hold either. */
export const secrets = /eyJ[\w-]{20}|secret-v\d/;

export type Fault = (rig: Rig) => Promise<void>;

export function isObjectWrite({ method, url }: SeenRequest) {
  return method === 'PATCH' && !url.includes('heirloom.dev');
}

/** The same numbers for the same seed. */
function seeded(seed: number) {
  let state = seed >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export class Replica {
  process: Awaited<ReturnType<typeof startController>>;
  readonly proxy: FaultProxy;
  readonly #kubeconfig: string;

  constructor(proxy: FaultProxy, kubeconfig: string) {
    this.proxy = proxy;
    this.#kubeconfig = proxy.kubeconfig({ kubeconfig });
  }

  async start() {
    this.process = await startController({ kubeconfig: this.#kubeconfig }, flags);
    return this;
  }

  /** One series, named with its labels, or 0. */
  async metric(series: string) {
    const line = (await this.process.metrics()).split('\n').find((each) => each.startsWith(`${series} `));
    return Number(line?.slice(series.length) ?? 0);
  }

  async leads() {
    return (await this.metric('heirloom_leader')) === 1;
  }
}

export class Rig {
  readonly cluster: Cluster;
  readonly estate: Estate;
  readonly random: () => number;
  /** Never killed, so that its memory shows a leak. */
  veteran: Replica;
  recruit: Replica;
  /** Deleting this Secret ends the present token. */
  tokenAnchor = '';
  policyIsOn = true;
  #tokens = 0;

  constructor(cluster: Cluster, seed: number) {
    this.cluster = cluster;
    this.random = seeded(seed);
    this.estate = new Estate(cluster, seeded(seed + 1));
  }

  get replicas() {
    return [this.veteran, this.recruit];
  }

  get proxies() {
    return this.replicas.map(({ proxy }) => proxy);
  }

  get logs() {
    return this.replicas.map(({ process }) => process.logs()).join('');
  }

  async start() {
    const { cluster } = this;
    await cluster.apply(widgetDefinition);
    await this.install();
    await this.renewToken();
    const kubeconfig = cluster.plane.kubeconfigFor({ tokenFile: this.#tokenFile });
    const replica = async () => new Replica(await new FaultProxy(cluster).listen(), kubeconfig).start();
    [this.veteran] = await Promise.all([replica(), this.estate.build()]);
    [this.recruit] = await Promise.all([replica(), cluster.apply(policy(true))]);
    await this.settles(true);
    return this;
  }

  async stop() {
    for (const { process, proxy } of this.replicas.filter(Boolean)) {
      await process.kill();
      proxy.close();
    }
  }

  async install() {
    expect(await heirloom(['install', '--image=heirloom:test'], this)).toMatchObject({ status: 0, stderr: '' });
  }

  /** Replaces the token in its file, as the kubelet does. */
  async renewToken() {
    const name = `token-anchor-${this.#tokens++}`;
    const secret = { apiVersion: 'v1', kind: 'Secret' };
    await this.cluster.create({ ...secret, metadata: { name, namespace: 'heirloom-system' } });
    const path = '/api/v1/namespaces/heirloom-system/serviceaccounts/heirloom/token';
    const spec = { expirationSeconds: 7 * 86_400, boundObjectRef: { ...secret, name } };
    const { body } = await this.cluster.request('POST', path, { body: { spec } });
    writeFileSync(`${this.#tokenFile}.new`, body.status.token);
    renameSync(`${this.#tokenFile}.new`, this.#tokenFile);
    this.tokenAnchor = `heirloom-system/secret/${name}`;
  }

  get #tokenFile() {
    return join(this.cluster.plane.folder, 'heirloom-token');
  }

  /** A condition that throws, as when a busy replica does not answer, is not yet true. */
  until<T>(condition: () => T | Promise<T>) {
    return vi.waitFor(
      async () => (await condition()) || Promise.reject(new Error(`never true: ${condition}`)),
      patience,
    );
  }

  leader(): Promise<Replica> {
    return this.until(async () => {
      for (const replica of this.replicas) if (await replica.leads()) return replica;
    });
  }

  other(replica: Replica) {
    return replica === this.veteran ? this.recruit : this.veteran;
  }

  /** Lets the objects churn for so many more changes. */
  async changes(count: number) {
    const goal = this.estate.changes + count;
    await this.until(() => this.estate.changes >= goal);
  }

  async settles(on: boolean) {
    await vi.waitFor(async () => expect(await this.estate.differences(on)).toEqual([]), { ...patience, interval: 200 });
  }

  /** Runs a fault while objects churn, and throws unless all is right afterwards. */
  async survive(fault: Fault, { quiet = true } = {}) {
    const { cluster, estate } = this;
    const still = await estate.stillVersions();
    let churning = true;
    const churn = async () => {
      while (churning) {
        const startedAt = performance.now();
        await estate.churn();
        // One change can need fifty writes. On a slow machine a steady rate would bury the API server.
        await sleep(Math.min(churnEveryMs + 4 * (performance.now() - startedAt), 1500));
      }
    };
    const churned = churn();
    try {
      await fault(this);
      await this.changes(3);
    } finally {
      for (const proxy of this.proxies) proxy.heal();
      churning = false;
      await churned;
    }

    await this.settles(true);
    // A ledger may still be being tidied, or a pod replaced.
    await expect
      .poll(() => heirloom(['plan'], this), patience)
      .toMatchObject({ status: 0, stdout: expect.stringContaining('Nothing to change.') });
    if (quiet) expect(await estate.stillVersions(), 'objects that nothing changed').toEqual(still);

    // A displaced value shows only when it is given back.
    for (const on of [false, true]) {
      await cluster.apply(policy(on));
      this.policyIsOn = on;
      await this.settles(on);
    }
    for (const { process, proxy } of this.replicas) {
      expect((await fetch(`${process.healthUrl}/readyz`)).status).toBe(200);
      proxy.requests.length = 0;
    }
  }
}
