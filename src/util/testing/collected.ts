import { setImmediate as nextTurn } from 'node:timers/promises';
import { queryObjects } from 'node:v8';

/** How many of these objects something still holds, after a full garbage collection. */
export async function stillAlive(references: readonly WeakRef<object>[]): Promise<number> {
  // A WeakRef holds its target until the end of the turn that made it, and a heap query starts with a collection.
  await nextTurn();
  queryObjects(WeakRef, { format: 'count' });
  return references.filter((reference) => reference.deref()).length;
}
