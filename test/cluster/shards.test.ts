// A hub, three members and two shards. The tests build on each other.
import { beforeAll, expect, test } from 'vitest';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { configMap, namespace, policy } from '../support/objects.ts';
import { applyPolicy, countWrites, installCrds, labelOn, problemsOf, readyOf, statusOf } from '../support/policies.ts';
import { kubeconfigOf, memberSecret } from './members-fleet.ts';

const count = 40;
let hub: Cluster;
let members: Record<string, Cluster>;
const shards = {};

const startShard = async (name, args = []) => {
  shards[name] = await startController(hub, ['--shard', name, '--lease-seconds', '3', ...args]);
};
const moveTo = (member, shard) => hub.label(`heirloom-system/secret/${member}`, { 'heirloom.dev/shard': shard });
const teamsIn = (member) => async () => [...new Set(await labelOn(members[member], 'shop/configmaps', 'team'))];
const states = async () =>
  (await statusOf(hub, 'teams')).members?.map(({ name, shard = 'local', state }) => `${name} ${shard} ${state}`);

beforeAll(async () => {
  const clusters = await Promise.all([1, 2, 3, 4].map(() => startCluster({ controllerManager: false })));
  hub = clusters[0];
  members = { east: clusters[1], north: clusters[2], west: clusters[3] };
  await installCrds(hub);
  await hub.apply([namespace('heirloom-system'), namespace('shop', { team: 'a' })]);
  const maps = Array.from({ length: count }, (_, index) => configMap(`shop/c${index}`));
  await Promise.all(Object.values(members).map((member) => member.apply([namespace('shop'), ...maps])));
  await hub.apply(Object.entries(members).map(([name, member]) => memberSecret(name, kubeconfigOf(member))));
  await moveTo('east', 'one');
  await moveTo('west', 'two');
  await Promise.all([startController(hub), startShard('one')]);
});

test('a member whose shard is not running is reported, and gets no write', async () => {
  await applyPolicy(
    hub,
    policy('teams', {
      from: [{ kind: 'Namespace', name: 'shop' }],
      through: ['same-name', 'namespace'],
      rules: [{ inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }] }],
    }),
  );
  await expect.poll(states).toEqual(['east one Ready', 'north local Ready', 'west two ShardNotRunning']);
  expect(await problemsOf(hub, 'teams')).toMatchObject([{ object: 'member west', reason: 'ShardNotRunning' }]);
  expect([await teamsIn('east')(), await teamsIn('north')(), await teamsIn('west')()]).toEqual([
    ['a'],
    ['a'],
    [undefined],
  ]);
});

test('the status covers every shard', async () => {
  await startShard('two', ['--qps', '10']);
  await expect.poll(teamsIn('west')).toEqual(['a']);
  await expect
    .poll(async () => (await statusOf(hub, 'teams')).counts)
    .toMatchObject({ sources: 1, written: 3 * count });
  expect(await problemsOf(hub, 'teams')).toEqual([]);
});

test('a shard that is killed in mid-change holds up no other, and its member can move', async () => {
  await hub.label('namespace/shop', { team: 'b' });
  await expect.poll(teamsIn('west'), { interval: 5 }).toContain('b');
  await shards.two.kill();
  expect(await teamsIn('west')()).toContain('a');
  await expect.poll(teamsIn('east')).toEqual(['b']);
  await expect.poll(states).toContain('west two ShardNotRunning');

  await moveTo('west', 'one');
  await expect.poll(teamsIn('west')).toEqual(['b']);
  await expect.poll(states).toEqual(['east one Ready', 'north local Ready', 'west one Ready']);
});

test('moving a settled member writes nothing', async () => {
  const writes = await countWrites(members.north);
  await moveTo('north', 'one');
  await expect.poll(states).toContain('north one Ready');
  await expect.poll(async () => (await statusOf(hub, 'teams')).counts.written).toBe(3 * count);
  expect(await writes()).toEqual([]);
});

test('a large change waits in every shard, and one approval releases it', async () => {
  await moveTo('north', null);
  await expect.poll(states).toEqual(['east one Ready', 'north local Ready', 'west one Ready']);
  await hub.patch('cmp/teams', { spec: { safety: { maxChanges: 5 } } });
  await hub.label('namespace/shop', { team: 'c' });
  await expect.poll(async () => (await statusOf(hub, 'teams')).pending?.objects).toBe(3 * count);
  const teams = () => Promise.all(Object.keys(members).map((member) => teamsIn(member)()));
  expect(await teams()).toEqual([['b'], ['b'], ['b']]);
  expect(await heirloom(['approve', 'teams', '--yes'], { cluster: hub })).toMatchObject({ status: 0 });
  await expect.poll(teams).toEqual([['c'], ['c'], ['c']]);
  await hub.patch('cmp/teams', { spec: { safety: null } });
});

test('a deleted policy waits for every shard', async () => {
  await moveTo('west', 'two');
  await expect.poll(states).toContain('west two ShardNotRunning');
  await hub.remove('cmp/teams');
  await expect.poll(teamsIn('east')).toEqual([undefined]);
  await expect
    .poll(async () => (await readyOf(hub, 'teams'))?.message)
    .toContain('Waiting for the member west, whose shard two is not running');

  await startShard('two');
  await expect.poll(() => hub.exists('cmp/teams')).toBe(false);
  for (const member of Object.values(members))
    for (const { metadata } of await member.list('shop/configmaps'))
      expect([metadata.labels, metadata.annotations]).toEqual([undefined, undefined]);
});

test.each([
  [['--shard', 'local'], 'and not "local"'],
  [['--shard', 'one', '--webhook-address', '127.0.0.1:1'], 'cannot be used with'],
])('run %j is refused', async (args, message) => {
  expect(await heirloom(['run', ...args], { cluster: hub })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
