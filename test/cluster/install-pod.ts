// There is no kubelet, so the tests play one: they run a pod's own arguments under its own service account.
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startChild } from '../../src/sandbox/child.ts';
import type { Cluster } from '../support/cluster.ts';
import { freePort, heirloom, startController } from '../support/heirloom.ts';
import { testEnv } from '../support/run.ts';
import { permissionFlag } from '../support/tools.ts';

/** The Deployment's controller, on loopback. Its webhooks are served, but no Service leads to them. */
export async function startInstalledPod(cluster: Cluster, namespace: string) {
  const { serviceAccountName, containers } = (await cluster.get(`${namespace}/deploy/heirloom`)).spec.template.spec;
  const [command, ...args] = containers[0].args;
  if (command !== 'run') throw new Error(`the pod runs "${command}"`);
  const port = await freePort();
  const onLoopback = args
    .filter((arg) => !/^--(health|metrics)-address=/.test(arg))
    .map((arg) => arg.replace(/^(--webhook-address)=.*/, `$1=127.0.0.1:${port}`));
  const account = await cluster.asServiceAccount(namespace, serviceAccountName);
  return await startController(account, onLoopback);
}

/**
 * Runs a pod's command and arguments unchanged, with this machine's Node. A folder stands for its root, and Node's
 * permission model lets it write only in its `emptyDir`.
 */
export async function startPod(cluster: Cluster, namespace: string, { containers, volumes, serviceAccountName }) {
  const [{ command, args, workingDir, volumeMounts }] = containers;
  const root = mkdtempSync(join(cluster.plane.folder, 'pod-'));
  const options = [permissionFlag, '--allow-fs-read=*'];
  for (const { name, mountPath } of volumeMounts) {
    const folder = join(root, mountPath);
    mkdirSync(folder, { recursive: true });
    const { emptyDir, projected } = volumes.find((volume) => volume.name === name);
    if (emptyDir) options.push(`--allow-fs-write=${folder}/*`);
    for (const { configMap } of projected?.sources ?? []) {
      const { binaryData } = await cluster.get(`${namespace}/cm/${configMap.name}`);
      for (const [file, data] of Object.entries(binaryData)) writeFileSync(join(folder, file), data, 'base64');
    }
  }
  const { kubeconfig } = await cluster.asServiceAccount(namespace, serviceAccountName);
  const PATH = `${dirname(process.execPath)}:${process.env.PATH}`;
  const env = testEnv({ PATH, KUBECONFIG: kubeconfig, NODE_OPTIONS: options.join(' ') });
  const inFolder = ['sh', '-c', 'cd "$0" && exec "$@"', join(root, workingDir)];
  const pod = startChild('the pod', [...inFolder, ...command, ...args], { env });
  onTestFinished(() => pod.stop().then(() => {}));
  return pod;
}

/** Waits for a Job's pod, runs its command, and reports how that ended. */
export async function runHookJob(cluster: Cluster, namespace: string, job: string) {
  const pods = () => cluster.list(`${namespace}/pods`, `job-name=${job}`);
  await expect.poll(pods).toHaveLength(1);
  const [{ metadata, spec }] = await pods();
  const account = await cluster.asServiceAccount(namespace, spec.serviceAccountName);
  const result = await heirloom(spec.containers[0].args, { cluster: account });
  const status = { phase: result.status === 0 ? 'Succeeded' : 'Failed' };
  await cluster.patch(`${namespace}/pod/${metadata.name}`, { status }, { subresource: 'status' });
  return result;
}
