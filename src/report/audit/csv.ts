import { csvText } from '../csv.ts';
import type { Finding } from './findings.ts';

const objectColumns = ['cluster', 'group', 'kind', 'namespace', 'name'] as const;
const otherColumns = ['field', 'key', 'template', 'value', 'offered', 'policy', 'message', 'remedy'] as const;

export function findingsCsv(findings: readonly Finding[]): string {
  const rows = findings.map((finding) => [
    finding.finding,
    ...objectColumns.map((column) => finding.object[column]),
    ...otherColumns.map((column) => finding[column]),
  ]);
  return csvText([['finding', ...objectColumns, ...otherColumns], ...rows]);
}
