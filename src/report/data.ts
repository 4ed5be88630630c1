import { stringify } from 'yaml';
import { apiVersion } from '../api/names.ts';
import type { Gap } from '../oneshot/gaps.ts';
import { printableLines } from '../util/printable.ts';

export type Format = 'text' | 'json' | 'yaml';

/** The kinds of document that `-o json` and `-o yaml` print. Fields are only ever added within a version. */
type DocumentKind =
  'Plan' | 'Result' | 'Explanation' | 'Tree' | 'Audit' | 'LabelMigration' | 'Map' | 'History' | 'Survey';

export function documentText(format: 'json' | 'yaml', kind: DocumentKind, body: object, gaps: readonly Gap[]): string {
  const document = { apiVersion, kind, ...body, unseen: gaps };
  if (format === 'json') return `${printableLines(JSON.stringify(document, undefined, 2))}\n`;
  // Quoted, a value such as `yes` or `007` stays a string for every reader, and can hold an escape.
  const style = { defaultStringType: 'QUOTE_DOUBLE', defaultKeyType: 'PLAIN', doubleQuotedAsJSON: true } as const;
  return printableLines(stringify(document, { ...style, version: '1.1', lineWidth: 0, aliasDuplicateObjects: false }));
}
