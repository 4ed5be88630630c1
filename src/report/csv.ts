import { printable } from '../util/printable.ts';

/** Makes a cell of one line. A leading apostrophe stops a spreadsheet from running it as a formula. */
export function csvCell(value: string | undefined): string {
  const line = printable(value ?? '');
  const text = /^\s*[=+\-@＝＋－＠]/.test(line) ? `'${line}` : line;
  // In some locales a spreadsheet splits cells at a semicolon.
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""').replace(/;(?=\s*[=+\-@])/g, ";'")}"` : text;
}

export function csvText(rows: readonly (readonly (string | undefined)[])[]): string {
  return rows.map((row) => `${row.map(csvCell).join(',')}\n`).join('');
}
