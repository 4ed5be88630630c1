import { expect, test } from 'vitest';
import { WriteQueue } from './write-queue.ts';

const node = (namespace, name) => ({ object: { namespace, name } });

function turns(queue) {
  const names = [];
  for (let next = queue.shift(); next; next = queue.shift()) names.push(next.object.name);
  return names;
}

test('namespaces take turns', () => {
  const queue = new WriteQueue();
  for (const name of ['a1', 'a2', 'a3', 'b1']) queue.push(node(name[0], name), [], 0);
  expect(turns(queue)).toEqual(['a1', 'b1', 'a2', 'a3']);
});

test("a child waits for its parent's write, and gets no turn if it is being written or needs none by then", () => {
  const queue = new WriteQueue();
  const parent = node('', 'parent');
  const [waiting, moved, done] = ['waiting', 'moved', 'done'].map((name) => node('n', name));
  queue.push(parent, [], 0);
  for (const child of [waiting, moved, done]) queue.push(child, [parent], 0);
  expect(turns(queue)).toEqual(['parent']);
  queue.take(parent);

  queue.delete(done);
  queue.push(moved, [], 1);
  expect(turns(queue)).toEqual(['moved']);
  queue.take(moved);

  queue.delete(parent);
  expect(turns(queue)).toEqual(['waiting']);
  expect([queue.size, queue.inFlight]).toEqual([2, 1]);
});

test('an object whose former parent lets it go just as its turn has come is written once', () => {
  const queue = new WriteQueue();
  const [parent, child] = [node('', 'parent'), node('n', 'child')];
  queue.hold(parent, 0);
  queue.push(child, [parent], 0);
  queue.push(child, [], 0);
  expect(turns(queue)).toEqual(['child']);
  queue.delete(parent);
  queue.take(child);
  expect(turns(queue)).toEqual([]);
});
