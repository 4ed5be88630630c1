import { dirname, isAbsolute, join } from 'node:path';
import { issuesOf } from '../../api/parse.ts';
import { type PolicyTest, policyTestSchema } from '../../api/policy-test.ts';
import { child, type Location } from '../../util/json.ts';
import { positionOf } from '../label/objects.ts';
import { refusal } from '../label/refusal.ts';
import type { ParsedDocument } from '../yaml/documents.ts';
import type { Position } from '../yaml/source.ts';
import { type ReadOptions, readDocuments } from './read.ts';
import { type Placed, readCluster } from './read-cluster.ts';

const testFileName = /\.test\.(ya?ml|json)$/i;

export interface TestCase {
  /** The paths of its policies, from the working directory. */
  readonly policies: readonly string[];
  readonly manifests: readonly Placed[];
  readonly members: ReadonlyMap<string, readonly Placed[]>;
  readonly expect: PolicyTest['expect'];
  at(field?: Location): Position;
}

/** Each document of a file is one test. In a folder, only the files named `*.test.yaml` count, and not those of other tools. */
export async function readTests(paths: readonly string[], options: ReadOptions): Promise<TestCase[]> {
  const tests: TestCase[] = [];
  for await (const { found, documents } of readDocuments(paths, { ...options, report: () => {} }, true)) {
    const isOurs = documents.some(({ root }) => child(root.value, 'policies') ?? child(root.value, 'expect'));
    if (!found.named && !(isOurs && testFileName.test(found.path))) continue;
    if (documents.length === 0) throw new Error(`${found.path}: the file is empty; expected "policies" and "expect"`);
    for (const document of documents) tests.push(await readTest(document, dirname(found.path), options));
  }
  return tests;
}

async function readTest(document: ParsedDocument, folder: string, options: ReadOptions): Promise<TestCase> {
  const part = { document, path: [] };
  const result = policyTestSchema.safeParse(document.root.value);
  if (!result.success) throw refusal(part, result.error.issues.flatMap(issuesOf), policyTestSchema);
  const { policies, files, objects, members, expect } = result.data;
  const beside = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  const placed = (list: PolicyTest['objects'], ...path: string[]): Placed[] =>
    list.map((object, index) => ({ object, at: (field) => positionOf({ document, path: [...path, index] }, field) }));
  return {
    policies: policies.map(beside),
    manifests: [...(await readCluster(files.map(beside), options)), ...placed(objects, 'objects')],
    members: new Map(Object.entries(members).map(([name, list]) => [name, placed(list, 'members', name)])),
    expect,
    at: (field) => positionOf(part, field),
  };
}
