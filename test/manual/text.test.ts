// What can be checked without running the manual. run.test.ts runs it.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { arrangements } from './arrangements.ts';
import { blocksOf, commandsOf, pages, proseOf, quoted, read } from './pages.ts';
import { callsIn, commands, objectionTo } from './program.ts';

const anchors = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w\- ]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(pages)('%s', (page) => {
  test('links only to files and headings that exist', () => {
    const links = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(target) || (anchor && !anchors(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  test('has its commands in sh and console blocks, where they are run', () => {
    const elsewhere = blocksOf(page).filter(
      ({ language, code }) =>
        !['sh', 'console'].includes(language) &&
        (!['yaml', 'json', 'ts', 'diff', 'text', ''].includes(language) || /^(\$|heirloom|kubectl|helm) /m.test(code)),
    );
    expect(elsewhere).toEqual([]);
    expect(blocksOf(page).filter(({ language, code }) => language === 'console' && !code.startsWith('$ '))).toEqual([]);
  });

  test('has only command lines that the parser takes, whether or not they are run', () => {
    const calls = commandsOf(page).flatMap(({ text }) => callsIn(text));
    expect(calls.map((args) => [args.join(' '), objectionTo(args)]).filter(([, objection]) => objection)).toEqual([]);
  });

  // A mention may leave out a value or an argument.
  test('mentions only commands and flags that exist', () => {
    const unknown = quoted(proseOf(page))
      .flatMap(callsIn)
      .filter((args) => {
        const command = commands.get(args.slice(0, 2).join(' ')) ?? commands.get(args[0]);
        const known = command?.options.flatMap(({ long, short }) => [long, short]) ?? [];
        const flags = args.filter((arg) => /^--?[a-z]/i.test(arg) && arg !== '--help');
        return !(command || args[0] === '--help') || flags.some((flag) => !known.includes(flag.split('=')[0]));
      });
    expect(unknown).toEqual([]);
  });
});

test('each arrangement is for exactly one command', () => {
  const astray = Object.entries(arrangements).flatMap(([page, parts]) =>
    Object.keys(parts).filter((part) => commandsOf(page).filter(({ text }) => text.includes(part)).length !== 1),
  );
  expect(astray).toEqual([]);
});

test('the README lists every page, and shows examples/team.yaml as it is', () => {
  expect(pages.filter((page) => page.startsWith('docs/') && !read('README.md').includes(`(${page})`))).toEqual([]);
  expect(blocksOf('README.md')[0].code).toBe(read('examples/team.yaml'));
});
