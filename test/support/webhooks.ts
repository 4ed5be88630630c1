import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:tls';
import { expect, vi } from 'vitest';
import { parse } from 'yaml';
import type { Client } from './cluster.ts';
import { freePort, startController } from './heirloom.ts';
import { readyOf } from './policies.ts';

const patience = { timeout: 30_000, interval: 50 };

/** Applies a cluster policy and waits until it is Ready. Unlike `applyPolicy`, it works in a hook. */
export async function enforce(cluster: Client, policy) {
  await cluster.apply(policy);
  const ready = async () => expect(await readyOf(cluster, policy.metadata.name)).toMatchObject({ status: 'True' });
  await vi.waitFor(ready, patience);
}

/** Starts `heirloom run` with webhooks on loopback. `url` is what it registers; by default its own address. */
export async function startWithWebhooks(cluster: Client, { args = [] as string[], port = 0, url = '' } = {}) {
  const own = port || (await freePort());
  const flags = ['--webhook-address', `127.0.0.1:${own}`, '--webhook-url', url || `https://127.0.0.1:${own}`];
  return { ...(await startController(cluster, [...flags, ...args])), port: own };
}

export async function webhooksOf(cluster: Client, side: 'mutating' | 'validating') {
  return (await cluster.get(`${side}webhookconfiguration/heirloom`)).webhooks ?? [];
}

/** The certificate that a replica serves, in PEM. */
export async function servedBy(port: number) {
  const socket = connect({ host: '127.0.0.1', port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const certificate = socket.getPeerX509Certificate()?.toString();
  socket.destroy();
  return certificate;
}

export function recipe(name: string) {
  return parse(readFileSync(new URL(`../../examples/recipes/${name}.yaml`, import.meta.url), 'utf8'));
}

/** Binds a user to a role with these rules: in one namespace, or everywhere. Returns once it is in force. */
export async function grant(cluster: Client, user: string, name: string, rules: object[], namespace?: string) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  await cluster.apply([{ apiVersion, kind: 'ClusterRole', metadata: { name }, rules }, binding(user, name, namespace)]);
  const [{ apiGroups, resources, verbs }] = rules as [{ apiGroups: string[]; resources: string[]; verbs: string[] }];
  await untilAllowed(cluster, user, { group: apiGroups[0], resource: resources[0], verb: verbs[0], namespace });
}

export function binding(user: string, role: string, namespace?: string) {
  const apiGroup = 'rbac.authorization.k8s.io';
  return {
    apiVersion: `${apiGroup}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: { name: `${user}-${role}`, namespace },
    subjects: [{ apiGroup, kind: 'User', name: user }],
    roleRef: { apiGroup, kind: 'ClusterRole', name: role },
  };
}

export async function untilAllowed(cluster: Client, user: string, resourceAttributes: object) {
  const body = { spec: { user, resourceAttributes } };
  const review = () => cluster.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { body });
  await vi.waitUntil(async () => (await review()).body.status.allowed, patience);
}
