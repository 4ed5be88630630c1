// A policy's look-up tables. A host supplies the ConfigMaps; everything else about a table is decided here.
import { maxTableBytes, type TableSpec } from '../../api/computed.ts';
import { sameMap } from '../../util/collections.ts';
import { child, isRecord } from '../../util/json.ts';
import { didYouMean } from '../../util/nearest.ts';
import type { RawObject } from '../objects/project.ts';
import type { Policy, PolicyInput } from '../policies/policy.ts';
import { parsers } from './parsers.ts';
import { rowKey, type Table, type TableUse } from './table.ts';

/** By name: each table, or why it cannot be read. */
export type Tables = ReadonlyMap<string, Table | string>;

export interface TableSource {
  readonly namespace: string;
  readonly name: string;
}

/** A ConfigMap, or why the host could not get it. Give the same object for as long as it does not change. */
export type Supplied = object | string;

/** Reading a table is one unbroken step, and a tenant can ask for it again and again. */
const maxTenantTableBytes = 128 * 1024;

export const notReadYet = 'it has not been read yet';

/** The ConfigMaps that a host must supply for a policy, by the table's name. */
export function tableSources({ spec, namespace: home, deleting }: PolicyInput): Map<string, TableSource> {
  return new Map(
    (deleting ? [] : (spec?.tables ?? [])).flatMap(({ name, configMap }) => {
      const namespace = home ?? configMap?.namespace;
      return configMap && namespace ? [[name, { namespace, name: configMap.name }]] : [];
    }),
  );
}

/** The policy with its ConfigMaps, for a host that has them at hand. */
export function withTables(policy: PolicyInput, find: (source: TableSource) => Supplied): PolicyInput {
  if (!policy.spec?.tables) return policy;
  return { ...policy, tables: new Map([...tableSources(policy)].map(([name, source]) => [name, find(source)])) };
}

/** Finds a ConfigMap among manifests. One that names no namespace stands for any. */
export function findConfigMap(objects: readonly RawObject[], { namespace, name }: TableSource): RawObject | undefined {
  const named = objects.filter(({ kind, metadata }) => kind === 'ConfigMap' && metadata?.name === name);
  return (
    named.find(({ metadata }) => metadata?.namespace === namespace) ??
    named.find(({ metadata }) => !metadata?.namespace)
  );
}

function entryOf(configMap: object, key: string | undefined): { csv: string | Uint8Array } | string {
  const entriesIn = (field: string): [string, unknown][] => {
    const entries = child(configMap, field);
    return isRecord(entries) ? Object.entries(entries) : [];
  };
  // kubectl puts a file that is not UTF-8, such as one in UTF-16, under `binaryData`.
  const entries = new Map<string, string | Uint8Array>([
    ...entriesIn('data').map(([name, text]) => [name, String(text)] as const),
    ...entriesIn('binaryData').map(([name, text]) => [name, Buffer.from(String(text), 'base64')] as const),
  ]);
  const names = [...entries.keys()];
  if (key === undefined && names.length > 1)
    return `it has several entries: choose ${names.join(' or ')} with configMap.key`;
  const csv = entries.get(key ?? names[0] ?? '');
  if (csv !== undefined) return { csv };
  return key === undefined ? 'it has no data' : `it has no entry ${key}${didYouMean(key, names)}`;
}

function read(policy: Policy, { name, keyColumn, csv, configMap }: TableSpec, supplied: Supplied): Table | string {
  const entry =
    typeof supplied === 'string' ? supplied : csv === undefined ? entryOf(supplied, configMap?.key) : { csv };
  const most = policy.input.namespace ? maxTenantTableBytes : maxTableBytes;
  const uses = policy.expressions.flatMap(({ tables }) => tables.get(name) ?? []);
  const all = (part: keyof TableUse): Set<string> => new Set(uses.flatMap((use) => [...use[part]]));
  let table: Table | string;
  if (typeof entry === 'string') table = entry;
  else if (entry.csv.length > most)
    table = `it is larger than ${most / 1024} KiB: leave out the columns that are not read`;
  else table = parsers().parseTable(entry.csv, { read: all('read'), indexes: all('indexes') }, keyColumn);
  if (typeof table !== 'string') return table;
  const source = tableSources(policy.input).get(name);
  return `the table ${name}${source ? `, in the ConfigMap ${source.namespace}/${source.name}` : ''}: ${table}`;
}

const parsed = new WeakMap<TableSpec, { readonly from: Supplied; readonly table: Table | string }>();

export function tablesOf(policy: Policy): Tables {
  return new Map(
    policy.tableSpecs.map((spec) => {
      const from = spec.configMap ? (policy.input.tables?.get(spec.name) ?? notReadYet) : spec;
      const known = parsed.get(spec);
      const table = known?.from === from ? known.table : read(policy, spec, from);
      parsed.set(spec, { from, table });
      return [spec.name, table];
    }),
  );
}

/** Names a table, or one row of it, in `Node.rows`. */
export function rowMark(policy: Policy, table: string, key?: string): string {
  return key === undefined ? `${policy.id} ${table}` : `${policy.id} ${table} ${rowKey(key)}`;
}

/** The marks of the rows that differ, and of the tables that have become readable or unreadable. */
export function changedRows(policy: Policy, before: Tables, after: Tables): string[] {
  return [...after].flatMap(([name, is]) => {
    const was = before.get(name);
    if (was === is) return [];
    if (typeof was !== 'object' || typeof is !== 'object') return [rowMark(policy, name)];
    const differs = (key: string): boolean => {
      const [a, b] = [was.rows.get(key), is.rows.get(key)];
      return !a || !b || !sameMap(a.cells, b.cells);
    };
    const keys = new Set([...was.rows.keys(), ...is.rows.keys()]);
    return [...keys].filter(differs).map((key) => rowMark(policy, name, key));
  });
}
