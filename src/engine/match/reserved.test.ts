// The keys are spelled out here, and not read from the data, so that dropping one from the data fails.
import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const child = 'ConfigMap/shop/a';

/** Whether a rule writes the key, as a label and as an annotation. */
function writes(key, action) {
  const both = (keys) => ({ labels: keys, annotations: keys });
  const rule = action === 'set' ? { set: both({ [key]: '1' }) } : { inherit: both([action]) };
  const { store } = new Bench()
    .add({ ...namespace('shop'), ...both({ [key]: '1' }) }, object(child))
    .configure([treePolicy('p', [{ ...rule, to: [{ kind: 'ConfigMap' }] }])]);
  const { labels = {}, annotations = {} } = store.get(child).metadata;
  return [key in labels, key in annotations];
}

const globsFor = (key) => ['*', `${key.slice(0, -1)}*`];

test.each([
  'heirloom.dev/parent',
  'heirloom.dev/skip',
  'displaced.heirloom.dev/a',
  'pod-template-hash',
  'pod-template-generation',
  'controller-revision-hash',
  'deployment.kubernetes.io/desired-replicas',
  'controller-uid',
  'job-name',
  'batch.kubernetes.io/controller-uid',
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'pv.kubernetes.io/bound-by-controller',
  'volume.kubernetes.io/selected-node',
  'kubernetes.io/service-account.uid',
  'hnc.x-k8s.io/subnamespace-of',
])('no rule writes %s', (key) => {
  for (const action of [...globsFor(key), key, 'set']) expect(writes(key, action), action).toEqual([false, false]);
});

test.each([
  'argocd.argoproj.io/tracking-id',
  'helm.toolkit.fluxcd.io/namespace',
  'helm.sh/chart',
  'app.kubernetes.io/name',
  'app.kubernetes.io/component',
  'app.kubernetes.io/managed-by',
  'topology.kubernetes.io/region',
  'kubernetes.io/hostname',
  'rbac.example.com/aggregate-to-monitoring',
  'karmada.io/managed',
  'open-cluster-management.io/created-by-klusterlet',
  'cluster.open-cluster-management.io/clusterset',
  'accurate.cybozu.com/parent',
  'capsule.clastix.io/tenant',
  'management.cattle.io/system-namespace',
])('%s is copied by its name, and by no glob', (key) => {
  for (const glob of globsFor(key)) expect(writes(key, glob), glob).toEqual([false, false]);
  expect(writes(key, key)).toEqual([true, true]);
});
