// explain, tree and audit, and what every command does with a narrow or broken view.
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { startCluster, useCluster } from '../support/cluster.ts';
import { entryFile, heirloom } from '../support/heirloom.ts';
import { treePolicy } from '../support/objects.ts';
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
