// Reads the manual: its code blocks, the commands in them, and its tables.
import { readdirSync, readFileSync } from 'node:fs';

export const read = (page: string) => readFileSync(page, 'utf8');

export const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const fence = /^( *)```(.*)\n([\s\S]*?)^ *```/gm;

export const proseOf = (page: string) => read(page).replace(fence, '');

export function blocksOf(page: string) {
  return [...read(page).matchAll(fence)].map(([, margin, language, code]) => ({
    language,
    code: code.replace(new RegExp(`^${margin}`, 'gm'), ''),
  }));
}

export interface Command {
  readonly text: string;
  /** What the page shows below it, if anything. */
  readonly output: string;
}

/** One command: a line, its continuations, and its here-document. */
const command = String.raw`(?:.*[\\|]\n)*(?:.*<<EOF\n[\s\S]*?\nEOF|.+)`;

/** The commands of a page's `sh` and `console` blocks, in order. */
export function commandsOf(page: string): Command[] {
  return blocksOf(page)
    .flatMap(({ language, code }) => {
      if (language === 'sh') return [...code.matchAll(new RegExp(`^(${command})`, 'gm'))];
      if (language === 'console') return [...code.matchAll(new RegExp(`^\\$ (${command})\n((?:(?!\\$ ).*\n)*)`, 'gm'))];
      return [];
    })
    .map(([, text, output = '']) => ({ text, output }))
    .filter(({ text }) => !text.startsWith('#'));
}

/** The tables under a heading, or on the whole page. A row maps each column's title to its cell. */
export function tablesOf(page: string, heading?: string): Record<string, string>[][] {
  const sections = proseOf(page).split(/^#+ /m);
  const text = sections.filter((section) => !heading || section.startsWith(`${heading}\n`)).join('\n');
  const cells = (line: string) => line.split(/(?<!\\)\|/).slice(1, -1);
  return (text.match(/(^\|.*\n)+/gm) ?? []).map((table) => {
    const [titles, , ...rows] = table.trimEnd().split('\n').map(cells);
    return rows.map((row) => Object.fromEntries(row.map((cell, index) => [titles[index].trim(), cell.trim()])));
  });
}

/** What a text has between backticks. */
export const quoted = (text = '') => [...text.matchAll(/`([^`]+)`/g)].map(([, code]) => code);
