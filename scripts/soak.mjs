// npm run soak -- [MINUTES] [SEED] [OBJECTS]. It runs under vitest, since it shares its code with the fault tests.
import { spawnSync } from 'node:child_process';

const [minutes = '20', seed = String(Date.now() % 100_000), objects = '20000', ...rest] = process.argv.slice(2);
if (!(Number(minutes) > 0) || ![seed, objects].every((each) => /^\d+$/.test(each)) || rest.length > 0) {
  console.error('usage: npm run soak -- [MINUTES] [SEED] [OBJECTS]');
  process.exit(2);
}
const { status } = spawnSync(
  process.execPath,
  ['node_modules/vitest/vitest.mjs', 'run', '--config', 'soak/vitest.config.ts'],
  {
    stdio: 'inherit',
    env: { ...process.env, HEIRLOOM_SOAK_MINUTES: minutes, HEIRLOOM_SOAK_SEED: seed, HEIRLOOM_SOAK_OBJECTS: objects },
  },
);
process.exit(status ?? 2);
