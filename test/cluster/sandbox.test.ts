// How the sandbox ends. test/manual/run.test.ts uses one that is up.
import { expect, onTestFinished, test } from 'vitest';
import { heirloom } from '../support/heirloom.ts';
import { startOwnSandbox, untouchedHome } from './sandbox-user.ts';

async function startSandbox() {
  const sandbox = await startOwnSandbox();
  onTestFinished(sandbox.remove);
  return sandbox;
}

test('when a server dies, the sandbox says so with its log, and stops', async () => {
  const sandbox = await startSandbox();
  await sandbox.runs('kube-apiserver --secure-port');
  process.kill((await sandbox.find('etcd --name')).pid, 'SIGKILL');

  expect((await sandbox.ended).status).toBe(2);
  expect(sandbox.log()).toContain('error: etcd was ended by SIGKILL. Its log ends:');
  expect(await sandbox.leftovers()).toEqual([]);
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s during start-up leaves nothing behind', async (signal) => {
  const sandbox = await startSandbox();
  await (signal === 'SIGINT' ? sandbox.runs('kube-apiserver --secure-port') : sandbox.says('Starting etcd'));

  expect(await sandbox.stop(signal, 60_000)).toEqual({ status: 0, signal: null });
  expect(await sandbox.leftovers()).toEqual([]);
  expect(sandbox.home()).toEqual(untouchedHome);
});

test('even SIGKILL leaves nothing behind', async () => {
  const sandbox = await startSandbox();
  await sandbox.runs('kube-apiserver --secure-port');
  expect(await sandbox.leftovers()).not.toEqual([]);

  await sandbox.stop('SIGKILL');
  await expect.poll(sandbox.leftovers).toEqual([]);
});

test('a bad setting gives one line and status 2', async () => {
  expect(await heirloom(['sandbox'], { env: { HEIRLOOM_KUBERNETES_VERSION: 'newest' } })).toEqual({
    status: 2,
    stdout: '',
    stderr: 'error: HEIRLOOM_KUBERNETES_VERSION is "newest". Give a version from 1.30 on, such as 1.34 or 1.34.3.\n',
  });
});
