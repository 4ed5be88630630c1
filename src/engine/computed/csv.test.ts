import { expect, test } from 'vitest';
import { parseTable } from './csv.ts';

const read = (csv) => {
  const table = parseTable(csv, { read: new Set(['cost_center']), indexes: new Set(['example.com/team']) });
  return typeof table === 'string'
    ? table
    : Object.fromEntries([...table.rows].map(([key, { cells }]) => [key, cells.get('cost_center')]));
};

test.each([
  ['commas', 'team,cost_center\npayments,cc-1\nsearch,cc-2\n'],
  ['semicolons, a byte-order mark and CRLF', '\ufeffTeam;Cost Center\r\nPayments;cc-1\r\nSearch;cc-2\r\n'],
  ['tabs and padded headers', ' TEAM \t Cost-Center \npayments\tcc-1\nsearch\tcc-2'],
  ['quotes and empty rows', '"Team","CostCenter"\n\n"payments","cc-1"\n,\n"search","cc-2"\n\n'],
  ['a title', 'Cost centres, 2026;;\n;;\nTeam;Cost Center;Note\npayments;cc-1;a, b\nsearch;cc-2;\n'],
  ['another name for its first column', 'squad,cost_center\npayments,cc-1\nsearch,cc-2'],
  ['a repeated row', 'team,cost_center\npayments,cc-1\nsearch,cc-2\nPayments,cc-1'],
  ['UTF-16', Buffer.from('\ufeffteam\tcost_center\r\npayments\tcc-1\r\nsearch\tcc-2\r\n', 'utf16le')],
])('a table with %s reads as a clean one', (_, csv) => {
  expect(read(csv)).toEqual({ payments: 'cc-1', search: 'cc-2' });
});

test.each([
  ['team,cost_center\na,1\nb,2\nA,3', 'lines 2 and 4'],
  ['team,cost_centre\na,1', 'line 1: there is no column cost_center'],
  ['team,cost_center\na,1\nb,2,3', 'line 3: it has more cells'],
  ['team,cost_center\na,1\nb,"2\nc,3', 'line 3: a quote is opened'],
  ['team,cost_center\n', 'no rows'],
  ['team,cost_center\na;1\nb;2', 'line 2: it is separated by ";", and the header by ","'],
  ['Cost Center,Team\n1,a', 'line 1: rows are found by the first column, cost_center, but team may be meant'],
])('%j is refused with its line and cause', (csv, message) => {
  expect(read(csv)).toContain(message);
});
