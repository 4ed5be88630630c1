// Heirloom as it is installed, in two replicas under its own service account, each behind a proxy that can misbehave.
import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { FaultProxy, type SeenRequest } from '../test/cluster/fault-proxy.ts';
import type { Cluster } from '../test/support/cluster.ts';
import { freePort, heirloom, startController } from '../test/support/heirloom.ts';
import { Crowd } from './crowd.ts';
import { Estate, insist, policy, widgetDefinition } from './estate.ts';
import { startService } from './service.ts';

/** Without its watch cache, a kind feels a compaction at once. */
export const clusterOptions = { audit: false, apiServerFlags: ['--watch-cache-sizes=configmaps#0'] };
export const leaseRef = 'heirloom-system/lease/heirloom';
/** The tests' time limits are shorter than the defaults, so that a fault is over in seconds. */
const inTests = {
  flags: ['--leader-elect', '--lease-seconds=6', '--silence-seconds=8', '--request-timeout=8s'],
  patience: { timeout: 90_000, interval: 200 },
  churnEveryMs: 100,
};
const inSoak = {
  flags: ['--leader-elect', '--silence-seconds=30', '--request-timeout=30s'],
  patience: { timeout: 600_000, interval: 1000 },
  churnEveryMs: 700,
};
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
  readonly #flags: string[];

  constructor(proxy: FaultProxy, kubeconfig: string, flags: string[]) {
    this.#flags = flags;
    this.proxy = proxy;
    this.#kubeconfig = proxy.kubeconfig({ kubeconfig });
  }

  async start() {
    this.process = await startController({ kubeconfig: this.#kubeconfig }, this.#flags);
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
  /** Only the soak has one. The webhooks are then on too. */
  readonly crowd: Crowd | undefined;
  readonly random: () => number;
  /** Never killed. */
  veteran: Replica;
  recruit: Replica;
  /** Deleting this Secret ends the present token. */
  tokenAnchor = '';
  readonly #pace: typeof inTests;
  #service: Awaited<ReturnType<typeof startService>> | undefined;
  #tokens = 0;

  constructor(cluster: Cluster, seed: number, crowdSize?: number) {
    this.cluster = cluster;
    this.random = seeded(seed);
    this.estate = new Estate(cluster, seeded(seed + 1));
    this.crowd = crowdSize === undefined ? undefined : new Crowd(cluster, seeded(seed + 2), crowdSize);
    this.estate.crowded = this.crowd !== undefined;
    this.#pace = this.crowd ? inSoak : inTests;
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
    const ports = [await freePort(), await freePort()];
    this.#service = this.crowd && (await startService(ports));
    const replica = async (port: number) => {
      const url = this.#service?.url;
      const webhooks = url ? [`--webhook-address=127.0.0.1:${port}`, `--webhook-url=${url}`] : [];
      return new Replica(await new FaultProxy(cluster).listen(), kubeconfig, [
        ...this.#pace.flags,
        ...webhooks,
      ]).start();
    };
    [this.veteran] = await Promise.all([replica(ports[0]), this.estate.build()]);
    [this.recruit] = await Promise.all([replica(ports[1]), cluster.apply(policy(true))]);
    await this.crowd?.build();
    await this.crowd?.settles('all', this.eventually);
    await this.settles(true);
    return this;
  }

  async stop() {
    this.#service?.close();
    for (const { process, proxy } of this.replicas.filter(Boolean)) {
      await process.kill();
      proxy.close();
    }
  }

  async install() {
    expect(await heirloom(['install', '--image=heirloom:test'], this)).toMatchObject({ status: 0, stderr: '' });
  }

  async applyPolicies() {
    await insist(() => this.cluster.apply(policy(true)));
    await this.crowd?.applyPolicies();
  }

  /** Undoes what a fault that failed halfway may have left, so that the soak can go on. */
  async mend() {
    for (const replica of this.replicas) {
      await replica.process.kill('SIGCONT');
      await replica.process.metrics().catch(() => replica.process.kill().then(() => replica.start()));
    }
    await this.install();
    await this.renewToken();
    await this.cluster.apply(widgetDefinition);
    await this.applyPolicies();
  }

  /** Deletes every policy, and throws unless each object is then left with exactly its own values. */
  async withdraw() {
    const refs = ['cmp/estate', ...this.crowd.policies];
    for (const ref of refs) await this.cluster.remove(ref);
    for (const ref of refs) await this.until(async () => !(await this.cluster.exists(ref)));
    expect(await this.estate.differences(false)).toEqual([]);
    await this.crowd.settles('none', (check) => check());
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

  /** Repeats a check until it does not throw. */
  readonly eventually = <T>(check: () => Promise<T>) => vi.waitFor(check, this.#pace.patience);

  /** A condition that throws, as when a busy replica does not answer, is not yet true. */
  until<T>(condition: () => T | Promise<T>) {
    return this.eventually(async () => (await condition()) || Promise.reject(new Error(`never true: ${condition}`)));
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
    await this.eventually(async () => expect(await this.estate.differences(on)).toEqual([]));
  }

  /** Runs a fault while objects churn, and throws unless all is right afterwards. */
  async survive(fault: Fault, { quiet = true } = {}) {
    const { cluster, estate, crowd } = this;
    const { churnEveryMs, patience } = this.#pace;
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
    const churned = Promise.all([churn(), crowd?.edit(() => churning)]);
    // A failure is thrown below, once the fault is over.
    churned.catch(() => {});
    try {
      await fault(this);
      await this.changes(3);
    } finally {
      for (const proxy of this.proxies) proxy.heal();
      churning = false;
      await churned;
    }

    await this.settles(true);
    await crowd?.settles('all', this.eventually);
    if (crowd) await this.until(() => crowd.isAdmitting());
    // A ledger may still be being tidied, or a pod replaced.
    await expect
      .poll(() => heirloom(['plan'], this), patience)
      .toMatchObject({ status: 0, stdout: expect.stringContaining('Nothing to change.') });
    if (quiet) expect(await estate.stillVersions(), 'objects that nothing changed').toEqual(still);

    // A displaced value shows only when it is given back.
    for (const on of [false, true]) {
      await cluster.apply(policy(on));
      await this.settles(on);
    }
    for (const { process, proxy } of this.replicas) {
      expect((await fetch(`${process.healthUrl}/readyz`)).status).toBe(200);
      proxy.requests.length = 0;
    }
  }
}
