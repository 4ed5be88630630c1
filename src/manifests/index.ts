export type { PolicySet } from './policies.ts';
export { type ReadOptions, readObjects } from './read.ts';
export { readPolicies } from './read-policies.ts';
export { located, type Remark, remarkText } from './source.ts';
