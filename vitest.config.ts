import { defineConfig } from 'vitest/config';
import { SlowFilesFirst } from './test/support/sequencer.ts';

export default defineConfig({
  test: {
    // One more than CI has cores, since a cluster test spends part of its time waiting.
    maxWorkers: 3,
    sequence: { sequencer: SlowFilesFirst },
    projects: [
      // Without isolation, a worker imports the engine once rather than once for each file.
      { test: { name: 'unit', include: ['src/**/*.test.ts'], isolate: false, testTimeout: 60_000 } },
      {
        test: {
          name: 'system',
          include: ['test/**/*.test.ts'],
          globalSetup: ['test/support/setup.ts'],
          // The program is started hundreds of times, and ends before V8's optimising compilers repay their work.
          provide: { nodeFlags: ['--liftoff-only', '--no-opt'] },
          testTimeout: 120_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 30_000, interval: 50 } },
        },
      },
    ],
  },
});
