// Reads a table as a spreadsheet saves it.
import { CsvError, parse } from 'csv-parse/sync';
import { withoutPrefix } from '../../model/key.ts';
import { didYouMean } from '../../util/nearest.ts';
import { quoted } from '../../util/printable.ts';
import { type Row, rowKey, type Table, type TableUse } from './table.ts';

interface Line {
  readonly line: number;
  readonly cells: readonly string[];
}

const delimiters = [',', ';', '\t', '|'];
/** The header is looked for among this many rows that are not empty. */
const headRows = 20;

/** `Cost Center`, `cost-center` and `CostCenter` are all `cost_center`. */
function snakeCase(header: string): string {
  const words = header.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join('_').toLowerCase();
}

/** Adds the rows to `lines`, which keeps those that came before an error. */
function linesOf(csv: string | Uint8Array, delimiter: string, to = -1, lines: Line[] = []): Line[] {
  parse(csv, {
    delimiter,
    to,
    bom: true,
    record_delimiter: ['\r\n', '\n', '\r'],
    ltrim: true,
    relax_quotes: true,
    relax_column_count: true,
    skip_records_with_empty_values: true,
    on_record(cells: string[], { lines: line }) {
      lines.push({ line, cells: cells.map((cell) => cell.trim()) });
      return cells;
    },
  });
  return lines;
}

function filled({ cells }: Line): number {
  return cells.filter(Boolean).length;
}

/** The commonest number of filled cells in a row. A title has fewer. */
function usualWidth(lines: readonly Line[]): number {
  const widths = lines.map(filled);
  const frequency = (width: number): number => widths.filter((each) => each === width).length;
  return widths.toSorted((a, b) => frequency(b) - frequency(a) || b - a)[0] ?? 0;
}

/** The header under one delimiter: the first row with the columns that are read, or else the first that is no title. */
function headerBy(csv: string | Uint8Array, delimiter: string, columns: readonly string[]) {
  const lines: Line[] = [];
  try {
    linesOf(csv, delimiter, headRows, lines);
  } catch {
    // If this is the delimiter after all, reading the whole table reports the error.
  }
  const width = usualWidth(lines);
  const hasColumns = ({ cells }: Line): boolean => columns.every((name) => cells.map(snakeCase).includes(name));
  const named = columns.length > 0 ? lines.find((line) => filled(line) > 1 && hasColumns(line)) : undefined;
  const header = named ?? lines.find((line) => filled(line) >= width);
  return { delimiter, header, score: (named ? 1000 : 0) + Math.max(width, named ? filled(named) : 0) };
}

function headerProblem({ line }: Line, names: readonly string[], columns: readonly string[]): string | undefined {
  const lacking = columns.find((name) => !names.includes(name));
  if (lacking !== undefined) {
    const known = names.filter(Boolean).slice(0, 20);
    return `line ${line}: there is no column ${lacking} among ${known.join(', ')}${didYouMean(lacking, known)}`;
  }
  const repeated = columns.find((name) => names.indexOf(name) !== names.lastIndexOf(name));
  return repeated && `line ${line}: two columns are both read as ${repeated}: rename one`;
}

function rowsOf(lines: readonly Line[], names: readonly string[], keyAt: number, delimiter: string): Table | string {
  const rows = new Map<string, Row>();
  for (const { line, cells } of lines) {
    if (cells.some((cell) => cell.includes('\ufffd')))
      return `line ${line}: the text is not UTF-8: save it as "CSV UTF-8"`;
    if (cells.slice(names.length).some(Boolean))
      return `line ${line}: it has more cells than the header: put quotes round a cell that holds ${JSON.stringify(delimiter)}`;
    const other = cells.length === 1 && delimiters.find((each) => cells[0]?.split(each).length === names.length);
    if (other && names.length > 1)
      return `line ${line}: it is separated by ${JSON.stringify(other)}, and the header by ${JSON.stringify(delimiter)}: use one throughout`;
    const key = cells[keyAt];
    if (!key) continue;
    const row = {
      line,
      key,
      cells: new Map(names.flatMap((name, at) => (name && cells[at] ? [[name, cells[at]]] : []))),
    };
    const earlier = rows.get(rowKey(key));
    const differs = names.find(
      (name, at) => earlier && at !== keyAt && earlier.cells.get(name) !== row.cells.get(name),
    );
    if (earlier && differs)
      return `lines ${earlier.line} and ${line} both have the key ${quoted(key)}, but differ in ${differs}: remove one`;
    if (!earlier) rows.set(rowKey(key), row);
  }
  // Taking a table with no rows at its word would remove every value that came from it.
  return rows.size > 0 ? { rows } : 'it has no rows below its header: add one';
}

/** If a sheet's columns are moved, no row would be found by the first one, and every value would go. */
function keyColumnProblem(
  { line }: Line,
  names: readonly string[],
  keyAt: number,
  { read, indexes }: TableUse,
): string | undefined {
  const likely = [...indexes].map((key) => snakeCase(withoutPrefix(key)));
  const meant = likely.includes(names[keyAt] ?? '')
    ? undefined
    : likely.find((name) => names.includes(name) && !read.has(name));
  return (
    meant &&
    `line ${line}: rows are found by the first column, ${names[keyAt]}, but ${meant} may be meant: set keyColumn`
  );
}

/** Returns the table, or what is wrong with it and on which line. */
export function parseTable(csv: string | Uint8Array, use: TableUse, keyColumn?: string): Table | string {
  const keyName = keyColumn && snakeCase(keyColumn);
  const columns = [...(keyName ? [keyName] : []), ...use.read];
  const { delimiter, header } = delimiters
    .map((each) => headerBy(csv, each, columns))
    .reduce((best, each) => (each.score > best.score ? each : best));
  try {
    const lines = linesOf(csv, delimiter);
    if (!header) return 'it is empty: give it a header and a row';
    const names = header.cells.map(snakeCase);
    const keyAt = keyName ? names.indexOf(keyName) : header.cells.findIndex(Boolean);
    const below = lines.filter(({ line }) => line > header.line);
    const problem =
      headerProblem(header, names, columns) ?? (keyName ? undefined : keyColumnProblem(header, names, keyAt, use));
    return problem ?? rowsOf(below, names, keyAt, delimiter);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code !== 'CSV_QUOTE_NOT_CLOSED')
      return `line ${error.lines}: it is not CSV (${error.code}): check its quotes`;
    const last = Number(error.records) > 0 ? linesOf(csv, delimiter, Number(error.records)).at(-1) : undefined;
    return `line ${(last?.line ?? 0) + 1}: a quote is opened and never closed: close it`;
  }
}
