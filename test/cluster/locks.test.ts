// Alice is a tenant: she may create and edit any namespace, and is an admin of some. Heirloom runs as its own account.
import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Client, useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { configMap, deployment, namespace, ownedBy, policy } from '../support/objects.ts';
import { deletePolicy, labelOn } from '../support/policies.ts';
import { startThirdPartyWebhook } from '../support/third-party-webhook.ts';
import { binding, enforce, grant, recipe, startWithWebhooks, untilAllowed, webhooksOf } from '../support/webhooks.ts';

const cluster = useCluster({
  users: [{ name: 'alice' }, { name: 'bob' }],
  admissionPlugins: ['PodNodeSelector'],
  // So that a namespace can have its first pod before its service account.
  apiServerFlags: ['--disable-admission-plugins=ServiceAccount'],
});
let alice: Client;
let account: Client;
let controller: Awaited<ReturnType<typeof startWithWebhooks>>;

const level = 'pod-security.kubernetes.io/enforce';
const nodes = 'scheduler.alpha.kubernetes.io/node-selector';
const parent = 'heirloom.dev/parent';
const ledger = 'ledger.heirloom.dev/namespace';

function pod(namespace: string, { privileged = false, spec = {} } = {}) {
  const securityContext = privileged
    ? { privileged }
    : {
        allowPrivilegeEscalation: false,
        runAsNonRoot: true,
        capabilities: { drop: ['ALL'] },
        seccompProfile: { type: 'RuntimeDefault' },
      };
  const containers = [{ name: 'main', image: 'example.com/app:1', securityContext }];
  return { apiVersion: 'v1', kind: 'Pod', metadata: { namespace, generateName: 'p-' }, spec: { containers, ...spec } };
}

function annotated(draft: ReturnType<typeof namespace>, annotations: object) {
  return { ...draft, metadata: { ...draft.metadata, annotations } };
}

async function finalize(client: Client, name: string, labels: object) {
  const object = await client.get(`namespace/${name}`);
  return client.replace({ ...object, metadata: { ...object.metadata, labels } }, { subresource: 'finalize' });
}

beforeAll(async () => {
  expect(await heirloom(['install'], { cluster })).toMatchObject({ status: 0 });
  alice = cluster.as('alice');
  await cluster.create([
    annotated(namespace('strict', { [level]: 'restricted' }), { [nodes]: 'pool=strict' }),
    namespace('team', {}, 'strict'),
    namespace('sibling', {}, 'strict'),
    namespace('lax', { [level]: 'privileged' }),
    namespace('foreign'),
    namespace('loner'),
    namespace('vault', { guarded: 'yes', zone: 'a' }),
    ...['strict', 'team', 'sibling', 'lax'].map((name) => binding('alice', 'admin', name)),
  ]);
  const verbs = ['get', 'create', 'update', 'patch', 'delete'];
  const resources = ['namespaces', 'namespaces/status', 'namespaces/finalize', 'pods', 'pods/status', 'configmaps'];
  for (const user of ['alice', 'bob']) await grant(cluster, user, 'tenant', [{ apiGroups: [''], resources, verbs }]);
  await untilAllowed(cluster, 'alice', { resource: 'namespaces', verb: 'attach', namespace: 'lax', name: 'lax' });

  account = await cluster.asServiceAccount('heirloom-system', 'heirloom');
  controller = await startWithWebhooks(account);
  // Namespaces are its sources but not its targets, and matchers read labels on both.
  const vault = policy('vault', {
    from: [{ kind: 'Namespace', selector: { matchLabels: { guarded: 'yes' } } }],
    through: ['namespace-tree', 'namespace', 'hnc'],
    rules: [
      {
        inherit: { labels: ['zone'] },
        to: [{ kind: 'Pod' }, { kind: 'ConfigMap' }, { kind: 'ReplicaSet' }],
        exclude: [
          { kind: 'ConfigMap', selector: { matchLabels: { public: 'yes' } } },
          { kind: 'ConfigMap', fields: { 'data.audience': 'all' } },
          { kind: 'Pod', namespaceSelector: { matchLabels: { open: 'yes' } } },
        ],
        onConflict: 'Overwrite',
        locked: true,
      },
    ],
  });
  const rival = policy('rival', {
    from: [{ kind: 'ConfigMap', name: 'owner' }],
    through: ['owner'],
    priority: 1,
    rules: [{ inherit: { labels: ['zone'] }, to: [{ kind: 'ConfigMap' }], onConflict: 'Overwrite' }],
  });
  await Promise.all(
    [recipe('pod-security'), recipe('node-selector'), vault, rival].map((each) => enforce(cluster, each)),
  );
  await cluster.create([
    configMap('vault/keys'),
    configMap('vault/other'),
    configMap('vault/owner', { public: 'yes', zone: 'b' }),
    namespace('annex', {}, 'vault'),
  ]);
  await cluster.create([binding('alice', 'admin', 'vault'), deployment('vault/web')]);
});

describe('the recipes', () => {
  test('a privileged pod is refused in a child namespace created a moment before', async () => {
    await alice.create(namespace('fresh', {}, 'team'));
    await expect(alice.create(pod('fresh', { privileged: true }))).rejects.toThrow('violates PodSecurity "restricted');
    await alice.create(namespace('fresh-lax', {}, 'lax'));
    await alice.create(pod('fresh-lax', { privileged: true }));
  });

  test('a namespace with no parent gets the floor', async () => {
    await alice.create(namespace('stray'));
    await expect(alice.create(pod('stray', { privileged: true }))).rejects.toThrow('violates PodSecurity "baseline');
  });

  test("a new child's first pod runs on its tree's nodes", async () => {
    await alice.create(namespace('pinned', {}, 'team'));
    expect((await alice.create(pod('pinned')))[0].spec.nodeSelector).toEqual({ pool: 'strict' });
    const elsewhere = pod('pinned', { spec: { nodeSelector: { pool: 'other' } } });
    await expect(alice.create(elsewhere)).rejects.toThrow('conflicts with its namespace node label selector');
  });

  test("a new child's first pod gets its sidecar, unless the child opts out", async () => {
    const sidecar = [{ op: 'add', path: '/spec/containers/-', value: { name: 'proxy', image: 'example.com/proxy:1' } }];
    const injector = {
      namespaceSelector: { matchLabels: { 'istio-injection': 'enabled' } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
    };
    const injected = { allowed: true, patchType: 'JSONPatch', patch: btoa(JSON.stringify(sidecar)) };
    await startThirdPartyWebhook(cluster, 'Mutating', injector, () => injected);
    await cluster.create([
      namespace('mesh', { 'istio-injection': 'enabled' }, 'lax'),
      binding('alice', 'admin', 'mesh'),
    ]);
    await enforce(cluster, recipe('sidecar'));
    const containersIn = async (name: string) => (await alice.create(pod(name)))[0].spec.containers.length;
    await expect.poll(() => containersIn('mesh')).toBe(2);

    await alice.create([
      namespace('meshed', {}, 'mesh'),
      namespace('unmeshed', { 'istio-injection': 'disabled' }, 'mesh'),
    ]);
    expect([await containersIn('meshed'), await containersIn('unmeshed')]).toEqual([2, 1]);
  });
});

/** Each would change a locked key, now or later. With it goes what the refusal says while the webhook is up. */
const attempts: [string, () => Promise<unknown>, string][] = [
  [
    'an edit',
    () => alice.label('namespace/team', { [level]: 'privileged' }),
    `locks the label ${level} to "restricted" here: leave it as it is, or ask someone who may update the ClusterMetadataPolicy pod-security`,
  ],
  ['a removal', () => alice.label('namespace/team', { [level]: null }), 'to "restricted"'],
  ['another key under the glob', () => alice.label('namespace/team', { [`${level}-version`]: 'v1.0' }), 'as unset'],
  ['an edit at the top', () => alice.label('namespace/strict', { [level]: 'privileged' }), 'to "restricted"'],
  ['an edit of the floor', () => alice.label('namespace/loner', { [level]: 'privileged' }), 'to "baseline"'],
  ['an edit of an annotation', () => alice.annotate('namespace/team', { [nodes]: 'pool=any' }), 'to "pool=strict"'],
  ['a PUT without the keys', () => alice.replace(namespace('team', {}, 'strict')), 'locks the'],
  [
    'an edit through /status',
    () => alice.label('namespace/team', { [level]: 'privileged' }, { subresource: 'status' }),
    'to "restricted"',
  ],
  ['an edit through /finalize', () => finalize(alice, 'team', { [parent]: 'strict' }), 'to "restricted"'],
  [
    "an edit under Heirloom's manager name",
    () => alice.label('namespace/team', { [level]: 'privileged' }, { manager: 'heirloom' }),
    'to "restricted"',
  ],
  ['a move', () => alice.label('namespace/team', { [parent]: 'lax' }), 'this change would give it another value'],
  [
    'a move through /status',
    () => alice.label('namespace/team', { [parent]: 'lax' }, { subresource: 'status' }),
    'another value',
  ],
  [
    'a ledger that passes the floor off as own',
    () => alice.annotate('namespace/loner', { [ledger]: null }, { subresource: 'status' }),
    'and its record with it',
  ],
  [
    'a ledger that gives the key to another Heirloom',
    () =>
      alice.annotate('namespace/loner', {
        [ledger]: JSON.stringify({ v: 1, labels: { [level]: { policy: 'x', hub: 'y', value: 'baseline' } } }),
      }),
    'locks the label',
  ],
  [
    "a ledger that passes the top's value off as handed down",
    () =>
      alice.annotate('namespace/strict', {
        [ledger]: JSON.stringify({
          v: 1,
          labels: { [level]: { policy: 'pod-security', value: 'restricted' } },
        }).replace('pod-security.k', '\\u0070od-security.k'),
      }),
    'to "restricted"',
  ],
  [
    'dropping the label that makes a source',
    () => alice.label('namespace/vault', { guarded: null }),
    'policy vault locks the label zone',
  ],
  [
    'a label that excludes a target',
    () => alice.label('vault/configmap/keys', { public: 'yes' }),
    'policy vault locks the label zone to "a"',
  ],
  [
    'moving a namespace that only passes the key on',
    () => alice.label('namespace/annex', { [parent]: 'foreign-twin' }),
    'below this object',
  ],
  ...[
    ['a claim', 'f:guarded'],
    ['a note', `f:heirloom.dev/wrote:${createHash('sha256').update('yes').digest('hex').slice(0, 24)}:guarded`],
  ].map(([what, field]) => [
    `${what} in managedFields that passes a source's label off as handed down`,
    () =>
      alice.patch('namespace/vault', {
        metadata: {
          managedFields: [
            {
              manager: 'heirloom',
              operation: 'Update',
              apiVersion: 'v1',
              fieldsType: 'FieldsV1',
              fieldsV1: { 'f:metadata': { 'f:labels': { [field]: {} } } },
            },
          ],
        },
      }),
    'policy vault locks the label zone',
  ]),
  [
    'a field that excludes a target',
    () => alice.patch('vault/configmap/keys', { data: { audience: 'all' } }),
    'locks the label zone',
  ],
  [
    'a namespace label that excludes the pods in it',
    () => alice.label('namespace/annex', { open: 'yes' }),
    'below this object',
  ],
  [
    "a parent by HNC's label",
    () => alice.label('namespace/loner', { 'vault.tree.hnc.x-k8s.io/depth': '1' }),
    'below this object',
  ],
];

describe('with the webhook up', () => {
  beforeAll(async () => {
    await cluster.create([namespace('foreign-twin'), binding('alice', 'admin', 'foreign-twin')]);
    await untilAllowed(cluster, 'alice', { resource: 'namespaces', verb: 'attach', namespace: 'foreign-twin' });
  });

  test.each(attempts)('%s is refused', async (_, attempt, message) => {
    await expect(attempt()).rejects.toMatchObject({ status: 403, message: expect.stringContaining(message) });
  });

  test('a new namespace may not bring its own value', async () => {
    await expect(alice.create(namespace('own', { [level]: 'privileged' }))).rejects.toThrow(
      'may not bring its own value',
    );
    await expect(alice.create(namespace('own', { [level]: 'privileged' }, 'team'))).rejects.toThrow(
      'leave the label out',
    );
    await expect(alice.create(annotated(namespace('own'), { [nodes]: 'pool=strict' }))).rejects.toThrow(
      'its own value',
    );
    await expect(alice.create(annotated(namespace('own'), { note: 'x'.repeat(256 * 1024 - 10) }))).rejects.toThrow(
      'no room',
    );
    await alice.create(namespace('own', { [level]: 'restricted' }, 'team'));
  });

  test('a skip annotation, an owner or a lost ledger changes nothing', async () => {
    const before = await cluster.get('vault/configmap/keys');
    const owner = await cluster.get('vault/configmap/other');
    const annotations = { 'heirloom.dev/skip': '*', 'ledger.heirloom.dev/configmap': null };
    await alice.patch('vault/configmap/keys', { metadata: { ...ownedBy(owner), annotations } });
    expect((await cluster.get('vault/configmap/keys')).metadata).toMatchObject({
      labels: { zone: 'a' },
      annotations: before.metadata.annotations,
    });
  });

  test("a higher policy cannot hand a locked key down from an owner of the tenant's choice", async () => {
    await alice.patch('vault/configmap/other', { metadata: ownedBy(await alice.get('vault/configmap/owner')) });
    await alice.label('vault/configmap/owner', { zone: 'c' });
    const { stdout } = await heirloom(['explain', 'configmap/other', '-n', 'vault', '--key', 'zone'], { cluster });
    expect(stdout).toMatch(/rival.*the key is locked/s);
    expect(await cluster.labels('vault/configmap/other')).toEqual({ zone: 'a' });
  });

  test('an unrelated label is allowed beside the locked ones, by a patch or a PUT', async () => {
    const locked = await cluster.labels('namespace/sibling');
    const { metadata, ...rest } = await alice.label('namespace/sibling', { colour: 'red' });
    await alice.replace({ ...rest, metadata: { ...metadata, labels: { ...metadata.labels, size: 'small' } } });
    expect(await cluster.labels('namespace/sibling')).toEqual({
      ...locked,
      [level]: 'restricted',
      colour: 'red',
      size: 'small',
    });
  });

  test('the parent guard asks for attach, even where no lock would mind', async () => {
    await expect(alice.create(namespace('cuckoo', {}, 'foreign'))).rejects.toThrow('needs the verb "attach"');
  });

  test('a move that keeps every locked value is allowed', async () => {
    await alice.label('namespace/pinned', { [parent]: 'sibling' });
    expect(await cluster.labels('namespace/pinned')).toMatchObject({ [level]: 'restricted', [parent]: 'sibling' });
  });

  test('whoever may update the policy may change the value at the top, and move a namespace', async () => {
    const rule = { apiGroups: ['heirloom.dev'], resources: ['clustermetadatapolicies'], verbs: ['update'] };
    await grant(cluster, 'bob', 'keeper', [rule]);
    await cluster.create([namespace('top'), namespace('under', {}, 'top')]);
    await cluster.as('bob').label('namespace/top', { [level]: 'restricted' });
    await expect.poll(() => cluster.labels('namespace/under')).toMatchObject({ [level]: 'restricted' });
    await cluster.label('namespace/fresh-lax', { [parent]: 'top' });
    expect(await cluster.labels('namespace/fresh-lax')).toMatchObject({ [level]: 'restricted' });
  });

  test("a tenant cannot free a namespace by taking its deleted parent's name", async () => {
    await cluster.remove('namespace/top');
    await expect.poll(() => cluster.exists('namespace/top')).toBe(false);
    const dryRun = () => alice.request('POST', '/api/v1/namespaces?dryRun=All', { body: namespace('top') });
    await expect.poll(async () => (await dryRun()).body.message).toContain('to "restricted" below this object');
  });

  test('a cycle is refused, even to an administrator', async () => {
    await expect(cluster.label('namespace/strict', { [parent]: 'fresh' })).rejects.toThrow(
      'would close a cycle (strict under fresh under team under strict)',
    );
    await expect(cluster.create(namespace('self', {}, 'self'))).rejects.toThrow('would close a cycle');
  });

  test('a move that displaces a value is warned of', async () => {
    await cluster.create(namespace('joiner', { [level]: 'privileged' }));
    const { headers } = await cluster.request('PATCH', '/api/v1/namespaces/joiner', {
      headers: { 'content-type': 'application/merge-patch+json' },
      body: { metadata: { labels: { [parent]: 'strict' } } },
    });
    expect(String(headers.warning)).toContain(`under strict, the label ${level}=\\"privileged\\" is displaced`);
    await expect.poll(() => cluster.labels('namespace/joiner')).toMatchObject({ [level]: 'restricted' });
  });
});

describe('with the webhook down', () => {
  beforeAll(() => controller.stop().then(() => {}));

  test.each(attempts)('%s is refused', async (_, attempt) => {
    await expect(attempt()).rejects.toThrow(/failed calling webhook "[a-z-]+\.locked\.heirloom\.dev"/);
  });

  test('the parent guard asks for attach on the new parent and the old, and on all namespaces to detach', async () => {
    await expect(alice.create(namespace('cuckoo', {}, 'foreign'))).rejects.toThrow(
      'putting a namespace under foreign needs the verb "attach" on that namespace: ask one of its admins',
    );
    await cluster.create(namespace('theirs', {}, 'foreign'));
    await expect(alice.label('namespace/theirs', { [parent]: 'team' })).rejects.toThrow('away from foreign needs');
    for (const value of [null, '']) {
      await expect(alice.label('namespace/team', { [parent]: value })).rejects.toThrow('"attach" on all namespaces');
    }
    const status = { subresource: 'status' };
    await expect(alice.label('namespace/loner', { [parent]: 'foreign' }, status)).rejects.toThrow('"attach"');
    await expect(finalize(alice, 'team', { [level]: 'restricted' })).rejects.toThrow('"attach" on all namespaces');
    await cluster.label('namespace/theirs', { [parent]: null });
  });

  test("another key's displaced label can be dropped, though none can be forged", async () => {
    const displaced = 'displaced.heirloom.dev/0123456789abcdef01234567';
    await expect(alice.label('namespace/team', { [displaced]: 'x' })).rejects.toThrow('failed calling webhook');
    await cluster.label('namespace/team', { [displaced]: 'x' });
    await alice.label('namespace/team', { [displaced]: null });
    expect(await cluster.labels('namespace/team')).not.toHaveProperty([displaced]);
  });

  test("requests that touch no lock succeed, Kubernetes' own too, and the controller catches up", async () => {
    await alice.label('namespace/team', { colour: 'red' });
    await alice.annotate('vault/configmap/other', { note: 'n', 'heirloom.dev/skip': '*' });
    await alice.create([namespace('meanwhile', {}, 'team'), configMap('vault/meanwhile')]);
    await cluster.label('namespace/lax', { [level]: 'baseline' });
    await alice.patch('vault/deploy/web', { metadata: { annotations: { note: 'n' } }, spec: { replicas: 2 } });
    await alice.remove('namespace/fresh');
    await expect.poll(async () => (await labelOn(cluster, 'vault/pods', 'zone')).sort()).toEqual(['a', undefined]);
    await expect.poll(() => cluster.exists('namespace/fresh')).toBe(false);

    controller = await startWithWebhooks(account, { port: controller.port });
    await expect.poll(() => cluster.labels('namespace/meanwhile')).toMatchObject({ [level]: 'restricted' });
    await expect.poll(() => cluster.labels('namespace/mesh')).toMatchObject({ [level]: 'baseline' });
    await expect.poll(() => labelOn(cluster, 'vault/pods', 'zone')).toEqual(['a', 'a']);
    expect(await cluster.labels('namespace/team')).toMatchObject({ [level]: 'restricted', [parent]: 'strict' });
  });
});

test("a pod's locked label cannot be changed through its status", async () => {
  const [{ metadata }] = await cluster.list('vault/pods');
  const attempt = alice.label(`vault/pod/${metadata.name}`, { zone: 'b' }, { subresource: 'status' });
  await expect(attempt).rejects.toThrow('locks the label zone to "a"');
});

test('deleting a policy lifts its lock and takes its keys back', async () => {
  await deletePolicy(cluster, 'vault');
  await expect.poll(async () => JSON.stringify(await webhooksOf(cluster, 'validating'))).not.toContain('/lock/vault');
  expect(await labelOn(cluster, 'vault/pods', 'zone')).toEqual([undefined, undefined]);
  await alice.label('vault/configmap/keys', { zone: 'b' });
});
