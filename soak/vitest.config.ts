import { defineConfig } from 'vitest/config';
import { nodeFlags } from '../bench/support/node-flags.ts';

/** Lets the soak have a replica collect its garbage, by a signal. */
const collectOnSignal = ['--expose-gc', "--import=data:text/javascript,process.on('SIGUSR2',()=>gc())"];

export default defineConfig({
  test: {
    include: ['soak/soak.ts'],
    globalSetup: ['test/support/setup.ts'],
    provide: { nodeFlags: [...nodeFlags, ...collectOnSignal] },
    testTimeout: 0,
    hookTimeout: 180_000,
    disableConsoleIntercept: true,
  },
});
