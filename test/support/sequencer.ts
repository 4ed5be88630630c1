import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Short files that take long. With no timings from an earlier run, vitest would start them last, to run alone. */
const slow = ['test/manual/run.test.ts', 'test/package/package.test.ts', 'test/cluster/faults.test.ts'];

export class SlowFilesFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const isSlow = ({ moduleId }: TestSpecification) => Number(slow.some((path) => moduleId.endsWith(path)));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}
