// A seeded history of what users do to objects and to a policy. It is plain data, so a failure can print it.
import fc from 'fast-check';
import { key, onConflict, record, sometimes } from '../../src/engine/testing/arbitrary.ts';

/** Each object is created, and later applied, in one of kubectl's two ways. */
export const subjects = { 'deploy/client': 'client', 'deploy/server': 'server', 'configmap/settings': 'server' };

const deployment = fc.constantFrom('deploy/client', 'deploy/server');
const subject = fc.oneof({ arbitrary: deployment, weight: 4 }, fc.constant('configmap/settings'));
const field = fc.constantFrom('annotations', 'annotations', 'labels');
const own = fc.constantFrom('own1', 'own2', null);
const rule = record({
  inherit: fc.constantFrom({ labels: ['a', 'b'], annotations: ['a', 'b'] }, { labels: ['*'], annotations: ['*'] }),
  onConflict,
  to: sometimes(fc.constantFrom([{ kind: 'Deployment' }, { kind: 'ConfigMap' }], [{ kind: 'ReplicaSet' }]), 2),
});
const step = (weight, op, fields = {}) => ({ weight, arbitrary: record({ op: fc.constant(op), ...fields }) });

const anyStep = fc.oneof(
  step(6, 'edit', { subject, field, key, value: own }),
  step(6, 'apply', { subject, field, key, value: own, rollOut: fc.boolean() }),
  step(2, 'rollOut', { subject: deployment }),
  step(1, 'return', { subject: deployment, to: fc.nat(3) }),
  step(4, 'undo', { subject: deployment, to: fc.nat(3) }),
  step(3, 'source', { field, key, value: fc.constantFrom('handed1', 'handed2', null) }),
  step(3, 'policy', { rule }),
  step(1, 'kill', { downFor: fc.nat(4), webhooks: fc.boolean() }),
);

/** Even a short history kills the controller twice. A longer one from the same seed starts with the shorter one. */
export function history(seed: number, length: number) {
  const steps = fc.sample(anyStep, { seed, numRuns: length, unbiased: true });
  for (const [index, webhooks] of [
    [20, true],
    [45, false],
  ])
    if (index < length) steps[index] = { op: 'kill', downFor: 4, webhooks };
  return steps;
}
