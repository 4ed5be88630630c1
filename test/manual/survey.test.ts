// Follows the guide from a messy cluster to a governed one, in a sandbox of its own.
import { expect, test } from 'vitest';
import { startReader } from './reader.ts';

const { sandbox, type, follow } = await startReader('--messy');

test('the guide ends with one clean team on every pod, and deleting the policy undoes it', async () => {
  await sandbox.says('Ctrl-C stops the sandbox');
  const labels = `kubectl get namespaces,deployments,pods -A -o custom-columns=:.metadata.name,:.metadata.labels`;
  const before = await type(labels);
  await follow('docs/tutorial/messy-cluster.md');
  expect((await type(`kubectl get pods -A -o jsonpath='{..metadata.labels.team}'`)).split(' ')).toEqual([
    ...['payments', 'search', 'payments', 'platform', 'data-eng'],
    ...['search', 'search', 'data-eng'],
  ]);
  await type('kubectl delete cmp team; kubectl label namespace legacy team-');
  expect(await type(labels)).toBe(before);
});

test('a tenant surveys what she may see, and is told that it is partial', async () => {
  await type('kubectl create rolebinding alice -n checkout --clusterrole=view --user=alice');
  const survey = () => type('heirloom survey --as alice -n checkout');
  await expect.poll(survey).toMatch(/partial view.*\bTeam\b.* Search\n/s);
});
