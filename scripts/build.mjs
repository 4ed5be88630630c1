// Bundles the program and the library into dist/. Each dynamic import becomes a chunk, so a command loads only what it uses.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './licences.mjs';
import { forNode } from './load.mjs';

/** The program, and the small modules that most commands need. */
const shared = [
  'cli/program',
  ...['api/path', 'util/collections', 'util/json', 'manifests/yaml/source'],
  ...['built-in-kinds', 'glob', 'key', 'paths', 'selecting', 'selectors', 'type'].map((name) => `model/${name}`),
];

/**
 * esbuild makes a chunk for each set of dynamic imports that share code, which scatters what every run loads over
 * many files, at over a millisecond each. If each dynamic import needs all of that, it stays in one.
 */
const oneChunkAtStart = {
  name: 'one-chunk-at-start',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { namespace: 'lazy', path: relative('.', join(resolveDir, path)) } : undefined,
    );
    onLoad({ namespace: 'lazy', filter: /./ }, ({ path }) => ({
      contents: `${shared.map((file) => `import './src/${file}.ts';`).join(' ')} export * from ${JSON.stringify(`./${path}`)};`,
      resolveDir: process.cwd(),
    }));
  },
};

rmSync('dist', { recursive: true, force: true });
const builds = await Promise.all([
  build({
    ...forNode,
    entryPoints: { heirloom: 'src/cli/main.ts' },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    // Half of some libraries is comments, which Node would scan at each start. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    plugins: [oneChunkAtStart],
    metafile: true,
  }),
  // The library holds no CommonJS, so it needs no banner, and can itself be bundled.
  build({ ...forNode, entryPoints: ['src/index.ts'], outdir: 'dist', banner: {}, metafile: true }),
  // The script and style that `heirloom map` puts in its page.
  build({
    entryPoints: ['src/report/map/page/main.ts', 'src/report/map/page/main.css'],
    outdir: 'dist/map',
    bundle: true,
    minify: true,
    target: 'es2023',
    logLevel: 'warning',
    metafile: true,
  }),
]);
chmodSync('dist/heirloom.js', 0o755);
writeFileSync(
  'dist/THIRD-PARTY-LICENSES.txt',
  licencesOf(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
);

// These two files spell out all their types, so their declarations need no other file.
const declare = '--ignoreConfig --declaration --emitDeclarationOnly --noCheck --noResolve --rootDir src --outDir dist';
execFileSync(
  process.execPath,
  ['node_modules/typescript/bin/tsc', ...declare.split(' '), 'src/index.ts', 'src/library/types.ts'],
  { stdio: ['ignore', 2, 2] },
);
