// explain, tree and audit, and what every command does with a narrow or broken view.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startCluster, useCluster } from '../support/cluster.ts';
import { entryFile, heirloom } from '../support/heirloom.ts';
import { namespace, pod, policy, service, treePolicy } from '../support/objects.ts';
import { installCrds } from '../support/policies.ts';
import { run as runProgram } from '../support/run.ts';
import { lines, object, oneShot } from './one-shot.ts';

const cluster = useCluster({ controllerManager: false, users: [{ name: 'alice' }] });
const { run, json, file } = oneShot(cluster);
const hostile = '=HYPERLINK("x")\u001b[2J\u009b\nnext';
let org: string;

beforeAll(async () => {
  await cluster.create([
    object('Namespace', 'org', { team: 'top', budget: 'b1' }),
    object(
      'Namespace',
      'org-shop',
      { 'heirloom.dev/parent': 'org', team: 'shop' },
      { metadata: { annotations: { note: 'calm' } } },
    ),
    object('ConfigMap', 'org-shop/rebel', { team: 'mine' }, { metadata: { annotations: { note: hostile } } }),
    object('ConfigMap', 'org/skipper', {}, { metadata: { annotations: { 'heirloom.dev/skip': 'team' } } }),
  ]);
  await cluster.apply(object('ConfigMap', 'org-shop/owner'));
  const { uid } = (await cluster.get('org-shop/configmap/owner')).metadata;
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }];
  await cluster.apply(
    object('Secret', 'org-shop/token', {}, { stringData: { password: 'hunter2' }, metadata: { ownerReferences } }),
  );
  org = `--policy ${file(treePolicy('org', [{ inherit: { labels: ['team', 'budget'], annotations: ['note'] } }]))}`;
  expect((await run(`sync ${org}`)).status).toBe(0);
});

test('explain gives the value, the rule, the path and what lost', async () => {
  expect(await run(`explain secret/token -n org-shop --key team ${org}`)).toEqual({
    status: 0,
    stderr: '',
    stdout: `Secret org-shop/token
  below      ConfigMap org-shop/owner (owner)
             Namespace org-shop (namespace)
  policies   org

team: shop  (handed down)
  by         policy org, rules[0]
  path       Namespace org-shop
             → ConfigMap org-shop/owner (namespace)
             → Secret org-shop/token (owner)
  lost       top from Namespace org (policy org, rules[0]): a nearer source has a value
`,
  });
  const absent = await json(`explain cm skipper -n org --key team ${org}`);
  expect(absent.keys).toMatchObject([{ state: 'absent', notOffered: [{ policy: 'org', rule: 0, reason: 'skipped' }] }]);
});

test('tree shows each object once, with its link and labels, and needs no policy', async () => {
  const [withPolicy, without] = await Promise.all([
    run(`tree ns/org ${org}`),
    json('tree ns/org --through namespace-tree -L team'),
  ]);
  expect(withPolicy.stdout).toBe(`OBJECT                 LINK            budget  team
Namespace org                          [b1]    [top]
├─ ConfigMap skipper   namespace       b1      -
└─ Namespace org-shop  namespace-tree  b1      [shop]
   ├─ ConfigMap owner  namespace       b1      shop
   │  └─ Secret token  owner           b1      shop
   └─ ConfigMap rebel  namespace       b1      [mine]

6 objects. Own values are in [brackets].
`);
  expect(without.objects).toMatchObject([
    { object: { name: 'org' }, depth: 0 },
    {
      object: { name: 'org-shop' },
      depth: 1,
      parent: 0,
      link: 'namespace-tree',
      labels: [{ key: 'team', value: 'shop' }],
    },
  ]);
});

test('audit reports coverage, conflicts and orphans', async () => {
  const [found, orphans, clean] = await Promise.all([
    json(`audit --require team --kind cm ${org}`),
    json('audit -n org'),
    run(`audit --require budget -n org ${org}`),
  ]);
  expect(found.status).toBe(1);
  expect(found.coverage).toMatchObject([
    { namespace: 'org', kind: 'ConfigMap', objects: 1, covered: 0 },
    { namespace: 'org-shop', kind: 'ConfigMap', objects: 2, covered: 2 },
  ]);
  expect(found.findings.map(({ finding, object, key }) => `${finding} ${object.name} ${key}`).sort()).toEqual([
    'Conflict rebel note',
    'Conflict rebel team',
    'Missing skipper team',
  ]);
  expect(orphans.findings).toMatchObject([
    { finding: 'Orphan', object: { name: 'skipper' }, key: 'budget', policy: 'org' },
  ]);
  expect(clean).toMatchObject({ status: 0, stdout: expect.stringContaining('budget is on 2 of 2 objects (100%).') });
});

test('audit requires a label or an annotation that is not empty, exempts namespaces, and reports held values', async () => {
  const annotated = { metadata: { annotations: { owner: 'a' } } };
  await cluster.create([
    object('Namespace', 'strict'),
    object('Namespace', 'strict-preview'),
    object('Namespace', 'strict-gone', { tier: 'gold' }),
    object('Namespace', 'strict-left', { 'heirloom.dev/parent': 'strict-gone' }),
    object('ServiceAccount', 'strict/good', { owner: 'a' }),
    object('ServiceAccount', 'strict/empty', { owner: '' }),
    object('ServiceAccount', 'strict/annotated', {}, annotated),
    object('ServiceAccount', 'strict-preview/bare'),
  ]);
  const tiers = `--policy ${file(treePolicy('strict', [{ inherit: { labels: ['tier'] } }]))}`;
  await run(`sync -n strict-left ${tiers}`);
  await cluster.label('namespace/strict-left', { 'heirloom.dev/parent': 'no-such-parent' });
  const found = async (flags) =>
    (await json(`audit ${flags}`)).findings.map(
      ({ finding, object, message }) => `${finding} ${object.name}: ${message}`,
    );
  const accounts = '--kind sa --exempt-namespace *-preview';
  expect(
    await Promise.all([
      found('--kind sa --require owner'),
      found(`${accounts} --require-label owner`),
      found(`${accounts} --require-annotation owner`),
      found(`-n strict-left ${tiers}`),
    ]),
  ).toEqual([
    ['Missing bare: no policy has a rule for this key'],
    ['Missing annotated: it is an annotation, not a label', 'Missing empty: it is there, but empty'],
    ['Missing empty: it is a label, not an annotation', 'Missing good: it is a label, not an annotation'],
    ['Held strict-left: it is held, and may be stale: the parent Namespace no-such-parent is missing or out of sight'],
  ]);
  await cluster.apply([namespace('strict-left-below', {}, 'strict-left')]);
  const [below, explained] = await Promise.all([
    found(`-n strict-left-below ${tiers}`),
    run(`explain ns/strict-left ${tiers}`),
  ]);
  expect(below).toEqual([
    'Held strict-left-below: it comes from a value that is held on Namespace strict-left, and may be stale: the parent Namespace no-such-parent is missing or out of sight',
  ]);
  expect(explained.stdout).toContain('Namespace no-such-parent, its parent by namespace-tree, does not exist');
  await run(`withdraw strict -n strict-left`);
});

test.each([
  ['audit -n strict --require-label team', 'in the namespace strict; ask for a role there'],
  ['plan -n strict', 'in the namespace strict; ask for a role there'],
  ['survey', 'across the cluster; if you have a role in one namespace, name it with -n NAME'],
])('%s is an error for a user who may list nothing', async (command, message) => {
  const policy = command.startsWith('plan')
    ? ` --policy ${file(treePolicy('strict', [{ inherit: { labels: ['tier'] } }]))}`
    : '';
  expect(await run(command + policy, cluster.as('stranger'))).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(`you may list nothing ${message}`),
  });
});

test('audit says that no policy reaches an object, and does not blame a glob', async () => {
  const elsewhere = file(treePolicy('elsewhere', [{ inherit: { labels: ['*'] }, to: [{ kind: 'Deployment' }] }]));
  const { findings } = await json(
    `audit --require app.kubernetes.io/name -n strict-preview --kind sa --policy ${elsewhere}`,
  );
  expect(findings).toMatchObject([
    { message: expect.stringMatching(/^no policy reaches it: the object is not a source/) },
  ]);
});

test('explain leads with what is on the object, and says that a rename does not write on the source', async () => {
  await cluster.create([
    object('Namespace', 'guard', { squad: 'red' }),
    object('ServiceAccount', 'guard/default'),
    service('guard/red', { team: 'red' }),
    pod('guard/bare'),
    pod('guard/own', { team: 'blue' }),
  ]);
  const inherit = { labels: ['squad'], rename: { squad: 'team' } };
  const guard = `--policy ${file(treePolicy('guard', [{ inherit, onConflict: 'Overwrite' }]))}`;
  const [bare, own, source, asked] = await Promise.all(
    ['pod/bare -n guard', 'pod/own -n guard', 'ns/guard', 'ns/guard --key team'].map((what) =>
      run(`explain ${what} ${guard}`),
    ),
  );
  expect(bare.stdout).toContain('\nteam  (not here; red is withheld)\n');
  expect(own.stdout).toContain('\nteam: blue  (red is withheld)\n');
  for (const { stdout } of [source, asked])
    expect(stdout).toContain('"rename" and "into" do not write on the source itself');
});

const summary = 'totals changes tidied rollouts networkPolicies problems failures';

// test/compatibility has the fields below these.
test.concurrent.each([
  ['plan', 'Plan', summary],
  ['sync', 'Result', `${summary} released`],
  ['explain ns/org', 'Explanation', 'object deleting parents missingParents policies keys problems'],
  ['tree ns/org', 'Tree', 'columns objects'],
  ['audit --kind ns', 'Audit', 'required objects coverage findings'],
  ['map --key team,budget', 'Map', 'title time cautions policies colouring kinds keys values notes standings objects'],
])('%s prints a versioned %s', async (command, kind, fields) => {
  const document = await json(`${command} ${org}`);
  expect(document).toMatchObject({ apiVersion: 'heirloom.dev/v1alpha1', kind, unseen: [] });
  expect(Object.keys(document)).toEqual(expect.arrayContaining(fields.split(' ')));
});

test('a value stays text in a terminal, in a spreadsheet and in YAML', async () => {
  const explain = `explain cm/rebel -n org-shop ${org}`;
  const [text, csv, yaml] = await Promise.all([
    heirloom(explain.split(' '), { cluster, env: { FORCE_COLOR: '1', NO_COLOR: '1' } }),
    run(`audit ${org} -o csv`),
    run(`${explain} -o yaml`),
  ]);
  for (const { stdout } of [text, csv, yaml]) expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  expect(csv.stdout).toContain(`Conflict,local,,ConfigMap,org-shop,rebel,annotations,note,,"'=HYPERLINK(""x"")`);
  expect(
    csv.stdout
      .trimEnd()
      .split('\n')
      .map((row) => row.split(',')[5]),
  ).toEqual(['name', 'rebel', 'rebel', 'org-shop']);
  expect(parse(yaml.stdout).keys.at(-1).value).toBe(hostile);
});

test('a mistyped kind, name, namespace or key gets a suggestion, and a closed pipe is no error', async () => {
  const [kind, name, namespace, unknown, key, overlay, piped] = await Promise.all([
    run('explain confgmap/owner'),
    run('tree cm/ownr -n org-shop'),
    run('explain cm/owner'),
    run(`plan -n org-shpo ${org}`),
    run('audit --require taem'),
    run(`explain ns/org-shpo --with ${file(object('Namespace', 'org-shpo'))}`),
    runProgram('/bin/sh', ['-c', `"${process.execPath}" "${entryFile}" tree ns/org | true`], {
      env: { KUBECONFIG: cluster.kubeconfig },
    }),
  ]);
  expect(kind).toMatchObject({ status: 2, stderr: expect.stringContaining('did you mean "configmaps"?') });
  expect(name.stderr).toBe('error: there is no ConfigMap org-shop/ownr; did you mean "owner"?\n');
  expect(namespace.stderr).toBe('error: there is no ConfigMap default/owner; did you mean -n org-shop?\n');
  expect(unknown).toMatchObject({
    status: 2,
    stderr: 'error: there is no namespace org-shpo; did you mean "org-shop"?\n',
  });
  expect(key.stderr).toContain('did you mean "team"?');
  expect(overlay.stderr).toBe('notice: --with: not on the cluster, so taken as new: Namespace org-shpo\n');
  expect(piped.stderr).toBe('');
});

test('a user with narrow rights gets a partial answer, and sync takes nothing back for want of sight', async () => {
  await cluster.apply(`
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: alice, namespace: org-shop}
    rules:
      - {apiGroups: [""], resources: [configmaps], verbs: [list, patch]}
      - {apiGroups: [""], resources: [namespaces], verbs: [get]}
    ---
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: alice, namespace: org-shop}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: alice}
    subjects: [{kind: User, name: alice}]`);
  await cluster.label('namespace/org-shop', { team: 'store' });

  // The budget comes from a namespace that alice cannot see.
  const synced = await json(`sync -n org-shop ${org}`, cluster.as('alice'));
  expect(synced.stderr).toMatch(/^warning: this is a partial view: you may not list /);
  expect(synced.unseen).toContainEqual(expect.objectContaining({ kind: 'Secret', reason: 'Forbidden' }));
  expect(lines(synced.changes)).toEqual(['update ConfigMap org-shop/owner team=store']);
  expect(await cluster.labels('org-shop/configmap/owner')).toEqual({ team: 'store', budget: 'b1' });

  // Allowed to list namespaces, but not ConfigMaps across them, she is shown those of each namespace that she may.
  await cluster.apply(Array.from({ length: 8 }, (_, index) => object('Namespace', `other-${index}`)));
  await cluster.kubectl('create', 'clusterrole', 'namespaces', '--verb=list', '--resource=namespaces');
  await cluster.kubectl('create', 'clusterrolebinding', 'namespaces', '--clusterrole=namespaces', '--user=alice');
  const audit = await json(`audit --require team --kind cm ${org}`, cluster.as('alice'));
  expect(audit.coverage).toMatchObject([{ namespace: 'org-shop', objects: 2 }]);
  expect(audit.stderr).toContain('you may not list ConfigMap outside org-shop');
});

test('members are read from their Secrets, and one that is down is out of sight', async () => {
  const edge = await startCluster({ controllerManager: false, audit: false });
  await edge.apply([object('Namespace', 'fleet'), object('ConfigMap', 'fleet/app')]);
  const stringData = { kubeconfig: readFileSync(edge.kubeconfig, 'utf8') };
  await cluster.apply([
    object('Namespace', 'fleet', { team: 'edge' }),
    object('Namespace', 'heirloom-system'),
    object('Secret', 'heirloom-system/edge', { 'heirloom.dev/member': 'edge' }, { stringData }),
  ]);
  const fleet = `--policy ${file(treePolicy('fleet', [{ inherit: { labels: ['team'] } }], { through: ['same-name', 'namespace'] }))}`;

  expect((await run(`sync ${fleet}`)).status).toBe(0);
  expect(await edge.labels('fleet/configmap/app')).toEqual({ team: 'edge' });
  const [tree, explained] = await Promise.all([
    run(`tree ns/fleet ${fleet}`),
    json(`explain cm/app -n fleet --in edge ${fleet}`),
  ]);
  expect(tree.stdout).toMatch(/└─ Namespace fleet in edge +same-name +edge\n +└─ ConfigMap app +namespace +edge\n/);
  expect(explained.keys[0].from.path.map(({ object }) => object.cluster)).toEqual(['local', 'edge', 'edge']);

  await edge.stop();
  const plan = await json(`plan ${fleet}`);
  expect(plan).toMatchObject({ status: 0, unseen: [{ cluster: 'edge', reason: 'Unavailable' }] });
});

test("a namespace's admin is told what is out of sight, and what the ledger knows", async () => {
  await installCrds(cluster);
  const link = {
    apiVersion: 'heirloom.dev/v1alpha1',
    kind: 'MetadataLink',
    metadata: { name: 'by-app' },
    spec: {
      joins: [
        {
          parent: { kind: 'ServiceAccount' },
          child: { kind: 'ConfigMap' },
          match: [{ parent: 'metadata.name', child: 'metadata.labels.app' }],
        },
      ],
    },
  };
  await cluster.create([
    object('Namespace', 'tenant', { team: 'blue' }),
    object('ConfigMap', 'tenant/app'),
    link,
    policy('linked', {
      from: [{ kind: 'Namespace', name: 'tenant' }],
      through: ['namespace', 'by-app'],
      rules: [{ inherit: { labels: ['team'] } }],
    }),
  ]);
  await run('sync -n tenant');
  const grant = async (name, resources, binding = ['clusterrolebinding']) => {
    await cluster.kubectl('create', 'clusterrole', name, '--verb=get,list', `--resource=${resources}`);
    await cluster.kubectl('create', ...binding, name, `--clusterrole=${name}`, '--user=bob');
  };
  const explain = () => run('explain cm/app -n tenant --key team --key tier', cluster.as('bob'));

  await grant('tenant', 'namespaces,configmaps,serviceaccounts,metadatapolicies', ['-n', 'tenant', 'rolebinding']);
  const blind = await explain();
  expect(blind.stdout).toMatch(
    /unseen +you may not list any ClusterMetadataPolicy or MetadataLink.*\n.*ClusterRole heirloom-policy-reader/,
  );
  expect(blind.stdout).toMatch(
    /team: blue +\(written by a policy that is not in view\)\n +written +by policy linked\n\n/,
  );
  expect(blind.stdout).toContain('no policy in sight has a rule for this key');

  await grant('policies', 'clustermetadatapolicies');
  const half = await explain();
  expect(half.stderr).toContain('the policy linked is left out, since its links cannot be read');
  expect(half.stdout + half.stderr).not.toContain('not valid');

  await grant('links', 'metadatalinks');
  const sighted = await explain();
  expect(sighted.stdout).toMatch(/team: blue +\(handed down\)\n +by +policy linked, rules\[0]/);
  expect(sighted.stdout).not.toContain('unseen');
});
