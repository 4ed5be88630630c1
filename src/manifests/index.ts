export { type ReadOptions, readObjects } from './files/read.ts';
export { readPolicies } from './files/read-policies.ts';
export type { PolicySet } from './label/policies.ts';
export { located, type Remark, remarkText } from './yaml/source.ts';
