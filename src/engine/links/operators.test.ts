import { describe, expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { object, policy, serving } from '../testing/objects.ts';

/** A bench whose sources, of one kind, hand `team` down one link. */
const following = (link, kind) =>
  new Bench().configure([
    policy('p', { from: [{ kind }], through: [link], rules: [{ inherit: { labels: ['team'] } }] }),
  ]);
const teamOf = (bench, ref) => bench.labels(ref).team;

describe('karmada-operator', () => {
  const managed = { 'app.kubernetes.io/managed-by': 'karmada-operator' };
  const karmada = (name, namespace = 'k') =>
    object(`Karmada/${namespace}/${name}`, { team: name }, { apiVersion: 'operator.karmada.io/v1alpha1' });
  const instances = ['a', 'a-b', 'karmada', 'karmada-a', 'karmada-admin'];
  const all = () => following('karmada-operator', 'Karmada').add(instances.map((name) => karmada(name)));

  test.each([
    ['Secret/k/a-karmada-cert', 'a'],
    ['Secret/k/a-b-karmada-cert', 'a-b'],
    ['Secret/k/a-karmada-kube-controller-manager-config', 'a'],
    ['Secret/k/karmada-etcd-cert', 'karmada'],
    ['Secret/k/karmada-admin-config', 'karmada'],
    ['Secret/k/karmada-admin-admin-config', 'karmada-admin'],
    ['Secret/k/karmada-a-webhook-cert', 'karmada-a'],
    ['Service/k/karmada-a-metrics-adapter', 'karmada-a'],
    ['Secret/k/karmada-b-cert', undefined],
    ['Secret/k/a-cert', undefined],
    ['Secret/elsewhere/karmada-cert', undefined],
  ])('%s, with no instance label, belongs to %s', (ref, instance) => {
    expect(teamOf(all().add(object(ref, managed)), ref)).toBe(instance);
  });

  test('the instance label beats the name, and neither counts without the operator as manager', () => {
    const instance = { 'app.kubernetes.io/instance': 'a-b' };
    const bench = all().add(
      object('Service/k/karmada-etcd', { ...managed, ...instance }),
      object('Service/k/from-a-chart', instance),
      object('Secret/k/karmada-cert'),
    );
    const refs = ['Service/k/karmada-etcd', 'Service/k/from-a-chart', 'Secret/k/karmada-cert'];
    expect(refs.map((ref) => teamOf(bench, ref))).toEqual(['a-b', undefined, undefined]);
  });

  test('the objects of a deleted instance are held, and do not pass to one with a shorter name', () => {
    const bench = all().add(object('Secret/k/karmada-a-cert', managed));
    bench.remove('Karmada/k/karmada-a').restart();
    expect(teamOf(bench, 'Secret/k/karmada-a-cert')).toBe('karmada-a');
  });

  test('a name that fits two endings misses no parent, so a removed key is withdrawn', () => {
    const bench = all().add(object('Secret/k/karmada-etcd-cert', managed));
    bench.label('Karmada/k/karmada', { team: null });
    expect(bench.labels('Secret/k/karmada-etcd-cert')).toEqual(managed);
  });
});

describe('klusterlet', () => {
  const mark = (name) => ({ 'open-cluster-management.io/created-by-klusterlet': name });
  const klusterlet = (name, relatedResources = [], mode = 'Default') =>
    object(
      `Klusterlet/${name}`,
      { team: name },
      {
        apiVersion: 'operator.open-cluster-management.io/v1',
        spec: { deployOption: { mode } },
        status: { relatedResources },
      },
    );
  const crd = object('CustomResourceDefinition/claims.io', {}, { apiVersion: 'apiextensions.k8s.io/v1' });
  const listedCrd = { group: 'apiextensions.k8s.io', resource: 'customresourcedefinitions', name: 'claims.io' };
  const listedAccount = { group: '', resource: 'serviceaccounts', namespace: 'agent', name: 'work' };

  test('labels reach any namespace, kube-system included, and keep two instances apart', () => {
    const objects = [
      object('Namespace/agent', mark('a')),
      object('ServiceAccount/kube-system/one', mark('a')),
      object('ServiceAccount/kube-system/two', mark('a-b')),
      object('Deployment/agent/old', { createdByKlusterlet: 'a-b' }),
    ];
    const bench = following('klusterlet', 'Klusterlet').add(klusterlet('a'), klusterlet('a-b'), objects);
    expect(objects.map(({ ref }) => teamOf(bench, ref))).toEqual(['a', 'a', 'a-b', 'a-b']);
  });

  test('a listed object is reached until it leaves the list; one of another kind with its name is not', () => {
    const objects = [crd, object('ServiceAccount/agent/work'), object('Deployment/agent/work')];
    const bench = following('klusterlet', 'Klusterlet').add(klusterlet('a', [listedCrd, listedAccount]), objects);
    expect(objects.map(({ ref }) => teamOf(bench, ref))).toEqual(['a', 'a', undefined]);
    bench.patch('Klusterlet/a', { status: { relatedResources: [listedCrd] } });
    expect(objects.map(({ ref }) => teamOf(bench, ref))).toEqual(['a', undefined, undefined]);
  });

  test.each([
    ['NetworkPolicy/agent/x', 'networking.k8s.io', 'networkpolicies'],
    ['Ingress/agent/x', 'networking.k8s.io', 'ingresses'],
    ['Gateway/agent/x', 'example.com', 'gateways'],
    ['Database/agent/x', 'example.com', 'databases'],
  ])('the list counts for any kind, such as that of %s', (ref, group, resource) => {
    const bench = following('klusterlet', 'Klusterlet').add(
      klusterlet('a', [{ group, resource, namespace: 'agent', name: 'x' }]),
      object(ref, {}, { apiVersion: `${group}/v1` }),
    );
    expect(teamOf(bench, ref)).toBe('a');
  });

  test("a list does not claim another instance's object, and a hosted instance's list is not about this cluster", () => {
    const bench = following('klusterlet', 'Klusterlet').add(
      klusterlet('a', [listedAccount]),
      klusterlet('hosted', [listedCrd], 'SingletonHosted'),
      object('ServiceAccount/agent/work', mark('gone')),
      crd,
    );
    expect(bench.writes).toEqual([]);
  });
});

describe('flux', () => {
  const kustomization = (namespace, spec = {}) =>
    object(
      `Kustomization/${namespace}/apps`,
      { team: namespace },
      { apiVersion: 'kustomize.toolkit.fluxcd.io/v1', spec },
    );
  const by = (tool, namespace, name) => ({
    [`${tool}.toolkit.fluxcd.io/namespace`]: namespace,
    [`${tool}.toolkit.fluxcd.io/name`]: name,
  });

  test('namesakes in two namespaces stay apart, and a HelmRelease passes values on', () => {
    const objects = [
      object('Namespace/shop', by('kustomize', 'a', 'apps')),
      object('HelmRelease/b/db', by('kustomize', 'b', 'apps'), { apiVersion: 'helm.toolkit.fluxcd.io/v2' }),
      object('Service/shop/db', by('helm', 'b', 'db')),
    ];
    const bench = following('flux', 'Kustomization').add(kustomization('a'), kustomization('b'), objects);
    expect(objects.map(({ ref }) => teamOf(bench, ref))).toEqual(['a', 'b', 'b']);
  });

  test.each(['secretRef', 'configMapRef'])('with a kubeConfig.%s it claims nothing here', (reference) => {
    const bench = following('flux', 'Kustomization').add(
      kustomization('a'),
      object('Service/shop/web', by('kustomize', 'a', 'apps')),
    );
    expect(teamOf(bench, 'Service/shop/web')).toBe('a');
    bench.patch('Kustomization/a/apps', { spec: { kubeConfig: { [reference]: { name: 'edge' } } } });
    expect(teamOf(bench, 'Service/shop/web')).toBeUndefined();
  });
});

describe('argocd', () => {
  const here = { server: 'https://kubernetes.default.svc', namespace: 'shop' };
  const app = (namespace, status = { controllerNamespace: 'argocd' }, destination = here) =>
    object(
      `Application/${namespace}/shop`,
      { team: namespace },
      { apiVersion: 'argoproj.io/v1alpha1', spec: { destination }, status },
    );
  const tracked = (ref, id, labels = {}) =>
    object(ref, labels, { annotations: { 'argocd.argoproj.io/tracking-id': id } });
  const web = tracked('Deployment/shop/web', 'shop:apps/Deployment:shop/web');
  const listsWeb = [{ group: 'apps', kind: 'Deployment', namespace: 'shop', name: 'web' }];
  const helm = { 'app.kubernetes.io/instance': 'shop' };
  const bench = () => following('argocd', 'Application');

  test.each([
    ['Deployment/shop/web', 'shop:apps/Deployment:shop/web', 'argocd'],
    ['Service/shop/web', 'tenant_shop:/Service:shop/web', 'tenant'],
    ['Namespace/other', 'shop:/Namespace:shop/other', 'argocd'],
    ['Widget/system:a:b', 'shop:example.com/Widget:shop/system:a:b', 'argocd'],
    ['Secret/shop/web', 'shop:apps/Deployment:shop/web', undefined],
    ['Service/copy/web', 'shop:/Service:shop/web', undefined],
    ['Service/shop/web', 'shop-2:/Service:shop/web', undefined],
    ['Service/shop/web', 'shop', undefined],
  ])('%s with the tracking ID %s belongs to the Application in %s', (ref, id, namespace) => {
    expect(teamOf(bench().add(app('argocd'), app('tenant'), tracked(ref, id)), ref)).toBe(namespace);
  });

  test('an Application that Argo CD has not taken up cannot take the objects of its namesake', () => {
    expect(teamOf(bench().add(app('a-tenant', {}), app('argocd'), web), web.ref)).toBe('argocd');
  });

  test('of namesakes in two installations, the one that lists an object has it; until then neither', () => {
    const both = bench().add(app('a', { controllerNamespace: 'a' }), app('b', { controllerNamespace: 'b' }), web);
    expect(teamOf(both, web.ref)).toBeUndefined();
    both.patch('Application/b/shop', { status: { resources: listsWeb } });
    expect(teamOf(both, web.ref)).toBe('b');
  });

  test.each([
    [{ name: 'in-cluster' }, 'argocd'],
    [{ name: 'edge' }, undefined],
    [{ server: 'https://edge.example.com' }, undefined],
  ])('with the destination %o a local object belongs to %s', (destination, namespace) => {
    expect(teamOf(bench().add(app('argocd', { resources: listsWeb }, destination), web), web.ref)).toBe(namespace);
  });

  test("Argo CD's own label names an Application, whose deletion holds the entries", () => {
    const service = object('Service/shop/web', { 'argocd.argoproj.io/instance': 'shop' });
    const held = bench().add(app('argocd'), service, web).remove('Application/argocd/shop');
    expect([teamOf(held, service.ref), teamOf(held, web.ref)]).toEqual(['argocd', 'argocd']);
  });

  test('the shared instance label counts only where the Application lists the object', () => {
    const objects = [object('Deployment/shop/web', helm), object('Deployment/shop/by-helm', helm)];
    const listed = bench().add(app('argocd', { resources: listsWeb }), objects);
    expect(objects.map(({ ref }) => teamOf(listed, ref))).toEqual(['argocd', undefined]);
  });

  test('while an Application lists nothing, the shared label counts in its destination namespace', () => {
    const objects = [
      object('Deployment/shop/web', helm),
      object('Deployment/other/web', helm),
      object('ReplicaSet/shop/web-1', helm, { owners: ['Deployment/shop/web'] }),
    ];
    const unlisted = bench().add(app('argocd', {}), objects);
    expect(objects.map(({ ref }) => teamOf(unlisted, ref))).toEqual(['argocd', undefined, undefined]);
  });

  describe('an object with no mark', () => {
    const crd = object('CustomResourceDefinition/a.io', {}, { apiVersion: 'apiextensions.k8s.io/v1' });
    const listedCrd = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition', name: 'a.io' };
    const secret = (namespace) => [object(`Secret/${namespace}/s`), { kind: 'Secret', namespace, name: 's' }];
    const vault = [object('Namespace/vault'), { kind: 'Namespace', name: 'vault' }];
    const copy = { 'argocd.argoproj.io/tracking-id': 'shop:apps/Deployment:shop/web' };

    test.each([
      ['a CRD', crd, listedCrd, { status: 'Synced' }, 'argocd'],
      ['a CRD that has drifted', crd, listedCrd, { status: 'OutOfSync' }, 'argocd'],
      ['a kind that the project forbids', crd, listedCrd, { status: 'Unknown' }, undefined],
      ['one in the destination', ...secret('shop'), {}, 'argocd'],
      ['one that Git no longer has', ...secret('shop'), { status: 'OutOfSync', requiresPruning: true }, undefined],
      ['one that was applied elsewhere', ...secret('vault'), { status: 'Synced' }, 'argocd'],
      ['one that Git only asks for elsewhere', ...secret('vault'), { status: 'OutOfSync' }, undefined],
      ['a Namespace that Git only asks for', ...vault, { status: 'OutOfSync' }, undefined],
    ])('is a child by the list or not: %s', (_, child, item, state, team) => {
      const listed = bench().add(app('argocd', { resources: [{ ...item, ...state }] }), child);
      expect(teamOf(listed, child.ref)).toBe(team);
      listed.patch('Application/argocd/shop', { status: { resources: [] } });
      expect(teamOf(listed, child.ref)).toBeUndefined();
    });

    test('is not reached by a status that a tenant has made up', () => {
      const [victim, item] = secret('shop');
      const resources = [listedCrd, item].map((each) => ({ ...each, status: 'Synced' }));
      const forged = bench().add(app('tenant', { controllerNamespace: 'tenant', resources }), crd, victim);
      expect(forged.writes).toEqual([]);
    });

    test('is not a child because a tracking key that was handed down got it listed', () => {
      const [child, item] = secret('shop');
      const listed = bench().add(child);
      const tracking = { from: [{ kind: 'Secret' }], rules: [{ set: { annotations: copy } }] };
      listed.configure([...listed.policies, policy('tracking', tracking)]).add(app('argocd', { resources: [item] }));
      expect(listed.annotations(child.ref)).toMatchObject(copy);
      expect(teamOf(listed, child.ref)).toBeUndefined();
    });

    test('is not held where Argo CD is not installed', () => {
      const spec = { from: [{ kind: 'Namespace' }], through: ['argocd', 'namespace'] };
      const without = new Bench()
        .add(object('Namespace/shop', { team: 'a' }), object('Service/shop/web'))
        .configure([policy('p', { ...spec, rules: [{ inherit: { labels: ['team'] } }] })])
        .setVisibility(serving('Namespace', 'Service'));
      expect(without.label('Namespace/shop', { team: null }).labels('Service/shop/web')).toEqual({});
    });
  });

  test("a Helm release's objects name no missing Application, so what they got otherwise is withdrawn", () => {
    const spec = { from: [{ kind: 'Namespace' }], through: ['argocd', 'namespace'] };
    const released = new Bench()
      .add(object('Namespace/shop', { team: 'a' }), object('Service/shop/web', helm))
      .configure([policy('p', { ...spec, rules: [{ inherit: { labels: ['team'] } }] })]);
    expect(teamOf(released, 'Service/shop/web')).toBe('a');
    expect(released.label('Namespace/shop', { team: null }).labels('Service/shop/web')).toEqual(helm);
  });
});

describe('volume', () => {
  test('a released volume keeps what its claim gave, and does not follow a later claim of that name', () => {
    const claim = 'PersistentVolumeClaim/shop/data';
    const bench = following('volume', 'PersistentVolumeClaim').add(object(claim, { team: 'first' }));
    const claimRef = { namespace: 'shop', name: 'data' };
    const bound = { spec: { claimRef: { ...claimRef, uid: bench.store.get(claim).metadata.uid } } };
    bench.add(object('PersistentVolume/old', {}, bound)).remove(claim);
    bench.add(object(claim, { team: 'second' }), object('PersistentVolume/reserved', {}, { spec: { claimRef } }));
    expect(teamOf(bench, 'PersistentVolume/old')).toBe('first');
    expect(teamOf(bench, 'PersistentVolume/reserved')).toBe('second');
  });
});
