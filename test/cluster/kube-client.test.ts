import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { Client } from '../../src/kube/client.ts';
import { connectionFromText, loadConnection } from '../../src/kube/connection.ts';
import { Discovery } from '../../src/kube/discovery.ts';
import { runElection } from '../../src/kube/lease.ts';
import { selfSigned, signedBy } from '../../src/kube/testing/certificates.ts';
import { startIssuer } from '../../src/kube/testing/issuer.ts';
import { createScratch } from '../../src/sandbox/scratch.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { crd } from '../support/objects.ts';
import { run } from '../support/run.ts';
import { kubernetesTools } from '../support/tools.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { clientFor, configMaps, untilTestEnds } from './kube-clients.ts';

const [carol, dave] = [selfSigned('carol'), selfSigned('dave')];
const root = selfSigned('root');
const intermediate = signedBy(root, 'intermediate.example');
const corporate = signedBy(intermediate, 'corporate.example');
const [issuer, scratch] = await Promise.all([startIssuer(), createScratch()]);
afterAll(() => Promise.all([issuer.close(), scratch.remove()]));

const cluster = useCluster({
  controllerManager: false,
  audit: false,
  users: [{ name: 'alice' }, { name: 'bob' }],
  clientCa: carol.cert + dave.cert,
  apiServerFlags: [
    `--tls-sni-cert-key=${file('sni.crt', corporate.cert + intermediate.cert, scratch.path)},${file('sni.key', corporate.key, scratch.path)}`,
    `--oidc-issuer-url=${issuer.url}`,
    `--oidc-ca-file=${file('issuer.crt', issuer.certificate, scratch.path)}`,
    '--oidc-client-id=kubectl',
    '--oidc-signing-algs=ES256',
    '--oidc-username-prefix=-',
  ],
});

function file(name: string, content: string, folder = cluster.plane.folder) {
  const path = join(folder, name);
  writeFileSync(path, content);
  return path;
}

/** The administrator's kubeconfig, with these fields in its cluster. */
function changed(fields: object) {
  const config = JSON.parse(readFileSync(cluster.kubeconfig, 'utf8'));
  Object.assign(config.clusters[0].cluster, fields);
  return file('changed', JSON.stringify(config));
}

async function userOf(client: Client) {
  const path = '/apis/authentication.k8s.io/v1/selfsubjectreviews';
  return (await client.request({ method: 'POST', path, body: {} })).status.userInfo;
}

describe('credentials', () => {
  test('a client certificate, from files or inline in a member kubeconfig', async () => {
    file('carol.crt', carol.cert);
    file('carol.key', carol.key);
    const files = cluster.plane.kubeconfigFor({ 'client-certificate': 'carol.crt', 'client-key': 'carol.key' });
    expect(await userOf(await clientFor(files))).toMatchObject({ username: 'carol' });

    const inline = { 'client-certificate-data': btoa(dave.cert), 'client-key-data': btoa(dave.key) };
    const member = new Client(connectionFromText(readFileSync(cluster.plane.kubeconfigFor(inline), 'utf8')));
    expect(await userOf(member)).toMatchObject({ username: 'dave' });
    await member.close();
  });

  test("a pod's token is read again when the server rejects it", async () => {
    const { hostname, port } = new URL(cluster.plane.url);
    file('ca.crt', cluster.plane.ca);
    file('namespace', 'heirloom-system');
    file('token', 'expired');
    const env = { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
    const client = new Client(await loadConnection({}, env, { serviceAccountFolder: cluster.plane.folder }));
    expect(client.connection.namespace).toBe('heirloom-system');
    await expect(userOf(client)).rejects.toMatchObject({ status: 401, reason: 'Unauthorized' });
    file('token', `${cluster.plane.tokenFor('alice')}\n`);
    expect(await userOf(client)).toMatchObject({ username: 'alice' });
    await client.close();
  });

  test("a plugin's new client certificate replaces the old one on open connections", async () => {
    const apiVersion = 'client.authentication.k8s.io/v1';
    const answer = ({ cert, key }) => {
      const status = { clientCertificateData: cert, clientKeyData: key, expirationTimestamp: new Date() };
      return file('answer.json', JSON.stringify({ apiVersion, kind: 'ExecCredential', status }));
    };
    const exec = { apiVersion, command: 'cat', args: [answer(carol)] };
    const client = await clientFor(cluster.plane.kubeconfigFor({ exec }));
    expect(await userOf(client)).toMatchObject({ username: 'carol' });
    answer(dave);
    await expect.poll(() => userOf(client)).toMatchObject({ username: 'dave' });
  });

  test('impersonation, by flags and for one client', async () => {
    const flagged = await clientFor(cluster.kubeconfig, { as: 'zoë', asGroup: ['shop', 'oncall'] });
    expect(await userOf(flagged)).toMatchObject({
      username: 'zoë',
      groups: ['shop', 'oncall', 'system:authenticated'],
    });
    const admin = await clientFor(cluster.kubeconfig);
    expect(await userOf(admin.impersonate('bob'))).toMatchObject({ username: 'bob' });
    expect(await userOf(admin)).toMatchObject({ username: 'admin' });
    expect(() => admin.impersonate('')).toThrow('no name');
  });

  test("the server's certificate is checked, against tls-server-name if that is set", async () => {
    const ask = async (fields: object, flags = {}) => userOf(await clientFor(changed(fields), flags));
    const stranger = { 'certificate-authority-data': btoa(carol.cert) };
    await expect(ask(stranger)).rejects.toThrow(/^cannot reach the cluster at \S+: its certificate is not trusted.*$/);
    await expect(ask({ 'tls-server-name': 'other.example' })).rejects.toThrow('its certificate is for another name');
    expect(await ask({ 'tls-server-name': 'kubernetes.default' })).toMatchObject({ username: 'admin' });
    expect(await ask(stranger, { insecureSkipTlsVerify: true })).toMatchObject({ username: 'admin' });
  });
});

describe('as kubectl does', () => {
  const kubectl = async (env) =>
    run((await kubernetesTools()).kubectl, ['get', '--raw', '/api'], {
      env: { NODE_EXTRA_CA_CERTS: undefined, ...env },
    });
  const folderWith = (certificate: string) => {
    mkdirSync(join(scratch.path, 'authorities'), { recursive: true });
    file('authorities/company.pem', certificate, scratch.path);
    return join(scratch.path, 'authorities');
  };

  test.each([
    ['trusts an intermediate without its root', true, intermediate.cert, () => ({})],
    ['trusts SSL_CERT_FILE', true, '', () => ({ SSL_CERT_FILE: file('store.pem', dave.cert + root.cert) })],
    ['trusts SSL_CERT_DIR', true, '', () => ({ SSL_CERT_DIR: `/nonexistent:${folderWith(root.cert)}` })],
    [
      "trusts only the kubeconfig's authority if it has one",
      false,
      dave.cert,
      () => ({ SSL_CERT_FILE: file('store.pem', root.cert) }),
    ],
    ['does not trust an authority that is nowhere', false, '', () => ({})],
  ])('%s', async (_, trusted, authority, environment) => {
    const KUBECONFIG = changed({
      'tls-server-name': 'corporate.example',
      'certificate-authority-data': btoa(authority),
    });
    const env = { KUBECONFIG, ...environment() };
    expect((await kubectl(env)).status === 0).toBe(trusted);
    const client = new Client(await loadConnection({}, env));
    const outcome = await userOf(client).catch(({ message }) => message);
    await client.close();
    expect(outcome).toEqual(
      trusted ? expect.objectContaining({ username: 'admin' }) : expect.stringContaining('not trusted'),
    );
  });

  test("trusts NODE_EXTRA_CA_CERTS too, which is Node's own way", async () => {
    const KUBECONFIG = changed({ 'tls-server-name': 'corporate.example', 'certificate-authority-data': '' });
    const client = new Client(
      await loadConnection({}, { KUBECONFIG, NODE_EXTRA_CA_CERTS: file('extra.pem', root.cert) }),
    );
    expect(await userOf(client)).toMatchObject({ username: 'admin' });
    await client.close();
  });

  test('refreshes an expired oidc token, and each program goes on from what the other has saved', async () => {
    const KUBECONFIG = cluster.plane.kubeconfigFor(issuer.login(-60));
    const expire = () => {
      const expired = issuer.login(-60)['auth-provider'].config['id-token'];
      writeFileSync(KUBECONFIG, readFileSync(KUBECONFIG, 'utf8').replace(/eyJ[\w-]+\.[\w-]+\.[\w-]+/, expired));
    };
    const valid = await clientFor(cluster.plane.kubeconfigFor(issuer.login(3600)));
    await expect.poll(() => userOf(valid)).toMatchObject({ username: 'olive' });

    expect((await heirloom(['plan'], { env: { KUBECONFIG } })).stderr).not.toMatch(/credentials|refresh/);
    expect(issuer.refreshes).toBe(1);
    expect([(await kubectl({ KUBECONFIG })).status, issuer.refreshes]).toEqual([0, 1]);
    expire();
    const client = await clientFor(KUBECONFIG);
    expect([(await kubectl({ KUBECONFIG })).status, issuer.refreshes]).toEqual([0, 2]);
    expect([(await userOf(client)).username, issuer.refreshes]).toEqual(['olive', 2]);
    expire();
    expect([(await userOf(await clientFor(KUBECONFIG))).username, issuer.refreshes]).toEqual(['olive', 3]);
  });
});

describe('requests', () => {
  test('create, patch, update, apply and delete', async () => {
    const client = await clientFor(cluster.kubeconfig);
    const name = { namespace: 'default', name: 'settings' };
    const created = await client.create(configMaps, { metadata: name, data: { a: '1' } });
    const patch = { metadata: { resourceVersion: created.metadata.resourceVersion, labels: { team: 'a' } } };

    await client.mergePatch(configMaps, name, patch, { dryRun: true });
    expect(await cluster.labels('default/cm/settings')).toEqual({});
    const patched = await client.mergePatch(configMaps, name, patch, { fieldManager: 'heirloom', metadataOnly: true });
    expect(patched).toEqual({ apiVersion: 'v1', kind: 'ConfigMap', metadata: expect.any(Object) });
    expect(patched.metadata.managedFields).toHaveLength(1);
    expect(patched.metadata).toMatchObject({ labels: { team: 'a' }, managedFields: [{ manager: 'heirloom' }] });
    await expect(client.mergePatch(configMaps, name, patch)).rejects.toMatchObject({ status: 409, reason: 'Conflict' });

    await client.update(configMaps, { ...(await client.get(configMaps, name)), data: { a: '2' } });
    const applied = { metadata: name, data: { a: '3' } };
    await expect(client.apply(configMaps, applied, { fieldManager: 'other' })).rejects.toMatchObject({ status: 409 });
    expect((await client.apply(configMaps, applied, { fieldManager: 'other', force: true })).data).toEqual({ a: '3' });

    await client.delete(configMaps, name, { dryRun: true });
    await expect(client.delete(configMaps, { ...name, name: '' })).rejects.toThrow('not a valid name');
    await client.delete(configMaps, name);
    await expect(client.mergePatch(configMaps, name, {})).rejects.toMatchObject({ status: 404, reason: 'NotFound' });
  });

  test('a patch rides out a storm, and a lost answer makes no second object', async () => {
    const proxy = await startFaultProxy(cluster);
    const client = await clientFor(proxy.kubeconfig());
    proxy.loseAnswers({ times: 1 });
    const metadata = { namespace: 'default', generateName: 'storm-', labels: { storm: 'yes' } };
    await expect(client.create(configMaps, { metadata })).rejects.toThrow('the connection was dropped');
    const made = await cluster.list('default/cm', 'storm');
    expect(made).toHaveLength(1);

    proxy.refuse(429, { times: 1 });
    proxy.refuse(500, { times: 1 });
    proxy.loseAnswers({ times: 1 });
    const patched = await client.mergePatch(configMaps, made[0].metadata, { metadata: { labels: { storm: 'over' } } });
    expect(patched.metadata.labels).toEqual({ storm: 'over' });
    expect(proxy.requests).toHaveLength(5);
  });
});

describe('discovery', () => {
  async function discover(kubeconfig = cluster.kubeconfig, options = {}) {
    const discovery = new Discovery(await clientFor(kubeconfig, {}, options));
    await discovery.refresh();
    return discovery;
  }

  test('gives one resource for each kind, and asks again by ETag', async () => {
    const statuses = [];
    const discovery = await discover(cluster.kubeconfig, { onAttempt: (_method, status) => statuses.push(status) });
    const named = (kind: string) => discovery.resources.filter((resource) => resource.kind === kind);
    expect(named('Event')).toMatchObject([{ group: '' }]);
    expect(named('HorizontalPodAutoscaler')).toMatchObject([{ version: 'v2', shortNames: ['hpa'], namespaced: true }]);
    expect(await discovery.refresh()).toMatchObject({ changed: false, staleGroups: new Set() });
    expect(statuses).toEqual([200, 200, 304, 304]);
  });

  test('finds the same on a server without aggregated discovery', async () => {
    const client = await clientFor(cluster.kubeconfig);
    const send = client.send.bind(client);
    client.send = (request) => send({ ...request, accept: 'application/json' });
    const legacy = new Discovery(client);
    expect(new Set((await legacy.refresh()).resources)).toEqual(new Set((await discover()).resources));
    expect((await legacy.refresh()).changed).toBe(false);
  });

  test('resolves names as kubectl does, and suggests one for a slip', async () => {
    const discovery = await discover();
    for (const name of ['deploy', 'deployment', 'Deployment', 'deployments.apps', 'deploy.v1.apps', 'deploy.app']) {
      expect(discovery.resolve(name)).toBe(discovery.find('apps', 'Deployment'));
    }
    expect(discovery.resolve('hpa.v1.autoscaling').version).toBe('v1');
    expect(discovery.resolve('events').group).toBe('');
    expect(() => discovery.resolve('deploymnet')).toThrow('did you mean "deployments.apps"?');
    expect(() => discovery.resolve('deploy.batch')).toThrow('did you mean "deployments.apps"?');
    expect(() => discovery.resolve('unheard-of')).toThrow('see "kubectl api-resources"');
  });

  test('follows CRDs and dead API groups: by watch, and by poll where the watch is forbidden', async () => {
    const views = [];
    for (const [user, pollMs] of [
      [cluster, 600_000],
      [cluster.as('alice'), 100],
    ]) {
      const view = { kinds: [], stale: [] };
      const changed = ({ resources, staleGroups }) => {
        view.kinds = resources.filter(({ group }) => group === 'example.com').map(({ kind }) => kind);
        view.stale = [...staleGroups];
      };
      void (await discover(user.kubeconfig)).follow(changed, untilTestEnds(), { pollMs });
      views.push(view);
    }
    const bothSee = (view: object) => expect.poll(() => views).toEqual([view, view]);

    await cluster.apply(crd('Gadget'));
    await cluster.apply(`
      apiVersion: apiregistration.k8s.io/v1
      kind: APIService
      metadata: {name: v1.dead.example.com}
      spec:
        {group: dead.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: none}}
    `);
    await bothSee({ kinds: ['Gadget'], stale: ['dead.example.com'] });
    await cluster.remove('crd/gadgets.example.com');
    await cluster.remove('apiservice/v1.dead.example.com');
    await bothSee({ kinds: [], stale: [] });
  });

  test('tells of a kind that came back, though only another caller saw it go', async () => {
    await cluster.apply(crd('Blinker'));
    const proxy = await startFaultProxy(cluster);
    const [discovery, witness] = [await discover(proxy.kubeconfig()), await discover()];
    const serves = ({ resources }) => resources.some(({ kind }) => kind === 'Blinker');
    const beforeNextRefresh = (change, served) => {
      const settled = () => expect.poll(() => witness.refresh().then(serves)).toBe(served);
      proxy.before(() => change().then(settled), { when: ({ url }) => url === '/apis', times: 1 });
    };
    beforeNextRefresh(async () => {
      await cluster.remove('crd/blinkers.example.com');
      await expect.poll(() => cluster.exists('crd/blinkers.example.com')).toBe(false);
    }, false);
    beforeNextRefresh(() => cluster.apply(crd('Blinker')), true);

    // Refreshes run in turn, so the follower's first comes after this one.
    const seen = [];
    void discovery.refresh().then((found) => seen.push(serves(found)));
    void discovery.follow((found) => seen.push(serves(found)), untilTestEnds());
    await expect.poll(() => seen.slice(0, 2)).toEqual([false, true]);
  });

  test('gives the storage version, and says what to grant when it must know it and may not', async () => {
    const versions = (stored: string) => ['v1', 'v2'].map((name) => ({ name, storage: name === stored }));
    await cluster.apply([crd('Single'), crd('Double', { versions: versions('v1') })]);
    const [admin, alice] = [await discover(), await discover(cluster.as('alice').kubeconfig)];
    const stored = async (discovery, name) => (await discovery.storageResource(discovery.resolve(name))).version;

    expect(admin.resolve('double').version).toBe('v2');
    expect(await stored(admin, 'double')).toBe('v1');
    expect(await stored(alice, 'single')).toBe('v1');
    expect(await stored(alice, 'hpa')).toBe('v2');
    await expect(stored(alice, 'double')).rejects.toThrow('grant "get" on customresourcedefinitions');

    void admin.follow(() => {}, untilTestEnds());
    for (const version of ['v2', 'v1']) {
      await cluster.apply(crd('Double', { versions: versions(version) }));
      await expect.poll(() => stored(admin, 'double')).toBe(version);
    }
  });
});

describe('leader election', () => {
  const slow = { leaseMs: 600_000, renewDeadlineMs: 400_000, retryMs: 200_000 };
  const quick = { leaseMs: 2000, renewDeadlineMs: 1500, retryMs: 100 };

  async function candidate(name: string, identity: string, durations, { kubeconfig, now } = {}) {
    const stop = new AbortController();
    const changes = [];
    const errors = [];
    const election = runElection({
      client: await clientFor(kubeconfig ?? cluster.kubeconfig),
      namespace: 'default',
      name,
      identity,
      durations,
      now,
      signal: stop.signal,
      onChange: (leading) => changes.push(leading),
      onError: (error) => errors.push(error),
    });
    const leads = () => expect.poll(() => election.isLeader()).toBe(true);
    const follows = (holder: string) => expect.poll(() => election.holder()).toBe(holder);
    return { election, changes, errors, stop, leads, follows };
  }
  const record = async (name: string) => (await cluster.get(`default/lease/${name}`)).spec;

  test('a clean stop hands over without waiting for the lease or a retry', async () => {
    const first = await candidate('clean', 'first', slow);
    await first.leads();
    const microTime = expect.stringMatching(/\.\d{6}Z$/);
    expect(await record('clean')).toEqual({
      holderIdentity: 'first',
      leaseDurationSeconds: 600,
      acquireTime: microTime,
      renewTime: microTime,
      leaseTransitions: 0,
    });
    const second = await candidate('clean', 'second', slow);
    await second.follows('first');
    expect(second.changes).toEqual([]);

    first.stop.abort();
    expect(first.election.isLeader()).toBe(false);
    await first.election.done;
    await second.leads();
    expect(await record('clean')).toMatchObject({ holderIdentity: 'second', leaseTransitions: 1 });
    expect([first.changes, first.errors, second.errors]).toEqual([[true, false], [], []]);
  });

  test('of many that start together, one leads', async () => {
    const all = await Promise.all(['a', 'b', 'c', 'd'].map((identity) => candidate('race', identity, slow)));
    await expect.poll(() => all.every(({ election }) => election.holder())).toBe(true);
    expect(all.flatMap(({ changes }) => changes)).toEqual([true]);
  });

  test('a leader that is cut off stops before another starts, and leads again later', async () => {
    const proxy = await startFaultProxy(cluster);
    const first = await candidate('cut', 'first', quick, { kubeconfig: proxy.kubeconfig() });
    await first.leads();
    proxy.silence({ all: true });
    const second = await candidate('cut', 'second', quick);
    const overlaps = [];
    await expect
      .poll(() => overlaps.push(second.election.isLeader() && first.changes.at(-1)) && second.election.isLeader())
      .toBe(true);
    expect(overlaps).not.toContain(true);

    proxy.heal();
    await first.follows('second');
    second.stop.abort();
    await first.leads();
    expect(first.changes).toEqual([true, false, true]);
  });

  test('a leader that was frozen knows it before any timer has run', async () => {
    let frozenMs = 0;
    const { election, changes, leads } = await candidate('frozen', 'a', slow, {
      now: () => performance.now() + frozenMs,
    });
    await leads();
    frozenMs = slow.renewDeadlineMs;
    expect(election.isLeader()).toBe(false);
    expect(changes).toEqual([true, false]);
  });

  test("a holder's clock does not matter, and deleting its Lease does not cut its time short", async () => {
    const held = (name: string, leaseDurationSeconds: number, year: number) =>
      cluster.apply({
        apiVersion: 'coordination.k8s.io/v1',
        kind: 'Lease',
        metadata: { namespace: 'default', name },
        spec: { holderIdentity: 'other', leaseDurationSeconds, renewTime: `${year}-01-01T00:00:00.000000Z` },
      });
    await held('behind', 600, 2001);
    await held('ahead', 1, 2999);
    const patient = await candidate('behind', 'a', quick);
    await patient.follows('other');
    await cluster.remove('default/lease/behind');
    await (await candidate('ahead', 'a', quick)).leads();
    expect(patient.changes).toEqual([]);
  });
});
