/**
 * For V8. Lists and events are mostly garbage, and left to itself V8 lets the heap grow to several times what is live
 * before it collects.
 */
export const heapFlag = '--heap-growing-percent=15';
