// Writes charts/heirloom and examples/alerts.yaml from src/install. A test fails if they differ.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { load } from './load.mjs';

const { chartFolder, generatedFiles } = await load('src/install/chart.ts');
const files = generatedFiles();
rmSync(chartFolder, { recursive: true, force: true });
mkdirSync(`${chartFolder}/templates`, { recursive: true });
for (const [path, text] of files) writeFileSync(path, text);
