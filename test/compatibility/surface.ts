// The public surface as this checkout has it, in the words of released.yaml.
import { readdirSync, readFileSync } from 'node:fs';
import { customResourceDefinitions } from '../../src/api/crds.ts';
import * as names from '../../src/api/names.ts';
import { createProgram } from '../../src/cli/program.ts';
import { addMemberGauge } from '../../src/cli/run/members.ts';
import { Metrics } from '../../src/cluster/metrics.ts';
import { addGauges } from '../../src/controller/gauges.ts';
import { bundledLinkNames } from '../../src/engine/links/catalogue.ts';
import * as library from '../../src/index.ts';
import { findingsCsv } from '../../src/report/audit/csv.ts';

type Section = [heading: string, lines: string[]];

function flagLines({ short, long, required, argChoices = [], defaultValue, defaultValueDescription }): string[] {
  const fallback = defaultValueDescription ?? defaultValue;
  return [
    [short, long, required && 'VALUE', fallback !== undefined && `(${fallback})`].filter(Boolean).join(' '),
    ...argChoices.map((choice) => `${long}=${choice}`),
  ];
}

function commands(command, path = []): Section[] {
  const words = [...path, command.name()];
  const operands = command.registeredArguments.flatMap(({ required, variadic, argChoices = [] }, index) => [
    // A command line that gave a required argument still works once the argument is optional.
    ...(required ? ['needs'] : ['needs', 'takes']).map(
      (verb) => `${verb} argument ${index + 1}${variadic ? '...' : ''}`,
    ),
    ...argChoices,
  ]);
  const flags = command.options.filter(({ hidden }) => !hidden).flatMap(flagLines);
  return [[words.join(' '), [...operands, ...flags]], ...command.commands.flatMap((each) => commands(each, words))];
}

/** An optional field ends in `?`. A matcher's fields are listed once, under `Matcher`. */
function fieldLines(schema, path: string): string[] {
  const { type, properties = {}, required = [], items, additionalProperties, enum: choices = [] } = schema;
  if (properties.namespaceSelector && path !== 'Matcher') return [`${path} Matcher`, ...fieldLines(schema, 'Matcher')];
  const inner = [
    ...Object.entries(properties).flatMap(([name, each]) =>
      fieldLines(each, `${path && `${path}.`}${name}${required.includes(name) ? '' : '?'}`),
    ),
    ...(items ? fieldLines(items, `${path}[]`) : []),
    ...(additionalProperties ? fieldLines(additionalProperties, `${path}.*`) : []),
  ];
  if (inner.length > 0) return inner;
  const fallback = schema.default === undefined ? '' : ` (${schema.default})`;
  return [`${path} ${type}${fallback}`, ...choices.map((choice) => `${path}=${choice}`)];
}

function resources(): Section[] {
  return customResourceDefinitions().flatMap(({ metadata, spec: { names, scope, versions } }) =>
    versions.map(({ name, schema, additionalPrinterColumns }) => [
      `${names.kind} ${name}`,
      [
        metadata.name,
        scope,
        ...[...names.shortNames, ...names.categories].map((each) => `kubectl get ${each}`),
        ...additionalPrinterColumns.map((column) => `column ${column.name}`),
        ...new Set(fieldLines(schema.openAPIV3Schema, '')),
      ],
    ]),
  );
}

function metricLines(): string[] {
  const metrics = new Metrics();
  // A gauge reads nothing until it is scraped.
  addGauges(metrics, {});
  addMemberGauge(metrics, {});
  return metrics.registry
    .getMetricsAsArray()
    .filter(({ name }) => name.startsWith('heirloom_'))
    .flatMap(({ name, type, labelNames }) => [`${name} ${type}`, ...labelNames.map((label) => `${name} by ${label}`)]);
}

/** The controller's reasons and states have no list of their own, so these are all the words that it quotes. */
function quotedWords(): string[] {
  return ['src/cluster', 'src/controller', 'src/admission']
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
    .flatMap((file) => readFileSync(file, 'utf8').match(/(?<=')[A-Za-z]+(?=')/g) ?? []);
}

export function surface(): Map<string, string[]> {
  return new Map([
    ...commands(createProgram({})),
    ...resources(),
    ['names on objects', Object.values(names)],
    ['bundled links', [...bundledLinkNames]],
    ['reasons and states in status and Events', quotedWords()],
    ['metrics', metricLines()],
    [
      'columns of audit -o csv',
      findingsCsv([])
        .trim()
        .split(',')
        .map((name, index) => `${index + 1} ${name}`),
    ],
    ['library', Object.keys(library)],
  ]);
}
