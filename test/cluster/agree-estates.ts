// Random estates: a few namespaces with objects in them, and policies that concern only those.
import fc from 'fast-check';
import { inherit, onConflict, rarely, record, sometimes } from '../../src/engine/testing/arbitrary.ts';
import { configMap, deployment, namespace, ownedBy, pod, policy, service } from '../support/objects.ts';

export const keys = ['a', 'b'];
const value = fc.constantFrom('1', '2', '3');
const pairs = (times: number) => record({ a: sometimes(value, times), b: sometimes(value, times * 2) });
const spaces = ['x', 'y', 'z'];
const three = <T>(each: fc.Arbitrary<T>) => fc.array(each, { minLength: 3, maxLength: 3 });

const rule = fc
  .tuple(
    fc.oneof(
      { weight: 4, arbitrary: record({ inherit, onConflict }) },
      { weight: 1, arbitrary: record({ set: record({ labels: record({ a: value }) }), fallback: fc.boolean() }) },
    ),
    record({
      to: sometimes(fc.constantFrom([{ kind: 'Pod' }], [{ kind: 'Namespace' }, { kind: 'ConfigMap' }])),
      podTemplates: rarely(4),
    }),
  )
  .map(([what, where]) => ({ ...what, ...where }));

const spec = record({
  rules: fc.array(rule, { minLength: 1, maxLength: 2 }),
  mode: fc.constantFrom('Enforce', 'Enforce', 'Enforce', 'DryRun'),
  safety: sometimes(record({ maxChanges: fc.constant(1) })),
  through: fc.constantFrom(['namespace-tree', 'namespace', 'owner'], ['namespace-tree', 'namespace'], ['namespace']),
});

/** One state of an estate. A later state has the same objects and policies, with other keys, parents and rules. */
export const estate = record({
  namespaces: three(
    record({
      // A parent may be missing, or make a cycle.
      parent: sometimes(fc.constantFrom(...spaces, 'x', 'gone'), 2),
      labels: pairs(1),
      annotations: pairs(3),
      objects: fc.array(record({ labels: pairs(5), annotations: pairs(8) }), { minLength: 4, maxLength: 4 }),
      selects: sometimes(value, 2),
    }),
  ),
  policies: fc.array(spec, { minLength: 2, maxLength: 2 }),
});

/** Applies a state. Its own keys replace those of the state before, and Heirloom's stay. */
export async function build(cluster, name: string, { namespaces, policies }): Promise<void> {
  const annotated = (object, annotations) => ({ ...object, metadata: { ...object.metadata, annotations } });
  for (const [index, { parent, labels, annotations, objects, selects }] of namespaces.entries()) {
    const home = `${name}-${spaces[index]}`;
    const made = (make, at: number, ...rest) =>
      annotated(make(`${home}/o${at}`, objects[at].labels, ...rest), objects[at].annotations);
    const [, owner] = await cluster.apply([
      annotated(namespace(home, labels, parent && `${name}-${parent}`), annotations),
      made(configMap, 0),
    ]);
    await cluster.apply([
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'default', namespace: home } },
      made(configMap, 1, ownedBy(owner)),
      made(deployment, 2),
      made(pod, 3),
      service(`${home}/front`, { a: selects ?? 'none' }),
    ]);
  }
  const from = [{ kind: 'Namespace', name: `${name}-*` }];
  await cluster.apply(policies.map((each, index) => policy(`${name}-${index}`, { ...each, from })));
}
