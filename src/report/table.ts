import { printable } from '../util/printable.ts';
import type { Style } from './terminal.ts';
import { firstFew } from './words.ts';

/** Printable text, and how to colour it once it has been measured. */
export type Cell = string | { readonly text: string; readonly paint: (text: string) => string };

const gutter = 2;
/** No column is padded beyond this width, so that one long cell does not push the other columns aside. */
const widest = 72;

const textOf = (cell: Cell): string => (typeof cell === 'string' ? cell : cell.text);

/** Aligns the columns. Those for which `right` is true, such as numbers, are aligned to the right. */
export function table(rows: readonly (readonly Cell[])[], right: (column: number) => boolean = () => false): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      const { length } = textOf(cell);
      if (column < row.length - 1 || right(column))
        widths[column] = Math.max(widths[column] ?? 0, Math.min(length, widest));
    });
  }
  return rows.map((row) =>
    row
      .map((cell, column) => {
        const padding = ' '.repeat(Math.max(0, (widths[column] ?? 0) - textOf(cell).length));
        const painted = typeof cell === 'string' || cell.text === '' ? textOf(cell) : cell.paint(cell.text);
        return right(column) ? padding + painted : painted + padding;
      })
      .join(' '.repeat(gutter))
      .trimEnd(),
  );
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** Blocks of lines, with an empty line between them. */
export function paragraphs(blocks: readonly (readonly string[])[]): string {
  const texts = blocks.filter((block) => block.length > 0).map((block) => `${block.join('\n')}\n`);
  return texts.join('\n');
}

const rowsShown = 8;

/** A heading with the first few of its rows. */
export function callout<T>(heading: string, items: readonly T[], row: (item: T) => Cell[], style: Style): string[] {
  if (items.length === 0) return [];
  const shown = firstFew(items, rowsShown, style.all);
  const more = items.length - shown.length;
  const rest = more > 0 ? [style.colours.dim(`… and ${more.toLocaleString('en')} more; --all lists them`)] : [];
  return [style.colours.bold(style.colours.yellow(heading)), ...indented([...table(shown.map(row)), ...rest])];
}

/** A callout of problems. A remedy that all of them share comes once, and otherwise each has its own below its row. */
export function calloutWithRemedies<T extends { readonly remedy: string }>(
  heading: string,
  items: readonly T[],
  row: (item: T) => Cell[],
  style: Style,
): string[] {
  const [title = '', ...rows] = callout(heading, items, row, style);
  const shown = firstFew(items, rowsShown, style.all);
  const remedyOf = ({ remedy }: T): string => `  ${style.colours.dim(printable(remedy))}`;
  const [first] = items;
  if (!first) return [];
  if (shown.every(({ remedy }) => remedy === first.remedy)) return [title, ...rows, remedyOf(first)];
  return [title, ...rows.flatMap((line, index) => (shown[index] ? [line, `  ${remedyOf(shown[index])}`] : line))];
}
