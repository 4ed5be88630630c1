import { expect, test } from 'vitest';
import { Bench } from '../engine/testing/bench.ts';
import { treePolicy } from '../engine/testing/objects.ts';
import { usesByPolicy } from './labels-uses.ts';

test.each([
  ['accurate', ['accurate.cybozu.com/parent', 'accurate.cybozu.com/template']],
  ['argocd', ['argocd.argoproj.io/instance', 'app.kubernetes.io/instance']],
  ['flux', ['kustomize.toolkit.fluxcd.io/name', 'helm.toolkit.fluxcd.io/name', 'helm.toolkit.fluxcd.io/namespace']],
  ['karmada', ['propagationpolicy.karmada.io/permanent-id']],
  ['karmada-operator', ['app.kubernetes.io/managed-by', 'app.kubernetes.io/instance']],
  ['klusterlet', ['open-cluster-management.io/created-by-klusterlet', 'createdByKlusterlet']],
  ['owner', []],
])('a policy that follows %s uses the labels %j', (link, keys) => {
  const { engine } = new Bench().configure([treePolicy('p', [{ inherit: { labels: ['team'] } }], { through: [link] })]);
  const uses = usesByPolicy(engine.config.policy('p'), [...keys, 'other'], engine.config.links);
  expect(uses.map(({ key, path }) => [key, path])).toEqual(keys.map((key) => [key, `spec.through (the link ${link})`]));
});
