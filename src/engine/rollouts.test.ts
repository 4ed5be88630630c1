// Random histories of one Deployment: Kubernetes copies Heirloom's writes about, and Services select on them.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { expectFresh, field, key, onConflict, rarely, record, runs, sometimes } from './testing/arbitrary.ts';
import { Bench } from './testing/bench.ts';
import { replicaSetsOf, rollBack, templateOf, withDeployments } from './testing/deployments.ts';
import { namespace, object, policy, workload } from './testing/objects.ts';

const web = 'Deployment/shop/web';
const handed = fc.constantFrom('handed1', 'handed2', `handed${'3'.repeat(57)}`);
const own = fc.constantFrom('own1', 'own2');
const ownValues = fc.dictionary(key, own, { maxKeys: 2, noNullPrototype: true });
const name = fc.constantFrom('p', 'q');
const rule = record({
  inherit: fc.constantFrom({ labels: ['a', 'b'] }, { annotations: ['a', 'b'] }, { labels: ['*'], annotations: ['*'] }),
  onConflict,
  podTemplates: rarely(3),
  to: sometimes(fc.constantFrom([{ kind: 'Deployment' }], [{ kind: 'ReplicaSet' }, { kind: 'Pod' }])),
});
const step = (op, fields = {}) => record({ op: fc.constant(op), ...fields });
const source = step('source', { field, key, value: fc.option(handed, { freq: 3 }) });

const history = (upset) =>
  record({
    labels: ownValues,
    annotations: ownValues,
    template: ownValues,
    rule,
    rounds: fc.array(
      fc.array(
        fc.oneof(
          source,
          source,
          upset,
          upset,
          step('release'),
          step('release'),
          step('edit', { field, key, value: own }),
          step('select', { selector: fc.option(fc.dictionary(key, fc.oneof(handed, own), { minKeys: 1 })) }),
          step('apply', { name, rule }),
          step('end', { name }),
          step('restart'),
          step('lag', { seen: fc.nat(63), work: fc.nat(4) }),
        ),
        { minLength: 1, maxLength: 2 },
      ),
      { maxLength: 8 },
    ),
  });

function play({ labels, annotations, template, rule, rounds }) {
  const bench = withDeployments(new Bench());
  const { store } = bench;
  const ownLabels = { ...labels };
  let releases = 0;
  const steps = {
    source: ({ field, key, value }) => bench.patch('Namespace/shop', { metadata: { [field]: { [key]: value } } }),
    edit({ field, key, value }) {
      bench.patch(web, { metadata: { [field]: { [key]: value } } });
      if (field === 'labels') ownLabels[key] = value;
    },
    release: () => bench.patch(web, { spec: { template: { metadata: { labels: { release: `r${++releases}` } } } } }),
    rollBack({ to }) {
      const all = replicaSetsOf(store, web);
      if (all.length > 1) rollBack(bench, web, all[to % (all.length - 1)]);
    },
    restore() {
      for (const [ref, stored] of store.objects) store.restore(ref, stored);
    },
    select({ selector }) {
      if (selector) bench.add(object('Service/shop/web', {}, { spec: { selector: { ...selector } } }));
      else bench.remove('Service/shop/web');
      bench.deliver('Service/shop/web');
    },
    apply({ name, rule }) {
      const spec = { from: [{ kind: 'Namespace' }], through: ['namespace', 'owner'], rules: [rule] };
      bench.configure([...bench.policies.filter((each) => each.name !== name), policy(name, spec)]);
    },
    end: ({ name }) => bench.deletePolicy(name),
    restart: () => bench.restart(),
    lag({ seen, work }) {
      for (const [index, ref] of [...store.undelivered].entries()) if ((seen >> index) % 2) bench.deliver(ref);
      for (let done = 0; done < work; done++) bench.work();
    },
  };

  const selected = (labels) =>
    Object.entries(store.objects.get('Service/shop/web')?.spec.selector ?? {}).every(([k, v]) => labels[k] === v);
  bench.refuses = (ref, { edits }) => {
    const stored = store.get(ref);
    const current = stored.metadata.resourceVersion === bench.node(ref).object.resourceVersion;
    if (!current || (stored.kind !== 'Pod' && ref !== web)) return false;
    const before = ref === web ? templateOf(stored).labels : stored.metadata.labels;
    const ofPods = edits.filter(({ location }) => ref !== web || location.length > 1);
    expect(
      selected({ ...before, ...Object.fromEntries(ofPods.map(({ key: metadataKey, value }) => [metadataKey, value])) }),
    ).toBe(selected(before));
    return false;
  };

  const values = { a: 'handed1', b: 'handed1' };
  bench.add({ ...namespace('shop', values), annotations: values }, workload(web, labels, { annotations }));
  bench.patch(web, { spec: { template: { metadata: { labels: template } } } });
  bench.paused = true;
  for (const round of [[{ op: 'apply', name: 'p', rule }], ...rounds]) {
    for (const each of round) steps[each.op](each);
    expectFresh(bench.settle());
  }

  bench.remove('Service/shop/web').deletePolicy('p').deletePolicy('q').settle();
  expect(bench.labels(web)).toEqual(ownLabels);
  for (const [ref, stored] of store.objects) {
    if (stored.kind === 'Namespace') continue;
    // An owned ReplicaSet's template is never written, so it keeps what it was made with.
    const left = [stored.metadata.labels, stored.metadata.annotations, ref === web && templateOf(stored)];
    expect(`${ref} ${JSON.stringify(left)}`).not.toMatch(/handed|heirloom/);
  }
}

test.each([
  ['rollbacks', step('rollBack', { to: fc.nat(5) })],
  ['restores from backup', step('restore')],
])(
  'through %s, no selection changes, and every copy is taken back',
  (_, upset) => fc.assert(fc.property(history(upset), play), runs(20)),
  600_000,
);
