export interface Row {
  readonly line: number;
  /** As it is written in the table. */
  readonly key: string;
  /** By the header in snake_case. An empty cell is left out. */
  readonly cells: ReadonlyMap<string, string>;
}

export interface Table {
  /** By `rowKey`. */
  readonly rows: ReadonlyMap<string, Row>;
}

export function rowKey(text: string): string {
  return text.trim().toLowerCase();
}
