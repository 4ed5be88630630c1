// plan, sync, withdraw and adopt.
import { beforeAll, describe, expect, test } from 'vitest';
import { grouped } from '../../src/report/words.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController, startHeirloom } from '../support/heirloom.ts';
import { deployment, pod, refusingPolicy, service, treePolicy } from '../support/objects.ts';
import { startFaultProxy } from './fault-proxy.ts';
import { insecurePods } from './insecure-pods.ts';
import { lines, object, oneShot } from './one-shot.ts';

const cluster = useCluster();
const { run, json, file } = oneShot(cluster);
const team = { inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap', name: 'app*' }] };

/** Every label and annotation of the example company's objects, apart from the ledger. */
async function companyKeys() {
  const kinds = 'namespaces,pods,deployments,replicasets,statefulsets,cronjobs,services,configmaps,serviceaccounts,pvc';
  const { items } = JSON.parse(await cluster.kubectl('get', kinds, '-A', '-o', 'json'));
  return items.flatMap(({ kind, metadata: { namespace, name, labels, annotations } }) =>
    Object.entries({ ...labels, ...annotations }).map(
      ([key, value]) => `${kind} ${namespace ? `${namespace}/` : ''}${name} ${key}=${value}`,
    ),
  );
}

describe('with nothing installed', () => {
  test('plan writes nothing, sync makes exactly its changes, and withdraw undoes them', async () => {
    await cluster.kubectl(
      'apply',
      '-f',
      'examples/company/1-namespaces.yaml',
      '-f',
      'examples/company/2-workloads.yaml',
    );
    await expect.poll(async () => (await cluster.list('pods')).length).toBe(6);
    await expect.poll(async () => (await cluster.list('configmaps')).length).toBeGreaterThanOrEqual(10);
    const before = await companyKeys();
    const cost = '--policy examples/company/3-policy.yaml';

    const plan = await json(`plan ${cost}`);
    expect(plan).toMatchObject({ status: 1, stderr: '', apiVersion: 'heirloom.dev/v1alpha1', kind: 'Plan' });
    expect(lines(plan.changes)).toContain('add Pod payments/db-0 example.com/cost-center=cc-210');
    expect(await cluster.writesBy('heirloom/')).toEqual([]);

    const synced = await json(`sync ${cost}`);
    expect(synced).toMatchObject({ status: 0, kind: 'Result', changes: plan.changes });
    const added = (await companyKeys()).filter((key) => !before.includes(key) && !key.includes('ledger.heirloom.dev/'));
    expect(added.map((key) => `add ${key}`).sort()).toEqual(lines(plan.changes));
    const written = (await cluster.writesBy('heirloom/'))
      .filter(({ status }) => status === 200)
      .map((write) => write.object);
    expect(written).toHaveLength(plan.totals.objects);
    expect(written.indexOf('namespaces/payments')).toBeLessThan(written.indexOf('payments/statefulsets/db'));
    expect(written.indexOf('payments/statefulsets/db')).toBeLessThan(written.indexOf('payments/pods/db-0'));
    expect(await run(`plan ${cost}`)).toEqual({ status: 0, stdout: 'Nothing to change.\n', stderr: '' });

    const moved = file(object('Namespace', 'reports', { 'heirloom.dev/parent': 'shop' }));
    const whatIf = await run(`plan ${cost} --with ${moved}`);
    expect(whatIf.stdout).toMatch(
      /From Namespace retail \(policy cost\)\n +~ example.com\/cost-center: cc-340 → cc-210 /,
    );
    expect(whatIf.stdout).toMatch(/~ team: unallocated → storefront /);

    expect(await run('withdraw cost')).toMatchObject({ status: 0, stderr: '' });
    expect(await companyKeys()).toEqual(before);
  });

  test('plan calls out displaced values, rollouts, NetworkPolicies and what a guard withholds', async () => {
    await cluster.apply([
      object('Namespace', 'risky', { team: 'red' }, { metadata: { annotations: { note: 'hello' } } }),
      object('ConfigMap', 'risky/legacy', { team: 'old' }),
      object('Service', 'risky/red', {}, { spec: { selector: { team: 'red', app: 'job' }, ports: [{ port: 80 }] } }),
    ]);
    await cluster.apply(`
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: risky}
      spec:
        replicas: 0
        selector: {matchLabels: {app: web}}
        template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
      ---
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: {name: reds, namespace: risky}
      spec: {podSelector: {matchLabels: {team: red}}}`);
    await expect.poll(() => cluster.exists('risky/serviceaccount/default')).toBe(true);
    await cluster.apply([pod('risky/job', { app: 'job' }), pod('risky/free')]);
    const inherit = { labels: ['team'], annotations: ['note'] };
    const path = file(treePolicy('risky', [{ inherit, onConflict: 'Overwrite', podTemplates: true }]));

    const { stdout } = await run(`plan --policy ${path}`);
    expect(stdout).toMatch(/Displaced: 1 own value.*\n +ConfigMap risky\/legacy +team: old → red\n/);
    expect(stdout).toMatch(/Rollouts: 1 workload.*\n +Deployment risky\/web\n/);
    expect(stdout).toMatch(/NetworkPolicy risky\/reds +spec.podSelector +gains Pod risky\/free\n/);
    expect(stdout).toMatch(/Withheld \(SelectorGuard\).*\n +Pod risky\/job +team: red .*Service risky\/red/);

    expect((await run(`sync --policy ${path}`)).status).toBe(0);
    expect(await cluster.labels('risky/pod/job')).toEqual({ app: 'job' });
    await expect.poll(async () => (await cluster.list('risky/replicasets')).length).toBe(2);
    expect((await run('withdraw risky')).status).toBe(0);
    expect(await cluster.labels('risky/configmap/legacy')).toEqual({ team: 'old' });
    expect((await cluster.get('risky/deploy/web')).spec.template.metadata.labels).toEqual({ app: 'web' });
    for (const { metadata } of await cluster.list('risky/replicasets'))
      expect(metadata.annotations).not.toHaveProperty('note');
  });

  test('plan --with names every selector that gains or loses a namespace, by its own labels or handed-down ones', async () => {
    const namespaceSelector = { matchLabels: { zone: 'dmz' } };
    const [admission, binding] = refusingPolicy('dmz', { resources: ['podtemplates'] });
    admission.spec.matchConstraints.namespaceSelector = { matchLabels: { zone: 'core' } };
    binding.spec.matchResources = { namespaceSelector };
    const near = deployment('zone-other/near');
    const term = { topologyKey: 'zone', labelSelector: {}, namespaceSelector };
    near.spec.template.spec = {
      ...near.spec.template.spec,
      affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
    };
    const network = (name, spec) =>
      object(
        'NetworkPolicy',
        `zone-other/${name}`,
        {},
        { apiVersion: 'networking.k8s.io/v1', spec: { podSelector: {}, ...spec } },
      );
    const webhook = {
      name: 'dmz.example.com',
      namespaceSelector,
      clientConfig: { url: cluster.plane.url },
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await cluster.apply([
      object('Namespace', 'zone', { zone: 'core' }),
      object('Namespace', 'zone-child', { 'heirloom.dev/parent': 'zone' }),
      object('Namespace', 'zone-other'),
      network('open', { ingress: [{ from: [{ namespaceSelector }] }] }),
      near,
      admission,
      binding,
      object('ValidatingWebhookConfiguration', 'dmz', {}, { apiVersion: admission.apiVersion, webhooks: [webhook] }),
    ]);
    await expect.poll(async () => (await cluster.list('zone-other/pods')).length).toBe(1);
    const moved = object('Namespace', 'zone', { zone: 'dmz' });
    const zone = file(treePolicy('zone', [{ inherit: { labels: ['zone'] }, to: [{ kind: 'Namespace' }] }]));
    const given = file(network('new', { egress: [{ to: [{ namespaceSelector }] }] }));
    const [alone, handed] = await Promise.all([
      run(`plan --with ${file(moved)}`),
      json(`plan --with ${file(moved)} --with ${given} --policy ${zone}`),
    ]);

    expect(alone.stdout).toMatch(/NetworkPolicy zone-other\/open +spec.ingress\[0].from\[0] +gains Namespace zone\n/);
    expect(alone.stdout).toMatch(/Selectors of namespaces: the matches of 4 selectors change/);
    const said = (changes) =>
      changes.map(({ object, selector, gained, lost }) =>
        [object.kind, selector, ...gained.map(({ name }) => `+${name}`), ...lost.map(({ name }) => `-${name}`)].join(
          ' ',
        ),
      );
    expect(said(handed.networkPolicies)).toEqual([
      'NetworkPolicy spec.egress[0].to[0] +zone +zone-child',
      'NetworkPolicy spec.ingress[0].from[0] +zone +zone-child',
    ]);
    expect(said(handed.namespaceSelectors)).toEqual([
      'ValidatingAdmissionPolicy spec.matchConstraints.namespaceSelector -zone',
      'ValidatingAdmissionPolicyBinding spec.matchResources.namespaceSelector +zone +zone-child',
      'ValidatingWebhookConfiguration webhooks[0].namespaceSelector +zone +zone-child',
      'Deployment spec.template.spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespaceSelector +zone +zone-child',
    ]);
  });

  test("when a Pod Security level tightens, plan names the pods and controls that the API server's dry run does", async () => {
    const enforce = 'pod-security.kubernetes.io/enforce';
    const standards = [
      ['baseline', 'latest'],
      ['baseline', 'v1.26'],
      ['restricted', 'latest'],
      ['restricted', 'v1.21'],
    ].map(([level, version]) => ({ [enforce]: level, [`${enforce}-version`]: version }));
    await cluster.apply([
      object('Namespace', 'strict'),
      object('Namespace', 'strict-child', { 'heirloom.dev/parent': 'strict' }),
    ]);
    await expect.poll(() => cluster.exists('strict-child/serviceaccount/default')).toBe(true);
    await cluster.create(insecurePods('strict-child'));
    const policy = file(treePolicy('strict', [{ inherit: { labels: [`${enforce}*`] }, to: [{ kind: 'Namespace' }] }]));
    const plan = (labels) => `plan --policy ${policy} --with ${file(object('Namespace', 'strict', labels))}`;

    for (const labels of standards) {
      const [{ podSecurity }, { headers }] = await Promise.all([
        json(plan(labels)),
        cluster.request('PATCH', '/api/v1/namespaces/strict-child?dryRun=All', { body: { metadata: { labels } } }),
      ]);
      expect(podSecurity).toMatchObject([{ object: { name: 'strict-child' }, level: labels[enforce] }]);
      // The API server names the first of the pods that break the same controls, and counts the others.
      const ours = grouped(podSecurity[0].pods, ({ violations }) => violations.join());
      // Kubernetes 1.30 has the plural for one AppArmor profile too.
      const warning = headers.warning.replaceAll('AppArmor profiles', 'AppArmor profile');
      const theirs = [...warning.matchAll(/299 - "([-a-z]+)(?: \(and (\d+) other pods?\))?: ([^"]+)"/g)];
      expect(
        ours.map((pods) => `${pods[0].object.name} ${pods.length} ${pods[0].violations.sort().join(', ')}`).sort(),
        JSON.stringify(labels),
      ).toEqual(
        theirs
          .map(
            ([, name, others = 0, controls]) =>
              `${name} ${Number(others) + 1} ${controls.split(', ').sort().join(', ')}`,
          )
          .sort(),
      );
    }
    expect((await run(`${plan(standards[0])} --all`)).stdout).toMatch(
      /Pod strict-child\/host-network +baseline:latest +host namespaces\n/,
    );
    await cluster.label('namespace/strict-child', { [enforce]: 'restricted' });
    expect((await json(`plan --with ${file(object('Namespace', 'strict-child', standards[0]))}`)).podSecurity).toEqual(
      [],
    );
  });

  test("plan cautions of a balancer's scheme, a key that Argo CD applies and a version label, and shows tags one by one", async () => {
    const tags = 'example.com/tags';
    const tracked = { 'argocd.argoproj.io/instance': 'shop' };
    await cluster.apply([
      object('Namespace', 'hazard', { team: 'red' }),
      object('ConfigMap', 'hazard/app-git', { ...tracked, team: 'git' }),
      object('ConfigMap', 'hazard/app-unset', tracked, { metadata: { annotations: { other: 'x' } } }),
      object(
        'ConfigMap',
        'hazard/app-manual',
        { team: 'mine' },
        { metadata: { annotations: { [tags]: 'tier=edge' } } },
      ),
      service('hazard/front', { app: 'press' }),
      deployment('hazard/press', { 'app.kubernetes.io/version': '2.7.1' }),
    ]);
    const scheme = 'service.beta.kubernetes.io/aws-load-balancer-scheme';
    const rules = [
      { ...team, onConflict: 'Overwrite' },
      { tags: { annotation: tags, values: { team: 'labels.team' } }, to: team.to },
      { set: { annotations: { [scheme]: 'internal' } }, to: [{ kind: 'Service' }] },
      { inherit: { labels: ['app.kubernetes.io/version'], rename: { 'app.kubernetes.io/version': 'version' } } },
    ];
    const from = [
      { kind: 'Namespace', name: 'hazard' },
      { kind: 'Deployment', namespace: 'hazard' },
    ];
    const plan = `plan -n hazard --policy ${file(treePolicy('hazard', rules, { from }))}`;
    const [text, { cautions }] = await Promise.all([run(plan), json(plan)]);
    expect(cautions.map(({ reason, object, key }) => `${reason} ${object.name} ${key}`)).toEqual([
      'OutOfSync app-git label team',
      `ReplacesBalancer front annotation ${scheme}`,
    ]);
    expect(text.stdout).toMatch(
      /Caution \(OutOfSync\): if Git sets this key.*\n +ConfigMap hazard\/app-git +label team\n/,
    );
    expect(text.stdout).toMatch(/\+ annotation example.com\/tags, tag team: red +3 ConfigMaps\n/);
    expect(text.stderr).toMatch(
      /^warning: the policy hazard hands the label version from Deployment hazard\/press to running pods/,
    );
  });

  test('sync re-reads what changes under it, reports a refusal, and can be interrupted and repeated', async () => {
    const names = Array.from({ length: 40 }, (_, index) => `busy/app-${String(index).padStart(2, '0')}`);
    await cluster.apply([
      object('Namespace', 'busy', { team: 'blue' }),
      ...names.map((name) => object('ConfigMap', name)),
    ]);
    const path = file(treePolicy('busy', [team]));
    const labelled = async () => (await cluster.list('busy/configmaps', 'team=blue')).length;
    const patchOf =
      (name: string) =>
      ({ method, url }) =>
        method === 'PATCH' && url.includes(name);

    const stalling = await startFaultProxy(cluster);
    stalling.before(() => new Promise(() => {}), {
      when: ({ method, url }) => method === 'PATCH' && url.includes('app-0'),
    });
    const interrupted = startHeirloom(['sync', '--policy', path], { KUBECONFIG: stalling.kubeconfig() });
    await expect.poll(labelled).toBe(30);
    expect((await interrupted.stop('SIGINT', 30_000)).status).toBe(2);
    expect(interrupted.log()).toContain('stopped before the end (interrupted)');

    const proxy = await startFaultProxy(cluster);
    proxy.before(() => cluster.label('busy/configmap/app-00', { team: 'mine' }), { when: patchOf('app-00'), times: 1 });
    proxy.before(() => cluster.label('busy/configmap/app-01', { other: 'x' }), { when: patchOf('app-01'), times: 1 });
    proxy.before(() => cluster.remove('busy/configmap/app-02'), { when: patchOf('app-02'), times: 1 });
    proxy.refuse(403, { when: patchOf('app-03') });
    const result = await json(`sync --policy ${path}`, { kubeconfig: proxy.kubeconfig() });
    expect(result).toMatchObject({ status: 2, totals: { objects: 7 }, failures: [{ object: { name: 'app-03' } }] });
    expect(result.problems).toMatchObject([{ reason: 'Conflict', object: { name: 'app-00' } }]);
    expect((await run(`plan -n busy --policy ${path}`)).stdout).toMatch(
      /busy\/app-00 +label team: mine \(offered blue\) /,
    );
    expect(await cluster.labels('busy/configmap/app-01')).toEqual({ other: 'x', team: 'blue' });
    expect(await cluster.exists('busy/configmap/app-02')).toBe(false);
  });

  test("adopt takes over equal values and changes none; withdraw --retain hands them back, and spares other policies'", async () => {
    await cluster.apply([
      object('Namespace', 'left', { team: 'green' }),
      object('ConfigMap', 'left/app-copied', { team: 'green' }),
      object('ConfigMap', 'left/app-different', { team: 'mine' }),
      object('ConfigMap', 'left/app-bare'),
    ]);
    const left = `--policy ${file(treePolicy('left', [team]))}`;
    const adopted = await json(`adopt left ${left}`);
    expect(lines(adopted.changes)).toEqual(['record ConfigMap left/app-copied team=green']);
    expect(await cluster.labels('left/configmap/app-bare')).toEqual({});

    await cluster.label('namespace/left', { team: 'teal' });
    await run(`sync ${left}`);
    expect(await cluster.labels('left/configmap/app-copied')).toEqual({ team: 'teal' });

    const retained = await json('withdraw left --retain');
    expect(lines(retained.changes)).toEqual([
      'release ConfigMap left/app-bare team=teal',
      'release ConfigMap left/app-copied team=teal',
    ]);
    expect(await cluster.annotations('left/configmap/app-copied')).toEqual({});
    expect(await cluster.labels('busy/configmap/app-39')).toEqual({ team: 'blue' });
  });

  test.each(['odd name', 'even/a/b'])('what a file called %j wrote can be withdrawn', async (name) => {
    await cluster.apply([object('Namespace', 'odd', { team: 'x' }), object('ConfigMap', 'odd/app')]);
    await run(`sync -n odd --policy ${file({ ...treePolicy('odd', [team]), metadata: { name } })}`);
    expect(await cluster.labels('odd/configmap/app')).toEqual({ team: 'x' });
    expect(await heirloom(['withdraw', name, '-n', 'odd'], { cluster })).toMatchObject({ status: 0, stderr: '' });
    expect(await cluster.labels('odd/configmap/app')).toEqual({});
  });

  test('bad input is refused with the place and a remedy, and --dry-run writes nothing', async () => {
    const writes = (await cluster.writesBy('heirloom/')).length;
    const unknownLink = file(treePolicy('busy', [team], { through: ['ownr'] }));
    const locked = file(
      treePolicy('busy', [{ ...team, onConflict: 'Overwrite', locked: true }], { through: ['namespace'] }),
    );
    const badKind = file({ ...object('Namespace', 'busy'), kind: 'Namespce' });
    const badGroup = file({ ...object('Namespace', 'busy'), kind: 'Deployment' });
    const [link, lock, typo, dry, unquoted, empty, kind, group] = await Promise.all([
      run(`sync --policy ${unknownLink}`),
      run(`sync --policy ${locked}`),
      run('withdraw bussy'),
      run('withdraw busy --dry-run'),
      run(`plan --with ${file(object('Namespace', 'busy', { team: 5 }))}`),
      heirloom(['plan', '--with', '-'], { cluster, stdin: '' }),
      run(`plan --with ${badKind}`),
      run(`plan --with ${badGroup}`),
    ]);
    expect(link.status).toBe(2);
    expect(link.stderr).toMatch(
      new RegExp(`^error: ${unknownLink}:\\d+.*spec.through\\[0\\]: there is no link named ownr`),
    );
    expect(lock).toMatchObject({ status: 2, stderr: expect.stringContaining('has a locked rule (spec.rules[0])') });
    expect(typo).toEqual({
      status: 0,
      stdout: 'Nothing to change.\n',
      stderr:
        'notice: the policy bussy is not installed, and no object in sight has an entry of it; did you mean "busy"?\n',
    });
    expect(unquoted).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Namespace busy: metadata.labels.team'),
    });
    expect(kind.stderr).toMatch(new RegExp(`^error: --with: ${badKind}:\\d+: .*no resource type "Namespce"`));
    expect(group.stderr).toMatch(new RegExp(`^error: --with: ${badGroup}:\\d+: .*did you mean Deployment in apps/v1`));
    expect(empty.stderr).toContain('warning: --with: there is no object in standard input');
    expect(dry.stdout).toContain('Would change 37 objects: 37 to withdraw.');
    expect(await cluster.writesBy('heirloom/')).toHaveLength(writes);
  });
});

describe('with policies installed', () => {
  beforeAll(() => heirloom(['install', '--crds-only'], { cluster }));

  test('sync records the kinds before it writes, and sees off a deleted policy', async () => {
    await cluster.create([
      object('Namespace', 'cron', { team: 'ops' }),
      object('ConfigMap', 'cron/app'),
      object('Secret', 'cron/app'),
      treePolicy('cron', [{ ...team, to: [{ kind: 'Secret' }] }]),
      treePolicy('cro', [{ set: { labels: { trial: 'yes' } }, to: team.to }], { mode: 'DryRun' }),
    ]);
    const plan = await json('plan');
    expect(lines(plan.changes)).toEqual(['add Secret cron/app team=ops']);
    expect(lines(plan.ifEnforced.changes)).toEqual(['add ConfigMap cron/app trial=yes']);
    await cluster.remove('clustermetadatapolicy/cro');

    await run('sync');
    const writes = (await cluster.writesBy('heirloom/'))
      .slice(-3)
      .map((write) => `${write.object} ${write.subresource ?? ''}`);
    expect(writes).toEqual([
      'clustermetadatapolicies/cron status',
      'clustermetadatapolicies/cron ',
      'cron/secrets/app ',
    ]);

    // The policy stops naming Secrets: only its record leads back to them.
    await cluster.apply(treePolicy('cron', [team]));
    expect(lines((await json('sync')).changes)).toEqual([
      'add ConfigMap cron/app team=ops',
      'withdraw Secret cron/app team',
    ]);
    expect((await run('withdraw cron --dry-run')).stderr).toContain('the controller would write it again');

    await cluster.remove('clustermetadatapolicy/cron');
    expect(await json('sync')).toMatchObject({ status: 0, released: ['cron'] });
    expect(await cluster.exists('clustermetadatapolicy/cron')).toBe(false);
    expect(await cluster.labels('cron/configmap/app')).toEqual({});
  });

  test('a file that lists its keys in another order than the API server is the same policy', async () => {
    const same = treePolicy('order', [{ set: { labels: { z: '1', a: '2' } } }]);
    await cluster.apply(same);
    expect((await run(`sync -n cron --dry-run --policy ${file(same)}`)).stderr).toBe('');
    await cluster.remove('clustermetadatapolicy/order');
  });

  test("sync leaves an annotation's value out of a refusal that quotes it", async () => {
    await cluster.apply([object('Namespace', 'quoted'), object('ConfigMap', 'quoted/app')]);
    const proxy = await startFaultProxy(cluster);
    proxy.refuse(403, { when: ({ method }) => method === 'PATCH' });
    const noting = file(treePolicy('quoted', [{ set: { annotations: { note: 'proxy' } }, to: team.to }]));
    const { failures } = await json(`sync --policy ${noting}`, { kubeconfig: proxy.kubeconfig() });
    expect(failures).toMatchObject([{ message: 'the … answered 403' }]);
  });

  test('sync reports a write that fails while it sees off a deleted policy', async () => {
    await cluster.apply([
      object('Namespace', 'going', { team: 'ops' }),
      object('Secret', 'going/app'),
      treePolicy('going', [{ ...team, to: [{ kind: 'Secret' }] }]),
    ]);
    await run('sync');
    // The record does not lead to the Secret, so only the last sweep of all kinds finds it.
    await cluster.apply(treePolicy('going', [team]));
    const forget = ['--subresource=status', '--type=merge', '-p', '{"status":{"kinds":[]}}'];
    await cluster.kubectl('patch', 'clustermetadatapolicy/going', ...forget);
    await cluster.remove('clustermetadatapolicy/going');
    const proxy = await startFaultProxy(cluster);
    proxy.refuse(403, { when: ({ method }) => method === 'PATCH' });
    expect(await json('sync', { kubeconfig: proxy.kubeconfig() })).toMatchObject({
      status: 2,
      failures: [{ object: { kind: 'Secret', name: 'app' } }],
      released: [],
    });
    expect(await json('sync')).toMatchObject({ status: 0, released: ['going'] });
  });

  test('a MetadataPolicy is written as its account, and a controller then has nothing to add', async () => {
    await cluster.apply([
      object('Namespace', 'tenant', { team: 'own' }),
      object('ConfigMap', 'tenant/app'),
      object('Secret', 'tenant/app'),
    ]);
    await cluster.apply(`
      apiVersion: v1
      kind: ServiceAccount
      metadata: {name: labeller, namespace: tenant}
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: Role
      metadata: {name: labeller, namespace: tenant}
      rules: [{apiGroups: [""], resources: [configmaps], verbs: [list, patch]}]
      ---
      apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: {name: labeller, namespace: tenant}
      roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: labeller}
      subjects: [{kind: ServiceAccount, name: labeller, namespace: tenant}]`);
    const { spec } = treePolicy('tenant', [{ ...team, to: [{ name: 'app' }] }], { serviceAccountName: 'labeller' });
    await cluster.apply({
      apiVersion: 'heirloom.dev/v1alpha1',
      kind: 'MetadataPolicy',
      metadata: { name: 'team', namespace: 'tenant' },
      spec,
    });

    expect(lines((await json('sync')).changes)).toEqual(['add ConfigMap tenant/app team=own']);
    const controller = await startController(cluster);
    await expect
      .poll(async () => (await cluster.get('tenant/metadatapolicy/team')).status.conditions?.[0].status)
      .toBe('True');
    const writes = (await cluster.writesBy('heirloom/')).filter((write) => write.object === 'tenant/configmaps/app');
    expect(writes.map(({ user }) => user)).toEqual(['system:serviceaccount:tenant:labeller']);

    // What sync wrote, the controller takes back.
    await cluster.remove('tenant/metadatapolicy/team');
    await expect.poll(() => cluster.exists('tenant/metadatapolicy/team')).toBe(false);
    expect(await cluster.labels('tenant/configmap/app')).toEqual({});
    await controller.stop();
  });
});
