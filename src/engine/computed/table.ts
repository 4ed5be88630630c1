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

/** What expressions want of a table. */
export interface TableUse {
  /** The columns that they name. */
  readonly read: ReadonlySet<string>;
  /** The names of the labels and annotations by which they look rows up. */
  readonly indexes: ReadonlySet<string>;
}

export function rowKey(text: string): string {
  return text.trim().toLowerCase();
}
