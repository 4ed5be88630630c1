// A hub and two members. The tests build on each other, and each leaves both members in reach.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { type Cluster, startCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { configMap, crd, namespace, policy } from '../support/objects.ts';
import { deletePolicy, installCrds, readyOf, statusOf } from '../support/policies.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { idLabel, karmadaCrds, kubeconfigOf, memberSecret, propagate, recipe } from './members-fleet.ts';

let hub: Cluster;
let east: Cluster;
let west: Cluster;
let controller: Awaited<ReturnType<typeof startController>>;

const start = () => startCluster({ controllerManager: false });
const memberIn = async (name, member) => (await statusOf(hub, name)).members?.find((each) => each.name === member);
const labelOn = (cluster, ref, key) => async () => (await cluster.labels(ref))[key];
const teamIn = (cluster, name = 'settings') => labelOn(cluster, `shop/configmap/${name}`, 'team');

const teams = (name = 'teams', labels = ['team']) =>
  policy(name, {
    from: [{ kind: 'ConfigMap', namespace: 'shop' }],
    through: ['same-name'],
    rules: [{ inherit: { labels }, to: [{ kind: 'ConfigMap' }] }],
  });

beforeAll(async () => {
  [hub, east, west] = await Promise.all([start(), start(), start()]);
  await hub.apply([...karmadaCrds, crd('ManifestWork.work.open-cluster-management.io/v1')]);
  await Promise.all([installCrds(hub), installCrds(east)]);
  await hub.apply([namespace('heirloom-system'), namespace('shop'), configMap('shop/settings', { team: 'a' })]);
  for (const member of [east, west]) await member.apply([namespace('shop'), configMap('shop/settings')]);
  controller = await startController(hub);
});

describe('members', () => {
  test('are added while the controller runs', async () => {
    await hub.apply(teams());
    await expect.poll(() => readyOf(hub, 'teams')).toMatchObject({ status: 'True' });
    await hub.apply([
      memberSecret('east', kubeconfigOf(east)),
      memberSecret('west', kubeconfigOf(west), { key: 'value' }),
    ]);

    await expect.poll(teamIn(east)).toBe('a');
    await expect.poll(teamIn(west)).toBe('a');
    await expect
      .poll(async () => (await statusOf(hub, 'teams')).members)
      .toEqual([
        { name: 'east', state: 'Ready' },
        { name: 'west', state: 'Ready' },
      ]);
    const ledger = JSON.parse((await east.annotations('shop/configmap/settings'))['ledger.heirloom.dev/configmap']);
    expect(ledger.labels.team).toMatchObject({ value: 'a', policy: 'teams', hub: 'hub' });
    expect(await controller.metrics()).toContain('heirloom_member_up{member="west"} 1');
  });

  test('a bad Secret is reported, without its credentials', async () => {
    const token = 'a-very-secret-token';
    const bad = [
      memberSecret('torn', `users:\n- name: u\n  user: {token: ${token}\n`),
      memberSecret('command', kubeconfigOf(west, { exec: { command: 'true', args: [token] } })),
      memberSecret('file', kubeconfigOf(west, { tokenFile: token })),
      memberSecret('misplaced', kubeconfigOf(west, { token }), { key: 'config' }),
      memberSecret('local', kubeconfigOf(west, { token }), { name: 'impostor' }),
      memberSecret('expired', kubeconfigOf(west, { token })),
    ];
    await hub.apply(bad);
    const invalid = (name, message) => ({ name, state: 'Invalid', message: expect.stringContaining(message) });
    await expect
      .poll(async () => (await statusOf(hub, 'teams')).members)
      .toEqual([
        invalid('command', 'Secret command: kubeconfig, user "u": exec is not allowed here'),
        { name: 'east', state: 'Ready' },
        { name: 'expired', state: 'Unreachable', message: expect.any(String) },
        invalid('file', 'tokenFile names a file'),
        invalid('misplaced', 'put one under the key "kubeconfig" or "value"'),
        invalid('secret/impostor', 'means the hub'),
        invalid('torn', 'not valid YAML'),
        { name: 'west', state: 'Ready' },
      ]);
    expect((await readyOf(hub, 'teams')).message).toContain('except in command (Invalid), expired (Unreachable)');
    expect(JSON.stringify(await statusOf(hub, 'teams')) + controller.logs()).not.toContain(token);

    for (const { metadata } of bad) await hub.remove(`heirloom-system/secret/${metadata.name}`);
    await expect.poll(async () => (await statusOf(hub, 'teams')).members.length).toBe(2);
  });

  test('of two with one name, neither is written', async () => {
    await hub.apply(memberSecret('west', kubeconfigOf(east), { name: 'twin' }));
    await expect
      .poll(() => memberIn('teams', 'west'))
      .toMatchObject({ state: 'Invalid', message: expect.stringContaining('Secret twin and Secret west each name') });
    await hub.label('shop/configmap/settings', { team: 'b' });
    await expect.poll(teamIn(east)).toBe('b');
    expect(await teamIn(west)()).toBe('a');

    await hub.remove('heirloom-system/secret/twin');
    await expect.poll(teamIn(west)).toBe('b');
  });

  test('a changed Secret takes effect, and a member that never answers a write holds up no other', async () => {
    const proxy = await startFaultProxy(west);
    proxy.before(() => new Promise(() => {}), { when: ({ method }) => method === 'PATCH' });
    await hub.apply(memberSecret('west', kubeconfigOf(west, undefined, proxy.url), { key: 'value' }));
    await expect.poll(() => proxy.requests.some(({ url, watch }) => watch && url.includes('configmaps'))).toBe(true);

    await hub.label('shop/configmap/settings', { team: 'c' });
    await expect.poll(() => proxy.requests.some(({ method }) => method === 'PATCH')).toBe(true);
    await hub.label('shop/configmap/settings', { team: 'd' });
    await expect.poll(teamIn(east)).toBe('d');
    await hub.apply(
      policy('brief', { from: [{ kind: 'Namespace', name: 'shop' }], rules: [{ set: { labels: { a: 'b' } } }] }),
    );
    await expect.poll(labelOn(hub, 'namespace/shop', 'a')).toBe('b');
    await deletePolicy(hub, 'brief');
    expect(await teamIn(west)()).toBe('b');

    await hub.apply(memberSecret('west', kubeconfigOf(west), { key: 'value' }));
    await expect.poll(teamIn(west)).toBe('d');
  });

  test("a member that is stopped during a change, and during a policy's deletion, ends up right", async () => {
    const tierIn = (cluster) => labelOn(cluster, 'shop/configmap/settings', 'tier');
    const zone = () => labelOn(hub, 'shop/configmap/status', 'zone')();
    await hub.label('shop/configmap/settings', { tier: 'gold' });
    await west.apply(configMap('shop/status', { zone: 'w1' }));
    await hub.apply([configMap('shop/status'), teams('tiers', ['tier'])]);
    // This one hands a value up, from the member to the hub.
    await hub.apply(`
      apiVersion: heirloom.dev/v1alpha1
      kind: MetadataLink
      metadata: {name: upwards}
      spec:
        joins:
          - parent: {cluster: west, kind: ConfigMap}
            child: {cluster: local, kind: ConfigMap}
            match: [{parent: metadata.name, child: metadata.name}]
      ---
      apiVersion: heirloom.dev/v1alpha1
      kind: ClusterMetadataPolicy
      metadata: {name: zones}
      spec:
        from: [{cluster: west, kind: ConfigMap}]
        through: [upwards]
        rules: [{inherit: {labels: [zone]}}]`);
    await expect.poll(tierIn(west)).toBe('gold');
    await expect.poll(tierIn(east)).toBe('gold');
    await expect.poll(zone).toBe('w1');

    await west.plane.stopApiServer();
    await hub.label('shop/configmap/settings', { team: 'e' });
    await hub.remove('clustermetadatapolicy/tiers');
    await expect.poll(teamIn(east)).toBe('e');
    await expect.poll(tierIn(east)).toBeUndefined();
    await expect.poll(() => memberIn('teams', 'west')).toMatchObject({ state: 'Unreachable' });
    await expect
      .poll(async () => (await readyOf(hub, 'tiers'))?.message)
      .toBe('Waiting for the member west (Unreachable). To give up and leave its entries there, remove the member.');
    expect(await controller.metrics()).toContain('heirloom_member_up{member="west"} 0');

    // A controller that has never seen the member holds what came from there, and goes on with the rest.
    await controller.stop();
    controller = await startController(hub);
    await hub.label('shop/configmap/settings', { team: null });
    await expect.poll(teamIn(east)).toBeUndefined();
    await hub.label('shop/configmap/settings', { team: 'f' });
    await expect.poll(teamIn(east)).toBe('f');
    await expect.poll(async () => (await statusOf(hub, 'zones')).counts.held).toBe(1);
    expect(await zone()).toBe('w1');
    expect(await hub.exists('clustermetadatapolicy/tiers')).toBe(true);

    await west.plane.startApiServer();
    await expect.poll(() => hub.exists('clustermetadatapolicy/tiers')).toBe(false);
    await expect.poll(() => west.labels('shop/configmap/settings')).toEqual({ team: 'f' });
    await deletePolicy(hub, 'zones');
    expect(await zone()).toBeUndefined();
  });

  test('removing a member leaves its objects as they are, and lets a policy that waits for it go', async () => {
    await hub.apply(teams('tiers', ['tier']));
    await expect.poll(labelOn(west, 'shop/configmap/settings', 'tier')).toBe('gold');
    await hub.apply(memberSecret('west', 'not: a kubeconfig', { key: 'value' }));
    await expect.poll(() => memberIn('tiers', 'west')).toMatchObject({ state: 'Invalid' });
    await hub.remove('clustermetadatapolicy/tiers');
    await expect
      .poll(async () => (await readyOf(hub, 'tiers'))?.message)
      .toContain('Waiting for the member west (Invalid)');

    await hub.remove('heirloom-system/secret/west');
    await expect.poll(() => hub.exists('clustermetadatapolicy/tiers')).toBe(false);
    expect(await west.labels('shop/configmap/settings')).toEqual({ team: 'f', tier: 'gold' });
    expect(await controller.metrics()).not.toContain('member="west"');
    await hub.apply(memberSecret('west', kubeconfigOf(west)));
  });

  test('a member may run its own Heirloom, with a policy of the same name', async () => {
    const own = await startController(east);
    await east.apply(
      policy('teams', {
        from: [{ kind: 'ConfigMap', namespace: 'shop' }],
        rules: [{ set: { labels: { site: 'east', team: 'mine' } }, onConflict: 'Overwrite' }],
      }),
    );
    const labels = () => east.labels('shop/configmap/settings');
    await expect.poll(labels).toEqual({ site: 'east', team: 'f' });
    await hub.label('shop/configmap/settings', { team: 'g' });
    await expect.poll(labels).toEqual({ site: 'east', team: 'g' });

    await deletePolicy(hub, 'teams');
    await expect.poll(labels).toEqual({ site: 'east', team: 'mine' });
    await deletePolicy(east, 'teams');
    expect(await labels()).toEqual({});
    expect(await east.annotations('shop/configmap/settings')).toEqual({});
    await own.stop();
  });

  test("a member's failed requirements are reported there, until the policy goes", async () => {
    const reports = async () =>
      (await east.request('GET', '/apis/openreports.io/v1alpha1/namespaces/shop/reports')).body.items;
    await east.apply([
      crd('Report.openreports.io/v1alpha1'),
      crd('ClusterReport.openreports.io/v1alpha1', { scope: 'Cluster' }),
    ]);
    const from = [{ cluster: 'east', kind: 'ConfigMap', name: 'settings' }];
    await hub.apply(policy('required', { from, rules: [{ require: { labels: { env: {} } } }] }));
    await expect
      .poll(reports)
      .toMatchObject([{ results: [{ policy: 'required', resources: [{ name: 'settings' }] }] }]);
    // The member's garbage collector would not find an owner that is in the hub.
    expect((await reports())[0].metadata.ownerReferences).toBeUndefined();
    await deletePolicy(hub, 'required');
    await expect.poll(reports).toEqual([]);
  });

  test('--member takes a context, and --hub-name signs the entries', async () => {
    const [config, member] = [east, west].map((cluster) => parse(kubeconfigOf(cluster)));
    config.clusters.push({ ...member.clusters[0], name: 'w' });
    config.users.push({ ...member.users[0], name: 'w' });
    config.contexts.push({ name: 'far', context: { cluster: 'w', user: 'w' } });
    const kubeconfig = join(east.plane.folder, 'both');
    writeFileSync(kubeconfig, stringify(config));

    const second = await startController({ kubeconfig }, ['--member', 'edge-1=far', '--hub-name', 'region']);
    await east.apply(
      policy('sites', {
        from: [{ cluster: 'edge-*', kind: 'ConfigMap', name: 'settings' }],
        rules: [{ set: { labels: { site: 'edge' } } }],
      }),
    );
    await expect.poll(labelOn(west, 'shop/configmap/settings', 'site')).toBe('edge');
    const ledger = JSON.parse((await west.annotations('shop/configmap/settings'))['ledger.heirloom.dev/configmap']);
    expect(ledger.labels.site).toMatchObject({ policy: 'sites', hub: 'region' });
    expect(await east.labels('shop/configmap/settings')).toEqual({});
    await deletePolicy(east, 'sites');
    await second.stop();

    const refusal = async (...members) => {
      const flags = members.flatMap((each) => ['--member', each]);
      const args = ['run', '--health-address', '0', '--metrics-address', '0', ...flags];
      const { status, stderr } = await heirloom(args, { cluster: { kubeconfig } });
      return `${status} ${stderr}`;
    };
    expect(await refusal('a=far', 'a=member')).toMatch(/^2 .*The member a is already given/);
    expect(await refusal('local=far')).toMatch(/^2 .*"local" is the hub/);
    expect(await refusal('a=near')).toMatch(/^2 .*--member a: .*there is no context "near"; choose from: far, member/s);
  });
});

describe('links and recipes', () => {
  test('manifestwork leads from a ManifestWork to what was applied in its cluster', async () => {
    const owner = { apiVersion: 'work.open-cluster-management.io/v1', kind: 'AppliedManifestWork', uid: '1' };
    const ownerReferences = [{ ...owner, name: `${'0f'.repeat(32)}-my-app` }];
    for (const member of [east, west]) await member.apply(configMap('shop/applied', {}, { ownerReferences }));
    for (const name of ['east', 'west']) {
      const metadata = { namespace: name, name: 'my-app', labels: { team: `team-${name}` } };
      await hub.apply([namespace(name), { apiVersion: owner.apiVersion, kind: 'ManifestWork', metadata }]);
    }
    const rules = [{ inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }] }];
    await hub.apply(policy('works', { from: [{ kind: 'ManifestWork' }], through: ['manifestwork'], rules }));
    await expect.poll(teamIn(east, 'applied')).toBe('team-east');
    await expect.poll(teamIn(west, 'applied')).toBe('team-west');
    await deletePolicy(hub, 'works');
    expect(await teamIn(west, 'applied')()).toBeUndefined();
  });

  test("cluster-labels puts a cluster object's labels on that member's namespaces", async () => {
    const cluster = (name) => ({
      apiVersion: 'cluster.karmada.io/v1alpha1',
      kind: 'Cluster',
      metadata: { name, labels: { region: `eu-${name}` } },
    });
    await hub.apply([cluster('east'), cluster('west')]);
    await hub.apply(recipe('cluster-labels'));
    await expect.poll(labelOn(east, 'namespace/shop', 'region')).toBe('eu-east');
    await expect.poll(labelOn(west, 'namespace/shop', 'region')).toBe('eu-west');
    await expect.poll(() => readyOf(hub, 'cluster-labels')).toMatchObject({ status: 'True' });
    expect(await hub.list('namespaces', 'region')).toEqual([]);
    expect((await west.list('namespaces', 'region')).map(({ metadata }) => metadata.name)).toEqual(['default', 'shop']);
    await deletePolicy(hub, 'cluster-labels');
    expect(await west.list('namespaces', 'region')).toEqual([]);
  });

  test("karmada-rbac reaches the operator's roles in the Karmada API server", async () => {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const roles = ['cluster-proxy-admin', 'karmada-edit', 'karmada-view'];
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: roles[0] };
    for (const member of [east, west]) {
      await member.apply(roles.map((name) => ({ apiVersion, kind: 'ClusterRole', metadata: { name } })));
      await member.apply({ apiVersion, kind: 'ClusterRoleBinding', metadata: { name: roles[0] }, roleRef });
    }
    const metadata = { namespace: 'shop', name: 'east', labels: { team: 'platform' } };
    await hub.apply({ apiVersion: 'operator.karmada.io/v1alpha1', kind: 'Karmada', metadata });
    await hub.apply(recipe('karmada-rbac'));

    const names = async (member, kind) => (await member.list(kind, 'team=platform')).map((each) => each.metadata.name);
    await expect.poll(() => names(east, 'clusterroles')).toEqual(roles);
    await expect.poll(() => names(east, 'clusterrolebindings')).toEqual(['cluster-proxy-admin']);
    expect(await names(west, 'clusterroles')).toEqual([]);
    await deletePolicy(hub, 'karmada-rbac');
  });
});

describe("Karmada's chain", () => {
  const longName = `${'w'.repeat(250)}-eb`;
  const steps = ['propagationpolicy', 'resourcetemplate', 'resourcebinding', 'work', 'memberobject'];
  const hubKinds = ['propagationpolicies', 'deployments', 'resourcebindings', 'works'];
  const chainOf = (release, name, top = hub) => [
    [top, `shop/propagationpolicy/${release}-web`],
    [top, `shop/deployment/${name}`],
    [top, `shop/resourcebinding/${release}-web`],
    [top, `karmada-es-west/work/${release}-web`],
    [west, `shop/deployment/${name}`],
  ];

  /** Each step has an ID of its own, and those of all the steps above it. Returns the IDs. */
  async function expectChain(chain) {
    const ids = {};
    for (const [index, [cluster, ref]] of chain.entries()) {
      const key = idLabel(steps[index]);
      await expect.poll(() => cluster.labels(ref)).toMatchObject({ ...ids, [key]: expect.stringMatching(/./) });
      ids[key] = (await cluster.labels(ref))[key];
    }
    expect(new Set(Object.values(ids)).size).toBe(chain.length);
    return ids;
  }

  test('a Deployment with a 253-character name is traced from its policy to both members', async () => {
    await propagate(hub, { east, west }, longName, 'today');
    await hub.apply(recipe('karmada-chain'));
    const ids = await expectChain(chainOf('today', longName));
    expect(ids).toMatchObject({
      [idLabel('propagationpolicy')]: 'propagationpolicy-id',
      [idLabel('resourcebinding')]: 'resourcebinding-id',
      [idLabel('work')]: 'work-id-west',
    });

    for (const step of ['propagationpolicy', 'resourcetemplate']) {
      const selector = `${idLabel(step)}=${ids[idLabel(step)]}`;
      await expect.poll(async () => (await hub.list('works', selector)).length).toBe(2);
      for (const cluster of [hub, east, west]) {
        const found = async () => (await cluster.list('deployments', selector)).map(({ metadata }) => metadata.name);
        await expect.poll(found).toEqual([longName]);
      }
    }
    expect(longName).toHaveLength(253);
    expect(await hub.annotations('karmada-es-west/work/today-web')).toMatchObject({
      'resourcetemplate.karmada.io/name': longName,
      'resourcetemplate.karmada.io/kind': 'Deployment',
      'propagationpolicy.karmada.io/name': 'today-web',
    });
  });

  test('objects that have only the older name labels get IDs, and can then lose those labels', async () => {
    await propagate(hub, { east, west }, 'legacy', 'old');
    const ids = await expectChain(chainOf('old', 'legacy'));
    const keys = ['work.karmada.io/name', 'work.karmada.io/namespace'];
    const names = { [keys[0]]: 'old-web', [keys[1]]: 'karmada-es-west' };
    expect(await west.annotations('shop/deployment/legacy')).toMatchObject(names);

    // The annotations are Heirloom's so far. The migration makes them the object's own, so the link still holds.
    const migrated = await heirloom(['migrate', 'labels-to-annotations', ...keys], { cluster: west });
    expect(migrated).toMatchObject({ status: 0, stdout: expect.stringContaining('removed 2 labels') });
    await hub.apply(
      policy('probe', {
        from: [{ kind: 'Work', name: 'old-web' }],
        through: ['karmada'],
        rules: [{ set: { labels: { probe: 'yes' } } }],
      }),
    );
    await expect
      .poll(() => west.labels('shop/deployment/legacy'))
      .toEqual({
        ...ids,
        'propagationpolicy.karmada.io/name': 'old-web',
        'propagationpolicy.karmada.io/namespace': 'shop',
        'resourcebinding.karmada.io/name': 'old-web',
        'resourcebinding.karmada.io/namespace': 'shop',
        probe: 'yes',
      });
    expect(await west.annotations('shop/deployment/legacy')).toMatchObject(names);
    await deletePolicy(hub, 'probe');
  });

  test('a dump and restore of the hub keeps every ID and withdraws nothing', async () => {
    const policies = (await hub.list('clustermetadatapolicies')).map(({ metadata }) => metadata.name);
    const values = async (cluster, kinds) =>
      (await Promise.all(kinds.map((kind) => cluster.list(kind))))
        .flat()
        .map(({ kind, metadata: { namespace, name, labels, annotations } }) => ({
          kind,
          namespace,
          name,
          labels,
          annotations,
        }));
    await expect.poll(controller.metrics).toContain('heirloom_queue_depth 0');
    await controller.stop();
    const before = await values(hub, hubKinds);
    const writesToMembers = async () => (await Promise.all([east, west].map((m) => m.writesBy('heirloom/')))).flat();
    const written = (await writesToMembers()).length;

    // As a backup tool does: new UIDs, and no status, owner references or managedFields.
    const dumpOf = async (ref) =>
      (await hub.list(ref)).map(({ status: _, metadata, ...rest }) => {
        const { namespace, name, labels, annotations, finalizers } = metadata;
        return { ...rest, metadata: { namespace, name, labels, annotations, finalizers } };
      });
    const dump = await Promise.all(hubKinds.map(dumpOf));
    const restored = await start();
    await restored.apply(karmadaCrds);
    await installCrds(restored);
    await restored.apply(await dumpOf('namespaces'));
    for (const ref of ['heirloom-system/secrets', 'clustermetadatapolicies']) await restored.create(await dumpOf(ref));
    await hub.stop();
    controller = await startController(restored);
    for (const name of policies) {
      await expect
        .poll(() => statusOf(restored, name))
        .toMatchObject({ conditions: [{ status: 'True' }], members: [{ state: 'Ready' }, { state: 'Ready' }] });
    }
    expect((await statusOf(restored, 'karmada-work')).counts).toMatchObject({ sources: 0, held: 4 });

    // Children come before their parents, with the controller running.
    for (const objects of dump.toReversed()) await restored.create(objects);
    for (const name of policies) await expect.poll(async () => (await statusOf(restored, name)).counts.held).toBe(0);
    await expect.poll(controller.metrics).toContain('heirloom_queue_depth 0');

    expect(await values(restored, hubKinds)).toEqual(before);
    expect(await writesToMembers()).toHaveLength(written);
    const touched = (await restored.writesBy('heirloom/')).filter(({ resource }) => hubKinds.includes(resource));
    expect(touched).toEqual([]);

    // Withdrawal still works, and a source keeps its ID.
    const key = idLabel('resourcetemplate');
    await deletePolicy(restored, 'karmada-resourcetemplate');
    expect(await west.list('deployments', key)).toEqual([]);
    expect(await restored.list('deployments', key)).toHaveLength(2);
  });
});
