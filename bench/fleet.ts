// One shard over members of 50,000 objects. One real cluster stands for them all, under a name for each.
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { namespacesFor, populate } from './support/company.ts';
import { count, seconds, table } from './support/figures.ts';
import { namespace, policy } from './support/objects.ts';
import { Rig } from './support/rig.ts';

const size = 50_000;
const namespaces = namespacesFor(size);
const fleetPolicy = policy('cost', {
  from: [{ kind: 'Namespace', name: 'company' }],
  through: ['same-name', 'namespace-tree', 'namespace', 'owner'],
  rules: [{ inherit: { labels: ['team', 'cost-center'] } }],
});

function secretFor(name: string, { plane }: Rig): object {
  const labels = { 'heirloom.dev/member': name, 'heirloom.dev/shard': 'one' };
  const stringData = { kubeconfig: readFileSync(plane.kubeconfig, 'utf8') };
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace: 'heirloom-system', labels }, stringData };
}

export default async function run(): Promise<void> {
  const [hub, member] = [await Rig.start(), await Rig.start()];
  try {
    await populate(member, namespaces);
    await hub.create(namespace('company', { team: 'a', 'cost-center': 'c-100' }));
    await hub.create(secretFor('m1', member));
    await hub.create(fleetPolicy);
    const main = await hub.controller();
    const first = await hub.controller('--shard=one');
    const labelled = await seconds(() => first.written(size + namespaces.length));
    await hub.applied(fleetPolicy);
    console.log(
      `One member was labelled in ${labelled.toFixed(0)} s, with a peak of ${first.peakMiB().toFixed(0)} MiB.`,
    );
    await first.stop();

    const row = table('Members in a shard', 'Objects', 'All planned after a restart', 'Peak RSS', 'Writes');
    for (let members = 1; members <= 5; members++) {
      if (members > 1) await hub.create(secretFor(`m${members}`, member));
      const start = performance.now();
      const shard = await hub.controller('--shard=one');
      while ((await shard.metric('heirloom_member_up')) < members) await pause(200);
      while ((await shard.metric('heirloom_evaluations_total')) < members * size) await pause(200);
      const time = (performance.now() - start) / 1000;
      await pause(2000);
      const peak = `${shard.peakMiB().toFixed(0)} MiB`;
      row(String(members), count(members * size), `${time.toFixed(1)} s`, peak, String(await shard.writes()));
      await shard.stop();
    }
    console.log(`\nThe main process peaked at ${main.peakMiB().toFixed(0)} MiB.`);
    await main.stop();
  } finally {
    await Promise.all([hub.stop(), member.stop()]);
  }
}
