// The linter refuses each import that points the wrong way, and no other. A new folder under src/ counts as a host.
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createScratch } from '../src/sandbox/scratch.ts';
import { run } from './support/run.ts';

const folders = readdirSync('src', { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
const mayImportOnly = {
  api: ['text'],
  text: ['api'],
  kube: ['text'],
  engine: ['api', 'text'],
  library: ['manifests', 'engine', 'api', 'text'],
};
const isAllowed = (from, to) => mayImportOnly[from]?.includes(to) ?? to !== 'cli';

const forms = {
  value: (path) => `import { a } from '${path}';\nexport const b = a;\n`,
  type: (path) => `import type { A } from '${path}';\nexport type B = A;\n`,
  onward: (path) => `export { a } from '${path}';\n`,
  dynamic: (path) => `export const b = () => import('${path}');\n`,
};

test('imports point one way, the engine is pure, and only main.ts reads the environment', async () => {
  const probes = [
    ...folders.flatMap((from) =>
      folders
        .filter((to) => to !== from)
        .flatMap((to) =>
          Object.entries(forms).map(([form, code]) => [
            `src/${from}/inner/${form}-from-${to}.ts`,
            code(`../../${to}/a.ts`),
            isAllowed(from, to),
          ]),
        ),
    ),
    ['src/engine/io.ts', forms.value('node:fs'), false],
    ['src/engine/digest.ts', forms.value('node:crypto'), true],
    ['src/engine/clock.ts', 'export const now = performance.now();\n', false],
    ['src/controller/env.ts', 'export const home = process.env.HOME;\n', false],
    ['src/cli/main.ts', 'export const home = process.env.HOME;\n', true],
  ];
  const scratch = await createScratch();
  onTestFinished(() => scratch.remove());
  copyFileSync('biome.json', join(scratch.path, 'biome.json'));
  for (const [path, code] of probes) {
    mkdirSync(dirname(join(scratch.path, path)), { recursive: true });
    writeFileSync(join(scratch.path, path), code);
  }

  const flags = ['--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = await run(resolve('node_modules/.bin/biome'), ['lint', ...flags, 'src'], { cwd: scratch.path });
  const refused = new Set(stdout.match(/(?<=^::error title=lint\/style\/.*file=.*)src\/[^,]+/gm));
  expect(probes.filter(([path, , allowed]) => refused.has(path) === allowed).map(([path]) => path)).toEqual([]);
});
