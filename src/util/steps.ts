/** Work that can be paused at each `yield`, so that a long job does not hold up everything else. */
export type Steps<T = void> = Generator<undefined, T, undefined>;

/** Does the work without pausing. */
export function finish<T>(steps: Steps<T>): T {
  for (;;) {
    const next = steps.next();
    if (next.done) return next.value;
  }
}

/** Like `Array.map`, with a step for each item. */
export function* mapInSteps<T, U>(items: Iterable<T>, map: (item: T) => U): Steps<U[]> {
  const results: U[] = [];
  for (const item of items) {
    results.push(map(item));
    yield;
  }
  return results;
}
