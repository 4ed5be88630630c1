import { printable } from '../../util/printable.ts';
import type { Finding } from './findings.ts';

const objectColumns = ['cluster', 'group', 'kind', 'namespace', 'name'] as const;
const otherColumns = ['field', 'key', 'template', 'value', 'offered', 'policy', 'message', 'remedy'] as const;

/** Makes a cell of one line. A leading apostrophe stops a spreadsheet from running it as a formula. */
export function csvCell(value: string | undefined): string {
  const line = printable(value ?? '');
  const text = /^\s*[=+\-@＝＋－＠]/.test(line) ? `'${line}` : line;
  // In some locales a spreadsheet splits cells at a semicolon.
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""').replace(/;(?=\s*[=+\-@])/g, ";'")}"` : text;
}

export function findingsCsv(findings: readonly Finding[]): string {
  const rows = findings.map((finding) => [
    finding.finding,
    ...objectColumns.map((column) => finding.object[column]),
    ...otherColumns.map((column) => finding[column]),
  ]);
  return [['finding', ...objectColumns, ...otherColumns], ...rows]
    .map((row) => `${row.map(csvCell).join(',')}\n`)
    .join('');
}
