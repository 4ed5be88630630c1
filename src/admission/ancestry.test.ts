import { expect, test } from 'vitest';
import { Ancestry } from './ancestry.ts';

test('after one parent cannot be read, the ancestors of the others are still awaited', async () => {
  const parentsOf = { child: ['broken', 'parent'], parent: ['grandparent', 'broken-too'], grandparent: [] };
  const missingParents = ({ object, parents }) =>
    [object, ...parents]
      .flatMap(({ name }) => parentsOf[name])
      .map((name) => ({ group: '', kind: 'Namespace', namespace: '', name }));
  const get = async (_resource, { name }) => (name in parentsOf ? { name } : Promise.reject(new Error('no answer')));
  const failures = [];
  const onFailure = (_resource, error) => failures.push(error.message);
  const ancestry = new Ancestry(
    {
      engine: { missingParents, scope: { reads: () => ({}) }, get() {}, project: (object) => object },
      hub: { client: { get }, discovery: { find: () => ({ verbs: ['watch'] }) } },
    },
    onFailure,
  );
  expect(await ancestry.fetch({ object: { name: 'child' } }, new AbortController().signal, false)).toEqual({
    parents: [{ name: 'parent' }, { name: 'grandparent' }],
    complete: false,
  });
  expect(failures).toEqual(['no answer', 'no answer']);
});
