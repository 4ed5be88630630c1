import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { faults } from '../../soak/faults.ts';
import { clusterOptions, isObjectWrite, leaseRef, Rig, secrets } from '../../soak/rig.ts';
import { shard } from '../../src/install/alerts.ts';
import { useCluster } from '../support/cluster.ts';

const cluster = useCluster(clusterOptions);
const rig = new Rig(cluster, 1);
beforeAll(() => rig.start().then(() => {}));
afterAll(() => rig.stop());

describe('of two replicas', () => {
  test('one holds a Lease that client-go would understand, and the other writes nothing but sees all', async () => {
    const { spec } = await cluster.get(leaseRef);
    expect(spec).toMatchObject({ leaseDurationSeconds: 6, renewTime: expect.stringMatching(/\.\d{6}Z$/) });
    expect((await rig.leader()).process.logs()).toContain(spec.holderIdentity);

    // A starved machine may have changed the lead, so this holds for whichever has never had it.
    const neverLed = rig.replicas.filter(({ process }) => !process.logs().includes('"leading"'));
    expect(neverLed.flatMap(({ proxy }) => proxy.requests.filter(({ method }) => method === 'PATCH'))).toEqual([]);
    expect(rig.proxies.flatMap(({ requests }) => requests.filter(isObjectWrite)).length).toBeGreaterThan(20);
    const objects = () => Promise.all(rig.replicas.map((replica) => replica.metric('heirloom_objects')));
    await expect.poll(async () => new Set(await objects()).size).toBe(1);
  });

  test('a leader that cannot renew stops writing, and stays up', async () => {
    const leader = await rig.leader();
    const before = await cluster.get(leaseRef);
    for (const proxy of rig.proxies) proxy.refuse(500, { when: ({ url }) => url.includes('/leases') });
    await expect.poll(() => leader.leads()).toBe(false);
    const lapsed = leader.process
      .logs()
      .trim()
      .split('\n')
      .map(JSON.parse)
      .findLast(({ msg }) => msg === 'standing by');
    expect(lapsed.identity).toBe(before.spec.holderIdentity);

    leader.proxy.requests.length = 0;
    await rig.estate.flood();
    await expect.poll(() => leader.metric('heirloom_queue_depth')).toBeGreaterThan(20);
    expect(leader.proxy.requests.filter(isObjectWrite)).toEqual([]);
    for (const proxy of rig.proxies) proxy.heal();
    await rig.settles(true);
  });

  test('a clean stop gives the Lease up, so that nobody waits for it to run out', async () => {
    const leader = await rig.leader();
    const successor = rig.other(leader);
    successor.proxy.refuse(500, { when: ({ method, url }) => method === 'PUT' && url.includes('/leases') });
    expect(await leader.process.stop()).toEqual({ status: 0, signal: null });
    expect((await cluster.get(leaseRef)).spec.holderIdentity).toBe('');
    successor.proxy.heal();
    await expect.poll(() => successor.leads()).toBe(true);
    await leader.start();
    [rig.veteran, rig.recruit] = [successor, leader];
  });
});

describe('while objects churn, every object ends right and no own value is lost after', () => {
  for (const { name, run, quiet } of faults.filter(({ inTests }) => inTests))
    test(name, () => rig.survive(run, { quiet }));
});

test("no log line has held a token or an annotation's value", async () => {
  expect(rig.logs).toContain('cannot list');
  expect(rig.logs).not.toMatch(secrets);
});

test('the manual lists exactly the metrics that are served, and has a line for each alert, which reads only those', async () => {
  const [manual, alerts] = ['docs/reference/operations.md', 'examples/alerts.yaml'].map((path) =>
    readFileSync(path, 'utf8'),
  );
  const found = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name).sort();
  const served = found(await rig.veteran.process.metrics(), /^# TYPE (heirloom_\w+)/gm);
  expect(found(manual, /^\| `(heirloom_\w+)`/gm)).toEqual(served);
  const read = found(alerts.replaceAll(shard, ''), /(heirloom_\w+?)(?:_bucket)?\b/g);
  expect(served).toEqual(expect.arrayContaining(read));
  expect(found(manual, /^\| `(Heirloom\w+)`/gm)).toEqual(found(alerts, /alert: (\w+)/g));
});
