import { setTimeout as pause } from 'node:timers/promises';
import { queryObjects } from 'node:v8';

/** How many of these objects something still holds, after a full garbage collection. */
export async function stillAlive(references: readonly WeakRef<object>[]): Promise<number> {
  let alive = references.length;
  // V8's background compiler can hold an object for a moment. A leak outlasts every collection.
  for (let collections = 0; alive > 0 && collections < 5; collections++) {
    // A WeakRef holds its target until the end of the turn that used it, and a heap query starts with a collection.
    await pause(50 * collections);
    queryObjects(WeakRef, { format: 'count' });
    alive = references.filter((reference) => reference.deref()).length;
  }
  return alive;
}
