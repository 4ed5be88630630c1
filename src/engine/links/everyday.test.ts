import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { link, namespace, object, policy } from '../testing/objects.ts';

const rules = [{ inherit: { labels: ['team'] } }];
const following = (through, from, ...objects) =>
  new Bench().add(namespace('n'), namespace('m'), ...objects).configure([policy('p', { from, through, rules })]);
const teams = (bench, ...refs) => refs.map((ref) => bench.labels(ref).team);
const deployment = (name, team, spec = {}, labels = { app: name }) =>
  object(`Deployment/n/${name}`, team ? { team } : {}, { spec: { template: { metadata: { labels }, spec } } });
const deployments = [{ kind: 'Deployment' }];

describe('helm', () => {
  const record = (version, team, status = 'deployed') =>
    object(`Secret/n/sh.helm.release.v1.web.v${version}`, { owner: 'helm', name: 'web', version, status, team });
  const part = (ref, release = 'web', home = 'n') =>
    object(
      ref,
      { 'app.kubernetes.io/managed-by': 'Helm' },
      { annotations: { 'meta.helm.sh/release-name': release, 'meta.helm.sh/release-namespace': home } },
    );
  const released = (...objects) => following(['helm'], [{ kind: 'Secret' }], ...objects);

  test("reaches a release's objects in any namespace or none, and no other release's", () => {
    const parts = [
      part('ConfigMap/m/a'),
      part('Thing/b'),
      part('ConfigMap/n/c', 'api'),
      part('ConfigMap/m/d', 'web', 'm'),
    ];
    const bench = released(record('1', 'a'), ...parts);
    expect(teams(bench, ...parts.map(({ ref }) => ref))).toEqual(['a', 'a', undefined, undefined]);
  });

  test('goes by the newest record, whatever its status, and holds the values once the last has gone', () => {
    const [old, latest] = [record('9', 'a'), record('10', 'b', 'pending-upgrade')];
    const bench = released(old, part('ConfigMap/n/a')).add(latest);
    expect(teams(bench, 'ConfigMap/n/a')).toEqual(['b']);
    expect(teams(bench.remove(old.ref, latest.ref), 'ConfigMap/n/a')).toEqual(['b']);
  });
});

describe('uses', () => {
  const mounting = (name) => ({ volumes: [{ configMap: { name } }] });

  test.each([
    ['ConfigMap', mounting('x')],
    ['ConfigMap', { volumes: [{ projected: { sources: [{ configMap: { name: 'x' } }] } }] }],
    ['ConfigMap', { initContainers: [{ envFrom: [{ configMapRef: { name: 'x' } }] }] }],
    ['ConfigMap', { containers: [{ env: [{ value: 'y' }, { valueFrom: { configMapKeyRef: { name: 'x' } } }] }] }],
    ['Secret', { volumes: [{ secret: { secretName: 'x' } }] }],
    ['Secret', { imagePullSecrets: [{ name: 'x' }] }],
    ['Secret', { containers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'x' } } }] }] }],
    ['PersistentVolumeClaim', { volumes: [{ persistentVolumeClaim: { claimName: 'x' } }] }],
    ['ServiceAccount', { serviceAccountName: 'x' }],
  ])('reaches only the %s in %j', (kind, spec) => {
    const refs = ['ConfigMap', 'Secret', 'PersistentVolumeClaim', 'ServiceAccount'].flatMap((each) =>
      ['n/x', 'n/y', 'm/x'].map((name) => `${each}/${name}`),
    );
    const bench = following(['uses'], deployments, deployment('web', 'a', spec), ...refs.map((ref) => object(ref)));
    expect(refs.filter((ref) => bench.labels(ref).team)).toEqual([`${kind}/n/x`]);
  });

  test("reads a CronJob's template, and takes the value back when the reference goes", () => {
    const spec = (name) => ({ jobTemplate: { spec: { template: { spec: mounting(name) } } } });
    const job = object('CronJob/n/night', { team: 'a' }, { spec: spec('x') });
    const bench = following(['uses'], [{ kind: 'CronJob' }], job, object('ConfigMap/n/x'), object('ConfigMap/n/y'));
    expect(teams(bench, 'ConfigMap/n/x', 'ConfigMap/n/y')).toEqual(['a', undefined]);
    bench.patch(job.ref, { spec: spec('y') });
    expect(teams(bench, 'ConfigMap/n/x', 'ConfigMap/n/y')).toEqual([undefined, 'a']);
  });

  describe('an object that workloads share', () => {
    const ref = 'ConfigMap/n/x';
    const users = (...values) => values.map((team, index) => deployment(`w${index}`, team, mounting('x')));
    const shared = (...values) => following(['uses'], deployments, object(ref), ...users(...values));

    test('gets the value on which they agree', () => {
      const bench = shared('a', undefined, 'a');
      expect([bench.labels(ref), bench.problems(ref)]).toEqual([{ team: 'a' }, []]);
    });

    test('gets no value and is reported while they differ', () => {
      const bench = shared('a', 'a').label('Deployment/n/w1', { team: 'b' });
      expect(bench.labels(ref)).toEqual({});
      expect(bench.plan(ref).problems).toMatchObject([
        { reason: 'Shared', key: 'team', detail: expect.stringMatching(/n\/w0 and Deployment n\/w1 share/) },
      ]);
      bench.remove('Deployment/n/w0');
      expect([bench.labels(ref), bench.problems(ref)]).toEqual([{ team: 'b' }, []]);
    });

    test('is settled by a value of its own', () => {
      expect(shared('a', 'b').label(ref, { team: 'platform' }).problems(ref)).toEqual([]);
    });

    test("falls back on a later link's value, and is still reported", () => {
      const bench = following(
        ['uses', 'namespace'],
        [...deployments, { kind: 'Namespace' }],
        object(ref),
        ...users('a', 'b'),
      );
      bench.label('Namespace/n', { team: 'c' });
      expect(bench.labels(ref)).toEqual({ team: 'c' });
      expect(bench.plan(ref).problems).toMatchObject([{ reason: 'Shared' }]);
    });
  });
});

describe('attached', () => {
  const service = (name, selector) => object(`Service/n/${name}`, {}, { spec: { selector } });
  const backend = (name) => ({ backend: { service: { name } } });
  const ingress = (name, ...services) =>
    object(
      `Ingress/n/${name}`,
      {},
      {
        apiVersion: 'networking.k8s.io/v1',
        spec: { rules: [{ http: { paths: services.map(backend) } }] },
      },
    );
  const web = deployment('web', 'a', {}, { app: 'web', tier: 'front' });

  test('reaches Services, Ingresses, budgets and autoscalers', () => {
    const scaler = (ref, apiVersion, scaleTargetRef) => object(ref, {}, { apiVersion, spec: { scaleTargetRef } });
    const reached = [
      service('web', { app: 'web' }),
      ingress('web', 'web', 'ssl-redirect'),
      object(
        'PodDisruptionBudget/n/web',
        {},
        { spec: { selector: { matchExpressions: [{ key: 'tier', operator: 'Exists' }] } } },
      ),
      scaler('HorizontalPodAutoscaler/n/web', 'autoscaling/v2', { kind: 'Deployment', name: 'web' }),
      scaler('ScaledObject/n/web', 'keda.sh/v1alpha1', { name: 'web' }),
    ];
    const others = [
      service('back', { app: 'web', tier: 'back' }),
      service('external', undefined),
      object('Service/m/web', {}, { spec: { selector: { app: 'web' } } }),
      ingress('back', 'back'),
      scaler('HorizontalPodAutoscaler/n/set', 'autoscaling/v2', { kind: 'StatefulSet', name: 'web' }),
    ];
    const bench = following(['attached'], deployments, web, ...reached, ...others);
    expect([...reached, ...others].filter(({ ref }) => bench.labels(ref).team)).toEqual(reached);
    bench.remove(web.ref);
    expect(reached.filter(({ ref }) => bench.labels(ref).team)).toEqual([]);
  });

  test("follows a change to any of the template's labels, and to the selector", () => {
    const bench = following(['attached'], deployments, web, service('web', { app: 'web', tier: 'front' }));
    bench.patch(web.ref, { spec: { template: { metadata: { labels: { tier: 'back' } } } } });
    expect(teams(bench, 'Service/n/web')).toEqual([undefined]);
    bench.patch('Service/n/web', { spec: { selector: { tier: 'back' } } });
    expect(teams(bench, 'Service/n/web')).toEqual(['a']);
  });

  test("reports an Ingress in front of two teams' Services", () => {
    const services = ['web', 'api'].map((app) => service(app, { app }));
    const bench = following(
      ['attached'],
      deployments,
      web,
      deployment('api', 'b'),
      ...services,
      ingress('all', 'web', 'api'),
    );
    expect(bench.labels('Ingress/n/all')).toEqual({});
    expect(bench.plan('Ingress/n/all').problems).toMatchObject([{ reason: 'Shared' }]);
  });
});

test('capsule reaches the namespaces of a Tenant', () => {
  const tenant = object('Tenant/oil', { team: 'a' }, { apiVersion: 'capsule.clastix.io/v1beta2' });
  const bench = following(
    ['capsule'],
    [{ kind: 'Tenant' }],
    tenant,
    namespace('o', { 'capsule.clastix.io/tenant': 'oil' }),
  );
  expect(teams(bench, 'Namespace/o', 'Namespace/n')).toEqual(['a', undefined]);
});

test("rancher reaches a Project's namespaces in any cluster", () => {
  const project = (ref, team) => object(`Project/${ref}`, { team }, { apiVersion: 'management.cattle.io/v3' });
  const inProject = (ref, id) => object(ref, {}, { annotations: { 'field.cattle.io/projectId': id } });
  const spaces = [
    inProject('Namespace/x', 'local:p-1'),
    inProject('edge:Namespace/x', 'c-7:p-1'),
    inProject('Namespace/y', 'p-1'),
  ];
  const bench = following(
    ['rancher'],
    [{ kind: 'Project' }],
    project('local/p-1', 'a'),
    project('c-7/p-1', 'b'),
    ...spaces,
  );
  expect(teams(bench, ...spaces.map(({ ref }) => ref))).toEqual(['a', 'b', undefined]);
});

test("cluster-api reaches a Cluster's objects, and a Machine's Node in a member", () => {
  const apiVersion = 'cluster.x-k8s.io/v1beta2';
  const of = { 'cluster.x-k8s.io/cluster-name': 'edge' };
  const annotations = { 'cluster.x-k8s.io/cluster-namespace': 'n', 'cluster.x-k8s.io/machine': 'm1' };
  const bench = following(
    ['cluster-api'],
    [{ kind: 'Cluster' }],
    object('Cluster/n/edge', { ...of, team: 'a' }, { apiVersion }),
    object('Machine/n/m1', of, { apiVersion }),
    object('Secret/n/edge-kubeconfig', of),
    object('Secret/m/edge-kubeconfig', of),
    object('edge:Node/ip-1', {}, { annotations }),
  );
  const refs = ['Machine/n/m1', 'Secret/n/edge-kubeconfig', 'edge:Node/ip-1', 'Secret/m/edge-kubeconfig'];
  expect(teams(bench, ...refs)).toEqual(['a', 'a', 'a', undefined]);
  expect(bench.plan('Cluster/n/edge').decision.parents.found).toEqual([]);
});

test('crossplane leads from a claim through nested composites, and tells claims of one name apart', () => {
  const composed = (ref, owner) => object(ref, { 'crossplane.io/composite': 'app-x' }, { owners: [owner] });
  const bench = following(
    ['crossplane'],
    [{ kind: 'Database' }, { kind: 'Bucket' }, { kind: 'App' }],
    object('Bucket/n/app', { team: 'b' }),
    object('Database/n/app', { team: 'a' }),
    object('XDatabase/app-x', {}, { spec: { claimRef: { kind: 'Database', namespace: 'n', name: 'app' } } }),
    composed('XNetwork/app-y', 'XDatabase/app-x'),
    composed('Subnet/app-z', 'XNetwork/app-y'),
    object('Other/app-w', {}, { owners: ['XNetwork/app-y'] }),
    object('App/m/app', { team: 'c' }),
    composed('ConfigMap/m/app', 'App/m/app'),
  );
  expect(teams(bench, 'XDatabase/app-x', 'Subnet/app-z', 'Other/app-w', 'ConfigMap/m/app')).toEqual([
    'a',
    'a',
    undefined,
    'c',
  ]);
  expect(bench.plan('ConfigMap/m/app').decision.parents.missing).toEqual([]);
});

test("a MetadataLink with an everyday link's name keeps its meaning", () => {
  const own = link('uses', {
    parent: { kind: 'Deployment' },
    child: { kind: 'ConfigMap' },
    match: [{ parent: 'metadata.name', child: 'metadata.name' }],
  });
  const bench = new Bench()
    .add(namespace('n'), deployment('web', 'a', { volumes: [{ configMap: { name: 'x' } }] }))
    .add(object('ConfigMap/n/web'), object('ConfigMap/n/x'))
    .configure([policy('p', { from: deployments, through: ['uses'], rules })], [own]);
  expect(teams(bench, 'ConfigMap/n/web', 'ConfigMap/n/x')).toEqual(['a', undefined]);
  bench.configure(bench.policies, [{ name: 'uses', spec: undefined }]);
  expect(teams(bench, 'ConfigMap/n/web', 'ConfigMap/n/x')).toEqual(['a', undefined]);
});
