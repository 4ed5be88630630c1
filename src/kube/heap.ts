// Lists and events are mostly garbage, and left to itself V8 lets the heap reach several times what is live. Its
// fixed limits can be given only on Node's command line, so this steers the rates of growth instead.
import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, getHeapStatistics, setFlagsFromString } from 'node:v8';

const mebibyte = 2 ** 20;
/** Up to this size, memory is cheaper than the time that collecting it takes. */
const roomyBytes = 100 * mebibyte;
/** For both halves of the young generation. */
const youngBytes = 16 * mebibyte;
const growthPercent = { least: 15, most: 200 };

function growBy(percent: number): string {
  return `--heap-growing-percent=${percent}`;
}

/** What the restraint comes to for a large heap. */
export const largeHeapFlag = growBy(growthPercent.least);

let inForce = '';

function adjust(): void {
  const room = Math.floor(10 * (roomyBytes / getHeapStatistics().used_heap_size - 1)) * 10;
  const percent = Math.max(growthPercent.least, Math.min(growthPercent.most, room));
  const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')?.space_size ?? 0;
  const flags = `${growBy(percent)} --semi-space-growth-factor=${young < youngBytes ? 2 : 1}`;
  if (flags !== inForce) setFlagsFromString(flags);
  inForce = flags;
}

/** Keeps the heap close to what is live, for the rest of the process's life. */
export function restrainHeap(): void {
  if (!inForce) new PerformanceObserver(adjust).observe({ type: 'gc' });
  adjust();
}
