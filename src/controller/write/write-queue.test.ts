import { expect, test } from 'vitest';
import { stillAlive } from '../../util/testing/collected.ts';
import { WriteQueue } from './write-queue.ts';

test('a queue that nobody takes from, as on a standby, lets go of the objects that are deleted', async () => {
  const queue = new WriteQueue(2);
  const parent = { object: { namespace: 'shop' } };
  queue.push(parent, [], 0);
  const deleted = Array.from({ length: 300 }, (_, index) => {
    const handle = { object: { namespace: `team-${index % 3}` } };
    queue.push(handle, index % 2 ? [parent] : [], 0);
    queue.delete(handle);
    return new WeakRef(handle);
  });
  expect(await stillAlive(deleted)).toBe(0);
  expect(queue.shift()).toBe(parent);
});

test('writes that hang take no slot from other namespaces, and have only their own slots when they are tried again', () => {
  const queue = new WriteQueue(2);
  const push = (namespace, count) => {
    for (let index = 0; index < count; index++) queue.push({ object: { type: { id: 'cm' }, namespace } }, [], 0);
  };
  const start = () => {
    const started = [];
    for (let handle = queue.shift(); handle; handle = queue.shift()) {
      queue.take(handle);
      started.push(handle);
    }
    return started;
  };
  const namespaces = (handles) => handles.map(({ object }) => object.namespace);
  push('stuck', 10);
  const hanging = start();
  push('shop', 4);
  expect(start()).toEqual([]);

  for (const handle of hanging) queue.overdue(handle);
  const quick = start();
  expect(namespaces(quick)).toEqual(['shop', 'shop']);
  for (const handle of [...hanging, ...quick]) queue.delete(handle);
  const next = start();
  expect(namespaces(next).sort()).toEqual(['shop', 'shop', 'stuck', 'stuck']);
  for (const handle of next.filter(({ object }) => object.namespace === 'shop')) queue.delete(handle);
  expect(start()).toEqual([]);
  push('shop', 1);
  const [late] = start();
  expect(namespaces([late])).toEqual(['shop']);

  // One late write does not leave a namespace behind the one that hangs for good.
  queue.overdue(late);
  push('shop', 5);
  expect(start()).toEqual([]);
  const [stuck] = next.filter(({ object }) => object.namespace === 'stuck');
  queue.overdue(stuck);
  for (const handle of [late, stuck]) queue.delete(handle);
  const [again] = start();
  queue.overdue(again);
  queue.delete(again);
  const [probe] = start();
  expect(namespaces([again, probe])).toEqual(['stuck', 'shop']);
  queue.delete(probe);
  expect(namespaces(start()).sort()).toEqual(['shop', 'shop', 'stuck']);
});
