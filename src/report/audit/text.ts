import { localCluster } from '../../api/names.ts';
import { describeKey, keyIn } from '../../model/key.ts';
import { printable } from '../../util/printable.ts';
import type { RequiredKey } from '../coverage.ts';
import { percent } from '../percent.ts';
import { type Cell, calloutWithRemedies, paragraphs, table } from '../table.ts';
import type { Style } from '../terminal.ts';
import { count, firstFew, grouped, shownKey, shownObject, shownSides } from '../words.ts';
import type { Audit, Coverage } from './audit.ts';
import type { Finding } from './findings.ts';

const rowsShown = 15;

export function auditText(audit: Audit, style: Style): string {
  const { requiredKeys: required, exempt, objects, coverage, findings } = audit;
  const byFinding = grouped(findings, ({ finding }) => finding);
  const tally = byFinding.map((alike) => `${alike.length.toLocaleString('en')} ${printable(alike[0].finding)}`);
  const found = findings.length === 0 ? 'no findings' : `${count(findings.length, 'finding')}: ${tally.join(', ')}`;
  const placeOf = ({ namespace, cluster }: Coverage): string =>
    (namespace || '(cluster-scoped)') + (cluster === localCluster ? '' : ` in ${cluster}`);
  return paragraphs([
    coverageTable('NAMESPACE', placeOf, audit, style),
    coverageTable('KIND', ({ kind }) => kind, audit, style),
    ...byFinding.map((alike) => findingBlock(alike, style)),
    [
      ...required.map((key) => {
        const { covered } = sum(coverage, key);
        const lacking = covered < objects ? ` It is missing on ${(objects - covered).toLocaleString('en')}.` : '';
        return `${nameOfRequired(key)} is on ${covered.toLocaleString('en')} of ${count(objects, 'object')} (${percent(covered, objects)}).${lacking}`;
      }),
      ...(exempt.length > 0 ? [`Exempt, and not audited: the namespaces ${printable(exempt.join(', '))}.`] : []),
      style.colours.bold(`Audited ${count(objects, 'object')}: ${found}.`),
      ...(required.length === 0 ? [style.colours.dim('Add --require-label KEY to see which objects lack a key.')] : []),
    ],
  ]);
}

function nameOfRequired({ key, field }: RequiredKey): string {
  return printable(field ? describeKey(keyIn(field, key)) : key);
}

function sum(rows: readonly Coverage[], only?: RequiredKey): { objects: number; covered: number } {
  const total = { objects: 0, covered: 0 };
  for (const row of rows) {
    if (only && (row.key !== only.key || row.field !== only.field)) continue;
    total.objects += row.objects;
    total.covered += row.covered;
  }
  return total;
}

/** The rows that lack the most come first. */
function coverageTable(
  heading: string,
  nameOf: (row: Coverage) => string,
  { coverage, requiredKeys: required }: Audit,
  { colours, all }: Style,
): string[] {
  if (coverage.length === 0) return [];
  const sorted = grouped(coverage, nameOf)
    .map((rows) => ({ rows, lacking: sum(rows).objects - sum(rows).covered }))
    .sort((a, b) => b.lacking - a.lacking)
    .map(({ rows }) => rows);
  const shown = firstFew(sorted, rowsShown, all);
  const line = (name: string, rows: readonly Coverage[]): Cell[] => [
    printable(name),
    sum(rows, required[0]).objects.toLocaleString('en'),
    ...required.map((key) => {
      const { objects, covered } = sum(rows, key);
      const paint = covered === objects ? colours.green : covered === 0 ? colours.red : colours.yellow;
      return { text: percent(covered, objects), paint };
    }),
  ];
  const rest = sorted.slice(shown.length);
  return table(
    [
      [heading, 'OBJECTS', ...required.map(nameOfRequired)].map((text) => ({ text, paint: colours.bold })),
      ...shown.map((rows) => line(nameOf(rows[0]), rows)),
      ...(rest.length > 0 ? [line(`… ${rest.length.toLocaleString('en')} more`, rest.flat())] : []),
    ],
    (column) => column > 0,
  );
}

function findingBlock(findings: readonly [Finding, ...Finding[]], style: Style): string[] {
  const row = ({ object, field = 'labels', key, value, offered, message }: Finding): Cell[] => [
    shownObject(object),
    key === undefined ? '' : shownKey({ field, key }) + shownSides({ value, offered }),
    printable(message),
  ];
  const heading = `${printable(findings[0].finding)}: ${findings.length.toLocaleString('en')}`;
  return calloutWithRemedies(heading, findings, row, style);
}
