// Heirloom's own client, for the tests of the Kubernetes layer.
import { onTestFinished } from 'vitest';
import { Client } from '../../src/kube/client.ts';
import { loadConnection } from '../../src/kube/connection.ts';

const core = (kind: string) => ({ group: '', version: 'v1', kind, plural: `${kind.toLowerCase()}s`, namespaced: true });
export const configMaps = core('ConfigMap');
export const secrets = core('Secret');

/** A client that is closed at the end of the calling test. */
export async function clientFor(kubeconfig: string, flags = {}, options = {}) {
  const client = new Client(await loadConnection({ kubeconfig, ...flags }, { PATH: process.env.PATH }), options);
  onTestFinished(() => client.close());
  return client;
}

/** A signal that aborts at the end of the calling test. */
export function untilTestEnds() {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  return stop.signal;
}
