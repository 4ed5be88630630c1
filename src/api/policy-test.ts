// The file that `heirloom test` runs.
import * as z from 'zod';
import { localCluster } from './names.ts';

const path = z.string().min(1).describe('A file or folder, relative to this file.');
const manifest = z.looseObject({ apiVersion: z.string(), kind: z.string(), metadata: z.looseObject({}) });
const values = z.record(z.string(), z.string().nullable()).optional();

const expectation = z.strictObject({
  labels: values.describe('The value of each label once the policies are applied, or null if it must be absent.'),
  annotations: values.describe('The same for annotations.'),
  findings: z
    .array(z.string())
    .default([])
    .describe('All that is reported of the object, each as its reason and key: "Missing label team".'),
});

export const policyTestSchema = z.strictObject({
  policies: z.array(path).min(1).describe('The policies and links to test.'),
  files: z.array(path).default([]).describe('Manifests that stand for the cluster.'),
  objects: z.array(manifest).default([]).describe('More such manifests, written out here.'),
  members: z
    .record(
      z.string().refine((name) => name !== localCluster, `"${localCluster}" is the hub`),
      z.array(manifest),
    )
    .default({})
    .describe('The objects of each member cluster, by its name.'),
  expect: z
    .record(z.string(), expectation)
    .refine((all) => Object.keys(all).length > 0, 'name at least one object')
    .describe('By object, as in "Namespace shop", "Pod shop/web" or "Pod shop/web in edge-1".'),
});

export type PolicyTest = z.output<typeof policyTestSchema>;
export type Expectation = z.output<typeof expectation>;
