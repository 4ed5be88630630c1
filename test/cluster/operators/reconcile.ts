import { setTimeout as pause } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

/** Runs a stand-in operator's reconcile function again and again, until the calling test ends or it is stopped. */
export function reconcileForever(reconcile: () => Promise<unknown>, finished = onTestFinished) {
  let running = true;
  const loop = (async () => {
    for (; running; await pause(50))
      await reconcile().catch((error) => ([404, 409].includes(error.status) ? undefined : Promise.reject(error)));
  })();
  const stop = () => {
    running = false;
    return loop;
  };
  finished(stop);
  return stop;
}
