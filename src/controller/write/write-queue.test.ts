import { expect, test } from 'vitest';
import { stillAlive } from '../../util/testing/collected.ts';
import { WriteQueue } from './write-queue.ts';

test('a queue that nobody takes from, as on a standby, lets go of the objects that are deleted', async () => {
  const queue = new WriteQueue();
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
