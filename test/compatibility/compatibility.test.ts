// What has been released must still be there. Stored policies, links and ledgers are fixtures beside their readers.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { run } from '../support/run.ts';
import { surface } from './surface.ts';

const released = parse(readFileSync(new URL('released.yaml', import.meta.url), 'utf8'));
const present = surface();

test.each(Object.keys(released))('%s: nothing is lost or changed', (heading) => {
  expect([...present.keys()]).toContain(heading);
  expect(released[heading].flat().filter((line) => !present.get(heading).includes(line))).toEqual([]);
});

test("the documents and the library's types have every field that they had", async () => {
  const { status, stdout } = await run('node_modules/.bin/tsc', ['-p', 'test/compatibility']);
  expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
});
