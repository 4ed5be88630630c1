// MetadataLink, and the bundled links that no recipe covers.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { policy as clusterPolicy, configMap, crd, deployment, namespace, secret } from '../support/objects.ts';
import { installCrds } from '../support/policies.ts';
import { run } from '../support/run.ts';
import { condaTool } from '../support/tools.ts';
import { core } from './operators/objects.ts';
import { deletePolicy, metadataLink, statusOf } from './operators/policies.ts';

const cluster = useCluster({ controllerManager: false });

beforeAll(async () => {
  await cluster.apply(crd('Application.argoproj.io/v1alpha1'));
  await installCrds(cluster);
  await startController(cluster);
});

const teamOf = async (ref) => (await cluster.labels(ref)).team;
const sameNamespace = { parent: 'metadata.namespace', child: 'metadata.namespace' };
const byName = {
  parent: { group: '', kind: 'ConfigMap' },
  child: { group: '', kind: 'Secret' },
  match: [sameNamespace, { parent: 'metadata.name', child: 'metadata.name', separator: '-' }],
};
const parent = (namespace, name, team, rest) => core('ConfigMap', { namespace, name, labels: { team } }, rest);
const policy = (name, spec = {}) =>
  clusterPolicy(name, {
    from: [{ kind: 'ConfigMap', namespace: name }],
    through: [name],
    rules: [{ inherit: { labels: ['team'] } }],
    ...spec,
  });

/** A namespace, a link and a policy of one name, by which the Secret db-password has its ConfigMap's team. */
async function linked(name, expect) {
  const child = secret(`${name}/db-password`);
  await cluster.create([namespace(name), child]);
  await cluster.apply([parent(name, 'db', 'blue'), metadataLink(name, byName), policy(name)]);
  await expect.poll(() => teamOf(`${name}/secret/db-password`)).toBe('blue');
}

/** All that was ever sent to that Secret. */
async function writesIn(name) {
  const writes = await cluster.writesBy('heirloom/');
  return writes.filter(({ object, status }) => object === `${name}/secrets/db-password` && status === 200);
}

const problem = (expect, message, remedy = /\S/) =>
  expect.objectContaining({ message: expect.stringMatching(message), remedy: expect.stringMatching(remedy) });

describe.concurrent('a MetadataLink', () => {
  test('follows changes on either side, and in the link itself', async ({ expect }) => {
    await linked('sides', expect);
    await cluster.apply(parent('sides', 'db-password', 'longer', { data: { secret: 'other' } }));
    await expect.poll(() => teamOf('sides/secret/db-password')).toBe('longer');

    await cluster.apply(secret('sides/other'));
    const byData = { ...byName, match: [sameNamespace, { parent: 'data.secret', child: 'metadata.name' }] };
    await cluster.apply(metadataLink('sides', byName, byData));
    await expect.poll(() => teamOf('sides/secret/other')).toBe('longer');
    await cluster.patch('sides/cm/db-password', { data: { secret: null } });
    await expect.poll(() => teamOf('sides/secret/other')).toBeUndefined();
  });

  test('says in its status that it is ready, and which policies follow it', async ({ expect }) => {
    await linked('status', expect);
    const status = () => statusOf(cluster, 'MetadataLink/status');
    await expect.poll(status).toMatchObject({ ready: { status: 'True' }, policies: ['status'], problems: [] });
    await deletePolicy(cluster, 'status');
    await expect.poll(async () => (await status()).policies ?? []).toEqual([]);
  });

  test('holds a child whose parent is deleted, until the parent is back', async ({ expect }) => {
    await linked('restore', expect);
    await cluster.remove('restore/cm/db');
    await expect.poll(async () => (await statusOf(cluster, 'restore')).counts?.held).toBe(1);
    expect(await teamOf('restore/secret/db-password')).toBe('blue');
    await cluster.apply(configMap('restore/db'));
    await expect.poll(() => teamOf('restore/secret/db-password')).toBeUndefined();
  });
});

describe.concurrent('bad input withdraws nothing', () => {
  test('an unknown link name', async ({ expect }) => {
    await linked('unknown', expect);
    await cluster.apply(policy('unknown', { through: ['unkown'] }));
    await expect
      .poll(() => statusOf(cluster, 'unknown'))
      .toMatchObject({
        ready: { status: 'False' },
        problems: [problem(expect, /no link named unkown.*create a MetadataLink/)],
      });
    expect(await writesIn('unknown')).toHaveLength(1);
  });

  test('a link that is deleted while a policy uses it', async ({ expect }) => {
    await linked('deleted', expect);
    await cluster.remove('MetadataLink/deleted');
    await expect
      .poll(() => statusOf(cluster, 'deleted'))
      .toMatchObject({
        ready: { status: 'False' },
        problems: [problem(expect, /no link named deleted/)],
      });
    expect(await writesIn('deleted')).toHaveLength(1);
    await deletePolicy(cluster, 'deleted');
    expect(await teamOf('deleted/secret/db-password')).toBeUndefined();
  });

  test('a bad path', async ({ expect }) => {
    await linked('path', expect);
    const bad = metadataLink('path', { ...byName, match: [{ parent: 'spec..name', child: 'metadata.name' }] });
    await expect(cluster.apply(bad)).rejects.toThrow('spec.joins[0].match[0].parent');
    expect(await writesIn('path')).toHaveLength(1);
  });

  test("a join that names a Secret's data", async ({ expect }) => {
    await linked('secret', expect);
    await cluster.apply(
      metadataLink('secret', { ...byName, match: [{ parent: 'metadata.name', child: 'data.password' }] }),
    );
    await expect
      .poll(() => statusOf(cluster, 'MetadataLink/secret'))
      .toMatchObject({
        ready: { status: 'False' },
        problems: [problem(expect, /data\.password lies outside a Secret's metadata/)],
      });
    await expect.poll(async () => (await statusOf(cluster, 'secret')).ready?.status).toBe('False');
    expect(await writesIn('secret')).toHaveLength(1);
  });

  test('a mistyped kind in the policy', async ({ expect }) => {
    await linked('typo', expect);
    const rules = [{ inherit: { labels: ['team'] }, to: [{ kind: 'Secrets' }] }];
    for (const [kind, spec] of [
      ['ConfigMaps', { from: [{ kind: 'ConfigMaps' }] }],
      ['Secrets', { rules }],
    ]) {
      await cluster.apply(policy('typo', spec));
      await expect
        .poll(() => statusOf(cluster, 'typo'))
        .toMatchObject({
          counts: { held: 1 },
          problems: [{ object: kind, reason: 'KindNotInstalled' }],
        });
    }
    await cluster.apply(policy('typo', { rules, mode: 'DryRun' }));
    await expect
      .poll(() => statusOf(cluster, 'typo'))
      .toMatchObject({ ready: { reason: 'DryRun' }, counts: { wouldChange: 0 } });
    expect(await writesIn('typo')).toHaveLength(1);
  });

  test('a kind that is not installed, which is followed once it is', async ({ expect }) => {
    await linked('kind', expect);
    const vault = { group: 'acme.example.com', kind: 'Vault' };
    await cluster.apply(metadataLink('kind', { ...byName, parent: vault }));
    for (const ref of ['MetadataLink/kind', 'ClusterMetadataPolicy/kind']) {
      const said = async () => (await statusOf(cluster, ref)).problems?.map((each) => Object.values(each).join(' '));
      await expect.poll(said).toEqual([expect.stringMatching(/Vault.*install/is)]);
    }
    expect(await writesIn('kind')).toHaveLength(1);

    await cluster.apply([crd('Vault.acme.example.com/v1'), policy('kind', { from: [vault] })]);
    const metadata = { namespace: 'kind', name: 'db', labels: { team: 'vault' } };
    await cluster.apply({ apiVersion: 'acme.example.com/v1', kind: 'Vault', metadata });
    await expect.poll(() => teamOf('kind/secret/db-password')).toBe('vault');
    await expect.poll(async () => (await statusOf(cluster, 'MetadataLink/kind')).problems).toEqual([]);
  });
});

describe.concurrent('bundled links', () => {
  test("argocd hands down an Application's labels, but none of its tracking keys", async ({ expect }) => {
    const tracking = ['argocd.argoproj.io/instance', 'app.kubernetes.io/instance', 'kustomize.toolkit.fluxcd.io/name'];
    const app = (name, destination) => ({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: {
        namespace: 'argocd',
        name,
        labels: { team: name, ...Object.fromEntries(tracking.map((key) => [key, 'root'])) },
        annotations: { 'meta.helm.sh/release-name': 'root', 'argocd.argoproj.io/tracking-id': 'root:a/B:c/d' },
      },
      spec: { destination },
    });
    const tracked = (name) =>
      core('ConfigMap', {
        namespace: 'apps',
        name,
        annotations: { 'argocd.argoproj.io/tracking-id': `${name}:/ConfigMap:apps/${name}` },
      });
    await cluster.apply([namespace('argocd'), namespace('apps'), tracked('here'), tracked('away')]);
    await cluster.apply([app('here', { server: 'https://kubernetes.default.svc' }), app('away', { name: 'edge' })]);
    const rules = [{ inherit: { labels: ['*'], annotations: ['*'] } }];
    await cluster.apply(clusterPolicy('apps', { from: [{ kind: 'Application' }], through: ['argocd'], rules }));

    await expect.poll(async () => (await statusOf(cluster, 'apps')).ready?.status).toBe('True');
    expect(await cluster.labels('apps/cm/here')).toEqual({ team: 'here' });
    expect(await cluster.annotations('apps/cm/here')).toEqual({
      ...tracked('here').metadata.annotations,
      'ledger.heirloom.dev/configmap': expect.any(String),
    });
    expect(await cluster.labels('apps/cm/away')).toEqual({});
    await deletePolicy(cluster, 'apps');
    expect(await cluster.labels('apps/cm/here')).toEqual({});
  });

  test("node hands a Node's zone to the pods on it, once they are bound", async ({ expect }) => {
    const zone = 'topology.kubernetes.io/zone';
    const pod = (namespace, spec) =>
      core('Pod', { namespace, name: 'web' }, { spec: { containers: [{ name: 'main', image: 'none' }], ...spec } });
    await cluster.apply([
      core('Node', { name: 'n1', labels: { [zone]: 'west', rack: 'r7' } }),
      namespace('zoned'),
      ...['zoned', 'kube-system'].map((name) => core('ServiceAccount', { namespace: name, name: 'default' })),
      pod('kube-system', { nodeName: 'n1' }),
      pod('zoned'),
      clusterPolicy('zones', {
        from: [{ kind: 'Node' }],
        through: ['node'],
        rules: [{ inherit: { labels: [zone, 'rack'] } }],
      }),
    ]);
    const body = { apiVersion: 'v1', kind: 'Binding', metadata: { name: 'web' }, target: { kind: 'Node', name: 'n1' } };
    await cluster.request('POST', '/api/v1/namespaces/zoned/pods/web/binding', { body });
    await expect.poll(() => cluster.labels('zoned/pod/web')).toEqual({ [zone]: 'west', rack: 'r7' });
    expect(await cluster.labels('kube-system/pod/web')).toEqual({});
    await cluster.label('Node/n1', { rack: null });
    await expect.poll(() => cluster.labels('zoned/pod/web')).toEqual({ [zone]: 'west' });
  });
});

describe.concurrent('the everyday links', () => {
  const rules = [{ inherit: { labels: ['team'] }, to: [{ builtIn: true }] }];
  const service = (namespace, name, selector) =>
    core('Service', { namespace, name }, { spec: { selector, ports: [{ port: 80 }] } });

  test("helm hands a release's label to its objects, through an upgrade and a rollback", async ({ expect }) => {
    const chart = join(cluster.plane.folder, 'released');
    mkdirSync(join(chart, 'templates'), { recursive: true });
    writeFileSync(join(chart, 'Chart.yaml'), 'apiVersion: v2\nname: released\nversion: 1.0.0\n');
    const role = { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name: 'released' } };
    for (const each of [role, configMap('released/settings')])
      writeFileSync(join(chart, `templates/${each.kind}.yaml`), JSON.stringify(each));
    const program = await condaTool('kubernetes-helm=4', 'helm');
    const homes = ['CACHE', 'CONFIG', 'DATA'].map((home) => [`HELM_${home}_HOME`, `${chart}-home`]);
    const env = { ...Object.fromEntries(homes), KUBECONFIG: cluster.kubeconfig, KUBECACHEDIR: `${chart}-home` };
    const helm = async (...args) =>
      expect(await run(program, [...args, '-n', 'released'], { env })).toMatchObject({ status: 0 });
    const teams = () => Promise.all(['clusterrole/released', 'released/cm/settings', 'released/cm/other'].map(teamOf));
    const from = [{ kind: 'Secret', selector: { matchLabels: { owner: 'helm' } } }];
    await cluster.apply([namespace('released'), configMap('released/other')]);
    await cluster.apply(clusterPolicy('released', { from, through: ['helm'], rules }));

    await helm('install', 'web', chart, '--labels', 'team=blue');
    await expect.poll(teams).toEqual(['blue', 'blue', undefined]);
    await helm('upgrade', 'web', chart, '--labels', 'team=green');
    await expect.poll(teams).toEqual(['green', 'green', undefined]);
    await helm('rollback', 'web');
    await expect.poll(teams).toEqual(['blue', 'blue', undefined]);
    await deletePolicy(cluster, 'released');
    expect(await teams()).toEqual([undefined, undefined, undefined]);
    expect((await cluster.writesBy('heirloom/')).filter(({ object }) => object.includes('sh.helm'))).toEqual([]);
  });

  test("uses and attached reach what is a workload's, and report what two teams share", async ({ expect }) => {
    const workload = (name, team, ...maps) => {
      const object = deployment(`shared/${name}`, { team });
      object.spec.template.spec.volumes = maps.map((map) => ({ name: map, configMap: { name: map } }));
      return object;
    };
    const web = workload('web', 'blue', 'own', 'common');
    await cluster.apply([
      namespace('shared'),
      ...['own', 'common'].map((name) => configMap(`shared/${name}`)),
      web,
      workload('api', 'green', 'common'),
      service('shared', 'web', web.spec.selector.matchLabels),
      clusterPolicy('shared', {
        from: [{ kind: 'Deployment', namespace: 'shared' }],
        through: ['uses', 'attached'],
        rules,
      }),
    ]);
    const teams = () => Promise.all(['cm/own', 'cm/common', 'svc/web'].map((ref) => teamOf(`shared/${ref}`)));
    await expect.poll(teams).toEqual(['blue', undefined, 'blue']);
    await expect
      .poll(() => statusOf(cluster, 'cmp/shared'))
      .toMatchObject({ problems: [problem(expect, /shared\/api and Deployment shared\/web share/, /Set the key/)] });

    await cluster.remove('shared/deploy/web');
    await expect.poll(teams).toEqual([undefined, 'green', undefined]);
  });

  test('a MetadataLink may have the name of one, and is told of a join on a map', async ({ expect }) => {
    const pair = { parent: 'metadata.labels', child: 'spec.selector' };
    const bySelector = (rest) =>
      metadataLink('capsule', {
        ...byName,
        child: { group: '', kind: 'Service' },
        match: [sameNamespace, { ...pair, ...rest }],
      });
    await cluster.apply([
      namespace('capsule'),
      parent('capsule', 'db', 'blue'),
      service('capsule', 'db', { team: 'blue' }),
    ]);
    await cluster.apply([bySelector(), policy('capsule')]);
    await expect
      .poll(() => statusOf(cluster, 'metadatalink/capsule'))
      .toMatchObject({ problems: [problem(expect, /a map equals nothing.*selector: Child/)] });

    await cluster.apply(bySelector({ selector: 'Child' }));
    await expect.poll(() => teamOf('capsule/svc/db')).toBe('blue');
  });
});
