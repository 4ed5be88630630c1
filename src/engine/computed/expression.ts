// An expression as the rest of the engine sees it.
import type { Path } from '../../api/path.ts';
import type { MetadataKey } from '../../model/key.ts';
import type { Row, Table, TableUse } from './table.ts';

/** Each step of an evaluation costs one, and so does each item of a list and each 16 characters that it handles. */
export const costLimit = 20_000;

/** All that an expression can read. It is known when the expression is compiled. */
export interface Uses {
  /** The effective keys that it names. */
  readonly keys: readonly MetadataKey[];
  /** Set if it reads `labels` or `annotations` as a whole, which only a requirement may. */
  readonly allKeys: boolean;
  /** The paths under `object`. */
  readonly paths: readonly Path[];
  /** By the table's name. */
  readonly tables: ReadonlyMap<string, TableUse>;
}

export interface Variables {
  readonly labels: ReadonlyMap<string, string>;
  readonly annotations: ReadonlyMap<string, string>;
  readonly object: unknown;
  readonly tables: ReadonlyMap<string, Table>;
}

export interface Lookup {
  readonly table: string;
  readonly key: string;
  readonly row: Row | undefined;
}

export type Outcome =
  | { readonly kind: 'value'; readonly value: string }
  /** It read a key or a field that the object lacks, or gave null. */
  | { readonly kind: 'nothing' }
  | { readonly kind: 'no-row'; readonly lookup: Lookup }
  | { readonly kind: 'failed'; readonly message: string };

export interface Evaluated {
  readonly outcome: Outcome;
  readonly lookups: readonly Lookup[];
  readonly cost: number;
}

export interface Expression extends Uses {
  readonly text: string;
  evaluate(variables: Variables): Evaluated;
}

/** A `value` is a string, a number or a boolean. A `test` is a boolean. */
export type Purpose = 'value' | 'test';
