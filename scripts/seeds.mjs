// npm run test:seeds -- [FIRST] [LAST]. Runs the properties of histories and of cycles once for each seed.
import { spawnSync } from 'node:child_process';

const [first = '1', last = process.argv.length > 2 ? first : '40', ...rest] = process.argv.slice(2);
const runs = process.env.HEIRLOOM_PROPERTY_RUNS ?? '15';
if (![first, last, runs].every((each) => /^\d+$/.test(each)) || +first > +last || +runs === 0 || rest.length > 0) {
  console.error('usage: [HEIRLOOM_PROPERTY_RUNS=15] npm run test:seeds -- [FIRST] [LAST]');
  process.exit(2);
}

const files = ['src/engine/histories.test.ts', 'src/engine/values/cycle-holds.test.ts'];
const failed = [];
for (let seed = Number(first); seed <= Number(last); seed++) {
  const { status, stdout, stderr, error } = spawnSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', '--project', 'unit', '--no-file-parallelism', ...files],
    {
      encoding: 'utf8',
      maxBuffer: Number.POSITIVE_INFINITY,
      env: { ...process.env, HEIRLOOM_PROPERTY_RUNS: runs, HEIRLOOM_PROPERTY_SEED: String(seed) },
    },
  );
  if (error) throw error;
  console.log(`Seed ${seed} ${status === 0 ? 'passed' : 'failed'}.`);
  if (status === 0) continue;
  failed.push(seed);
  console.error(stdout + stderr);
}

if (failed.length > 0) {
  console.error(`These seeds failed: ${failed.join(', ')}. To run one again:`);
  console.error(`  HEIRLOOM_PROPERTY_RUNS=${runs} npm run test:seeds -- ${failed[0]}`);
  process.exit(1);
}
