// Each of Kubernetes' own kinds that selects, and the templates that are never written.
import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy, workload } from '../testing/objects.ts';

const team = { team: 'own' };
const bySelector = { matchLabels: team };

test.each([
  ['Service', team, 'Pod'],
  ['ReplicationController', team, 'Pod'],
  ['Deployment', bySelector, 'Pod'],
  ['Deployment', bySelector, 'ReplicaSet'],
  ['ReplicaSet', bySelector, 'Pod'],
  ['StatefulSet', bySelector, 'Pod'],
  ['StatefulSet', bySelector, 'ControllerRevision'],
  ['DaemonSet', bySelector, 'Pod'],
  ['DaemonSet', bySelector, 'ControllerRevision'],
  ['Job', bySelector, 'Pod'],
  ['PodDisruptionBudget', bySelector, 'Pod'],
])('a %s with the selector %j neither loses nor gains a %s', (kind, selector, selected) => {
  const [inside, outside] = [`${selected}/shop/inside`, `${selected}/shop/outside`];
  const setting = (name, value) => ({
    set: { labels: { team: value, env: 'prod' } },
    onConflict: 'Overwrite',
    to: [{ kind: selected, name }],
  });
  const bench = new Bench()
    .add(namespace('shop'), object(`${kind}/shop/s`, {}, { spec: { selector } }), object(inside, team), object(outside))
    .configure([treePolicy('p', [setting('inside', 'other'), setting('outside', 'own')])]);

  expect([bench.labels(inside), bench.labels(outside)]).toEqual([{ ...team, env: 'prod' }, { env: 'prod' }]);
  expect([inside, outside].flatMap((ref) => bench.problems(ref))).toEqual(['SelectorGuard team', 'SelectorGuard team']);
});

test("an owned ReplicaSet's template is never written, and one with no owner has it written", () => {
  const [owned, loose] = ['ReplicaSet/shop/owned', 'ReplicaSet/shop/loose'];
  const bench = new Bench()
    .add(namespace('shop'), object('Operator/shop/o'), workload(loose))
    .add(workload(owned, {}, { owners: ['Operator/shop/o'] }))
    .configure([treePolicy('p', [{ set: { labels: { team: 'a' } }, podTemplates: true }])]);

  const teams = (ref) => [bench.labels(ref).team, bench.store.get(ref).spec.template.metadata.labels.team];
  expect(teams(owned)).toEqual(['a', undefined]);
  expect(teams(loose)).toEqual(['a', 'a']);
});
