// The reference tables against the code, in both directions. faults.test.ts does the same for metrics and alerts.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { linkSpecSchema } from '../../src/api/link.ts';
import { namespacedPolicySpecSchema } from '../../src/api/policy.ts';
import { linkStatusSchema, policyStatusSchema } from '../../src/api/status.ts';
import { bundledLinkNames } from '../../src/engine/links/catalogue.ts';
import { pages, proseOf, quoted, read, tablesOf } from './pages.ts';
import { commands } from './program.ts';

const sorted = (words: Iterable<string>) => [...new Set(words)].sort();
const column = (title: string, page: string, heading?: string) =>
  tablesOf(page, heading)
    .flat()
    .flatMap((row) => quoted(row[title]));

const json = (schema) => z.toJSONSchema(schema, { io: 'input' });
const spec = json(namespacedPolicySpecSchema);
const rule = spec.properties.rules.items;
const matcher = spec.properties.from.items;
const link = json(linkSpecSchema);
const status = json(policyStatusSchema);

const tables = [
  ['docs/reference/policy.md', 'spec', spec],
  ['docs/reference/policy.md', 'A rule', rule],
  ['docs/reference/policy.md', 'inherit', rule.properties.inherit],
  ['docs/reference/policy.md', 'A matcher', matcher],
  ['docs/reference/policy.md', 'Status', status],
  ['docs/reference/links.md', 'A join', link.properties.joins.items],
  ['docs/reference/links.md', "A link's status", json(linkStatusSchema)],
];

const shapeOf = (schema) => Object.keys(schema.properties ?? {}).join();

/** The fields and choices below a field, down to whatever has a table of its own. */
function wordsBelow(field): string[] {
  const schema = field.items ?? field;
  if (tables.some(([, , table]) => shapeOf(table) === shapeOf(schema))) return [];
  const fields = Object.entries(schema.properties ?? {});
  return [...(schema.enum ?? []), ...fields.flatMap(([name, below]) => [name, ...wordsBelow(below)])];
}

/** Rows that refer to another row for the fields below them. */
const sameAs = {
  'A matcher/namespaceSelector': matcher.properties.selector,
  "A link's status/conditions": status.properties.conditions,
  "A link's status/problems": status.properties.problems,
};

describe.each(tables)('%s: %s', (page, heading, schema) => {
  const rows = tablesOf(page, heading)[0].flatMap(({ Field, Default, ...rest }) =>
    quoted(Field).map((name) => ({ name, Default, text: Object.values(rest).join(), field: schema.properties[name] })),
  );

  test('has a row for each field, and no other', () => {
    expect(rows.map(({ name }) => name).sort()).toEqual(Object.keys(schema.properties).sort());
  });

  test.each(rows.filter(({ field }) => field))('$name has its default, limit, choices and fields', (row) => {
    const { name, Default = '', text, field } = row;
    // A default that the API server does not fill in is in the field's description.
    const stated = field.default ?? /Default: (.*?)\.( |$)/.exec(field.description)?.[1] ?? '';
    const expected = schema.required?.includes(name) ? 'required' : String(stated);
    expect(Default.replaceAll('`', '').replace('one is required', '')).toBe(expected);

    const limit = field.maxItems ?? field.maxProperties;
    if (limit) expect(text).toMatch(new RegExp(`up to ${limit}\\b`, 'i'));

    const below = wordsBelow(field);
    const original = sameAs[`${heading}/${name}`];
    if (original) expect(below).toEqual(wordsBelow(original));
    else if (below.length > 0) {
      const named = quoted(`${Default} ${text}`).filter((word) => /^\w+$/.test(word));
      expect(sorted(named)).toEqual(sorted(below));
    }
  });
});

test('links.md gives the one field of a link, and lists the bundled links', () => {
  expect(Object.keys(link.properties)).toEqual(['joins']);
  expect(read('docs/reference/links.md')).toContain(`up to ${link.properties.joins.maxItems} \`joins\``);
  expect(sorted(column('Name', 'docs/reference/links.md', 'Bundled links'))).toEqual(sorted(bundledLinkNames));
});

describe('reasons', () => {
  const sources = (folder: string) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => /(?<!\.test)\.ts$/.test(name) && !name.includes('testing'))
      .map((name) => `${folder}/${name}`);
  /** The capitalised words in quotes, in each statement or property that assigns a reason or lists them as a type. */
  const reasonsIn = (files: string[]) =>
    files
      .flatMap((file) => read(file).match(/\breason(:| =) .*|(type \w*Reason|\[reason, \w+\]) =[^;]*/g) ?? [])
      .flatMap((code) => code.match(/(?<=')[A-Z][a-z]\w+(?=')/g) ?? []);

  test('policy.md lists those of statuses and Events', () => {
    // The reasons in review.ts are those of HTTP answers.
    const files = ['src/api', 'src/cluster', 'src/controller', 'src/admission', 'src/engine/plan']
      .flatMap(sources)
      .filter((file) => file !== 'src/admission/review.ts');
    expect(sorted(column('Reason', 'docs/reference/policy.md', 'Reasons'))).toEqual(sorted(reasonsIn(files)));
  });

  test('migrate.md lists those of a label migration', () => {
    expect(sorted(column('Problem', 'docs/reference/migrate.md'))).toEqual(
      sorted(reasonsIn(['src/migrate/labels-move.ts'])),
    );
  });
});

describe('commands', () => {
  /** Where each command is described. Any other is in commands.md. */
  const homes = {
    sandbox: ['sandbox'],

    render: ['render'],
    map: ['map', 'commands'],

    schema: ['../guides/testing'],
    approve: ['brake', 'commands'],
    history: ['brake', 'commands'],
    migrate: ['migrate'],
    'migrate hnc': ['migrate', 'commands'],
    'migrate labels-to-annotations': ['migrate', 'commands'],
    install: ['installation'],
    uninstall: ['installation', 'commands'],
    run: ['operations', 'admission', 'members'],
  };
  const homesOf = (name: string): string[] =>
    (homes[name] ?? ['commands']).map((page) => join('docs/reference', `${page}.md`));
  const flagsIn = (text: string) => text.match(/(?<=^|[\s`[])(--[a-z][a-z-]*|-[a-zA-Z]\b)/g) ?? [];
  const optionsOf = (name: string) => commands.get(name).options;

  test.each([...commands.keys()])('%s is on its page with each of its flags, their choices and defaults', (name) => {
    const text = homesOf(name).map(read).join('\n');
    expect(read(homesOf(name)[0])).toMatch(new RegExp(`(heirloom |\`)${name}\\b`));
    // kubectl's connection flags are named once, as a group.
    const own = optionsOf(name).filter(
      (option) => !option.hidden && !option.helpGroupHeading?.startsWith('Connection'),
    );
    const missing = own.filter(({ long, short }) => !flagsIn(text).some((flag) => flag === long || flag === short));
    expect(missing.map(({ long }) => long)).toEqual([]);

    const choices = own.flatMap(({ argChoices = [] }) => argChoices).filter((choice) => choice !== 'text');
    expect(choices.filter((choice) => !new RegExp(`[\` ]${choice}\\b`).test(text))).toEqual([]);

    for (const row of tablesOf(homesOf(name)[0]).flat()) {
      if (!row.Flag || row.Default === undefined) continue;
      for (const flag of flagsIn(row.Flag)) {
        const option = own.find(({ long, short }) => flag === long || flag === short);
        const stated = option?.defaultValueDescription ?? option?.defaultValue;
        if (stated !== undefined) expect(row.Default.split(/[`, ]+/), flag).toContain(String(stated));
      }
    }
  });

  test.each(pages)('each flag in a table of flags in %s belongs to a command of that page', (page) => {
    const known = [...commands.keys()]
      .filter((name) => homesOf(name).includes(page))
      .flatMap(optionsOf)
      .flatMap(({ long, short }) => [long, short]);
    expect(flagsIn(column('Flag', page).join(' ')).filter((flag) => !known.includes(flag))).toEqual([]);
  });

  test('each flag that the manual names by itself exists, here or in the program that it is said of', () => {
    const ours = [...commands.keys()].flatMap(optionsOf).map(({ long }) => long);
    const named = pages.flatMap((page) => quoted(proseOf(page))).filter((code) => code.startsWith('--'));
    const others = {
      Helm: ['--force-conflicts', '--no-hooks', '--take-ownership'],
      HNC: ['--managed-namespace-annotation', '--managed-namespace-label'],
      Klusterlet: ['--enable-sync-labels'],
      'OpenTelemetry operator': ['--annotations-filter', '--labels-filter'],
      'actions-runner-controller': ['--exclude-label-propagation-prefix'],
    };
    const unknown = flagsIn(named.filter((code) => !code.includes('…')).join(' ')).filter(
      (flag) => flag.startsWith('--') && !ours.includes(flag),
    );
    expect(sorted(unknown)).toEqual(sorted(Object.values(others).flat()));
  });

  test('commands.md lists only commands that exist', () => {
    const listed = column('Command', 'docs/reference/commands.md').map((usage) => usage.split(' ')[0]);
    expect(listed).toContain('plan');
    expect(listed.filter((name) => !commands.has(name))).toEqual([]);
  });
});

test("installation.md lists the chart's values", () => {
  const documented = column('Helm value', 'docs/reference/installation.md').filter((value) => value !== '-n');
  expect(sorted(documented)).toEqual(sorted(Object.keys(parse(read('charts/heirloom/values.yaml')))));
});
