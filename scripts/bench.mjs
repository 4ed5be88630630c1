// npm run bench -- [NAME]... runs the default export of each bench/NAME.ts, or of all but peers, which needs a person.
import { readdirSync, readFileSync } from 'node:fs';
import { load } from './load.mjs';

const known = readdirSync('bench')
  .filter((file) => file.endsWith('.ts') && /^export default /m.test(readFileSync(`bench/${file}`, 'utf8')))
  .map((file) => file.slice(0, -'.ts'.length));
const names = process.argv.length > 2 ? process.argv.slice(2) : known.filter((name) => name !== 'peers');
const unknown = names.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(', ')}. Choose from: ${known.join(', ')}.`);
  process.exit(2);
}
for (const name of names) {
  console.log(`\n## ${name}\n`);
  await (await load(`bench/${name}.ts`)).default();
}
