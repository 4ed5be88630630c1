// The same random steps on a Deployment in a managed namespace and on its twin in an unmanaged one. Once the policies
// have gone, the two must be alike, and so must their ReplicaSets. test/cluster/twins.test.ts does this on a real server.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectFresh, key, onConflict, rarely, record, runs, sometimes } from './testing/arbitrary.ts';
import { Bench } from './testing/bench.ts';
import {
  recordsRemoval,
  replicaSetsOf,
  rollBack,
  settleFirst,
  templateOf,
  withDeployments,
} from './testing/deployments.ts';
import { namespace, policy, workload } from './testing/objects.ts';
import { Sharing } from './testing/sharing.ts';
import { Turns } from './testing/turns.ts';

const twins = ['Deployment/managed/web', 'Deployment/unmanaged/web'];
const field = fc.constantFrom('annotations', 'annotations', 'annotations', 'labels');
const own = fc.constantFrom('own1', 'own2');
const ownValues = fc.dictionary(key, own, { maxKeys: 2, noNullPrototype: true });
const name = fc.constantFrom('p', 'q');
const rule = record({
  inherit: fc.constantFrom({ annotations: ['a', 'b'] }, { labels: ['*'], annotations: ['*'] }),
  onConflict,
  to: sometimes(fc.constantFrom([{ kind: 'Deployment' }], [{ kind: 'Deployment' }], [{ kind: 'ReplicaSet' }]), 2),
});
const step = (op, fields = {}) => record({ op: fc.constant(op), ...fields });
/** Whether Heirloom reacts to a step before the Deployment controller does. */
const heirloomFirst = rarely(3);
const edit = step('edit', { field, key, value: fc.option(own, { freq: 2 }), heirloomFirst });
const release = step('release', { version: fc.constantFrom('v1', 'v2', 'v3'), heirloomFirst });

const history = record({
  labels: ownValues,
  annotations: ownValues,
  rule,
  // Heirloom sees none of a round's steps until the round is over, as if it were down.
  rounds: fc.array(
    fc.array(
      fc.oneof(
        edit,
        edit,
        step('applyServerSide', { field, key, value: fc.option(own, { freq: 2 }) }),
        step('applyServerSide', { field, key, value: fc.option(own, { freq: 2 }) }),
        release,
        release,
        step('rollBack', { to: fc.nat(2), heirloomFirst }),
        step('source', { field, key, value: fc.option(fc.constantFrom('handed1', 'handed2'), { freq: 2 }) }),
        step('apply', { name, rule }),
        step('end', { name }),
        step('restart'),
      ),
      { minLength: 1, maxLength: 3 },
    ),
    { maxLength: 12, size: 'max' },
  ),
});

function play({ labels, annotations, rule, rounds }) {
  const bench = withDeployments(new Bench());
  const { store } = bench;
  const onBoth = (change, heirloomFirst) => {
    for (const ref of twins) change(ref);
    if (heirloomFirst) settleFirst(bench);
    for (const ref of twins) bench.react(ref);
  };
  const manifest = { labels: {}, annotations: {} };
  const sharing = new Sharing();
  const noteWrite = (writer, field, key, value) =>
    sharing.wrote(`${field}/${key}`, writer, store.get(twins[1]).metadata[field]?.[key] === value);
  const turns = new Turns();
  const settle = () => {
    expectFresh(bench.settle());
    turns.taken();
  };
  const changeTemplate = (how, heirloomFirst, change) => {
    if (turns.isDueBefore(how)) settle();
    turns.note(how);
    onBoth(change, heirloomFirst);
  };
  const steps = {
    edit({ field, key, value, heirloomFirst }) {
      // A known limit: deleting a key that `Exclusive` has removed leaves no trace.
      if (value === null && recordsRemoval(store.get(twins[0]), field, key)) return;
      noteWrite('other', field, key, value);
      if (value === null && field === 'annotations') turns.note('deletion');
      if (heirloomFirst) turns.note('removal');
      onBoth((ref) => bench.patch(ref, { metadata: { [field]: { [key]: value } } }), heirloomFirst);
    },
    applyServerSide({ field, key, value }) {
      if (value === null && sharing.isShared(`${field}/${key}`)) return;
      if (value === null && field === 'annotations') turns.note('drop');
      if (value === null) delete manifest[field][key];
      else manifest[field][key] = value;
      for (const [field, values] of Object.entries(manifest))
        for (const [key, value] of Object.entries(values)) noteWrite('applier', field, key, value);
      onBoth((ref) => store.apply(ref, { metadata: manifest }, 'applier', true));
    },
    release({ version, heirloomFirst }) {
      const isEarlier = replicaSetsOf(store, twins[0]).some(
        (ref) => templateOf(store.get(ref)).labels.version === version,
      );
      const patch = { spec: { template: { metadata: { labels: { version } } } } };
      changeTemplate(isEarlier ? 'return' : 'rollout', heirloomFirst, (ref) => bench.patch(ref, patch));
    },
    rollBack: ({ to, heirloomFirst }) =>
      changeTemplate('rollback', heirloomFirst, (ref) => {
        sharing.rolledBack(['annotations/a', 'annotations/b']);
        const old = replicaSetsOf(store, ref).slice(0, -1);
        if (old.length > 0) rollBack(bench, ref, old[to % old.length]);
      }),
    source: ({ field, key, value }) => bench.patch('Namespace/managed', { metadata: { [field]: { [key]: value } } }),
    apply({ name, rule }) {
      const spec = { from: [{ kind: 'Namespace', name: 'managed' }], through: ['namespace', 'owner'], rules: [rule] };
      bench.configure([...bench.policies.filter((each) => each.name !== name), policy(name, spec)]);
    },
    end: ({ name }) => bench.deletePolicy(name),
    restart: () => bench.restart(),
  };

  const values = { a: 'handed1' };
  bench.add({ ...namespace('managed', values), annotations: values }, namespace('unmanaged'));
  bench.add(twins.map((ref) => workload(ref, labels, { annotations })));
  bench.paused = true;
  steps.release({ version: 'v1' });
  for (const round of [[{ op: 'apply', name: 'p', rule }], ...rounds]) {
    for (const each of round) steps[each.op](each);
    settle();
  }

  bench.deletePolicy('p').deletePolicy('q').settle();
  const [managed, unmanaged] = twins.map((ref) =>
    [ref, ...replicaSetsOf(store, ref)].map((each) => {
      const { name, labels, annotations } = store.get(each).metadata;
      return { name, labels, annotations };
    }),
  );
  expect(managed).toEqual(unmanaged);
}

test('after any history and a withdrawal, a Deployment and its ReplicaSets equal their unmanaged twins', () => {
  fc.assert(fc.property(history, play), runs(40));
}, 600_000);
