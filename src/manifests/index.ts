export { readObjects } from './files/read.ts';
export { type Placed, readCluster } from './files/read-cluster.ts';
export { readPolicies } from './files/read-policies.ts';
export { readTests, type TestCase } from './files/read-tests.ts';
export type { PolicySet } from './label/policies.ts';
export { located, type Position, remarkText } from './yaml/source.ts';
